"""McDonald & Brew's Incremental Construction of semantic Expectations.

ice_bits(w) = KL(p(w) || m)
m <- (1 - update_weight) * m + update_weight * p(w)      after each content word
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..data.errors import LexpectError
from ..data.progress import Progress, silent
from ..data.space import Space, SpaceSource, load_space
from ..data.vocabulary import number_distinct

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class IceSettings:
    prior_weight: float
    sample_size: float
    dimensions: int
    """How many of the space's context words to use."""

    @property
    def update_weight(self) -> float:
        return self.sample_size / (self.prior_weight + self.sample_size)


PRESETS = {
    "paper": IceSettings(prior_weight=3800, sample_size=500, dimensions=500),
    "default": IceSettings(prior_weight=2800, sample_size=500, dimensions=5000),
}


class Ice(NamedTuple):
    """Values in bits, NaN where a word has no vector."""

    distinctiveness: Floats
    """(words,): KL(p(w) || m) in the null context."""
    gain: Floats
    """(update weights, words): how much the context lowers it."""

    @property
    def ice(self) -> Floats:
        return self.distinctiveness - self.gain


def relative_entropy(p: Floats, q: Floats) -> Floats:
    """KL(p || q) in bits, along the last axis."""
    ratio = p / q
    return np.vecdot(p, np.log2(ratio, out=ratio, where=ratio > 0))


def updated(expectation: Floats, p: Floats, update_weight: float | Floats) -> Floats:
    """The mean of the Dirichlet posterior after a word with distribution p."""
    return (1 - update_weight) * expectation + update_weight * p


@dataclass(frozen=True, eq=False)
class IceModel:
    """A space, and the settings with which ICE reads it."""

    space: Space
    settings: IceSettings

    @cached_property
    def prior(self) -> Floats:
        """m in the null context: the context words' relative frequencies."""
        context = self.space.context_ids[: self.settings.dimensions]
        frequencies = self.space.vocabulary.frequencies[context]
        return frequencies / frequencies.sum()

    def counts(self, ids: ArrayLike) -> NDArray[np.int64]:
        """(words, context words): the raw counts of words that have a row."""
        return self.space.counts.rows(ids, self.settings.dimensions)

    def distributions(self, ids: ArrayLike, dtype: DTypeLike = np.float64) -> Floats:
        """(words, context words): p(w), all zero if the word met no context word."""
        p = self.space.counts.rows(ids, self.settings.dimensions, dtype)
        p /= np.maximum(p.sum(axis=1, keepdims=True), 1)
        return p

    def read(
        self,
        words: Sequence[str],
        starts: Indices,
        update_weights: ArrayLike | None = None,
        wanted: Indices | None = None,
        progress: Progress = silent,
    ) -> Ice:
        """ICE of words as typed. Passage i is words[starts[i]:starts[i + 1]].

        `wanted` names the words to give values for, in any order; -1 gives NaN. A word of
        several tokens gets the mean of its content tokens.
        """
        tokens = self.space.vocabulary.encode(words)
        wanted = np.arange(len(words)) if wanted is None else wanted
        scored = tokens.heads() & np.isin(tokens.owners(), wanted)
        values = self.read_ids(
            tokens.ids, tokens.is_content, tokens.starts[starts], update_weights, scored, progress
        )

        def by_word(by_token: Floats) -> Floats:
            return np.append(tokens.mean_over_heads(by_token), np.nan)[wanted]

        return Ice(by_word(values.distinctiveness), np.array(list(map(by_word, values.gain))))

    def read_ids(
        self,
        ids: NDArray[Any],
        is_content: NDArray[np.bool_],
        starts: ArrayLike,
        update_weights: ArrayLike | None = None,
        scored: NDArray[np.bool_] | None = None,
        progress: Progress = silent,
    ) -> Ice:
        """ICE of tokens given by id, for those that `scored` marks (by default, all)."""
        if update_weights is None:
            update_weights = self.settings.update_weight
        weights = np.atleast_1d(update_weights).astype(float)
        known = np.flatnonzero(self.space.has_row(ids))
        distinct, rows = np.unique(ids[known], return_inverse=True)
        p = self.distributions(distinct)
        has_vector = p.any(axis=1)[rows]
        known, rows = known[has_vector], rows[has_vector]
        passages = np.searchsorted(np.asarray(starts), known, side="right")
        is_scored = np.ones(len(known), bool) if scored is None else scored[known]
        values = Ice(np.full(len(ids), np.nan), np.full((len(weights), len(ids)), np.nan))
        values.distinctiveness[known] = relative_entropy(p, self.prior)[rows]
        values.gain[:, known] = _context_gains(
            p, self.prior, weights, rows, passages, is_content[known], is_scored, progress
        )
        return values


def _context_gains(
    p: Floats,
    prior: Floats,
    weights: Floats,
    rows: Indices,
    passages: Indices,
    is_content: NDArray[np.bool_],
    is_scored: NDArray[np.bool_],
    progress: Progress,
) -> Floats:
    """KL(p || prior) - KL(p || m), which is the sum of p log2(m / prior)."""
    gains = np.full((len(weights), len(rows)), np.nan)
    expectation, current = prior, -1
    for place, row in enumerate(rows):
        if passages[place] != current:
            expectation, current = prior, passages[place]
        if is_scored[place]:
            gains[:, place] = np.log2(expectation / prior) @ p[row]
        if is_content[place]:
            expectation = updated(expectation, p[row], weights[:, None])
    return gains


def ice_model(
    space: SpaceSource = None,
    preset: str = "default",
    prior_weight: float | None = None,
    sample_size: float | None = None,
    dimensions: int | None = None,
) -> IceModel:
    """The model of a preset, with any of its settings replaced."""
    if preset not in PRESETS:
        raise LexpectError(f"There is no preset {preset!r}; use {' or '.join(PRESETS)}.")
    given: dict[str, Any] = {
        "prior_weight": prior_weight,
        "sample_size": sample_size,
        "dimensions": dimensions,
    }
    given = {name: value for name, value in given.items() if value is not None}
    for name, value in given.items():
        if not (0 < value < math.inf or (name == "sample_size" and value == 0)):
            raise LexpectError(f"{name} must be a positive number, not {value}.")
    space = load_space(space)
    width = len(space.context_ids)
    if dimensions is not None and dimensions > width:
        raise LexpectError(f"The space has {width:,} context words, fewer than {dimensions:,}.")
    settings = replace(PRESETS[preset], **given)
    return IceModel(space, replace(settings, dimensions=min(settings.dimensions, width)))


def missing_notes(model: IceModel, words: Sequence[str], values: Floats) -> NDArray[np.object_]:
    """For each word as typed, why its value is NaN, or ''."""
    space, notes = model.space, np.full(len(words), "", object)
    missing = np.flatnonzero(np.isnan(values))
    distinct, codes = number_distinct([words[place] for place in missing])
    reasons = [space.why_no_row(word) or "never seen near a context word" for word in distinct]
    notes[missing] = np.array(reasons, object)[codes]
    return notes
