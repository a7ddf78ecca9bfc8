"""P(word | tag) for every word, known or not."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.errors import LexpectError
from ...data.stimuli.sentence_tokens import signature
from ...data.treebanks.frames import (
    ANY_WORD,
    FORMS,
    FRAMES,
    PLACES,
    listed_words,
    split_tag,
    verb_parts,
)
from ...data.treebanks.lexicon_file import UNKNOWN, VERB_CLASSES, LexiconCounts, signature_id
from .norms import Norms
from .smoothing import Smoothing
from .verb_frames import (
    ACTIVE,
    PARTICIPLE,
    PASSIVE,
    PAST,
    form_counts,
    frame_probabilities,
    modifier_counts,
    transitivity,
)
from .word_classes import OPEN_CLASSES, cleaned_classes

NO_NOUN = -1
_REMEMBERED = 15_000
"""Token types. Their entries take about 25 MB."""
_PERSON = "person"
"""Stands in for names and personal pronouns, whose own counts would restate the grammar's."""
_PERSONS = {"i", "you", "he", "she", "we", "someone", "somebody", "everyone", "nobody"}
_KINDS = (
    ("Name",),
    ("Noun", "Compound"),
    ("Be.", "Have.", "Do.", "Modal"),
    (*OPEN_CLASSES, "Verb"),
)


class _Uses(NamedTuple):
    """The shares of a word's tokens in each of _KINDS."""

    name: float
    noun: float
    auxiliary: float
    content: float


class Entry(NamedTuple):
    """What the lexicon has for a token."""

    word: int
    is_known: bool
    is_auxiliary: bool
    may_be_verb: bool
    """And is no auxiliary."""
    verb: int
    noun: int
    """As the role model knows them. NO_NOUN is for 'it' and others that could be anything."""
    tags: NDArray[np.uint32]
    probabilities: Floats


