"""Simulation-based calibration (Talts et al. 2018).

Parameters and data are drawn from the exact model, and the fast sampler is run on the data. If
it is right, the rank of each true value among its draws is uniform.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import numpy as np
import pandas as pd
from numpyro.infer import Predictive
from scipy.stats import kstest

from ..data.design import Design, Scale, Structure
from ..data.errors import LexpectError
from ..data.limits import check_range
from ..data.progress import Progress, silent
from ..data.text_sample import TextSample
from ..models.behaviour_model import Contexts, behaviour_model, behaviour_priors
from ..models.priors import BEHAVIOUR_PRIORS, Priors, priors_in_force
from ..models.text_model import padded, text_model
from .behaviour_posterior import BehaviourPosterior
from .gain_table import tabulate_gain
from .sampler import Arrays, Sampling
from .text_fit import text_priors
from .text_posterior import TextPosterior

DRAWS = 99
_THINNING = 3
_SAMPLING = Sampling(chains=1, warmup=150, draws=DRAWS * _THINNING, target_accept=0.9)
_Study = tuple[Callable[..., None], Callable[[Arrays, int], Arrays]]
"""The exact model without observations, and the fast sampler for one simulation of it."""


def invented_text(documents: int, words: int, counts: int, seed: int) -> TextSample:
    """Random words with random vectors over 30 context words."""
    generator = np.random.default_rng(seed)
    prior = generator.dirichlet(np.full(30, 5.0))
    vectors = generator.dirichlet(10 * prior, 50)
    total = documents * words
    contexts = np.sort(generator.choice(30, (total, counts), p=prior)).astype(np.int32).ravel()
    starts, bounds = np.arange(documents + 1) * words, np.arange(total + 1) * counts
    return TextSample(prior, vectors, generator.integers(50, size=total), starts, contexts, bounds)


def invented_experiment(items: int, subjects: int, seed: int) -> tuple[Design, Contexts]:
    """Each item has three contexts of four words. Each subject reads it in one, or misses it."""
    generator = np.random.default_rng(seed)
    words = invented_text(3 * items, 5, 1, seed)
    vectors = words.vectors[words.words].reshape(3 * items, 5, -1)
    cells = np.arange(3 * items)
    targets = vectors[cells // 3 * 3, None, None, -1]
    contexts = Contexts(targets, vectors[:, None, None, :-1] / words.prior)
    subject, item = np.divmod(np.arange(subjects * items), items)
    kept = (subject < 3) | (generator.random(len(item)) < 0.8)
    subject, item = subject[kept], item[kept]
    covariates = np.c_[generator.normal(size=items)[item], generator.normal(size=len(item))]
    read = 3 * item + (subject + item) % 3
    moderators = np.ones((len(cells), 1))
    return Design(covariates, read, np.zeros(1, int), moderators, cells // 3, subject), contexts


def _text_study(priors: Priors, seed: int) -> _Study:
    text = replace(invented_text(6, 25, 60, seed), groups=np.arange(6) // 2)
    priors = text_priors(len(text), True, priors)
    sampler = TextPosterior(text.groups, priors, _SAMPLING)

    def sample(truth: Arrays, seed: int) -> Arrays:
        counts = truth["counts"].astype(int).reshape(len(text.words), -1)
        contexts = np.repeat(np.indices(counts.shape, np.int32)[1].ravel(), counts.ravel())
        return sampler.sample(replace(text, contexts=contexts), seed)[0].values

    return partial(text_model, padded(text)[0], priors=priors), sample


def _behaviour_study(priors: Priors, seed: int) -> _Study:
    design, contexts = invented_experiment(12, 9, seed)
    structure = Structure("lognormal", ("by_item", "by_trial", "context_gain"), 12, 9, True, True)
    scale = Scale(6.0, 0.3, 0.0)
    priors = priors_in_force(priors, BEHAVIOUR_PRIORS, behaviour_priors(structure, True, None))
    with jax.enable_x64(True):
        table = tabulate_gain(
            lambda weights: np.asarray(jax.jit(jax.vmap(contexts.gain))(weights)),
            np.bincount(design.cells),
            np.array([0.5]),
        )
    sampler = BehaviourPosterior(design, structure, table, priors, _SAMPLING)

    def sample(truth: Arrays, seed: int) -> Arrays:
        return sampler.sample(truth["response"], scale, seed).values

    return partial(behaviour_model, design, structure, scale, contexts.gain, priors=priors), sample


def calibration_ranks(
    model: str, simulations: int, priors: Priors, seed: int, progress: Progress = silent
) -> pd.DataFrame:
    """A row a simulation and a column a parameter: how many of 99 draws lie below the truth."""
    studies = {"text": _text_study, "behaviour": _behaviour_study}
    if model not in studies:
        raise LexpectError(f"There is no model {model!r}; use {' or '.join(studies)}.")
    check_range("simulations", simulations, 10, 10_000)
    exact, sample = studies[model](priors, seed)
    with jax.enable_x64(True):
        simulate = jax.jit(lambda key: Predictive(exact, num_samples=simulations)(key))
        truths = jax.device_get(simulate(jax.random.key(seed)))
    rows = []
    for number in range(simulations):
        truth = {name: values[number] for name, values in truths.items()}
        ranks: dict[str, Any] = {}
        for name, draws in sample(truth, seed + number).items():
            if name in truth:
                below = (draws[0, ::_THINNING] < truth[name]).sum(axis=0)
                shown = below if name == "beta" else below.ravel()[:1]
                ranks |= {f"{name}[{k}]" if below.ndim else name: r for k, r in enumerate(shown)}
        rows.append(ranks)
        progress(f"Calibrating the model of {model}", number + 1, simulations)
    return pd.DataFrame(rows)


def uniformity(ranks: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Kolmogorov-Smirnov tests of the ranks, and of their distance from the middle.

    The first sees a shifted posterior, and the second one that is too wide or too narrow.
    `uniform` is false where either fails at 1%, corrected for all the tests in the table.
    """
    u = (ranks + np.random.default_rng(seed).random(ranks.shape)) / (DRAWS + 1)
    folded = (2 * u - 1).abs()
    p_location, p_width = (kstest(values, "uniform", axis=0).pvalue for values in (u, folded))
    columns = {"parameter": ranks.columns, "simulations": len(ranks)}
    columns |= {"coverage_90": (folded < 0.9).mean().to_numpy()}
    uniform = np.minimum(p_location, p_width) > 0.01 / (2 * ranks.shape[1])
    return pd.DataFrame(
        columns | {"p_location": p_location, "p_width": p_width, "uniform": uniform}
    )
