"""What the model of words knows of each word, and the terms that stand beside ICE's gain in it.

The terms are plain arithmetic, so that the NumPyro model and the fast paths share them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..data.arrays import Floats
from ..data.spaces.space import Document
from .ice import IceModel
from .ice.vectors import Vectors, packed

REPEAT_TERMS = (
    *("intercept", "adjacent", "habit", "times"),
    *(name + power for name in ("position", "distance", "frequency") for power in ("", "^2", "^3")),
    *("distance:position", "distance:times", "distance:frequency", "times:frequency"),
    *("times:position", "times:habit", "frequency:position"),
)
WORD_TERMS = ("adjacent", "nearby", "frequency", "frequency^2", "frequency^3")
SHARPNESS_TERMS = (
    "gain:frequency",
    "gain:frequency^2",
    "gain:common",
    "gain:opening",
    "gain:links",
)
CHOICE_TERMS = (*WORD_TERMS, *SHARPNESS_TERMS)
REPEAT_BASE = -5.0
"""The log odds of a repeat when all its terms are 0."""
NEARBY = 8
"""How many words back a link still counts."""
_OPENING_SCALE = 5  # so that one prior suits every term of the choice


@dataclass(frozen=True)
class Lexis:
    """The words that can come next, by their rows in the space."""

    frequency: Floats
    """Shares of all content words; 0 for a function word, and for a word without a vector."""
    content_share: float
    """Those words' share of the corpus."""
    vectors: Vectors
    null: Floats
    background: float
    lift_after: Callable[[Any], Any]
    """As in `IceModel`."""

    @classmethod
    def of(cls, model: IceModel) -> Lexis:
        space, settings, null = model.space, model.settings, model.null_context
        vectors = packed(model.vectors(np.arange(len(space.counts))), null)
        is_word = space.content_rows(-np.inf) & (np.diff(vectors.starts) > 0)
        counts = space.vocabulary.frequencies[: len(is_word)] * is_word
        share = counts.sum() / space.vocabulary.corpus_size
        return cls(
            counts / counts.sum(), share, vectors, null, settings.background, model.lift_after
        )

    def has(self, ids: Any) -> Any:
        return (
            (ids >= 0) & (ids < len(self.frequency)) & (self.frequency.take(ids, mode="clip") > 0)
        )

    def readable(self, document: Document) -> Document:
        """A document that has used every word, as one can in a toy space, ends there."""
        ids = document.ids[self.has(document.ids)]
        _, firsts = np.unique(ids, return_index=True)
        is_spent = len(firsts) == np.count_nonzero(self.frequency)
        return document._replace(ids=ids[: firsts.max() + 1] if is_spent else ids)

    def commonness(self) -> Floats:
        """Log frequency, standardised over the words of running text."""
        logs = np.log(np.where(self.frequency > 0, self.frequency, self.frequency.max()))
        logs -= self.frequency @ logs
        return np.asarray(logs / (np.sqrt(self.frequency @ logs**2) + 1e-12))

    def raised(self, lifts: Any, xp: Any = np) -> Any:
        """How far one word raises ln m at each context word. Another word's mean of it is their
        link: the priming that ICE predicts, in nats, over a prime that shares nothing."""
        return xp.log(self.lift_after(lifts) / self.lift_after(np.zeros(1)))

    @cached_property
    def raised_cells(self) -> Any:
        """`raised`, at each cell of the vectors."""
        return self.raised(self.vectors.lifts).astype("f4")

    @cached_property
    def typical_link(self) -> float:
        """Between two words drawn by frequency. As the unit of links, it makes spaces alike."""
        cells = self.vectors.p, self.raised_cells
        p, raised = (self.frequency @ self.vectors.matrix(x, len(self.null)) for x in cells)
        return float(p @ raised)


def doublings(count: Any, xp: Any = np) -> Any:
    """log2 of a count. Like the next two, it is rounded so that like cases can be pooled."""
    return xp.round(2 * xp.log2(xp.clip(count, 1, 2**12))) / 2


def frequency_step(commonness: Any, xp: Any = np) -> Any:
    return xp.round(8 * xp.clip(commonness, -4, 4)) / 8


def habit_step(position: Any, distinct: Any, xp: Any = np) -> Any:
    """How much this writer has repeated so far: log2 of the words over the distinct ones."""
    return xp.round(4 * xp.log2(xp.clip((position + 1) / (distinct + 1), 1, 4))) / 4


def repeat_terms(position: Any, habit: Any, distance: Any, times: Any, frequency: Any) -> list[Any]:
    """REPEAT_TERMS, from those steps. All but the first are 0 at position 128 with a habit of 1/2,
    for a word of average frequency that has been used once, 32 words ago."""
    adjacent, habit = 1.0 * (distance == 0), 2 * habit - 1
    position, distance, times = (position - 7) / 5, (distance - 5) / 5, times / 2
    cubics = [x**power for x in (position, distance, frequency) for power in (1, 2, 3)]
    paired = [distance * position, distance * times, distance * frequency, times * frequency]
    paired += [times * position, times * habit, frequency * position]
    return [1.0, adjacent, habit, times, *cubics, *paired]


def nearby(links: Sequence[Any]) -> Any:
    """From the links with the words 2 to NEARBY places back."""
    return sum(link / distance for distance, link in enumerate(links, 2))


def word_terms(adjacent: Any, near: Any, commonness: Any) -> list[Any]:
    """WORD_TERMS, from a word's link with the word before it and its `nearby` links, both in
    typical links."""
    frequency = [commonness, commonness**2 - 1, commonness * (commonness**2 - 3)]
    return [adjacent, near, *frequency]


def sharpness_terms(own: Sequence[Any], position: Any, xp: Any = np) -> list[Any]:
    """SHARPNESS_TERMS, over the gain, from a word's `word_terms`. `common` starts 1 SD above the
    mean frequency, `opening` falls to 0 at position 100, and `links` is 0 where all are typical.

    None depends on the gain, whose scale follows the update weight: it would pull on the estimate.
    """
    adjacent, near, frequency, square, _ = own
    opening = _OPENING_SCALE * ((position + (position == 0)) ** -0.5 - 0.1)
    links = (adjacent + near) / (1 + nearby([1] * (NEARBY - 1)))
    return [frequency, square, xp.maximum(frequency - 1, 0), opening, xp.log2((1 + links) / 2)]


def score(sample_size: Any, gain: Any, choice: Any, own: Any, position: Any, xp: Any = np) -> Any:
    """The log of what multiplies a new word's frequency. `own` holds its `word_terms`."""
    sharpness = 1 + weighted(sharpness_terms(own, position, xp), choice[len(WORD_TERMS) :])
    return sample_size * sharpness * gain + weighted(own, choice)


def weighted(terms: Sequence[Any], coefficients: Any) -> Any:
    return sum(term * coefficients[k] for k, term in enumerate(terms))
