"""`reanalysis` as a term that the model of behaviour computes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats, Indices
from ...data.stimuli.shapes import Stimuli
from ...data.trials.formulas import neighbour
from ...models.networks.reanalysis import INHIBITIONS, PAPER_THRESHOLD, REANALYSIS_PRIORS, TERM
from ...models.regression import Values
from ..reading.engine import Engine
from ..reading.reanalysis import Followed
from ..reading.stimulus_steps import stimulus_steps
from .computed import ComputedTerm
from .predictions import Predictor
from .reanalysis_table import ReanalysisTable, held_at, tabulate

_USUAL = {"threshold": PAPER_THRESHOLD, "threshold_spread": 1.0}
_TRIALS_FOR_COST = 2000


@dataclass
class ReanalysisTerm(ComputedTerm):
    engine: Engine
    stimuli: Stimuli
    fits_inhibitions: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = [*_USUAL, *INHIBITIONS.values()] if self.fits_inhibitions else _USUAL
        self.parameters = {name: REANALYSIS_PRIORS[name] for name in names}

    @cached_property
    def _steps(self) -> tuple[Followed, Floats]:
        return stimulus_steps(self.engine, self.stimuli, self.fits_inhibitions)

    def typical(self, words: Indices) -> tuple[Floats, NDArray[np.object_]]:
        usual = _USUAL | dict.fromkeys(INHIBITIONS.values(), 0.0)
        return self._table(words[:, None]).columns(usual)[:, 0], np.full(len(words), "", object)

    def table(
        self, words: Indices, trials_in_cell: Indices, prior: Values, fitted: Any = None
    ) -> ReanalysisTable:
        return self._table(words)

    def _table(self, words: Indices) -> ReanalysisTable:
        return tabulate(*self._steps, words, self.stimuli.passage_of(words[:, 0]))

    def derived(self, predictor: Predictor) -> Values:
        """`cost`: what a sure reanalysis adds to the mean response, on its word and those after."""
        names = predictor.structure.computed[TERM]
        trials = np.random.default_rng(0).permutation(len(predictor.response))[:_TRIALS_FOR_COST]

        def mean_at(held: Floats) -> Floats:
            return np.asarray(held_at(predictor, held).expected(trials=trials).mean(axis=1))

        # A later word's term is for a region's sum, which has the cost again from its own word.
        spilt = [neighbour(name)[1] <= 0 for name in names]
        ones = np.eye(len(names))[spilt if any(spilt) else [0]]
        return {"cost": sum(map(mean_at, ones)) - len(ones) * mean_at(np.zeros(len(names)))}
