"""Each document's log-likelihood as a Chebyshev table in its two parameters.

Pairs here are in the likelihood's own coordinates. Coefficients that all documents share, which
the whole text pins down, enter to second order.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.polynomial import chebyshev
from scipy.special import softmax

from ...data.arrays import Floats
from ...data.progress import Progress
from ..mcmc.compiling import compiled
from .laplace import Normal
from .likelihood import Likelihood, Start

LIMITS = np.array([[-12.0, -25.0], [25.0, 16.0]])
"""The lowest and the highest pair that a table may cover."""
_COARSE, _FINE = np.linspace(-1, 1, 12), np.linspace(-1, 1, 49)
_MOST_ZOOMS, _POOLING_STEPS, _PRIOR_DOCUMENTS = 8, 20, 3
_TAIL, _WIDER, _WALL = 0.005, 1.6, 5
_NEAR = 18  # nats below the peak
_FLAT = 1e-3  # a curvature that is as good as none


class Tables(NamedTuple):
    """log-likelihood = shift . x - x . precision . x / 2 + a Chebyshev series inside a box.

    x is the pair less the box's centre. The quadratic guides the sampler. Past the box the
    table falls as the quadratic does, or else stays level.
    """

    centre: Any
    """(documents, 2)"""
    radius: Any
    """(documents, 2)"""
    shift: Any
    """(documents, 2)"""
    precision: Any
    """(documents, 2, 2)"""
    series: Any
    """(nodes, nodes, documents)"""
    choice: Any
    """(terms,): the shared coefficients at which all this holds."""
    log_scales: Any
    """(terms, few, few, documents): a series for the log of each term's scale, which is the root
    of the log-likelihood's curvature in it."""
    slopes: Any
    """(terms, few, few, documents): a series for each slope, over its scale."""
    correlation: Any
    """(terms, terms, documents): the curvature over the scales, amid the document's posterior."""
    coupling: Any
    """(documents, 2, terms): how they move `shift`."""


def _basis(places: Array, size: int) -> Array:
    """(size, 2, documents): Chebyshev polynomials. With documents last, the sums vectorise."""
    basis = [jnp.ones_like(places.T), places.T]
    while len(basis) < size:
        basis.append(2 * places.T * basis[-1] - basis[-2])
    return jnp.stack(basis)


def _sum_series(series: Array, basis: Array) -> Array:
    rows, columns = series.shape[-3:-1]
    return ((series * basis[:columns, 1]).sum(axis=-2) * basis[:rows, 0]).sum(axis=-2)


def table_log_likelihood(tables: Tables, pairs: Any, choice: Any) -> Array:
    """(documents,), for (documents, 2) pairs."""

    def quadratic(x: Array) -> Array:
        return (x * (tables.shift - (tables.precision * x[:, None]).sum(-1) / 2)).sum(-1)

    x = pairs - tables.centre
    nearest = jnp.clip(x, -tables.radius, tables.radius)
    change, basis = choice - tables.choice, _basis(nearest / tables.radius, len(tables.series))
    scaled = change[:, None] * jnp.exp(_sum_series(tables.log_scales, basis))
    moved = _sum_series((scaled[:, None, None] * tables.slopes).sum(axis=0), basis)
    # Far from the posterior the slopes' series are wild, and unbounded they would make false modes.
    most = 3 + 30 / len(x) ** 0.5
    inside = _sum_series(tables.series, basis) + most * jnp.tanh(moved / most)
    inside -= ((tables.correlation * scaled).sum(axis=1) * scaled).sum(axis=0) / 2
    # Left level past its high side, a table of a text without signal lets the draws run away.
    inside -= _WALL * jnp.maximum(x - nearest, 0)[:, 0] ** 2
    # Were it to rise past the box without end, the posterior could be improper.
    return inside + jnp.minimum(quadratic(x), quadratic(nearest))


_at_many_pairs = compiled(jax.vmap(table_log_likelihood, (None, 0, None)), hastily=True)


def _grid(axes: Floats) -> Floats:
    """(documents, n * n, 2): every pair of each document's values."""
    pairs = np.broadcast_arrays(axes[:, :, None, 0], axes[:, None, :, 1])
    return np.stack(pairs, axis=-1).reshape(len(axes), -1, 2)


def _quadratic(x: Floats, shift: Floats, precision: Floats) -> Floats:
    return (x * (shift[:, None] - x @ precision / 2)).sum(axis=-1)


