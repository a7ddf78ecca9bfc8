"""The design and the computed terms' tables, as a fit's `constant_data`."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from ...data.trials.design import Design, Scale, Structure, Term, Varying
from ...data.trials.formulas import GAIN, neighbour
from ...models.networks.reanalysis import TERM
from ...models.regression import TermTable
from .gain_table import GainTable
from .reanalysis_table import ReanalysisTable

TABLES: dict[str, Any] = {GAIN: GainTable, TERM: ReanalysisTable}
"""The class of each computed term's table."""


def constant_data(design: Design, tables: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Each variable's axes and values. Empty arrays are left out, as netCDF cannot hold them."""
    by_trial = {"covariates": design.covariates, "moderators": design.moderators}
    for part in Design._fields[2:]:
        by_trial |= {f"{part}_{name}": x for name, x in getattr(design, part).items()}
    found: dict[str, tuple[Any, Any]]
    found = {name: ((f"{name}_column", "trial")[-x.ndim :], x) for name, x in by_trial.items()}
    for term, table in tables.items():
        arrays = {f"{term}_{k}": np.asarray(x) for k, x in table._asdict().items() if x is not None}
        found |= {name: ([f"{name}_{k}" for k in range(x.ndim)], x) for name, x in arrays.items()}
    return {name: variable for name, variable in found.items() if variable[1].size}


def stored_design(fit: xr.DataTree, structure: Structure) -> tuple[Design, dict[str, TermTable]]:
    group = fit.children.get("constant_data", xr.DataTree())
    stored: dict[Any, Any] = {name: x.values for name, x in group.data_vars.items()}
    none = np.zeros((0, fit["observed_data"].sizes["trial"]))
    factors = [varying.factor for varying in structure.varying]
    design = Design(
        stored.get("covariates", none),
        stored.get("moderators", none),
        {factor: stored.get(f"slopes_{factor}", none) for factor in factors},
        {factor: stored[f"levels_{factor}"] for factor in factors},
        {term: stored[f"cells_{term}"] for term in structure.computed},
    )
    return design, {
        term: TABLES[term]._make(stored.get(f"{term}_{field}") for field in TABLES[term]._fields)
        for term in structure.computed
    }


def model_settings(structure: Structure) -> dict[str, Any]:
    return {
        "structure": structure,
        "family": structure.family,
        "logged": structure.logged,
        "scale": structure.scale,
        "varying": {varying.factor: varying.names for varying in structure.varying},
    }


def upgraded(fit: xr.DataTree) -> xr.DataTree:
    """A fit of behaviour in format 1, in today's layout. It has no recipe for new rows."""
    settings, posterior = json.loads(fit.attrs["lexpect_settings"]), fit["posterior"].dataset
    old = {str(name): x.values for name, x in fit["constant_data"].data_vars.items()}
    cells, count = old["cells"], old["covariates"].shape[1]
    names = list(map(str, posterior["term"].values))
    terms = [Term(name) for name in names[:count]]
    for name in names[count:]:
        terms.append(Term(name, next(p for p in name.split(":") if neighbour(p)[0] == GAIN)))
    gains = list(dict.fromkeys(str(term.computed) for term in terms[count:]))
    varying, slopes, levels = [], {}, {}
    for factor in (factor for factor in ("subject", "item") if factor in posterior.dims):
        own = (Term(GAIN, gains[0]),) if f"{factor}_slope" in posterior else ()
        varying.append(Varying(factor, posterior.sizes[factor], True, own, (1,) * (1 + len(own))))
        slopes[factor] = np.ones((len(own), len(cells)))
        levels[factor] = old["subjects"] if factor == "subject" else old["items"][cells]
    computed, family = {GAIN: gains} if gains else {}, settings["family"]
    structure = Structure(
        family, family != "normal", Scale(*settings["scale"]), (*terms,), (*varying,), computed
    )
    moderators = old["moderators"][cells].T
    design = Design(old["covariates"].T, moderators, slopes, levels, dict.fromkeys(computed, cells))
    tables = {GAIN: GainTable(old["first"], old["gain"], old["log_sd"])} if gains else {}
    fit, trials = fit.copy(), {"trial": fit["observed_data"]["trial"].values}
    fit["constant_data"] = xr.DataTree(xr.Dataset(constant_data(design, tables), trials))
    fit["groupings_data"] = xr.DataTree(
        xr.Dataset({f: ("trial", x) for f, x in levels.items()}, trials)
    )
    settings |= model_settings(structure) | {"ice": True, "unit": None, "fixed": {}}
    settings["grouped_by"] = {factor: [settings[factor]] for factor in levels}
    fit.attrs["lexpect_settings"] = json.dumps(settings)
    return fit
