"""What a space says of words: their neighbours and associates, and meanings learned from text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats, Indices
from ...data.progress import Progress
from ...data.spaces.space import NO_CONTEXT, Space
from ...models.similarity.association import Association
from ...models.similarity.learning import learned_vector, read_passages
from ...models.similarity.vectors import BATCH, WordVectors

Found = dict[str, dict[str, Any]]
"""For each word, columns with a row for each thing found, the best first."""
Lessons = dict[tuple[str, str, float], list[int]]
"""The rows that share each passage, word and amount of earlier experience."""


def neighbours(
    vectors: WordVectors,
    words: Sequence[str],
    number: int,
    min_frequency: float,
    progress: Progress,
) -> Found:
    allowed, labels = vectors.space.content_rows(min_frequency), vectors.space.words
    found = {}
    for done, word in enumerate(words):
        ids, cosines = vectors.neighbours(word, number, allowed)
        found[word] = {"neighbour": [labels[i] for i in ids], "similarity": cosines}
        progress("Finding neighbours", done, len(words))
    return found


def associates(
    space: Space,
    preset: str,
    words: Sequence[str],
    number: int,
    min_count: float,
    min_frequency: float,
) -> Found:
    association, allowed = Association(space, preset), space.content_rows(min_frequency)
    found = {}
    for word in words:
        row = space.row_of(word)[0]
        seen = association.of(max(row, 0), min_count)
        is_allowed = space.has_row(seen.ids) & allowed.take(seen.ids, mode="clip") & (row >= 0)
        kept = np.flatnonzero(is_allowed)[:number]
        found[word] = {
            "associate": [space.vocabulary.words[i] for i in seen.ids[kept]],
            "log_odds_ratio": seen.log_odds[kept],
            "standard_error": seen.standard_error[kept],
            "count": seen.counts[kept],
        }
    return found


def learned(
    vectors: WordVectors, lessons: Lessons, probes: Sequence[str], progress: Progress
) -> tuple[Floats, Indices, NDArray[np.object_]]:
    """For each row: the new word's cosine with the probe, its exemplars, and why it has none."""
    cosines, exemplars = np.full(len(probes), np.nan), np.zeros(len(probes), np.intp)
    notes = np.full(len(probes), "", object)
    for done, ((text, name, earlier), rows) in enumerate(lessons.items()):
        passages = read_passages(vectors.space, text, name)
        exemplars[rows] = seen = sum(len(passage.places) for passage in passages)
        vector = learned_vector(vectors, passages, name, earlier)
        cosines[rows] = np.clip(vectors.of_words([probes[row] for row in rows]) @ vector, -1, 1)
        if np.isnan(vector).any():
            notes[rows] = _why_not_learned(vectors.space, seen, name, earlier)
        progress("Learning words", done, len(lessons))
    return cosines, exemplars, notes


def _why_not_learned(space: Space, exemplars: int, word: str, experience: float) -> str:
    if experience and (reason := space.row_of(word)[1]):
        return f"no earlier experience of {reason}"
    return (
        "no known word stands near the new one" if exemplars else "the passage lacks the new word"
    )


def why_no_vectors(vectors: WordVectors, words: Sequence[str]) -> dict[str, str]:
    """For each distinct word, why it has no vector, or ''."""
    reasons = dict.fromkeys(words, "")
    distinct = list(reasons)
    for first in range(0, len(distinct), BATCH):
        batch = distinct[first : first + BATCH]
        lacks = np.isnan(vectors.of_words(batch)[:, 0])
        why = vectors.space.why_no_rows(batch, NO_CONTEXT)
        reasons |= {batch[i]: f"{batch[i][:40]!r}: {why[i]}" for i in np.flatnonzero(lacks)}
    return reasons
