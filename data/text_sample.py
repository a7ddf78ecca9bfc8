"""The observations of the model of text: documents' content words, each with context counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .arrays import Floats, Indices
from .errors import LexpectError
from .space import Document

Rows = Callable[[NDArray[Any]], NDArray[Any]]
_BATCH = 1000


@dataclass(frozen=True)
class TextSample:
    """Document d is words[starts[d]:starts[d + 1]]."""

    prior: Floats
    """(context words,): m at the start of each document."""
    vectors: Floats
    """(word types, context words): p(w)."""
    words: Indices
    """(words,): each word's row of `vectors`."""
    starts: Indices
    contexts: NDArray[np.int32]
    """Word i's counts are the sorted context words contexts[bounds[i]:bounds[i + 1]]."""
    bounds: Indices
    groups: Indices | None = None
    """(documents,): each document's group, counting from 0."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def counts(self, word: int) -> Indices:
        contexts = self.contexts[self.bounds[word] : self.bounds[word + 1]]
        return np.bincount(contexts, minlength=len(self.prior))


def choose_documents(
    documents: Sequence[Document], has_row: Rows, most_documents: int, most_words: int, seed: int
) -> list[Document]:
    """Documents as content words with a vector: the genres in turn, and long ones cut alike."""
    content = [text._replace(ids=text.ids[has_row(text.ids)]) for text in documents]
    content = [text for text in content if len(text.ids) >= 2]
    if not content:
        raise LexpectError("The text has no document with two content words that the space knows.")
    order = np.random.default_rng(seed).permutation(len(content))
    genres = pd.Series([content[place].genre for place in order])
    turn = genres.groupby(genres).cumcount().to_numpy()
    kept = order[np.argsort(turn, kind="stable")][: min(most_documents, most_words // 2)]
    chosen = [content[place] for place in np.sort(kept)]
    lengths = np.array([len(text.ids) for text in chosen])
    longer = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
    cut = np.searchsorted(np.cumsum(longer), most_words, side="right")
    return [text._replace(ids=text.ids[:cut]) for text in chosen]


def sample_text(
    documents: Sequence[Document],
    prior: Floats,
    distributions: Rows,
    counts: Rows,
    most_counts: int,
    seed: int,
) -> TextSample:
    """At each occurrence of a word, draw up to `most_counts` of its counts without replacement."""
    generator = np.random.default_rng(seed)
    types, words = np.unique(np.concatenate([text.ids for text in documents]), return_inverse=True)
    places = np.split(np.argsort(words, kind="stable"), np.cumsum(np.bincount(words))[:-1])
    drawn: list[Any] = [None] * len(words)
    for first in range(0, len(types), _BATCH):
        for row, ends in enumerate(counts(types[first : first + _BATCH]).cumsum(axis=1), first):
            size = min(ends[-1], most_counts)
            for place in places[row]:
                tickets = np.sort(generator.choice(ends[-1], size, replace=False, shuffle=False))
                drawn[place] = ends.searchsorted(tickets, side="right").astype(np.int32)
    totals = np.array(list(map(len, drawn)))
    ends = np.cumsum([0, *(len(text.ids) for text in documents)])
    seen = totals > 0  # as in ICE, a word that met no context word is passed over
    return TextSample(
        prior,
        distributions(types),
        words[seen],
        np.cumsum([0, *seen])[ends],
        np.concatenate(drawn),
        np.cumsum([0, *totals[seen]]),
    )
