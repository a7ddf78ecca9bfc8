"""The reading that the experimenter means a sentence to have: from the table's `reading` column,
or else from a control in the same item."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...data.stimuli.shapes import Stimuli
from ...inference.reading.intended import Intention, cells_by_passage, stated_readings
from ...inference.reading.token_columns import Columns
from ...models.networks.ambiguities import Ambiguity
from ...models.networks.settings import Settings
from .courses import IS_CRITICAL, Course, courses, sentence_spans

_NEAR = 2
_MARKS = re.compile(r"\W")


def intentions(
    stimuli: Stimuli, columns: Columns, settings: Settings, only: Ambiguity | None
) -> dict[range, Intention]:
    """By sentence, for those that have one. With `only`, other ambiguities are passed over."""
    shown = _from_controls(stimuli, columns, settings)
    stated = _from_column(stimuli, columns, settings, only)
    return {s: i for s, i in shown.items() if only in (None, i.ambiguity)} | stated


def _sentences_by_passage(stimuli: Stimuli, columns: Columns) -> dict[int, list[range]]:
    spans = sentence_spans(columns)
    found = defaultdict(list)
    passages = stimuli.passage_of(np.array([span.start for span in spans], np.intp))
    for span, passage in zip(spans, passages.tolist(), strict=True):
        found[passage].append(span)
    return found


def _from_column(
    stimuli: Stimuli, columns: Columns, settings: Settings, only: Ambiguity | None
) -> dict[range, Intention]:
    stated, found = stated_readings(stimuli, settings), {}
    for passage, spans in _sentences_by_passage(stimuli, columns).items():
        meant = [each for each in stated.get(passage, ()) if only in (None, each.ambiguity)]
        if meant:
            spans = [span for span in spans if columns[IS_CRITICAL][span].any()] or spans
            # Of several sentences, and of NP/S and NP/Z for 'NP', the one that fits best.
            fits = {
                (span, each): _fit(list(courses(columns, span, settings)), each)
                for span in reversed(spans)
                for each in meant
            }
            span, intention = max(fits, key=fits.__getitem__)
            found[span] = intention
    return found


def _fit(followed: Sequence[Course], intention: Intention) -> float:
    own = (each for each in followed if each.ambiguity == intention.ambiguity)
    return next((float(each.posteriors[intention.reading, -1]) for each in own), -1.0)


class _Cut(NamedTuple):
    """A sentence's words around a verb, without capitals, marks or the word 'that'."""

    before: tuple[str, ...]
    verb: str
    after: tuple[str, ...]
    typed: Sequence[str]
    """The verb and its neighbours as they stand. A control differs somewhere among them."""


def _cuts(words: Sequence[str], span: range) -> dict[int, _Cut]:
    """One at each word."""
    bare = {word: _MARKS.sub("", words[word]).lower() for word in span}
    bare = {word: text for word, text in bare.items() if text not in ("", "that")}
    plain = tuple(bare.values())
    near = (
        words[max(word - _NEAR, span.start) : min(word + _NEAR + 1, span.stop)] for word in bare
    )
    cuts = (_Cut(plain[:i], plain[i], plain[i + 1 :], typed) for i, typed in enumerate(near))
    return dict(zip(bare, cuts, strict=True))


def _is_shortened(words: Sequence[str], longer: Sequence[str]) -> bool:
    """Whether they open alike, and differ only in what the longer one adds, such as 'who was'."""
    rest = iter(longer)
    return words[:1] == longer[:1] and all(word in rest for word in words)


def _from_controls(
    stimuli: Stimuli, columns: Columns, settings: Settings
) -> dict[range, Intention]:
    items = defaultdict(list)
    sentences = _sentences_by_passage(stimuli, columns)
    for passage, item, _ in cells_by_passage(stimuli, "item"):
        items[item].append(passage)
    found: dict[range, Intention] = {}
    for passages in items.values():
        if len(passages) > 1:
            spans = [span for passage in passages for span in sentences[passage]]
            found |= _within_item(stimuli.words, spans, columns, settings)
    return found


def _within_item(
    words: Sequence[str], spans: Sequence[range], columns: Columns, settings: Settings
) -> dict[range, Intention]:
    """A control ends on a second reading without misleading. A version with the same words after
    the verb is meant to have that reading too."""
    followed = {span: list(courses(columns, span, settings)) for span in spans}
    cuts = {span: _cuts(words, span) for span in spans}
    controls = defaultdict(list)
    for span in spans:
        for course in followed[span]:
            cut = cuts[span].get(course.verb)
            if cut and cut.after and course.ending == 1 and not course.case(1).has_misled:
                controls[cut.after].append((cut, course))
    found = {}
    for span in spans:
        own_verb, other_verb = set(), set()
        for word, cut in cuts[span].items():
            for theirs, course in controls.get(cut.after, ()):
                if cut.typed == theirs.typed or not _is_shortened(cut.before, theirs.before):
                    continue
                intention = Intention(course.ambiguity, 1, "control", word)
                if cut.verb == theirs.verb:
                    own_verb.add(intention)
                elif course.bits.max() < 0 and cut.before == theirs.before:
                    # Another verb, as 'given' is for 'handed', must never favour the first reading.
                    other_verb.add(intention)
        # Items that share their words across constructions make another verb the weaker evidence.
        ends_on_second = any(course.ending == 1 for course in followed[span])
        meant = own_verb or (set() if ends_on_second else other_verb)
        if len(meant) == 1:
            found[span] = meant.pop()
    return found
