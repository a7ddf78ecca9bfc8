"""McDonald & Brew's Incremental Construction of semantic Expectations.

ice_bits(w) = KL(p(w) || m)
m <- (1 - update_weight) * m + update_weight * p(w)      after each content word
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...data.arrays import Floats, Indices
from ...data.errors import LexpectError
from ...data.progress import Progress, silent
from ...data.spaces.space import NO_CONTEXT, Space, SpaceSource, load_space
from ..presets import check_preset
from .gains import Text, context_gains
from .settings import PRESETS, IceSettings
from .vectors import Vector, packed, with_own_share

__all__ = [
    *("PRESETS", "Ice", "IceModel", "IceSettings", "Vector"),
    *("ice_model", "missing_notes", "relative_entropy", "updated"),
]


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

    def distributions(self, ids: ArrayLike) -> Floats:
        """(words, context words): the counts as shares, all zero for a word that has none."""
        counts = self.counts(ids)
        return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    @cached_property
    def null_context(self) -> Floats:
        """m before any word, over the columns that `vectors` uses."""
        if not (self.settings.associates and self.space.associates):
            return self.prior
        margins = np.maximum(self.space.associates.margins, 1e-9)
        return margins / margins.sum()

    def vectors(self, ids: Indices) -> Iterator[Vector]:
        """p(w) as ICE reads it, for words that have a row. Ids in order load fastest."""
        settings, associates = self.settings, self.space.associates
        if settings.associates and associates:
            for word, (columns, weighted) in zip(ids, associates.cells(ids), strict=True):
                share = settings.own_weight if associates.margins[word] else 0
                yield with_own_share(word, columns, weighted**settings.count_power, share)
            return
        for columns, counts in self.space.counts.cells(ids, self.settings.dimensions):
            yield Vector(columns, counts / counts.sum())

    def single_prime_gains(self, targets: Indices, primes: Indices) -> Floats:
        """(targets, primes): the context gain of each target after each content word alone."""
        null = self.null_context
        read, before = (packed(self.vectors(ids), null) for ids in (targets, primes))
        # m / null is the same everywhere outside the prime's vector, so the sum is sparse.
        outside = self.lift_after(np.zeros(1))
        raised = before.matrix(np.log2(self.lift_after(before.lifts) / outside), len(null))
        return (read.matrix(read.p, len(null)) @ raised.T).toarray() + np.log2(outside)

    def lift_after(self, lifts: Floats) -> Floats:
        """m / null after one word, from that word's p / null."""
        moved = min((1 - self.settings.background) * self.settings.update_weight, 1 - 1e-12)
        return updated(np.ones(1), lifts, moved)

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
        scored = tokens.heads() & np.isin(tokens.owners(), wanted, kind="table")
        values = self._read_ids(
            tokens.ids, tokens.is_content, tokens.starts[starts], update_weights, scored, progress
        )

        def by_word(by_token: Floats) -> Floats:
            return np.append(tokens.mean_over_heads(by_token), np.nan)[wanted]

        return Ice(by_word(values.distinctiveness), np.array(list(map(by_word, values.gain))))

    def _read_ids(
        self,
        ids: NDArray[Any],
        is_content: NDArray[np.bool_],
        starts: ArrayLike,
        update_weights: ArrayLike | None,
        scored: NDArray[np.bool_],
        progress: Progress,
    ) -> Ice:
        """ICE of tokens given by id, for those that `scored` marks."""
        if update_weights is None:
            update_weights = self.settings.update_weight
        weights = np.atleast_1d(update_weights).astype(float)
        known = np.flatnonzero(self.space.has_row(ids))
        distinct, rows = np.unique(ids[known], return_inverse=True)
        values = Ice(np.full(len(ids), np.nan), np.full((len(weights), len(ids)), np.nan))
        if not len(known):
            return values
        null, vectors = self.null_context, list(self.vectors(distinct))
        alone = np.array([relative_entropy(p, null[columns]) for columns, p in vectors])
        cells = packed(vectors, null)
        has_vector = np.diff(cells.starts)[rows] > 0
        known, rows = known[has_vector], rows[has_vector]
        is_first = np.diff(np.searchsorted(np.asarray(starts), known, "right"), prepend=-1) > 0
        text = Text(rows, is_first, scored[known], is_content[known])
        values.distinctiveness[known] = alone[rows]
        background = self.settings.background
        values.gain[:, known] = context_gains(text, cells, len(null), weights, background, progress)
        return values


def ice_model(
    space: SpaceSource = None,
    preset: str = "default",
    prior_weight: float | None = None,
    sample_size: float | None = None,
    dimensions: int | None = None,
) -> IceModel:
    """The model of a preset, with any of its settings replaced.

    A number of `dimensions` asks for plain counts, even if the space has associates.
    """
    check_preset(preset)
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
    if dimensions is not None or space.associates is None:
        settings = IceSettings(settings.prior_weight, settings.sample_size, settings.dimensions)
    return IceModel(space, replace(settings, dimensions=min(settings.dimensions, width)))


def missing_notes(model: IceModel, words: Sequence[str], values: Floats) -> NDArray[np.object_]:
    """For each word as typed, why its value is NaN, or ''."""
    notes, missing = np.full(len(words), "", object), np.flatnonzero(np.isnan(values))
    notes[missing] = model.space.why_no_rows(
        [words[place] for place in missing.tolist()], NO_CONTEXT
    )
    return notes
