"""Numbers that say whether to trust a fit: convergence, identification, sensitivity, misfit."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats
from numpy.typing import NDArray
from scipy.special import logit, softmax

from .fits import pooled

UNIT_DIMS = frozenset({"document", "subject", "item"})
MAX_RHAT, MIN_ESS, MIN_BFMI, MAX_SENSITIVITY, MAX_Z = 1.01, 400, 0.3, 0.05, 3.0
INTERVAL = (0.025, 0.975)
FEWEST_DRAWS = 100
"""For importance sampling, as in LOO and power-scaling."""
_FIRST = ("prior_weight", "sample_size", "update_weight", "effect", "coefficient", "beta")
_UNITS_CHECKED = 100
_MOST_STEPS = 2**10 - 1  # at NumPyro's greatest tree depth
_POWERS = (0.99, 1.01)


class Convergence(NamedTuple):
    """The worst values over the parameters, and over a sample of documents, subjects and items."""

    r_hat: float
    ess_bulk: float
    ess_tail: float
    divergences: int
    bfmi: float
    at_max_depth: float
    """The share of draws whose trajectory was cut short."""


def scalars(group: Any, units: bool = False) -> Iterator[tuple[str, NDArray[Any]]]:
    """(chain, draw) arrays named as in Stan, such as 'effect[length]', the main ones first."""
    rank = {name: place for place, name in enumerate(_FIRST)}
    for name in sorted(group.data_vars, key=lambda n: (rank.get(n, len(rank) + group[n].ndim), n)):
        variable = group[name]
        if variable.ndim == 2:
            yield name, variable.values
        elif units or variable.dims[2] not in UNIT_DIMS:
            labels = (f"{name}[{label}]" for label in variable[variable.dims[2]].values)
            yield from zip(labels, np.moveaxis(variable.values, 2, 0), strict=True)


def _mixing(draws: NDArray[Any]) -> dict[str, Any]:
    """For (..., chain, draw). A single chain is compared with itself, half against half."""
    if draws.shape[-2] == 1:
        draws = draws[..., 0, : draws.shape[-1] // 2 * 2].reshape(*draws.shape[:-2], 2, -1)
    with np.errstate(all="ignore"):
        return {
            "r_hat": array_stats.rhat(draws),
            "ess_bulk": array_stats.ess(draws, method="bulk"),
            "ess_tail": array_stats.ess(draws, method="tail", prob=(0.05, 0.95)),
        }


def summarise(fit: xr.DataTree) -> pd.DataFrame:
    """A row for each parameter. `lower` and `upper` bound the central 95% interval."""
    names, arrays = zip(*scalars(fit["posterior"]), strict=True)
    draws = np.stack(arrays)
    lower, median, upper = np.quantile(draws, [INTERVAL[0], 0.5, INTERVAL[1]], axis=(1, 2))
    columns = {"parameter": names, "median": median, "lower": lower, "upper": upper}
    columns |= {"mean": draws.mean(axis=(1, 2)), "sd": draws.std(axis=(1, 2))}
    return pd.DataFrame(columns | {"p_positive": (draws > 0).mean(axis=(1, 2))} | _mixing(draws))


def convergence(fit: xr.DataTree, summary: pd.DataFrame) -> Convergence:
    tables = [summary]
    for name, variable in fit["posterior"].data_vars.items():
        if UNIT_DIMS.intersection(variable.dims) and name != "document_sample_size":
            some = variable.values[..., :: -(-variable.shape[2] // _UNITS_CHECKED)]
            tables.append(pd.DataFrame(_mixing(np.moveaxis(some, 2, 0).astype(float))))
    table, stats = pd.concat(tables), fit["sample_stats"]
    return Convergence(
        float(table["r_hat"].fillna(np.inf).max()),
        float(table["ess_bulk"].fillna(0).min()),
        float(table["ess_tail"].fillna(0).min()),
        int(stats["diverging"].sum()),
        float(np.nan_to_num(array_stats.bfmi(stats["energy"].values)).min()),
        float((stats["n_steps"] >= _MOST_STEPS).mean()),
    )


def unconstrained(name: str, draws: NDArray[Any]) -> NDArray[Any]:
    """A parameter on the scale on which its distribution is most nearly normal."""
    if name.endswith(("update_weight", "shift_share")):
        return logit(draws.clip(1e-15, 1 - 1e-15))
    if name.endswith(("prior_weight", "sample_size", "_sd", "sigma")):
        return np.log(draws.clip(1e-300, 1e300))
    return draws


def against_priors(fit: xr.DataTree) -> pd.DataFrame:
    """For each parameter with a prior, what the data have changed.

    `width` is the posterior's 95% interval over the prior's, on the unconstrained scale.
    `prior_tail` is the prior's mass beyond the posterior median. `sensitivity` is the
    power-scaling index of Kallioinen et al. (2024).
    """
    posterior, prior = dict(scalars(fit["posterior"])), dict(scalars(fit["prior"]))
    rows = []
    for name in prior:
        before, after = (unconstrained(name, draws[name].ravel()) for draws in (prior, posterior))
        below = np.mean(before < np.median(after))
        width = np.ptp(np.quantile(after, INTERVAL)) / np.ptp(np.quantile(before, INTERVAL))
        rows.append((name, *np.quantile(prior[name], INTERVAL), width, min(below, 1 - below)))
    table = pd.DataFrame(rows, columns=["parameter", "lower", "upper", "width", "prior_tail"])
    draws = np.array([unconstrained(name, posterior[name]) for name in prior])
    log_prior = sum(density.values for density in fit["log_prior"].dataset.values())
    return table.assign(sensitivity=_sensitivity(draws, log_prior))


def _sensitivity(draws: NDArray[Any], log_prior: Any) -> Any:
    if log_prior.size < FEWEST_DRAWS or np.ptp(log_prior) == 0:
        return np.nan  # there is no tail to smooth
    logs = (array_stats.power_scale_lw(log_prior.ravel(), power) for power in _POWERS)
    lower, upper = (
        np.broadcast_to(softmax(log).reshape(log_prior.shape), draws.shape) for log in logs
    )
    with np.errstate(all="ignore"):
        return array_stats.power_scale_sense(draws, lower, upper, *_POWERS)


def predictive_statistics(fit: xr.DataTree) -> pd.DataFrame:
    """`z` is the observed value's distance from the simulated ones, in their SDs."""
    checks = fit["checks"].dataset
    observed, replicated = checks["observed"].values, checks["replicated"].values
    lower, upper = np.quantile(replicated, INTERVAL, axis=0)
    z = (observed - replicated.mean(axis=0)) / (replicated.std(axis=0) + 1e-12)
    columns = {"statistic": checks["statistic"].values, "observed": observed}
    return pd.DataFrame(columns | {"lower": lower, "upper": upper, "z": z})


def unit_intervals(fit: xr.DataTree, name: str) -> NDArray[Any]:
    """(3, units): the lower bound, median and upper bound for each document, subject or item."""
    return np.quantile(pooled(fit["posterior"][name]), [INTERVAL[0], 0.5, INTERVAL[1]], axis=0)
