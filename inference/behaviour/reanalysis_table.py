"""`p_reanalysis` for a fit's words, at any values of its parameters. Nothing here needs JAX."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...data.arrays import Floats, Indices
from ...models.networks import reanalysis as model
from ...models.regression import Values
from ..reading.reanalysis import NO_NEED, Followed

if TYPE_CHECKING:
    from .predictions import Predictor


class ReanalysisTable(NamedTuple):
    """It has `peak` and `need`, or, where inhibitions are fitted, all the fields after those.

    Its last step needs nothing, so that no array is empty.
    """

    order: Any
    """(places,): the steps that may need something, as they are read, and then the last."""
    firsts: Any
    """(places,): where each one's sentence starts."""
    places: Any
    """(cells, variables, any): those that fall on each word, padded with the last."""
    passages: Any
    """(cells,)"""
    peak: Any = None
    need: Any = None
    corners: Any = None
    starts: Any = None
    commits: Any = None
    is_told: Any = None
    told: Any = None

    def demand(self, values: Values, xp: Any = np) -> model.Demand:
        if self.corners is None:
            return model.Demand(self.peak, self.need)
        tracks = model.Tracks(self.starts, self.commits, self.is_told, self.told)
        return model.demand(model.at_inhibitions(self.corners, values, xp), tracks, xp)

    def columns(self, values: Values, xp: Any = np, cells: Any = slice(None)) -> Any:
        shares = model.reanalysed(self.demand(values, xp), values, xp)
        shares = model.once_a_sentence(shares[..., self.order], self.firsts, xp)
        return shares[..., self.places[cells]].sum(axis=-1)

    def units(self, values: Values) -> float:
        return 1.0


def tabulate(
    followed: Followed, weights: Floats, words: Indices, passages: Indices
) -> ReanalysisTable:
    """For `words`, (cells, variables). `weights` are each step's, or its corners."""
    tracks = followed.tracks
    is_wanted = np.isin(followed.sentences, followed.sentences[np.isin(followed.words, words)])
    if weights.ndim == 2:
        peak, need = model.demand(weights, tracks)
        is_wanted &= (need > NO_NEED).any(axis=1)
        kept, fields = np.flatnonzero(is_wanted), {"peak": peak, "need": need}
    else:
        is_wanted &= ~tracks.starts & (tracks.told.any(axis=1) | ~tracks.is_told)
        # A wanted step depends on its verb's earlier steps.
        verb, last = np.cumsum(tracks.starts), np.full(len(weights) + 1, -1)
        np.maximum.at(last, verb[is_wanted], np.flatnonzero(is_wanted))
        kept = np.flatnonzero(np.arange(len(verb)) <= last[verb])
        fields = {"corners": weights, **tracks._asdict()}
    padded = {
        name: np.concatenate([x[kept], np.full((1, *x.shape[1:]), name == "starts", x.dtype)])
        for name, x in fields.items()
    }
    steps, firsts = followed.in_order(is_wanted)
    start, end = (np.searchsorted(followed.words[steps], words, side) for side in ("left", "right"))
    places = start[..., None] + np.arange((end - start).max(initial=1))
    return ReanalysisTable(
        np.append(np.searchsorted(kept, steps), len(kept)),
        np.append(firsts, len(steps)),
        np.where(places < end[..., None], places, len(steps)),
        passages,
        **padded,
    )


class _Held(NamedTuple):
    """Stands in for a table, with each variable held at one value."""

    held: Floats

    def columns(self, values: Values, xp: Any = np, cells: Any = slice(None)) -> Any:
        return np.broadcast_to(self.held, (len(cells), len(self.held)))

    def units(self, values: Values) -> float:
        return 1.0


def held_at(predictor: "Predictor", held: Floats) -> "Predictor":
    """As if every trial had these values of the term and its lags."""
    return replace(predictor, tables={**predictor.tables, model.TERM: _Held(held)})
