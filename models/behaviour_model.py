"""The model of behaviour: a mixed regression on ICE, which is computed inside the model.

    f(response) ~ Normal(intercept + beta . x + subject terms + item terms, sigma)

f is the identity, the log, or the log after a shift, and is standardised. x holds the
covariates and the context gain, which is standardised anew at each update weight.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from jax import Array
from numpy.typing import NDArray

from ..data.design import Design, Scale, Structure
from .priors import BEHAVIOUR_PRIORS, Priors, parse_prior, prior_of
from .regression import linear_predictor, standardised_gain

Gain = Callable[[Array], Array]
"""From an update weight to the context gain in bits, (cells, gains)."""


class Contexts(NamedTuple):
    """What the gain of each cell's words depends on, over each word's own context words."""

    scored: NDArray[Any]
    """(cells, gains, tokens, context words): p(w) of each token of a word, over their number."""
    earlier: NDArray[Any]
    """(cells, gains, tokens, ages, context words): p / null for the content words before the
    token, the latest first; 1 before the passage's start."""
    background: float = 0.0

    def gain(self, update_weight: Array) -> Array:
        """The sum of p log2(m / null), with the updates of m unrolled."""
        left = (1 - update_weight) ** jnp.arange(self.earlier.shape[-2] + 1)
        lift = left[-1] + update_weight * left[:-1] @ self.earlier
        ratio = self.background + (1 - self.background) * lift
        return (self.scored * jnp.log2(ratio)).sum(axis=(-2, -1))


class Independent(dist.Distribution):
    """Distributions on the real line, one for each place of a vector."""

    support = dist.constraints.real_vector
    pytree_data_fields = ("parts",)

    def __init__(self, parts: list[dist.Distribution]) -> None:
        self.parts = parts
        super().__init__(event_shape=(len(parts),))

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Array:
        keys = zip(self.parts, jax.random.split(key, len(self.parts)), strict=True)
        return jnp.stack([part.sample(key, sample_shape) for part, key in keys], axis=-1)

    def log_prob(self, value: Any) -> Array:
        return jnp.asarray(sum(part.log_prob(value[..., k]) for k, part in enumerate(self.parts)))


def behaviour_priors(structure: Structure, gains: bool, priors: Priors) -> dict[str, Any]:
    """The distribution of each parameter that the model has. A term's name sets its slope's."""
    names = ["update_weight"] * gains + ["intercept", "beta", "sigma"]
    names += structure.spreads("subject") + structure.spreads("item")
    names += ["shift_share"] * (structure.family == "shifted-lognormal")
    found = {name: prior_of(name, priors, BEHAVIOUR_PRIORS) for name in names}
    own = {name: text for name, text in (priors or {}).items() if name not in found}
    if own.keys() & structure.terms:
        slopes = [
            parse_prior(term, own[term], "real") if term in own else found["beta"]
            for term in structure.terms
        ]
        return found | {"beta": Independent(slopes)}
    return found | {"beta": found["beta"].expand([len(structure.terms)]).to_event(1)}


def behaviour_model(
    design: Design,
    structure: Structure,
    scale: Scale,
    gain: Gain | None,
    response: Any = None,
    priors: Priors = None,
) -> None:
    """The exact model. Without `response` it simulates one."""
    distributions = behaviour_priors(structure, gain is not None, priors)
    values = {name: numpyro.sample(name, prior) for name, prior in distributions.items()}
    for unit in ("subject", "item"):
        for kind, sd in zip(("intercept", "slope"), structure.spreads(unit), strict=False):
            with numpyro.plate(f"{unit}s", getattr(structure, f"{unit}s")):
                name = f"{unit}_{kind}"
                values[name] = numpyro.sample(name, dist.Normal(0.0, values[sd]))
    g = None
    if gain is not None:
        trials_in_cell = jnp.bincount(design.cells, length=len(design.moderators))
        g = standardised_gain(gain(values["update_weight"]), trials_in_cell)[0]
    mean = scale.centre + scale.sd * linear_predictor(design, g, values)
    family = dist.Normal if structure.family == "normal" else dist.LogNormal
    responses = family(mean, scale.sd * values["sigma"])
    if "shift_share" in values:
        shift = dist.transforms.AffineTransform(
            values["shift_share"] * scale.smallest, 1.0, dist.constraints.positive
        )
        responses = dist.TransformedDistribution(responses, shift, validate_args=False)
    with numpyro.plate("trials", len(design.cells)):
        numpyro.sample("response", responses, obs=response)
