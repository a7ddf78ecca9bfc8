"""A result laid out for a terminal's width."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

import pandas as pd
from rich.cells import cell_len
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..data.files.headers import column_key
from .options import Layout

_GAP, _LEAST_WIDTH = 1, 4


def blocks(
    frame: pd.DataFrame, shown: Sequence[str], layout: Layout, width: int
) -> tuple[list[RenderableType], int]:
    """What to print, in order, and how many of the columns it shows."""
    labels = {column_key(name).removeprefix("lexpect"): name for name in frame.columns}

    def cells_of(names: Iterable[str]) -> dict[str, list[str]]:
        texts = {name: list(map(_cell, frame[name].tolist())) for name in names}
        return {name: cells for name, cells in texts.items() if any(cells)}

    def found(wanted: Sequence[str]) -> list[str]:
        return [labels[key] for key in map(column_key, wanted) if key in labels]

    cells = cells_of(found(shown) or frame.columns)
    apart, above, below = (cells_of(found(names)) for names in layout)
    headers, widths = _fitted(cells, width)

    def grid(rows: Iterable[Iterable[str]], style: str = "") -> Table:
        table = Table.grid(padding=(0, _GAP))
        for name, size in widths.items():
            is_number = frame[name].dtype.kind in "iuf"
            table.add_column(justify="right" if is_number else "left", width=size, overflow="fold")
        for row in rows:
            table.add_row(*map(Text, row), style=style)
        return table

    rule = "─" * min(width, sum(widths.values()) + _GAP * (len(widths) - 1))
    parts: list[RenderableType] = [grid([headers.values()], "bold"), rule]
    groups = groupby(range(len(frame)), lambda row: [each[row] for each in apart.values()])
    for number, (_, group) in enumerate(groups):
        rows = list(group)
        parts += [""] * (number > 0)
        parts += [Text(each[rows[0]], style="italic") for each in above.values()]
        parts.append(grid([each[row] for each in cells.values()] for row in rows))
        notes = filter(None, (each[rows[0]] for each in below.values()))
        parts += [Padding(Text(note, style="dim"), (0, 2), expand=False) for note in notes]
    return parts, len(cells | above | below)


def _fitted(cells: dict[str, list[str]], width: int) -> tuple[dict[str, str], dict[str, int]]:
    """Headers and widths. To fit, long headers are first broken at a '_', and then cells wrap."""
    needed = {name: max(map(cell_len, column)) for name, column in cells.items()}
    headers = {name: str(name) for name in cells}

    def size(name: str, header: str) -> int:
        return max(needed[name], *map(cell_len, header.split("\n")))

    def broken(name: str) -> str:
        header = str(name)
        ways = [f"{header[: i + 1]}\n{header[i + 1 :]}" for i, c in enumerate(header) if c == "_"]
        return min([header, *ways], key=lambda way: size(name, way))

    widths = {name: size(name, header) for name, header in headers.items()}
    room = width - _GAP * (len(cells) - 1)
    for name in sorted(cells, key=widths.__getitem__, reverse=True):
        if sum(widths.values()) > room:
            headers[name] = broken(name)
            widths[name] = size(name, headers[name])
    while sum(widths.values()) > room and max(widths.values()) > _LEAST_WIDTH:
        widest = max(widths, key=widths.__getitem__)
        widths[widest] = min(widths[widest] - 1, room)
    return headers, widths


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.3g}"
    return "".join(letter if letter.isprintable() else " " for letter in str(value))
