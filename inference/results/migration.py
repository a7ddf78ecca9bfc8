"""Bringing a fit that an earlier lexpect saved up to today's format, in memory."""

import json
import re
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ..behaviour.stored import upgraded


def from_format_1(fit: xr.DataTree) -> xr.DataTree:
    fit = fit.copy()
    settings = json.loads(fit.attrs["lexpect_settings"])
    names = (PureWindowsPath(path).name for path in settings["source"].split(", "))
    settings["source"] = ", ".join(names)
    settings["space"] = settings["space"] and PureWindowsPath(settings["space"]).name
    fit.attrs["lexpect_settings"] = json.dumps(settings)
    priors = settings["priors"]
    for name in fit["log_prior"].data_vars.keys() & priors.keys():
        jacobian = _log_jacobian(priors[name], fit["posterior"].dataset[name].values)
        fit["log_prior"][name] = fit["log_prior"][name] - jacobian
    fit["checks"]["x_name"] = xr.full_like(fit["checks"].dataset["x"], "", dtype=str)
    # Its curve of absolute residuals is biased by the fitted values' use of the same responses.
    kept = fit["checks"]["y_label"].values != "mean absolute residual"
    fit["checks"] = fit["checks"].to_dataset().isel(curve=kept)
    return upgraded(fit) if settings["model"] == "behaviour" else fit


def _log_jacobian(prior: str, values: NDArray[Any]) -> Any:
    """What format 1 added to a stated prior's log density, to put it on the whole real line."""
    written, *arguments = re.split(r"[(,)]", prior)
    family = written.strip().lower().replace("_", "")
    if family in ("normal", "studentt", "cauchy"):
        return 0.0
    if family in ("uniform", "beta", "logitnormal"):
        low, high = map(float, arguments[:2]) if family == "uniform" else (0.0, 1.0)
        return np.log(((values - low) * (high - values) / (high - low)).clip(1e-300))
    return np.log(values.clip(1e-300))
