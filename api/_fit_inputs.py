"""From the arguments of `fit` to the text or the trials that a model is fitted to."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from .data.atomic import PathLike
from .data.documents import read_documents
from .data.errors import LexpectError, notice
from .data.limits import check_range
from .data.shapes import SHAPE_COLUMNS, stimuli_of
from .data.tables import read_table
from .data.text_sample import choose_documents
from .data.trials import Request
from .inference.behaviour_fit import fit_behaviour, trial_priors, trials_of
from .inference.exact_models import BoundModel, bound_behaviour_model, bound_text_model
from .inference.text_fit import fit_text, text_of, text_priors
from .models.ice import IceModel, ice_model

if TYPE_CHECKING:
    from xarray import DataTree

Texts = PathLike | Sequence[PathLike] | None
_TEXT_RANGES = {"documents": (1, 5000), "words": (2, 2_000_000), "counts": (2, 10_000)}
_MOST_COUNTS = 250_000_000


class Inputs(NamedTuple):
    fit: Callable[..., "DataTree"]
    """Takes the sampler's settings and a progress callback."""
    exact_model: Callable[[], BoundModel]


def read_inputs(options: Mapping[str, Any]) -> Inputs:
    model = ice_model(options["space"], options["preset"], dimensions=options["dimensions"])
    space = options["space"]
    settings = {
        "space": os.path.abspath(space)
        if isinstance(space, str | os.PathLike)
        else space and repr(space),
        "preset": str(options["preset"]),
        "dimensions": model.settings.dimensions,
        "window": model.space.window,
        "corpus_size": int(model.space.vocabulary.corpus_size),
    }
    request = Request(**{field.name: options[field.name] for field in fields(Request)})
    if options["data"] is not None:
        if options["text"] or options["by_group"]:
            raise LexpectError("--text and --by-group are for fits of text; leave out --data.")
        return _trial_inputs(model, request, options, settings)
    if request != Request() or options["group"] or options["columns"]:
        hint = " To fit text by group, give --by-group." if options["group"] else ""
        raise LexpectError(f"Those options describe a table of trials: give it as --data.{hint}")
    return _text_inputs(model, options, settings)


def _trial_inputs(
    model: IceModel, request: Request, options: Mapping[str, Any], settings: dict[str, Any]
) -> Inputs:
    response = request.response_name()
    table = read_table(options["data"], SHAPE_COLUMNS, options["columns"])
    stimuli = stimuli_of(table, options["group"])
    trials = trials_of(model, stimuli, request)
    priors = trial_priors(trials, options["priors"])
    if trials.left_out:
        reasons = "; ".join(f"{count:,} as {why}" for why, count in trials.left_out.items())
        notice(f"Left out {sum(trials.left_out.values()):,} of {len(table):,} rows: {reasons}.")
    for message in trials.notices:
        notice(message)
    if request.item is None and len(trials.rows) >= 2 * len(set(stimuli.targets[trials.rows])):
        notice("Rows repeat stimuli, so without --item the intervals will be too narrow.")
    if request.subject is None and table.find("subject") is not None:
        notice(f"The model ignores subjects unless you give --subject {table.find('subject')}.")
    settings |= asdict(request) | {"response": response, "source": table.name}
    settings |= {name: options[name] for name in ("group", "log_likelihood")}
    settings["columns"] = dict(table.columns)
    if model.settings.associates:
        settings["dimensions"] = None  # a number would stand for plain counts
    return Inputs(
        partial(fit_behaviour, model, stimuli, trials, priors, settings),
        partial(bound_behaviour_model, model, stimuli, trials, priors),
    )


def _text_inputs(model: IceModel, options: Mapping[str, Any], settings: dict[str, Any]) -> Inputs:
    for name, (low, high) in _TEXT_RANGES.items():
        check_range(name, options[name], low, high)
    if options["words"] * options["counts"] > _MOST_COUNTS:
        raise LexpectError(f"words times counts is over the limit of {_MOST_COUNTS:,}.")
    paths, space = options["text"], model.space
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    if not (paths or space.held_out):
        raise LexpectError("The space has no held-out documents. Give some text with --text.")
    found = read_documents(paths, space) if paths else space.held_out
    if counted := {os.path.basename(path) for path in paths or ()} & {
        *space.origin.get("files", ())
    }:
        notice(
            f"The space was counted from a file named {min(counted)}. Fit other text: "
            "neighbours in its own corpus share counts, which raises update_weight."
        )
    seed, by_group = options["seed"], options["by_group"]
    documents = choose_documents(found, space.has_row, options["documents"], options["words"], seed)
    priors = text_priors(len(documents), by_group, options["priors"])
    text = text_of(model, documents, by_group, options["counts"], seed)
    available = sum(space.has_row(document.ids).sum() for document in found)
    if paths and len(text.words) < 0.99 * available:
        notice(
            f"Using {len(text.words):,} of {available:,} content words, from {len(text):,} of "
            f"{len(found):,} documents. --words and --documents raise the limits."
        )
    settings["source"] = ", ".join(map(str, paths)) if paths else "the space's held-out documents"
    settings |= {name: options[name] for name in (*_TEXT_RANGES, "by_group")}
    return Inputs(
        partial(fit_text, text, documents, priors, settings),
        partial(bound_text_model, text, priors),
    )
