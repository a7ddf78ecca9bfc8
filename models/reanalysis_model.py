"""The model of garden-path effects by item, which gives reanalysis its bundled posterior."""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from .networks.reanalysis import REANALYSIS_PRIORS, Demand, reanalysed
from .priors import prior_of


class ItemEffects(NamedTuple):
    """Garden-path effects in ms: of single items, and means over items that are not seen singly."""

    demand: Demand
    """(steps, 2)"""
    ambiguity_of_step: Any
    contrast: Any
    """(items, steps): 1 in the item's timed words, -1 in its control's, and 0 elsewhere."""
    averages: Any
    """(effects, items): the weight of each item in each effect."""
    error: Any
    """(items,): the standard error of each item's effect, measured or typical."""
    effects: Any
    """(effects,), as observed."""
    is_left_out: Any
    """(effects,): for cross-validation."""
    has_own_costs: Any = True
    """Whether ambiguities may differ in cost."""


def item_effects_model(items: ItemEffects, ambiguities: int) -> None:
    """An item's effect is cost * p_reanalysis, less its control's, give or take `item_sd`.

    Some readings are harder to recover than others, so each ambiguity has its own cost, drawn
    around `cost`.
    """
    values = {
        name: numpyro.sample(name, prior_of(name, None, REANALYSIS_PRIORS))
        for name in ("threshold", "threshold_spread")
    }
    cost = numpyro.sample("cost", dist.LogNormal(6.0, 1.0))
    cost_sd = numpyro.sample("cost_sd", dist.HalfNormal(0.5))
    with numpyro.plate("ambiguities", ambiguities):
        offsets = cost_sd * numpyro.sample("cost_offset", dist.Normal())
    costs = numpyro.deterministic("costs", cost * jnp.exp(offsets * items.has_own_costs))
    item_sd = numpyro.sample("item_sd", dist.HalfNormal(100.0))
    at_steps = costs[items.ambiguity_of_step] * reanalysed(items.demand, values, jnp)
    mean = items.averages @ numpyro.deterministic("predicted", items.contrast @ at_steps)
    covariance = (items.averages * (item_sd**2 + items.error**2)) @ items.averages.T
    covariance += jnp.diag(1e12 * items.is_left_out)
    numpyro.sample("effects", dist.MultivariateNormal(mean, covariance), obs=items.effects)
