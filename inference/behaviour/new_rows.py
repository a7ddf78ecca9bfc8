"""A fit's predictions for other rows, whose subjects or items it may never have seen."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from ...data.arrays import Floats
from ...data.progress import Progress, silent
from ...data.trials.design import Varying
from ...data.trials.trials import Trials
from ...models.regression import TermTable, Values, covariance_root, level_sites, level_values
from ..results.diagnostics import INTERVAL
from .predictions import ALL, Predictor

_FEWEST_DRAWS, _USUAL_VALUES = 1000, 20_000_000


def _with_new_levels(varying: Varying, values: Values, generator: np.random.Generator) -> Values:
    known = np.stack(level_values(varying, values), axis=1)
    noise = generator.standard_normal((*known.shape[:2], varying.size - known.shape[2]))
    every = np.concatenate([known, covariance_root(varying, values) @ noise], axis=2)
    return level_sites(varying, every.swapaxes(0, 1))


def predictions(
    fit: xr.DataTree,
    trials: Trials,
    tables: Mapping[str, TermTable],
    of_mean: bool,
    seed: int,
    progress: Progress = silent,
) -> dict[str, Floats]:
    """For each row of the table, the expected response and a 95% interval.

    A response of 0 or 1 has no useful interval, so it gets that of its probability.
    """
    fitted, generator = Predictor.of(fit), np.random.default_rng(seed)
    structure, kept = trials.structure, trials.rows.kept(1)
    step = max(1, len(fitted.values["intercept"]) // max(_FEWEST_DRAWS, _USUAL_VALUES // len(kept)))
    values = {name: draws[::step] for name, draws in fitted.values.items()}
    for varying in structure.varying:
        values |= _with_new_levels(varying, values, generator)
    predictor = replace(
        fitted, structure=structure, design=trials.design, tables=tables, values=values
    )
    found = np.full((3, len(trials.rows.reasons)), np.nan)
    for block in predictor.blocks():
        spread = expected = predictor.expected(ALL, block)
        if not of_mean and structure.family != "bernoulli":
            spread = predictor.simulate(predictor.mu(ALL, block), ALL, generator, block)
        found[:, kept[block]] = [expected.mean(axis=0), *np.quantile(spread, INTERVAL, axis=0)]
        progress("Predicting", min(block.stop, len(kept)), len(kept))
    return dict(zip(("predicted", "predicted_lower", "predicted_upper"), found, strict=True))
