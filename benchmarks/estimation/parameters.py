"""The estimated part of a `Smoothing` as one vector, which is 0 at the defaults."""

import re
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from lexpect.data.arrays import Floats
from lexpect.data.treebanks.frames import ANY_WORD, PLACES, split_tag, verb_parts
from lexpect.data.treebanks.lexicon_file import UNKNOWN
from lexpect.inference.reading.engine import Engine
from lexpect.models.induction.phrase_symbols import kind_of
from lexpect.models.syntax.grammar import Rule
from lexpect.models.syntax.smoothing import Smoothing

from .forests import Rules

DEFAULT = Smoothing()
_RARE = ("particle", "particle_object", "particle_clause", "gerund", "reporting", "infinitive")
"""Frames whose noise the labelled set says nothing about."""
LEXICAL = (
    *(f"frame_noise.{frame}" for frame in DEFAULT.frame_noise if frame not in _RARE),
    *(f"frame_floor.{frame}" for frame, floor in DEFAULT.frame_floor.items() if floor > 5e-4),
    *("stray_tokens", "frame_prior", "typical_noise", "beneficiary", "that_per_bare", "that_noise"),
    *("passive_prior", "passive_excess", "passive_noise", "bare_participle_trust", "form_prior"),
    *("passive_floor", "passive_floor_noise", "passive_ceiling", "passive_ceiling_noise"),
    *("modifier_passiveness", "adverbial_floor", "function_prior"),
)
THEMATIC = (
    *("slot_prior", "noun_prior", "pair_prior", "any_filler", "topical"),
    *("subject_weight", "modifier_weight"),
)
_COUNTED = re.compile(
    r"VP\..*\^(main|fronted)|Sentence\^main/Fronted|BareClause|Inner\[(clause|obj)\]"
    r"|(Name)?NP\.subj.*|Subordinate/.*"
)
"""These parents keep their counted rules. Otherwise NP/Z would be won by ruling out ordinary
sentences, such as 'When she knew the boy had left, she went', a garden path inside another clause
would be lost, and subject relatives would cost more than object relatives."""
_LEAST_CHANGE, _FUNCTION_WORDS = 0.05, 200


class Parameters:
    """In order: LEXICAL, THEMATIC, function words' classes, and features of rules.

    Each is the logarithm of a factor, but is added to a constant whose default is 0.
    """

    def __init__(self, engine: Engine) -> None:
        """`engine` has the default smoothing, with any counted factors for PLACES."""
        self._placed = engine.lexicon.smoothing.word_factors
        self.rules = list(engine.grammar.rules)
        lexicon, counts = engine.lexicon, engine.lexicon.counts
        common = np.argsort(-counts.class_counts.sum(axis=1), kind="stable").tolist()
        words = [w for w in common[:2000] if lexicon.uses(counts.words[w]).content < 0.9]
        self.word_classes = [
            (word, counts.classes[c])
            for word in words[:_FUNCTION_WORDS]
            for c in np.argsort(-counts.class_counts[word], kind="stable")[1:]
            if counts.class_counts[word, c] and not counts.classes[c].startswith("Verb")
        ]
        """All but each word's commonest."""
        self._words = counts.words
        seen = [counts.class_counts[w, counts.classes.index(c)] for w, c in self.word_classes]
        self.word_rates = (
            np.array(seen) / counts.class_counts[:, counts.classes.index("Stop")].sum()
        )
        """How often each is in a sentence, by the counts."""
        numbered, tags = Rules.of(engine.grammar), engine.grammar.tags
        self.parents, self._counted = numbered.symbols[:, 0], numbered.probabilities
        self.rule_rates = _rates(numbered)
        """[rule]: its uses in a sentence, by the counts."""
        emissions = lexicon.emissions(np.array(words[:_FUNCTION_WORDS]))
        for place in PLACES:
            uses = [
                self.rule_rates[[tag in rule for rule in self.rules]].sum()
                if split_tag(tag)[1] == place
                else 0
                for tag in tags
            ]
            rates = emissions @ uses
            self.word_classes += [(words[i], place) for i in rates.nonzero()[0]]
            self.word_rates = np.append(self.word_rates, rates[rates > 0])
        numbers: dict[tuple[str, ...], int] = {}
        cells = [
            (row, numbers.setdefault(feature, len(numbers)))
            for row, rule in enumerate(self.rules)
            for feature in _features(rule)
        ]
        shape = len(self.rules), len(numbers)
        self.design = sparse.csr_array((np.ones(len(cells)), np.array(cells).T), shape=shape)
        ends = np.cumsum([0, len(LEXICAL), len(THEMATIC), len(self.word_classes), len(numbers)])
        self.lexical, self.thematic, self.by_word, self.by_rule = map(
            slice, ends, ends[1:], strict=False
        )
        self.size = ends[-1]

    def log_rules(self, vector: Floats) -> Floats:
        weights = self._counted * np.exp(self.design @ vector[self.by_rule]) + 1e-300
        return np.log(weights / np.bincount(self.parents, weights)[self.parents])

    def rule_gradient(self, log_rules: Floats, gradient: Floats) -> Floats:
        """From the gradient with respect to `log_rules`."""
        totals = np.bincount(self.parents, gradient)[self.parents]
        return self.design.T @ (gradient - np.exp(log_rules) * totals)

    def _counted_factor(self, word: str, place: str) -> float:
        return self._placed.get(f"{word} {place}") or self._placed.get(f"{UNKNOWN} {place}", 1.0)

    def smoothing(self, vector: Floats) -> Smoothing:
        values = {
            "frame_noise": dict(DEFAULT.frame_noise),
            "frame_floor": dict(DEFAULT.frame_floor),
        }
        for name, change in zip((*LEXICAL, *THEMATIC), vector.tolist(), strict=False):
            field, _, frame = name.partition(".")
            default = getattr(DEFAULT, field)[frame] if frame else getattr(DEFAULT, field)
            value = _rounded(default * np.exp(change) if default else change)
            (values[field] if frame else values)[frame or field] = value
        words = [f"{self._words[word]} {word_class}" for word, word_class in self.word_classes]
        counted = np.log([self._counted_factor(*word.split()) for word in words])
        return replace(
            DEFAULT,
            **values,
            word_factors={**self._placed, **_factors(words, counted + vector[self.by_word])},
            rule_factors=_factors(map(" ".join, self.rules), self.design @ vector[self.by_rule]),
        )


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _factors(names, logs: Floats) -> dict[str, float]:
    pairs = zip(names, logs.tolist(), strict=True)
    return {name: _rounded(np.exp(log)) for name, log in pairs if abs(log) > _LEAST_CHANGE}


def _features(rule: Rule) -> list[tuple[str, ...]]:
    """The rule itself, and what it shares with others."""
    parent, first = rule[:2]
    if ANY_WORD in rule or _COUNTED.fullmatch(parent):
        return []
    child = (verb[1], split_tag(first)[1]) if (verb := verb_parts(first)) else (first,)
    family = kind_of(re.split(r"[/\[]", parent)[0]), parent.partition("/")[2]
    return [("rule", *rule), ("child", *child), ("family", *family, *child)]


def _rates(rules: Rules) -> Floats:
    parent, first, second = rules.symbols.T
    size, has_two = len(rules.rising), second >= 0
    cells = np.append(first, second[has_two]), np.append(parent, parent[has_two])
    weights = np.append(rules.probabilities, rules.probabilities[has_two])
    children = sparse.csc_array((weights, cells), shape=(size, size))
    visits = spsolve(sparse.eye_array(size, format="csc") - children, np.eye(1, size)[0])
    return visits[parent] * rules.probabilities
