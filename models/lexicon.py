"""P(word | tag) for every word, known or not."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Floats
from ..data.errors import LexpectError
from ..data.frames import ANY_WORD, FORMS, FRAMES, split_tag, verb_parts
from ..data.lexicon_file import UNKNOWN, VERB_CLASSES, LexiconCounts, signature_id
from .norms import Norms
from .verb_frames import (
    ACTIVE,
    PARTICIPLE,
    PASSIVE,
    PAST,
    form_counts,
    frame_probabilities,
    transitivity,
)
from .word_classes import cleaned_classes

_AUXILIARIES = ("Be.", "Have.", "Do.", "Modal")
_ODD_CASE = 0.01
"""The probability of a name in lower case, or of another word capitalised inside a sentence."""


class Entry(NamedTuple):
    """What the lexicon has for a token."""

    word: int
    is_known: bool
    is_auxiliary: bool
    may_be_verb: bool
    """And is no auxiliary."""
    tags: NDArray[np.uint32]
    probabilities: Floats


class Lexicon:
    """Emission probabilities for a grammar's tags, from counts and any norms of the user's."""

    def __init__(self, counts: LexiconCounts, tags: Sequence[str], norms: Norms) -> None:
        self.counts = counts
        self.word_ids = dict(zip(counts.words, range(len(counts.words)), strict=True))
        self.frames = frame_probabilities(counts.frame_counts.astype(float))
        """[verb, frame]: P(frame | verb, voice)."""
        self._is_name = np.array([name.startswith("Name") for name in counts.classes])
        in_ed = [self.word_ids.get(pooled, -1) for pooled in ("<*ed>", "<-*ed>")]
        self._ends_in_ed = np.isin(counts.word_signatures, in_ed)
        self._classes = cleaned_classes(counts, self._ends_in_ed)
        self.forms = self._form_counts()
        """[word, form]: cleaned counts."""
        self._apply(norms)
        self._auxiliary = np.array([name.startswith(_AUXILIARIES) for name in counts.classes])
        totals = self._weights_by_class()
        self._columns = np.array([self._column(tag) for tag in tags])
        self._scales = 1 / np.maximum(totals[self._columns], 1e-30)
        self._names = np.array([tag.startswith("Name") for tag in tags])
        self._entries: dict[tuple[str, bool], Entry] = {}

    def _form_counts(self) -> Floats:
        counts = self._classes[:, : len(VERB_CLASSES)]
        words = np.flatnonzero(counts.any(axis=1))
        is_regular = self._ends_in_ed[words]
        verbs = self.counts.word_verbs[words]
        objects = transitivity(self.frames)[verbs[:, PARTICIPLE]]
        forms = np.zeros((len(counts), len(FORMS)))
        forms[words] = form_counts(counts[words].astype(float), is_regular, verbs, objects)
        return forms

    def _apply(self, norms: Norms) -> None:
        for name, norm in norms.verbs.items():
            verb = self.verb_id(name)
            if not verb:
                raise LexpectError(f"The norms name the verb {name!r}, which the lexicon lacks.")
            self.frames[verb] = norm.frames(self.frames[verb])
            if norm.past is not None:
                words = self.ambiguous_forms(verb)
                both = self.forms[words][:, [PAST, PARTICIPLE]].sum(axis=1)
                self.forms[words, PAST] = both * norm.past
                self.forms[words, PARTICIPLE] = both * (1 - norm.past)

    def ambiguous_forms(self, verb: int) -> NDArray[np.intp]:
        """The words that are both this verb's past tense and its participle."""
        is_both = self.forms[:, [PAST, PARTICIPLE]].all(axis=1)
        return np.flatnonzero(is_both & (self.counts.word_verbs[:, PAST] == verb))

    def verb_id(self, name: str) -> int:
        """The verb with this lemma, or else the one of which it is a form; 0 if there is none."""
        word = self.word_ids.get(name.lower())
        if word is None or not self.forms[word].any():
            return self.counts.verbs.index(name) if name in self.counts.verbs else 0
        return int(self.counts.word_verbs[word, self.forms[word].argmax()])

    def _weights_by_class(self) -> Floats:
        """The sum over all words of what `_weights` gives for one."""
        by_verb = [
            np.bincount(verbs, counts, len(self.frames))
            for verbs, counts in zip(self.counts.word_verbs.T, self.forms.T, strict=True)
        ]
        classes = self._classes.sum(axis=0, dtype=float)
        return np.concatenate(
            [classes, np.einsum("fv,vr->fr", by_verb, self.frames).ravel(), [classes.sum()]]
        )

    def _weights(self, word: int) -> Floats:
        """The word's expected count in each class, in each form and frame, and in all."""
        verbs = self.forms[word, :, None] * self.frames[self.counts.word_verbs[word]]
        classes = self._classes[word].astype(float)
        return np.concatenate([classes, verbs.ravel(), [classes.sum()]])

    def _column(self, tag: str) -> int:
        classes, word_class = self.counts.classes, split_tag(tag)[0]
        form, frame = verb_parts(tag) or ("", "")
        voice = PASSIVE if form == "passive" else ACTIVE
        if form in FORMS and frame in FRAMES[voice]:
            return len(classes) + FORMS.index(form) * len(FRAMES) + FRAMES.index(frame)
        if word_class == ANY_WORD:
            return -1
        if word_class not in classes[len(VERB_CLASSES) :]:
            raise LexpectError(
                f"The grammar's symbol {tag} has no rules and is not a tag of the lexicon."
            )
        return classes.index(word_class)

    def _share(self, word: int, classes: NDArray[np.bool_]) -> float:
        return float(self._classes[word] @ classes / max(self._classes[word].sum(), 1e-30))

    def is_mostly_name(self, word: int) -> bool:
        return self._share(word, self._is_name) > 0.5

    def _is_titled(self, token: str) -> bool:
        """A common word with a capital."""
        word = self.word_ids.get(token.lower()) if token.istitle() and token != "I" else None
        return word is not None and not self.is_mostly_name(word)

    def entry(self, token: str, earlier: Sequence[str]) -> Entry:
        """Capitals say nothing in a sentence's first token, or in a run of Title Case."""
        is_first = not earlier
        if len(earlier) > 1 and self._is_titled(earlier[-1]) and self._is_titled(token):
            token = token.lower()
        found = self._entries.get((token, is_first))
        if found is None:
            lower = token.lower()
            is_known = lower in self.word_ids and lower != UNKNOWN
            word = self.word_ids[lower] if is_known else signature_id(lower, self.word_ids)
            probabilities = self._weights(word)[self._columns] * self._scales
            probabilities /= self.counts.word_types[word]
            if not is_first and token != token.upper():
                probabilities *= self._case_factors(word, token != lower)
            tags = np.flatnonzero(probabilities).astype(np.uint32)
            is_auxiliary = self._share(word, self._auxiliary) > 0.1
            may_be_verb = bool(self.forms[word].any()) and not is_auxiliary
            found = Entry(word, is_known, is_auxiliary, may_be_verb, tags, probabilities[tags])
            self._entries[token, is_first] = found
        return found

    def _case_factors(self, word: int, is_capitalised: bool) -> Floats:
        """P(the token's case | tag). Only a word that is mostly a name is one in lower case."""
        lower = np.where(self._names, _ODD_CASE * self.is_mostly_name(word), 1 - _ODD_CASE)
        return 1 - lower if is_capitalised else lower
