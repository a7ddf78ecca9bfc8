"""The trials as a grid, whose columns are runs that share a level of the largest factor.

Whatever is the same down each column is kept once, and broadcasts. Sums over a level are then
mostly sums down columns, which take a tenth of the time of adding trial by trial.
"""

from typing import Any, NamedTuple

import numpy as np

from ...data.arrays import Indices
from ...data.trials.design import Design

_COLUMN_COST = 8
"""In trials: roughly the work that a column takes, whatever its height."""


class Grid(NamedTuple):
    trials: Any
    """(height, columns). A run that ends early repeats its last trial."""
    is_trial: Any
    """0 at those repeats, and 1 elsewhere."""

    def _placed(self, values: Any) -> Any:
        placed = values[..., self.trials]
        return placed[..., 0, :] if (placed == placed[..., :1, :]).all() else placed

    def design(self, design: Design) -> Design:
        def indices(by_name: dict[str, Any]) -> dict[str, Any]:
            # Unsigned ones need no check for being negative.
            return {name: self._placed(x).astype(np.uint32) for name, x in by_name.items()}

        slopes = {name: list(map(self._placed, rows)) for name, rows in design.slopes.items()}
        moderators = list(map(self._placed, design.moderators))
        covariates = self._placed(design.covariates)
        return Design(covariates, moderators, slopes, indices(design.levels), indices(design.cells))


def _grid_of_runs(runs: Indices) -> tuple[float, Grid]:
    """With the height that costs least, and that cost."""
    lengths = np.bincount(runs)
    lengths = lengths[lengths > 0]
    heights = np.arange(1, min(int(lengths.max()), 256) + 1)
    costs = [np.ceil(lengths / height).sum() * (height + _COLUMN_COST) for height in heights]
    height, ends = heights[np.argmin(costs)], np.cumsum(lengths)
    place = np.arange(len(runs)) - np.repeat(ends - lengths, lengths)
    firsts = np.flatnonzero(place % height == 0)
    places, lasts = firsts + np.arange(height)[:, None], np.append(firsts[1:], len(runs)) - 1
    order = np.argsort(runs, kind="stable")
    return min(costs), Grid(order[np.minimum(places, lasts)], 1.0 * (places <= lasts))


def grid_of(design: Design, factor: str | None) -> Grid:
    """Runs share their cells too, if that leaves them long enough."""
    levels = design.levels[factor] if factor else np.zeros(design.covariates.shape[1], int)
    finer = levels
    for cells in design.cells.values():
        finer = np.unique(finer * (cells.max() + 1) + cells, return_inverse=True)[1]
    (cost, grid), (finer_cost, finer_grid) = map(_grid_of_runs, (levels, finer))
    return finer_grid if finer_cost < 2 * cost else grid
