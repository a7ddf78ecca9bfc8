"""Stimuli for the parser, which may come as an experiment: items, conditions and regions."""

import json
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import LexpectError
from ..files.atomic import PathLike
from ..files.frames import is_frame
from ..files.headers import column_key
from ..files.tables import MISSING_NUMBERS, Columns, Table, TableSource, read_table
from ..files.text import extension, read_text
from .prediction_formulas import Formula
from .shapes import SHAPE_COLUMNS, Stimuli, stimuli_of

VERB_POSITION, CRITICAL_POSITION = "verb_position", "critical_position"
_DESIGN = ("item", "condition")
_REGION_TEXTS = ("text", "content")
_REGION_COLUMN = re.compile(r"(?:region|r)([0-9]+)")


class Experiment(NamedTuple):
    stimuli: Stimuli
    formulas: list[Formula]


def read_experiment(
    source: TableSource,
    group: str | None,
    columns: Columns,
    wants_regions: bool = False,
    allow_gaps: bool = False,
) -> Experiment:
    """A table in one of the four shapes, a table of regions, or a SyntaxGym suite.

    Of a table that has both sentences and a column for each region, one or the other is read.
    """
    formulas: list[Formula] = []
    if not is_frame(source) and extension(source) == ".json":
        frame, formulas = _read_suite(source)
        table = Table(frame, str(source), columns or {})
    else:
        table = read_table(source, (*SHAPE_COLUMNS, _DESIGN), columns, lines_as="sentence")
    has_sentences = _has(table, "sentence") or _has(table, "target")
    if wants_regions and _is_wide(table):  # a position there is a sentence's, and orders no region
        table = table.only(table.frame.columns.to_series() != table.find("position"))
        has_sentences = False
    if _has(table, *_DESIGN) and not has_sentences:
        table = _with_region_rows(table)
        if _has(table, "region"):
            group = group or ",".join(_DESIGN)
            table = _whole_regions(table, wants_regions)
    apart = [VERB_POSITION] * _has(table, VERB_POSITION)
    return Experiment(stimuli_of(table, group, apart, allow_gaps), formulas)


def _has(table: Table, *roles: str) -> bool:
    return all(table.find(role) is not None for role in roles)


def _region_numbers(table: Table) -> dict[str, int]:
    matches = {name: _REGION_COLUMN.fullmatch(column_key(name)) for name in table.frame.columns}
    return {name: int(match[1]) for name, match in matches.items() if match}


def _is_wide(table: Table) -> bool:
    """Whether columns hold the regions' words, and not, say, their reading times."""
    cells = (cell for name in _region_numbers(table) for cell in table.texts(name))
    filled = (cell for cell in cells if cell.lower() not in MISSING_NUMBERS)
    has_words = any(column_key(cell).isalpha() for cell in filled)
    return has_words and not (_has(table, "word") or _has(table, "region"))


def _with_region_rows(table: Table) -> Table:
    """A row for each region, whose text is in the role of `word`."""
    if _has(table, "word"):
        return table
    if _has(table, "region"):
        for role in _REGION_TEXTS:
            if _has(table, role):
                return replace(table, columns={**table.columns, "word": table.label(role)})
        raise table.lacks("a column 'text' or 'word' with the words of each region", "word")
    numbers = _region_numbers(table)
    if not numbers:
        raise table.lacks(
            "a column 'sentence', or 'region' and 'text', or 'region1' and so on", "sentence"
        )
    names = sorted(numbers, key=numbers.__getitem__)
    rest = Table(table.frame.drop(columns=names))
    regions = {
        "region": np.tile([numbers[name] for name in names], len(table)),
        "text": np.array([table.texts(name) for name in names], object).T.ravel(),
    }
    frame = rest.with_results(regions, np.repeat(np.arange(len(table)), len(names)))
    frame.index = table.frame.index.repeat(len(names))
    return replace(table, frame=frame, columns={**table.columns, "word": frame.columns[-1]})


def _whole_regions(table: Table, wants_regions: bool) -> Table:
    """Where a row is a whole region, its repeats are other readers' trials and not more text."""
    cells = pd.DataFrame({role: table.texts(role) for role in (*_DESIGN, "region", "word")})
    is_first = ~cells.duplicated().to_numpy()
    if _has(table, "position") or cells[is_first].duplicated([*_DESIGN, "region"]).any():
        return table
    versions = [cells[role] for role in _DESIGN]
    numbers = pd.to_numeric(cells["region"], errors="coerce")
    for row in np.flatnonzero(numbers.where(is_first) < numbers.groupby(versions).cummax()):
        raise LexpectError(
            f"{table.name}, data row {table.frame.index[row] + 1}: region {numbers[row]:g} comes "
            "after a later one. If the regions' numbers give their order, say --column "
            "position=region; if the rows do, number them in a column 'position'."
        )
    trials = cells.groupby([*_DESIGN, "region"])["word"].transform("size")
    is_complete = trials.groupby(versions).nunique().max() == 1
    return replace(table, frame=table.frame[is_first]) if wants_regions and is_complete else table


def _read_suite(path: PathLike) -> tuple[pd.DataFrame, list[Formula]]:
    text = read_text(path)
    try:
        suite = json.loads(text)
        rows = [
            (item["item_number"], condition["condition_name"], number, content.strip())
            for item in suite["items"]
            for condition in item["conditions"]
            for number, content in sorted(
                (int(region["region_number"]), region["content"]) for region in condition["regions"]
            )
        ]
        metric = suite.get("meta", {}).get("metric", "sum")
        formulas = [Formula(each["formula"]) for each in suite.get("predictions", [])]
    except LexpectError:
        raise
    except ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError:
        rows = []
    if not rows:
        raise LexpectError(f"{path} is not a SyntaxGym suite with items, conditions and regions.")
    if metric != "sum":
        raise LexpectError(f"{path} asks for the metric {metric!r:.40}; regions are only summed.")
    return pd.DataFrame(rows, columns=[*_DESIGN, "region", "text"]), formulas


def marked_words(stimuli: Stimuli, role: str) -> list[int | None]:
    """For each passage, the word (from 0) that the table's column of positions points at."""
    marked: list[int | None] = [None] * (len(stimuli.starts) - 1)
    if _has(stimuli.table, role):
        positions = stimuli.table.numbers(role)[stimuli.rows]
        passages = stimuli.passage_of_rows()
        rows = np.flatnonzero(~np.isnan(positions) & (passages >= 0))
        for row, passage, position in zip(
            stimuli.rows[rows].tolist(),
            passages[rows].tolist(),
            positions[rows].tolist(),
            strict=True,
        ):
            cells = stimuli.words[stimuli.starts[passage] : stimuli.starts[passage + 1]]
            is_known = marked[passage] == position - 1
            is_word = is_known or position in range(1, len(" ".join(cells).split()) + 1)
            if not is_word or marked[passage] not in (None, position - 1):
                raise LexpectError(
                    f"{stimuli.table.name}, data row {row + 1}: {role} is {position:g}, but must "
                    "be the number of one of the sentence's words, counting from 1."
                )
            marked[passage] = int(position) - 1
    return marked
