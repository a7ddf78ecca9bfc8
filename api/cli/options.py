"""Options that several commands share, and the table that a terminal gets."""

import math
import sys
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..data.errors import LexpectError

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 200


class Preset(StrEnum):
    default = "default"
    paper = "paper"


File = Annotated[
    Path | None,
    typer.Option("--file", "-f", help="A table (csv, tsv, xlsx, parquet) or a sentence a line."),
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
) -> "pd.DataFrame":
    """Call a public function with a command's options: a table for a terminal, CSV for a pipe.

    A terminal gets those of the columns `shown` that have values, or else all columns.
    """
    if "columns" in options:
        options["columns"] = assignments(options["columns"])
    if options["output"] is None and sys.stdout.isatty():
        frame = function(**options)
        print_table(frame, shown(frame) if callable(shown) else shown)
        return frame
    return function(**options | {"output": str(options["output"] or "-")})


def print_table(frame: "pd.DataFrame", shown: Sequence[str] = ()) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from ..data.grids import column_key

    labels = {column_key(name).removeprefix("lexpect"): name for name in frame.columns}
    names = [labels[key] for key in map(column_key, shown) if key in labels]
    top = frame[names or frame.columns].head(_SHOWN_ROWS)
    cells = {name: [_cell(value) for value in column.tolist()] for name, column in top.items()}
    filled = [name for name in cells if any(cells[name])]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 1, 0, 0), show_edge=False)
    for name in filled:
        is_number = top[name].dtype.kind in "iuf"
        table.add_column(Text(str(name)), justify="right" if is_number else "left", overflow="fold")
    for row in zip(*(cells[name] for name in filled), strict=True):
        table.add_row(*map(Text, row))
    Console().print(table)
    if top.shape != frame.shape:
        Console(stderr=True, highlight=False).print(
            f"{len(top):,} of {len(frame):,} rows and {len(filled)} of {frame.shape[1]} columns; "
            "-o FILE writes them all.",
            style="dim",
        )


def _cell(value: object) -> str:
    import pandas as pd

    if pd.isna(value):
        return ""
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.3g}"
    return "".join(letter if letter.isprintable() else " " for letter in str(value))
