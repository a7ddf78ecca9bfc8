"""Cue words that push a rare word towards one meaning and not another (McDonald & Ramscar)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Indices
from ...data.errors import LexpectError
from ...models.similarity.association import Association
from ...models.similarity.learning import cue_vectors
from ...models.similarity.vectors import WordVectors, unit
from .candidates import Candidates, share_stem
from .prime_choice import FORBIDDEN, assign

_MIN_COUNT = 3


def choose_cues(
    vectors: WordVectors,
    association: Association,
    meanings: Indices,
    candidates: Candidates,
    number: int,
) -> tuple[Indices, dict[str, Any]]:
    """For (items, 2) meanings, `number` cues each, none used twice. Gives each cue's item too.

    A cue is an associate of its meaning. Its push is how much nearer to that meaning than to the
    other it would bring a new word that had no other context.
    """
    words = vectors.space.words
    own, other = meanings.ravel(), meanings[:, ::-1].ravel()
    seen = [association.of(word, _MIN_COUNT) for word in own.tolist()]
    cues = np.intersect1d(candidates.ids, np.concatenate([found.ids for found in seen]))
    log_odds = np.array([_at(cues, found.ids, found.log_odds) for found in seen])
    directions = unit(vectors.rows(own)) - unit(vectors.rows(other))
    push = directions @ np.nan_to_num(unit(cue_vectors(vectors, cues))).T
    lemmas = np.array([words[cue] for cue in cues], str)
    for row, pair in enumerate(zip(own, other, strict=True)):
        rival = np.nan_to_num(log_odds[row ^ 1])
        is_cue = (log_odds[row] > rival) & (push[row] > 0)
        is_cue &= ~share_stem(words[pair[0]], lemmas) & ~share_stem(words[pair[1]], lemmas)
        push[row, ~is_cue] = np.nan
        if is_cue.sum() < number:
            raise LexpectError(
                f"{is_cue.sum()} candidates are associates of {words[pair[0]]!r} more than of "
                f"{words[pair[1]]!r}. Lower --cues or --min-frequency."
            )
    slots = np.repeat(np.arange(len(own)), number)
    chosen = _without_reuse(push, slots, [words[word] for word in own])
    chosen = chosen[np.lexsort((-push[slots, chosen], slots))]
    return slots // 2, {
        "meaning": [words[word] for word in own[slots]],
        "rank": np.arange(len(slots)) % number + 1,
        "cue": [candidates.words[place] for place in candidates.ids.searchsorted(cues[chosen])],
        "push": push[slots, chosen],
        "log_odds_ratio": log_odds[slots, chosen],
        "log_frequency": vectors.space.vocabulary.zipf(cues[chosen]),
    }


def _at(wanted: Indices, ids: Indices, values: NDArray[Any]) -> NDArray[np.float64]:
    known = dict(zip(ids.tolist(), values.tolist(), strict=True))
    return np.array([known.get(word, np.nan) for word in wanted.tolist()])


def _without_reuse(push: NDArray[Any], slots: Indices, meanings: Sequence[str]) -> Indices:
    costs = np.nan_to_num(-push, nan=FORBIDDEN)[slots]
    lacking = max(len(slots) - costs.shape[1], 0)
    chosen, failed = assign(np.pad(costs, ((0, 0), (0, lacking)), constant_values=FORBIDDEN))
    if failed.any():
        raise LexpectError(
            f"Too many cues for {meanings[slots[failed][0]]!r} are needed by other meanings, and "
            "no word is reused. Lower --cues."
        )
    return chosen
