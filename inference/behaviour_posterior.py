"""The posterior of `models.behaviour_model`, in coordinates where NUTS meets no funnel.

Given the SDs and the update weight the model is linear and normal. So the items' terms are
integrated out exactly, and drawn afterwards. The slopes and the subjects' terms are written as
their conditional mean and SD times a standard site.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array
from jax.scipy.linalg import solve_triangular
from jax.scipy.special import logit
from numpy.typing import NDArray
from scipy.linalg import orth
from scipy.sparse import csr_array, hstack
from scipy.sparse.linalg import lsqr

from ..data.design import Design, Scale, Structure
from ..data.progress import Progress, silent
from ..models.behaviour_model import behaviour_priors
from ..models.priors import Priors
from ..models.regression import linked
from .gain_table import GainTable
from .prior_draws import normal_like, prior_draws
from .sampler import Chains, Sampler, Sampling, signed, standard

_KINDS = ("intercept", "slope")
_USUAL_SLOPE_SD = 0.05


class _SubjectGuide(NamedTuple):
    """What each subject's own trials say of their intercept and slope, from a rough fit."""

    estimate: Any
    """(2, subjects)"""
    information: Any
    """(2, subjects): the sum of the squared predictor."""
    shared: Any
    """(subjects, k): the orthonormal patterns, such as the mean, that fixed terms also fit."""


class _Data(NamedTuple):
    response: Any
    scale: Scale
    design: Design
    """Its covariates begin with the intercept's column."""
    table: GainTable | None
    trials_in_cell: Any
    cell_sums: Any
    """(cells, covariates)"""
    products: Any
    """(covariates, covariates)"""
    subjects: _SubjectGuide | None
    prior: Any
    """The mean and SD of a normal that is like each coefficient's prior."""


def _sample(name: str, prior: dist.Distribution) -> Any:
    if name.endswith("slope_sd") and isinstance(prior, dist.HalfNormal | dist.HalfCauchy):
        return signed(name, prior, _USUAL_SLOPE_SD)  # only these priors are smooth through 0
    return numpyro.sample(name, prior)


def _sample_subjects(kind: int, sd: Array, sigma: Array, guide: _SubjectGuide) -> Array:
    name, shared = f"subject_{_KINDS[kind]}", guide.shared
    z = standard(name, (len(shared),))
    precision = guide.information[kind] / sigma**2
    width = jax.lax.rsqrt(1 + precision * sd**2)
    e = width * (z + width * precision * sd * guide.estimate[kind])
    e += shared @ ((z - e) @ shared)  # in these patterns only the prior holds the subjects
    jacobian = (
        jnp.log(width).sum() + jnp.log(jnp.diag(_root((shared.T / width) @ shared))).sum() * 2
    )
    numpyro.factor(f"{name}_density", jacobian - e @ e / 2)
    return numpyro.deterministic(name, sd * e)


def _root(matrix: Array) -> Array:
    return jnp.sqrt(matrix) if len(matrix) == 1 else jnp.linalg.cholesky(matrix)


def _gain_at(table: GainTable, update_weight: Array) -> Array:
    knot, weights = table.basis(logit(update_weight), jnp)
    rows = (jax.lax.dynamic_index_in_dim(table.gain, knot + k, keepdims=False) for k in range(4))
    return jnp.asarray(sum(weight * row for weight, row in zip(weights, rows, strict=True)))


def _collapsed_model(data: _Data, structure: Structure, priors: Priors, record: bool) -> None:
    design, count = data.design, data.trials_in_cell
    distributions = behaviour_priors(structure, data.table is not None, priors)
    intercept_prior, beta_prior = distributions.pop("intercept"), distributions.pop("beta")
    values = {name: _sample(name, prior) for name, prior in distributions.items()}
    sigma = values["sigma"]
    gain = jnp.zeros((len(count), 1))
    if data.table is not None:
        gain = _gain_at(data.table, values["update_weight"])

    share = values.get("shift_share", 0.0)
    rest, derivative = data.response, jnp.zeros(1)
    if "shift_share" in values:
        rest, derivative = linked(data.response, structure.family, data.scale, share, jnp)
    for kind, name in enumerate(structure.spreads("subject")):
        assert data.subjects is not None
        terms = _sample_subjects(kind, values[name], sigma, data.subjects)[design.subjects]
        rest -= terms * gain[design.cells, 0] if kind else terms

    # The cross-products of the columns [covariates, gain columns, rest], from sums by cell.
    columns = gain[:, design.gain_of_column] * design.moderators
    rest_sums = jax.ops.segment_sum(rest, design.cells, len(count))
    sums = jnp.column_stack([data.cell_sums, count[:, None] * columns, rest_sums])
    fixed, with_gain = len(data.products), columns.T @ sums
    with_rest = jnp.concatenate([rest @ design.covariates, with_gain[:, -1]])
    products = jnp.block([[data.products, with_gain[:, :fixed].T], [with_gain[:, :-1]]])

    spreads = [values[name] / sigma for name in structure.spreads("item")]
    roots, taken = _integrate_items(spreads, gain[:, 0], sums, count, design.items, structure.items)
    explained = sum((part.T @ part for part in taken), jnp.zeros((len(products) + 1,) * 2))
    products, with_rest = products - explained[:-1, :-1], with_rest - explained[:-1, -1]

    mean, sd = data.prior
    root = jnp.linalg.cholesky(products / sigma**2 + jnp.diag(sd**-2))
    pull = solve_triangular(root, with_rest / sigma**2 + mean / sd**2, lower=True)
    beta = solve_triangular(root.T, pull + standard("beta", mean.shape), lower=False)
    density = intercept_prior.log_prob(beta[0]) + beta_prior.log_prob(beta[1:])
    numpyro.factor("beta_density", density - jnp.log(jnp.diag(root)).sum())

    squares = rest @ rest - explained[-1, -1] + beta @ (products @ beta - 2 * with_rest)
    volume = len(rest) * jnp.log(sigma) + sum(jnp.log(part).sum() for part in roots[::2])
    numpyro.factor("response", derivative.sum() - volume - squares / sigma**2 / 2)
    if record:
        numpyro.deterministic("intercept", beta[0])
        numpyro.deterministic("beta", beta[1:])
        _draw_items(spreads, roots, [part @ jnp.append(-beta, 1) for part in taken], sigma)


