"""Posterior predictive checks in one form for both models: statistics and curves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

BINS = 10
Measures = tuple[dict[str, float], dict[tuple[str, str], Any]]
"""Statistics by name, and curves (x, y) by the labels of their axes."""
CHECK_DIMS = {
    "observed": ("statistic",),
    "replicated": ("replicate", "statistic"),
    "x_label": ("curve",),
    "y_label": ("curve",),
    "x": ("curve", "bin"),
    "y_observed": ("curve", "bin"),
    "y_replicated": ("replicate", "curve", "bin"),
}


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
    variables = {
        "observed": list(statistics.values()),
        "replicated": [list(other.values()) for other, _ in replicates],
        "x_label": x_labels,
        "y_label": y_labels,
        "x": [x for x, _ in curves.values()],
        "y_observed": [y for _, y in curves.values()],
        "y_replicated": [[y for _, y in other.values()] for _, other in replicates],
    }
    return Checks({name: np.array(value) for name, value in variables.items()}, list(statistics))
