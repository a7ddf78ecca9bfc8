"""Each document's log-likelihood as a Chebyshev table in its two parameters.

A pair is always (log prior_weight, logit update_weight).
"""

import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numba
import numpy as np
from jax import Array
from numpy.polynomial import chebyshev
from scipy.special import expit, softmax

from ..data.arrays import Floats
from ..data.progress import Progress, silent
from ..data.text_sample import TextSample
from ..data.workers import local_workers

LIMITS = np.array([[-12.0, -25.0], [25.0, 16.0]])
"""The lowest and the highest pair that a table may cover."""
_WIDEST = np.array([[0.0, -11.0], [14.0, 3.0]])
_TINY = 1e-140
_FINE = np.linspace(-1, 1, 49)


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
    """(documents, nodes, nodes)"""


@numba.njit(cache=True, nogil=True, fastmath=True)
def _urn_log_probability(prior, vectors, words, contexts, bounds, totals, updates):  # type: ignore[no-untyped-def]
    """(totals, updates): the Dirichlet-multinomial as draws from a Pólya urn.

    Each draw's probability is one factor of a running product, which spares a log-gamma a count.
    """
    m = np.empty((len(prior), len(updates)))
    for context in range(len(prior)):
        m[context] = prior[context]
    longest = (bounds[1:] - bounds[:-1]).max() if len(words) else 0
    inverse = 1 / (totals.reshape(1, -1) + np.arange(longest).reshape(-1, 1))
    size = len(totals) * len(updates)
    product, rescaled, factors = np.ones(size), np.zeros(size), np.empty(size)
    orders = 0.0
    for word in range(len(words)):
        repeats = 0
        for draw in range(bounds[word + 1] - bounds[word]):
            place = bounds[word] + draw
            repeats = repeats + 1 if draw and contexts[place] == contexts[place - 1] else 0
            orders += math.log((draw + 1) / (repeats + 1))
            for total in range(len(totals)):
                slope = totals[total] * inverse[draw, total]
                base = repeats * inverse[draw, total]
                for update in range(len(updates)):
                    factors[total * len(updates) + update] = (
                        base + slope * m[contexts[place], update]
                    )
            for node in range(size):
                value = product[node] * factors[node]
                rescaled[node] += 1.0 if value < _TINY else 0.0
                product[node] = value / _TINY if value < _TINY else value
        for context in range(len(prior)):
            p = vectors[words[word], context]
            for update in range(len(updates)):
                moved = m[context, update] + updates[update] * (p - m[context, update])
                m[context, update] = max(moved, 1e-100)
    return (np.log(product) + rescaled * math.log(_TINY) + orders).reshape(len(totals), -1)


def exact_log_likelihood(text: TextSample, axes: Floats, progress: Progress = silent) -> Floats:
    """(documents, n, n), on the grid of each document's n values of both parameters.

    `axes` is (documents, n, 2).
    """

    def one(document: int) -> Floats:
        first, end = text.starts[document : document + 2]
        progress("Tabulating documents", document + 1, len(text))
        return _urn_log_probability(
            text.prior,
            text.vectors,
            text.words[first:end],
            text.contexts,
            text.bounds[first : end + 1],
            np.exp(axes[document, :, 0]),
            expit(axes[document, :, 1]),
        )

    with local_workers(None) as workers:
        return np.array(list(workers.executor.map(one, range(len(text)))))


def _sum_series(series: Array, places: Array) -> Array:
    basis = [jnp.ones_like(places), places]
    while len(basis) < series.shape[-1]:
        basis.append(2 * places * basis[-1] - basis[-2])
    first, second = jnp.stack(basis, axis=-1).swapaxes(0, 1)
    return ((series * second[:, None]).sum(axis=-1) * first).sum(axis=-1)


def table_log_likelihood(tables: Tables, pairs: Any) -> Array:
    """(documents,), for (documents, 2) pairs."""

    def quadratic(x: Array) -> Array:
        return (x * (tables.shift - (tables.precision * x[:, None]).sum(-1) / 2)).sum(-1)

    x = pairs - tables.centre
    nearest = jnp.clip(x, -tables.radius, tables.radius)
    # Were it to rise past the box without end, the posterior could be improper.
    return _sum_series(tables.series, nearest / tables.radius) + jnp.minimum(
        quadratic(x), quadratic(nearest)
    )


