"""Fitting the model of behaviour, from a table of trials to the finished DataTree."""

import hashlib
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ..data import limits
from ..data.arrays import Indices
from ..data.errors import LexpectError
from ..data.formulas import GAIN
from ..data.progress import Progress, silent
from ..data.shapes import Stimuli
from ..data.trials import Request, Trials, prepare_trials
from ..data.word_columns import describe_words
from ..models.behaviour_model import behaviour_priors
from ..models.ice import IceModel, missing_notes
from ..models.priors import BEHAVIOUR_PRIORS, Priors, priors_in_force
from .behaviour_posterior import BehaviourPosterior
from .checks import CHECK_DIMS
from .fits import make_fit, pooled
from .gain_table import GainTable, gain_error, tabulate_gain
from .predictions import DESIGN_DIMS, Predictor
from .prior_draws import log_priors, prior_draws
from .sampler import Arrays, Sampling

_UNIT_TERMS = {f"{u}_{kind}": (u,) for u in ("item", "subject") for kind in ("intercept", "slope")}


def trials_of(model: IceModel, stimuli: Stimuli, request: Request) -> Trials:
    def word_columns(wanted: Indices) -> Any:
        distinct, places = np.unique(wanted, return_inverse=True)
        words = [stimuli.words[word] if word >= 0 else "" for word in distinct]
        ice = model.read(stimuli.words, stimuli.starts, wanted=distinct)
        columns = describe_words(words, model.space.vocabulary)
        columns |= {"distinctiveness": ice.distinctiveness, GAIN: ice.gain[0]}
        notes = missing_notes(model, words, ice.distinctiveness)
        return {name: values[places] for name, values in columns.items()}, notes[places]

    return prepare_trials(stimuli, request, word_columns)


def trial_priors(trials: Trials, priors: Priors) -> dict[str, str]:
    names = behaviour_priors(trials.structure, trials.gain_words.size > 0, None)
    return priors_in_force(priors, BEHAVIOUR_PRIORS, [*names, *trials.structure.terms])


def _gains(model: IceModel, stimuli: Stimuli, words: Indices, weights: NDArray[Any]) -> Any:
    with np.errstate(all="ignore"):
        gain = model.read(stimuli.words, stimuli.starts, weights, words.ravel()).gain
    return gain.reshape(len(weights), *words.shape)


def _in_units(values: Arrays, trials: Trials, table: GainTable | None) -> Arrays:
    """Add each slope for one unit of its predictor: of f(response), and of the response."""
    coefficient = values["beta"] * trials.scale.sd / trials.term_units
    if table is not None:
        sd = np.exp(table.at(table.log_sd, values["update_weight"].ravel()))
        columns = trials.design.gain_of_column
        coefficient[..., -len(columns) :] /= sd[:, columns].reshape(*coefficient.shape[:2], -1)
    added = {"coefficient": coefficient, "effect": coefficient}
    if trials.structure.family != "normal":
        if "shift_share" in values:
            added["shift"] = values["shift_share"] * trials.scale.smallest
        above = trials.response.mean() - added.get("shift", np.zeros(1))
        added["effect"] = coefficient * above[..., None]
    return values | added


def fit_behaviour(
    model: IceModel,
    stimuli: Stimuli,
    trials: Trials,
    priors: Priors,
    settings: dict[str, Any],
    sampling: Sampling,
    progress: Progress = silent,
) -> xr.DataTree:
    """`priors` are those of `trial_priors`."""
    design, structure, response = trials.design, trials.structure, trials.response
    units = len(structure.spreads("item")) * structure.items + 2 * structure.subjects
    if 16 * units * sampling.chains * sampling.draws > limits.ARCHIVE_BYTES:
        raise LexpectError("So many draws of so many items would not fit in memory; lower --draws.")
    distributions = behaviour_priors(structure, trials.gain_words.size > 0, priors)
    prior = prior_draws(distributions)
    gains, trials_in_cell = (
        partial(_gains, model, stimuli, trials.gain_words),
        np.bincount(design.cells),
    )
    table, error = None, 0.0
    if trials.gain_words.size:
        progress("Tabulating the gain", 0, None)
        table = tabulate_gain(gains, trials_in_cell, prior["update_weight"])
    sampler = BehaviourPosterior(design, structure, table, priors, sampling)
    chains = sampler.sample(response, trials.scale, progress=progress)

    progress("Checking predictions", 0, None)
    if table is not None:
        error = gain_error(table, gains, trials_in_cell, chains.values["update_weight"])
    posterior = _in_units(chains.values, trials, table)
    posterior |= {name: posterior[name].astype("f4") for name in _UNIT_TERMS if name in posterior}
    draws = {name: pooled(values) for name, values in posterior.items()}
    predictor = Predictor(design, table, structure.family, trials.scale, response, draws)
    checks = predictor.checks(settings["response"], sampling.seed)
    constants = design._asdict() | ({} if table is None else table._asdict())
    groups: dict[str, Any] = {
        "posterior": posterior,
        "sample_stats": chains.stats,
        "prior": {name: values[None] for name, values in prior.items()},
        "log_prior": log_priors(distributions, posterior),
        "observed_data": {"response": response},
        "constant_data": {name: value for name, value in constants.items() if value is not None},
        "checks": checks.variables,
    }
    groups["log_prior"]["slopes"] = groups["log_prior"].pop("beta")  # summed over the terms
    if settings["log_likelihood"]:
        pointwise = np.hstack([block.astype("f4") for block in predictor.log_likelihoods()])
        groups["log_likelihood"] = {"response": pointwise.reshape(*posterior["sigma"].shape, -1)}
    dims: dict[str, tuple[str, ...]] = dict.fromkeys(("beta", "coefficient", "effect"), ("term",))
    dims |= {"response": ("trial",)} | _UNIT_TERMS | DESIGN_DIMS | CHECK_DIMS
    coords = {"term": structure.terms, "trial": trials.rows + 1, "statistic": checks.statistics}
    settings = settings | asdict(replace(sampling, target_accept=chains.target_accept))
    settings |= {
        "model": "behaviour",
        "priors": priors,
        "family": structure.family,
        "formula": trials.formula,
        "scale": trials.scale,
        "left_out": trials.left_out,
        "notices": trials.notices,
        "table_error": error,
        "digest": hashlib.sha256(response.astype("f4").tobytes()).hexdigest(),
    }
    return make_fit(groups, dims, coords | trials.labels, settings)
