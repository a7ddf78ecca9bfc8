"""In a table with a word a row and no positions: which rows are one pass through a text."""

import re
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Indices
from ..errors import LexpectError
from ..files.headers import column_key
from ..files.tables import Table

_READER = re.compile(
    r"(subj(ect)?|participant|reader|worker|pp|ppt|prolific|recordingsession)"
    r"(p?id|nr|no|num(ber)?|code|label)?"
)
_OPENING_WORDS, _SHORTEST_REPEAT = 3, 3


def crossed(first: Indices, second: Any) -> Indices:
    """A number for each pair of values, in order of appearance."""
    codes, values = pd.factorize(second, use_na_sentinel=False)
    return pd.factorize(first * len(values) + codes)[0]


def places_in(units: Indices) -> Indices:
    """Each row's place, from 0, among the rows of its unit."""
    return pd.Series(units).groupby(units).cumcount().to_numpy()


def first_rows(units: Indices) -> Indices:
    """The first row of each unit, where units are numbered in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(units), prepend=-1))


def find_readings(table: Table, rows: Indices, texts: Indices, words: Indices) -> Indices:
    """For each of these rows, its reading. `texts` and `words` are their groups' and words' codes.

    A new reading shows in a column that names readers, in any other column under whose values
    the text begins again, or in a text's coming back after other texts.
    """
    readings = texts
    may_repeat = _opening_recurs(texts, words)
    for name in table.frame.columns:
        is_reader = bool(_READER.fullmatch(column_key(name)))
        if is_reader or may_repeat:
            column = table.frame[name].iloc[rows]
            parts = crossed(texts, column.astype(str) if column.dtype == object else column)
            if is_reader or _begin_alike(parts, texts, words):
                readings = crossed(readings, parts)
    runs = np.cumsum(np.diff(texts, prepend=-1) != 0)
    if runs[-1] > len(rows) / 2:  # the texts take turns word by word
        return readings
    return crossed(readings, runs)


def _opening_recurs(texts: Indices, words: Indices) -> bool:
    return bool(np.sum(words == words[first_rows(texts)][texts]) > texts.max() + 1)


def _begin_alike(parts: Indices, texts: Indices, words: Indices) -> bool:
    """Whether most parts of a text open with the same words as its first part."""
    text_of = texts[first_rows(parts)]
    if not texts.max() + 1 < len(text_of) <= len(parts) / 2:
        return False
    place = places_in(parts)
    early = place < _OPENING_WORDS
    openings = np.full((len(text_of), _OPENING_WORDS), -1)
    openings[parts[early], place[early]] = words[early]
    leader = first_rows(text_of)[text_of]
    is_alike = (openings == openings[leader]).all(axis=1) & (openings[:, 1] >= 0)
    return bool(is_alike[leader != np.arange(len(leader))].mean() > 0.5)


def check_not_repeated(table: Table, rows: Indices, readings: Indices, words: Indices) -> None:
    """Refuse rows that repeat every text, or every word, with nothing to say whose they are."""
    order = np.argsort(readings, kind="stable")
    texts = np.split(words[order], np.cumsum(np.bincount(readings))[:-1])
    periods = list(takewhile(bool, map(_period, texts)))
    if len(periods) < len(texts):
        return
    if len(texts) == 1:  # rows that are alike in every cell may be one text that repeats itself
        cells = pd.util.hash_pandas_object(table.frame.iloc[rows].astype(str), index=False)
        if _period(cells.to_numpy()):
            return
    raise LexpectError(
        f"{table.name}, data row {rows[order[periods[0]]] + 1}: the words come again, and no "
        "column tells readers apart. Add a column 'position' that numbers each text's words, "
        "or a column 'subject'."
    )


def _period(text: NDArray[Any]) -> int:
    """After how many words a text only repeats itself; 1 if most words are doubled; else 0."""
    changes = np.count_nonzero(text[1:] != text[:-1])
    if changes < len(text) / 2:
        return int(changes >= _SHORTEST_REPEAT - 1)
    again = np.flatnonzero(text == text[0])[1:]
    again = again[(again >= _SHORTEST_REPEAT) & (len(text) % again == 0)]
    return next((n for n in again.tolist() if np.array_equal(text[n:], text[:-n])), 0)
