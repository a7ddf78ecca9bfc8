"""The posterior of either model of text, from likelihood tables that are checked at its draws.

It is the posterior of the NumPyro model, in other coordinates. Each level's pairs are written
as their conditional mean and standard deviation under the tables' quadratics, times a standard
site. That leaves no funnel, whether the documents are long or short, alike or different.
"""

from collections.abc import Callable, Iterator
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

from ...data.arrays import Floats
from ...data.errors import LexpectError
from ...data.progress import Progress, silent
from ...models.document_weights import (
    WEIGHT_PRIORS,
    WEIGHTS,
    Distributions,
    record_weights,
    sample_spread,
)
from ...models.priors import SUPPORTS
from ..mcmc.prior_draws import normal_like, prior_draws
from ..mcmc.sampler import Chains, Sampler, Sampling, standard
from .laplace import Frame, Normal
from .likelihood import Likelihood, Start
from .reweighting import HOPELESS, Gaps
from .tables import (
    LIMITS,
    Tables,
    locate,
    outer_draws,
    table_error,
    table_log_likelihood,
    tables_of,
)

TOLERANCE, WORST_TOLERANCE = 0.02, 0.25
"""How far off, in nats, a table may be where its draws fall: in the mean document, and in any."""
_REWEIGHTED = 5  # times as much will do for words, as reweighting takes up what remains
_NODES = (16, 24, 32, 48)
_ROUNDS, _PATIENCE = 12, 4
_ROUGH = 1.5  # nats of `Gaps.spread`, below which a pilot shows where the posterior lies
_WILD = 200  # twice the nats by which a quadratic may rise from the centre of its box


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


def _sample_population(evidence: Evidence, mean: Any, sd: Any, priors: Distributions) -> Array:
    distributions = [priors[name] for name in WEIGHTS]
    transforms = [biject_to(SUPPORTS[WEIGHT_PRIORS[name].values]) for name in WEIGHTS]
    if any(isinstance(prior, dist.Uniform) for prior in distributions):
        # Only NumPyro's own transform keeps a draw off the walls of a bounded prior.
        values = map(numpyro.sample, WEIGHTS, distributions, strict=True)
        pair = jnp.stack([to.inv(value) for to, value in zip(transforms, values, strict=True)])
        numpyro.deterministic("sample_size", jnp.exp(pair.sum()))
        return pair
    pair, _, density = _placed(standard("population", (2,)), evidence, mean, jnp.diag(sd))
    for prior, to, x in zip(distributions, transforms, pair, strict=True):
        density += prior.log_prob(to(x)) + to.log_abs_det_jacobian(x, to(x))
    numpyro.factor("population_density", density)
    record_weights("", pair)
    return pair


class Data(NamedTuple):
    tables: Tables
    axes: Any
    """As in `Likelihood`."""
    evidence: Evidence
    """The tables' quadratics, over pairs."""
    population: Normal
    """Roughly, the prior of its pair."""
    frames: dict[str, Frame]
    repeats: Any
    """What gives the log-likelihood of `repeat`, in the model of words."""
    direct: Any
    """What gives each document's log-likelihood, where the tables only guide the sampler."""


def _tabulated(
    likelihood: Likelihood, start: Start, nodes: int, prior: Normal, progress: Progress
) -> Data:
    tables, axes = tables_of(likelihood, start, nodes, progress), likelihood.axes
    shift = tables.shift + (tables.precision @ tables.centre[..., None])[..., 0]
    evidence = Evidence(shift @ axes.T, axes @ tables.precision @ axes.T)
    return Data(tables, axes, evidence, prior, start.frames, start.repeats, None)


def _untabulated(data: Data, likelihood: Likelihood) -> Data:
    """The quadratics only guide the sampler here, so any that look wild are dropped."""
    tables, (shift, precision) = data.tables, data.evidence
    pull = np.linalg.solve(tables.precision + np.eye(2), tables.shift[..., None])[..., 0]
    is_tame = ((pull * tables.shift).sum(axis=1) < _WILD)[:, None]
    return data._replace(
        tables=tables._replace(coupling=np.zeros_like(tables.coupling)),
        evidence=Evidence(shift * is_tame, precision * is_tame[..., None]),
        **likelihood.untabulated(),
    )