class Survey(NamedTuple):
    """The exact log-likelihood at the Chebyshev nodes of each document's box."""

    centre: Floats
    radius: Floats
    values: Floats

    def at(self, places: Floats) -> tuple[Floats, Floats]:
        """Pairs less the centre, and the interpolated values, on a grid over [-1, 1]."""
        basis = chebyshev.chebvander(places, len(self.values[0]) - 1)
        values = basis @ _series(self.values) @ basis.T
        return _grid(places[:, None] * self.radius[:, None]), values.reshape(len(values), -1)


def _series(values: Floats) -> Floats:
    """The Chebyshev series through (..., n, n) values at the nodes."""
    nodes = values.shape[-1]
    inverse = np.linalg.inv(chebyshev.chebvander(chebyshev.chebpts1(nodes), nodes - 1))
    return np.asarray(inverse @ values @ inverse.T)


def _nodes(centre: Floats, radius: Floats, nodes: int) -> Floats:
    """(documents, nodes, 2)"""
    return np.asarray(centre[:, None] + radius[:, None] * chebyshev.chebpts1(nodes)[:, None])


def _boxes(start: Start, documents: int) -> tuple[Floats, Floats]:
    """Their centres and radii."""
    low = np.clip(start.low, LIMITS[0], LIMITS[1] - 1e-3) * np.ones((documents, 1))
    high = np.clip(start.high, low + 1e-3, LIMITS[1])
    return (high + low) / 2, (high - low) / 2


def _tilted(x: Floats, values: Floats, prior: Normal) -> Floats:
    """The log posterior under a normal prior, up to a constant that makes its peak 0."""
    posterior = (
        values - (((x - prior.mean[..., None, :]) / prior.sd[..., None, :]) ** 2).sum(-1) / 2
    )
    return np.asarray(posterior - posterior.max(axis=1, keepdims=True))


def _pooled(x: Floats, values: Floats, prior: Normal) -> Normal:
    """The normal from which these documents' pairs seem drawn, by EM. It errs on the wide side."""
    found, share = prior, len(x) / (len(x) + _PRIOR_DOCUMENTS)
    for _ in range(_POOLING_STEPS if len(x) > _PRIOR_DOCUMENTS else 0):
        weights = softmax(_tilted(x, values, found), axis=1) / len(x)
        mean = np.tensordot(weights, x)
        variance = share * np.tensordot(weights, (x - mean) ** 2) + (1 - share) * prior.sd**2
        found = Normal(mean, np.sqrt(variance))
    return Normal(found.mean, _WIDER * found.sd)


def locate(likelihood: Likelihood, start: Start, progress: Progress) -> Start:
    """Zoom in on boxes that hold each document's posterior, until they settle.

    Nothing is interpolated here: over a wide box, a polynomial has peaks of its own.
    """
    prior = start.pairs
    for _ in range(_MOST_ZOOMS):
        centre, radius = _boxes(start, len(likelihood.text))
        axes = centre[:, None] + radius[:, None] * _COARSE[:, None]
        x = _grid(axes)
        values = likelihood.on_grids(axes, start.choice, progress).reshape(len(x), -1)
        pairs = _pooled(x, values, prior)
        near, step = _tilted(x, values, pairs)[..., None] > -_NEAR, radius * np.diff(_COARSE)[0]
        low = np.where(near, x, np.inf).min(axis=1) - step
        high = np.where(near, x, -np.inf).max(axis=1) + step
        start = start._replace(low=low, high=high, pairs=pairs)
        if (np.abs((high + low) / 2 - centre) < radius / 2).all() and (high - low > radius).all():
            break
    return start


def _series_at(series: Floats, places: Floats) -> Floats:
    """(..., documents, terms), at places (..., documents, 2)."""
    rows, columns = (chebyshev.chebvander(places[..., k], series.shape[k - 2] - 1) for k in (0, 1))
    return np.asarray(np.einsum("dkij,...di,...dj->...dk", series, rows, columns))


def _shortened(series: Floats, shape: tuple[int, int], weights: Floats) -> Floats:
    """The nearest series of this shape, by least squares with `weights` on the fine grid."""
    long = chebyshev.chebvander(_FINE, series.shape[-1] - 1)
    short = np.kron(long[:, : shape[0]], long[:, : shape[1]])
    weighted = short.T * weights[:, None]
    values = (long @ series @ long.T).reshape(*series.shape[:2], len(short))
    fitted = np.linalg.solve(weighted @ short, weighted @ values.mT)
    return fitted.mT.reshape(*series.shape[:2], *shape)


