"""How the public functions hand over results, notices and progress."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from .data.errors import LexpectError, notice
from .data.files.atomic import PathLike, check_output
from .data.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

STANDARD_OUTPUT = "-"
_QUIET_SECONDS, _LOG_SECONDS = 1.0, 10.0


def check_outputs(
    inputs: Iterable[object],
    tables: Iterable[PathLike | None] = (),
    plots: Iterable[PathLike | None] = (),
    others: Iterable[PathLike | None] = (),
) -> None:
    """Refuse bad output paths before the work starts. An input may be a list of inputs."""
    sources = [s for item in inputs for s in (item if isinstance(item, list | tuple) else [item])]
    tables = [path for path in tables if path is not None and path != STANDARD_OUTPUT]
    plots = [path for path in plots if path is not None]
    paths = [path for path in (*tables, *plots, *others) if path is not None]
    if len(set(map(str, paths))) < len(paths):
        raise LexpectError("Two outputs have the same file name.")
    for path in filter(None, paths):
        check_output(path, sources)
    for path in filter(None, tables):
        from .data.files.writing import table_format

        table_format(path)
    for path in filter(None, plots):
        from .analysis.figures import plot_format

        plot_format(path)


def deliver(frame: "pd.DataFrame", output: PathLike | None) -> "pd.DataFrame":
    """Write a result if asked to ('-' is CSV on standard output), and return it."""
    # Imported late, as `space build` shows progress but has no use for pandas.
    from .data.files.writing import with_numbers

    if output is not None:
        deliver_parts([frame], output)
    return with_numbers(frame)


def deliver_parts(parts: Iterable["pd.DataFrame"], output: PathLike) -> None:
    """Write a result that comes in one or more parts, each as it is ready."""
    from .data.files.writing import write_delimited, write_parts

    if output == STANDARD_OUTPUT:
        write_delimited(parts, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    else:
        write_parts(parts, output)


def notice_words(what: str, words: Iterable[str]) -> None:
    """One notice for all the words that share a problem, such as 'not in the lexicon'."""
    distinct = list(dict.fromkeys(words))
    if distinct:
        shown = ", ".join(word[:30] for word in distinct[:8]) + (", ..." * (len(distinct) > 8))
        notice(f"{len(distinct):,} {'word' if len(distinct) == 1 else 'words'} {what}: {shown}")


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A callback that, once work proves long, draws a bar on a terminal and lines in a log."""
    shown_at = time.monotonic()
    bar: Any = None
    tasks: dict[str, Any] = {}

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal bar, shown_at
        waited = time.monotonic() - shown_at
        if not sys.stderr.isatty():
            if waited > _LOG_SECONDS and done != total:
                print(f"{stage}: {done:,}" + (f" of {total:,}" if total else ""), file=sys.stderr)
                shown_at += waited
        elif waited > _QUIET_SECONDS:
            bar = bar or stack.enter_context(_progress_bar())
            if stage not in tasks:
                tasks[stage] = bar.add_task(stage, total=total)
            bar.update(tasks[stage], completed=done, total=total)

    with ExitStack() as stack:
        yield report


def _progress_bar() -> Any:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
