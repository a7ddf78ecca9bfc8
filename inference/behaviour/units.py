"""From standardised parameters to the units of the response and the predictors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...data.trials.design import Structure, Term
from ...models.families import family_of
from ...models.regression import TermTable, Values, spreads


def in_units(
    structure: Structure,
    scaling: Mapping[str, Sequence[float]],
    tables: Mapping[str, TermTable],
    mean_response: float,
    values: Values,
) -> Values:
    """`effect`, and what lme4 would print. `values` and the results have draws first."""
    family, scale, draws = family_of(structure), structure.scale, len(values["intercept"])
    own_units: dict[str | None, Any] = {None: np.ones(draws)}
    for term, names in structure.computed.items():
        units = np.broadcast_to(tables[term].units(values), (draws, len(names)))
        own_units |= dict(zip(names, units.T, strict=True))

    def per_unit(terms: Sequence[Term]) -> list[Any]:
        return [scale.sd / scaling[name][1] / own_units[computed] for name, computed in terms]

    found = {"coefficient_intercept": scale.centre + scale.sd * values["intercept"]}
    if structure.terms:
        coefficient = values["beta"] * np.column_stack(per_unit(structure.terms))
        slope = np.asarray(family.slope_at_mean(mean_response, values))[..., None]
        found |= {"coefficient": coefficient, "effect": coefficient * slope}
        found["coefficient_intercept"] -= coefficient @ [
            scaling[name][0] for name, _ in structure.terms
        ]
    for varying in structure.varying:
        sizes = [np.full(draws, scale.sd)] * varying.has_intercept + per_unit(varying.slopes)
        found[f"{varying.factor}_coefficient_sd"] = spreads(varying, values) * np.column_stack(
            sizes
        )
    return found | family.in_units(values)
