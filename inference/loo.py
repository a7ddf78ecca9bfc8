"""Comparing fits by Pareto-smoothed leave-one-out cross-validation (Vehtari et al. 2017)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats

from ..data.errors import LexpectError
from ..data.progress import Progress, silent
from .diagnostics import FEWEST_DRAWS
from .fits import pooled, settings_of
from .predictions import Predictor


def _observed(fit: xr.DataTree) -> str:
    sizes = fit["observed_data"].sizes
    return ", ".join(f"{size:,} {dim}s" for dim, size in sizes.items())


def _check_comparable(fits: Mapping[str, xr.DataTree]) -> None:
    (first, reference), *others = fits.items()
    for name, fit in others:
        if settings_of(fit)["digest"] != settings_of(reference)["digest"]:
            raise LexpectError(
                f"{first} ({_observed(reference)}) and {name} ({_observed(fit)}) are fits of "
                "different data. LOO needs the same responses in the same order, so the same rows "
                "left out; or, for text, the same documents, space, counts and seed."
            )
    for name, fit in fits.items():
        if fit["sample_stats"]["energy"].size < FEWEST_DRAWS:
            raise LexpectError(f"{name} has too few draws for LOO, which needs {FEWEST_DRAWS}.")
        if settings_of(fit)["model"] == "text" and "log_likelihood" not in fit.children:
            raise LexpectError(f"LOO leaves out a document at a time, and {name} has only one.")


def pointwise_loo(fit: xr.DataTree, stage: str = "", progress: Progress = silent) -> pd.DataFrame:
    """For each trial or document: `elpd`, `pareto_k` and `p_loo`."""
    if "log_likelihood" in fit.children:
        blocks = (pooled(values) for values in fit["log_likelihood"].data_vars.values())
    else:
        blocks = (block for block in Predictor.of(fit).log_likelihoods())
    (total,), parts = fit["observed_data"].sizes.values(), []
    for block in blocks:
        parts.append(np.column_stack(array_stats.loo(np.array(block.T[:, None], float, order="C"))))
        progress(stage, sum(map(len, parts)), total)
    return pd.DataFrame(np.concatenate(parts), columns=["elpd", "pareto_k", "p_loo"])


def compare_fits(fits: Mapping[str, xr.DataTree], progress: Progress = silent) -> pd.DataFrame:
    """The best fit first. `elpd_diff` is each one's elpd less the best's, so at most 0."""
    _check_comparable(fits)
    points = {name: pointwise_loo(fit, f"LOO of {name}", progress) for name, fit in fits.items()}
    order = sorted(points, key=lambda name: -points[name]["elpd"].sum())
    rows = []
    for name in order:
        elpd, k = points[name]["elpd"], points[name]["pareto_k"]
        difference, root = elpd - points[order[0]]["elpd"], np.sqrt(len(elpd))
        reliable = min(0.7, 1 - 1 / np.log10(fits[name]["sample_stats"]["energy"].size))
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
