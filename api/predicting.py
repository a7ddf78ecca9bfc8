"""What a fit of behaviour predicts for other rows."""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from .data.errors import LexpectError, notice
from .data.limits import check_range

if TYPE_CHECKING:
    import pandas as pd
    from xarray import DataTree

    from ._trial_words import TrialWords
    from .data.files.atomic import PathLike
    from .data.files.tables import Columns, TableSource
    from .data.spaces.space import SpaceSource
    from .data.trials.trials import Trials
    from .inference.results.fits import FitSource
    from .models.regression import TermTable


_REPLACED = ("group", "columns", "allow_gaps", "norms", "lexicon", "grammar")


def predict(
    fit: "FitSource",
    file: "TableSource",
    *,
    output: "PathLike | None" = None,
    interval: Annotated[
        str, "95% of single 'responses' fall in it, or it is the credible one of their 'mean'."
    ] = "responses",
    group: str | None = None,
    columns: "Columns" = None,
    allow_gaps: Annotated[bool, "Read a text although rows of its words are missing."] = False,
    space: Annotated["SpaceSource", "The fit's own space, if it is not beside the fit."] = None,
    norms: Annotated["TableSource | None", "For the term reanalysis: as in parse."] = None,
    lexicon: Annotated["PathLike | None", "For the term reanalysis: as in parse."] = None,
    grammar: Annotated["PathLike | None", "For the term reanalysis: as in parse."] = None,
    seed: int = 0,
) -> "pd.DataFrame":
    """Add `predicted`, `predicted_lower` and `predicted_upper` to a table of trials.

    They are in the response's units. Predictors are coded and scaled as they were in the fit,
    and a subject or item that the fit never saw is drawn from the population.
    """
    options = dict(locals())
    from ._output import check_outputs, deliver, shown_progress

    check_outputs([fit, file, space, norms, lexicon, grammar], [output])
    check_range("seed", seed, 0)
    if interval not in ("responses", "mean"):
        raise LexpectError(f"There is no interval {interval!r}; use responses or mean.")
    from .inference.behaviour.new_rows import predictions
    from .inference.results.fits import load_fit

    fitted = load_fit(fit)
    source, trials, tables = rows_as_fitted(fitted, options | {"data": file})
    for factor, count in unseen_levels(fitted, trials).items():
        notice(
            f"The fit never saw {count:,} of the levels of {factor}; they are drawn as new ones."
        )
    with shown_progress() as progress:
        found = predictions(fitted, trials, tables, interval == "mean", seed, progress)
    return deliver(source.table.with_results(found | {"note": trials.rows.reasons}), output)


class NewRows(NamedTuple):
    source: "TrialWords"
    trials: "Trials"
    tables: "dict[str, TermTable]"


def _is_given(option: object) -> bool:
    return bool(option) if isinstance(option, bool | dict) else option is not None


def rows_as_fitted(fit: "DataTree", given: dict[str, Any]) -> NewRows:
    """`given` has the `fit` as it was named, and options that replace those it was made with."""
    from ._fit_inputs import space_of
    from ._trial_words import TrialWords
    from .data.trials.design import Structure
    from .data.trials.trials import Recipe, new_trials
    from .inference.behaviour.computed import term_tables
    from .inference.behaviour.stored import stored_design
    from .inference.results.fits import settings_of

    settings = settings_of(fit)
    if settings["model"] != "behaviour":
        raise LexpectError("That is a fit of text, which predicts no responses: see `ice --fit`.")
    if "recipe" not in settings:
        raise LexpectError(
            "That fit is in format 1, which lacks its predictors' scaling. Refit it."
        )
    recipe, structure = Recipe(**settings["recipe"]), Structure.from_json(settings["structure"])
    options = given | settings | {"preset": settings["preset"] or "default"}
    options |= {name: given[name] for name in _REPLACED if _is_given(given[name])}
    options["space"] = space_of(given["fit"], settings, given["space"])
    own = [name for name, kind in recipe.sources.items() if kind != "word"]
    source = TrialWords(options, own[:1] or [settings["response"]])
    labels = {
        factor: list(map(str, fit["posterior"].dataset[factor].values))
        for factor in recipe.grouped_by
    }
    trials = new_trials(source.table, source.words, structure, recipe, labels)
    fitted = stored_design(fit, structure)[1]
    return NewRows(source, trials, term_tables(source.terms_of(structure), trials, {}, fitted))


def unseen_levels(fit: "DataTree", trials: "Trials") -> dict[str, int]:
    counts = {f: len(labels) - fit["posterior"].sizes[f] for f, labels in trials.labels.items()}
    return {factor: count for factor, count in counts.items() if count}
