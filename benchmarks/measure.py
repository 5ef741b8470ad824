"""Timing and peak memory, for calls and for whole commands."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx

ACCORD = str(Path(sys.executable).with_name("accord"))
misses = []

_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 7
_ROUND_SECONDS = 0.3
_CLOSE_TO_READING = 1.25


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


def medians(rounds):
    return [median(times) for times in zip(*rounds, strict=True)]


def judged(job, calls, meets, goal, unit=""):
    """The calls' median times and their results, and a verdict by `meets(goal, *times)`.

    The calls take turns, so that a busy spell does not fall on one side only. A goal that the
    first rounds miss gets more rounds, and it is missed only if every round misses it.
    """
    rounds = []
    while len(rounds) < _FEWEST_ROUNDS or (
        len(rounds) < _MOST_ROUNDS and not meets(goal, *medians(rounds))
    ):
        times, results = zip(*(timed(call, _ROUND_SECONDS) for call in calls), strict=True)
        rounds.append(times)
    usual, said = medians(rounds), "" if goal is None else f"{goal:g}{unit}"
    if meets(goal, *usual):
        return usual, results, said
    if not any(meets(goal, *times) for times in rounds):
        return usual, results, verdict(job, False, said)
    return usual, results, f"{said}, within noise"


def with_interval(estimate):
    assert estimate.ci is not None
    return estimate.estimate


@contextmanager
def serving():
    """A calculator of its own, and a call that posts to it."""
    command = [ACCORD, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(
                base_url=server.stdout.readline().split()[3], timeout=120, trust_env=False
            ) as client:

                def post(path, files, **entries):
                    data = {"entries": json.dumps(entries)}
                    return client.post(f"api/{path}", files=files, data=data).json()

                yield post
        finally:
            server.terminate()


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


def race(job, peer, ours, theirs, goal=3, *, reading=None, tolerance=1e-9):
    """Both calls must give the same number. Coming close to mere `reading` meets the goal too."""

    def meets(ratio, our_time, their_time, read_time=0):
        return their_time >= ratio * our_time or our_time <= _CLOSE_TO_READING * read_time

    calls = [ours, theirs, reading] if reading else [ours, theirs]
    times, (our_value, their_value, *_), said = judged(job, calls, meets, goal, "×")
    if abs(float(our_value) - float(their_value)) > tolerance:
        raise AssertionError(f"{job}: accord gives {our_value}, and {peer} {their_value}")
    ours, theirs, *read = map(duration, times)
    row(job, peer, ours, theirs, f"{times[1] / times[0]:.1f}×", said, *read)


def against_reading(job, ours, reading, most_times, *more):
    """For a job whose peer only reads the file. `most_times` is None where there is no goal."""

    def meets(most, our_time, read_time):
        return most is None or our_time <= most * read_time

    times, _, said = judged(job, [ours, reading], meets, most_times)
    row(job, *map(duration, times), f"{times[0] / times[1]:.2g}", said, *more)


RACE_COLUMNS = ("Job", "Peer", "accord", "Peer's time", "Ratio", "Goal")
READING_COLUMNS = ("Job", "accord", "Only reading", "Times as long", "At most")


def machine():
    return f"{os.cpu_count()} cores, Python {sys.version.split()[0]}"
