"""The reasons not to clear a sentence in which the model has found no garden path."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...data.stimuli.experiments import VERB_POSITION
from ...inference.reading.analyses import Analysis
from ...inference.reading.token_columns import Columns
from .courses import NEITHER, WORD, Case, Course
from .questions import Question

OPEN_PROBABILITY, RECOVERED_BITS = 1e-3, 3.0
"""A losing reading stays open if it ends over this probability, this far above its lowest odds."""
VERB_SURPRISE_BITS, SURPRISE_BITS = 9.0, 14.0
"""How much less likely a word can be in its context than out of it. Garden paths mostly break at
a tensed verb, so the bound is lower for a word that could be one."""
SURE_VERB = 0.8
_COMMITTED, _SPILLOVER = 0.9, 2


def doubts(question: Question, analysis: Analysis, columns: Columns) -> Iterator[str]:
    """The plainest comes first."""
    span, asked, intention, followed, won, case = question
    if analysis.is_lost:
        yield "the parser lost the thread: no analysis joins all the words"
    if case and case.course.ending != case.reading:
        names = case.course.ambiguity.names
        ending = "neither reading" if case.course.ending == NEITHER else names[1 - case.reading]
        yield f"the model ends on {ending}, and not on the intended {case.name}"
    own = [course for course in followed if asked in (None, course.ambiguity)]
    if asked and case is None:
        if intention or not own:
            yield f"the model does not follow the {asked.label} verb; give its {VERB_POSITION}"
        else:
            yield _on_neither(own[0])
    if analysis.lacks_verb:
        yield "the model finds no main verb, though a word could be one"
    if analysis.main_verb is not None:
        verb = span.start + analysis.main_verb
        belief = columns["verb_tokens"][verb]
        if belief < SURE_VERB and all(verb != each.word for each in won):
            yield (
                f"the main verb {columns[WORD][verb][:40]!r} was not surely a verb when read "
                f"(probability {belief:.2g})"
            )
    # A sentence that ends on a second reading has shown what it is about.
    if intention is None and not (case and case.reading):
        for course in own:
            yield from _left_open(course)
        for word, odds in analysis.as_verbs.items():
            if odds >= OPEN_PROBABILITY:
                text = columns[WORD][span.start + word][:40]
                yield f"{text!r} is taken for a noun, but would be a garden path as a verb"
        if analysis.unmarked is not None:
            text = " ".join(columns[WORD][span.start : span.stop][analysis.unmarked :][:2])[:40]
            yield f"nothing marks the clause that begins at {text!r}, which may mislead"
    yield from _surprises(span, [*won, *filter(None, [case])], analysis, columns)


def _on_neither(course: Course) -> str:
    return f"{course.verb_text!r} ends on neither {course.ambiguity.label} reading"


def _left_open(course: Course) -> Iterator[str]:
    """The ways in which an ambiguity's ending leaves room for a garden path."""
    final, recovered = course.posteriors[1, -1], course.bits.max() - course.bits[-1]
    if final >= OPEN_PROBABILITY and recovered >= RECOVERED_BITS and course.case(1).has_misled:
        yield (
            f"{course.verb_text!r} may be {course.ambiguity.second.name} (probability {final:.2g} "
            "at the end), which would be a garden path"
        )
    if course.ending == NEITHER and course.posteriors[:, 2:].max(initial=0) > _COMMITTED:
        yield _on_neither(course)


def _surprises(
    span: range, cases: Sequence[Case], analysis: Analysis, columns: Columns
) -> Iterator[str]:
    # Words cost more while a tracked reading takes over, and just after.
    turns = [case.word for case in cases if case.word is not None and case.behind_bits > 0]
    excess = columns["surprisal_bits"][span.start : span.stop] - analysis.unigram_bits
    is_large = excess > np.where(analysis.may_be_tensed, VERB_SURPRISE_BITS, SURPRISE_BITS)
    for word in (span.start + np.flatnonzero(is_large)).tolist():
        if not any(0 <= word - turn <= _SPILLOVER for turn in turns):
            yield (
                f"{columns[WORD][word][:40]!r} is a surprise that no tracked ambiguity explains "
                f"({excess[word - span.start]:.0f} bits more than out of context)"
            )
