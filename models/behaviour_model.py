"""The model of behaviour: a mixed regression, some of whose terms are computed inside it.

    response ~ family(mu)
    mu = centre + sd * (intercept + beta . x + sum over grouping factors of u[level] . z)
    u[level] ~ Normal(0, covariance of that factor)

x and z hold standardised columns of the data, and computed terms such as the context gain.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from ..data.trials.design import Design, Scale, Structure, Term, Varying
from .distributions import Correlations, Independent, NonCentred
from .families import FAMILIES, family_of
from .networks.reanalysis import REANALYSIS_PRIORS
from .parameters import UPDATE_WEIGHT, Default
from .priors import Priors, parse_prior, prior_of, priors_in_force
from .regression import TermTable, Values, computed_variables, covariance_root, linear_predictor

_INTERCEPT = Default("Normal(0, 5)", "real", "the mean, in SDs of the response")
_BETA = Default("Normal(0, 1)", "real", "each slope, in SDs of the response for 1 SD")


class Model(NamedTuple):
    """All of the model that is not an array."""

    structure: Structure
    priors: dict[str, str]
    """Of every parameter, and of any term whose slope has one of its own."""
    parameters: dict[str, Default]
    computed_parameters: tuple[str, ...]

    @classmethod
    def of(
        cls, structure: Structure, computed: Iterable[Mapping[str, Default]], priors: Priors
    ) -> Model:
        """`computed` has the parameters of each computed term."""
        own = {name: default for term in computed for name, default in term.items()}
        parameters = own | {"intercept": _INTERCEPT}
        parameters |= {"beta": _BETA} if structure.terms else {}
        parameters |= family_of(structure).parameters()
        fixable = [name for name in parameters if name not in ("intercept", "beta")]
        for varying in structure.varying:
            parameters |= _spread_parameters(varying)
        names = [*parameters, *(term.name for term in structure.terms)]
        in_force = priors_in_force(priors, parameters, names, fixable)
        return cls(structure, in_force, parameters, tuple(own))

    def distributions(self) -> dict[str, Any]:
        """Each parameter's prior. That of a fixed one is a Delta."""
        found = {name: prior_of(name, self.priors, self.parameters) for name in self.parameters}
        terms = [term.name for term in self.structure.terms]
        if own := [term for term in terms if term in self.priors and term not in found]:
            given = {term: parse_prior(term, self.priors[term], "real") for term in own}
            found["beta"] = Independent([given.get(term, found["beta"]) for term in terms])
        elif terms:
            found["beta"] = found["beta"].expand([len(terms)]).to_event(1)
        for varying in self.structure.varying:
            if (name := f"{varying.factor}_slope_sd") in found:
                found[name] = found[name].expand(varying.slope_shape).to_event()
            for name, run in varying.correlations.items():
                found[name] = Correlations(len(run), found[name].base_dist.concentration)
        return found

    def fixed(self) -> dict[str, float]:
        priors = self.distributions().items()
        return {name: float(prior.v) for name, prior in priors if isinstance(prior, dist.Delta)}


def _spread_parameters(varying: Varying) -> dict[str, Default]:
    factor, found = varying.factor, {}
    if varying.has_intercept:
        found[f"{factor}_sd"] = Default(
            "HalfNormal(1)", "positive", f"between {factor}s' intercepts"
        )
    if varying.slopes:
        found[f"{factor}_slope_sd"] = Default(
            "HalfNormal(0.25)", "positive", f"between {factor}s' slopes"
        )
    correlation = Default("LKJ(2)", "correlations", f"among {factor}s' intercepts and slopes")
    return found | dict.fromkeys(varying.correlations, correlation)


def default_priors() -> dict[str, Default]:
    """Of any model with subjects and items, whatever its family."""
    found = {"update_weight": UPDATE_WEIGHT, "intercept": _INTERCEPT, "beta": _BETA}
    found |= REANALYSIS_PRIORS
    for family in FAMILIES.values():
        found |= family(Scale(0, 1, 0), family.takes).parameters()
    for factor in ("subject", "item"):
        found |= _spread_parameters(Varying(factor, 2, True, (Term("x"),), (2,)))
    return found


def sample_levels(varying: Varying, root: Any) -> Values:
    """Each level's intercept, and then its slopes given that: together, Normal(0, root root')."""
    factor, found, loc = varying.factor, {}, jnp.zeros((varying.size, len(varying.slopes)))
    with numpyro.plate(f"{factor}_levels", varying.size):
        if varying.has_intercept:
            intercepts = NonCentred(jnp.zeros(varying.size), root[0, 0])
            found[f"{factor}_intercept"] = own = numpyro.sample(f"{factor}_intercept", intercepts)
            loc, root = jnp.outer(own, root[1:, 0] / root[0, 0]), root[1:, 1:]
        if varying.slopes:
            slopes = (
                NonCentred(loc, root) if varying.slope_shape else NonCentred(loc[:, 0], root[0, 0])
            )
            found[f"{factor}_slope"] = numpyro.sample(f"{factor}_slope", slopes)
    return found


def behaviour_model(
    model: Model, design: Design, tables: Mapping[str, TermTable], response: Any = None
) -> Values:
    """Without `response` it simulates one. It returns its parameters and `mu`, to build on."""
    structure, values = model.structure, {}
    for name, prior in model.distributions().items():
        is_fixed = isinstance(prior, dist.Delta)
        values[name] = jnp.asarray(prior.v if is_fixed else numpyro.sample(name, prior))
    for varying in structure.varying:
        values |= sample_levels(varying, covariance_root(varying, values, jnp))
    values |= computed_variables(structure, design, tables, values, jnp)
    mu = numpyro.deterministic("mu", linear_predictor(structure, design, values, values, jnp))
    with numpyro.plate("trials", mu.shape[-1]):
        numpyro.sample("response", family_of(structure).distribution(mu, values), obs=response)
    return values | {"mu": mu}
