"""How ICE's weights vary between documents and between groups, in both models of text.

(log prior_weight, logit update_weight) of a document ~ Normal(population, spread)
"""

from collections.abc import Mapping
from typing import Any

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from jax import Array
from jax.scipy.special import expit, logit

from .priors import UPDATE_WEIGHT, Default

Distributions = Mapping[str, dist.Distribution]
"""The prior of each parameter."""
WEIGHTS = ("prior_weight", "update_weight")
WEIGHT_PRIORS = {
    "prior_weight": Default("LogNormal(4, 1.5)", "positive", "the Dirichlet's total weight"),
    "update_weight": UPDATE_WEIGHT,
    "prior_weight_sd": Default("HalfNormal(1)", "positive", "between documents, of its log"),
    "update_weight_sd": Default("HalfNormal(1)", "positive", "between documents, of its logit"),
    "prior_weight_group_sd": Default("HalfNormal(1)", "positive", "between groups, of its log"),
    "update_weight_group_sd": Default("HalfNormal(1)", "positive", "between groups, of its logit"),
}


def sample_spread(level: str, priors: Distributions) -> Array:
    """The Cholesky factor of the covariance between documents or between groups."""
    suffix = "_sd" if level == "document" else "_group_sd"
    first, second = (numpyro.sample(name + suffix, priors[name + suffix]) for name in WEIGHTS)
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


def sample_documents(documents: int, groups: Any, priors: Distributions) -> Array:
    """(documents, 2): each one's log prior weight and logit update weight."""
    prior_weight, update_weight = (numpyro.sample(name, priors[name]) for name in WEIGHTS)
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
