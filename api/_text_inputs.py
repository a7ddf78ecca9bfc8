"""From the arguments of `fit` to the text that a model of text is fitted to."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ._fit_inputs import Inputs, ice_of
from .data.errors import LexpectError, notice
from .data.files.atomic import PathLike
from .data.limits import check_range
from .data.spaces.count_sample import sample_counts
from .data.spaces.documents import read_documents
from .data.spaces.space import Document, Space
from .data.spaces.text_sample import TextSample, choose_documents, hold_out
from .inference.text.exact import bound_count_model, bound_word_model
from .inference.text.fit import TextFit, text_priors
from .models.count_model import COUNT_PRIORS
from .models.text_model import TEXT_PRIORS
from .models.word_terms import Lexis

Texts = PathLike | Sequence[PathLike] | None
_RANGES = {"documents": (1, 5000), "words": (2, 2_000_000)}


class _Sampled(NamedTuple):
    """What a likelihood samples for each word."""

    option: str
    default: int
    limits: tuple[int, int]
    most_in_all: int


_LIKELIHOODS = {
    "words": _Sampled("alternatives", 32, (1, 1000), 16_000_000),
    "counts": _Sampled("counts", 500, (2, 10_000), 250_000_000),
}


def text_inputs(options: Mapping[str, Any]) -> Inputs:
    model, settings = ice_of(options)
    settings |= _likelihood_settings(options)
    paths = options["text"]
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    found = _documents(paths, model.space)
    names = ", ".join(Path(path).name for path in paths or ())
    settings["source"] = names or "the space's held-out documents"
    seed, by_group = options["seed"], options["by_group"]

    def choose(found: Sequence[Document], known: Any) -> list[Document]:
        chosen = choose_documents(found, known, options["documents"], options["words"], seed)
        used, there = (sum(known(text.ids).sum() for text in each) for each in (chosen, found))
        if paths and used < 0.99 * there:
            notice(
                f"Using {used:,} of {there:,} content words, from {len(chosen):,} of "
                f"{len(found):,} documents. --words and --documents raise the limits."
            )
        return chosen

    if settings["likelihood"] == "counts":
        documents = choose(found, model.space.has_row)
        table = model.prior, model.distributions, model.counts
        counts = sample_counts(TextSample.of(documents, by_group), *table, settings["counts"], seed)
        fit = TextFit(documents, text_priors(counts, COUNT_PRIORS, options["priors"]), settings)
        return Inputs(
            partial(fit.of_counts, counts), partial(bound_count_model, counts, fit.priors)
        )

    if model.settings.associates:
        settings["dimensions"] = None  # a number would stand for plain counts
    lexis = Lexis.of(model)
    found = list(map(lexis.readable, found))
    documents, tested, places = hold_out(found, choose(found, lexis.has), lexis.has, seed)
    text = TextSample.of(documents, by_group)
    fit = TextFit(documents, text_priors(text, TEXT_PRIORS, options["priors"]), settings)
    return Inputs(
        partial(fit.of_words, lexis, text, (tested, places)),
        partial(bound_word_model, lexis, text, fit.priors),
    )


def _likelihood_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    name = options["likelihood"] or ("words" if options["counts"] is None else "counts")
    if name not in _LIKELIHOODS:
        raise LexpectError(f"There is no likelihood {name!r}; use {' or '.join(_LIKELIHOODS)}.")
    for other, sampled in _LIKELIHOODS.items():
        if other != name and options[sampled.option] is not None:
            raise LexpectError(f"--{sampled.option} is for --likelihood {other}, not {name}.")
    option, default, limits, most = _LIKELIHOODS[name]
    settings = {key: options[key] for key in (*_RANGES, "by_group")}
    settings[option] = default if options[option] is None else options[option]
    for key, (low, high) in (_RANGES | {option: limits}).items():
        check_range(key, settings[key], low, high)
    if settings["words"] * settings[option] > most:
        raise LexpectError(f"words times {option} is over the limit of {most:,}.")
    return settings | {"likelihood": name}


def _documents(paths: Sequence[PathLike] | None, space: Space) -> Sequence[Document]:
    if not paths:
        if not space.held_out:
            raise LexpectError("The space has no held-out documents. Give some text with --text.")
        return space.held_out
    found = read_documents(paths, space)
    if counted := {os.path.basename(path) for path in paths} & {*space.origin.get("files", ())}:
        notice(
            f"The space was counted from a file named {min(counted)}. Fit other text: "
            "neighbours in its own corpus share counts, which raises update_weight."
        )
    return found
