"""A garden-path model made ready to read: its lexicon, parser tables and compiled networks."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...data.treebanks.frames import (
    ATTACHMENTS,
    CHAINING_FRAMES,
    FRAMES,
    MAIN_SUBJECT,
    ROLES,
    SUBJECT_ROLE,
    split_tag,
    verb_parts,
)
from ...data.treebanks.lexicon_file import LexiconCounts
from ...models.networks.ambiguities import NOT_A_VERB, OTHER_VERB, Ambiguity, State
from ...models.networks.settings import Settings
from ...models.networks.supports import OTHER_STATES, SupportModel
from ...models.syntax.grammar import Grammar, estimate_grammar
from ...models.syntax.lexicon import Entry, Lexicon
from ...models.syntax.norms import Norms
from ...models.syntax.roles import RoleModel
from ..earley.grammar_tables import compile_grammar
from ..earley.tokens import NO_AFFINITIES, NO_HEAD, Affinities

if TYPE_CHECKING:
    from .posteriors import CompiledNetwork

_NOUNS = ("Noun", "Compound", "Name")
_BEFORE_NOUN = ("Article", "Determiner", "Predet", "Adjective", "Number", "Degree", "Particle")
# Columns of a chart's beliefs, which follow one column for each of ATTACHMENTS.
IS_MAIN_SUBJECT, IS_OTHER_SUBJECT, IS_NOUN, IS_NOMINAL, IS_BEFORE_NOUN, IS_GENITIVE = range(
    len(ATTACHMENTS), len(ATTACHMENTS) + 6
)
SUBJECT_FEATURE = {
    **dict.fromkeys(("main", "relative", "subject"), IS_MAIN_SUBJECT),
    "fronted": IS_OTHER_SUBJECT,
    **dict.fromkeys(("modifier", "clause"), IS_NOMINAL),
}
"""By a verb's attachment, what marks the word that is its subject."""


def _features(tag: str) -> list[bool]:
    word_class, mark = split_tag(tag)
    is_main_subject = mark == MAIN_SUBJECT and not verb_parts(tag)
    return [
        *(verb_parts(tag) is not None and mark == attachment for attachment in ATTACHMENTS),
        is_main_subject,
        not is_main_subject and (".subj" in word_class or tag == "Name"),
        tag.startswith(_NOUNS),
        tag.startswith((*_NOUNS, "Pronoun", "Quantity")),
        tag.startswith((*_BEFORE_NOUN, "Participle")),
        tag == "Genitive",
    ]


def _subject_link(tag: str) -> tuple[int, int]:
    """The feature that marks a tag's subject, and their relation in `RoleModel.subject_fits`."""
    (form, frame), attachment = verb_parts(tag) or ("", ""), split_tag(tag)[1]
    has_none = attachment == "clause" and form in ("base", "ing")
    if not frame or has_none or attachment not in SUBJECT_FEATURE:
        return NO_HEAD, 0
    role = ROLES.index(SUBJECT_ROLE[frame])
    return SUBJECT_FEATURE[attachment], role + len(ROLES) * (attachment == "modifier")


def _fate(state: State, ambiguity: Ambiguity) -> tuple[bool, bool]:
    """Whether the ambiguity's question is void in this state, and whether the verb is no other
    ambiguity's. A question of frames passes from 'finished' to 'filming'."""
    passes_on = state[1] in CHAINING_FRAMES and not ambiguity.is_about_attachment
    is_own = state[0] in ambiguity.attachments or state == OTHER_VERB
    return state == NOT_A_VERB or passes_on, is_own


