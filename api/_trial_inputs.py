"""From the arguments of `fit` to the trials that the model of behaviour is fitted to."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ._fit_inputs import Inputs
from ._trial_words import TrialWords
from .data.errors import LexpectError, notice
from .data.trials.groupings import conditions_by_trial, repeated_columns, variable_name
from .data.trials.request import ICE_TERMS, Request
from .data.trials.sentence_ends import sentence_final
from .data.trials.trials import Trials, prepare_trials
from .data.trials.variables import numbers_of
from .inference.behaviour.bound import bound_model
from .inference.behaviour.fit import fit_behaviour
from .inference.mcmc.sampler import BoundModel
from .inference.results.fits import FitSource, load_fit, settings_of
from .models.behaviour_model import Model
from .models.families import FAMILIES
from .predicting import rows_as_fitted, unseen_levels


def trial_inputs(options: Mapping[str, Any]) -> Inputs:
    request = Request(**{field.name: options[field.name] for field in fields(Request)})
    response, notices = request.explained()[0], list[str]()
    source = TrialWords(options, [response])
    trials = prepare_trials(source.table, request, source.words, FAMILIES, notices)
    terms = source.terms_of(trials.structure)
    model = Model.of(trials.structure, [t.parameters for t in terms.values()], options["priors"])
    _notice_rows(source, request, trials, notices)
    settings = source.settings() | asdict(request)
    settings |= {name: options[name] for name in ("group", "allow_gaps", "log_likelihood", "unit")}
    settings |= {"response": response, "source": Path(source.table.name).name, "notices": notices}
    settings["columns"] = dict(source.table.columns)
    return Inputs(
        lambda *how: fit_behaviour(model, trials, terms, _by_trial(source, trials), settings, *how),
        partial(bound_model, model, trials, terms),
    )


def _notice_left_out(trials: Trials) -> None:
    if left_out := trials.rows.counts():
        reasons = "; ".join(f"{count:,} as {why}" for why, count in left_out.items())
        total = len(trials.rows.reasons)
        notice(f"Left out {sum(left_out.values()):,} of {total:,} rows: {reasons}.")


def _notice_rows(source: TrialWords, request: Request, trials: Trials, notices: list[str]) -> None:
    table, kept = source.table, trials.rows.kept()
    _notice_left_out(trials)
    for message in notices:
        notice(message)
    if not request.ice:
        return
    for name in set(ICE_TERMS) & set(table.frame.columns):
        notice(f"The model's {name} is lexpect's, and not your column of that name.")
    grouped_by = trials.recipe.grouped_by
    has_items = request.item is not None or grouped_by.keys() - {"subject"}
    if not has_items and len(kept) >= 2 * len(set(source.stimuli.targets[kept])):
        notice("Rows repeat stimuli, so without --item the intervals will be too narrow.")
    subject = table.find("subject")
    if request.subject is None and subject is not None and [subject] not in grouped_by.values():
        notice(f"The model ignores subjects unless you give --subject {subject}.")


def _by_trial(source: TrialWords, trials: Trials) -> dict[str, dict[str, Any]]:
    """What `compare --by` leaves out together, and what residuals are checked against."""
    kept, levels = trials.rows.kept(), trials.design.levels
    checked = conditions_by_trial(source.table, kept, [trials.response, *levels.values()])
    with suppress(LexpectError), warnings.catch_warnings(action="ignore"):  # there may be no text
        stimuli = source.stimuli
        words, places = np.unique(stimuli.targets[kept], return_inverse=True)
        position = np.where(words < 0, 0, words - stimuli.starts[stimuli.passage_of(words)] + 1)
        checked |= {
            "position": position[places],
            "sentence_final": sentence_final(stimuli, words)[places],
        }
    # A name means the column, where a factor has it too, as with `--item word` beside `item`.
    own = {variable_name(":".join(trials.recipe.grouped_by[f])): x for f, x in levels.items()}
    groupings = levels | repeated_columns(source.table, kept) | own
    return {"groupings_data": groupings, "checked_data": checked}


def model_as_fitted(fit: FitSource, options: dict[str, Any]) -> BoundModel:
    if options["data"] is None:
        raise LexpectError("Give the rows on which to run the fit's model.")
    fitted = load_fit(fit)
    source, trials, tables = rows_as_fitted(fitted, options | {"fit": fit})
    for factor in unseen_levels(fitted, trials):
        raise LexpectError(f"The fit has no draws for some {factor}s here. Use lexpect.predict.")
    settings, kept = settings_of(fitted), trials.rows.kept(1)
    _notice_left_out(trials)
    if source.table.find(settings["response"]) is not None:
        trials = trials._replace(response=numbers_of(source.table, settings["response"])[kept])
    terms = source.terms_of(trials.structure)
    priors = settings["priors"] | dict(options["priors"] or {})
    model = Model.of(trials.structure, [term.parameters for term in terms.values()], priors)
    return bound_model(model, trials, terms, tables)
