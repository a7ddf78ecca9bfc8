"""How far a ratio could be from its value, given the counts that it rests on."""

from collections.abc import Sequence
from itertools import groupby, product
from typing import TYPE_CHECKING

import numpy as np

from ...data.arrays import Floats
from ...models.networks.ambiguities import OTHER
from ...models.networks.supports import Supports
from .engine import Engine
from .evidence import Situation
from .network_inputs import Inputs

if TYPE_CHECKING:
    from .posteriors import CompiledNetwork


def ratio_intervals(
    engine: Engine,
    network: "CompiledNetwork",
    inputs: Inputs,
    situations: Sequence[Situation],
    ratio: Floats,
    mass: float,
) -> dict[str, Floats]:
    """Each row's credible interval, and its chances of being past the threshold either way.
    A row whose `ratio` is NaN gets none."""
    settings, supports, lm = engine.settings, inputs.supports, inputs.lm
    values, tail = np.full((4, len(situations)), np.nan), (1 - mass) / 2

    def case(row: int) -> tuple[Situation, bytes]:
        fixed = [supports.prior[:, row], supports.thematic[:, row].round(12)]
        return situations[row], np.array(fixed).tobytes() * int(inputs.has_verb[row])

    for (situation, _), alike in groupby(np.flatnonzero(~np.isnan(ratio)).tolist(), case):
        rows = list(alike)
        ratios = ratio[rows, None]  # before the verb nothing is drawn
        if situation.arguments is not None:
            is_normed = situation.role_origin != "counted"
            factors = engine.supports.draw_factors(
                situation.arguments, is_normed, settings.draws, settings.seed
            )
            own = Supports(*(part[:, rows] for part in supports))
            ratios = _drawn_ratios(network, own, None if lm is None else lm[:, rows], factors)
        values[:2, rows] = np.quantile(ratios, [tail, 1 - tail], axis=1, method="inverted_cdf")
        passes = ratios >= settings.threshold, ratios <= 1 / settings.threshold
        values[2:, rows] = np.mean(passes, axis=2)
    values[:, np.isnan(values[0])] = np.nan
    names = ("ratio_low", "ratio_high", "p_over_threshold", "p_under_threshold")
    return dict(zip(names, values, strict=True))


def _drawn_ratios(
    network: "CompiledNetwork",
    supports: Supports,
    lm: Floats | None,
    factors: tuple[Floats, Floats],
) -> Floats:
    """[row, draw], for rows that differ only in the words after the verb."""
    prior, _, lexical, thematic = (part[:, :1] for part in supports)
    lexical, thematic = lexical * factors[0], thematic * factors[1]
    lexical, thematic = lexical / lexical.max(axis=0), thematic / thematic.max(axis=0)
    # A state's weight is linear in each table that goes on changing, so their ends serve each row.
    changing = [supports.words] if lm is None else [supports.words, lm]
    first = second = np.zeros(())
    for ends in product((0.0, 1.0), repeat=len(changing)):
        words, *more = (np.full(lexical.shape, end) for end in ends)
        at_ends = Supports(*np.broadcast_arrays(prior, words, lexical, thematic))
        weights = network.state_weights(at_ends, more[0] if more else None, [OTHER])
        share = np.prod(
            [t if end else 1 - t for t, end in zip(changing, ends, strict=True)], axis=0
        )
        first, second = (
            total + share[states].T @ weights[states]
            for total, states in zip((first, second), network.layout.members.values(), strict=False)
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(first / second)
