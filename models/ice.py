"""McDonald & Brew's Incremental Construction of semantic Expectations.

ice_bits(w) = KL(p(w) || m)
m <- (1 - update_weight) * m + update_weight * p(w)      after each content word
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data.arrays import Floats, Indices
from ..data.errors import LexpectError
from ..data.progress import Progress, silent
from ..data.space import NO_CONTEXT, Space, SpaceSource, load_space
from .ice_gains import Text, Vectors, context_gains
from .presets import check_preset


@dataclass(frozen=True)
class IceSettings:
    prior_weight: float
    sample_size: float
    dimensions: int
    """How many of the space's context words to count over."""
    associates: bool = False
    """Whether p(w) comes from the space's associates, in place of those counts."""
    count_power: float = 1.0
    """Below 1, flattens p(w), which a few repeated phrases would dominate. Needs associates."""
    own_weight: float = 0.0
    """The share of a content word's p(w) that lies on the word itself. Needs associates."""
    background: float = 0.0
    """The share of the expectation that stays on the null context. Needs associates."""

    @property
    def update_weight(self) -> float:
        return self.sample_size / (self.prior_weight + self.sample_size)


PRESETS = {
    "paper": IceSettings(prior_weight=3800, sample_size=500, dimensions=500),
    "default": IceSettings(
        2800, 500, 5000, associates=True, count_power=0.75, own_weight=0.1, background=0.25
    ),
}


class Vector(NamedTuple):
    """p(w), on the context words where it may be above zero."""

    columns: NDArray[np.int64]
    p: Floats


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
                yield _with_own_share(word, columns, weighted**settings.count_power, share)
            return
        for columns, counts in self.space.counts.cells(ids, self.settings.dimensions):
            yield Vector(columns, counts / counts.sum())

    def single_prime_gains(self, targets: Indices, primes: Indices) -> Floats:
        """(targets, primes): the context gain of each target after each content word alone."""
        from scipy import sparse

        # m / null is 1 - moved outside the prime's vector, so the sum is a sparse product.
        moved = min((1 - self.settings.background) * self.settings.update_weight, 1 - 1e-12)
        read, before = (_packed(self.vectors(ids), self.null_context) for ids in (targets, primes))

        def matrix(values: Floats, vectors: Vectors) -> "sparse.csr_array":
            shape = (len(vectors.starts) - 1, len(self.null_context))
            return sparse.csr_array((values, vectors.columns, vectors.starts), shape=shape)

        raised = matrix(np.log2(1 + moved / (1 - moved) * before.lifts), before)
        return (matrix(read.p, read) @ raised.T).toarray() + np.log2(1 - moved)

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
        packed = _packed(vectors, null)
        has_vector = np.diff(packed.starts)[rows] > 0
        known, rows = known[has_vector], rows[has_vector]
        is_first = np.diff(np.searchsorted(np.asarray(starts), known, "right"), prepend=-1) > 0
        text = Text(rows, is_first, scored[known], is_content[known])
        values.distinctiveness[known] = alone[rows]
        background = self.settings.background
        values.gain[:, known] = context_gains(
            text, packed, len(null), weights, background, progress
        )
        return values


def _packed(vectors: Iterable[Vector], null: Floats) -> Vectors:
    ordered = [
        (columns[order].astype(np.uint32), p[order])
        for columns, p in vectors
        for order in [p.argsort()]
    ]
    columns, p = map(np.concatenate, zip(*ordered, strict=True))
    starts = np.cumsum([0, *(len(part) for _, part in ordered)], dtype=np.uintp)
    return Vectors(starts, columns, p, p / null[columns])


def _with_own_share(word: int, columns: NDArray[np.int64], counts: Floats, share: float) -> Vector:
    """Smooth a word's associates towards the word itself, so that a prime which has the target
    among its associates, or the reverse, overlaps with it directly."""
    p = counts * ((1 - share) / max(counts.sum(), 1))
    if not (share and len(p)):
        return Vector(columns, p)
    is_own = columns == word
    if is_own.any():
        return Vector(columns, p + share * is_own)
    return Vector(np.append(columns, word), np.append(p, share))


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


def ice_columns(
    model: IceModel,
    words: Sequence[str],
    starts: Indices,
    wanted: NDArray[np.bool_],
    draws: Floats | None = None,
    progress: Progress = silent,
) -> dict[str, Floats]:
    """The output columns for each word. Only the `wanted` words get values.

    With `draws` of the update weight, these are posterior medians with 95% intervals.
    """
    weights = None if draws is None else np.unique(np.quantile(draws, np.linspace(0, 1, 41)))
    places = np.where(wanted, np.arange(len(words)), -1)
    alone, gains = model.read(words, starts, weights, places, progress)
    gain, intervals = gains[0], {}
    if draws is not None and weights is not None:
        lower, gain, upper = _posterior_quantiles(gains, weights, draws)
        intervals = {"ice_bits_lower": alone - upper, "ice_bits_upper": alone - lower}
        intervals |= {"context_gain_bits_lower": lower, "context_gain_bits_upper": upper}
    values = {"ice_bits": alone - gain, "distinctiveness_bits": alone, "context_gain_bits": gain}
    return values | intervals


def _posterior_quantiles(gains: Floats, weights: Floats, draws: Floats) -> Floats:
    """(3, words): 2.5%, 50% and 97.5%, interpolating gains from these weights to the draws.

    Gain need not be monotone in the weight, so the ends of the weight's interval are not enough.
    """
    thinned = np.quantile(draws, np.linspace(0, 1, 401))
    spread = np.column_stack([np.interp(thinned, weights, row) for row in np.eye(len(weights))])
    parts = np.array_split(gains, gains.shape[1] // 10_000 + 1, axis=1)
    return np.hstack([np.quantile(spread @ part, [0.025, 0.5, 0.975], axis=0) for part in parts])
