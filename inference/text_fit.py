"""Fitting the model of text, from documents to the finished DataTree."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.errors import LexpectError
from ..data.progress import Progress, silent
from ..data.space import Document
from ..data.text_sample import TextSample, sample_text
from ..models.ice import IceModel
from ..models.priors import TEXT_PRIORS, Priors, prior_of, priors_in_force
from ..models.text_model import WEIGHTS
from .checks import CHECK_DIMS
from .fits import make_fit, pooled
from .prior_draws import log_priors, prior_draws
from .sampler import Sampling
from .text_posterior import TextPosterior
from .text_simulation import text_checks

_QUANTITIES = (*WEIGHTS, "sample_size")


def text_of(
    model: IceModel, documents: Sequence[Document], by_group: bool, counts: int, seed: int
) -> TextSample:
    text = sample_text(documents, model.prior, model.distributions, model.counts, counts, seed)
    if not by_group:
        return text
    groups, names = pd.factorize(np.array([document.genre for document in documents], object))
    if not 1 < len(names) < len(documents):
        raise LexpectError(
            f"A fit by group needs two groups or more, and more documents than groups, but here "
            f"are {len(documents)} in {len(names)}. Give each group its own file or folder."
        )
    return replace(text, groups=groups)


def text_priors(documents: int, by_group: bool, priors: Priors) -> dict[str, str]:
    suffixes = ["", *["_sd"] * (documents > 1), *["_group_sd"] * by_group]
    return priors_in_force(priors, TEXT_PRIORS, [a + b for b in suffixes for a in WEIGHTS])


def fit_text(
    text: TextSample,
    documents: Sequence[Document],
    priors: dict[str, str],
    settings: dict[str, Any],
    sampling: Sampling,
    progress: Progress = silent,
) -> xr.DataTree:
    """`priors` are those of `text_priors`."""
    chains, error = TextPosterior(text.groups, priors, sampling).sample(text, progress=progress)
    posterior = {
        name: draws.astype("f4") if name.startswith("document_") else draws
        for name, draws in chains.values.items()
    }
    distributions = {name: prior_of(name, priors, TEXT_PRIORS) for name in priors}
    prior = prior_draws(distributions)
    with np.errstate(divide="ignore"):
        odds = prior["update_weight"] / (1 - prior["update_weight"])
    prior["sample_size"] = prior["prior_weight"] * odds

    progress("Checking predictions", 0, None)
    by_document = (pooled(posterior.get(f"document_{name}", posterior[name])) for name in WEIGHTS)
    prior_weights, update_weights = (draws.reshape(-1, len(text)) for draws in by_document)
    checks = text_checks(text, prior_weights, update_weights, sampling.seed)
    genres = [document.genre for document in documents]
    groups: dict[str, Any] = {
        "posterior": posterior,
        "sample_stats": chains.stats,
        "prior": {name: draws[None] for name, draws in prior.items()},
        "log_prior": log_priors(distributions, posterior),
        "observed_data": {"counts": np.diff(text.bounds[text.starts])},
        "constant_data": {"words": np.diff(text.starts), "genre": np.array(genres)},
        "checks": checks.variables,
    }
    if len(text) > 1:
        groups["log_likelihood"] = {"counts": posterior.pop("log_likelihood")}
    dims: dict[str, tuple[str, ...]] = {
        f"{level}_{name}": (level,) for level in ("document", "group") for name in _QUANTITIES
    }
    dims |= dict.fromkeys(("counts", "words", "genre"), ("document",)) | CHECK_DIMS
    coords = {
        "document": [document.name for document in documents],
        "group": list(dict.fromkeys(genres)),
        "statistic": checks.statistics,
    }
    observed = b"".join(part.tobytes() for part in (text.starts, text.bounds, text.contexts))
    settings = settings | asdict(replace(sampling, target_accept=chains.target_accept))
    settings |= {"model": "text", "priors": priors, "table_error": error}
    return make_fit(
        groups, dims, coords, settings | {"digest": hashlib.sha256(observed).hexdigest()}
    )
