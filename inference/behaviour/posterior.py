"""Sampling `behaviour_model` itself, in coordinates where NUTS meets no funnel.

Where the family is normal on some scale, the largest grouping factor is integrated out exactly
and drawn afterwards. That shortcut takes its priors and the rest of `mu` from the same model.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import handlers
from numpyro.distributions import biject_to, constraints

from ...data.arrays import Floats
from ...data.progress import Progress, silent
from ...data.trials.design import Design, Varying
from ...models.behaviour_model import Model, behaviour_model
from ...models.families import Normal, family_of
from ...models.regression import TermTable, Values, covariance_root, level_sites, varying_columns
from ..mcmc.prior_draws import normal_like, prior_draws
from ..mcmc.sampler import Arrays, Chains, Sampler, Sampling, free, standard
from .blocks import Blocks
from .guide import Guide, guide_at, guided_values
from .layout import grid_of

_FEW_VALUES = 100
"""A factor with no more is whitened together with the SDs and the computed terms' parameters."""
_STARTS = np.arange(-6.0, 7.0).tolist()


class _Data(NamedTuple):
    """The trials are laid out as a grid."""

    design: Design
    tables: Mapping[str, TermTable]
    is_trial: Any
    response: Any
    linked: Any
    """For the shortcut, the normal function of the response, unless a parameter changes it."""
    products: Any
    """For the shortcut, Z'Z with the computed variables at 1, as (terms, terms, levels)."""
    guide: Guide


def _spread(x: Any, middle: Any, varying: Varying, trials: int) -> tuple[Any, Any]:
    """An SD, and the log of its derivative.

    A large SD is best sampled as its log. One within the levels' standard error is not: its log
    has a cliff on one side, where NUTS diverges. This map passes smoothly between the two.
    """
    error, rate = np.sqrt(varying.size / trials), varying.size**-0.25 / 2
    x += np.log(np.expm1(np.arcsinh(middle / error) / rate))
    angle = rate * jax.nn.softplus(x)
    return error * jnp.sinh(angle), jnp.log(jnp.cosh(angle)) + jax.nn.log_sigmoid(x)


def _is_unbounded(support: Any) -> bool:
    return getattr(support, "base_constraint", support) is constraints.positive


def _by_level(weights: Any, columns: list[Any], levels: Any, size: int) -> Any:
    """(columns, levels): the sum of the weights times each column, over each level's trials."""
    totals = weights.sum(axis=0)
    sums = [(weights * x).sum(axis=0) if jnp.ndim(x) == 2 else totals * x for x in columns]
    return jax.ops.segment_sum(jnp.stack(sums, axis=1), levels, size, indices_are_sorted=True).T


