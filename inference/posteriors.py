"""The fast path: an ambiguity's network, compiled for batches of words."""

from collections.abc import Sequence

import numpy as np

from ..data.arrays import Floats
from ..models.ambiguities import Ambiguity, State
from ..models.networks import Layout, declare_network, varying_tables
from ..models.noisy_and import YES
from ..models.settings import Settings
from ..models.supports import Supports
from .contraction import Contraction

_CHUNK = 1024  # rows whose tables fit in the processor's cache


class CompiledNetwork:
    """Given `Reading`, `Supported` equals that reading's node, so the posterior of a reading is
    in proportion to the probability that its node is true."""

    def __init__(self, ambiguity: Ambiguity, states: Sequence[State], settings: Settings) -> None:
        self.layout = Layout.of(ambiguity, states)
        flat = Supports(*np.full((4, len(states)), 1 / len(states)))
        network = declare_network(self.layout, flat, settings)
        varying = varying_tables(self.layout, flat).keys()
        self._contractions = {
            name: Contraction(network, name, YES, f"Frame_{name}", varying)
            for name in ambiguity.names
        }

    def state_weights(self, supports: Supports) -> Floats:
        """[state, row]: P(the state's reading is true, and its Frame is the state)."""
        weights = np.empty_like(supports.prior)
        for start in range(0, weights.shape[1], _CHUNK):
            rows = slice(start, start + _CHUNK)
            tables = varying_tables(self.layout, Supports(*(part[:, rows] for part in supports)))
            for name, members in self.layout.members.items():
                weights[members, rows] = self._contractions[name](tables)
        return weights

    def source_by_source(self, supports: Supports) -> list[Floats]:
        """State weights with syntactic support alone, with lexical too, and with all three."""
        silent = np.ones_like(supports.prior)
        stages = (
            supports._replace(lexical=silent, thematic=silent),
            supports._replace(thematic=silent),
        )
        return [self.state_weights(stage) for stage in (*stages, supports)]

    def by_reading(self, weights: Floats) -> Floats:
        """[reading, row], from [state, row]."""
        return np.array([weights[members].sum(axis=0) for members in self.layout.members.values()])

    def log2_ratio(self, weights: Floats) -> Floats:
        first, second, _ = self.by_reading(weights)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.log2(first / second))
