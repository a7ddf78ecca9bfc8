"""From a table with one row a trial, and a formula, to the design of a mixed regression."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Indices
from ..files.tables import Table
from .design import Design, Structure, Term
from .factors import Factor
from .formulas import Formula, Product, formula_errors, names_of, neighbour, parse_formula
from .functions import Evaluator
from .groupings import bars_of, group_labels, grouping_factors
from .model_matrix import Column, ModelMatrix, usable_columns
from .request import ICE_TERMS, Request
from .responses import Response, read_response
from .variables import Rows, Variables, Words, look_alikes
from .varying import GAIN_TERM, Grouping, default_bars, varying_terms

_READERS = ("subject", "participant", "reader")


class Recipe(NamedTuple):
    """All that is needed to give new rows the columns of the fitted ones. It is plain JSON."""

    formula: str
    grouped_by: dict[str, list[str]]
    """The user's columns for each grouping factor."""
    readers: list[str]
    sources: dict[str, str]
    learnt: dict[str, Any]
    scaling: dict[str, list[float]]
    """Each column's mean, and what it is divided by."""


class Trials(NamedTuple):
    design: Design
    structure: Structure
    recipe: Recipe
    rows: Rows
    words: dict[str, Indices]
    """For each computed term, (cells, variables): the words that it is computed for."""
    labels: dict[str, list[str]]
    """Of each grouping factor's levels."""
    response: Floats | None = None

    def cells_of(self, term: str) -> tuple[Indices, Indices]:
        """The words of each of a computed term's cells, and how many trials it has."""
        return self.words[term], np.bincount(self.design.cells[term])


def _matrix(formula: Formula, variables: Variables, learnt: dict[str, Any]) -> ModelMatrix:
    """Leaves out the rows where a variable is empty or undefined."""
    columns = {name: variables(name) for name in names_of(formula.products())}
    computed = list(filter(variables.is_computed, columns))
    matrix = ModelMatrix(Evaluator(columns, learnt), len(variables.table), computed)
    for term in formula.products():
        matrix.computed_in(term)
        for node in term:
            variables.rows.leave_out(matrix.undefined(node), f"{node} is undefined")
    return matrix


def _scaling(column: Column) -> list[float]:
    centre = 0.0 if column.computed else float(column.values.mean())
    return [centre, float(np.sqrt(np.mean((column.values - centre) ** 2)))]


def _design(
    structure: Structure,
    recipe: Recipe,
    columns: list[Column],
    levels: dict[str, Indices],
    words: Words,
    kept: Indices,
) -> tuple[Design, dict[str, Indices]]:
    values = {column.name: column.values for column in columns}

    def stacked(terms: Any, centred: bool = False) -> Floats:
        scaled = [
            (values[name] - centred * recipe.scaling[name][0]) / recipe.scaling[name][1]
            for name, _ in terms
        ]
        return np.reshape(scaled, (len(scaled), len(kept)))

    cells, cell_words = {}, {}
    for term, names in structure.computed.items():
        own = np.column_stack([words.at(neighbour(name)[1])[kept] for name in names])
        _, first, cells[term] = np.unique(own[:, 0], return_index=True, return_inverse=True)
        cell_words[term] = own[first]
    design = Design(
        stacked([term for term in structure.terms if not term.computed], centred=True),
        stacked([term for term in structure.terms if term.computed]),
        {varying.factor: stacked(varying.slopes) for varying in structure.varying},
        levels,
        cells,
    )
    return design, cell_words


