"""Invented experiments on which to calibrate the model of behaviour."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from scipy.stats import zscore

from ...data.arrays import Floats, Indices
from ...data.trials.design import Design, Scale, Structure, Term, Varying
from ...data.trials.formulas import GAIN
from ...models.behaviour_model import Model, behaviour_model
from ...models.families import FAMILIES
from ...models.ice import updated
from ...models.parameters import Default
from ...models.priors import Priors
from ...models.regression import TermTable
from ..mcmc.calibration import SAMPLING, Study
from ..mcmc.sampler import Arrays
from .computed import GainTerm
from .gain_table import GainTable, tabulate_gain
from .posterior import BehaviourPosterior


def invented_gain(trials_in_cell: Indices, generator: np.random.Generator) -> GainTable:
    """Of a random word after four others, over 30 context words."""
    null = generator.dirichlet(np.full(30, 5.0))
    *context, target = generator.dirichlet(10 * null, (5, len(trials_in_cell)))

    def gain(weight: float) -> Floats:
        expectation: Floats = null
        for p in context:
            expectation = updated(expectation, p, weight)
        return np.asarray((target * np.log2(expectation / null)).sum(axis=-1, keepdims=True))

    return tabulate_gain(
        lambda weights: np.array([*map(gain, weights)]), trials_in_cell, np.r_[0.5]
    )


def invented_experiment(
    family: str, items: int, subjects: int, seed: int
) -> tuple[Structure, Design, dict[str, TermTable]]:
    """by_item + condition + context_gain + (condition + context_gain | subject) + the same by item.

    Each item has three contexts. Each subject reads it in one, or misses it.
    """
    generator = np.random.default_rng(seed)
    subject, item = np.divmod(np.arange(subjects * items), items)
    kept = (subject < 3) | (generator.random(len(item)) < 0.8)
    subject, item = subject[kept], item[kept]
    cells, condition = 3 * item + (subject + item) % 3, generator.integers(2, size=len(item))
    slopes = np.array([condition / condition.std(), np.ones(len(item))])
    design = Design(
        zscore([generator.normal(size=items)[item], condition], axis=1),
        slopes[1:],
        {"subject": slopes, "item": slopes},
        {"subject": subject, "item": item},
        {GAIN: cells},
    )
    terms = (Term("by_item"), Term("condition"), Term(GAIN, GAIN))
    varying = (
        Varying("subject", subjects, True, terms[1:], (3,)),
        Varying("item", items, True, terms[1:], (2, 1)),
    )
    logged = bool(FAMILIES[family].logged)  # with a small nu, exp of a Student t would overflow
    scale = Scale(6.0, 0.3, 100.0) if family != "bernoulli" else Scale(0.0, 1.0, 0.0)
    structure = Structure(family, logged, scale, terms, varying, {GAIN: [GAIN]})
    return structure, design, {GAIN: invented_gain(np.bincount(cells), generator)}


def study(
    structure: Structure,
    design: Design,
    tables: Mapping[str, TermTable],
    parameters: Mapping[str, Default],
    priors: Priors,
) -> Study:
    """`parameters` are those of the computed terms."""
    model = Model.of(structure, [parameters], priors)
    sampler = BehaviourPosterior(model, design, SAMPLING)

    def sample(truth: Arrays, seed: int) -> Arrays:
        return sampler.sample(tables, truth["response"].astype(float), seed).values

    return partial(behaviour_model, model, design, tables), sample


def _family_study(family: str, priors: Priors, seed: int) -> Study:
    structure, design, tables = invented_experiment(family, 12, 9, seed)
    if family == "shifted-lognormal":  # so narrow that responses stay above the greatest shift
        structure = structure._replace(scale=Scale(6.0, 0.04, 100.0))
    return study(structure, design, tables, GainTerm.parameters, priors)


STUDIES = {
    "behaviour": partial(_family_study, "lognormal"),
    **{
        family: partial(_family_study, family)
        for family in ("normal", "lognormal", "shifted-lognormal", "student-t", "bernoulli")
    },
}