def _integrate_items(
    spreads: list[Array], gain: Array, sums: Array, count: Array, items: Any, size: int
) -> tuple[list[Array], list[Array]]:
    """L and L^-1 Z' columns for each item, where Z = [1, gain] * spreads and L L' = I + Z'Z.

    L is given as its entries 00, 10 and 11.
    """
    if not spreads:
        return [], []

    def by_item(values: Array) -> Array:
        return jax.ops.segment_sum(values, items, size, indices_are_sorted=True)

    plain = by_item(sums)  # its first column is the intercept's, and so counts the trials
    first = jnp.sqrt(1 + spreads[0] ** 2 * plain[:, 0])
    taken = spreads[0] * plain / first[:, None]
    if len(spreads) == 1:
        return [first], [taken]
    weighted = by_item(gain[:, None] * sums)
    link = spreads[0] * spreads[1] * weighted[:, 0] / first
    second = jnp.sqrt(1 + spreads[1] ** 2 * by_item(count * gain**2) - link**2)
    return [first, link, second], [
        taken,
        (spreads[1] * weighted - link[:, None] * taken) / second[:, None],
    ]


def _draw_items(spreads: list[Array], roots: list[Array], pulls: list[Array], sigma: Array) -> None:
    """From their exact conditional posterior, by solving with L' from the bottom up."""
    carried: Any = 0.0
    for kind in reversed(range(len(spreads))):
        noise = dist.Normal(0.0, sigma).sample(numpyro.prng_key(), pulls[kind].shape)
        e = (pulls[kind] + noise - carried) / roots[2 * kind]
        numpyro.deterministic(f"item_{_KINDS[kind]}", spreads[kind] * e)
        carried = roots[1] * e if kind else 0.0


def _indicators(index: NDArray[Any], size: int, values: Any = 1.0) -> csr_array:
    entries = (np.broadcast_to(values, index.shape), (np.arange(len(index)), index))
    return csr_array(entries, shape=(len(index), size))


def _subject_guide(
    design: Design, structure: Structure, y: NDArray[Any], gain: NDArray[Any]
) -> _SubjectGuide:
    """From a lightly penalised least-squares fit. It changes the speed, never the posterior."""
    assert design.subjects is not None
    members = _indicators(design.subjects, structure.subjects)
    predictors = [members, _indicators(design.subjects, structure.subjects, gain[design.cells, 0])]
    columns = (gain[:, design.gain_of_column] * design.moderators)[design.cells]
    others = [csr_array(np.column_stack([design.covariates, columns]))]
    if design.items is not None:
        others.append(_indicators(design.items[design.cells], structure.items))
    matrix = hstack([*predictors, *others], format="csr")
    squares = np.asarray(matrix.power(2).sum(axis=0))
    penalty = np.full(len(squares), 2.0)
    penalty[structure.subjects : 2 * structure.subjects] = 50.0
    solution = lsqr(matrix * penalty**-0.5, y, damp=1, iter_lim=200)[0] * penalty**-0.5
    own = slice(2 * structure.subjects)
    unshrunk = solution[own] * (1 + penalty[own] / np.maximum(squares[own], 1e-9))
    information = squares[own].reshape(2, -1)
    means = (members.T @ design.covariates) / information[0, :, None]
    between = (members @ means).var(axis=0) >= 0.5 * design.covariates.var(axis=0) - 1e-12
    return _SubjectGuide(unshrunk.reshape(2, -1), information, orth(means[:, between]))


@dataclass
class BehaviourPosterior:
    """Samples any response to one design, compiling once."""

    design: Design
    structure: Structure
    table: GainTable | None
    priors: Priors
    sampling: Sampling

    def __post_init__(self) -> None:
        model = partial(_collapsed_model, structure=self.structure, priors=self.priors)
        self._sampler = Sampler(
            partial(model, record=False), partial(model, record=True), self.sampling
        )
        distributions = behaviour_priors(self.structure, self.table is not None, self.priors)
        draws = prior_draws({name: distributions[name] for name in ("intercept", "beta")})
        self._prior = normal_like(np.column_stack([draws["intercept"], draws["beta"]]))

    def sample(
        self,
        response: NDArray[Any],
        scale: Scale,
        seed: int | None = None,
        progress: Progress = silent,
    ) -> Chains:
        covariates = np.column_stack([np.ones(len(response)), self.design.covariates])
        design, table = self.design._replace(covariates=covariates), self.table
        cells = _indicators(design.cells, len(design.moderators))
        y = linked(response, self.structure.family, scale, 0.0)[0]
        subjects = None
        if self.structure.subjects:
            gain = np.zeros((cells.shape[1], 1))
            gain = gain if table is None else table.at(table.gain, np.array([0.15]))[0]
            subjects = _subject_guide(design, self.structure, y, gain)
        data = _Data(
            response if self.structure.family == "shifted-lognormal" else y,
            scale,
            design,
            table,
            cells.sum(axis=0),
            cells.T @ covariates,
            covariates.T @ covariates,
            subjects,
            self._prior,
        )
        starts = {} if table is None else {"update_weight": np.arange(-8.0, 5.0, 0.5).tolist()}
        return self._sampler.run(data, starts, seed, progress)
