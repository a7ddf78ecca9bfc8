"""The generative model behind ICE, written as its equations read.

For each document:      (log prior_weight, logit update_weight) ~ Normal(population, spread)
For each content word:  counts ~ DirichletMultinomial(prior_weight * m), and then m is updated
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array
from jax.scipy.special import expit, logit
from numpy.typing import NDArray

from ..data.text_sample import TextSample
from .ice import updated
from .priors import TEXT_PRIORS, Priors, prior_of

WEIGHTS = ("prior_weight", "update_weight")


class PaddedText(NamedTuple):
    """Documents side by side. A place past a document's end has a total of 0."""

    prior: NDArray[Any]
    """(context words,)"""
    vectors: NDArray[Any]
    """(documents, words, context words)"""
    totals: NDArray[Any]
    """(documents, words): how many counts each word has."""
    groups: NDArray[Any] | None


def padded(text: TextSample) -> tuple[PaddedText, NDArray[Any]]:
    """The two arguments of `text_model`: the text, and its counts."""
    lengths = np.diff(text.starts)
    is_word = np.arange(lengths.max()) < lengths[:, None]
    vectors = np.tile(text.prior, (*is_word.shape, 1))
    counts = np.zeros(vectors.shape, int)
    vectors[is_word] = text.vectors[text.words]
    counts[is_word] = [text.counts(word) for word in range(len(text.words))]
    return PaddedText(text.prior, vectors, counts.sum(axis=-1), text.groups), counts


def expectations(prior: Any, vectors: Any, update_weight: Array) -> Array:
    """(passages, words, context words): m before each word, given each passage's weight."""

    def read(expectation: Any, p: Any) -> tuple[Any, Any]:
        return updated(expectation, p, update_weight[:, None]), expectation  # type: ignore[arg-type]

    start = jnp.broadcast_to(prior, vectors[:, 0].shape)
    return jax.lax.scan(read, start, jnp.swapaxes(vectors, 0, 1))[1].swapaxes(0, 1)


def sample_spread(level: str, priors: Priors) -> Array:
    """The Cholesky factor of the covariance between documents or between groups."""
    suffix = "_sd" if level == "document" else "_group_sd"
    first, second = (
        numpyro.sample(name + suffix, prior_of(name + suffix, priors, TEXT_PRIORS))
        for name in WEIGHTS
    )
    correlation = 0.0  # a handful of groups cannot show one
    if level == "document":
        lkj = dist.TransformedDistribution(
            dist.Beta(2.0, 2.0),
            dist.transforms.AffineTransform(-1.0, 2.0, dist.constraints.unit_interval),
        )
        correlation = numpyro.sample("correlation", lkj)
    lower = [second * correlation, second * jnp.sqrt(1 - correlation**2)]
    return jnp.array([[first, 0.0], lower])


def record_weights(prefix: str, pair: Array) -> None:
    """Record (log prior_weight, logit update_weight) as the three quantities that users read."""
    numpyro.deterministic(f"{prefix}prior_weight", jnp.exp(pair[..., 0]))
    numpyro.deterministic(f"{prefix}sample_size", jnp.exp(pair.sum(axis=-1)))
    numpyro.deterministic(f"{prefix}update_weight", expit(pair[..., 1]))


def sample_documents(documents: int, groups: Any = None, priors: Priors = None) -> Array:
    """(documents, 2): each one's log prior weight and logit update weight."""
    prior_weight, update_weight = (
        numpyro.sample(name, prior_of(name, priors, TEXT_PRIORS)) for name in WEIGHTS
    )
    numpyro.deterministic("sample_size", prior_weight * update_weight / (1 - update_weight))
    pair = jnp.stack([jnp.log(prior_weight), logit(update_weight)])
    if documents == 1:
        return pair[None]

    def sample_level(level: str, size: int, centre: Array) -> Array:
        spread = sample_spread(level, priors)
        with numpyro.plate(f"{level}s", size):
            pairs = numpyro.sample(level, dist.MultivariateNormal(centre, scale_tril=spread))
        record_weights(f"{level}_", pairs)
        return pairs

    if groups is not None:
        pair = sample_level("group", int(groups.max()) + 1, pair)[groups]
    return sample_level("document", documents, pair)


def text_model(text: PaddedText, counts: Any = None, priors: Priors = None) -> None:
    """The exact model. Without `counts` it simulates them."""
    pairs = sample_documents(len(text.totals), text.groups, priors)
    m = expectations(text.prior, text.vectors, expit(pairs[:, 1]))
    concentration = jnp.exp(pairs[:, 0, None, None]) * m
    words = dist.DirichletMultinomial(
        concentration, text.totals, total_count_max=int(text.totals.max()), validate_args=False
    )
    numpyro.sample("counts", words.to_event(2), obs=counts)
