"""The density of all a subject's or item's trials, with its own varying terms integrated out.

Those terms were estimated from the very trials to be predicted. Integrated over their population
distribution, they leave a likelihood that importance sampling can take out of the posterior.
Varying terms are whitened here: each has a standard normal prior, and its design `x` carries the
Cholesky factor.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from scipy import sparse, stats
from scipy.special import logsumexp

from ...data.arrays import Floats, Indices
from ...data.errors import LexpectError
from ..behaviour.predictions import Predictor
from .fits import settings_of

_QUADRATIC = ("normal", "lognormal", "shifted-lognormal")
"""The families whose log density is quadratic in mu, so that the integrals are exact."""
MOST_DRAWS = 1000
_CELLS, _MOST_TERMS = 1_000_000, 60
_NEWTON_STEPS, _SAMPLES = 20, 32
Density = Callable[[Floats], Floats]
"""From mu, (..., draws, trials), to each trial's log density."""


class _Terms(NamedTuple):
    """One factor's varying terms, on some trials."""

    levels: Indices
    x: Floats
    """(draws, trials, terms)."""
    added: Floats
    """(draws, trials): what the posterior's draws of them add to mu."""

    def on(self, trials: Any) -> _Terms:
        return _Terms(self.levels[trials], self.x[:, trials], self.added[:, trials])


def _derivatives(density: Density, mu: Floats, step: float) -> tuple[Floats, Floats, Floats]:
    """The log density, its slope, and its curvature where that is downward."""
    below, at, above = density(mu + step * np.array([-1, 0, 1])[:, None, None])
    return at, (above - below) / (2 * step), (2 * at - above - below).clip(0) / step**2


def _sum_by(levels: Indices, values: Floats, size: int) -> Floats:
    """From (draws, trials, ...) to (draws, levels, ...)."""
    trials = np.arange(len(levels))
    adder = sparse.csr_array((np.ones(len(levels)), (levels, trials)), (size, len(levels)))
    sums = adder @ values.swapaxes(0, 1).reshape(len(levels), -1)
    return np.asarray(sums.reshape(size, len(values), *values.shape[2:]).swapaxes(0, 1))


def _information(terms: _Terms, others: Floats, slope: Floats, curve: Floats, size: int) -> Floats:
    """Each level's sum of x [curve x', curve others', slope]: (draws, levels, terms, _)."""
    right = np.concatenate(
        [curve[..., None] * np.concatenate([terms.x, others], -1), slope[..., None]], -1
    )
    return _sum_by(terms.levels, terms.x[..., None] * right[..., None, :], size)


def _eliminated(information: Floats) -> tuple[Floats, Floats]:
    """Integrate out the terms whose rows these are, [P - I, B]: gives -log|P| / 2 and B' P^-1 B."""
    size = information.shape[-2]
    precision, rest = information[..., :size] + np.eye(size), information[..., size:]
    return -np.linalg.slogdet(precision)[1] / 2, rest.mT @ np.linalg.solve(precision, rest)


def _own_information(own: Floats, slope: Floats, curve: Floats) -> Floats:
    return own.mT @ np.concatenate([curve[..., None] * own, slope[..., None]], -1)


def exact_integral(
    derivatives: tuple[Floats, Floats, Floats], own: Floats, wide: _Terms, elsewhere: Floats
) -> Floats:
    """Over `own` terms, and over the `wide` factor's given what `elsewhere` says of each level."""
    at, slope, curve = derivatives
    size = wide.x.shape[-1]
    information = _information(wide, own, slope, curve, elsewhere.shape[1])
    information[..., [*range(size), -1]] += elsewhere
    (log_after, after), (log_before, before) = _eliminated(information), _eliminated(elsewhere)
    log_own, last = _eliminated(_own_information(own, slope, curve) - after.sum(axis=1)[:, :-1])
    by_level = log_after - log_before + (after[..., -1, -1] - before[..., 0, 0]) / 2
    return np.asarray(at.sum(axis=1) + by_level.sum(axis=1) + log_own + last[:, 0, 0] / 2)