def prepare_trials(
    table: Table, request: Request, words: Words, families: Mapping[str, Any], notices: list[str]
) -> Trials:
    """`families` gives each one's `logged`, and the computed terms that it `takes`."""
    (name, wants_log), rows = request.explained(), Rows(len(table))
    formula = request.whole_formula(table)
    grouped_by, shorthand = grouping_factors(table, request, formula.bars)
    readers = [*grouped_by.get("subject", ()), *filter(None, map(table.find, _READERS))]
    has_subjects = bool(readers)
    readers += [columns[0] for columns in grouped_by.values() if len(columns) == 1]
    variables = Variables(table, words, rows, list(dict.fromkeys(readers)), has_subjects)
    response = read_response(table, name, request.family, families, rows, notices, wants_log)
    labels = {f: group_labels(table, columns, rows) for f, columns in grouped_by.items()}
    if request.ice:
        ice = [n for n in (*ICE_TERMS, *names_of(formula.terms)) if neighbour(n)[0] in ICE_TERMS]
        variables.sources |= dict.fromkeys(ice, "word")
        variables(ICE_TERMS[0])  # so that models with any of the ICE terms keep the same rows
    # The baseline keeps the gain's varying slopes, so that it lacks only the population's.
    candidates = formula.terms + [GAIN_TERM] * (request.ice and not request.gain)
    candidates = candidates if request.slopes and shorthand else []
    groupings, learnt = dict[str, Grouping](), dict[str, Any]()
    with formula_errors(request.formula):
        matrix = _matrix(formula._replace(terms=formula.terms + candidates), variables, learnt)
        kept = rows.kept()
        columns = matrix.columns(formula.terms, kept)
        for term in formula.terms:
            if len(term) == 1 and all(column.term != term for column in columns):
                notices.append(f"Left out of the model: {term[0]} has one level in the rows used.")
        columns = usable_columns(columns, matrix, kept, notices)
        candidates = [term for term in candidates if _may_have_slopes(term, variables)]
        for factor, own in grouped_by.items():
            levels, names = pd.factorize(labels[factor].iloc[kept])
            notices += look_alikes(":".join(own), names)
            if len(names) in (1, len(kept)):
                reason = "there is only one" if len(names) == 1 else "each has only one row"
                notices.append(f"The model has no {factor} terms: {reason}.")
                continue
            bars = bars_of(table, formula.bars, own)
            bars = bars or default_bars(own[0], levels, candidates, matrix, kept, notices)
            varying, slopes = varying_terms(factor, len(names), bars, matrix, kept, notices)
            if varying.names:
                groupings[factor] = Grouping(varying, slopes, bars, levels, list(names))
    for variable, values in matrix.evaluate.columns.items():
        notices += look_alikes(variable, values.levels) if isinstance(values, Factor) else []

    response = response._replace(values=response.values[kept])
    structure = _structure(name, response, families[response.family].takes, columns, groupings)
    used = [t for t in formula.terms if not t or any({*t} <= {*c.term} for c in columns)]
    columns += [slope for grouping in groupings.values() for slope in grouping.slopes]
    recipe = Recipe(
        str(Formula(used, [bar for grouping in groupings.values() for bar in grouping.bars])),
        {factor: grouped_by[factor] for factor in groupings},
        list(variables.readers),
        variables.sources,
        learnt,
        {column.name: _scaling(column) for column in columns},
    )
    by_factor = {factor: grouping.levels for factor, grouping in groupings.items()}
    design, cell_words = _design(structure, recipe, columns, by_factor, words, kept)
    level_labels = {factor: grouping.labels for factor, grouping in groupings.items()}
    return Trials(design, structure, recipe, rows, cell_words, level_labels, response.values)


def _may_have_slopes(term: Product, variables: Variables) -> bool:
    """The computed gain, or a term of the user's own columns."""
    of_words = [variables.sources[name] == "word" for name in names_of([term])]
    return term == GAIN_TERM or not any(of_words)


def _structure(
    name: str,
    response: Response,
    takes: tuple[str, ...],
    columns: list[Column],
    groupings: dict[str, Grouping],
) -> Structure:
    varying = tuple(grouping.varying for grouping in groupings.values())
    fixed = [Term(column.name, column.computed) for column in columns]
    computed: dict[str, list[str]] = {}
    every = [*fixed, *(slope for each in varying for slope in each.slopes)]
    for variable in dict.fromkeys(term.computed for term in every if term.computed):
        computed.setdefault(neighbour(variable)[0], []).append(variable)
    taken = tuple(n for n, variable in fixed if n == variable and neighbour(n)[0] in takes)
    terms = sorted((t for t in fixed if t.name not in taken), key=lambda t: t.computed is not None)
    scale = response.scale(name)
    return Structure(response.family, response.logged, scale, (*terms,), varying, computed, taken)


def new_trials(
    table: Table, words: Words, fitted: Structure, recipe: Recipe, labels: Mapping[str, list[str]]
) -> Trials:
    """Other rows, coded and scaled as the fitted ones were. New levels follow the known ones.

    A row with no label for a grouping factor, or a table without its column, is of a new level.
    """
    formula, rows = parse_formula(recipe.formula), Rows(len(table))
    readers = [reader for reader in recipe.readers if table.find(reader) is not None]
    subjects = {*recipe.grouped_by.get("subject", ()), *map(table.find, _READERS)}
    has_subjects = not subjects.isdisjoint(readers)
    variables = Variables(table, words, rows, readers, has_subjects, dict(recipe.sources))
    with formula_errors(recipe.formula):
        matrix, kept = _matrix(formula, variables, dict(recipe.learnt)), rows.kept(1)
        parts = [formula.terms, *(bar.terms for bar in formula.bars)]
        columns = [column for terms in parts for column in matrix.columns(terms, kept)]
    levels, names = {}, {}
    for factor, own in recipe.grouped_by.items():
        found = pd.Series("", range(len(table)))
        if all(table.find(column) is not None for column in own):
            found = group_labels(table, own, Rows(len(table))).fillna("")
        names[factor] = list(dict.fromkeys([*labels[factor], *found.iloc[kept]]))
        levels[factor] = pd.Index(names[factor]).get_indexer(found.iloc[kept])
    varying = tuple(each._replace(size=len(names[each.factor])) for each in fitted.varying)
    structure = fitted._replace(varying=varying)
    design, cell_words = _design(structure, recipe, columns, levels, words, kept)
    return Trials(design, structure, recipe, rows, cell_words, names)
