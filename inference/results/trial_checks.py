"""Posterior predictive checks of a fit of behaviour: the responses' shape, and their residuals."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from scipy.stats import skew

from ...data.trials.formulas import GAIN
from ..behaviour.predictions import Predictor
from .checks import BINS, CHECK_DIMS, FITTED, RESIDUAL, Measures, predictive_checks
from .fits import make_group, settings_of

_PERCENTILES = np.array([1, 5, 15, 30, 45, 60, 75, 87, 95, 99])
_MOST_LEVELS, _MOST_COLUMNS, _FEWEST_IN_BIN = 12, 9, 10
_ALWAYS_CHECKED = ("position", "sentence_final", GAIN)
_REPLICATES, _CELLS = (50, 200), 4_000_000


class _Bins(NamedTuple):
    """The trials, sorted into bins by one column."""

    x: NDArray[Any]
    of_trial: NDArray[Any]
    redrawn: tuple[str, ...]
    """Factors whose varying terms could soak up an effect of the column, as words' intercepts do
    that of a sentence's end. They are drawn anew, so that the effect shows."""


def _means(bins: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.bincount(bins, values) / np.bincount(bins))


def _share_between(levels: NDArray[Any], bins: NDArray[Any]) -> float:
    """How much of the bins' variation lies between a factor's levels, from 0 to 1."""
    counts = np.bincount(levels * (bins.max() + 1) + bins)
    sizes = np.bincount(levels)[np.arange(len(counts)) // (bins.max() + 1)]
    within, overall = (counts**2 / sizes.clip(1)).sum(), (np.bincount(bins) ** 2).sum() / len(bins)
    return float((within - overall) / (len(bins) - overall))


def _binned_columns(fit: xr.DataTree, varying: dict[str, Any]) -> Iterator[tuple[str, _Bins]]:
    """Those that sort the trials in some new way: not as the response or a grouping factor does."""
    response = fit["observed_data"]["response"].values
    seen = {pd.factorize(x)[0].tobytes() for x in (response, *(v[0] for v in varying.values()))}
    stored = fit["checked_data"].data_vars
    for name in sorted(stored, key=lambda name: name not in _ALWAYS_CHECKED):
        column = pd.Series(stored[name].values)
        is_number = column.dtype.kind in "iuf" and column.nunique() > 2
        if is_number and column.nunique() > _MOST_LEVELS:
            tenths = pd.qcut(column, BINS, duplicates="drop")
            column = column.groupby(tenths, observed=True).transform("mean")
        bins, x = pd.factorize(column, sort=True, use_na_sentinel=False)
        order = pd.factorize(bins)[0].tobytes()
        if 1 < len(x) <= _MOST_LEVELS and order not in seen:
            seen.add(order)
            redrawn = (
                f for f, (levels, *_) in varying.items() if _share_between(levels, bins) > 0.5
            )
            yield str(name), _Bins(np.array(x, float if is_number else str), bins, tuple(redrawn))


def trial_checks(fit: xr.DataTree) -> xr.Dataset:
    """The group `checks`. Times are measured on the log scale, where the model's errors lie."""
    settings, predictor = settings_of(fit), Predictor.of(fit)
    generator = np.random.default_rng(settings["seed"])
    response, name = predictor.response, settings["response"]
    trials, is_binary = np.arange(len(response)), settings["family"] == "bernoulli"
    linked, on_scale = (np.log, f"log {name}") if settings["logged"] else (np.asarray, name)
    count = np.clip(_CELLS // len(trials), *_REPLICATES)
    draws = generator.choice(fit["sample_stats"]["energy"].size, (count, 1))
    columns = dict([*_binned_columns(fit, predictor.varying(draws[0], trials))][:_MOST_COLUMNS])
    fitted_bins = trials * np.clip(len(trials) // (2 * _FEWEST_IN_BIN), 1, BINS) // len(trials)
    ranks, real = _means(fitted_bins, trials / len(trials)), linked(response)

    def shape(y: NDArray[Any]) -> Measures:
        if is_binary:
            return {"mean": y.mean()}, {}
        values = linked(y)
        moments = {"mean": values.mean(), "SD": values.std(), "skewness": skew(values)}
        curve = {("percentile", name): (_PERCENTILES, np.percentile(y, _PERCENTILES))}
        return {f"{moment} of {on_scale}": value for moment, value in moments.items()}, curve

    def replicate(draw: NDArray[Any]) -> tuple[Measures, dict[tuple[str, str], Any]]:
        """One simulation's shape, and how far the real data lie above it in each bin."""
        mu, moves = predictor.mu(draw, trials), {}
        for factor, (levels, z, values, cholesky) in predictor.varying(draw, trials).items():
            anew = generator.normal(size=values[0].shape) @ cholesky[0].T
            moves[factor] = (z[0] * (anew - values[0])[levels]).sum(axis=-1)
        simulated = {
            redrawn: predictor.simulate(mu + sum(moves[f] for f in redrawn), draw, generator)[0]
            for redrawn in sorted({(), *(bins.redrawn for bins in columns.values())})
        }
        gaps = {}
        for column, bins in columns.items():
            gap = real - linked(simulated[bins.redrawn])
            means = _means(bins.of_trial, gap - gap.mean())
            is_enough = np.bincount(bins.of_trial) >= _FEWEST_IN_BIN
            gaps[column, RESIDUAL] = bins.x, np.where(is_enough, means, np.nan)
        # Each draw ranks the trials itself: its mean over draws has seen the real noise.
        both = np.stack([real, linked(simulated[()])])[:, np.argsort(mu[0])]
        means = np.array([_means(fitted_bins, y) for y in both])
        gaps[FITTED, RESIDUAL] = ranks, means[0] - means[1]
        if not is_binary:
            squares = (both - means[:, fitted_bins]) ** 2
            sds = np.sqrt([_means(fitted_bins, square) for square in squares])
            gaps[FITTED, "excess SD"] = ranks, sds[0] - sds[1]
        return shape(simulated[()]), gaps

    with np.errstate(all="ignore"):
        shapes, gaps = zip(*map(replicate, draws), strict=True)
        observed = shape(response)
    for labels, (x, _) in gaps[0].items():
        each = np.array([gap[labels][1] for gap in gaps])
        observed[1][labels] = x, each.mean(axis=0)
        for (_, curves), noise in zip(shapes, each.mean(axis=0) - each, strict=True):
            curves[labels] = x, noise
    checks = predictive_checks(observed, shapes)
    return make_group("checks", checks.variables, CHECK_DIMS, {"statistic": checks.statistics})
