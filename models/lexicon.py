"""P(word | tag) for every word, known or not."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.errors import LexpectError
from ..data.frames import ANY_WORD, FORMS, FRAMES, split_tag, verb_parts
from ..data.lexicon_file import UNKNOWN, VERB_CLASSES, LexiconCounts
from ..data.sentence_tokens import signature
from .norms import Norms
from .verb_frames import (
    ACTIVE,
    PARTICIPLE,
    PASSIVE,
    PAST,
    Floats,
    discounted,
    form_counts,
    frame_probabilities,
    transitivity,
)

_OPEN = ("Noun", "Compound", "Name", "Adjective", "Predicative", "Participle", "Adverb", "Number")
_AUXILIARIES = ("Be.", "Have.", "Do.", "Modal")
_SPELLING_TOKENS = 0.5
"""A rare word is given this many tokens of the classes that its spelling suggests."""
_RARE_TOKENS = 50
_LEAST_SHARE, _LEAST_CONTENT_SHARE, _LEAST_CONTENT_TOKENS = 3e-3, 3e-4, 10
"""Under these, a word's use in a part of speech is put down to the tagger."""
_LEAST_FUNCTION_SHARE = 0.05
"""The same for a content word's use as a function word, such as 'provided' as a preposition."""
_ODD_CASE = 0.01
"""The probability of a name in lower case, or of another word capitalised inside a sentence."""


class Entry(NamedTuple):
    """What the lexicon has for a token."""

    word: int
    is_known: bool
    is_auxiliary: bool
    may_be_verb: bool
    """And is no auxiliary."""
    noun: int
    """The role model's noun, if the word is often a noun; else -1."""
    tags: NDArray[np.uint32]
    probabilities: Floats


