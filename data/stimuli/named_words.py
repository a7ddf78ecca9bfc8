"""Which word of its sentence a row is for, by its `position` and its own `word` or `target`."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np

from ..arrays import Floats, Indices
from ..errors import LexpectError
from ..files.headers import column_key
from ..files.tables import MISSING_NUMBERS, Table
from ..spaces.tokens import split_tokens
from .marks import unmarked_words

Sentences = Sequence[Sequence[str]]
_FLAGS = {*map(column_key, MISSING_NUMBERS), "true", "false", "yes", "no", "y", "n", "t", "f"}


def holds_words(table: Table, role: str) -> bool:
    """Whether there is such a column, with words in it and not only numbers or truth values."""
    if table.find(role) is None:
        return False
    keys = map(column_key, set(table.texts(role)))
    return not all(key.isdigit() or key in _FLAGS for key in keys)


def _places(cell: str, sentence: Sequence[str]) -> list[int]:
    """The positions at which a cell's words stand, whatever their case and punctuation."""
    wanted = [key for key in map(column_key, unmarked_words(cell)) if key] or [""]
    keys = list(map(column_key, sentence))
    places = [
        start + step + 1
        for start in range(len(keys))
        if keys[start : start + len(wanted)] == wanted
        for step in range(len(wanted))
    ]
    # Failing that, dog may stand for dog's, or cream for ice-cream.
    parts = (split_tokens(word.replace("'", " ").replace("’", " ")) for word in sentence)
    return places or [place for place, some in enumerate(parts, 1) if "".join(wanted) in some]


def _places_of_rows(cells: list[str], passage: Indices, sentences: Sentences) -> list[list[int]]:
    @cache
    def places(cell: str, number: int) -> list[int]:
        return _places(cell, sentences[number])

    return list(map(places, cells, passage.tolist(), strict=True))


def _is_given(cell: str) -> bool:
    return cell not in ("", "NA", ".")


def given_positions(table: Table, passage: Indices, sentences: Sentences) -> Floats:
    """The column `position`, once it is seen to agree with the words that the rows name."""
    position = table.numbers("position")
    for row in np.flatnonzero((position < 1) | (position % 1 > 0)):
        raise LexpectError(
            f"{table.name}, data row {row + 1}: position is {position[row]:g}, "
            "but positions are whole numbers that count from 1."
        )
    role = next((role for role in ("word", "target") if holds_words(table, role)), None)
    if role is None:
        return position
    cells = table.texts(role)
    places = _places_of_rows(cells, passage, sentences)
    agrees = np.array(list(map(list.__contains__, places, position.tolist(), strict=True)))
    if role == "target":  # rows for the words around a target may all name it
        keys = list(zip(passage.tolist(), cells, strict=True))
        met = {key for key, agreed in zip(keys, agrees, strict=True) if agreed}
        agrees = np.array([key in met for key in keys])
    has_word = position <= np.array(list(map(len, sentences)))[passage]  # the others get no value
    for row in np.flatnonzero(~agrees & has_word):
        if not (_is_given(cells[row]) and unmarked_words(cells[row])):
            continue
        place = int(position[row])
        found = repr(sentences[passage[row]][place - 1][:30])
        if place + 1 in places[row]:
            advice = "Positions count from 1: if yours count from 0, add 1 to them."
        elif places[row]:
            advice = f"That is word {places[row][0]}; region marks and item numbers do not count."
        else:
            advice = "Correct it, or rename the column if it holds something else."
        raise LexpectError(
            f"{table.name}, data row {row + 1}: position {place} of the sentence is {found}, but "
            f"'{table.label(role)}' is {cells[row][:30]!r}. {advice}"
        )
    return position


def found_positions(table: Table, passage: Indices, sentences: Sentences) -> Floats:
    """Where each row's `word` stands. Rows that spell out their sentence are taken in order."""
    cells = table.texts("word")
    places = _places_of_rows(cells, passage, sentences)
    position = np.full(len(table), np.nan)
    given = [row for row, cell in enumerate(cells) if unmarked_words(cell) and cell != "NA"]
    for number, run in groupby(given, passage.__getitem__):
        rows, length = list(run), len(sentences[number])
        in_order = np.arange(len(rows)) % max(length, 1) + 1
        is_spelt_out = len(rows) >= length and all(
            place in places[row] for row, place in zip(rows, in_order.tolist(), strict=True)
        )
        for row in [] if is_spelt_out else rows:
            if len(places[row]) != 1:
                raise _not_found(table, row, cells[row], places[row])
        position[rows] = in_order if is_spelt_out else [places[row][0] for row in rows]
    return position


def _not_found(table: Table, row: int, cell: str, places: list[int]) -> LexpectError:
    if not places:
        problem = "is not in its sentence. Correct it, or rename the column"
    elif len(cell.split()) > 1:
        problem = "is several words. Give them as 'target', after a 'context', or give --group"
    else:
        problem = f"is word {places[0]} and word {places[1]} of its sentence. Add a 'position'"
    return LexpectError(f"{table.name}, data row {row + 1}: the word {cell[:30]!r} {problem}.")
