"""What a fit of behaviour says of each trial: its density, and simulated responses. No JAX."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ...data.trials.design import Design, Structure
from ...models import regression
from ...models.families import family_of
from ...models.family import Family
from ...models.regression import TermTable, Values
from ..results.fits import pooled, settings_of
from .stored import stored_design

ALL = slice(None)
_BLOCK = 1_000_000


@dataclass(frozen=True)
class Predictor:
    """`draws` and `trials` are slices or arrays of indices. Results are (draws, trials)."""

    structure: Structure
    design: Design
    tables: Mapping[str, TermTable]
    response: Any
    values: Values
    """The draws of all chains, with a fixed parameter repeated."""

    @classmethod
    def of(cls, fit: xr.DataTree) -> Predictor:
        settings = settings_of(fit)
        structure = Structure.from_json(settings["structure"])
        values = {str(name): pooled(draws) for name, draws in fit["posterior"].data_vars.items()}
        response = fit["observed_data"].dataset["response"].values
        return cls(
            structure,
            *stored_design(fit, structure),
            response,
            with_fixed(values, settings["fixed"]),
        )

    @cached_property
    def family(self) -> Family:
        return family_of(self.structure)

    def _values(self, draws: Any) -> Values:
        """Without copying the levels of many draws, where the draws are all of them in order."""
        every = np.arange(len(self.values["intercept"]))
        if np.array_equal(every[draws], every):
            return self.values
        return {name: value[draws] for name, value in self.values.items()}

    def _computed(self, values: Values, design: Design) -> Values:
        return regression.computed_variables(self.structure, design, self.tables, values)

    def _for_family(self, draws: Any, trials: Any) -> Values:
        scalars = {name: x[draws] for name, x in self.values.items() if x.ndim == 1}
        taken = (
            self._computed(scalars, self.design.of_trials(trials)) if self.structure.taken else {}
        )
        return {name: x[:, None] for name, x in scalars.items()} | taken

    def mu(self, draws: Any = ALL, trials: Any = ALL) -> Any:
        values, design = self._values(draws), self.design.of_trials(trials)
        computed = self._computed(values, design)
        return regression.linear_predictor(self.structure, design, computed, values)

    def log_density(self, mu: Any, draws: Any = ALL, trials: Any = ALL) -> Any:
        """Of the response in its own units. `mu` may have more axes in front."""
        return self.family.log_density(self.response[trials], mu, self._for_family(draws, trials))

    def simulate(
        self, mu: Any, draws: Any, generator: np.random.Generator, trials: Any = ALL
    ) -> Any:
        return self.family.simulate(generator, mu, self._for_family(draws, trials))

    def expected(self, draws: Any = ALL, trials: Any = ALL) -> Any:
        return self.family.mean(self.mu(draws, trials), self._for_family(draws, trials))

    def varying(self, draws: Any = ALL, trials: Any = ALL) -> dict[str, tuple[Any, Any, Any, Any]]:
        """For each grouping factor, on the scale of `mu`: each trial's level; its columns,
        (draws or 1, trials, terms); the levels' values, (draws, levels, terms); and the Cholesky
        factor of their covariance, (draws, terms, terms)."""
        values, design = self._values(draws), self.design.of_trials(trials)
        computed, sd, found = self._computed(values, design), self.structure.scale.sd, {}
        for varying in self.structure.varying:
            levels = design.levels[varying.factor]
            columns = regression.varying_columns(varying, design, computed)
            found[varying.factor] = (
                levels,
                np.stack(np.broadcast_arrays(levels[None], *columns)[1:], axis=-1),
                sd * np.stack(regression.level_values(varying, values), axis=-1),
                sd * regression.covariance_root(varying, values),
            )
        return found

    def blocks(self, draws: Any = ALL) -> Iterator[slice]:
        """Runs of trials that are small enough to hold for so many draws."""
        size = max(1, _BLOCK // len(self.values["intercept"][draws]))
        return (slice(at, at + size) for at in range(0, self.design.covariates.shape[1], size))

    def log_likelihoods(self) -> Iterator[NDArray[Any]]:
        """For one block of trials after another."""
        return (self.log_density(self.mu(ALL, trials), ALL, trials) for trials in self.blocks())


def with_fixed(draws: Values, fixed: Mapping[str, float]) -> Values:
    return draws | {name: np.full(draws["intercept"].shape, x) for name, x in fixed.items()}
