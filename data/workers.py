"""Where the tasks of counting and parsing run: in threads here, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from .errors import LexpectError

_WAIT_SECONDS = 10


class Workers(NamedTuple):
    executor: Executor
    number: int

    def map(self, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """Results in order, with few tasks under way, so that the corpus is never all in memory."""
        running: deque[Future[Any]] = deque()
        for task in tasks:
            running.append(self.executor.submit(function, *task))
            if len(running) > self.number:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def local_workers(number: int | None = None) -> Iterator[Workers]:
    number = number or os.cpu_count() or 1
    with ThreadPoolExecutor(number) as threads:
        yield Workers(threads, number)


@contextmanager
def dask_workers(scheduler: str) -> Iterator[Workers]:
    """The scheduler runs a lost worker's tasks again, and each result is added here only once."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise LexpectError("--scheduler needs Dask: pip install 'dask[distributed]'.") from error
    try:
        client = Client(scheduler, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LexpectError(f"Cannot reach a Dask scheduler at {scheduler}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError as error:
            raise LexpectError(f"The Dask scheduler at {scheduler} has no workers.") from error
        try:
            yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
        except KilledWorker as error:
            raise LexpectError(
                "Dask workers kept dying on one task. Each needs lexpect installed, and about "
                "1 GB of memory a thread."
            ) from error