def _shared_terms(
    likelihood: Likelihood, surveyed: Survey, posterior: Floats, middle: Floats, choice: Floats
) -> list[Floats]:
    """The fields of `Tables` from `choice` on. They multiply small changes, so short series will
    do, and shorter in the first parameter, of which they are nearly a quadratic."""
    centre, radius, nodes = surveyed.centre, surveyed.radius, surveyed.values.shape[-1] // 2
    found = likelihood.derivatives(_nodes(centre, radius, nodes), choice)
    log_scales = _series(np.log(found[:, 1] + _FLAT) / 2)[..., :2, : nodes // 2]
    at_nodes = chebyshev.chebvander(chebyshev.chebpts1(nodes), nodes - 1)
    scales = np.exp(at_nodes[:, :2] @ log_scales @ at_nodes[:, : nodes // 2].T)
    shape = 3 * nodes // 8, 3 * nodes // 4
    slopes = _shortened(_series(found[:, 0] / scales), shape, np.exp(posterior / 2) + 1e-6)

    def scales_at(x: Floats) -> Floats:
        return np.exp(_series_at(log_scales, x / radius))

    def slopes_at(x: Floats) -> Floats:
        return _series_at(slopes, x / radius) * scales_at(x)

    there, step = scales_at(middle), 0.01 * np.eye(2)[:, None]
    correlation = likelihood.curvatures(centre + middle, choice) / there[:, None] / there[..., None]
    coupling = (slopes_at(middle + step) - slopes_at(middle - step)).swapaxes(0, 1) / 0.02
    by_term = (np.moveaxis(part, 0, -1).copy() for part in (log_scales, slopes, correlation))
    return [choice, *by_term, coupling]


def tables_of(likelihood: Likelihood, start: Start, nodes: int, progress: Progress) -> Tables:
    """The quadratic is fitted by least squares where the start's normal puts each posterior."""
    centre, radius = _boxes(start, len(likelihood.text))
    exact = likelihood.on_grids(_nodes(centre, radius, nodes), start.choice, progress)
    surveyed = Survey(centre, radius, exact)
    x, values = surveyed.at(_FINE)
    posterior = _tilted(x + surveyed.centre[:, None], values, start.pairs)
    u, v = np.moveaxis(x / surveyed.radius[:, None], -1, 0)
    terms = np.stack([np.ones_like(u), u, v, -u * u / 2, -u * v, -v * v / 2], axis=-1)
    weights = softmax(posterior, axis=1) + 1e-12
    weighted = np.swapaxes(terms * weights[..., None], 1, 2)
    centred = values - (weights * values).sum(axis=1, keepdims=True)
    fitted = np.linalg.solve(weighted @ terms, weighted @ centred[..., None])[..., 0]
    scales = surveyed.radius[:, :, None] * surveyed.radius[:, None]
    raw = fitted[:, [3, 4, 4, 5]].reshape(-1, 2, 2) / scales
    curvatures, axes = np.linalg.eigh(raw)
    precision = (axes * np.maximum(curvatures, 0)[:, None]) @ np.swapaxes(axes, 1, 2)
    middle = (weights[..., None] * x).sum(axis=1)
    shift = fitted[:, 1:3] / surveyed.radius + ((precision - raw) @ middle[..., None])[..., 0]
    quadratic = _quadratic(surveyed.at(chebyshev.chebpts1(nodes))[0], shift, precision)
    series = np.moveaxis(_series(exact - quadratic.reshape(exact.shape)), 0, -1).copy()
    shared = _shared_terms(likelihood, surveyed, posterior, middle, start.choice)
    return Tables(centre, radius, shift, precision, series, *shared)


def outer_draws(draws: Floats) -> Floats:
    """(6, documents, 2): for each parameter, the draws in its far tails and its middle."""
    ranks = np.round(np.array([_TAIL, 0.5, 1 - _TAIL]) * (len(draws) - 1)).astype(int)
    chosen = np.concatenate(np.moveaxis(draws.argpartition(ranks, axis=0)[ranks], -1, 0))
    return np.take_along_axis(draws, chosen[..., None], axis=0)


def table_error(likelihood: Likelihood, tables: Tables, pairs: Floats) -> Floats:
    """(documents,): the largest gap in nats to the exact density, at (points, documents, 2)."""
    with jax.enable_x64(True):
        tabulated = np.asarray(_at_many_pairs(tables, pairs, tables.choice))
    exact = likelihood.on_grids(pairs.swapaxes(0, 1), tables.choice).diagonal(0, 1, 2)
    return np.asarray(np.abs(tabulated.T - exact).max(axis=1))