_at_many_pairs = jax.jit(jax.vmap(table_log_likelihood, (None, 1), 1))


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
        basis = chebyshev.chebvander(places, len(self.values[0]) - 1) @ self.to_series()
        values = basis @ self.values @ basis.T
        return _grid(places[:, None] * self.radius[:, None]), values.reshape(len(values), -1)

    def to_series(self) -> Floats:
        nodes = self.values.shape[-1]
        return np.linalg.inv(chebyshev.chebvander(chebyshev.chebpts1(nodes), nodes - 1))


def survey(text: TextSample, low: Any, high: Any, nodes: int, progress: Progress) -> Survey:
    low = np.broadcast_to(np.clip(low, LIMITS[0], LIMITS[1] - 1e-3), (len(text), 2))
    high = np.clip(high, low + 1e-3, LIMITS[1])
    centre, radius = (high + low) / 2, (high - low) / 2
    axes = centre[:, None] + radius[:, None] * chebyshev.chebpts1(nodes)[:, None]
    return Survey(centre, radius, exact_log_likelihood(text, axes, progress))


def _tilted(surveyed: Survey, mean: Floats, sd: Floats) -> tuple[Floats, Floats, Floats]:
    """A fine grid, the log-likelihood on it, and the log posterior under a normal prior."""
    x, values = surveyed.at(_FINE)
    prior = -(((x + (surveyed.centre - mean)[:, None]) / sd[..., None, :]) ** 2).sum(axis=-1) / 2
    posterior = values + prior
    return x, values, posterior - posterior.max(axis=1, keepdims=True)


def locate(text: TextSample, mean: Floats, sd: Floats, progress: Progress) -> tuple[Floats, Floats]:
    """Boxes that hold each document's posterior under a normal prior, found by zooming in."""
    low, high = np.minimum(_WIDEST[0], mean - sd), np.maximum(_WIDEST[1], mean + sd)
    for _ in range(3):
        surveyed = survey(text, low, high, 8, progress)
        x, _, posterior = _tilted(surveyed, mean, sd)
        # The coarser the table, the less its peak can be trusted.
        error = np.abs(surveyed.to_series()[-1] @ surveyed.values @ surveyed.to_series().T).sum(1)
        near = (posterior > -18 - 2 * error[:, None])[..., None]
        margin = surveyed.radius * (_FINE[1] - _FINE[0]) * 2
        low = surveyed.centre + np.where(near, x, np.inf).min(axis=1) - margin
        high = surveyed.centre + np.where(near, x, -np.inf).max(axis=1) + margin
    return low, high


def tables_of(surveyed: Survey, mean: Floats, sd: Floats) -> Tables:
    """Fit the quadratic by least squares where a normal prior puts each posterior."""
    x, values, posterior = _tilted(surveyed, mean, sd)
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
    nodes = chebyshev.chebpts1(surveyed.values.shape[-1])
    quadratic = _quadratic(surveyed.at(nodes)[0], shift, precision)
    rest = surveyed.values - quadratic.reshape(surveyed.values.shape)
    series = surveyed.to_series() @ rest @ surveyed.to_series().T
    return Tables(surveyed.centre, surveyed.radius, shift, precision, series)


def table_error(text: TextSample, tables: Tables, draws: Floats) -> Floats:
    """(documents,): the largest gap in nats to the exact density, on a grid through the draws.

    `draws` is (draws, documents, 2). The grid takes in the extreme draws of both parameters.
    """
    axes = np.swapaxes(np.quantile(draws, [0, 0.3, 0.7, 1], axis=0), 0, 1)
    with jax.enable_x64(True):
        tabulated = np.asarray(_at_many_pairs(tables, _grid(axes)))
    exact = exact_log_likelihood(text, axes).reshape(len(text), -1)
    return np.abs(tabulated - exact).max(axis=1)
