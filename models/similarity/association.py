"""How strongly two words go together: McDonald & Ramscar's log odds ratio."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.spaces.associates import distance_weights
from ...data.spaces.space import Space
from ..presets import check_preset


class Associated(NamedTuple):
    """The words seen near one word, strongest first."""

    ids: NDArray[Any]
    counts: Floats
    log_odds: Floats
    """Natural logarithm."""
    standard_error: Floats


def log_odds_ratio(
    together: Floats, word_total: float, context_totals: Floats, total: float
) -> tuple[Floats, Floats]:
    """For 2 x 2 tables with these margins, a half added to each cell; and its standard error."""
    apart = (word_total - together, context_totals - together)
    cells = np.maximum([together, *apart, total - together - sum(apart)], 0) + 0.5
    return np.log(cells[0] * cells[3] / (cells[1] * cells[2])), np.sqrt(np.sum(1 / cells, axis=0))


@dataclass(frozen=True, eq=False)
class Association:
    """The paper preset reads plain window counts; the default, the space's associates if any."""

    space: Space
    preset: str

    def __post_init__(self) -> None:
        check_preset(self.preset)

    def of(self, word: int, min_count: float) -> Associated:
        space = self.space
        ids: NDArray[Any]
        if space.associates and self.preset != "paper":
            scale = distance_weights(space.window)[0]  # so that an adjacent pair counts 1
            ids, weighted = next(space.associates.cells([word]))
            counts, own = weighted / scale, space.associates.totals[word] / scale
            margins, total = (
                space.associates.margins[ids] / scale,
                space.associates.totals.sum() / scale,
            )
        else:
            columns, plain = next(space.counts.cells([word]))
            ids, counts, own = space.context_ids[columns], plain.astype(float), plain.sum()
            margins, total = self._margins[columns], self._margins.sum()
        log_odds, error = log_odds_ratio(counts, own, margins, total)
        order = np.argsort(-log_odds, kind="stable")
        order = order[(counts[order] >= min_count) & (ids[order] != word) & (log_odds[order] > 0)]
        return Associated(ids[order], counts[order], log_odds[order], error[order])

    @cached_property
    def _margins(self) -> Any:
        return self.space.to_scipy().sum(axis=0)
