"""The column that each name of a formula stands for, and the rows that have to be left out."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from ..errors import LexpectError
from ..files.tables import MISSING_NUMBERS, Table
from ..files.text import normalise
from ..stimuli.shapes import Stimuli
from .factors import Factor, factor_of
from .formulas import COMPUTED, neighbour
from .functions import numbers

WordColumn = Callable[[Indices], tuple[NDArray[Any], NDArray[np.object_]]]
"""For indices of words, or -1: a value for each, and why it has none, or ''."""
_FEWEST_TRIALS = 10
_LOOKS_MISSING = (".", "NaN", "N/A", "n/a", "#N/A", "NULL")
_WHOLE = re.compile(r"\A(\d+)\.0\Z")  # as pandas writes whole numbers in a column with a gap


class Words(NamedTuple):
    """What lexpect knows of the rows' words. They are read only if a term needs them."""

    stimuli: Callable[[], Stimuli]
    columns: Mapping[str, WordColumn]

    def at(self, offset: int) -> Indices:
        """For each row, the word `offset` places from its own in the same passage, or -1."""
        return self.stimuli().neighbours(offset)


class Rows:
    """Which rows are in, and the first reason against each of the others."""

    def __init__(self, size: int) -> None:
        self.reasons, self.are_in = np.full(size, "", object), np.ones(size, bool)

    def leave_out(self, where: Any, reason: Any) -> None:
        leaving = self.are_in & np.asarray(where)
        self.reasons[leaving] = reason if isinstance(reason, str) else reason[leaving]
        self.are_in &= ~leaving

    def counts(self) -> dict[str, int]:
        counts = pd.Series(self.reasons[~self.are_in]).value_counts()
        return {str(reason): int(count) for reason, count in counts.items()}

    def kept(self, fewest: int = _FEWEST_TRIALS) -> Indices:
        kept = np.flatnonzero(self.are_in)
        if len(kept) < fewest:
            reasons = "".join(f"; {n:,} left out: {why}" for why, n in self.counts().items())
            raise LexpectError(f"{len(kept)} usable rows are too few{reasons}.")
        return kept


def labels_of(table: Table, name: str) -> pd.Series:
    codes, texts = pd.factorize(np.array(table.texts(name), object))
    labels = [None if t in ("", "NA") else _WHOLE.sub(r"\1", normalise(t)) for t in texts]
    return pd.Series(np.array(labels, object)[codes], dtype=object)


def numbers_of(table: Table, name: str) -> Floats:
    """Numbers, or TRUE and FALSE."""
    try:
        return table.numbers(name)
    except LexpectError as not_numbers:
        try:
            return numbers(factor_of(labels_of(table, name)))
        except ValueError:
            raise not_numbers from None


def look_alikes(name: str, labels: Any) -> list[str]:
    """A notice if a label looks like a missing one, or two differ only in case, spacing or a
    final full stop."""
    distinct = pd.Series(pd.Series(labels).dropna().unique()).astype(str)
    for label in distinct[distinct.isin(_LOOKS_MISSING)][:1]:
        return [f"In '{name}', {label!r} counts as a level. If it means missing, empty its cells."]
    keys = distinct.str.casefold().str.replace(r"\s|\.$", "", regex=True)
    for key in keys[keys.duplicated()][:1]:
        one, other, *_ = distinct[keys == key]
        return [
            f"In '{name}', {one!r} and {other!r} count as different. "
            "If they are the same, spell them alike."
        ]
    return []


def _is_factor(table: Table, name: str) -> bool:
    """A few words among numbers are taken for a slip, not for levels."""
    if isinstance(table.frame[table.label(name)].dtype, pd.CategoricalDtype):
        return True
    try:
        table.numbers(name)
    except LexpectError:
        levels = pd.Series(labels_of(table, name).dropna().unique())
        levels = levels[~levels.str.lower().isin(MISSING_NUMBERS)]
        if len(levels) > 5 and levels.str.fullmatch(r"[-+−]?[\d., ]+(e[-+]?\d+)?").mean() > 0.5:
            raise
        return True
    return False