def _tabulated_model(data: Data, groups: Any, priors: Distributions, record: bool) -> None:
    shared = {name: frame.sample(name, priors[name]) for name, frame in data.frames.items()}
    if data.repeats is not None:
        numpyro.factor("repeats", data.repeats.log_likelihood(shared["repeat"]))
    choice = shared.get("choice", jnp.zeros(0))

    def log_likelihood(pairs: Array) -> Array:
        if data.direct is not None:
            return jnp.asarray(data.direct.log_likelihood(_applied(data.axes.T, pairs), choice))
        return table_log_likelihood(data.tables, _applied(data.axes.T, pairs), choice)

    moved = _applied(data.axes, data.tables.coupling @ (choice - data.tables.choice))
    evidence = data.evidence._replace(shift=data.evidence.shift + moved)
    levels = []
    if len(moved) > 1:
        levels.append(("document", evidence, sample_spread("document", priors)))
        evidence = _passed_up(*levels[-1][1:])
    if groups is not None:
        sums = (jax.ops.segment_sum(part, groups, groups.max() + 1) for part in evidence)
        levels.append(("group", Evidence(*sums), sample_spread("group", priors)))
        evidence = _passed_up(*levels[-1][1:])
    whole = Evidence(*(part.sum(0) for part in evidence))
    pairs = _sample_population(whole, *data.population, priors)
    for level, evidence, spread in reversed(levels):
        if record and level == "document":
            marginal = _marginal(log_likelihood, evidence, pairs, spread)
            numpyro.deterministic("log_likelihood", marginal)
        pairs = _sample_level(level, evidence, pairs, spread)
        pairs = pairs[groups] if level == "group" else pairs
    pairs = numpyro.deterministic("pairs", pairs.reshape(-1, 2))
    numpyro.factor("text", log_likelihood(pairs).sum())


def _marginal(
    log_likelihood: Callable[[Array], Array], evidence: Evidence, centre: Array, spread: Array
) -> Array:
    """Each document's log-likelihood with its own pair integrated out, for LOO."""
    nodes, weights = hermegauss(3)
    grid = np.array(list(product(nodes, nodes)))
    log_weights = np.log(np.outer(weights, weights).ravel() / (2 * np.pi)) + (grid**2).sum(1) / 2

    def at(z: Array) -> Array:
        pairs, density, jacobian = _placed(z, evidence, centre, spread)
        return log_likelihood(pairs) + density + jacobian

    return logsumexp(jax.lax.map(at, grid) + log_weights[:, None], axis=0)


@dataclass
class TextPosterior:
    """Samples any text with these groups, compiling once for each size of table."""

    groups: Any
    priors: Distributions
    sampling: Sampling

    def __post_init__(self) -> None:
        model = partial(_tabulated_model, groups=self.groups, priors=self.priors)
        self._sampler = Sampler(
            partial(model, record=False), partial(model, record=True), self.sampling, own_loops=True
        )
        self.prior_draws = draws = prior_draws(self.priors)
        pairs = np.c_[np.log(draws["prior_weight"]), logit(draws["update_weight"])].clip(*LIMITS)
        self._normals = {k: Normal(*normal_like(x)) for k, x in (draws | {"pair": pairs}).items()}

    def sample(
        self, likelihood: Likelihood, seed: int | None = None, progress: Progress = silent
    ) -> tuple[Chains, float]:
        """The chains, and the tables' mean error where they fell."""
        start = locate(likelihood, likelihood.start(self._normals), progress)
        sizes: Iterator[int] = iter(_NODES)
        nodes, needs_pilot = next(sizes), bool(start.frames)
        for failures in range(_ROUNDS):
            data = _tabulated(likelihood, start, nodes, self._normals["pair"], progress)
            if likelihood.is_short() or (failures == _PATIENCE and not likelihood.is_long()):
                return self._run(_untabulated(data, likelihood), seed, progress)[0], 0.0
            chains, draws = self._run(data, seed, progress, needs_pilot)
            tables, outer = data.tables, outer_draws(draws)
            if not start.frames:
                errors = table_error(likelihood, tables, outer)
                if _is_close(errors):
                    return chains, float(errors.mean())
                inside = (np.abs(outer - tables.centre) < tables.radius).all(axis=(0, 2))
                is_coarse = not _is_close(errors * inside)
            else:
                gaps = Gaps(likelihood, tables, start.repeats, chains, draws, progress)
                if not needs_pilot and gaps.spread < HOPELESS:
                    errors = table_error(likelihood, tables, outer)
                    if _is_close(errors / _REWEIGHTED):
                        return gaps.corrected(), float(errors.mean())
                is_coarse = not needs_pilot or failures > 1
                needs_pilot = gaps.spread > _ROUGH
            nodes = next(sizes, nodes) if is_coarse else nodes
            start = _around(start, draws, chains)
        raise LexpectError(
            "The likelihood could not be tabulated where the posterior lies. "
            "Give more text, or priors that rule out extreme weights."
        )

    def _run(
        self, data: Data, seed: int | None, progress: Progress, is_pilot: bool = False
    ) -> tuple[Chains, Floats]:
        """The chains, and their (draws, documents, 2) pairs in the likelihood's axes."""
        chains = self._sampler.run(data, None, seed, progress, is_pilot=is_pilot)
        return chains, np.concatenate(chains.values.pop("pairs")) @ data.axes


def _is_close(errors: Floats) -> bool:
    return bool(errors.mean() < TOLERANCE and errors.max() < WORST_TOLERANCE)


def _around(start: Start, draws: Floats, chains: Chains) -> Start:
    low, high = draws.min(axis=0), draws.max(axis=0)
    margin = (high - low) / 3 + 0.05
    pairs = Normal(draws.mean(axis=0), 1.5 * draws.std(axis=0) + 1e-3)
    frames = {
        name: frame._replace(centre=chains.values[name].mean(axis=(0, 1)))
        for name, frame in start.frames.items()
    }
    return start._replace(low=low - margin, high=high + margin, pairs=pairs, frames=frames)
