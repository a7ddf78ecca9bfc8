"""The course that one ambiguity takes through a sentence, and the word at which it turns."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...inference.reading.token_columns import Columns, probability_column
from ...models.networks.ambiguities import Ambiguity
from ...models.networks.settings import Settings

WORD, IS_CRITICAL = "word", "is_critical"
"""Columns beside the parser's: the words, and which are the user's own disambiguating ones."""
NEITHER = 2
_CERTAIN_BITS, _LEAST_VERB_BITS = 60.0, 1.0


class Case(NamedTuple):
    """A reading of a tracked verb, and how it fared. Words are indices into the columns."""

    course: Course
    reading: int
    word: int | None
    """The disambiguating word. None if no word after the verb decides for the reading."""
    behind_bits: float
    """How far the reading trailed on the word before that one; negative if it led."""
    can_mislead: bool = False
    """Whether any word before that one has been given a place that depends on the reading."""

    @property
    def name(self) -> str:
        return self.course.ambiguity.names[self.reading]

    @property
    def has_misled(self) -> bool:
        return self.can_mislead and self.behind_bits >= self.course.clear_bits


class Course:
    """The verb that an ambiguity follows at a sentence's end, from there on. Nothing is pruned."""

    def __init__(self, ambiguity: Ambiguity, columns: Columns, words: slice, threshold: float):
        self.ambiguity, self.clear_bits = ambiguity, math.log2(threshold)
        self._columns, self._later = columns, slice(words.start + 1, words.stop)
        self.verb: int = words.start
        self.verb_text: str = columns[f"{ambiguity.key}_verb"][self.verb]
        names = (probability_column(ambiguity, name) for name in ambiguity.names[:2])
        self.posteriors: Floats = np.array([columns[name][words] for name in names])
        """[named reading, word]"""
        bits = columns[f"{ambiguity.key}_log2_ratio"][words]
        self.bits: Floats = np.where(np.isnan(bits), 0, bits).clip(-_CERTAIN_BITS, _CERTAIN_BITS)
        """[word]: the log2 ratio of the first reading to the second."""
        self.ending = next((i for i in (0, 1) if self.posteriors[i, -1] > 0.5), NEITHER)
        """The reading that is over .5 at the last word, as an index into the ambiguity's names."""

    def case(self, reading: int, always: bool = False) -> Case:
        """With `always`, a reading that never trailed also gets the word that confirms it."""
        lead, clear = -self.bits if reading else self.bits, self.clear_bits
        is_critical, is_verb = (self._columns[c][self._later] for c in (IS_CRITICAL, "verb_tokens"))
        if is_critical.any():
            before: int | None = int(is_critical.argmax())
        else:
            # Going from sure to surer decides nothing.
            gains = np.where(lead[:-1] < clear, np.diff(np.minimum(lead, 2 * clear)), 0)
            before = _before_greatest(gains, is_verb > 0.5)
            if always and (before is None or lead[before] > 0):
                before = _before_greatest(np.diff(lead), is_verb > 0.5)
        if before is None:
            return Case(self, reading, None, float(-lead[0]))
        word = self.verb + before + 1
        # In 'knew that' and 'found out that', no word has yet been given a place in a wrong frame.
        is_at_once = before == 0 or "that" in map(
            str.lower, self._columns[WORD][word - 1 : word + 1]
        )
        can_mislead = self.ambiguity.is_about_attachment or not is_at_once
        return Case(self, reading, word, float(-lead[before]), can_mislead)


def _before_greatest(gains: Floats, is_verb: NDArray[np.bool_]) -> int | None:
    """The place before the deciding word, from what each word after the verb gains a reading."""
    if not np.any(gains > 0):
        return None
    best = int(gains.argmax())
    # A second verb that could also be a participle, as in 'the baby played', leaves the wrong
    # reading a way out until later. But it is where the reader has to choose.
    by_verb = (gains * is_verb)[: best + 1]
    return int(by_verb.argmax()) if by_verb.max() >= _LEAST_VERB_BITS else best


def sentence_spans(columns: Columns) -> list[range]:
    starts = np.flatnonzero(columns["starts_sentence"]).tolist()
    return list(map(range, starts, [*starts[1:], len(columns["tokens"])], strict=False))


def courses(columns: Columns, span: range, settings: Settings) -> Iterator[Course]:
    for ambiguity in settings.ambiguities:
        sites = columns[f"{ambiguity.key}_site"][span.start : span.stop].tolist()
        if sites[-1] >= 0:
            words = slice(span.start + sites.index(sites[-1]), span.stop)
            yield Course(ambiguity, columns, words, settings.threshold)
