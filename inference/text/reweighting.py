"""From the tables' posterior to the exact one, for the model of words.

The tables take the shared coefficients to second order, which a long text makes nearly exact.
Where it is not, the exact likelihood at each draw gives importance weights.
"""

from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from scipy.special import softmax

from ...data.arrays import Floats, Indices
from ...data.progress import Progress
from ..mcmc.compiling import compiled
from ..mcmc.sampler import Chains
from .laplace import Quadratic
from .likelihood import Likelihood
from .tables import Tables, table_log_likelihood

NEGLIGIBLE, HOPELESS = 0.45, 1.0
"""SDs over draws, in nats, of the error in the whole text's log-likelihood."""
_DRAWS_A_STEP = 25
_WEIGHTLESS = 3  # nats below the median, where a draw keeps a twentieth of its weight


def gap_spread(gaps: Floats) -> float:
    """Their SD. A draw with a very low gap is merely dropped, so how low it is does not count."""
    return float(np.maximum(gaps, np.median(gaps) - _WEIGHTLESS).std())


@compiled
def _gaps(draws: Any, tables: Tables, quadratic: Any, exact: Any) -> Any:
    def gap(draw: Any) -> Any:
        pairs, choice, repeat = draw
        choosing = exact["direct"].log_likelihood(pairs.astype("f4"), choice.astype("f4"))
        choosing -= table_log_likelihood(tables, pairs, choice)
        repeating = exact["repeats"].log_likelihood(repeat) - quadratic.log_likelihood(repeat)
        return choosing.sum() + repeating

    return jax.lax.map(gap, draws)


@dataclass
class Gaps:
    """The exact log-likelihood less the tables', at the draws of some chains."""

    likelihood: Likelihood
    tables: Tables
    repeats: Quadratic | None
    chains: Chains
    pairs: Floats
    progress: Progress

    def __post_init__(self) -> None:
        shared = (np.concatenate(self.chains.values[name]) for name in ("choice", "repeat"))
        self._draws = self.pairs, *shared
        with jax.enable_x64(True):
            self._both = jax.device_put((self.tables, self.repeats, self.likelihood.untabulated()))
        checked = np.linspace(0, len(self.pairs), _DRAWS_A_STEP).astype(int)
        self.spread = gap_spread(self._at(checked))

    def _at(self, chosen: Indices) -> Floats:
        self.progress("Checking the tables", chosen[0], len(self.pairs))
        with jax.enable_x64(True):
            draws = [x.take(chosen, 0, mode="clip") for x in self._draws]
            return np.asarray(_gaps(draws, *self._both))

    def corrected(self) -> Chains:
        """Resampled within each chain and in order, so that the diagnostics show what it costs."""
        chains, count = self.chains, len(self.pairs)
        if self.spread <= NEGLIGIBLE:
            return chains
        steps = range(0, count, _DRAWS_A_STEP)
        found = np.concatenate([self._at(first + np.arange(_DRAWS_A_STEP)) for first in steps])
        weights = softmax(found[:count].reshape(chains.stats["energy"].shape), axis=1)
        tickets = (np.arange(weights.shape[1]) + 0.5) / weights.shape[1]
        kept = np.array([chain.cumsum().searchsorted(tickets) for chain in weights])
        rows = np.arange(len(kept))[:, None]
        return chains._replace(values={name: x[rows, kept] for name, x in chains.values.items()})
