"""A quick first estimate of a choice model's coefficients, around which the sampler works."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import numpyro
from jax import Array
from numpyro.distributions import Distribution
from scipy.special import log_softmax

from ...data.arrays import Floats
from ..mcmc.sampler import free

_MOST_STEPS, _CLOSE_NATS = 50, 0.01


class Normal(NamedTuple):
    mean: Floats
    sd: Floats


class Frame(NamedTuple):
    """Coefficients as centre + root @ z, such that z has a scale near 1."""

    centre: Any
    root: Any

    def sample(self, name: str, prior: Distribution) -> Array:
        value = numpyro.deterministic(name, self.centre + self.root @ free(name, self.centre.shape))
        numpyro.factor(f"{name}_density", prior.log_prob(value))
        return value


class Quadratic(NamedTuple):
    """A log-likelihood to second order, less its value at the centre."""

    centre: Any
    slope: Any
    curvature: Any

    def log_likelihood(self, coefficients: Any) -> Any:
        change = coefficients - self.centre
        return change @ (self.slope - self.curvature @ change / 2)


class Mode(NamedTuple):
    likelihood: Quadratic
    covariance: Floats

    def frame(self, first: int = 0) -> Frame:
        """Of the coefficients from `first` on."""
        root = np.linalg.cholesky(self.covariance[first:, first:])
        return Frame(self.likelihood.centre[first:], root)


def information(terms: Any, p: Any) -> Floats:
    """The terms' covariance over candidates with probabilities p, summed over the choices."""
    spread = (terms - p[:, None] @ terms) * np.sqrt(p)[..., None]
    spread = spread.reshape(-1, terms.shape[-1])
    return np.asarray(spread.T @ spread, float)


def logit_mode(
    scores: Callable[[Floats], Any], slopes: Callable[[Floats], Any], chosen: Any, prior: Normal
) -> Mode:
    """Fisher scoring for P(candidate) in proportion to exp(scores(coefficients)).

    `slopes` gives the scores' derivatives, (choices, candidates, coefficients), and `chosen` counts
    how often each candidate won.
    """
    totals = chosen.sum(axis=1, keepdims=True)

    def at(point: Floats) -> tuple[float, Any]:
        log_p = log_softmax(scores(point), axis=1)
        penalty = (((point - prior.mean) / prior.sd) ** 2).sum() / 2
        return (chosen * log_p).sum(dtype=float) - penalty, np.exp(log_p)

    point = prior.mean
    density, p = at(point)
    for _ in range(_MOST_STEPS):
        terms = slopes(point)
        curvature = information(terms * np.sqrt(totals)[..., None], p)
        likelihood = Quadratic(point, np.tensordot(chosen - totals * p, terms), curvature)
        covariance = np.linalg.inv(curvature + np.diag(prior.sd**-2.0))
        slope = likelihood.slope - (point - prior.mean) / prior.sd**2
        step = covariance @ slope
        step /= max(1, np.abs(step / prior.sd).max())
        while slope @ step > _CLOSE_NATS and not (found := at(point + step))[0] > density:
            step /= 2
        if slope @ step <= _CLOSE_NATS:
            break
        point, (density, p) = point + step, found
    return Mode(likelihood, covariance)
