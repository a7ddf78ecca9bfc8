"""A table of trials, and what lexpect's models say of its words. Each is loaded only if needed."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from ._fit_inputs import ice_of
from ._reanalysis_term import reanalysis_term
from .data.arrays import Indices
from .data.files.tables import read_table
from .data.stimuli.shapes import SHAPE_COLUMNS, Stimuli, stimuli_of
from .data.stimuli.word_columns import describe_words
from .data.trials.design import Structure
from .data.trials.formulas import GAIN
from .data.trials.request import DEFAULT_COVARIATES
from .data.trials.sentence_ends import sentence_final
from .data.trials.variables import Words
from .inference.behaviour.computed import ComputedTerm, GainTerm


def _gain_term(stimuli: Stimuli, options: Mapping[str, Any]) -> GainTerm:
    model, settings = ice_of(options)
    if model.settings.associates:
        settings["dimensions"] = None  # a number would stand for plain counts
    return GainTerm(model, stimuli, settings)


_SOURCES: dict[str, Callable[[Stimuli, Mapping[str, Any]], ComputedTerm]] = {
    GAIN: _gain_term,
    "reanalysis": reanalysis_term,
}


class TrialWords:
    def __init__(self, options: Mapping[str, Any], header: Sequence[str]) -> None:
        """`options` are those of `fit`. A header has the columns of a stimulus, or `header`."""
        self.options = options
        self.table = read_table(options["data"], [*SHAPE_COLUMNS, header], options["columns"])
        self._terms: dict[str, ComputedTerm] = {}
        columns: dict[str, Any] = {name: partial(self._typical, name) for name in _SOURCES}
        columns |= {name: partial(self._described, name) for name in DEFAULT_COVARIATES}
        columns["distinctiveness"] = lambda words: self.term(GAIN).distinctiveness(words)
        columns["sentence_final"] = lambda words: _noteless(sentence_final(self.stimuli, words))
        self.words = Words(lambda: self.stimuli, columns)

    @cached_property
    def stimuli(self) -> Stimuli:
        stimuli = stimuli_of(
            self.table, self.options["group"], allow_gaps=self.options["allow_gaps"]
        )
        if stimuli.shape == "sentence":
            raise self.table.lacks(
                "a column 'position', to say which word of the sentence each row is for", "position"
            )
        return stimuli

    def term(self, name: str) -> Any:
        if name not in self._terms:
            self._terms[name] = _SOURCES[name](self.stimuli, self.options)
        return self._terms[name]

    def terms_of(self, structure: Structure) -> dict[str, ComputedTerm]:
        return {name: self.term(name) for name in structure.computed}

    def settings(self) -> dict[str, Any]:
        """What a fit keeps of the models that were used."""
        found = dict.fromkeys(("space", "preset", "dimensions", "window", "corpus_size"))
        if self.options["space"] is not None:
            self.term(GAIN)  # its frequencies may have been used
        for term in self._terms.values():
            found |= term.settings
        return found

    def _typical(self, name: str, words: Indices) -> Any:
        return self.term(name).typical(words)

    def _described(self, name: str, words: Indices) -> Any:
        typed = [self.stimuli.words[word] if word >= 0 else "" for word in words]
        has_space = self.options["space"] is not None
        vocabulary = self.term(GAIN).model.space.vocabulary if has_space else None
        return _noteless(describe_words(typed, vocabulary)[name])


def _noteless(values: Any) -> Any:
    return values, np.full(len(values), "", object)
