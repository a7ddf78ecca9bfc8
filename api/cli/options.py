"""Options that several commands share, and the table that a terminal gets."""

import sys
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from ..data.errors import LexpectError

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 200


class Layout(NamedTuple):
    """How a terminal's table is broken up. Columns that a table lacks are passed over."""

    apart: Sequence[str]
    """A block of rows ends where one of these columns changes."""
    above: Sequence[str] = ()
    below: Sequence[str] = ()
    """Columns of long text, which get lines of their own over or under their block."""


BY_SENTENCE = Layout(["sentence_id"])


class Preset(StrEnum):
    default = "default"
    paper = "paper"


File = Annotated[
    Path | None,
    typer.Option("--file", "-f", help="A table (csv, xlsx, rds, ...) or a sentence a line."),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write .csv, .tsv, .xlsx, .parquet or .json.")
]
Group = Annotated[
    str | None, typer.Option(help="With a 'word' column: the column(s) that tell texts apart.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="ROLE=NAME", help="Your name for a column; may be repeated."),
]
Plot = Annotated[Path | None, typer.Option(help="Draw the result as .png, .pdf or .svg.")]
PresetOption = Annotated[Preset, typer.Option(help="'paper' gives the published settings.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]


def option(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, **more)


def assignments(pairs: Sequence[str] | None) -> dict[str, str]:
    """Repeated NAME=VALUE options as a dictionary."""
    for pair in pairs or ():
        if "=" not in pair:
            raise LexpectError(f"Expected two parts joined by =, not {pair!r}.")
    split = (pair.split("=", 1) for pair in pairs or ())
    return {name.strip(): value.strip() for name, value in split}


def numbers(pairs: Sequence[str] | None, kind: type = float) -> dict[str, Any]:
    """Repeated NAME=NUMBER options as a dictionary."""
    values = assignments(pairs)
    try:
        return {name: kind(value) for name, value in values.items()}
    except ValueError:
        raise LexpectError(f"Expected NAME=NUMBER in each of: {' '.join(pairs or ())}") from None


def emit(
    function: Callable[..., "pd.DataFrame"],
    options: dict[str, Any],
    shown: Sequence[str] | Callable[["pd.DataFrame"], Sequence[str]] = (),
    layout: Layout = BY_SENTENCE,
) -> "pd.DataFrame":
    """Call a public function with a command's options: a table for a terminal, CSV for a pipe.

    A terminal gets those of the columns `shown` that have values, or else all columns.
    """
    if "columns" in options:
        options["columns"] = assignments(options["columns"])
    if options["output"] is None and sys.stdout.isatty():
        frame = function(**options)
        print_table(frame, shown(frame) if callable(shown) else shown, layout)
        return frame
    return function(**options | {"output": str(options["output"] or "-")})


def print_table(
    frame: "pd.DataFrame", shown: Sequence[str] = (), layout: Layout = BY_SENTENCE
) -> None:
    from rich.console import Console, Group

    from .terminal import blocks

    console, top = Console(highlight=False), frame.head(_SHOWN_ROWS)
    parts, columns = blocks(top, shown, layout, console.width)
    console.print(Group(*parts))
    if len(top) < len(frame) or (shown and columns < frame.shape[1]):
        Console(stderr=True, highlight=False).print(
            f"{len(top):,} of {len(frame):,} rows and {columns} of {frame.shape[1]} columns; "
            "-o FILE writes them all.",
            style="dim",
        )
