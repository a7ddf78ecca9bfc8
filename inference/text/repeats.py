"""The first step of the model of words: looking back for a word to repeat.

Each word that the writer considers is one Bernoulli trial. Trials with the same terms are pooled
in a cell, so that the likelihood costs little however long the text is.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from scipy.special import log_expit

from ...data.arrays import Floats, Indices
from ...data.kernels import kernel
from ...data.spaces.text_sample import TextSample
from ...models.word_terms import REPEAT_BASE, doublings, frequency_step, habit_step, repeat_terms
from .laplace import Mode, Normal, logit_mode

MOST_PLACES = 6_000_000
"""How many earlier places are looked at in one go."""


class Tally(NamedTuple):
    terms: Any
    """(cells, terms)"""
    outcomes: Any
    """(cells, 2): how many words were passed over, and how many repeated."""

    def log_likelihood(self, repeat: Any, xp: Any = jnp) -> Any:
        odds = REPEAT_BASE + self.terms @ repeat
        return self.outcomes[:, 1] @ odds - self.outcomes.sum(axis=1) @ xp.logaddexp(0, odds)

    def mode(self, prior: Normal) -> Mode:
        terms = np.stack([np.zeros_like(self.terms), self.terms], axis=1)
        base = np.array([0, REPEAT_BASE])
        return logit_mode(lambda x: base + terms @ x, lambda _: terms, self.outcomes, prior)


class Trials(NamedTuple):
    """The words considered at some places, in order."""

    rows: Indices
    """Which of the places."""
    sources: Indices
    """Where the considered word last stood."""
    cells: Indices
    """Rows of the next two."""
    numbers: Indices
    """(cells,): among all the cells that the text could have."""
    terms: Floats
    """(cells, terms)"""

    def odds(self, repeat: Floats) -> Floats:
        """The log odds of a repeat in each cell."""
        return REPEAT_BASE + self.terms @ repeat

    def generate(self, count: int, repeat: Floats, generator: Any) -> Indices:
        """For each of `count` places, the source of the word that is repeated there, or -1."""
        hazards, bounds = (
            -log_expit(-self.odds(repeat)),
            self.rows.searchsorted(np.arange(count + 1)),
        )
        limits = generator.exponential(size=count)
        return np.asarray(_first_past(hazards, self.cells, self.sources, bounds, limits))


@dataclass(frozen=True)
class Repeats:
    text: TextSample
    commonness: Floats
    """Of each word in the vocabulary."""

    @cached_property
    def _steps(self) -> list[tuple[Floats, Indices]]:
        """The kinds of place, of distance and of source that make up a cell: each kind's steps,
        and the kind of every place, distance or source."""
        text, is_new = self.text, self.text.previous < 0
        distinct = is_new.cumsum() - is_new
        distinct -= distinct[text.starts[text.documents]]
        parts = (
            np.c_[doublings(text.positions), habit_step(text.positions, distinct)],
            np.c_[doublings(np.arange(text.positions.max() + 1))],
            np.c_[doublings(text.times), frequency_step(self.commonness[text.words])],
        )
        return [np.unique(part, return_inverse=True, axis=0) for part in parts]

    @property
    def _shape(self) -> tuple[int, ...]:
        return tuple(len(steps) for steps, _ in self._steps)

    def _terms(self, cells: Indices) -> Floats:
        """(cells, terms)"""
        kinds = zip(self._steps, np.unravel_index(cells, self._shape), strict=True)
        terms = repeat_terms(*np.hstack([steps[kind] for (steps, _), kind in kinds]).T)
        return np.stack(np.broadcast_arrays(*terms), axis=-1)

    def trials(self, places: Indices, reach: Indices) -> Trials:
        """Each distinct word among the `reach` words before each place."""
        rows, sources = self.text.earlier(places, reach)
        is_latest = self.text.following[sources] >= places[rows]
        rows, sources = rows[is_latest], sources[is_latest]
        (_, by_place), (_, by_distance), (_, by_source) = self._steps
        kinds = by_place[places][rows], by_distance[places[rows] - sources], by_source[sources]
        cells = np.ravel_multi_index(kinds, self._shape)
        is_used = np.bincount(cells) > 0
        numbers = np.flatnonzero(is_used)
        return Trials(rows, sources, (is_used.cumsum() - 1)[cells], numbers, self._terms(numbers))

    def _observed(self, places: Indices) -> Iterator[tuple[Indices, Trials, Any]]:
        """In parts: some places, the trials made there, and which of them were repeats."""
        previous = self.text.previous[places]
        reach = np.where(previous < 0, self.text.positions[places], places - previous)
        cuts = np.flatnonzero(np.diff(reach.cumsum() // MOST_PLACES)) + 1
        for part, far in zip(np.split(places, cuts), np.split(reach, cuts), strict=True):
            trials = self.trials(part, far)
            yield part, trials, trials.sources == self.text.previous[part][trials.rows]

    def tally(self) -> Tally:
        outcomes = np.zeros((math.prod(self._shape), 2))
        for _, trials, is_repeat in self._observed(np.arange(len(self.text.words))):
            counts = np.bincount(2 * trials.cells + is_repeat, None, 2 * len(trials.numbers))
            outcomes[trials.numbers] += counts.reshape(-1, 2)
        used = np.flatnonzero(outcomes.any(axis=1))
        spare = ((0, -len(used) % 1024), (0, 0))  # so that like texts share a compiled sampler
        return Tally(np.pad(self._terms(used), spare), np.pad(outcomes[used], spare))

    def log_probabilities(self, places: Indices, repeat: Floats) -> Floats:
        """At each place: of the repeat that was made, or else of making none."""
        parts = []
        for part, trials, is_repeat in self._observed(places):
            logs = log_expit(np.outer(trials.odds(repeat), [-1, 1]))
            parts.append(np.bincount(trials.rows, logs[trials.cells, 1 * is_repeat], len(part)))
        return np.concatenate(parts)


@kernel(nogil=True)
def _first_past(hazards, cells, sources, bounds, limits):  # type: ignore[no-untyped-def]
    """For each place, the source at which the summed hazards pass its limit, or -1."""
    found = np.full(len(limits), -1)
    for place, left in enumerate(limits):
        for trial in range(bounds[place], bounds[place + 1]):
            left -= hazards[cells[trial]]
            if left < 0:
                found[place] = sources[trial]
                break
    return found
