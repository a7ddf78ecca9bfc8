"""A new or barely known word's vector from a few passages, after McDonald & Ramscar."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...data.arrays import Floats
from ...data.spaces.space import GAP, Space
from .vectors import WordVectors, unit

_BLANK = re.compile(r"_{2,}[^\W_]*(?:['’]s)?")  # with any ending, as in "___ed"
_PASSAGE_END = re.compile(r"@@|\n\s*\n")
_NEAR, _REACH = 10, 30


class Passage(NamedTuple):
    """Text in the form of a held-out document, and where the word to be learned stands in it."""

    ids: NDArray[Any]
    places: NDArray[np.intp]


def read_passages(space: Space, text: str, word: str = "") -> list[Passage]:
    """The parts of a text between `@@`s. Exemplars are blanks (`___`) and any form of `word`."""
    vocabulary, passages = space.vocabulary, []
    own = {"", " ".join(vocabulary.lemmas(word))}
    for part in _PASSAGE_END.split(text):
        pieces = _BLANK.split(part)
        lemmas = [lemma for piece in pieces for lemma in (*vocabulary.lemmas(piece), "")][:-1]
        ids = [
            GAP
            if lemma in own or not vocabulary.tokeniser.is_content(lemma)
            else vocabulary.index.get(lemma, GAP)
            for lemma in lemmas
        ]
        places = np.flatnonzero([lemma in own for lemma in lemmas])
        passages.append(Passage(np.array(ids, np.intp), places))
    return passages


def _around(passage: Passage, reach: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """(exemplars, 2 * reach): the ids near each exemplar; and each column's distance."""
    offsets = np.r_[-reach:0, 1 : reach + 1]
    padded = np.pad(passage.ids, reach, constant_values=GAP)
    return padded[passage.places[:, None] + reach + offsets], np.abs(offsets)


def exemplar_counts(space: Space, passage: Passage) -> NDArray[np.int64]:
    """(exemplars, context words): the counts in each exemplar's window."""
    columns = space.column_of[_around(passage, space.window)[0]]
    counts = np.zeros((len(columns), len(space.context_ids) + 1), np.int64)
    np.add.at(counts, (np.arange(len(columns))[:, None], columns), 1)
    return counts[:, :-1]


def learned_vector(
    vectors: WordVectors, passages: list[Passage], word: str = "", experience: ArrayLike = 0
) -> Floats:
    """The unit vector after `experience` average exemplars of `word`, and then the passages.

    Several amounts of experience give a row each.
    """
    space = vectors.space
    if vectors.reduced is None:
        vector = sum(exemplar_counts(space, passage).sum(axis=0) for passage in passages) + 0.0
    else:
        exemplars = sum(len(passage.places) for passage in passages)
        summed = sum(_sum_of_neighbours(vectors, passage) for passage in passages)
        vector = exemplars * np.nan_to_num(unit(np.asarray(summed)))
    earlier = np.zeros_like(vector)
    if np.any(experience):
        row = space.row_of(word)[0]
        earlier = vectors.rows(np.array([max(row, 0)]))[0] * (1 if row >= 0 else np.nan)
        is_counts = vectors.reduced is None
        earlier = earlier / space.vocabulary.frequencies[row] if is_counts else unit(earlier)
    return unit(vector + np.multiply.outer(experience, earlier))


def cue_vectors(vectors: WordVectors, cues: NDArray[Any]) -> Floats:
    """What each of these words adds to the vector of a new word that it stands beside."""
    if vectors.reduced is not None:
        return vectors.rows(cues)
    return 1.0 * np.equal.outer(cues, vectors.space.context_ids)


def _sum_of_neighbours(vectors: WordVectors, passage: Passage) -> Floats:
    """A few exemplars give too few counts for PMI, but each neighbour has a vector of its own."""
    ids, distances = _around(passage, _REACH)
    weights = np.broadcast_to(np.maximum(_NEAR + 1 - distances, 1), ids.shape)
    known = vectors.space.has_row(ids)
    return weights[known] @ vectors.rows(ids[known])