class Lexicon:
    """Emission probabilities for a grammar's tags, from counts and any norms of the user's."""

    def __init__(self, counts: LexiconCounts, tags: Sequence[str], norms: Norms) -> None:
        self.counts, self.smoothing = counts, Smoothing.of(counts)
        self.word_ids = dict(zip(counts.words, range(len(counts.words)), strict=True))
        self.frames = frame_probabilities(counts.frame_counts.astype(float), self.smoothing)
        """[verb, frame]: P(frame | verb, voice)."""
        self._noun_ids = dict(zip(counts.nouns, range(len(counts.nouns)), strict=True))
        self._kinds = np.array(
            [[c.startswith(kind) for c in counts.classes] for kind in _KINDS], np.float32
        )
        in_ed = [self.word_ids.get(pooled, -1) for pooled in ("<*ed>", "<-*ed>")]
        self._ends_in_ed = np.isin(counts.word_signatures, in_ed)
        self._classes = cleaned_classes(counts, self.word_ids, self._ends_in_ed, self.smoothing)
        self.forms = self._form_counts()
        """[word, form]: cleaned counts."""
        self._apply(norms)
        self._by_use = np.column_stack([self.forms, modifier_counts(self.forms, self.smoothing)])
        """[word, use]: the uses are the forms, and then the passive as a noun's modifier."""
        self._verbs = counts.word_verbs[:, [*range(len(FORMS)), PARTICIPLE]]
        totals = self._weights_by_class()
        self._columns = np.array([self._column(tag) for tag in tags])
        self._scales = 1 / np.maximum(totals[self._columns], 1e-30)
        self._placed = self._place_factors(tags)
        self._names = np.array([tag.startswith("Name") for tag in tags])
        self._listed: dict[str, dict[int, float]] = defaultdict(dict)
        """For the tags that list their words: by word and tag, its probability."""
        for number, words in enumerate(map(listed_words, tags)):
            for word in words:
                self._scales[number], self._listed[word][number] = 0, 1 / len(set(words))
        self.uses = lru_cache(_REMEMBERED)(self._uses)
        self._entry = lru_cache(_REMEMBERED)(self._new_entry)

    def _form_counts(self) -> Floats:
        counts = self._classes[:, : len(VERB_CLASSES)]
        words = np.flatnonzero(counts.any(axis=1))
        is_regular = self._ends_in_ed[words]
        verbs = self.counts.word_verbs[words]
        objects = transitivity(self.frames)[verbs[:, PARTICIPLE]]
        forms = np.zeros((len(counts), len(FORMS)))
        forms[words] = form_counts(
            counts[words].astype(float), is_regular, verbs, objects, self.smoothing
        )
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
        """All words' expected count in each class, in each use and frame, and in all."""
        by_verb = [
            np.bincount(verbs, counts, len(self.frames))
            for verbs, counts in zip(self._verbs.T, self._by_use.T, strict=True)
        ]
        classes = self._classes.sum(axis=0, dtype=float)
        return np.concatenate(
            [classes, np.einsum("fv,vr->fr", by_verb, self.frames).ravel(), [classes.sum()]]
        )

    def emissions(self, words: NDArray[np.intp]) -> Floats:
        """[word, tag]: P(word | tag), whatever its case."""
        verbs = self._by_use[words, :, None] * self.frames[self._verbs[words]]
        classes = self._classes[words].astype(float)
        counts = np.hstack([classes, verbs.reshape(len(words), -1), classes.sum(1, keepdims=True)])
        by_tag = counts[:, self._columns] * self._scales / self.counts.word_types[words, None]
        for tag, factors in self._placed.items():
            by_tag[:, tag] *= factors[words]
        return np.asarray(by_tag)

    def _place_factors(self, tags: Sequence[str]) -> dict[int, Floats]:
        """For the tags of PLACES, [word]. A word with no factor of its own has UNKNOWN's."""
        stored, placed = self.smoothing.word_factors, {}
        by_place = {
            p: np.full(len(self._classes), stored.get(f"{UNKNOWN} {p}", 1.0)) for p in PLACES
        }
        for key, factor in stored.items():
            word, place = key.split()
            if place in PLACES and word in self.word_ids:
                by_place[place][self.word_ids[word]] = factor
        for number, tag in enumerate(tags):
            if (factors := by_place.get(split_tag(tag)[1])) is not None:
                mean = factors @ self._classes[:, self._columns[number]] * self._scales[number]
                placed[number] = factors / (mean or 1)
        return placed

    def _column(self, tag: str) -> int:
        classes, (word_class, mark) = self.counts.classes, split_tag(tag)
        form, frame = verb_parts(tag) or ("", "")
        voice = PASSIVE if form == "passive" else ACTIVE
        if form in FORMS and frame in FRAMES[voice]:
            use = len(FORMS) if (form, mark) == ("passive", "modifier") else FORMS.index(form)
            return len(classes) + use * len(FRAMES) + FRAMES.index(frame)
        if word_class == ANY_WORD or listed_words(tag):
            return -1
        if word_class not in classes[len(VERB_CLASSES) :]:
            raise LexpectError(
                f"The grammar's symbol {tag} has no rules and is not a tag of the lexicon."
            )
        return classes.index(word_class)

    def _word(self, text: str) -> tuple[int, bool]:
        """The entry for a token in lower case, and whether it is its own or its spelling's."""
        word = self.word_ids.get(text) or self.word_ids.get(text.removesuffix("."))
        return (word, True) if word else (signature_id(text, self.word_ids), False)

    def _uses(self, text: str) -> _Uses:
        classes = self._classes[self._word(text)[0]]
        return _Uses(*(self._kinds @ classes / max(classes.sum(), 1e-30)).tolist())

    def tensed_share(self, word: int) -> float:
        tensed = self.forms[word, : FORMS.index("base")].sum()
        return float(tensed / max(self._classes[word].sum(), 1e-30))

    def noun_id(self, token: str, is_name: bool = False) -> int:
        """A token's noun: its lemma, or else a compound's last part, or its spelling's class."""
        text = token.lower()
        word, is_known = self._word(text)
        is_name |= token != text and is_known and self.uses(text).name > 0.5
        if is_name or text in _PERSONS:
            text = _PERSON
        elif is_known and self.counts.word_nouns[word] >= 0:
            return int(self.counts.word_nouns[word])
        guesses = (text, text.rpartition("-")[2], signature(text.removesuffix("s")))
        return next((self._noun_ids[guess] for guess in guesses if guess in self._noun_ids), 0)

    def entry(self, token: str, earlier: Sequence[str]) -> Entry:
        """A capital says nothing until a content word has come without one, since the sentence
        may be in Title Case."""
        if token.islower():
            shows_case = bool(earlier)
        else:
            shows_case = token != token.upper() and any(
                each.islower() and self.uses(each).content > 0.5 for each in earlier
            )
        return self._entry(token, shows_case)

    def _new_entry(self, token: str, shows_case: bool) -> Entry:
        text, smoothing = token.lower(), self.smoothing
        (word, is_known), uses = self._word(text), self.uses(text)
        probabilities = self.emissions(np.array([word]))[0]
        for tag, probability in self._listed.get(text, {}).items():
            probabilities[tag] = probability
        if shows_case:  # only a word that is mostly a name is one in lower case
            odd = smoothing.odd_case
            lower = np.where(self._names, odd * (uses.name > 0.5), 1 - odd)
            probabilities *= lower if token == text else 1 - lower
        tags = probabilities.nonzero()[0].astype(np.uint32)
        is_auxiliary = uses.auxiliary > smoothing.auxiliary_share
        form = self.forms[word].argmax()
        may_be_verb = bool(self.forms[word, form]) and not is_auxiliary
        is_name = token != text and (uses.name > 0.5 or (shows_case and uses.name > 0))
        is_noun = is_name or text in _PERSONS or (uses.noun > 0 and uses.content > 0.5)
        verb = int(self.counts.word_verbs[word, form])
        noun = self.noun_id(token, is_name) if is_noun else NO_NOUN
        return Entry(
            word, is_known, is_auxiliary, may_be_verb, verb, noun, tags, probabilities[tags]
        )
