"""From a table with one row a trial, and a formula, to the design of a regression."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import formulas
from .arrays import Floats, Indices
from .design import FAMILIES, Design, Scale, Structure
from .errors import LexpectError
from .formulas import GAIN, Column
from .limits import check_range
from .shapes import Stimuli
from .tables import MISSING_NUMBERS, Table
from .text import normalise

WordColumns = Callable[[Indices], tuple[dict[str, NDArray[Any]], NDArray[np.object_]]]
"""For indices of words, or -1: their WORD_COLUMNS, and why each has no ICE, or ''."""
WORD_COLUMNS = ("log_frequency", "length", "is_content", "distinctiveness", GAIN)
_FEWEST_TRIALS = 10
_LOGGED, _MOST_LOG = re.compile(r"^(log|ln)|log(10|2)?$", re.IGNORECASE), 20


@dataclass(frozen=True)
class Request:
    """What the user asked to fit. The names are those of `lexpect.fit`."""

    response: str | None = None
    family: str | None = None
    formula: str | None = None
    item: str | None = None
    subject: str | None = None
    spillover: int = 0
    following: int = 0
    gain: bool = True
    slopes: bool = True

    def response_name(self) -> str:
        left, tilde, _ = (self.formula or "").partition("~")
        left = left.strip(" `") if tilde else ""
        if not (self.response or left):
            raise LexpectError("Name the column to be explained with --response.")
        if left and self.response and left != self.response:
            raise LexpectError(
                f"The formula explains '{left}', but the response is '{self.response}'. "
                "To model its log, use the lognormal family."
            )
        return self.response or left


class Trials(NamedTuple):
    design: Design
    structure: Structure
    scale: Scale
    response: Floats
    rows: Indices
    """(trials,): each one's row of the table, from 0."""
    gain_words: Indices
    """(cells, gains): the words whose gain the model needs."""
    term_units: Floats
    """(terms,): what each column, or each gain column's moderator, was divided by."""
    labels: dict[str, list[str]]
    """Of the items and the subjects."""
    formula: str
    left_out: dict[str, int]
    """The number of rows left out for each reason."""
    notices: list[str]


class _Rows:
    """Which rows are in, and the first reason against each of the others."""

    def __init__(self, reasons: NDArray[np.object_]) -> None:
        self.reasons = reasons.copy()

    def leave_out(self, where: Any, reason: Any) -> None:
        self.reasons = np.where((self.reasons == "") & np.asarray(where), reason, self.reasons)

    def counts(self) -> dict[str, int]:
        counts = pd.Series(self.reasons[self.reasons != ""]).value_counts()
        return {str(reason): int(count) for reason, count in counts.items()}

    def kept(self) -> Indices:
        kept = np.flatnonzero(self.reasons == "")
        if len(kept) < _FEWEST_TRIALS:
            reasons = "".join(f"; {n:,} left out: {why}" for why, n in self.counts().items())
            raise LexpectError(f"{len(kept)} usable rows are too few to fit{reasons}.")
        return kept


def _family(response: Floats, name: str, family: str | None, notices: list[str]) -> str:
    if family not in (None, *FAMILIES):
        raise LexpectError(f"There is no family {family!r}; use {', '.join(FAMILIES)}.")
    if np.isin(response, (0, 1)).all():
        raise LexpectError(f"'{name}' is only 0 or 1, and there is no family for accuracy.")
    if family is None and _LOGGED.search(name) and response.max() < _MOST_LOG:
        notices.append(f"'{name}' is taken to be a log already, so the family is normal.")
        return "normal"
    if family == "normal" or np.mean(response < 0) < 0.01:
        return family or "lognormal"
    negative = response[response < 0]
    if len(negative) > 1 and np.ptp(negative) == 0:
        raise LexpectError(
            f"'{name}' is {negative[0]:g} in {len(negative):,} rows and never otherwise negative. "
            "If that means missing, leave those cells empty; if not, give --family normal."
        )
    if family is not None:
        raise LexpectError(f"'{name}' has negative values, which {family} cannot. Use normal.")
    notices.append(f"'{name}' has negative values, so the family is normal.")
    return "normal"


def _labels(table: Table, name: str) -> pd.Series:
    texts = pd.Series(list(map(normalise, table.texts(name))), dtype=object)
    return texts.where(texts != "")


def _look_alikes(name: str, labels: pd.Series) -> list[str]:
    """A notice if two labels differ only in case, spacing or a final full stop."""
    distinct = pd.Series(labels.dropna().unique()).astype(str)
    keys = distinct.str.casefold().str.replace(r"\s|\.$", "", regex=True)
    return [
        f"In '{name}', {' and '.join(map(repr, alike[:2]))} count as different. "
        "If they are the same, spell them alike."
        for _, alike in distinct.groupby(keys)
        if len(alike) > 1
    ][:1]


