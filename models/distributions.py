"""Three distributions that the model of behaviour needs and NumPyro lacks."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from jax import Array
from numpyro.distributions import biject_to, constraints, transforms

from .regression import correlation_matrix


class Independent(dist.Distribution):
    """Distributions on the real line, one for each place of a vector."""

    support = constraints.real_vector
    pytree_data_fields = ("parts",)

    def __init__(self, parts: list[dist.Distribution]) -> None:
        self.parts = parts
        super().__init__(event_shape=(len(parts),))

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Array:
        keys = zip(self.parts, jax.random.split(key, len(self.parts)), strict=True)
        return jnp.stack([part.sample(key, sample_shape) for part, key in keys], axis=-1)

    def log_prob(self, value: Any) -> Array:
        return jnp.asarray(sum(part.log_prob(value[..., k]) for k, part in enumerate(self.parts)))


class _Image(constraints.Constraint):
    """The values that a transform gives, which tells NUTS to sample what goes into it."""

    def __init__(self, transform: transforms.Transform, event_dim: int) -> None:
        self.transform, self._event_dim = transform, event_dim

    def __call__(self, x: Any) -> Any:
        return jnp.isfinite(x).all(axis=tuple(range(-self._event_dim, 0)))

    def feasible_like(self, prototype: Any) -> Any:
        return jnp.zeros_like(prototype)

    def tree_flatten(self) -> Any:
        return (self.transform,), (("transform",), {"_event_dim": self._event_dim})


biject_to.register(_Image, lambda image: image.transform)


class NonCentred(dist.TransformedDistribution):
    """A normal that NUTS samples as `loc + root @ z`, so that a small SD makes no funnel.

    As with Stan's offset and multiplier, the site itself holds the value and not z.
    """

    def __init__(self, loc: Any, root: Any) -> None:
        if jnp.ndim(root):
            standard = dist.Normal().expand(jnp.shape(loc)).to_event(1)
            super().__init__(standard, transforms.LowerCholeskyAffine(loc, root))
        else:
            super().__init__(
                dist.Normal().expand(jnp.shape(loc)), transforms.AffineTransform(loc, root)
            )

    @property
    def support(self) -> Any:
        return _Image(self.transforms[0], self.event_dim)


class _BelowDiagonal(transforms.ParameterFreeTransform):
    domain, codomain = constraints.corr_matrix, constraints.real_vector

    def __call__(self, x: Any) -> Any:
        return x[..., *np.tril_indices(x.shape[-1], -1)]

    def _inverse(self, y: Any) -> Any:
        size = self.inverse_shape(y.shape)[-1]
        return correlation_matrix(y, size, range(size), jnp)

    def log_abs_det_jacobian(self, x: Any, y: Any, intermediates: Any = None) -> Any:
        return jnp.zeros(y.shape[:-1])

    def forward_shape(self, shape: Any) -> Any:
        return (*shape[:-2], shape[-1] * (shape[-1] - 1) // 2)

    def inverse_shape(self, shape: Any) -> Any:
        size = int(np.ceil(np.sqrt(2 * shape[-1])))
        return (*shape[:-1], size, size)


class Correlations(dist.TransformedDistribution):
    """The LKJ distribution, over the pairs below the diagonal: the rest of a matrix is constant."""

    def __init__(self, size: int, concentration: float) -> None:
        matrices = dist.LKJ(size, concentration, validate_args=False)
        super().__init__(matrices, _BelowDiagonal(), validate_args=False)

    @property
    def support(self) -> Any:
        parts = [biject_to(constraints.corr_matrix), _BelowDiagonal()]
        return _Image(transforms.ComposeTransform(parts), 1)
