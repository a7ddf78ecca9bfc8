"""Running one function on many batches, in threads or in forked processes."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from typing import Any

from ...data.errors import LexpectError
from ...data.workers import Workers, local_workers

Mapper = Callable[[Callable[..., Any], Iterable[tuple[Any, ...]]], Iterator[Any]]
"""As `itertools.starmap`."""
_WORKERS = min(os.cpu_count() or 1, 4)
_inherited: list[Callable[..., Any]] = []


def in_threads(function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
    """The parser releases the GIL but the steps around it do not, so the gain is modest."""
    with local_workers(_WORKERS) as workers:
        yield from workers.map(function, tasks)


def in_forks(function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
    """Forks share the loaded model. They are safe only on Linux, in a process of our own."""
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(_WORKERS, context, partial(_start_fork, function)) as forks:
        try:
            yield from Workers(forks, 2 * _WORKERS).map(_call_inherited, tasks)
        except BrokenExecutor as error:
            raise LexpectError(
                "A parsing process was stopped, maybe for lack of memory."
            ) from error
        finally:
            forks.shutdown(cancel_futures=True)


def _start_fork(function: Callable[..., Any]) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    _inherited.append(function)
    gc.freeze()  # sweeping the inherited objects would copy their pages
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _call_inherited(*task: Any) -> Any:
    return _inherited[0](*task)
