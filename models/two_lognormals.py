"""A mixture of two log-normals. NumPyro's general mixture takes twice as long for a gradient."""

from typing import Any

import jax
import jax.numpy as jnp
import numpyro.distributions as dist

from .slow_trials import Kind, mixture_log_density


class TwoLogNormals(dist.Distribution):
    support = dist.constraints.positive
    pytree_data_fields = ("usual", "slow")

    def __init__(self, usual: Kind, slow: Kind) -> None:
        self.usual, self.slow = usual, slow
        super().__init__(jnp.broadcast_shapes(*map(jnp.shape, (*usual, *slow))))

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        (choice, noise), shape = jax.random.split(key), (*sample_shape, *self.batch_shape)
        is_slow, z = (
            jax.random.bernoulli(choice, self.slow.share, shape),
            jax.random.normal(noise, shape),
        )
        slow, usual = (kind.location + kind.scale * z for kind in (self.slow, self.usual))
        return jnp.exp(jnp.where(is_slow, slow, usual))

    def log_prob(self, value: Any) -> jax.Array:
        return jnp.asarray(mixture_log_density(value, self.usual, self.slow, jnp))

    @property
    def mean(self) -> jax.Array:
        return jnp.asarray(self.usual.part_of_mean(jnp) + self.slow.part_of_mean(jnp))
