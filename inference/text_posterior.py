"""The posterior of the model of text, from likelihood tables that are checked at its draws.

It is the posterior of `models.text_model`, in other coordinates. Each level's pairs are written
as their conditional mean and standard deviation under the tables' quadratics, times a standard
site. That leaves no funnel, whether the documents are long or short, alike or different.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array
from jax.scipy.special import logsumexp
from numpy.polynomial.hermite_e import hermegauss
from numpyro.distributions import biject_to
from scipy.special import logit

from ..data.arrays import Floats
from ..data.errors import LexpectError
from ..data.progress import Progress, silent
from ..data.text_sample import TextSample
from ..models.priors import SUPPORTS, TEXT_PRIORS, Priors, prior_of
from ..models.text_model import WEIGHTS, record_weights, sample_spread
from .prior_draws import normal_like, prior_draws
from .sampler import Chains, Sampler, Sampling, standard
from .text_tables import (
    LIMITS,
    Tables,
    locate,
    survey,
    table_error,
    table_log_likelihood,
    tables_of,
)

TOLERANCE = 0.02
"""The largest error, in nats, that a document's table may have where the draws fall."""
_NODES = (12, 24, 48)
_ROUNDS = 12


class Evidence(NamedTuple):
    """A log-likelihood of pairs x, taken as shift . x - x . precision . x / 2."""

    shift: Array
    precision: Array


def _times(left: Array, right: Array) -> Array:
    """A product of 2 x 2 matrices, in a form that compiles to one loop over the batch."""
    return (left[..., :, :, None] * right[..., None, :, :]).sum(axis=-2)


def _applied(matrix: Array, vector: Array) -> Array:
    return (matrix * vector[..., None, :]).sum(axis=-1)


def _conditional_root(evidence: Evidence, spread: Array) -> Array:
    """R, such that R R' is the covariance of e given the evidence on centre + spread e."""
    precision = jnp.eye(2) + _times(_times(spread.T, evidence.precision), spread)
    first = jax.lax.rsqrt(precision[..., 0, 0])
    link = precision[..., 0, 1] * first
    second = jax.lax.rsqrt(precision[..., 1, 1] - link**2)
    entries = [first, -link * first * second, jnp.zeros_like(first), second]
    return jnp.stack(entries, axis=-1).reshape(precision.shape)


def _passed_up(evidence: Evidence, spread: Array) -> Evidence:
    """What the evidence on pairs says of the centre from which they were drawn."""
    root = _times(spread, _conditional_root(evidence, spread))
    kept = jnp.eye(2) - _times(_times(evidence.precision, root), root.mT)
    return Evidence(_applied(kept, evidence.shift), _times(kept, evidence.precision))


def _placed(z: Array, evidence: Evidence, centre: Array, spread: Array) -> tuple[Array, ...]:
    """Pairs for standard values z, their log density in whitened terms, and the log Jacobian."""
    root = _conditional_root(evidence, spread)
    pull = _applied(spread.T, evidence.shift - _applied(evidence.precision, centre))
    e = _applied(root, z + _applied(root.mT, pull))
    jacobian = jnp.log(root[..., 0, 0] * root[..., 1, 1])
    return centre + _applied(spread, e), -(e**2).sum(axis=-1) / 2, jacobian


def _sample_level(level: str, evidence: Evidence, centre: Array, spread: Array) -> Array:
    z = standard(level, evidence.shift.shape)
    pairs, density, jacobian = _placed(z, evidence, centre, spread)
    numpyro.factor(f"{level}_density", (density + jacobian).sum())
    record_weights(f"{level}_", pairs)
    return pairs


def _sample_population(evidence: Evidence, mean: Array, sd: Array, priors: Priors) -> Array:
    distributions = [prior_of(name, priors, TEXT_PRIORS) for name in WEIGHTS]
    transforms = [biject_to(SUPPORTS[TEXT_PRIORS[name].values]) for name in WEIGHTS]
    if any(isinstance(prior, dist.Uniform) for prior in distributions):
        # Only NumPyro's own transform keeps a draw off the walls of a bounded prior.
        values = map(numpyro.sample, WEIGHTS, distributions)
        pair = jnp.stack([to.inv(value) for to, value in zip(transforms, values, strict=True)])
        numpyro.deterministic("sample_size", jnp.exp(pair.sum()))
        return pair
    pair, _, density = _placed(standard("population", (2,)), evidence, mean, jnp.diag(sd))
    for prior, to, x in zip(distributions, transforms, pair, strict=True):
        density += prior.log_prob(to(x)) + to.log_abs_det_jacobian(x, to(x))
    numpyro.factor("population_density", density)
    record_weights("", pair)
    return pair