def sampled_integral(
    density: Density, mu: Floats, own: Floats, step: float, generator: np.random.Generator
) -> Floats:
    """Over `own` terms, by importance sampling from a t distribution around their mode."""
    size = own.shape[-1]
    if not size:
        return np.asarray(density(mu).sum(axis=-1))

    def joint(terms: Floats) -> Floats:
        """From (draws, terms, samples) to (samples, draws)."""
        log_density = density(mu + np.moveaxis(own @ terms, -1, 0)).sum(axis=-1)
        return np.asarray(log_density - (terms**2 + np.log(2 * np.pi)).sum(axis=1).T / 2)

    mode, reach = np.zeros((len(mu), size, 1)), np.ones((len(mu), 1, 1))
    best = joint(mode)[0]
    for _ in range(_NEWTON_STEPS):
        _, slope, curve = _derivatives(density, mu + (own @ mode)[..., 0], step)
        information = _own_information(own, slope, curve)
        precision, gradient = information[..., :-1] + np.eye(size), information[..., -1:] - mode
        move = np.linalg.solve(precision, gradient)
        if (move * gradient).sum(axis=1).max() < 0.01:
            break
        tried = joint(mode + reach * move)[0]
        is_better = (tried > best)[:, None, None]
        mode, best = mode + is_better * reach * move, np.maximum(best, tried)
        reach = np.where(is_better, 1, reach / 3)
    proposal = stats.multivariate_t(np.zeros(size), df=4 + size, seed=generator)
    half = proposal.rvs(len(mu) * _SAMPLES // 2).reshape(len(mu), -1, size)
    points, cholesky = np.concatenate([half, -half], axis=1), np.linalg.cholesky(precision)
    log_proposal = proposal.logpdf(points.reshape(-1, size)).reshape(len(mu), -1).T
    log_proposal = log_proposal + np.log(np.diagonal(cholesky, 0, 1, 2)).sum(axis=1)
    samples = np.split(mode + np.linalg.solve(cholesky.mT, points.mT), _SAMPLES // 4, axis=-1)
    return np.asarray(
        logsumexp(np.concatenate([*map(joint, samples)]) - log_proposal, 0, 1 / _SAMPLES)
    )


class LeftOutUnits:
    """`units` gives each trial's unit, as a number."""

    def __init__(self, fit: xr.DataTree, units: Indices) -> None:
        settings, total = settings_of(fit), fit["sample_stats"]["energy"].size
        self._predictor, self._step = Predictor.of(fit), settings["scale"][1] / 100
        self._generator = np.random.default_rng(settings["seed"])
        self._draws = np.arange(0, total, -(-total // MOST_DRAWS))
        self._members = list(pd.Series(units).groupby(units).indices.values())
        varying = self._predictor.varying(self._draws[:1], np.arange(len(units)))
        spans = {f: pd.Series(units).groupby(levels) for f, (levels, *_) in varying.items()}
        self._is_own = {f: span.transform("nunique").to_numpy() == 1 for f, span in spans.items()}
        self._wide = None
        if settings["family"] in _QUADRATIC and varying:
            # An item moves the terms of all its readers: too many for importance sampling.
            self._wide = max(spans, key=lambda factor: spans[factor].nunique().sum())
            self._everywhere = self._informed(self._wide, varying[self._wide][2].shape[1])

    def _batches(self) -> Iterator[tuple[list[Indices], Indices, Floats, dict[str, _Terms]]]:
        """Some units, their trials, mu, and each factor's terms."""
        batch = np.cumsum([*map(len, self._members)]) * len(self._draws) // _CELLS
        for places in pd.Series(batch).groupby(batch).indices.values():
            members = [self._members[place] for place in places]
            trials, terms = np.concatenate(members), {}
            for name, (levels, z, values, cholesky) in self._predictor.varying(
                self._draws, trials
            ).items():
                terms[name] = _Terms(levels, z @ cholesky, (z * values[:, levels]).sum(axis=-1))
            yield members, trials, self._predictor.mu(self._draws, trials), terms

    def _density(self, trials: Indices, is_scored: Any = True) -> Density:
        return lambda mu: self._predictor.log_density(mu, self._draws, trials) * is_scored

    def _wide_information(self, trials: Indices, mu: Floats, wide: _Terms, size: int) -> Floats:
        _, slope, curve = _derivatives(self._density(trials), mu - wide.added, self._step)
        return _information(wide, wide.x[..., :0], slope, curve, size)

    def _informed(self, factor: str, size: int) -> Any:
        """What all the trials say of each of a factor's levels, given the other terms."""
        return sum(
            self._wide_information(trials, mu, terms[factor], size)
            for _, trials, mu, terms in self._batches()
        )

    def _own(self, trials: Indices, terms: dict[str, _Terms]) -> tuple[Any, Floats]:
        """What the levels that no other unit has add to mu, and their design."""
        added, columns = 0, [np.zeros((len(self._draws), len(trials), 0))]
        for factor in terms.keys() - {self._wide}:
            (levels, x, adds), is_own = terms[factor], self._is_own[factor][trials]
            own = np.unique(levels[is_own])
            if len(own) * x.shape[-1] > _MOST_TERMS:
                raise LexpectError(
                    f"A unit has {len(own):,} levels of {factor} to itself, too many to integrate "
                    f"out. Compare by {factor}, or by a column with smaller units."
                )
            added += adds * is_own
            columns += [x * (levels == level)[:, None] for level in own]
        return added, np.concatenate(columns, axis=-1)

    def _integral(
        self, trials: Indices, mu: Floats, terms: dict[str, _Terms], is_scored: Any
    ) -> Floats:
        density, (added, own) = self._density(trials, is_scored), self._own(trials, terms)
        if self._wide is None:
            return sampled_integral(density, mu - added, own, self._step, self._generator)
        levels, renumbered = np.unique(terms[self._wide].levels, return_inverse=True)
        wide = terms[self._wide]._replace(levels=renumbered)
        here = self._wide_information(trials, mu, wide, len(levels))
        derivatives = _derivatives(density, mu - added - wide.added, self._step)
        return exact_integral(derivatives, own, wide, self._everywhere[:, levels] - here)

    def log_densities(
        self, is_scored: NDArray[np.bool_]
    ) -> Iterator[tuple[Indices, Floats, Floats]]:
        """Each unit's trials, their log density at each draw, and that of the scored ones."""
        for members, _, mu, terms in self._batches():
            ends = np.cumsum([*map(len, members)])
            for trials, end in zip(members, ends, strict=True):
                part, scored = slice(end - len(trials), end), is_scored[trials]
                own = {factor: each.on(part) for factor, each in terms.items()}
                integral = partial(self._integral, trials, mu[:, part], own)
                whole = integral(True)
                yield trials, whole, whole if scored.all() else integral(scored)
