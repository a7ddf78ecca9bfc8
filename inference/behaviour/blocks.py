"""Linear algebra on one small matrix for each level of a grouping factor.

Levels are the last axis, so that each step is arithmetic on long vectors. LAPACK, called once
for each level, takes many times as long.
"""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array


class Blocks(NamedTuple):
    """With u = root @ e and e ~ N(0, I), the precision of each level's e is `lower @ lower'`."""

    root: Array
    """(terms, terms)"""
    lower: list[Array]
    """Its columns, each (terms, levels)."""

    @classmethod
    def of(cls, root: Array, information: Array) -> Blocks:
        """`information` is (terms, terms, levels): the precision that the data give each u."""
        half = _mixed(root.T, information)
        rest = np.eye(len(root))[..., None] + _mixed(root.T, half.swapaxes(0, 1))
        columns: list[Any] = []
        for place in range(len(root)):
            columns.append(rest[:, place] / jnp.sqrt(rest[place, place]))
            rest -= columns[-1][:, None] * columns[-1]
        return cls(root, columns)

    def log_volume(self) -> Array:
        """The sum of the log determinants of `lower`."""
        return jnp.log(jnp.stack([column[k] for k, column in enumerate(self.lower)])).sum()

    def whitened(self, pull: Array) -> Array:
        """lower^-1 root' pull, for (terms, ..., levels)."""
        rest, solved = list(_mixed(self.root.T, pull)), list[Any]()
        for place, column in enumerate(self.lower):
            solved.append(rest[place] / column[place])
            rest = [row - entry * solved[-1] for row, entry in zip(rest, column, strict=True)]
        return jnp.stack(solved)

    def values(self, whitened: Array) -> Array:
        """root lower'^-1 whitened: the levels' u, as (terms, levels)."""
        solved: dict[int, Array] = {}
        for place, column in reversed(list(enumerate(self.lower))):
            known = sum(column[later] * value for later, value in solved.items())
            solved[place] = (whitened[place] - known) / column[place]
        return _mixed(self.root, jnp.stack(list(solved.values())[::-1]))


def _mixed(matrix: Array, rows: Array) -> Array:
    """matrix @ rows. XLA's own product is slow on so thin a matrix."""
    columns = matrix.T.reshape(*matrix.shape, *[1] * (rows.ndim - 1))
    return jnp.asarray(sum(column * row for column, row in zip(columns, rows, strict=True)))