def _tabulated_model(data: Any, groups: Any, priors: Priors, record: bool) -> None:
    tables, mean, sd = data
    shift = tables.shift + _applied(tables.precision, tables.centre)
    evidence = Evidence(shift, tables.precision)
    levels = []
    if len(shift) > 1:
        levels.append(("document", evidence, sample_spread("document", priors)))
        evidence = _passed_up(*levels[-1][1:])
    if groups is not None:
        sums = (jax.ops.segment_sum(part, groups, groups.max() + 1) for part in evidence)
        levels.append(("group", Evidence(*sums), sample_spread("group", priors)))
        evidence = _passed_up(*levels[-1][1:])
    pairs = _sample_population(Evidence(*(part.sum(0) for part in evidence)), mean, sd, priors)
    for level, evidence, spread in reversed(levels):
        if record and level == "document":
            numpyro.deterministic("log_likelihood", _marginal(tables, evidence, pairs, spread))
        pairs = _sample_level(level, evidence, pairs, spread)
        pairs = pairs[groups] if level == "group" else pairs
    pairs = numpyro.deterministic("pairs", pairs.reshape(-1, 2))
    numpyro.factor("counts", table_log_likelihood(tables, pairs).sum())


def _marginal(tables: Tables, evidence: Evidence, centre: Array, spread: Array) -> Array:
    """Each document's log-likelihood with its own pair integrated out, for LOO."""
    nodes, weights = hermegauss(3)
    grid = np.array(list(product(nodes, nodes)))
    log_weights = np.log(np.outer(weights, weights).ravel() / (2 * np.pi)) + (grid**2).sum(1) / 2

    def at(z: Array) -> Array:
        pairs, density, jacobian = _placed(z, evidence, centre, spread)
        return table_log_likelihood(tables, pairs) + density + jacobian

    return logsumexp(jax.lax.map(at, grid) + log_weights[:, None], axis=0)


@dataclass
class TextPosterior:
    """Samples any text with these groups, compiling once for each size of table."""

    groups: Any
    priors: Priors
    sampling: Sampling

    def __post_init__(self) -> None:
        model = partial(_tabulated_model, groups=self.groups, priors=self.priors)
        self._sampler = Sampler(
            partial(model, record=False), partial(model, record=True), self.sampling
        )
        draws = prior_draws({name: prior_of(name, self.priors, TEXT_PRIORS) for name in WEIGHTS})
        pairs = np.c_[np.log(draws["prior_weight"]), logit(draws["update_weight"])]
        self._mean, self._sd = normal_like(pairs.clip(*LIMITS))

    def sample(
        self, text: TextSample, seed: int | None = None, progress: Progress = silent
    ) -> tuple[Chains, float]:
        """The chains, and the largest error of a table where they fell."""
        mean, sd = self._mean, np.hypot(self._sd, 1.0 if len(text) > 1 else 0.0)
        low, high = locate(text, mean, sd, progress)
        sizes: Iterator[int] = iter(_NODES)
        nodes = next(sizes)
        for _ in range(_ROUNDS):
            tables = tables_of(survey(text, low, high, nodes, progress), mean, sd)
            chains = self._sampler.run((tables, self._mean, self._sd), None, seed, progress)
            draws = chains.values.pop("pairs").reshape(-1, len(text), 2)
            errors = table_error(text, tables, draws)
            if errors.max() < TOLERANCE:
                return chains, float(errors.max())
            inside = (np.abs(draws - tables.centre) < tables.radius).all(axis=(0, 2))
            if (errors[inside] > TOLERANCE).any():
                nodes = next(sizes, nodes)
            mean, sd = draws.mean(axis=0), 3 * draws.std(axis=0) + 1e-3
            low, high = _around(draws)
        raise LexpectError(
            "The likelihood could not be tabulated where the posterior lies. "
            "Give more text, or priors that rule out extreme weights."
        )


def _around(draws: Floats) -> tuple[Floats, Floats]:
    low, high = draws.min(axis=0), draws.max(axis=0)
    margin = (high - low) / 3 + 0.05
    return low - margin, high + margin
