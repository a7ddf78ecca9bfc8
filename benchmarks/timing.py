"""Timing a job in a fresh process, with its peak memory."""

import multiprocessing
import os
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
    peer: "Row | None" = None

    @property
    def rate(self) -> float:
        return self.amount / self.timing.seconds


def time_program(*command: object) -> Timing:
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Timing(time.perf_counter() - started, usage.ru_maxrss / 1024)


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