class Lexicon:
    """Emission probabilities for a grammar's tags, from counts and any norms of the user's."""

    def __init__(self, counts: LexiconCounts, tags: Sequence[str], norms: Norms) -> None:
        self.counts = counts
        self.word_ids = {word: number for number, word in enumerate(counts.words)}
        self.frames = frame_probabilities(counts.frame_counts.astype(float))
        """[verb, frame]: P(frame | verb, voice)."""
        self._is_name = np.array([name.startswith("Name") for name in counts.classes])
        self._is_noun = np.array([name.startswith("Noun") for name in counts.classes])
        self._classes = self._class_counts()
        self.forms = self._form_counts()
        """[word, form]: cleaned counts."""
        self._apply(norms)
        self._auxiliary = np.array([name.startswith(_AUXILIARIES) for name in counts.classes])
        totals = self._weights_by_class()
        self._columns = np.array([self._column(tag) for tag in tags])
        self._scales = 1 / np.maximum(totals[self._columns], 1e-30)
        self._names = np.array([tag.startswith("Name") for tag in tags])
        self._entries: dict[tuple[str, bool], Entry] = {}

    def _class_counts(self) -> NDArray[np.float32]:
        """[word, class], without tagging errors and with unseen uses filled in."""
        names = self.counts.classes
        counts = self.counts.class_counts.copy()
        stems = ["Name" if name.startswith("Name") else name.partition(".")[0] for name in names]
        stems = ["Adjective" if stem == "Predicative" else stem for stem in stems]
        member = np.array([[stem == other for other in dict.fromkeys(stems)] for stem in stems])
        is_open = np.array([name.startswith((*_OPEN, "Verb")) for name in names])
        total = counts.sum(axis=1, keepdims=True)
        is_content = (counts @ is_open.astype(np.float32))[:, None] > 0.8 * total
        by_stem = counts @ member.astype(np.float32)
        least = np.where(
            is_content & (by_stem >= _LEAST_CONTENT_TOKENS), _LEAST_CONTENT_SHARE, _LEAST_SHARE
        )
        least[is_content & ~member[is_open].any(axis=0)] = _LEAST_FUNCTION_SHARE
        counts *= (by_stem >= least * total)[:, member.argmax(axis=1)]
        counts[0] = (
            _SPELLING_TOKENS * is_open * counts.sum(axis=0) / counts.sum()
        )  # unseen spellings
        rare = np.flatnonzero((total < _RARE_TOKENS) & is_content)
        like = counts[[self._signature_id(self.counts.words[word]) for word in rare]] * is_open
        like /= np.maximum(like.sum(axis=1, keepdims=True), 1e-9)
        counts[rare] += _SPELLING_TOKENS * like * (like > 0.01)
        singular, plural = (
            [i for i, name in enumerate(names) if name.startswith(f"Noun.{number}")]
            for number in ("sg", "pl")
        )
        either = counts[:, singular].sum(axis=1) + counts[:, plural].sum(axis=1)
        for columns in (singular, plural):
            counts[:, columns] *= (counts[:, columns].sum(axis=1) > 0.02 * either)[:, None]
        adverbial = [i for i, name in enumerate(names) if name.endswith(".adv")]
        # Only a few nouns, such as 'today' and 'miles', stand as adverbs.
        share = counts[:, adverbial].sum(axis=1) / (either + 5) + 1e-9
        for group in (
            ("Noun.sg", "Compound"),
            ("Noun.pl",),
            ("Adjective", "Predicative"),
            ("Name",),
        ):
            _share_out(counts, [i for i, name in enumerate(names) if name.startswith(group)])
        counts[:, adverbial] *= (0.01 + discounted(share, 0.05) / share)[:, None]
        if {"Adjective", "Participle"} <= set(names):  # taggers are erratic about 'a tired man'
            is_participle = np.array([word.endswith("ed") for word in self.counts.words])
            moved = 0.9 * is_participle * counts[:, names.index("Adjective")]
            counts[:, names.index("Adjective")] -= moved
            counts[:, names.index("Participle")] += moved
        return counts

    def _form_counts(self) -> Floats:
        counts = self._classes[:, : len(VERB_CLASSES)]
        words = np.flatnonzero(counts.any(axis=1))
        is_regular = np.array([self.counts.words[word].endswith(("ed", "ed>")) for word in words])
        verbs = self.counts.word_verbs[words, PARTICIPLE]
        objects = transitivity(self.frames)[verbs]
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
        return np.concatenate([classes, (by_verb @ self.frames).ravel(), [classes.sum()]])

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

    def _signature_id(self, word: str) -> int:
        pooled = signature(word)
        return self.word_ids.get(pooled) or self.word_ids.get(pooled.replace("-", ""), 0)

    def _is_often(self, word: int, classes: NDArray[np.bool_]) -> bool:
        return bool(self._classes[word] @ classes > 0.1 * self._classes[word].sum())

    def is_mostly_name(self, word: int) -> bool:
        return bool(self._classes[word] @ self._is_name > 0.5 * self._classes[word].sum())

    def entry(self, token: str, is_first: bool) -> Entry:
        """Capitals say nothing in a sentence's first token."""
        found = self._entries.get((token, is_first))
        if found is None:
            lower = token.lower()
            is_known = lower in self.word_ids and lower != UNKNOWN
            word = self.word_ids[lower] if is_known else self._signature_id(lower)
            probabilities = self._weights(word)[self._columns] * self._scales
            probabilities /= self.counts.word_types[word]
            if not is_first and token != token.upper():
                probabilities *= self._case_factors(word, token != lower)
            tags = np.flatnonzero(probabilities).astype(np.uint32)
            is_auxiliary = self._is_often(word, self._auxiliary)
            found = self._entries[token, is_first] = Entry(
                word,
                is_known,
                is_auxiliary,
                may_be_verb=bool(self.forms[word].any()) and not is_auxiliary,
                noun=int(self.counts.word_nouns[word])
                if self._is_often(word, self._is_noun)
                else -1,
                tags=tags,
                probabilities=probabilities[tags],
            )
        return found

    def _case_factors(self, word: int, is_capitalised: bool) -> Floats:
        """P(the token's case | tag). Only a word that is mostly a name is one in lower case."""
        lower = np.where(self._names, _ODD_CASE * self.is_mostly_name(word), 1 - _ODD_CASE)
        return 1 - lower if is_capitalised else lower


def _share_out(counts: NDArray[np.float32], columns: list[int]) -> None:
    """Let a word seen in one of these classes occur in all, in place.

    Each cell's rate, relative to what the word's total predicts, has a gamma prior with mean 1.
    """
    words = np.flatnonzero(counts[:, columns].any(axis=1))
    seen = counts[words[:, None], columns]
    expected = seen.sum(axis=1, keepdims=True) * (seen.sum(axis=0) / max(seen.sum(), 1))
    counts[words[:, None], columns] = expected * (seen + 0.5) / (expected + 0.5)
