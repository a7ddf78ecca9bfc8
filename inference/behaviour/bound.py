"""`behaviour_model` bound to a user's trials, for NumPyro's own samplers and `Predictive`."""

from collections.abc import Mapping
from typing import Any

import jax
import numpy as np
import numpyro

from ...data.errors import LexpectError
from ...data.trials.trials import Trials
from ...models.behaviour_model import Model, behaviour_model
from ...models.regression import TermTable, Values
from ..mcmc.prior_draws import prior_draws
from ..mcmc.sampler import BoundModel
from .computed import Terms, term_tables
from .units import in_units


def bound_model(
    model: Model, trials: Trials, terms: Terms, tables: Mapping[str, TermTable] | None = None
) -> BoundModel:
    if tables is None:
        priors = model.distributions()
        prior = prior_draws({name: priors[name] for name in model.computed_parameters})
        tables = term_tables(terms, trials, prior)

    def check_scaling(values: Values, stated: Values) -> None:
        draw = {name: np.asarray(value, float)[None] for name, value in values.items()}
        here = in_units(model.structure, trials.recipe.scaling, tables, 1.0, draw)
        if not all(np.allclose(here[name], x, 1e-3, 1e-5) for name, x in stated.items()):
            raise LexpectError(
                "These draws are of a model that was scaled on other rows. To run a fit on new "
                "rows, use lexpect.numpyro_model(rows, fit=fit), or lexpect.predict."
            )

    def bound(observed: bool = True) -> Any:
        values = behaviour_model(
            model, trials.design, tables, trials.response if observed else None
        )
        if not observed:
            # Where Predictive has a fit's draws it fills these in, and they show the fit's scaling.
            given = {name: numpyro.param(name) for name in ("coefficient_intercept", "coefficient")}
            if stated := {name: x for name, x in given.items() if x is not None}:
                jax.debug.callback(check_scaling, {k: values[k] for k in model.parameters}, stated)
        return values | {"rows": trials.rows.kept(1)}

    return bound
