"""The families of the model of behaviour."""

from typing import Any

import numpy as np
from scipy.special import betaln, expit

from ..data.trials.design import Structure
from .family import Family, Values, distributions
from .parameters import Default
from .slow_trials import LogNormalMixture


class Normal(Family):
    """The response, or a function of it, is normal. That lets varying terms be integrated out."""

    def linked(self, y: Any, values: Values, xp: Any = np) -> tuple[Any, Any]:
        """What is normal, and the log of its derivative."""
        return y, xp.zeros_like(y)

    def distribution(self, mu: Any, values: Values) -> Any:
        return distributions().Normal(mu, self.scale.sd * values["sigma"])

    def log_density(self, y: Any, mu: Any, values: Values) -> Any:
        (linked, derivative), sd = self.linked(y, values), self.scale.sd * values["sigma"]
        return derivative - ((linked - mu) / sd) ** 2 / 2 - np.log(sd * np.sqrt(2 * np.pi))

    def simulate(self, generator: np.random.Generator, mu: Any, values: Values) -> Any:
        return mu + self.scale.sd * values["sigma"] * generator.standard_normal(mu.shape)

    def mean(self, mu: Any, values: Values) -> Any:
        return mu


class LogNormal(Normal):
    logged = True

    def linked(self, y: Any, values: Values, xp: Any = np) -> tuple[Any, Any]:
        logs = xp.log(y)
        return logs, -logs

    def distribution(self, mu: Any, values: Values) -> Any:
        return distributions().LogNormal(mu, self.scale.sd * values["sigma"])

    def simulate(self, generator: np.random.Generator, mu: Any, values: Values) -> Any:
        return np.exp(super().simulate(generator, mu, values))

    def mean(self, mu: Any, values: Values) -> Any:
        return np.exp(mu + (self.scale.sd * values["sigma"]) ** 2 / 2)


class ShiftedLogNormal(LogNormal):
    def parameters(self) -> dict[str, Default]:
        share = Default("Beta(1, 1)", "unit", "the shift over the smallest response")
        return super().parameters() | {"shift_share": share}

    def _shift(self, values: Values) -> Any:
        return values["shift_share"] * self.scale.smallest

    def linked(self, y: Any, values: Values, xp: Any = np) -> tuple[Any, Any]:
        return super().linked(y - self._shift(values), values, xp)

    def distribution(self, mu: Any, values: Values) -> Any:
        dist = distributions()
        shift = dist.transforms.AffineTransform(self._shift(values), 1.0, dist.constraints.positive)
        return dist.TransformedDistribution(super().distribution(mu, values), shift)

    def simulate(self, generator: np.random.Generator, mu: Any, values: Values) -> Any:
        return super().simulate(generator, mu, values) + self._shift(values)

    def mean(self, mu: Any, values: Values) -> Any:
        return super().mean(mu, values) + self._shift(values)

    def slope_at_mean(self, mean: float, values: Values) -> Any:
        return mean - self._shift(values)

    def in_units(self, values: Values) -> Values:
        return super().in_units(values) | {"shift": self._shift(values)}


class StudentT(Family):
    """On the log scale it has no mean, so `mean` gives the median."""

    logged = None

    def parameters(self) -> dict[str, Default]:
        nu = Default(
            "Gamma(2, 0.1)", "positive", "degrees of freedom; the fewer, the more outliers"
        )
        return super().parameters() | {"nu": nu}

    def distribution(self, mu: Any, values: Values) -> Any:
        dist = distributions()
        linked = dist.StudentT(values["nu"], mu, self.scale.sd * values["sigma"])
        exp = [dist.transforms.ExpTransform()]
        return dist.TransformedDistribution(linked, exp) if self.on_log_scale else linked

    def log_density(self, y: Any, mu: Any, values: Values) -> Any:
        nu, linked = values["nu"], np.log(y) if self.on_log_scale else y
        width = self.scale.sd * values["sigma"] * np.sqrt(nu)
        kernel = (nu + 1) / 2 * np.log1p(((linked - mu) / width) ** 2)
        return -kernel - (np.log(width) + betaln(0.5, nu / 2)) - self.on_log_scale * linked

    def simulate(self, generator: np.random.Generator, mu: Any, values: Values) -> Any:
        noise = self.scale.sd * values["sigma"] * generator.standard_t(values["nu"], mu.shape)
        return self.mean(mu + noise, values)

    def mean(self, mu: Any, values: Values) -> Any:
        return np.exp(np.clip(mu, -80, 80)) if self.on_log_scale else mu

    def in_units(self, values: Values) -> Values:
        return {}


class Bernoulli(Family):
    def parameters(self) -> dict[str, Default]:
        return {}

    def distribution(self, mu: Any, values: Values) -> Any:
        return distributions().BernoulliLogits(mu)

    def log_density(self, y: Any, mu: Any, values: Values) -> Any:
        return y * mu - np.logaddexp(0, mu)

    def simulate(self, generator: np.random.Generator, mu: Any, values: Values) -> Any:
        return 1.0 * (generator.random(mu.shape) < expit(mu))

    def mean(self, mu: Any, values: Values) -> Any:
        return expit(mu)

    def slope_at_mean(self, mean: float, values: Values) -> Any:
        return mean * (1 - mean)


FAMILIES: dict[str, type[Family]] = {
    "lognormal": LogNormal,
    "shifted-lognormal": ShiftedLogNormal,
    "lognormal-mixture": LogNormalMixture,
    "normal": Normal,
    "student-t": StudentT,
    "bernoulli": Bernoulli,
}


def family_of(structure: Structure) -> Family:
    return FAMILIES[structure.family](structure.scale, structure.taken, structure.logged)
