"""Timing a job in a fresh process, with its peak memory."""

import multiprocessing
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """Peak resident memory of the largest process."""


class Row(NamedTuple):
    """A line of the speed table. A peer may do less of the work, so rates are compared."""

    job: str
    timing: Timing
    amount: float = 1
    unit: str = ""
    peer: Row | None = None

    @property
    def rate(self) -> float:
        return self.amount / self.timing.seconds


# A child starts with its parent's peak memory, so a small process stands between them.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def time_program(*command: object) -> Timing:
    launched = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    return Timing(*map(float, subprocess.check_output(launched).split()))


def time_command(*arguments: object, runs: int = 1) -> Timing:
    """The best of `runs` of a lexpect command, start-up included."""
    return min(time_program(sys.executable, "-m", "lexpect", *arguments) for _ in range(runs))


def time_python(prepare: Callable[..., Callable[[], object]], *arguments: Any) -> Timing:
    """`prepare`, a module's own function, does the set-up and returns the work to be timed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_timed, prepare, arguments).result()


def _timed(prepare: Callable[..., Callable[[], object]], arguments: tuple[Any, ...]) -> Timing:
    work = prepare(*arguments)
    started = time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    return Timing(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
