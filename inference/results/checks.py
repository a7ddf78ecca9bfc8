"""Posterior predictive checks in one form for every model: statistics and curves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from scipy import stats

BINS = 10
RESIDUAL = "mean residual"
"""The y label of a curve that checks the predicted mean, and not the spread around it."""
FITTED = "rank of the fitted value"
Measures = tuple[dict[str, float], dict[tuple[str, str], Any]]
"""Statistics by name, and curves (x, y) by the labels of their axes. x holds numbers or names."""
CHECK_DIMS = {
    "observed": ("statistic",),
    "replicated": ("replicate", "statistic"),
    "x_label": ("curve",),
    "y_label": ("curve",),
    "x": ("curve", "bin"),
    "x_name": ("curve", "bin"),
    "y_observed": ("curve", "bin"),
    "y_replicated": ("replicate", "curve", "bin"),
}
_FALSE_ALARMS = 0.05
_LEAST_LIMIT = 3.0


class Checks(NamedTuple):
    variables: dict[str, NDArray[Any]]
    statistics: list[str]


def binned_means(x: NDArray[Any], y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The means of both in each tenth of x."""
    order = np.argsort(x, kind="stable")
    tenth = np.arange(len(x)) * BINS // len(x)
    sizes = np.bincount(tenth, minlength=BINS)
    sizes = np.where(sizes, sizes, np.nan)
    return np.bincount(tenth, x[order], BINS) / sizes, np.bincount(tenth, y[order], BINS) / sizes


def predictive_checks(real: Measures, replicates: Sequence[Measures]) -> Checks:
    statistics, curves = real
    x_labels, y_labels = zip(*curves, strict=True)
    xs = [np.asarray(x) for x, _ in curves.values()]
    width = max(map(len, xs))

    def padded(values: Any, filler: Any = np.nan) -> list[Any]:
        return [*values, *[filler] * (width - len(values))]

    variables = {
        "observed": list(statistics.values()),
        "replicated": [list(other.values()) for other, _ in replicates],
        "x_label": x_labels,
        "y_label": y_labels,
        "x": [padded(np.arange(len(x), dtype=float) if x.dtype.kind == "U" else x) for x in xs],
        "x_name": [padded(x if x.dtype.kind == "U" else [], "") for x in xs],
        "y_observed": [padded(y) for _, y in curves.values()],
        "y_replicated": [[padded(y) for _, y in other.values()] for _, other in replicates],
    }
    return Checks({name: np.array(value) for name, value in variables.items()}, list(statistics))


def checked_values(fit: xr.DataTree) -> pd.DataFrame:
    """A row for each statistic, and for each point of each curve.

    `z` is the observed value's distance from the simulated ones, in their SDs. `lower` and `upper`
    bound the values that count as a match: so wide that a true model has all its values inside
    them 19 times in 20. The verdict and the figure both read `missed`, so they cannot disagree.
    """
    checks = fit["checks"].to_dataset()
    curves = checks[["x_label", "y_label", "x", "x_name", "y_observed"]].to_dataframe(
        ["curve", "bin"]
    )
    curves = curves.rename(columns={"y_observed": "observed"})
    curves["statistic"] = curves["y_label"] + " by " + curves["x_label"]
    table = pd.concat([checks["observed"].to_dataframe().reset_index(), curves], ignore_index=True)
    replicated = np.hstack([checks["replicated"], *checks["y_replicated"].values.swapaxes(0, 1)])
    mean, sd = replicated.mean(axis=0), replicated.std(axis=0)
    table = table.assign(simulated=mean, sd=sd)[(sd > 1e-12) & table["observed"].notna()]
    limit = max(_LEAST_LIMIT, stats.t.isf(_FALSE_ALARMS / 2 / len(table), len(replicated) - 1))
    return table.assign(
        lower=table["simulated"] - limit * table["sd"],
        upper=table["simulated"] + limit * table["sd"],
        z=(table["observed"] - table["simulated"]) / table["sd"],
        missed=lambda table: table["z"].abs() > limit,
    )
