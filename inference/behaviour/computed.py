"""Terms that the model computes from parameters of their own, and the context gain as one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats, Indices
from ...data.stimuli.shapes import Stimuli
from ...data.trials.trials import Trials
from ...models.ice import IceModel, missing_notes
from ...models.parameters import UPDATE_WEIGHT, Default
from ...models.regression import TermTable, Values
from .gain_table import gain_as_fitted, gain_error, tabulate_gain

if TYPE_CHECKING:
    from .predictions import Predictor


class ComputedTerm:
    """Such a term for one table of stimuli. `words` are indices into the stimuli's words."""

    parameters: Mapping[str, Default] = {}
    settings: Mapping[str, Any] = {}
    """What the fit keeps of how it was computed."""

    def typical(self, words: Indices) -> tuple[Floats, NDArray[np.object_]]:
        """Its values at usual parameters, and why a word has none ('has no ...'), or ''."""
        raise NotImplementedError

    def table(
        self, words: Indices, trials_in_cell: Indices, prior: Values, fitted: Any = None
    ) -> TermTable:
        """For `words`, (cells, variables). New rows get the `fitted` table and no `prior` draws."""
        raise NotImplementedError

    def error(self, table: Any, words: Indices, trials_in_cell: Indices, draws: Values) -> float:
        """How far the table is from the exact term at the posterior's draws, in its SDs."""
        return 0.0

    def derived(self, predictor: "Predictor") -> Values:
        """More variables for the posterior, each (draws,)."""
        return {}


Terms = Mapping[str, ComputedTerm]


def term_tables(
    terms: Terms, trials: Trials, prior: Values, fitted: Mapping[str, TermTable] | None = None
) -> dict[str, TermTable]:
    return {
        name: term.table(*trials.cells_of(name), prior, fitted and fitted[name])
        for name, term in terms.items()
    }


@dataclass
class GainTerm(ComputedTerm):
    model: IceModel
    stimuli: Stimuli
    settings: Mapping[str, Any] = field(default_factory=dict)
    parameters = {"update_weight": UPDATE_WEIGHT}  # noqa: RUF012

    def _read(self, words: Indices) -> tuple[Any, NDArray[np.object_]]:
        ice = self.model.read(self.stimuli.words, self.stimuli.starts, wanted=words)
        typed = [self.stimuli.words[word] if word >= 0 else "" for word in words]
        notes = missing_notes(self.model, typed, ice.distinctiveness)
        return ice, np.where(notes == "", notes, "has no ICE (" + notes + ")")

    def distinctiveness(self, words: Indices) -> tuple[Floats, NDArray[np.object_]]:
        ice, notes = self._read(words)
        return ice.distinctiveness, notes

    def typical(self, words: Indices) -> tuple[Floats, NDArray[np.object_]]:
        ice, notes = self._read(words)
        return ice.gain[0], notes

    def _gains(self, words: Indices, weights: Floats) -> Floats:
        with np.errstate(all="ignore"):
            ice = self.model.read(self.stimuli.words, self.stimuli.starts, weights, words.ravel())
        return ice.gain.reshape(len(weights), *words.shape)

    def table(
        self, words: Indices, trials_in_cell: Indices, prior: Values, fitted: Any = None
    ) -> TermTable:
        if fitted is not None:
            return gain_as_fitted(partial(self._gains, words), fitted)
        return tabulate_gain(partial(self._gains, words), trials_in_cell, prior["update_weight"])

    def error(self, table: Any, words: Indices, trials_in_cell: Indices, draws: Values) -> float:
        return gain_error(
            table, partial(self._gains, words), trials_in_cell, draws["update_weight"]
        )
