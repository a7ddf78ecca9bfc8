"""What a fit of behaviour says of each trial: its density, and simulated responses. No JAX."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.stats import skew

from ..data.design import Design, Scale
from ..models.regression import linear_predictor, linked, unlinked
from .checks import Checks, Measures, binned_means, predictive_checks
from .fits import pooled, settings_of
from .gain_table import GainTable

DESIGN_DIMS = {
    "covariates": ("trial", "covariate"),
    "cells": ("trial",),
    "gain_of_column": ("gain_column",),
    "moderators": ("cell", "gain_column"),
    "items": ("cell",),
    "subjects": ("trial",),
    "first": (),
    "gain": ("knot", "cell", "gain_word"),
    "log_sd": ("knot", "gain_word"),
}
_PERCENTILES = np.array([1, 5, 15, 30, 45, 60, 75, 87, 95, 99])
_REPLICATES = 200
_BLOCK = 1_000_000


@dataclass(frozen=True)
class Predictor:
    design: Design
    table: GainTable | None
    family: str
    scale: Scale
    response: NDArray[Any]
    values: dict[str, NDArray[Any]]
    """The draws of all chains."""

    @classmethod
    def of(cls, fit: xr.DataTree) -> "Predictor":
        stored: dict[Any, Any] = {k: v.values for k, v in fit["constant_data"].data_vars.items()}
        settings = settings_of(fit)
        return cls(
            Design._make(map(stored.get, Design._fields)),
            GainTable._make(map(stored.get, GainTable._fields)) if "gain" in stored else None,
            settings["family"],
            Scale(*settings["scale"]),
            fit["observed_data"].dataset["response"].values,
            {str(name): pooled(draws) for name, draws in fit["posterior"].data_vars.items()},
        )

    def _moments(self, draws: Any, trials: slice) -> tuple[Any, Any, Any]:
        """The mean, the SD and the shift's share, each broadcasting to (draws, trials)."""
        values = {name: value[draws] for name, value in self.values.items()}
        cells, renumbered = np.unique(self.design.cells[trials], return_inverse=True)
        design = self.design._replace(
            covariates=self.design.covariates[trials],
            cells=renumbered,
            moderators=self.design.moderators[cells],
            items=None if self.design.items is None else self.design.items[cells],
            subjects=None if self.design.subjects is None else self.design.subjects[trials],
        )
        gain = None
        if self.table is not None:
            gain = self.table.at(self.table.gain[:, cells], values["update_weight"])
        share = values["shift_share"][:, None] if "shift_share" in values else 0.0
        return linear_predictor(design, gain, values), values["sigma"][:, None], share

    def log_likelihoods(self) -> Iterator[NDArray[Any]]:
        """(draws, trials) for one block of trials after another, in the response's own units."""
        size = max(1, _BLOCK // len(self.values["sigma"]))
        for first in range(0, len(self.response), size):
            trials = slice(first, first + size)
            mean, sigma, share = self._moments(slice(None), trials)
            y, derivative = linked(self.response[trials], self.family, self.scale, share)
            yield derivative - ((y - mean) / sigma) ** 2 / 2 - np.log(sigma * np.sqrt(2 * np.pi))

    def simulate(self, draw: int, generator: np.random.Generator) -> tuple[Any, Any]:
        """A response for each trial, and the median that it was drawn around."""
        mean, sigma, share = self._moments(slice(draw, draw + 1), slice(None))
        both = np.concatenate([generator.normal(mean, sigma), mean])
        return tuple(unlinked(both, self.family, self.scale, share))

    def checks(self, name: str, seed: int) -> Checks:
        generator = np.random.default_rng(seed)
        draws = generator.choice(len(self.values["sigma"]), _REPLICATES)
        fitted = np.mean([self.simulate(draw, generator)[1] for draw in draws[:20]], axis=0)
        by_fitted = np.argsort(fitted)
        gain = None
        if self.table is not None:
            weight = np.median(self.values["update_weight"], keepdims=True)
            gain = self.table.at(self.table.gain, weight)[0, self.design.cells, 0]

        def measure(y: NDArray[Any]) -> Measures:
            percentiles = np.percentile(y, _PERCENTILES)
            statistics = {"mean": y.mean(), "SD": y.std(), "skewness": skew(y)}
            statistics |= {"1st percentile": percentiles[0], "99th percentile": percentiles[-1]}
            error = np.abs(y - fitted)[by_fitted]
            curves = {
                ("percentile", name): (_PERCENTILES, percentiles),
                (f"fitted {name}", "mean absolute residual"): binned_means(
                    fitted[by_fitted], error
                ),
            }
            if gain is not None:
                curves["context gain (SDs)", "mean residual"] = binned_means(gain, y - fitted)
            return statistics, curves

        replicates = [measure(self.simulate(draw, generator)[0]) for draw in draws]
        return predictive_checks(measure(self.response), replicates)
