"""Numbers that say whether to trust a fit: convergence, identification and sensitivity."""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from arviz_base import from_dict
from arviz_stats import psense
from arviz_stats.base import array_stats
from numpy.typing import NDArray
from scipy.special import expit, logit

from .fits import settings_of

MAX_RHAT, MIN_ESS, MIN_BFMI, MAX_SENSITIVITY = 1.01, 400, 0.3, 0.05
INTERVAL = (0.025, 0.975)
FEWEST_DRAWS = 100
"""For importance sampling, as in LOO and power-scaling."""
_FIRST = ("prior_weight", "sample_size", "update_weight", "effect", "coefficient", "beta")
_UNITS_CHECKED = 100
_MOST_STEPS = 2**10 - 1  # at NumPyro's greatest tree depth


class Convergence(NamedTuple):
    """The worst values over the parameters, and over a sample of documents, subjects and items."""

    r_hat: float
    ess_bulk: float
    ess_tail: float
    divergences: int
    bfmi: float
    at_max_depth: float
    """The share of draws whose trajectory was cut short."""


def unit_dims(fit: xr.DataTree) -> list[str]:
    """The axes with a place for each document, subject, item or level of another factor."""
    names = dict.fromkeys(["document", "subject", "item", *settings_of(fit).get("varying", ())])
    return [name for name in names if name in fit["posterior"].dims]


def scalars(
    fit: xr.DataTree, group: str = "posterior", units: bool = False
) -> Iterator[tuple[str, NDArray[Any]]]:
    """(chain, draw) arrays named as in Stan, such as 'effect[length]', the main ones first."""
    variables, skipped = fit[group].dataset, set(() if units else unit_dims(fit))
    rank = {name: place for place, name in enumerate(_FIRST)}
    for name in sorted(
        map(str, variables), key=lambda n: (rank.get(n, len(rank) + variables[n].ndim), n)
    ):
        variable = variables[name]
        if variable.ndim == 2:
            yield name, variable.values
        elif skipped.isdisjoint(variable.dims):
            places = product(*(variable[dim].values for dim in variable.dims[2:]))
            labels = (f"{name}[{', '.join(map(str, place))}]" for place in places)
            yield from zip(labels, _by_scalar(variable.values), strict=True)


def _by_scalar(draws: NDArray[Any]) -> NDArray[Any]:
    """From (chain, draw, ...) to (scalar, chain, draw)."""
    return np.moveaxis(draws.reshape(*draws.shape[:2], -1), 2, 0)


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
    names, arrays = zip(*scalars(fit), strict=True)
    draws = np.stack(arrays)
    lower, median, upper = np.quantile(draws, [INTERVAL[0], 0.5, INTERVAL[1]], axis=(1, 2))
    columns = {"parameter": names, "median": median, "lower": lower, "upper": upper}
    columns |= {"mean": draws.mean(axis=(1, 2)), "sd": draws.std(axis=(1, 2))}
    return pd.DataFrame(columns | {"p_positive": (draws > 0).mean(axis=(1, 2))} | _mixing(draws))


def convergence(fit: xr.DataTree, summary: pd.DataFrame) -> Convergence:
    tables, units = [summary], set(unit_dims(fit))
    for name, variable in fit["posterior"].data_vars.items():
        if units.intersection(variable.dims) and name != "document_sample_size":
            every = _by_scalar(variable.values)
            some = every[:: -(-len(every) // _UNITS_CHECKED)]
            tables.append(pd.DataFrame(_mixing(some.astype(float))))
    table, stats = pd.concat(tables), fit["sample_stats"]
    return Convergence(
        float(table["r_hat"].fillna(np.inf).max()),
        float(table["ess_bulk"].fillna(0).min()),
        float(table["ess_tail"].fillna(0).min()),
        int(stats["diverging"].sum()),
        float(np.nan_to_num(array_stats.bfmi(stats["energy"].values)).min()),
        float((stats["n_steps"] >= _MOST_STEPS).mean()),
    )


class Axis(NamedTuple):
    """A scale on which a parameter's distribution is nearly normal, and the way back."""

    forward: Any
    back: Any


_LOGIT = Axis(lambda x: logit(np.clip(x, 1e-15, 1 - 1e-15)), expit)
_LOG = Axis(lambda x: np.log(np.clip(x, 1e-300, 1e300)), np.exp)
_LINEAR = Axis(np.asarray, np.asarray)


def natural_axis(name: str, prior: NDArray[Any]) -> Axis:
    """`prior` holds draws from it. A slope stays linear, however firm its prior."""
    if name.endswith(("update_weight", "share")):
        return _LOGIT
    return _LOG if prior.min() >= 0 and not name.startswith(("beta", "intercept")) else _LINEAR


def against_priors(fit: xr.DataTree) -> pd.DataFrame:
    """For each parameter with a prior, what the data have changed.

    `width` is the posterior's 95% interval over the prior's, on its natural axis. `prior_tail` is
    the prior's mass beyond the posterior median. `sensitivity` is the power-scaling index of
    Kallioinen et al. (2024): of the priors as stated, on the parameter's own scale.
    """
    posterior, rows = dict(scalars(fit)), []
    for name, prior in scalars(fit, "prior"):
        forward = natural_axis(name, prior).forward
        after, before = (np.quantile(forward(x), INTERVAL) for x in (posterior[name], prior))
        below = np.mean(prior < np.median(posterior[name]))
        width = np.ptp(after) / np.ptp(before)
        rows.append((name, *np.quantile(prior, INTERVAL), width, min(below, 1 - below)))
    table = pd.DataFrame(rows, columns=["parameter", "lower", "upper", "width", "prior_tail"])
    draws = np.array([posterior[name] for name in table["parameter"]])
    log_prior = sum(density.values for density in fit["log_prior"].dataset.values())
    return table.assign(sensitivity=_sensitivity(draws, log_prior))


def _sensitivity(draws: NDArray[Any], log_prior: Any) -> Any:
    if log_prior.size < FEWEST_DRAWS or np.ptp(log_prior) == 0:
        return np.nan  # there is no tail to smooth
    groups = {"posterior": {"x": np.moveaxis(draws, 0, -1)}, "log_prior": {"x": log_prior}}
    with warnings.catch_warnings(action="ignore"):  # few draws give a noisy Pareto k
        return psense(from_dict(groups))["x"].values
