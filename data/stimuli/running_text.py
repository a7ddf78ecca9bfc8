"""Tables with a word a row: each text once, however many readers' rows repeat it, and whole."""

import re
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from ..errors import LexpectError
from ..files.headers import column_key
from ..files.tables import Table
from ..files.text import normalise
from .marks import sentence_words, unmarked_words
from .readings import check_not_repeated, crossed, find_readings, first_rows, places_in

_WORD_NUMBER = re.compile(r"iaid|zone|wnum|pos|w(or)?d(nr|no|num(ber)?|pos(ition)?|index|idx)")
_LONGEST_COUNTED_STEP = 10
_WHOLE_TEXT = (
    "Give every word a row, and leave out trials afterwards; or give each row its whole "
    "'sentence' and its 'position', without --group. To read only the words given, use "
    "--allow-gaps."
)


class RunningText(NamedTuple):
    words: list[str]
    starts: Indices
    targets: Indices
    notes: NDArray[np.object_]
    gaps: Indices
    """The words before which some are missing."""


def running_text(table: Table, group: str | None, allow_gaps: bool) -> RunningText:
    codes, typed = pd.factorize(np.array(table.texts("word"), dtype=object))
    spelling: dict[str, str] = {}  # cells that differ only in curly quotes or the like are one word
    bare = (" ".join(unmarked_words(cell)) for cell in typed)
    cells = np.array([spelling.setdefault(normalise(cell), cell) for cell in bare], object)[codes]
    notes = np.full(len(table), "", object)
    notes[cells == ""] = "only region marks or tags"
    notes[(typed == "")[codes]] = "the word is empty"
    texts = _texts(table, group, notes == "")
    if table.find("position") is not None:
        position = table.numbers("position")
        notes[np.isnan(position) & (notes == "")] = "the position is empty"
        after_gap = _gaps(table, texts, position, cells, allow_gaps)
    else:
        texts, position = _by_readings(table, texts, cells, allow_gaps)
        after_gap = np.zeros(len(table), bool)
    order = np.lexsort((position, texts))
    order = order[notes[order] == ""]
    # Rows at one position, such as several readers' trials, are the same word read once.
    new_text = np.diff(texts[order], prepend=-1) != 0
    new_word = new_text | (np.diff(position[order], prepend=np.nan) != 0)
    words = cells[order[new_word]]
    targets = np.full(len(table), -1)
    targets[order] = np.cumsum(new_word) - 1
    for row in order[words[targets[order]] != cells[order]]:
        raise LexpectError(
            f"{table.name}, data row {row + 1}: {cells[row]!r} and {words[targets[row]]!r} both "
            f"have position {position[row]:g}. Name the column that tells texts apart with --group."
        )
    starts = np.append(np.flatnonzero(new_text[new_word]), len(words))
    gaps = np.flatnonzero(after_gap[order[new_word]])
    return RunningText(words.tolist(), starts, targets, notes, gaps)


def _texts(table: Table, group: str | None, has_word: NDArray[np.bool_]) -> Indices:
    """Each row's group."""
    texts = np.zeros(len(table), dtype=np.intp)
    if group is None:
        return texts
    is_blank = has_word.copy()
    for name in [group] if table.find(group) is not None else group.split(","):
        labels = np.array(list(map(normalise, table.texts(name.strip()))), dtype=object)
        texts, is_blank = crossed(texts, labels), is_blank & (labels == "")
    for row in np.flatnonzero(is_blank):
        raise LexpectError(
            f"{table.name}, data row {row + 1}: '{group}' is empty, so the word belongs to no "
            "text. Fill it in on every row, without merged cells."
        )
    return texts


def _gaps(
    table: Table, texts: Indices, position: Floats, cells: NDArray[np.object_], allow_gaps: bool
) -> NDArray[np.bool_]:
    """Which rows come after missing words. A row without a word still fills its position."""
    order = np.lexsort((cells == "", position, texts))
    order = order[~np.isnan(position[order])]
    is_first = np.diff(texts[order], prepend=-1) != 0
    is_new = is_first | (np.diff(position[order], prepend=np.nan) != 0)
    rows, after_gap = order[is_new], np.zeros(len(table), bool)
    if len(rows):
        skips, has_word = _skips(position[rows], is_first[is_new], cells[rows]), cells[rows] != ""
        so_far = pd.Series(skips).groupby(texts[rows]).cumsum()[has_word]
        since = so_far.groupby(texts[rows][has_word]).diff().fillna(so_far)
        after_gap[rows[has_word]] = since > 0
    for row in [] if allow_gaps else np.flatnonzero(after_gap):
        places = after_gap.sum()
        raise LexpectError(
            f"{table.name}, data row {row + 1}: words are missing before {cells[row][:30]!r} at "
            f"position {position[row]:g}"
            + f", the first of {places:,} gaps" * int(places > 1)
            + f". {_WHOLE_TEXT}"
        )
    return after_gap


