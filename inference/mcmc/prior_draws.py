"""Draws from the priors, and their density at the posterior's draws."""

from collections.abc import Mapping
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray
from numpyro.distributions import Distribution

from .compiling import compiled
from .sampler import Arrays

_DRAWS = 4000


def prior_draws(priors: Mapping[str, Distribution]) -> Arrays:
    def draw(key: Any) -> Any:
        keys = dict(zip(priors, jax.random.split(key, len(priors)), strict=True))
        return {name: prior.sample(keys[name], (_DRAWS,)) for name, prior in priors.items()}

    with jax.enable_x64(True):
        return jax.device_get(compiled(draw, hastily=True)(jax.random.key(0)))


def log_priors(priors: Mapping[str, Distribution], values: Arrays) -> Arrays:
    """The priors as stated, with no Jacobian, as power-scaling takes them."""

    def densities(values: Arrays) -> Any:
        return {name: prior.log_prob(values[name]) for name, prior in priors.items()}

    with jax.enable_x64(True):
        return jax.device_get(
            compiled(densities, hastily=True)({name: values[name] for name in priors})
        )


def normal_like(draws: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The mean and SD of a normal with the same middle, however heavy the draws' tails."""
    low, middle, high = np.quantile(draws, [0.16, 0.5, 0.84], axis=0)
    return middle, (high - low) / 2 + 1e-9
