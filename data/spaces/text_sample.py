"""The documents that a model of text is fitted to, as sequences of content words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Indices
from ..errors import LexpectError
from .space import Document

Rows = Callable[[NDArray[Any]], NDArray[Any]]
_HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class TextSample:
    """Document d is words[starts[d]:starts[d + 1]]. A place is an index into `words`."""

    words: Indices
    starts: Indices
    groups: Indices | None = None
    """(documents,): each document's group, counting from 0."""

    @staticmethod
    def of(documents: Sequence[Document], by_group: bool = False) -> TextSample:
        starts = np.cumsum([0, *(len(text.ids) for text in documents)])
        groups, names = pd.factorize(np.array([text.genre for text in documents], object))
        if by_group and not 1 < len(names) < len(documents):
            raise LexpectError(
                "A fit by group needs two groups or more, and more documents than groups, but here "
                f"are {len(documents)} in {len(names)}. Give each group its own file or folder."
            )
        words = np.concatenate([text.ids for text in documents]).astype(np.intp)
        return TextSample(words, starts, groups if by_group else None)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def documents(self) -> Indices:
        """The document of each place."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def positions(self) -> Indices:
        """How many words of its document come before each place."""
        return np.arange(len(self.words)) - self.starts[self.documents]

    def _occurrences(self) -> Any:
        return pd.Series(np.arange(len(self.words))).groupby([self.documents, self.words])

    @cached_property
    def previous(self) -> Indices:
        """Where the word at each place last stood in its document, or -1 if it is new."""
        return np.asarray(self._occurrences().shift(1, fill_value=-1))

    @cached_property
    def following(self) -> Indices:
        """Where it next stands in its document, or else the end of the text."""
        return np.asarray(self._occurrences().shift(-1, fill_value=len(self.words)))

    @cached_property
    def times(self) -> Indices:
        """How often its document has used it, up to and including each place."""
        return np.asarray(self._occurrences().cumcount() + 1)

    def earlier(self, places: Indices, reach: Indices) -> tuple[Indices, Indices]:
        """The `reach[i]` places before each of places[i], the latest first: each one's i, and
        the place itself."""
        rows = np.repeat(np.arange(len(places)), reach)
        return rows, (places + np.cumsum(reach) - reach - 1)[rows] - np.arange(len(rows))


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


def hold_out(
    found: Sequence[Document], chosen: Sequence[Document], has_row: Rows, seed: int
) -> tuple[list[Document], TextSample, Indices]:
    """The documents to fit; and a text, with the places in it, on which to test the fit.

    The test is on documents that were not chosen. Where there are too few, it is on the last
    tenth of each chosen document, which is then left out of the fit.
    """
    names, words = {text.name for text in chosen}, sum(len(text.ids) for text in chosen)
    longest = max(len(text.ids) for text in chosen)
    others = [text for text in found if text.name not in names]
    others = [text._replace(ids=text.ids[has_row(text.ids)][:longest]) for text in others]
    if sum(len(text.ids) for text in others if len(text.ids) >= 2) >= _HELD_OUT_SHARE * words:
        tested = TextSample.of(choose_documents(others, has_row, len(chosen), words, seed))
        return list(chosen), tested, np.arange(len(tested.words))
    tested = TextSample.of(chosen)
    lengths = np.diff(tested.starts)
    kept = lengths - (_HELD_OUT_SHARE * lengths).astype(int)
    fitted = [text._replace(ids=text.ids[:n]) for text, n in zip(chosen, kept, strict=True)]
    return fitted, tested, np.flatnonzero(tested.positions >= kept[tested.documents])
