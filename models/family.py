"""How a response is distributed around the linear predictor `mu`.

`distribution` is the definition. The other methods say the same in NumPy, so that a saved fit
can be compared and can predict without JAX. `sigma` is in SDs of the response or its log.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..data.trials.design import Scale
from .parameters import Default

Values = dict[str, Any]
"""Parameters, and the computed variables that the family takes, each broadcasting with `mu`."""
SIGMA = Default("HalfNormal(2)", "positive", "residual SD, in SDs of the response")


def distributions() -> Any:
    import numpyro.distributions

    return numpyro.distributions


@dataclass(frozen=True)
class Family:
    scale: Scale
    taken: tuple[str, ...] = ()
    on_log_scale: bool = False

    logged: ClassVar[bool | None] = False
    """Whether `mu` is of the response's log; None if that depends on the response."""
    takes: ClassVar[tuple[str, ...]] = ()
    """Computed terms whose main effects come to the family, as `taken`, and not to `mu`."""

    def parameters(self) -> dict[str, Default]:
        return {"sigma": SIGMA}

    def distribution(self, mu: Any, values: Values) -> Any:
        raise NotImplementedError

    def log_density(self, y: Any, mu: Any, values: Values) -> Any:
        raise NotImplementedError

    def simulate(self, generator: np.random.Generator, mu: Any, values: Values) -> Any:
        raise NotImplementedError

    def mean(self, mu: Any, values: Values) -> Any:
        raise NotImplementedError

    def slope_at_mean(self, mean: float, values: Values) -> Any:
        """How fast the response changes with `mu`, where it is at its mean."""
        return mean if self.on_log_scale else 1.0

    def in_units(self, values: Values) -> Values:
        """More variables for the posterior."""
        return {"residual_sd": values["sigma"] * self.scale.sd} if "sigma" in values else {}
