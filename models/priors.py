"""The priors of both models: their defaults, and reading a user's own from text."""

import inspect
import math
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpyro.distributions as dist
from numpyro.distributions import constraints
from numpyro.distributions.transforms import SigmoidTransform

from ..data.errors import LexpectError

Priors = Mapping[str, str] | None
"""Priors that replace the defaults, such as {"update_weight": "Beta(2, 10)"}."""


class Default(NamedTuple):
    prior: str
    values: str
    """'real', 'positive' or 'unit' (between 0 and 1)."""
    meaning: str


_UPDATE_WEIGHT = Default("LogitNormal(-2, 1.5)", "unit", "the share of m that each word replaces")
TEXT_PRIORS = {
    "prior_weight": Default("LogNormal(7, 2)", "positive", "the Dirichlet's total weight"),
    "update_weight": _UPDATE_WEIGHT,
    "prior_weight_sd": Default("HalfNormal(1)", "positive", "between documents, of its log"),
    "update_weight_sd": Default("HalfNormal(1)", "positive", "between documents, of its logit"),
    "prior_weight_group_sd": Default("HalfNormal(1)", "positive", "between groups, of its log"),
    "update_weight_group_sd": Default("HalfNormal(1)", "positive", "between groups, of its logit"),
}
BEHAVIOUR_PRIORS = {
    "update_weight": _UPDATE_WEIGHT,
    "intercept": Default("Normal(0, 5)", "real", "the mean, in SDs of the response"),
    "beta": Default("Normal(0, 1)", "real", "each slope, in SDs of the response for 1 SD"),
    "sigma": Default("HalfNormal(2)", "positive", "residual SD, in SDs of the response"),
    "subject_sd": Default("HalfNormal(1)", "positive", "between subjects' intercepts"),
    "subject_slope_sd": Default("HalfNormal(0.25)", "positive", "between subjects' gain slopes"),
    "item_sd": Default("HalfNormal(1)", "positive", "between items' intercepts"),
    "item_slope_sd": Default("HalfNormal(0.25)", "positive", "between items' gain slopes"),
    "shift_share": Default("Beta(1, 1)", "unit", "the shift over the smallest response"),
}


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
}
SUPPORTS = {
    "real": constraints.real,
    "positive": constraints.positive,
    "unit": constraints.unit_interval,
}


def prior_of(name: str, priors: Priors, defaults: Mapping[str, Default]) -> dist.Distribution:
    default = defaults[name]
    return parse_prior(name, (priors or {}).get(name, default.prior), default.values)


def parse_prior(name: str, text: str, values: str) -> dist.Distribution:
    """A distribution written as 'Normal(0, 1)', if it suits a parameter with such values."""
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
    except (AssertionError, KeyError, ValueError):
        raise unreadable from None
    for argument, value in given.items():
        if not math.isfinite(value) or (value <= 0 and argument not in ("loc", "low")):
            raise LexpectError(f"In the prior of {name}, {argument} cannot be {value:g}.")
    highest = 1 if values == "unit" else math.inf
    if "low" in given and not 0 <= given["low"] < given["high"] <= highest:
        raise LexpectError(f"The prior of {name} needs 0 <= low < high <= {highest}.")
    return make(*given.values())


def priors_in_force(
    priors: Priors, defaults: Mapping[str, Default], names: Collection[str]
) -> dict[str, str]:
    """The prior of each of `names`, checked. A name without a default is a term's slope."""
    for name, text in (priors or {}).items():
        if name not in names:
            raise LexpectError(f"This model has no parameter '{name}'. It has: {', '.join(names)}.")
        parse_prior(name, text, defaults[name].values if name in defaults else "real")
    return {name: defaults[name].prior for name in names if name in defaults} | dict(priors or {})
