"""`p_reanalysis` and `reanalysis_ms` at each word, from the readings' weights."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats, Indices
from ...models.networks import reanalysis as model
from ...models.networks.ambiguities import Ambiguity
from ...models.networks.settings import Settings
from .reanalysis_posterior import Posterior, cost_of

NEEDED = "needed_reading"
"""The column with the reading that the experimenter says is needed at a word, or ''."""
NO_NEED = 1e-7
_TAILS = {"low": 0.025, "high": 0.975}


class Followed(NamedTuple):
    """The steps of every ambiguity's verbs, and where each came from."""

    tracks: model.Tracks
    words: Indices
    ambiguities: Indices
    sentences: Indices

    def of(self, columns: Sequence[NDArray[Any]]) -> Floats:
        """The steps' values, from a column for each ambiguity."""
        return np.nan_to_num(np.stack(columns)[self.ambiguities, self.words])

    def in_order(self, is_chosen: NDArray[np.bool_]) -> tuple[Indices, Indices]:
        """The chosen steps as they are read, and the place of the first in each one's sentence."""
        steps = np.flatnonzero(is_chosen)
        steps = steps[np.lexsort((self.words[steps], self.sentences[steps]))]
        return steps, np.searchsorted(self.sentences[steps], self.sentences[steps])


def followed_verbs(columns: Mapping[str, Any], ambiguities: Sequence[Ambiguity]) -> Followed:
    """`columns` are for the words of whole sentences."""
    is_first, needed = columns["starts_sentence"] > 0, columns[NEEDED].astype(str)
    sentence = np.cumsum(is_first)
    is_told = np.isin(sentence, sentence[needed != ""])
    sites = np.array([columns[f"{each.key}_site"] for each in ambiguities], float)
    earlier = np.where(is_first, -1, np.roll(sites, 1, axis=1))
    # At the word that the experimenter names, the verb is the one that was followed until then.
    starts = ~(earlier >= 0) | ((sites != earlier) & (needed == ""))
    number, word = np.nonzero(sites >= 0)
    starts = starts[number, word]
    # In 'knew that', no word has yet been given a place in the wrong frame.
    at_verb = np.array([each.is_about_attachment for each in ambiguities])[number]
    names = np.array([each.names[:2] for each in ambiguities])[number]
    tracks = model.Tracks(starts, ~starts | at_verb, is_told[word], names == needed[word, None])
    return Followed(tracks, word, number, sentence[word])


def fitted_sources(posterior: Posterior) -> tuple[str, ...]:
    """The sources at whose corners `reanalysis_columns` needs the weights."""
    return tuple(model.INHIBITIONS) if posterior.keys() & model.INHIBITIONS.values() else ()


def reanalysis_columns(
    columns: Mapping[str, Any], settings: Settings, posterior: Posterior
) -> dict[str, Floats]:
    """Posterior means for each word, and with `settings.draws` their 95% intervals."""
    ambiguities = settings.ambiguities
    followed = followed_verbs(columns, ambiguities)
    if fitted_sources(posterior):
        corners = followed.of([columns[f"{each.key}_corners"] for each in ambiguities])
        weights = model.at_inhibitions(corners, posterior)
    else:
        weights = followed.of([columns[f"{each.key}_weights"] for each in ambiguities])[None]
    peak, need = model.demand(weights, followed.tracks)
    # Most words need nothing, so only the others are worked out for each draw.
    steps, firsts = followed.in_order((need > NO_NEED).any(axis=(0, 2)))
    shares = model.reanalysed(model.Demand(peak[:, steps], need[:, steps]), posterior)
    shares = model.once_a_sentence(shares, firsts).T
    costs = np.array([cost_of(posterior, each.label) for each in ambiguities])
    times = shares * costs[followed.ambiguities[steps]]
    words, starts = np.unique(followed.words[steps], return_index=True)
    results = {}
    for name, by_step in (("p_reanalysis", shares), ("reanalysis_ms", times)):
        draws = np.add.reduceat(by_step, starts)
        results[name] = draws.mean(axis=1)
        for side, tail in _TAILS.items() if settings.draws else ():
            results[f"{name}_{side}"] = np.quantile(draws, tail, axis=1)
    length = len(columns["starts_sentence"])
    return {name: np.bincount(words, each, length).astype(float) for name, each in results.items()}