@dataclass
class BehaviourPosterior:
    """Samples any response to one design, compiling once."""

    model: Model
    design: Design
    sampling: Sampling
    shortcut: bool = True

    def __post_init__(self) -> None:
        structure = self.model.structure
        self.family, self.fixed = family_of(structure), self.model.fixed()
        self.priors = {n: p for n, p in self.model.distributions().items() if n not in self.fixed}
        self.prior = prior_draws(self.priors)
        self._middle = {name: np.median(draws, axis=0) for name, draws in self.prior.items()}
        self._factors = sorted(structure.varying, key=lambda v: v.size * len(v.names))
        is_linear = self.shortcut and self._factors and isinstance(self.family, Normal)
        self._integrated = self._factors[-1] if is_linear else None
        self._grid = grid_of(self.design, self._factors[-1].factor if self._factors else None)
        self._sampler = Sampler(
            partial(self._model, record=False), partial(self._model, record=True), self.sampling
        )

    def _hyperparameters(self) -> tuple[Values, Any]:
        """All but the regression's coefficients. Each starts from the middle of its prior."""
        values, log_jacobian = {}, 0.0
        spreads = {v.factor + end: v for v in self._factors for end in ("_sd", "_slope_sd")}
        for name, prior in self.priors.items():
            if name in ("intercept", "beta"):
                continue
            x, middle = free(name, prior.shape()), self._middle[name]
            if name in spreads and _is_unbounded(prior.support):
                values[name], change = _spread(
                    x, middle, spreads[name], self.design.covariates.shape[1]
                )
            else:
                to = biject_to(prior.support)
                x += 0.0 if self.model.parameters[name].values == "correlations" else to.inv(middle)
                values[name] = to(x)
                change = to.log_abs_det_jacobian(x, values[name])
            log_jacobian += change.sum()
        return values, log_jacobian

    @numpyro.validation_enabled(False)  # every value is in its support, by construction
    def _model(self, data: _Data, record: bool) -> None:
        values, log_jacobian = self._hyperparameters()
        sites = {"beta": free("coefficients", data.guide.estimate.shape)}
        for varying in self._factors:
            if varying is not self._integrated:
                shape = (len(varying.names), varying.size)
                site = free if np.prod(shape) <= _FEW_VALUES else standard
                sites[varying.factor] = site(f"{varying.factor}_levels", shape)
        placed, change = guided_values(data.guide, self._factors, values | self.fixed, sites)
        numpyro.factor("jacobian", log_jacobian + change)
        values |= placed
        if self._integrated:
            values |= self._integrate(self._integrated, data, values, record)
        elif not record:
            response = self._run(data, values, [])[1]
            numpyro.factor("responses", (response.log_prob(data.response) * data.is_trial).sum())
        for name, value in values.items() if record else ():
            numpyro.deterministic(name, value)

    def _run(self, data: _Data, values: Values, hidden: list[str]) -> tuple[Values, Any]:
        """What the model returns, and the response's distribution. Sites not `hidden` count."""
        with (
            handlers.block(hide=[*hidden, "response", "mu"]),
            handlers.trace() as trace,
            handlers.condition(data=values),
        ):
            values = behaviour_model(self.model, data.design, data.tables, data.response)
        return values, trace["response"]["fn"]

    def _integrate(self, varying: Varying, data: _Data, values: Values, record: bool) -> Values:
        """The response's density with the factor integrated out, or else a draw of its levels."""
        assert isinstance(self.family, Normal)
        shape, levels = (len(varying.names), varying.size), data.design.levels[varying.factor]
        zeros = level_sites(varying, jnp.zeros(shape), jnp)
        values = self._run(data, values | zeros, [*zeros, *(values if record else ())])[0]
        linked, derivative = data.linked, jnp.zeros(())
        if linked is None:
            linked, derivative = self.family.linked(data.response, values, jnp)
            derivative *= data.is_trial
        rest = (linked - values["mu"]) * data.is_trial
        sd = self.family.scale.sd * values["sigma"]

        columns = varying_columns(varying, data.design, values)
        products = jnp.asarray(data.products)
        for place, term in enumerate(varying.slopes, varying.has_intercept):
            if term.computed:
                row = _by_level(
                    data.is_trial, [columns[place] * x for x in columns], levels, varying.size
                )
                products = products.at[place].set(row).at[:, place].set(row)
        root = self.family.scale.sd * covariance_root(varying, values, jnp)
        blocks = Blocks.of(root, products / sd**2)
        sums = _by_level(rest, columns, levels, varying.size)
        pull = blocks.whitened(sums / sd**2)
        if record:
            noise = jax.random.normal(numpyro.prng_key(), shape)
            return level_sites(varying, blocks.values(pull + noise) / self.family.scale.sd, jnp)
        squares = (rest**2).sum() / sd**2 - (pull**2).sum()
        volume = self.design.covariates.shape[1] * jnp.log(sd) + blocks.log_volume()
        numpyro.factor("integrated_response", derivative.sum() - volume - squares / 2)
        return {}

    def sample(
        self,
        tables: Mapping[str, TermTable],
        response: Floats,
        seed: int | None = None,
        progress: Progress = silent,
    ) -> Chains:
        structure, design, linked, products = self.model.structure, self.design, None, None
        grid = self._grid
        if varying := self._integrated:
            assert isinstance(self.family, Normal)
            ones = {name: 1.0 for names in structure.computed.values() for name in names}
            z = [np.ones(len(response)) * x for x in varying_columns(varying, design, ones)]
            levels = design.levels[varying.factor]
            products = np.array([[np.bincount(levels, a * b, varying.size) for a in z] for b in z])
            if self.family.parameters().keys() <= {"sigma", *self.fixed}:
                linked = self.family.linked(response[grid.trials], self.fixed)[0]
        coefficients = [self.prior[name] for name in ("intercept", "beta") if name in self.prior]
        prior = normal_like(np.column_stack(coefficients))
        laid_out = (grid.design(design), tables, grid.is_trial, response[grid.trials])

        def data_at(values: Arrays) -> _Data:
            fixed = {name: np.asarray(value) for name, value in self.fixed.items()}
            guide = guide_at(structure, design, tables, response, prior, values | fixed)
            if varying and varying.size > _FEW_VALUES:
                guide = guide.settled(varying.factor, covariance_root(varying, values))
            return _Data(*laid_out, linked, products, guide)

        first = dict(self._middle)
        for each in self._factors:
            first |= level_sites(each, np.zeros((len(each.names), each.size)))
        starts = {name: _STARTS for name in self.model.computed_parameters if name in self.priors}
        return self._sampler.run(data_at(first), starts, seed, progress, data_at)
