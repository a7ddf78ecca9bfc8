"""Comparing fits by Pareto-smoothed leave-one-out cross-validation (Vehtari et al. 2017)."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats
from numpy.typing import NDArray
from scipy.special import logsumexp

from ...data.errors import LexpectError, notice
from ...data.files.headers import column_key
from ...data.progress import Progress, silent
from ...data.trials.groupings import variable_name
from ..behaviour.predictions import Predictor
from .diagnostics import FEWEST_DRAWS
from .fits import pooled, settings_of
from .left_out_units import MOST_DRAWS, LeftOutUnits

_COLUMNS = ["elpd", "pareto_k", "p_loo"]
_LEAST_SHARED = 0.5
Mask = NDArray[np.bool_]


def _size(fit: xr.DataTree) -> int:
    (size,) = fit["observed_data"].sizes.values()
    return size


def _check_usable(fits: Mapping[str, xr.DataTree], by: str | None) -> None:
    for name, fit in fits.items():
        is_text = settings_of(fit)["model"] == "text"
        if fit["sample_stats"]["energy"].size < FEWEST_DRAWS:
            raise LexpectError(f"{name} has too few draws for LOO, which needs {FEWEST_DRAWS}.")
        if is_text and "log_likelihood" not in fit.children:
            raise LexpectError(f"LOO leaves out a document at a time, and {name} has only one.")
        if is_text and by not in (None, "document"):
            raise LexpectError(f"Fits of text are compared by document, not by '{by}'.")
    if len({settings_of(fit).get("family") == "bernoulli" for fit in fits.values()}) > 1:
        raise LexpectError("A bernoulli fit gives probabilities; compare it with its own kind.")


def _shared(fits: Mapping[str, xr.DataTree]) -> dict[str, Mask]:
    """Which of each fit's observations all the fits have."""
    if len({settings_of(fit)["digest"] for fit in fits.values()}) == 1:
        return {name: np.ones(_size(fit), bool) for name, fit in fits.items()}
    if all(settings_of(fit)["model"] == "behaviour" for fit in fits.values()):
        responses = [fit["observed_data"]["response"].astype("f4") for fit in fits.values()]
        rows = reduce(np.intersect1d, (response["trial"].values for response in responses))
        first, *others = (response.sel(trial=rows) for response in responses)
        if len(rows) >= _LEAST_SHARED * max(map(len, responses)) and all(map(first.equals, others)):
            lost = (f"{len(y) - len(rows):,} of {n}" for n, y in zip(fits, responses, strict=True))
            notice(
                f"Compared on the {len(rows):,} rows that every fit has, which leaves out "
                f"{' and '.join(lost)}."
            )
            return {n: np.isin(y["trial"], rows) for n, y in zip(fits, responses, strict=True)}
    sizes = " and ".join(
        f"{name} ({_size(fit):,} {next(iter(fit['observed_data'].dims))}s)"
        for name, fit in fits.items()
    )
    raise LexpectError(
        f"{sizes} are fits of different data. LOO needs the same responses from one table, with "
        "half the rows or more in common; or, for text, the same documents, space, likelihood, "
        "seed, and --counts or --alternatives."
    )


def pointwise_loo(fit: xr.DataTree, done: Callable[[int], None]) -> pd.DataFrame:
    """For each trial or document: `elpd`, `pareto_k` and `p_loo`."""
    stored = fit.children.get("log_likelihood")
    if stored is not None and stored.sizes["draw"] == fit["posterior"].sizes["draw"]:
        blocks = (pooled(values) for values in stored.data_vars.values())
    else:
        blocks = (block for block in Predictor.of(fit).log_likelihoods())
    parts = []
    for block in blocks:
        parts.append(np.column_stack(array_stats.loo(np.array(block.T[:, None], float, order="C"))))
        done(sum(map(len, parts)))
    return pd.DataFrame(np.concatenate(parts), columns=_COLUMNS)


def _units(name: str, fit: xr.DataTree, by: str) -> NDArray[Any]:
    groupings = fit["groupings_data"].data_vars if "groupings_data" in fit.children else {}
    factors = {
        columns[0]: f for f, columns in settings_of(fit)["grouped_by"].items() if len(columns) == 1
    }
    alike = {column_key(column): column for column in groupings}
    variable = variable_name(by)
    variable = variable if variable in groupings else factors.get(by, alike.get(column_key(by)))
    if variable not in groupings:
        known = f" It has: {', '.join(map(str, groupings))}." if groupings else ""
        raise LexpectError(f"{name} has no column '{by}' that groups its trials.{known}")
    return np.asarray(groupings[variable])


def unitwise_loo(
    fit: xr.DataTree, units: NDArray[Any], is_scored: Mask, done: Callable[[int], None]
) -> pd.DataFrame:
    """The same for each unit's scored trials, in the order of their first."""
    rows, count = {}, 0
    for trials, whole, scored in LeftOutUnits(fit, units).log_densities(is_scored):
        if is_scored[trials].any():
            log_weights, pareto_k = array_stats.psislw(whole)
            elpd, fitted = logsumexp(log_weights + scored), logsumexp(scored, b=1 / len(scored))
            rows[trials[is_scored[trials]][0]] = elpd, float(pareto_k), fitted - elpd
        done(count := count + len(trials))
    return pd.DataFrame([rows[first] for first in sorted(rows)], columns=_COLUMNS)


def compare_fits(
    fits: Mapping[str, xr.DataTree], by: str | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """The best fit first. `elpd_diff` is each one's elpd less the best's, so at most 0."""
    _check_usable(fits, by)
    shared, units, points = _shared(fits), {}, {}
    if by is not None and settings_of(next(iter(fits.values())))["model"] == "behaviour":
        units = {name: _units(name, fit, by) for name, fit in fits.items()}
        if len({pd.factorize(units[name][shared[name]])[0].tobytes() for name in fits}) > 1:
            raise LexpectError(f"'{by}' does not group the trials alike in these fits.")
    for name, fit in fits.items():
        done = partial(
            lambda stage, n, count: progress(stage, count, n), f"LOO of {name}", _size(fit)
        )
        if units:
            points[name] = unitwise_loo(fit, units[name], shared[name], done)
        else:
            points[name] = pointwise_loo(fit, done)[shared[name]].reset_index(drop=True)
    order = sorted(points, key=lambda name: -points[name]["elpd"].sum())
    rows = []
    for name in order:
        elpd, k = points[name]["elpd"], points[name]["pareto_k"]
        difference, root = elpd - points[order[0]]["elpd"], np.sqrt(len(elpd))
        draws = fits[name]["sample_stats"]["energy"].size
        reliable = min(0.7, 1 - 1 / np.log10(min(draws, MOST_DRAWS) if units else draws))
        rows.append(
            {
                "fit": name,
                "elpd_loo": elpd.sum(),
                "se": elpd.std() * root,
                "elpd_diff": difference.sum(),
                "diff_se": difference.std() * root,
                "p_loo": points[name]["p_loo"].sum(),
                "observations": len(elpd),
                "high_pareto_k": int((k > reliable).sum()),
                "max_pareto_k": k.max(),
            }
        )
    return pd.DataFrame(rows)