class Engine:
    def __init__(
        self, counts: LexiconCounts, grammar: Grammar | None, norms: Norms, settings: Settings
    ) -> None:
        self.settings = settings
        self.grammar = (grammar or estimate_grammar(counts)).binarised()
        self.tables = compile_grammar(self.grammar)
        self.lexicon = Lexicon(counts, self.grammar.tags, norms)
        self.features = np.array([_features(tag) for tag in self.grammar.tags], float)
        self.links = np.array([_subject_link(tag) for tag in self.grammar.tags], np.intp).T.copy()
        """[2, tag]: see `_subject_link`."""
        self._tag_states = [
            (split_tag(tag)[1], parts[1]) if (parts := verb_parts(tag)) else NOT_A_VERB
            for tag in self.grammar.tags
        ]
        tracked = dict.fromkeys(a for each in settings.ambiguities for a in each.attachments)
        self.states: list[State] = [(a, frame) for a in tracked for frame in FRAMES]
        self.states += OTHER_STATES
        self.supports = SupportModel(self.states, self.lexicon, RoleModel(counts), norms)
        self.triggers = np.zeros((self.features.shape[1], len(settings.ambiguities)))
        """[feature, ambiguity]: 1 for the attachments whose verbs the ambiguity follows."""
        for number, ambiguity in enumerate(settings.ambiguities):
            for attachment in (*ambiguity.attachments, *ambiguity.also_follows):
                self.triggers[ATTACHMENTS.index(attachment), number] = 1
        fates = [[_fate(state, each) for state in self.states] for each in settings.ambiguities]
        self.fates = np.array(fates, float)
        """[ambiguity, state, 2]: see `_fate`."""
        self._schemes: dict[object, NDArray[np.intp]] = {}
        self._split_start()

    def _split_start(self) -> None:
        """A start symbol that only chooses among marked symbols says which attachment the first
        verb will have. Each choice is then a lane, which `opening_states` maps to a state."""
        phrases = self.grammar.phrases
        choices = {r[1:]: p for r, p in self.grammar.rules.items() if r[0] == phrases[0]}
        self.start = np.eye(1, len(phrases))
        self.openings, self.opening_states = self.start, np.zeros((0, len(self.states)))
        if all(len(rest) == 1 and rest[0] in phrases and "^" in rest[0] for rest in choices):
            self.openings = np.zeros((len(choices), len(phrases)))
            self.opening_states = np.zeros((len(choices), len(self.states)))
            for lane, ((symbol,), probability) in enumerate(choices.items()):
                self.openings[lane, phrases.index(symbol)] = probability
                state = (split_tag(symbol)[1], FRAMES[0])
                self.opening_states[lane, self._index(state)] = 1

    def _index(self, state: State) -> int:
        return self.states.index(state if state in self.states else OTHER_VERB)

    def state_of_tags(self, kept: Iterable[str], renamed: Mapping[str, str]) -> NDArray[np.intp]:
        """Each tag's state, where only the `kept` attachments are told apart."""
        key = (frozenset(kept), tuple(renamed.items()))
        if key not in self._schemes:
            states = [(renamed.get(mark, mark), frame) for mark, frame in self._tag_states]
            self._schemes[key] = np.array(
                [
                    self._index(s if s[0] in key[0] or s == NOT_A_VERB else OTHER_VERB)
                    for s in states
                ]
            )
        return self._schemes[key]

    def renamed_tags(self, renamed: Mapping[str, str]) -> list[int]:
        """For each tag, the one with its attachment renamed, or itself if there is none."""
        parts = [split_tag(tag) for tag in self.grammar.tags]
        number = {part: index for index, part in enumerate(parts)}
        return [number.get((c, renamed.get(mark, mark)), i) for i, (c, mark) in enumerate(parts)]

    def affinities(self, entries: Sequence[Entry]) -> Affinities:
        """How well each token, as a verb, suits each earlier one as its subject."""
        if self.settings.is_paper:  # its roles come from ratings
            return NO_AFFINITIES
        verbs = np.array([entry.verb if entry.may_be_verb else -1 for entry in entries], np.intp)
        nouns = np.array([entry.noun for entry in entries], np.intp)
        fits = self.supports.roles.subject_fits(verbs, nouns)
        return Affinities(self.links[0], self.links[1], fits, self.lexicon.smoothing.likely_subject)

    def unpruned(self) -> Engine:
        """The same model, keeping every reading. Verdicts need the one that wins in the end."""
        twin = copy(self)
        twin.settings = replace(self.settings, prune=False, draws=0)
        return twin

    @cached_property
    def networks(self) -> list["CompiledNetwork"]:
        from .posteriors import CompiledNetwork  # pgmpy takes seconds to import

        return [CompiledNetwork(a, self.states, self.settings) for a in self.settings.ambiguities]