@dataclass
class Variables:
    table: Table
    words: Words
    rows: Rows
    readers: Sequence[str]
    """The columns that may tell readers apart, the likeliest first."""
    has_subjects: bool
    """Whether the first of them is known to."""
    sources: dict[str, str] = field(default_factory=dict)
    """Each name is of the 'word', or is the user's 'factor' or 'numbers'. Filled as needed."""

    def is_computed(self, name: str) -> bool:
        return self.sources[name] == "word" and neighbour(name)[0] in COMPUTED

    def __call__(self, name: str) -> Any:
        """Numbers or a factor, for every row. Those that lack a value are left out."""
        stem, offset = neighbour(name)
        if name not in self.sources:
            is_own = name in self.table.frame.columns or stem in self.table.frame.columns
            plain = stem.removeprefix("lexpect_")
            if (
                not is_own
                and plain in self.words.columns
                and (plain == stem or plain not in COMPUTED)
            ):
                self.sources[name] = "word"
        if self.sources.get(name) == "word":
            values: Any = self._of_words(stem.removeprefix("lexpect_"), offset)
        elif self.table.find(name) is not None or not offset:
            values = self._own(name, name)
        else:
            values = self._of_neighbour(self._own(stem, name), name, offset)
        missing = pd.isna(values.values if isinstance(values, Factor) else values)
        self.rows.leave_out(missing, f"'{name}' is empty")
        return values

    def _words_at(self, offset: int) -> Indices:
        notes = self.words.stimuli().notes
        self.rows.leave_out(notes != "", notes)
        return self.words.at(offset)

    def _of_words(self, column: str, offset: int) -> NDArray[Any]:
        words = self._words_at(offset)
        which = f"word {abs(offset)} {'before' if offset < 0 else 'after'}" if offset else "word"
        self.rows.leave_out(words < 0, f"there is no {which}")
        distinct, places = np.unique(words, return_inverse=True)
        values, notes = self.words.columns[column](distinct)
        reasons = np.array([f"the {which} {note}" for note in notes], object)
        self.rows.leave_out((notes != "")[places], reasons[places])
        return np.asarray(values, float)[places]

    def _own(self, column: str, name: str) -> Any:
        if name not in self.sources:
            self.sources[name] = "factor" if _is_factor(self.table, column) else "numbers"
        if self.sources[name] == "numbers":
            return numbers_of(self.table, column)
        given = self.table.frame[self.table.label(column)]
        is_category = isinstance(given.dtype, pd.CategoricalDtype)
        return factor_of(given if is_category else labels_of(self.table, column))

    def _of_neighbour(self, values: Any, name: str, offset: int) -> Any:
        """A value such as a surprisal is the word's; one such as a time is the reader's own."""
        column = pd.Series(values.values if isinstance(values, Factor) else values)
        own, other = self._words_at(0), self._words_at(offset)
        known = (own >= 0) & column.notna().to_numpy()
        readers = (pd.factorize(labels_of(self.table, r))[0] + 1 for r in self.readers)
        # Only readers who agree on a word show that a value is the word's.
        may_be_shared = not self.has_subjects or pd.Series(own[known]).duplicated().any()
        for reader in (*[np.zeros_like(own)] * int(may_be_shared), *readers):
            offsets = reader * (own.max() + 10)
            by_word = column[known].groupby((offsets + own)[known])
            if (by_word.nunique() <= 1).all():
                found = by_word.first().reindex(np.where(other < 0, -1, offsets + other))
                return Factor(found.array) if isinstance(values, Factor) else found.to_numpy()  # type: ignore[arg-type]
        raise LexpectError(
            f"Cannot tell whose value '{name}' is: several rows are about the same word, and "
            "differ. Name the column of readers with --subject. If a reader saw a text twice, "
            "make the column yourself."
        )
