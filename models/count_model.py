"""The model of counts: a word's corpus counts are a sample from the expectation before it.

For each content word:  counts ~ DirichletMultinomial(prior_weight * m), and then m is updated
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array
from jax.scipy.special import expit
from numpy.typing import NDArray

from ..data.spaces.count_sample import CountSample
from .document_weights import WEIGHT_PRIORS, Distributions, sample_documents
from .ice import updated
from .priors import Priors, prior_of

COUNT_PRIORS = WEIGHT_PRIORS | {
    "prior_weight": WEIGHT_PRIORS["prior_weight"]._replace(prior="LogNormal(7, 2)")
}


def count_priors(priors: Priors) -> Distributions:
    return {name: prior_of(name, priors, COUNT_PRIORS) for name in COUNT_PRIORS}


class PaddedText(NamedTuple):
    """Documents side by side. A place past a document's end has a total of 0."""

    prior: NDArray[Any]
    """(context words,)"""
    vectors: NDArray[Any]
    """(documents, words, context words)"""
    totals: NDArray[Any]
    """(documents, words): how many counts each word has."""
    groups: NDArray[Any] | None


def padded(text: CountSample) -> tuple[PaddedText, NDArray[Any]]:
    """The two arguments of `count_model`: the text, and its counts."""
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


def count_model(text: PaddedText, counts: Any = None, priors: Priors = None) -> None:
    """Without `counts` it simulates them."""
    pairs = sample_documents(len(text.totals), text.groups, count_priors(priors))
    m = expectations(text.prior, text.vectors, expit(pairs[:, 1]))
    concentration = jnp.exp(pairs[:, 0, None, None]) * m
    words = dist.DirichletMultinomial(
        concentration, text.totals, total_count_max=int(text.totals.max()), validate_args=False
    )
    numpyro.sample("counts", words.to_event(2), obs=counts)
