"""A normal approximation to the regression's coefficients, as the sampler's coordinates.

Given the SDs, the coefficients' posterior is nearly normal, with a mean and covariance that
follow from a few sums over the trials. Sampling their distance from that mean, in units of that
covariance, leaves NUTS no funnel and no ridge. The guide changes the speed, never the posterior.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.linalg import cho_solve, solve_triangular
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from ...data.arrays import Floats
from ...data.trials.design import Design, Structure, Varying
from ...models.families import family_of
from ...models.regression import (
    TermTable,
    Values,
    columns_of,
    computed_variables,
    covariance_root,
    level_sites,
    level_values,
    varying_columns,
)
from .blocks import Blocks

_MOST_STEPS, _STEP = 25, 1e-3


class FactorSums(NamedTuple):
    """With X the fixed columns, Z a factor's, W the trials' weights, and t what is left of the
    working response when the fixed terms and the other factors are taken away."""

    estimate: Any
    """(terms, levels)"""
    information: Any
    """Z'WZ, as (terms, terms, levels)."""
    with_fixed: Any
    """Z'WX, as (terms, fixed, levels)."""
    pull: Any
    """Z'Wt, as (terms, levels)."""
    fixed_pull: Any
    """X'Wt"""


class Guide(NamedTuple):
    estimate: Any
    """The intercept and the slopes."""
    information: Any
    """X'WX"""
    prior_precision: Any
    prior_pull: Any
    sigma: Any
    """At which the weights were found."""
    factors: dict[str, FactorSums]
    marginal: Any = None
    """A fixed root of the coefficients' precision, with the last factor integrated out."""

    def settled(self, factor: str, root: Floats) -> Guide:
        """For an integrated factor of so many levels that its covariance, root root', is sure."""
        sums = self.factors[factor]
        shared = root.T @ np.moveaxis(sums.with_fixed, -1, 0)
        own = np.eye(len(root)) + root.T @ np.moveaxis(sums.information, -1, 0) @ root
        explained = np.tensordot(shared, np.linalg.solve(own, shared), ([0, 1], [0, 1]))
        precision = self.information + np.diag(self.prior_precision) - explained
        return self._replace(marginal=np.linalg.cholesky(precision))


def _weights(log_density: Callable[[Floats], Floats], eta: Floats) -> tuple[Floats, Floats]:
    """Each trial's slope and curvature. An outlier's may be negative, and is raised."""
    below, here, above = (log_density(eta + step) for step in (-_STEP, 0, _STEP))
    curvature = (2 * here - below - above) / _STEP**2
    floor = curvature.clip(0).mean() if curvature.min() < -1e-3 else 0
    return (above - below) / (2 * _STEP), curvature.clip(floor + 1e-9)


def _newton(
    matrix: Any, log_density: Callable[[Floats], Floats], mean: Floats, precision: Floats, x: Floats
) -> Floats:
    """The mode of the coefficients `x` of `matrix`, under independent normal priors."""

    def height(x: Floats) -> float:
        return float(log_density(matrix @ x).sum() - precision @ (x - mean) ** 2 / 2)

    squares, reached = matrix.power(2), height(x)
    for _ in range(_MOST_STEPS):
        slope, weight = _weights(log_density, matrix @ x)
        hessian = LinearOperator(
            (len(x),) * 2, lambda v, w=weight: (w * (matrix @ v)) @ matrix + precision * v
        )
        scales = sparse.diags_array(1 / (weight @ squares + precision))
        gradient = slope @ matrix - precision * (x - mean)
        step = cg(hessian, gradient, rtol=1e-4, maxiter=100, M=scales)[0]
        tries = (x + step / 2**halvings for halvings in range(10))
        x = next((better for better in tries if height(better) >= reached), x)
        before, reached = reached, height(x)
        if reached - before < 0.5:
            break
    return x


def _by_level(columns: Floats, levels: Any, size: int) -> Any:
    """(trials, terms * levels), sparse."""
    places = levels[:, None] + size * np.arange(len(columns))
    starts = np.arange(len(levels) + 1) * len(columns)
    shape = (len(levels), len(columns) * size)
    return sparse.csr_array((columns.T.ravel(), places.ravel(), starts), shape)


