"""What the model made of each whole sentence: its likeliest parse, and whether that holds up."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.stimuli.sentence_tokens import ends_sentence, split_word
from ...data.treebanks.frames import ANY_WORD, split_tag, verb_parts
from ...models.networks.ambiguities import Ambiguity
from ...models.syntax.grammar import LOST
from ...models.syntax.lexicon import Entry
from ..earley.best_parse import BestParser, Derivation
from .engine import Engine
from .tracking import emissions_of

_NO_CLAUSE = "^fragment"
_MAIN_VERB = re.compile(r"Verb\.(past|present).*\^main")
_TENSED = re.compile(r"Verb\.(past|present)|(Be|Have|Do)\.(sg|pl|any)|Modal")
_BEFORE_VERB = ("Noun", "Compound", "Adjective", "Name")
_UNMARKED = ("BareClause", "Relative.bare")
_SOMETIMES, _NEARLY_ALWAYS = 0.005, 0.9
"""Shares of a word's tokens that are tensed verbs."""


class Choice(NamedTuple):
    """A reading that the networks settled on, for the verb `token` in this word of a sentence."""

    word: int
    token: str
    ambiguity: Ambiguity
    reading: int


class Analysis(NamedTuple):
    brackets: str
    is_lost: bool
    """The grammar has no likely way to join the words into a sentence."""
    lacks_verb: bool
    """It takes them for a phrase, although one of them could be a verb."""
    unigram_bits: list[float]
    """For each word, its surprisal with no context."""
    may_be_tensed: list[bool]
    """For each word, whether it can be a tensed verb or auxiliary, whatever its context."""
    main_verb: int | None
    """The word that is the main clause's tensed verb, unless it could be an auxiliary."""
    as_verbs: dict[int, float]
    """For words that it takes as nouns: the odds of the best parse in which each is a verb."""
    unmarked: int | None
    """The word at which a noun phrase, straight after a noun, opens a clause."""


class Analyser:
    def __init__(self, engine: Engine) -> None:
        self._lexicon, tags = engine.lexicon, engine.grammar.tags
        self._parser = BestParser(engine.grammar, engine.tables)
        self._any_word = tags.index(ANY_WORD) if ANY_WORD in tags else -1
        self._states = [(split_tag(tag)[1], (verb_parts(tag) or ("", ""))[1]) for tag in tags]
        self._is_tensed = np.array([bool(_TENSED.match(tag)) for tag in tags])
        self._bits_of: dict[str, float] = {}
        self._tags_of: dict[tuple[Ambiguity, int, bool], NDArray[np.bool_]] = {}

    def analyse(self, words: Sequence[str], choices: Iterable[Choice], is_named: bool) -> Analysis:
        """The parse keeps to the `choices`, which rest on sources that the grammar lacks.
        `is_named` says that the user named the verb."""
        by_word = list(map(split_word, words))
        tokens = [token for word in by_word for token in word]
        starts = [0, *accumulate(map(len, by_word))]
        # The grammar's sentences end with a stop, whether or not one is typed.
        closed = tokens if ends_sentence(tuple(tokens)) else [*tokens, "."]
        entries = [self._lexicon.entry(token, closed[:i]) for i, token in enumerate(closed)]
        entries = [each for i, each in enumerate(entries) if i < len(tokens) or len(each.tags)]
        kept = list(entries)
        for word, token, ambiguity, reading in choices:
            place = starts[word] + by_word[word].index(token)
            kept[place] = _with_tags(kept[place], self._tags(ambiguity, reading, is_named))
        parser = self._parser
        best = parser.derivation(emissions_of(kept)) or parser.derivation(emissions_of(entries))
        bits = [self._unigram_bits(*pair) for pair in zip(tokens, entries, strict=False)]
        places = list(map(slice, starts, starts[1:], strict=False))
        tags = enumerate(best.tags if best else ())
        mains = (i for i, tag in tags if _MAIN_VERB.match(tag) and entries[i].may_be_verb)
        is_phrase = best is not None and any(s.endswith(_NO_CLAUSE) for s in best.symbols[:2])
        word_of = [word for word, own in enumerate(by_word) for _ in own]
        return Analysis(
            parser.bracketed(best, tokens) if best else "",
            best is None or LOST in best.symbols,
            is_phrase and any(entry.may_be_verb for entry in entries),
            [sum(bits[word]) for word in places],
            [any(self._is_tensed[e.tags].any() for e in entries[word]) for word in places],
            next((word_of[place] for place in mains), None),
            {word_of[place]: odds for place, odds in self._as_verbs(best, entries)} if best else {},
            next((word_of[place] for place in _unmarked_clauses(best)), None) if best else None,
        )

    def _as_verbs(self, best: Derivation, entries: list[Entry]) -> Iterator[tuple[int, float]]:
        """In 'the complex houses married soldiers', the word before a noun could be its subject.
        A word such as 'grows' gets even odds, as only a lost analysis makes it a noun."""
        tags = best.tags
        for place, entry in enumerate(entries[1:-1], 1):
            if not (entry.is_known and tags[place].startswith(("Noun", "Compound"))):
                continue
            share = self._lexicon.tensed_share(entry.word)
            has_subject = tags[place - 1].startswith(_BEFORE_VERB) and tags[place + 1] != "Comma"
            if share > _NEARLY_ALWAYS:
                yield place, 1.0
            elif share > _SOMETIMES and has_subject:
                tried = list(entries)
                tried[place] = _with_tags(entry, self._is_tensed)
                if rival := self._parser.derivation(emissions_of(tried)):
                    yield place, math.exp(rival.log_probability - best.log_probability)

    def _unigram_bits(self, token: str, entry: Entry) -> float:
        """Infinite under a grammar that has no tag for all words."""
        if token not in self._bits_of:
            probability = entry.probabilities[entry.tags == self._any_word].sum()
            self._bits_of[token] = -math.log2(probability) if probability else math.inf
        return self._bits_of[token]

    def _tags(self, ambiguity: Ambiguity, reading: int, is_named: bool) -> NDArray[np.bool_]:
        key = ambiguity, reading, is_named
        if key not in self._tags_of:
            renamed = ambiguity.if_named if is_named else {}
            states = ((renamed.get(mark, mark), frame) for mark, frame in self._states)
            self._tags_of[key] = np.array([ambiguity.reading_of(s) == reading for s in states])
        return self._tags_of[key]


def _with_tags(entry: Entry, is_kept: NDArray[np.bool_]) -> Entry:
    kept = is_kept[entry.tags]
    return entry._replace(tags=entry.tags[kept], probabilities=entry.probabilities[kept])


def _unmarked_clauses(best: Derivation) -> Iterator[int]:
    """Their first tokens, as in 'gave the child the dog bit'."""
    tags, place = best.tags, 0
    for (symbol, first), children in zip(pairwise(best.symbols), best.children, strict=False):
        is_bare = symbol.startswith(_UNMARKED) and first.startswith("NP.subj")
        if is_bare and place and tags[place - 1].startswith("Noun"):
            yield place
        place += not children
