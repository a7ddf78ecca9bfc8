"""For each sentence: is it a garden path, at which word, and how strong. Or why we cannot say."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...data.stimuli.experiments import CRITICAL_POSITION, VERB_POSITION, marked_words
from ...data.stimuli.shapes import Stimuli
from ...inference.reading.analyses import Analyser, Choice
from ...inference.reading.engine import Engine
from ...inference.reading.intended import Intention, named_ambiguity
from ...inference.reading.token_columns import Columns
from ...models.networks.ambiguities import Ambiguity
from .courses import IS_CRITICAL, WORD, courses, sentence_spans
from .doubts import doubts
from .intentions import intentions
from .questions import Question

_IMPOSSIBLE = 1e-6


class Verdict(NamedTuple):
    question: Question
    is_garden_path: bool | None
    """None where the model gives no grounds for either answer. The note then says why."""
    note: str
    best_parse: str


class Judge:
    """Gives verdicts on the sentences of stimuli that have a word a cell."""

    def __init__(
        self, stimuli: Stimuli, unpruned: Columns, engine: Engine, ambiguity: str | None = None
    ) -> None:
        self.stimuli, self.engine, self.settings = stimuli, engine, engine.settings
        is_critical = np.zeros(len(stimuli.words), bool)
        for passage, word in enumerate(marked_words(stimuli, CRITICAL_POSITION)):
            if word is not None:
                is_critical[stimuli.starts[passage] + word] = True
        self.columns = unpruned | {WORD: np.array(stimuli.words, object), IS_CRITICAL: is_critical}
        self.spans = sentence_spans(unpruned)
        self.named_words = marked_words(stimuli, VERB_POSITION)
        self._only = named_ambiguity(ambiguity, self.settings)

    @cached_property
    def _intentions(self) -> dict[range, Intention]:
        return intentions(self.stimuli, self.columns, self.settings, self._only)

    @cached_property
    def _analyser(self) -> Analyser:
        return Analyser(self.engine)

    @cached_property
    def studied(self) -> set[Ambiguity]:
        """The ambiguities that the sentences seem to be written for."""
        return set(filter(None, (self.question(span).studied for span in self.spans)))

    def question(self, span: range) -> Question:
        followed = list(courses(self.columns, span, self.settings))
        return Question.of(span, followed, self._intentions.get(span), self._only)

    def at_hand(self, span: range) -> Ambiguity:
        """The ambiguity to draw for a sentence. One that has none of its own to show takes that of
        the other sentences, if it has a verb for just one of theirs."""
        question = self.question(span)
        if question.studied:
            return question.studied
        shared = {course.ambiguity for course in question.followed} & self.studied
        return shared.pop() if len(shared) == 1 else self.settings.ambiguities[0]

    def verdict(self, span: range) -> Verdict:
        question = self.question(span)
        choices = [
            Choice(course.verb - span.start, course.verb_text, course.ambiguity, reading)
            for course, reading, *_ in question.won
        ]
        is_named = self.named_words[self.stimuli.passage_of(span.start)] is not None
        words, case = self.stimuli.words[span.start : span.stop], question.case
        analysis = self._analyser.analyse(words, choices, is_named)
        reasons = doubts(question, analysis, self.columns)
        if case and case.has_misled:
            # An intended reading need not win, if it is possible or the user has given its word.
            is_possible = case.course.posteriors[case.reading, -1] > _IMPOSSIBLE
            is_meant = question.intention and (is_possible or self.columns[IS_CRITICAL][case.word])
            has_won = case.course.ending == case.reading
            if is_meant or (has_won and not analysis.is_lost):
                return Verdict(question, True, "" if has_won else next(reasons), analysis.brackets)
        if reason := next(reasons, None):
            return Verdict(question, None, reason, analysis.brackets)
        if case is None:
            note = "no verb has either reading of a tracked ambiguity"
        else:
            note = "this reading led from the verb on" if case.word is None else ""
        return Verdict(question, False, note, analysis.brackets)
