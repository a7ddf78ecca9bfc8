"""The family in which reanalysis makes some trials slow, and does not shift all of them.

    response ~ (1 - share) LogNormal(mu, sigma) + share LogNormal(mu + slow_shift, slow_sigma)
    1 - share = (1 - slow_share) * product, over the lags, of (1 - ceiling * p_reanalysis)

Without the term `reanalysis`, the share is `slow_share` in every trial.
"""

from typing import Any, NamedTuple

import numpy as np

from .family import Family, Values
from .networks.reanalysis import TERM
from .parameters import Default


class Kind(NamedTuple):
    """The usual trials or the slow ones: their share, and the mean and SD of their logs."""

    share: Any
    location: Any
    scale: Any

    def part_of_mean(self, xp: Any = np) -> Any:
        return self.share * xp.exp(self.location + self.scale**2 / 2)


def mixture_log_density(y: Any, usual: Kind, slow: Kind, xp: Any = np) -> Any:
    logs = xp.log(y)
    a, b = (((logs - kind.location) / kind.scale) ** 2 / 2 for kind in (usual, slow))
    # Taking out the larger of the two exponentials leaves one to work out, and it cannot overflow.
    is_usual, ratio = a < b, xp.exp(-xp.abs(a - b))
    rest = usual.share / usual.scale * xp.where(is_usual, 1, ratio)
    rest += slow.share / slow.scale * xp.where(is_usual, ratio, 1)
    return xp.log(rest) - xp.minimum(a, b) - logs - np.log(2 * np.pi) / 2


class LogNormalMixture(Family):
    logged = True
    takes = (TERM,)

    def parameters(self) -> dict[str, Default]:
        ceiling = Default("Beta(1, 2)", "unit", "the share of trials that a reanalysis makes slow")
        return super().parameters() | {
            "slow_share": Default("Beta(2, 10)", "unit", "of slow trials, without reanalysis"),
            "slow_shift": Default("LogNormal(0, 0.5)", "positive", "in SDs of the log response"),
            "slow_sigma": Default("LogNormal(0, 0.5)", "positive", "the slow trials' sigma"),
            **{f"{name}_ceiling": ceiling for name in self.taken},
        }

    def share(self, values: Values) -> Any:
        usual = 1 - values["slow_share"]
        for name in self.taken:
            usual = usual * (1 - values[f"{name}_ceiling"] * values[name])
        return 1 - usual

    def _kinds(self, mu: Any, values: Values) -> tuple[Kind, Kind]:
        share, sd = self.share(values), self.scale.sd
        slow = Kind(share, mu + sd * values["slow_shift"], sd * values["slow_sigma"])
        return Kind(1 - share, mu, sd * values["sigma"]), slow

    def distribution(self, mu: Any, values: Values) -> Any:
        from .two_lognormals import TwoLogNormals

        return TwoLogNormals(*self._kinds(mu, values))

    def log_density(self, y: Any, mu: Any, values: Values) -> Any:
        return mixture_log_density(y, *self._kinds(mu, values))

    def simulate(self, generator: np.random.Generator, mu: Any, values: Values) -> Any:
        usual, slow = self._kinds(mu, values)
        is_slow, z = generator.random(mu.shape) < slow.share, generator.standard_normal(mu.shape)
        return np.exp(np.where(is_slow, *(k.location + k.scale * z for k in (slow, usual))))

    def mean(self, mu: Any, values: Values) -> Any:
        return sum(kind.part_of_mean() for kind in self._kinds(mu, values))
