"""Fitting the model of behaviour, from prepared trials to the finished DataTree."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import xarray as xr

from ...data import limits
from ...data.errors import LexpectError
from ...data.progress import Progress, silent
from ...data.trials.design import Structure
from ...data.trials.formulas import GAIN
from ...data.trials.trials import Trials
from ...models.behaviour_model import Model
from ...models.regression import Values, computed_variables
from ..mcmc.prior_draws import log_priors
from ..mcmc.sampler import Sampling
from ..results.fits import make_fit, pooled
from .computed import Terms, term_tables
from .posterior import BehaviourPosterior
from .predictions import Predictor, with_fixed
from .stored import constant_data, model_settings
from .units import in_units

_PREDICTIVE_VALUES, _MOST_PREDICTIVE_VALUES = 4_000_000, 20_000_000
_PREDICTIVE_DRAWS = (100, 1000)


def _axes(structure: Structure, labels: Mapping[str, list[str]]) -> tuple[Any, Any]:
    """The axes of each variable that has some, and their labels."""
    dims: dict[str, tuple[str, ...]] = dict.fromkeys(("beta", "coefficient", "effect"), ("term",))
    coords = {"term": [term.name for term in structure.terms], **labels}
    for varying in structure.varying:
        factor, names = varying.factor, varying.names
        by_term = (f"{factor}_term",) * len(varying.slope_shape)
        dims |= {f"{factor}_intercept": (factor,), f"{factor}_slope": (factor, *by_term)}
        dims |= {f"{factor}_slope_sd": by_term, f"{factor}_coefficient_sd": (f"{factor}_column",)}
        coords |= {f"{factor}_term": names[varying.has_intercept :], f"{factor}_column": names}
        for name, run in varying.correlations.items():
            dims[name] = (name.replace(f"{factor}_correlation", f"{factor}_pair"),)
            coords[dims[name][0]] = [f"{names[a]}~{names[b]}" for b in run for a in run if a < b]
    return dims, coords


def _predictive_groups(
    predictor: Predictor, sampling: Sampling, every_draw: bool
) -> tuple[dict[str, Any], Any]:
    """Simulated responses and the log-likelihood, on the same draws, and which those are."""
    trials, (fewest, most) = len(predictor.response), _PREDICTIVE_DRAWS
    wanted = min(
        np.clip(_PREDICTIVE_VALUES // trials, fewest, most), _MOST_PREDICTIVE_VALUES // trials
    )
    step = 1 if every_draw else -(-sampling.draws // max(2, wanted // sampling.chains))
    draws = np.arange(sampling.chains * sampling.draws).reshape(sampling.chains, -1)[:, ::step]
    thinned = replace(predictor, values={k: x[draws.ravel()] for k, x in predictor.values.items()})
    generator, every = np.random.default_rng(sampling.seed), slice(None)
    both = np.empty((2, draws.size, trials), "f4")
    for block in thinned.blocks():
        mu = thinned.mu(every, block)
        both[0, :, block] = thinned.simulate(mu, every, generator, block)
        both[1, :, block] = thinned.log_density(mu, every, block)
    groups = zip(("posterior_predictive", "log_likelihood"), both, strict=True)
    return {group: {"response": x.reshape(*draws.shape, -1)} for group, x in groups}, draws[0]


def _check_size(trials: Trials, sampling: Sampling, every_draw: bool) -> None:
    values = 4 * sum(varying.size * len(varying.names) for varying in trials.structure.varying)
    values += 2 * every_draw * trials.design.covariates.shape[1]
    if 4 * values * sampling.chains * sampling.draws > limits.ARCHIVE_BYTES:
        advice = "lower --draws" + " or leave out --log-likelihood" * every_draw
        raise LexpectError(f"So many draws of so many values would not fit in memory; {advice}.")


def fit_behaviour(
    model: Model,
    trials: Trials,
    terms: Terms,
    by_trial: Mapping[str, Mapping[str, Any]],
    settings: dict[str, Any],
    sampling: Sampling,
    progress: Progress = silent,
) -> xr.DataTree:
    """`by_trial` has further groups for the fit, whose variables have a value for each trial."""
    design, structure, response = trials.design, trials.structure, trials.response
    assert response is not None
    _check_size(trials, sampling, settings["log_likelihood"])
    sampler = BehaviourPosterior(model, design, sampling)
    progress("Tabulating the computed terms", 0, None)
    tables = term_tables(terms, trials, with_fixed(sampler.prior, sampler.fixed))
    chains = sampler.sample(tables, response, progress=progress)

    progress("Simulating responses", 0, None)
    sampled = {k: x if k in sampler.priors else x.astype("f4") for k, x in chains.values.items()}
    draws = with_fixed({name: pooled(x) for name, x in sampled.items()}, sampler.fixed)
    predictor = Predictor(structure, design, tables, response, draws)
    added = in_units(structure, trials.recipe.scaling, tables, float(response.mean()), draws)
    for term in terms.values():
        added |= term.derived(predictor)
    shape = chains.stats["energy"].shape
    added = {k: x.reshape(*shape, *x.shape[1:]) for k, x in added.items() if np.ptp(x) > 0}
    log_prior = log_priors(sampler.priors, sampled)
    predictive, thinned = _predictive_groups(predictor, sampling, settings["log_likelihood"])
    constants = constant_data(design, tables)
    by_trial = {group: dict(variables) for group, variables in by_trial.items()}
    middle = {name: np.median(draws[name]) for name in model.computed_parameters}
    if (gain := computed_variables(structure, design, tables, middle).get(GAIN)) is not None:
        by_trial["checked_data"][GAIN] = gain  # type: ignore[index]
    groups: dict[str, Any] = {
        "posterior": sampled | added,
        "sample_stats": chains.stats,
        "prior": {name: values[None] for name, values in sampler.prior.items()},
        # Summed over their places, so that they need other names than the arrays themselves.
        "log_prior": {_summed(name, sampled): values for name, values in log_prior.items()},
        "observed_data": {"response": response},
        "constant_data": {name: values for name, (_, values) in constants.items()},
        **predictive,
    }
    dims, coords = _axes(structure, trials.labels)
    dims |= {"response": ("trial",)} | {name: axes for name, (axes, _) in constants.items()}
    coords["trial"] = trials.rows.kept() + 1
    settings = settings | asdict(replace(sampling, target_accept=chains.target_accept))
    errors = [
        term.error(tables[name], *trials.cells_of(name), draws) for name, term in terms.items()
    ]
    settings |= model_settings(structure) | {
        "model": "behaviour",
        "priors": model.priors,
        "fixed": sampler.fixed,
        "formula": f"{settings['response']} ~ {trials.recipe.formula}",
        "recipe": trials.recipe._asdict(),
        "grouped_by": trials.recipe.grouped_by,
        "left_out": trials.rows.counts(),
        "table_error": max(errors, default=0.0),
        "digest": hashlib.sha256(response.astype("f4").tobytes()).hexdigest(),
    }
    fit = make_fit(groups, dims, coords, settings)
    for group in predictive:
        fit[group] = fit[group].to_dataset().assign_coords(draw=thinned)
    for group, variables in by_trial.items():
        columns = {name: ("trial", values) for name, values in variables.items()}
        fit[group] = xr.Dataset(columns, {"trial": coords["trial"]})
    return fit


def _summed(name: str, sampled: Values) -> str:
    return "slopes" if name == "beta" else name + "s" * (sampled[name].ndim > 2)
