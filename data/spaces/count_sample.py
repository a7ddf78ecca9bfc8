"""What the model of counts observes: for each content word, a sample of its context counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from .text_sample import Rows, TextSample

_BATCH = 1000


@dataclass(frozen=True, kw_only=True)
class CountSample(TextSample):
    """Here `words` are rows of `vectors`."""

    prior: Floats
    """(context words,): m at the start of each document."""
    vectors: Floats
    """(word types, context words): p(w)."""
    contexts: NDArray[np.int32]
    """Word i's counts are the sorted context words contexts[bounds[i]:bounds[i + 1]]."""
    bounds: Indices

    def counts(self, word: int) -> Indices:
        contexts = self.contexts[self.bounds[word] : self.bounds[word + 1]]
        return np.bincount(contexts, minlength=len(self.prior))


def sample_counts(
    text: TextSample, prior: Floats, distributions: Rows, counts: Rows, most_counts: int, seed: int
) -> CountSample:
    """At each occurrence of a word, draw up to `most_counts` of its counts without replacement."""
    generator = np.random.default_rng(seed)
    types, words = np.unique(text.words, return_inverse=True)
    places = np.split(np.argsort(words, kind="stable"), np.cumsum(np.bincount(words))[:-1])
    drawn: list[Any] = [None] * len(words)
    for first in range(0, len(types), _BATCH):
        for row, ends in enumerate(counts(types[first : first + _BATCH]).cumsum(axis=1), first):
            size = min(ends[-1], most_counts)
            for place in places[row]:
                tickets = np.sort(generator.choice(ends[-1], size, replace=False, shuffle=False))
                drawn[place] = ends.searchsorted(tickets, side="right").astype(np.int32)
    totals = np.array(list(map(len, drawn)))
    seen = totals > 0  # as in ICE, a word that met no context word is passed over
    return CountSample(
        words[seen],
        np.cumsum([0, *seen])[text.starts],
        text.groups,
        prior=prior,
        vectors=distributions(types),
        contexts=np.concatenate(drawn),
        bounds=np.cumsum([0, *totals[seen]]),
    )