def _covariate(table: Table, name: str) -> pd.Series:
    """Numbers, or a factor. A few words among numbers are taken for a slip, not for levels."""
    column = table.frame[table.label(name)].reset_index(drop=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    try:
        return pd.Series(table.numbers(name))
    except LexpectError:
        labels = _labels(table, name).replace("NA", None)
        levels = pd.Series(labels.dropna().unique())
        levels = levels[~levels.str.lower().isin(MISSING_NUMBERS)]
        if len(levels) > 5 and levels.str.fullmatch(r"[-+−]?[\d., ]+(e[-+]?\d+)?").mean() > 0.5:
            raise
        return labels.astype("category")


def _default_covariates(table: Table) -> list[str]:
    """Lexpect's own columns, even where the table has others of the same name."""
    names = WORD_COLUMNS[:3]
    return [f"lexpect_{name}" if name in table.frame.columns else name for name in names]


def _neighbours(stimuli: Stimuli, offset: int) -> Indices:
    """For each row, the word `offset` places from its own in the same passage, or -1."""
    passage, word = stimuli.passage_of_rows(), stimuli.targets + offset
    inside = (stimuli.starts[passage] <= word) & (word < stimuli.starts[passage + 1])
    return np.where(inside & (stimuli.targets >= 0), word, -1)


def _variables(
    stimuli: Stimuli, names: dict[str, bool], word_columns: WordColumns, rows: _Rows
) -> pd.DataFrame:
    """A column for each name of the formula. Rows that lack a value are left out."""
    table = stimuli.table

    @cache
    def computed(offset: int) -> dict[str, NDArray[Any]]:
        words = _neighbours(stimuli, offset)
        which = f"word {abs(offset)} {'before' if offset < 0 else 'after'}" if offset else "word"
        rows.leave_out(words < 0, f"there is no {which}")
        columns, notes = word_columns(words)
        rows.leave_out(notes != "", f"the {which} has no ICE (" + notes + ")")
        return columns

    computed(0)  # so that a model without the gain is fitted to the same rows
    frame = {}
    for name, must_exist in names.items():
        stem, offset = (name, 0) if name in table.frame.columns else formulas.neighbour(name)
        is_users = stem in table.frame.columns and stem not in WORD_COLUMNS[3:]
        if stem.removeprefix("lexpect_") in WORD_COLUMNS and not is_users:
            values = pd.Series(computed(offset)[stem.removeprefix("lexpect_")], dtype=float)
        elif table.find(name) is not None:
            values = _covariate(table, name)
        elif must_exist or table.find(stem) is not None:
            by_word = _covariate(table, stem).groupby(stimuli.targets).first()
            values = by_word.drop(-1, errors="ignore").reindex(_neighbours(stimuli, offset))
        else:
            continue
        rows.leave_out(values.isna(), f"'{name}' is empty")
        frame[name] = values.reset_index(drop=True)
    return pd.DataFrame(frame, index=range(len(table)))


def _present(frame: pd.DataFrame) -> pd.DataFrame:
    """Only the levels that occur, and whole numbers as such, for the names of a factor's terms."""

    def tidy(column: pd.Series) -> pd.Series:
        if isinstance(column.dtype, pd.CategoricalDtype):
            return column.cat.remove_unused_categories()
        return column.astype(int) if ((column % 1 == 0) & (column.abs() < 1e6)).all() else column

    return pd.DataFrame({name: tidy(frame[name]) for name in frame}, index=frame.index)


def _varies(values: Any) -> bool:
    return bool(np.ptp(values) > 1e-9 * np.abs(values).max())


def _usable_columns(formula: Any, frame: pd.DataFrame, rows: _Rows) -> list[Column]:
    while True:
        kept = rows.kept()
        columns = formulas.design_columns(formula, _present(frame.iloc[kept]))
        for column in columns:
            undefined = np.isin(np.arange(len(frame)), kept[~np.isfinite(column.values)])
            rows.leave_out(undefined, f"{column.name} is undefined")
        if len(rows.kept()) == len(kept):
            return columns


def _units(
    labels: pd.Series, unit: str, gain: Floats | None, notices: list[str]
) -> tuple[Indices | None, list[str], bool]:
    """Each trial's item or subject, their labels, and whether they can have slopes."""
    codes, names = pd.factorize(labels)
    if len(names) in (1, len(labels)):
        reason = "there is only one" if len(names) == 1 else "each has only one row"
        notices.append(f"The model has no {unit} terms: {reason}.")
        return None, [], False
    if gain is None:
        return codes, list(names), False
    has_slopes = (pd.Series(gain).groupby(codes).std() > 1e-9).mean() >= 0.25
    if not has_slopes:
        notices.append(f"The model has no {unit} slopes: the gain does not vary within {unit}s.")
    return codes, list(names), bool(has_slopes)


def _scale(response: Floats, family: str, name: str) -> Scale:
    if not _varies(response):
        raise LexpectError(f"'{name}' has the same value in every usable row.")
    values = response if family == "normal" else np.log(response)
    return Scale(float(values.mean()), float(values.std()), float(response.min()))


def prepare_trials(stimuli: Stimuli, request: Request, word_columns: WordColumns) -> Trials:
    table, name, notices = stimuli.table, request.response_name(), list[str]()
    if stimuli.shape == "sentence":
        raise table.lacks(
            "a column 'position', to say which word of the sentence each row is for", "position"
        )
    check_range("spillover", request.spillover, 0, 9)
    check_range("following", request.following, 0, 9)
    response, rows = table.numbers(name), _Rows(stimuli.notes)
    rows.leave_out(~np.isfinite(response), f"'{name}' is empty")
    family = _family(response[rows.kept()], name, request.family, notices)
    rows.leave_out((response <= 0) & (family != "normal"), f"'{name}' is not above 0")
    given = {"item": request.item, "subject": request.subject}
    units = {unit: _labels(table, column) for unit, column in given.items() if column is not None}
    for unit, labels in units.items():
        rows.leave_out(labels.isna(), f"'{given[unit]}' is empty")

    def around(names: list[str]) -> list[str]:
        return formulas.with_neighbours(names, request.spillover, request.following)

    covariates = " + ".join(around(_default_covariates(table)))
    covariates = covariates if request.formula is None else request.formula.split("~", 1)[-1]
    formula = formulas.parse_formula(
        covariates, around(["distinctiveness", *[GAIN] * request.gain])
    )
    names = formulas.variables(formula)
    if not request.gain and any(map(formulas.is_gain, names)):
        raise LexpectError(f"With --no-gain, leave {GAIN} out of the formula.")
    frame = _variables(stimuli, names, word_columns, rows)
    for column, labels in [*frame.select_dtypes("category").items(), *units.items()]:
        notices += _look_alikes(given.get(column) or column, labels)
    columns, kept = _usable_columns(formula, frame, rows), rows.kept()
    scale, frame = _scale(response[kept], family, name), frame.iloc[kept]

    def varies(column: Column) -> bool:
        if column.gain is None:
            return _varies(column.values)
        return _varies(frame[column.gain].round(9)) and column.values.any()

    constant = [column.name for column in columns if not varies(column)]
    columns = list(filter(varies, columns))
    if GAIN in constant:
        raise LexpectError("The context gain never varies: no content word precedes the targets.")
    if named := ", ".join(term for term in constant if "is_content" not in term):
        notices.append(f"Left out of the model, since they never vary: {named}.")
    if not columns:
        raise LexpectError("No term of the model varies between the rows.")
    gains = list(dict.fromkeys(column.gain for column in columns if column.gain))
    sloped = frame[gains[0]].to_numpy() if gains and request.slopes else None
    found = {unit: _units(units[unit].iloc[kept], unit, sloped, notices) for unit in units}
    items, item_labels, item_slopes = found.get("item", (None, [], False))
    subjects, subject_labels, subject_slopes = found.get("subject", (None, [], False))
    words = [_neighbours(stimuli, formulas.neighbour(gain)[1])[kept] for gain in gains]
    design, first, term_units = _design(columns, gains, words, items, subjects)
    if np.linalg.matrix_rank(design.covariates.T @ design.covariates) < design.covariates.shape[1]:
        notices.append("Some covariates are collinear, so only the prior tells their slopes apart.")
    terms = tuple(column.name for column in columns)
    written = [str(term) for term in formula if str(term) not in ["1", *constant]]
    return Trials(
        design,
        Structure(
            family, terms, len(item_labels), len(subject_labels), item_slopes, subject_slopes
        ),
        scale,
        response[kept],
        kept,
        np.array(words, np.intp).reshape(len(gains), len(kept)).T[first],
        term_units,
        {"item": item_labels, "subject": subject_labels},
        f"{name} ~ {' + '.join(written)}",
        rows.counts(),
        notices,
    )


def _design(
    columns: list[Column], gains: list[str], words: list[Indices], items: Any, subjects: Any
) -> tuple[Design, Indices, Floats]:
    """The design, one trial of each cell, and what each column was divided by."""
    matrix = np.column_stack([column.values for column in columns])
    fixed = sum(column.gain is None for column in columns)
    matrix[:, :fixed] -= matrix[:, :fixed].mean(axis=0)
    units = np.sqrt((matrix**2).mean(axis=0))
    matrix /= units
    keys = [np.zeros(len(matrix)) if items is None else items, *words, *matrix[:, fixed:].T]
    cells = pd.Series(keys[0]).groupby(keys).ngroup().to_numpy()  # in the order of the items
    first = np.unique(cells, return_index=True)[1]
    design = Design(
        matrix[:, :fixed],
        cells,
        np.array([gains.index(column.gain) for column in columns if column.gain], np.intp),
        matrix[first, fixed:],
        None if items is None else items[first],
        subjects,
    )
    return design, first, units