def guide_at(
    structure: Structure,
    design: Design,
    tables: Mapping[str, TermTable],
    response: Floats,
    prior: tuple[Floats, Floats],
    values: Values,
) -> Guide:
    """At these `values` of the other parameters. `prior` is the fixed coefficients' mean and SD."""
    family, scale, count = family_of(structure), structure.scale, len(design.covariates)
    values = values | computed_variables(structure, design, tables, values)
    ones = np.ones(len(response))
    computed = columns_of(structure.terms[count:], design.moderators, values)
    fixed = np.array([ones, *design.covariates, *computed])
    parts = [sparse.csr_array(fixed.T)]
    start = [np.append(values["intercept"], values.get("beta", []))]
    columns, roots = {}, {}
    for varying in structure.varying:
        factor, root = varying.factor, covariance_root(varying, values)
        roots[factor] = root
        columns[factor] = np.array([ones * z for z in varying_columns(varying, design, values)])
        parts.append(_by_level(root.T @ columns[factor], design.levels[factor], varying.size))
        start.append(np.linalg.solve(root, level_values(varying, values)).ravel())

    def log_density(eta: Floats) -> Floats:
        return np.asarray(family.log_density(response, scale.centre + scale.sd * eta, values))

    matrix = sparse.hstack(parts, format="csr")
    rest = matrix.shape[1] - len(fixed)
    mean, precision = np.append(prior[0], np.zeros(rest)), np.append(prior[1] ** -2, np.ones(rest))
    x = _newton(matrix, log_density, mean, precision, np.concatenate(start))
    slope, weight = _weights(log_density, matrix @ x)
    beta, *others = np.split(x, np.cumsum([len(part) for part in start])[:-1])
    factors = {}
    for varying, e in zip(structure.varying, others, strict=True):
        factor, levels = varying.factor, design.levels[varying.factor]
        z, u = columns[factor], roots[factor] @ e.reshape(-1, varying.size)
        pull = slope + weight * (u[:, levels] * z).sum(axis=0)
        sums = np.vstack([weight * z, weight * fixed, pull]) @ _by_level(z, levels, varying.size)
        sums = sums.reshape(-1, len(z), varying.size).swapaxes(0, 1)
        factors[factor] = FactorSums(
            u, sums[:, : len(z)], sums[:, len(z) : -1], sums[:, -1], fixed @ pull
        )
    own = precision[: len(fixed)]
    sigma = float(values.get("sigma", 1.0))
    return Guide(beta, (weight * fixed) @ fixed.T, own, own * (prior[0] - beta), sigma, factors)


def _log_determinant(root: Array) -> Array:
    return jnp.log(jnp.diag(root)).sum()


def guided_values(
    guide: Guide, factors: list[Varying], values: Values, standard: Mapping[str, Array]
) -> tuple[Values, Array]:
    """The coefficients that `standard` stands for, and the log Jacobian of that map.

    `standard` has 'beta' and each factor, but may lack the last, which is then not placed.
    The last factor is placed given the fixed coefficients. Each of the others is placed with
    those integrated out, and they then make up for whatever it does that they could do.
    """
    weight = (guide.sigma / values.get("sigma", 1.0)) ** 2
    precision = weight * guide.information + jnp.diag(guide.prior_precision)
    plain = root = jnp.linalg.cholesky(precision)
    placed: Values = {}
    log_jacobian, made_up = jnp.zeros(()), jnp.zeros(len(plain))
    change = solve_triangular(root.T, standard["beta"])
    for varying in factors:
        sums, is_last = guide.factors[varying.factor], varying is factors[-1]
        if is_last and guide.marginal is not None:
            root, change = guide.marginal, solve_triangular(guide.marginal.T, standard["beta"])
            break
        blocks = Blocks.of(covariance_root(varying, values, jnp), weight * sums.information)
        pull = blocks.whitened(weight * sums.pull).ravel()
        shared = blocks.whitened(weight * sums.with_fixed).swapaxes(0, 1).reshape(len(plain), -1)
        root = jnp.linalg.cholesky(precision - shared @ shared.T)
        fixed_pull = weight * sums.fixed_pull + guide.prior_pull - shared @ pull
        change = solve_triangular(root, fixed_pull, lower=True)
        if is_last:
            change = solve_triangular(root.T, change + standard["beta"])
            if varying.factor not in standard:
                break
        z = standard[varying.factor].ravel()
        if not is_last:  # the square root of a low-rank update, as in Andrews (1968)
            widening = solve_triangular(root + plain, shared @ z, lower=True)
            change = solve_triangular(root.T, change - widening)
            log_jacobian += _log_determinant(plain) - _log_determinant(root)
        u = blocks.values((pull + z - change @ shared).reshape(-1, varying.size))
        log_jacobian += varying.size * _log_determinant(blocks.root) - blocks.log_volume()
        placed |= level_sites(varying, u, jnp)
        if not is_last:
            made_up += ((u - sums.estimate)[:, None] * sums.with_fixed).sum(axis=(0, 2))
    beta = guide.estimate + change
    if factors[1:]:
        beta -= cho_solve((plain, True), weight * made_up)
    placed |= {"intercept": beta[0]} | ({"beta": beta[1:]} if len(beta) > 1 else {})
    return placed, log_jacobian - _log_determinant(root)