def _skips(
    position: Floats, is_first: NDArray[np.bool_], words: NDArray[np.object_]
) -> NDArray[np.bool_]:
    """From each text's distinct positions in order, those that are more than one step on.

    Times and offsets in characters give the order, but do not count words.
    """
    steps, inner = np.diff(position, prepend=0), ~is_first
    unit = 1
    if (position % 1).any():
        return np.zeros(len(position), bool)
    if inner.any():
        unit = np.gcd.reduce(steps[inner].astype(np.int64))
        spare = (steps - np.roll([len(word) for word in words], 1))[inner]
        is_offset = np.mean(np.isin(spare, (0, 1))) > 0.9 and np.median(steps[inner]) > 2 * unit
        if is_offset or np.median(steps[inner]) > _LONGEST_COUNTED_STEP * unit:
            return np.zeros(len(position), bool)
    starts, ends = position[is_first], position[np.roll(is_first, -1)]
    is_late = starts > np.minimum(starts.min(), unit)
    if len(np.unique(position)) == len(position):  # the count runs on from text to text
        is_late &= ~np.isin(starts - unit, ends)
    skips = steps > unit
    skips[is_first] = is_late
    return skips


def _by_readings(
    table: Table, groups: Indices, cells: NDArray[np.object_], allow_gaps: bool
) -> tuple[Indices, NDArray[np.float64]]:
    """Each row's text and position, from the order of the rows."""
    rows = np.flatnonzero(cells != "")
    texts, position = np.zeros(len(table), np.intp), np.zeros(len(table))
    if not len(rows):
        return texts, position
    found, words = pd.factorize(groups[rows])[0], pd.factorize(cells[rows])[0]
    readings = find_readings(table, rows, found, words)
    check_not_repeated(table, rows, readings, words)
    if not allow_gaps:
        _check_word_numbers(table, rows, readings)
        _check_sentences(table, rows, readings, cells[rows])
    place = places_in(readings)
    slots = crossed(found, place)
    first = first_rows(slots)[slots]
    differing = np.flatnonzero(words != words[first])
    if len(differing) and not allow_gaps:
        row, other = rows[differing[0]], rows[first[differing[0]]]
        raise LexpectError(
            f"{table.name}, data rows {other + 1} and {row + 1}: word {place[differing[0]] + 1} "
            f"of a text is {cells[other][:30]!r} in one reading and {cells[row][:30]!r} in "
            "another. If these are different texts, name every column that tells them apart, as "
            "in --group item,condition. If it is one text, number its words in a column 'position'."
        )
    texts[rows], position[rows] = readings if len(differing) else found, place
    return texts, position


def _check_word_numbers(table: Table, rows: Indices, readings: Indices) -> None:
    """A column such as EyeLink's IA_ID shows rows that are missing or out of order."""
    order = np.argsort(readings, kind="stable")
    is_first = np.diff(readings[order], prepend=-1) != 0
    for name in table.frame.columns:
        if not _WORD_NUMBER.fullmatch(column_key(name)):
            continue
        numbers = pd.to_numeric(table.frame[name], errors="coerce").to_numpy(float, na_value=np.nan)
        steps = np.diff(numbers[rows[order]], prepend=np.nan)
        wordless = np.diff((rows - np.arange(len(rows)))[order], prepend=0)
        is_next = (steps == 1) | ((steps > 1) & (steps == 1 + wordless))
        is_next |= (numbers[rows[order]] <= 1) & (is_first | (steps < 0))
        for row in [] if np.isnan(numbers[rows]).any() else rows[order[~is_next]]:
            raise LexpectError(
                f"{table.name}, data row {row + 1}: by '{name}', words are missing or out of order "
                f"here. If it gives their order, say --column position={name}. {_WHOLE_TEXT}"
            )


def _check_sentences(
    table: Table, rows: Indices, readings: Indices, cells: NDArray[np.object_]
) -> None:
    """Where rows have their whole sentence beside their word, the words must spell it."""
    if table.find("sentence") is None or table.find("sentence") == table.find("word"):
        return
    sentences, order = table.texts("sentence"), np.argsort(readings, kind="stable").tolist()
    for (_, sentence), run in groupby(order, lambda i: (readings[i], sentences[rows[i]])):
        places = list(run)
        whole = column_key("".join(sentence_words(sentence)))
        spelt = "".join(column_key(cells[place]) for place in places)
        is_its_sentence = " " in sentence and column_key(cells[places[0]]) in whole
        if is_its_sentence and not (whole.startswith(spelt) or spelt.startswith(whole)):
            raise LexpectError(
                f"{table.name}, data row {rows[places[0]] + 1}: words of {sentence[:60]!r} are "
                f"missing or out of order. {_WHOLE_TEXT}"
            )
