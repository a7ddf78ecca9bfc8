"""Grouping factors: their columns, names and levels."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Indices
from ..errors import LexpectError
from ..files.tables import Table
from .formulas import Bar
from .request import Request
from .variables import Rows, labels_of

_TAKEN = (
    "chain draw trial term sample document group "
    "effect coefficient beta intercept sigma residual nu shift threshold cost"
)
_MOST_CONDITIONS = 12


def variable_name(name: object) -> str:
    """As a fit's file can hold it, apart from its own axes and variables."""
    plain = re.sub(r"[^\w.]", "_", str(name))
    return plain + "_" * (plain in _TAKEN.split() or not plain.strip("."))


def group_labels(table: Table, columns: Sequence[str], rows: Rows) -> pd.Series:
    parts = [labels_of(table, column) for column in columns]
    for column, labels in zip(columns, parts, strict=True):
        rows.leave_out(labels.isna(), f"'{column}' is empty")
    return parts[0].str.cat(parts[1:], sep=":") if parts[1:] else parts[0]


def bars_of(table: Table, bars: list[Bar], columns: list[str]) -> list[Bar]:
    return [bar for bar in bars if [str(table.label(c)) for c in bar.columns] == columns]


def grouping_factors(
    table: Table, request: Request, bars: list[Bar]
) -> tuple[dict[str, list[str]], list[str]]:
    """The columns of each, by name, and those factors that only --subject or --item gives."""
    given = {"subject": request.subject, "item": request.item}
    factors = {unit: [str(table.label(name))] for unit, name in given.items() if name is not None}
    written = [[str(table.label(column)) for column in bar.columns] for bar in bars]
    shorthand = [unit for unit, columns in factors.items() if columns not in written]
    for columns in written:
        if columns not in factors.values():
            name = variable_name("_".join(columns))
            factors[name + "_" * (name in factors)] = columns
    if len({tuple(columns) for columns in factors.values()}) < len(factors):
        raise LexpectError("--subject and --item name the same column.")
    return factors, shorthand


def repeated_columns(table: Table, kept: Indices) -> dict[str, Any]:
    """Codes for each column whose values repeat, by which trials can be left out together."""
    found = {}
    for name, column in table.frame.iloc[kept].items():
        codes, values = pd.factorize(column.astype(str), use_na_sentinel=False)
        if 1 < len(values) <= len(kept) / 2:
            found[variable_name(name)] = codes.astype(np.int16 if len(values) < 2**15 else np.int32)
    return found


def conditions_by_trial(table: Table, kept: Indices, known: Sequence[Any]) -> dict[str, Any]:
    """As text, each column that has a few values, and so may be a condition.

    One that sorts the trials as an earlier or a `known` one does, such as the subjects' names
    beside their numbers, is not kept.
    """
    found, seen = dict[str, Any](), {pd.factorize(x)[0].tobytes() for x in known}
    for name, column in table.frame.iloc[kept].items():
        codes, values = pd.factorize(column.astype(str), use_na_sentinel=False)
        if 1 < len(values) <= _MOST_CONDITIONS and codes.tobytes() not in seen:
            seen.add(codes.tobytes())
            texts = np.array(table.texts(name), object)[kept]
            found[variable_name(name)] = texts.astype(f"U{min(40, max(map(len, texts)))}")
        if len(found) == _MOST_CONDITIONS:
            break
    return found
