"""Invented spaces and text on which to calibrate the models of text."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...data.arrays import Indices
from ...data.spaces.count_sample import CountSample
from ...data.spaces.text_sample import TextSample
from ...models.count_model import COUNT_PRIORS, count_model, count_priors, padded
from ...models.ice import Vector, updated
from ...models.ice.vectors import packed
from ...models.priors import Priors
from ...models.text_model import TEXT_PRIORS, text_model, word_priors
from ...models.word_terms import Lexis
from ..mcmc.calibration import SAMPLING, Study
from ..mcmc.sampler import Arrays
from .counts import CountLikelihood
from .fit import text_priors, word_likelihood
from .posterior import TextPosterior


def _three_groups(documents: int) -> Indices:
    return np.arange(documents) * 3 // documents


def invented_text(documents: int, words: int, counts: int, seed: int) -> CountSample:
    """Random words with random vectors over 30 context words."""
    generator = np.random.default_rng(seed)
    prior = generator.dirichlet(np.full(30, 5.0))
    vectors = generator.dirichlet(10 * prior, 50)
    total = documents * words
    return CountSample(
        generator.integers(50, size=total),
        np.arange(documents + 1) * words,
        prior=prior,
        vectors=vectors,
        contexts=np.sort(generator.choice(30, (total, counts), p=prior)).astype(np.int32).ravel(),
        bounds=np.arange(total + 1) * counts,
    )


def invented_lexis(words: int, seed: int) -> Lexis:
    """Words with Zipf's frequencies, each with a random vector on 5 of 30 context words."""
    generator, null = np.random.default_rng(seed), np.full(30, 1 / 30)
    vectors = (
        Vector(generator.choice(30, 5, replace=False), generator.dirichlet(np.ones(5)))
        for _ in range(words)
    )
    frequency = 1 / np.arange(10, words + 10)
    lift_after = partial(updated, np.ones(1), update_weight=0.75 * 0.15)
    return Lexis(frequency / frequency.sum(), 1, packed(vectors, null), null, 0.25, lift_after)


def word_study(priors: Priors, seed: int, length: int = 30, documents: int = 6) -> Study:
    lexis, lengths = invented_lexis(10 * length, seed), np.full(documents, length)
    groups = _three_groups(documents)
    blank = TextSample(np.zeros(lengths.sum(), int), np.append(0, lengths.cumsum()), groups)
    priors = text_priors(blank, TEXT_PRIORS, priors)
    sampler = TextPosterior(groups, word_priors(priors), SAMPLING)

    def sample(truth: Arrays, seed: int) -> Arrays:
        text = replace(blank, words=truth["words"].T.ravel())
        return sampler.sample(word_likelihood(lexis, text, 8, seed)[0], seed)[0].values

    return partial(text_model, lexis, lengths, groups, priors=priors), sample


def count_study(priors: Priors, seed: int) -> Study:
    groups = _three_groups(6)
    text = replace(invented_text(len(groups), 25, 60, seed), groups=groups)
    priors = text_priors(text, COUNT_PRIORS, priors)
    sampler = TextPosterior(groups, count_priors(priors), SAMPLING)

    def sample(truth: Arrays, seed: int) -> Arrays:
        counts = truth["counts"].astype(int).reshape(len(text.words), -1)
        contexts = np.repeat(np.indices(counts.shape, np.int32)[1].ravel(), counts.ravel())
        return sampler.sample(CountLikelihood(replace(text, contexts=contexts)), seed)[0].values

    return partial(count_model, padded(text)[0], priors=priors), sample


STUDIES = {"text": word_study, "counts": count_study}
