"""Priors as users give them: as text, as NumPyro distributions, or as fixed values."""

import inspect
import math
import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import numpyro.distributions as dist
from numpyro.distributions import constraints
from numpyro.distributions.transforms import SigmoidTransform

from ..data.errors import LexpectError
from ..data.trials.expressions import without_commas
from .parameters import UPDATE_WEIGHT as UPDATE_WEIGHT
from .parameters import Default as Default

Priors = Mapping[str, Any] | None
"""Priors that replace the defaults: text such as "Beta(2, 10)", a NumPyro distribution, or a
number at which to fix the parameter."""


class _Stated(str):
    """A NumPyro distribution, as the text that a fit's settings and report give for it."""

    distribution: dist.Distribution

    @classmethod
    def of(cls, prior: dist.Distribution) -> _Stated:
        stated = cls(_described(prior))
        stated.distribution = prior
        return stated


def _described(prior: Any) -> str:
    """One that could be written as text reads back as such."""
    kind = type(prior).__name__
    values = {name: np.asarray(getattr(prior, name)) for name in prior.arg_constraints}
    if any(kind in named for named in _FAMILIES.values()):
        return f"{kind}({', '.join(map(str, values.values()))})"
    parts = [_described(prior.base_dist)] if hasattr(prior, "base_dist") else []
    parts += [type(transform).__name__ for transform in getattr(prior, "transforms", ())]
    return f"{kind}({', '.join([*parts, *(f'{name}={x}' for name, x in values.items())])})"


def _logit_normal(loc: float, scale: float) -> dist.Distribution:
    return dist.TransformedDistribution(dist.Normal(loc, scale), SigmoidTransform())


_FAMILIES: dict[str, dict[str, Any]] = {
    "real": {
        "Normal": lambda loc, scale: dist.Normal(loc, scale),
        "StudentT": lambda df, loc, scale: dist.StudentT(df, loc, scale),
        "Cauchy": lambda loc, scale: dist.Cauchy(loc, scale),
    },
    "positive": {
        "LogNormal": lambda loc, scale: dist.LogNormal(loc, scale),
        "HalfNormal": lambda scale: dist.HalfNormal(scale),
        "HalfCauchy": lambda scale: dist.HalfCauchy(scale),
        "Exponential": lambda rate: dist.Exponential(rate),
        "Gamma": lambda shape, rate: dist.Gamma(shape, rate),
        "Uniform": lambda low, high: dist.Uniform(low, high),
    },
    "unit": {
        "LogitNormal": _logit_normal,
        "Beta": lambda a, b: dist.Beta(a, b),
        "Uniform": lambda low, high: dist.Uniform(low, high),
    },
    "correlations": {"LKJ": lambda concentration: dist.LKJ(2, concentration)},
}
_RANGES = {"real": (-math.inf, math.inf), "positive": (0, math.inf), "unit": (0, 1)}
SUPPORTS = {
    "real": constraints.real,
    "positive": constraints.positive,
    "unit": constraints.unit_interval,
}


def prior_of(name: str, priors: Priors, defaults: Mapping[str, Default]) -> dist.Distribution:
    default = defaults[name]
    return parse_prior(name, (priors or {}).get(name, default.prior), default.values)


def _checked(name: str, prior: dist.Distribution, values: str) -> dist.Distribution:
    if values == "correlations":
        if isinstance(prior, dist.LKJ | dist.LKJCholesky):
            return dist.LKJ(2, getattr(prior, "base_dist", prior).concentration)
        raise LexpectError(f"The prior of {name} must be LKJ.")
    low, high = _RANGES[values]
    support = prior.support
    bounds = getattr(support, "lower_bound", -math.inf), getattr(support, "upper_bound", math.inf)
    if prior.shape() or support.is_discrete:
        raise LexpectError(f"The prior of {name} must be of one continuous number.")
    if bounds[0] < low or bounds[1] > high or (values == "real" and bounds != (low, high)):
        raise LexpectError(
            f"{name} runs from {low} to {high}, but its prior from {bounds[0]} to {bounds[1]}."
        )
    return prior


def _fixed_value(text: Any) -> float | None:
    try:
        return float(text.v if isinstance(text, dist.Delta) else text)
    except TypeError, ValueError:
        return None


def parse_prior(name: str, text: Any, values: str) -> dist.Distribution:
    """A distribution written as 'Normal(0, 1)', if it suits a parameter with such values."""
    if isinstance(text, _Stated):
        return _checked(name, text.distribution, values)
    if (value := _fixed_value(text)) is not None:
        low, high = _RANGES[values]
        if not low < value < high:
            raise LexpectError(f"{name} lies between {low} and {high}, so cannot be {value:g}.")
        return dist.Delta(value)
    families = {
        family.lower(): (family, make, list(inspect.signature(make).parameters))
        for family, make in _FAMILIES[values].items()
    }
    forms = ", ".join(f"{family}({', '.join(takes)})" for family, _, takes in families.values())
    unreadable = LexpectError(f"The prior of {name} cannot be {text!r}. Use one of {forms}.")
    call = re.fullmatch(r"\s*(\w+)\s*\(([^()]*)\)\s*", str(text))
    try:
        assert call
        _, make, takes = families[call[1].lower().replace("_", "")]
        given = dict(zip(takes, map(float, call[2].split(",")), strict=True))
    except AssertionError, KeyError, ValueError:
        raise unreadable from None
    for argument, value in given.items():
        if not math.isfinite(value) or (value <= 0 and argument not in ("loc", "low")):
            raise LexpectError(f"In the prior of {name}, {argument} cannot be {value:g}.")
    highest = 1 if values == "unit" else math.inf
    if "low" in given and not 0 <= given["low"] < given["high"] <= highest:
        raise LexpectError(f"The prior of {name} needs 0 <= low < high <= {highest}.")
    return make(*given.values())


def priors_in_force(
    priors: Priors,
    defaults: Mapping[str, Default],
    names: Collection[str],
    fixable: Collection[str] = (),
) -> dict[str, str]:
    """The prior of each of `names`, checked. A name without a default is a term's slope."""
    found = {name: defaults[name].prior for name in names if name in defaults}
    for given, prior in (priors or {}).items():
        name, value = without_commas(given), _fixed_value(prior)
        if name not in names:
            raise LexpectError(f"This model has no parameter '{name}'. It has: {', '.join(names)}.")
        if value is not None and name not in fixable:
            raise LexpectError(f"{name} cannot be fixed in this model. Give it a narrow prior.")
        if value is not None:
            found[name] = str(value)
        else:
            found[name] = _Stated.of(prior) if isinstance(prior, dist.Distribution) else prior
        parse_prior(name, found[name], defaults[name].values if name in defaults else "real")
    return found
