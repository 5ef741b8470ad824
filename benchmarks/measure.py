"""Timing and peak memory, for calls and for whole commands."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import starmap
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


def rounds_of(calls, is_met):
    """Each round's best time for each call, and their results.

    The calls take turns, so that a busy spell does not fall on one side only. A goal that the
    first rounds miss gets more, so that a verdict does not rest on one bad spell.
    """
    rounds = []
    while len(rounds) < _FEWEST_ROUNDS or not (
        len(rounds) == _MOST_ROUNDS or is_met(*medians(rounds))
    ):
        times, results = zip(*(timed(call, _ROUND_SECONDS) for call in calls), strict=True)
        rounds.append(times)
    return rounds, results


def medians(rounds):
    return [median(times) for times in zip(*rounds, strict=True)]


def judged(job, rounds, is_met, goal):
    """A goal is missed only if every round misses it."""
    if is_met(*medians(rounds)):
        return goal
    return (
        verdict(job, False, goal) if not any(starmap(is_met, rounds)) else f"{goal}, within noise"
    )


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

    def is_met(our_time, their_time, read_time=0):
        return their_time >= goal * our_time or our_time <= _CLOSE_TO_READING * read_time

    rounds, (our_value, their_value, *_) = rounds_of(
        [ours, theirs, *filter(None, [reading])], is_met
    )
    if abs(float(our_value) - float(their_value)) > tolerance:
        raise AssertionError(f"{job}: accord gives {our_value}, and {peer} {their_value}")
    our_time, their_time, *read_time = medians(rounds)
    times, ratio = map(duration, (our_time, their_time)), f"{their_time / our_time:.1f}×"
    row(
        job,
        peer,
        *times,
        ratio,
        judged(job, rounds, is_met, f"{goal:g}×"),
        *map(duration, read_time),
    )


def against_reading(job, ours, reading, most_times, *more):
    """For a job whose peer only reads the file. `most_times` is None where there is no goal."""

    def is_met(our_time, read_time):
        return most_times is None or our_time <= most_times * read_time

    rounds, _ = rounds_of([ours, reading], is_met)
    our_time, read_time = medians(rounds)
    goal = "" if most_times is None else judged(job, rounds, is_met, f"{most_times:g}")
    row(job, duration(our_time), duration(read_time), f"{our_time / read_time:.2g}", goal, *more)


RACE_COLUMNS = ("Job", "Peer", "accord", "Peer's time", "Ratio", "Goal")
READING_COLUMNS = ("Job", "accord", "Only reading", "Times as long", "At most")


def machine():
    return f"{os.cpu_count()} cores, Python {sys.version.split()[0]}"
