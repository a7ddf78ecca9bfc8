"""Fitting either model of text, from documents to the finished DataTree."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import xarray as xr
from scipy.special import logit

from ...data.arrays import Indices
from ...data.progress import Progress, silent
from ...data.spaces.count_sample import CountSample
from ...data.spaces.space import Document
from ...data.spaces.text_sample import TextSample
from ...data.workers import local_workers
from ...models.count_model import count_priors
from ...models.document_weights import WEIGHT_PRIORS, WEIGHTS, Distributions
from ...models.priors import Default, Priors, priors_in_force
from ...models.text_model import TERMS, word_priors
from ...models.word_terms import Lexis
from ..mcmc.prior_draws import log_priors
from ..mcmc.sampler import Arrays, Sampling
from ..results.checks import CHECK_DIMS, Checks
from ..results.fits import make_fit, pooled
from .choices import Candidates, candidates_of
from .count_checks import count_checks
from .counts import CountLikelihood
from .held_out import Estimate, held_out_bits
from .likelihood import Likelihood
from .posterior import TextPosterior
from .repeats import Repeats
from .word_checks import word_checks
from .words import WordLikelihood

_QUANTITIES = (*WEIGHTS, "sample_size")


def text_priors(
    text: TextSample, defaults: Mapping[str, Default], priors: Priors
) -> dict[str, str]:
    suffixes = ["", *["_sd"] * (len(text) > 1), *["_group_sd"] * (text.groups is not None)]
    names = [name + suffix for suffix in suffixes for name in WEIGHTS]
    return priors_in_force(
        priors, defaults, names + [n for n in defaults if n not in WEIGHT_PRIORS]
    )


def word_likelihood(
    lexis: Lexis, text: TextSample, alternatives: int, seed: int, progress: Progress = silent
) -> tuple[WordLikelihood, Candidates, Repeats]:
    candidates = candidates_of(lexis, text, alternatives, seed, progress)
    repeats = Repeats(text, lexis.commonness())
    return WordLikelihood(text, candidates.choices, repeats.tally()), candidates, repeats


@dataclass(frozen=True)
class TextFit:
    """What the two fits have in common."""

    documents: Sequence[Document]
    priors: dict[str, str]
    """From `text_priors`."""
    settings: dict[str, Any]

    def of_words(
        self,
        lexis: Lexis,
        text: TextSample,
        tested: tuple[TextSample, Indices],
        sampling: Sampling,
        progress: Progress = silent,
    ) -> xr.DataTree:
        seed, alternatives = sampling.seed, self.settings["alternatives"]
        likelihood, candidates, repeats = word_likelihood(lexis, text, alternatives, seed, progress)
        with local_workers() as threads:  # the sampler leaves a core idle while it compiles
            alone = threads.executor.submit(likelihood.gain_alone)
            groups, found = self._sample(likelihood, word_priors(self.priors), sampling, progress)
            found["gain_alone"] = alone.result()
        draws = {name: pooled(values) for name, values in groups["posterior"].items()}
        totals, weights = _by_document(draws, len(text), *WEIGHTS)
        draws["pairs"] = np.stack([np.log(totals), logit(weights)], axis=-1) @ likelihood.axes
        with np.errstate(divide="ignore"):
            zipf = np.log10(lexis.frequency * lexis.content_share * 1e9)
        checks = word_checks(candidates, repeats, zipf, draws, seed)
        if len(tested[1]):
            progress("Predicting held-out words", 0, None)
            typical = Estimate._make(np.median(draws[name], axis=0) for name in Estimate._fields)
            found["held_out"] = held_out_bits(lexis, *tested, typical, seed)
        observed = {"new_words": np.bincount(candidates.choices.documents)}
        return self._assembled(text, groups, observed, checks, found, text.words, candidates.words)

    def of_counts(
        self, text: CountSample, sampling: Sampling, progress: Progress = silent
    ) -> xr.DataTree:
        likelihood = CountLikelihood(text)
        groups, found = self._sample(likelihood, count_priors(self.priors), sampling, progress)
        draws = {name: pooled(values) for name, values in groups["posterior"].items()}
        totals, weights = _by_document(draws, len(text), *WEIGHTS)
        checks = count_checks(text, totals, weights, sampling.seed)
        observed = {"counts": np.diff(text.bounds[text.starts])}
        return self._assembled(text, groups, observed, checks, found, text.bounds, text.contexts)

    def _sample(
        self, likelihood: Likelihood, priors: Distributions, sampling: Sampling, progress: Progress
    ) -> tuple[dict[str, Arrays], dict[str, Any]]:
        """The groups that hold draws, and the settings that sampling decides."""
        priors = {name: priors[name] for name in self.priors}
        sampler = TextPosterior(likelihood.text.groups, priors, sampling)
        chains, error = sampler.sample(likelihood, progress=progress)
        progress("Checking predictions", 0, None)
        posterior = {
            name: draws.astype("f4") if name.startswith("document_") else draws
            for name, draws in chains.values.items()
        }
        prior = {name: draws[None] for name, draws in sampler.prior_draws.items()}
        with np.errstate(divide="ignore"):
            odds = prior["update_weight"] / (1 - prior["update_weight"])
        groups = {
            "posterior": posterior,
            "sample_stats": chains.stats,
            "prior": prior | {"sample_size": prior["prior_weight"] * odds},
            "log_prior": {
                f"{name}_terms" if name in TERMS else name: density
                for name, density in log_priors(priors, posterior).items()
            },
        }
        found = asdict(replace(sampling, target_accept=chains.target_accept))
        return groups, found | {"table_error": error}

    def _assembled(
        self,
        text: TextSample,
        groups: dict[str, Any],
        observed: Arrays,
        checks: Checks,
        found: dict[str, Any],
        *observations: Any,
    ) -> xr.DataTree:
        """`observed` has one variable, with a value for each document."""
        (name,), genres = observed, [document.genre for document in self.documents]
        groups["observed_data"], groups["checks"] = observed, checks.variables
        groups["constant_data"] = {"words": np.diff(text.starts), "genre": np.array(genres)}
        if len(text) > 1:
            groups["log_likelihood"] = {name: groups["posterior"].pop("log_likelihood")}
        dims: dict[str, tuple[str, ...]] = {
            f"{level}_{name}": (level,) for level in ("document", "group") for name in _QUANTITIES
        }
        dims |= dict.fromkeys((name, "words", "genre"), ("document",)) | CHECK_DIMS
        dims |= {part: (f"{part}_term",) for part in TERMS}
        coords = {f"{part}_term": list(terms) for part, terms in TERMS.items()} | {
            "document": [document.name for document in self.documents],
            "group": list(dict.fromkeys(genres)),
            "statistic": checks.statistics,
        }
        digest = hashlib.sha256(b"".join(part.tobytes() for part in (text.starts, *observations)))
        found |= {"model": "text", "priors": self.priors, "digest": digest.hexdigest()}
        return make_fit(groups, dims, coords, self.settings | found)


def _by_document(draws: Arrays, documents: int, *names: str) -> list[Any]:
    """(draws, documents) for each name. A single document's weights are the population's."""
    return [draws.get(f"document_{name}", draws[name]).reshape(-1, documents) for name in names]
