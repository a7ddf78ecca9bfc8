"""McDonald & Brew's claim that only extreme values of the two parameters change the pattern."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product

import pandas as pd

from ...data.progress import Progress, silent
from ...models.ice import IceModel
from ..intervals import Estimate, mean_interval
from .constraint import constraint_scores, usable_contexts
from .findings import (
    NOT_RUN,
    Finding,
    Picture,
    Study,
    TooFewItemsError,
    by_settings,
    positive,
)
from .ice import Models
from .plots import interval_figure
from .priming import priming_scores, usable_pairs
from .two_primes import ice_after, usable_triples

_PRIOR_WEIGHTS, _SAMPLE_SIZES = (500, 1500, 5000, 15_000, 50_000), (50, 500, 5000)
_MODERATE = (0.009, 0.5)
"""The update weights that are not extreme."""
_PUBLISHED = "only extreme values matter"


def _two_prime_advantage(model: IceModel, triples: pd.DataFrame) -> pd.DataFrame:
    """RR against the better, on average, of RU and UR."""
    one = (
        ice_after(model, triples, "related1", "unrelated2"),
        ice_after(model, triples, "unrelated1", "related2"),
    )
    both = ice_after(model, triples, "related1", "related2")
    return triples.assign(effect=min(one, key=sum) - both)


_Scorer = Callable[[IceModel, pd.DataFrame], pd.DataFrame]
EFFECTS: dict[str, tuple[str, Callable[[Models, pd.DataFrame], pd.DataFrame], _Scorer]] = {
    "pairs": ("1: priming", usable_pairs, priming_scores),
    "triples": ("2: two primes over one", usable_triples, _two_prime_advantage),
    "contexts": ("3: constraint", usable_contexts, constraint_scores),
}
"""By the kind of stimuli: the simulation's main effect, its usable stimuli and their scores."""


def sensitivity_study(
    models: Models, stimuli: Mapping[str, pd.DataFrame | str], progress: Progress = silent
) -> Study:
    """`stimuli` has each kind's table, or the reason why there is none."""
    study = Study(
        f"The stimuli of the three simulations, with prior weights from {_PRIOR_WEIGHTS[0]:,} to "
        f"{_PRIOR_WEIGHTS[-1]:,} and sample sizes from {_SAMPLE_SIZES[0]} to {_SAMPLE_SIZES[-1]:,}."
        " ICE depends on them only through the update weight, sample size / (prior weight + sample "
        "size). A row gives the smallest effect for update weights from 0.01 to 0.5."
    )
    study.findings = {name: [] for name in models}
    curves: dict[str, list[pd.DataFrame]] = {name: [] for name in models}
    for done, (kind, (label, select, score)) in enumerate(EFFECTS.items()):
        progress("Varying the parameters", done, len(EFFECTS))
        claim, given = f"Simulation {label}, across the parameters", stimuli[kind]
        try:
            usable = given if isinstance(given, str) else select(models, given)
        except TooFewItemsError as error:
            usable = str(error)
        for name, model in models.items():
            if isinstance(usable, str):
                finding = Finding(claim, _PUBLISHED, verdict=NOT_RUN, detail=usable)
            else:
                curve = pd.DataFrame(_curve(model, partial(_effect, score, usable)))
                curves[name].append(curve.assign(simulation=label))
                finding = _weakest(claim, curve)
            study.findings[name].append(finding)
    if all(curves.values()):
        table = by_settings({name: pd.concat(each) for name, each in curves.items()})
        study.tables["effects"] = table = table.sort_values("update_weight", kind="stable")
        used = {name: model.settings.update_weight for name, model in models.items()}
        figure = interval_figure(table, "update_weight", "effect (bits)", "simulation", marks=used)
        study.pictures.append(Picture(figure, "Each simulation's effect by the update weight."))
    return study


def _effect(score: _Scorer, stimuli: pd.DataFrame, model: IceModel) -> Estimate:
    return mean_interval(score(model, stimuli)["effect"])


def _curve(model: IceModel, effect: Callable[[IceModel], Estimate]) -> Iterator[dict[str, float]]:
    known: dict[float, Estimate] = {}
    for prior_weight, sample_size in product(_PRIOR_WEIGHTS, _SAMPLE_SIZES):
        settings = replace(model.settings, prior_weight=prior_weight, sample_size=sample_size)
        weight = settings.update_weight
        if weight not in known:
            known[weight] = effect(replace(model, settings=settings))
        point = {"prior_weight": prior_weight, "sample_size": sample_size, "update_weight": weight}
        yield point | known[weight]._asdict()


def _weakest(claim: str, curve: pd.DataFrame) -> Finding:
    moderate = curve[curve["update_weight"].between(*_MODERATE)]
    weakest = moderate.loc[moderate["low"].idxmin()]
    lost = sorted(set(curve["update_weight"][~(curve["low"] > 0)]))
    detail = f"at update weight {weakest['update_weight']:.2g}; " + (
        f"lost at {', '.join(f'{weight:.2g}' for weight in lost)}"
        if lost
        else "above zero at the extremes too"
    )
    return positive(claim, _PUBLISHED, Estimate(*weakest[list(Estimate._fields)]), detail)
