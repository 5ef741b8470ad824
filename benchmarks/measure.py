"""Timing and peak memory, for calls and for whole commands."""

import os
import subprocess
import sys
import time
from pathlib import Path

ACCORD = str(Path(sys.executable).with_name("accord"))
misses = []


def timed(call, budget=1.0):
    """The best of at least three runs, and the call's result."""
    times, started = [], time.perf_counter()
    while len(times) < 3 or (time.perf_counter() - started < budget and len(times) < 5000):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        if times[0] > 10:
            break
    return min(times), result


def raced(ours, theirs, budget=0.7):
    """Two alternating turns each, so that a busy spell does not fall on one side only."""
    turns = [[timed(call, budget) for call in (ours, theirs)] for _ in range(2)]
    return [min(side, key=lambda turn: turn[0]) for side in zip(*turns, strict=True)]


def output_of(*command):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True
    ).stdout


def peak_of(*command):
    """Seconds and peak resident MiB. A small parent, since a child starts at its parent's peak."""
    script = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, peak = output_of(sys.executable, "-c", script, *command).split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.0f} µs"


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def verdict(job, met, goal):
    if not met:
        misses.append(job)
    return goal if met else f"{goal}, missed"


def race(job, peer, ours, theirs, goal, *more, tolerance=1e-9):
    """Both calls must give the same number."""
    (our_time, our_value), (their_time, their_value) = raced(ours, theirs)
    if abs(float(our_value) - float(their_value)) > tolerance:
        raise AssertionError(f"{job}: accord gives {our_value}, and {peer} {their_value}")
    ratio = their_time / our_time
    row(
        job,
        peer,
        duration(our_time),
        duration(their_time),
        f"{ratio:.1f}×",
        verdict(job, ratio >= goal, f"{goal:g}×"),
        *more,
    )


RACE_COLUMNS = ("Job", "Peer", "accord", "Peer's time", "Ratio", "Goal")


def machine():
    return f"{os.cpu_count()} cores, Python {sys.version.split()[0]}"
