"""The odds of labelled sentences' right readings, as a function of a `Smoothing`.

It is exact in the rules' probabilities. The other constants act through the words' probabilities,
whose logarithms are taken to be linear in them near the values at which the forests were found.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexpect.data.arrays import Floats
from lexpect.data.treebanks.frames import ROLES
from lexpect.inference.earley.tokens import NO_HEAD, head_of
from lexpect.inference.reading.engine import Engine
from lexpect.inference.reading.tracking import Sentence
from lexpect.models.networks.ambiguities import AMBIGUITIES
from lexpect.models.networks.supports import Arguments, SupportModel

from .forests import WEIGHT, Rules, expectations, forest
from .labelled import Labelled

_LEAST_EDGE_SHARE, _WORDS_TO_DECIDE = 5e-4, 3
_TRACKED = 2
"""Beside a subject's relation and a modified noun's, the kind whose fit has no power."""


class Leaves(NamedTuple):
    """Each use of a tag for a token that is in some forest. Ids are -1 where there is none."""

    word: NDArray[np.intp]
    tag: NDArray[np.intp]
    verb: NDArray[np.intp]
    subject: NDArray[np.intp]
    relation: NDArray[np.intp]
    object: NDArray[np.intp]
    """For the labelled verb."""
    state: NDArray[np.intp]

    def log_fits(self, supports: SupportModel) -> Floats:
        """The thematic support that the model gives each."""
        smoothing, fits = supports.roles.smoothing, np.zeros(len(self.tag))
        powers = np.array([smoothing.subject_weight, smoothing.modifier_weight, 1.0])
        leaves, pairs, pair = self._pairs(self.subject)
        kind, role = np.divmod(self.relation[leaves], len(ROLES))
        lifts = np.array([supports.roles.lift(*each) for each in pairs])
        fits[leaves] = powers[kind] * np.log(lifts[pair, role])
        leaves, pairs, pair = self._pairs(self.object)
        by_state = np.array([supports.object_fit(Arguments(0, v, -1, n)) for v, n in pairs])
        fits[leaves] += np.log(by_state[pair, self.state[leaves]])
        return fits

    def _pairs(self, nouns):
        leaves, size = np.flatnonzero(nouns >= 0), nouns.max() + 1
        codes, pair = np.unique(self.verb[leaves] * size + nouns[leaves], return_inverse=True)
        return leaves, [divmod(code, int(size)) for code in codes.tolist()], pair


class Case(NamedTuple):
    labelled: Labelled
    tokens: int
    is_anchor: bool


class Cases:
    """A sentence is read whole, and cut off three words into its disambiguation. As anchors, it
    is also cut off at its verb and at its last ambiguous word. Each such case has two forests, for
    its right reading and for all the others."""

    def __init__(self, engine: Engine, labelled: Sequence[Labelled]) -> None:
        self.rules = Rules.of(engine.grammar)
        self.cases: list[Case] = []
        forests, leaves, emitted, offset = [], [], [], 0
        for each in labelled:
            sentence = Sentence(engine)
            sentence.extend(each.tokens)
            found = dict(self._forests(sentence, each))
            if not found:
                continue
            self.cases += found
            pairs = [part for pair in found.values() for part in pair]
            edges = np.concatenate(pairs)
            is_leaf = edges[:, WEIGHT] >= len(self.rules.symbols)
            entries, leaf = np.unique(edges[is_leaf, WEIGHT], return_inverse=True)
            edges[is_leaf, WEIGHT] = len(self.rules.symbols) + offset + leaf
            entries -= len(self.rules.symbols)
            offset += len(entries)
            forests.append((edges, [len(part) for part in pairs]))
            leaves.append(_leaves(sentence, each, entries))
            emitted.append(sentence.emissions.probabilities[entries])
        self.edges = np.concatenate([edges for edges, _ in forests])
        self.starts = np.cumsum([0, *(size for _, sizes in forests for size in sizes)])
        self.leaves = Leaves(*np.concatenate(leaves, axis=1))
        self.log_leaves = np.log(np.concatenate(emitted)) + self.leaves.log_fits(engine.supports)

    def _forests(self, sentence: Sentence, each: Labelled):
        engine, emissions = sentence.engine, sentence.fitted_emissions()
        ambiguity = next(a for a in AMBIGUITIES if a.label == each.ambiguity)
        right = [ambiguity.names[ambiguity.reading_of(s)] == each.reading for s in engine.states]
        verb = slice(*emissions.starts[each.position : each.position + 2])
        is_right = np.array(right)[_states(engine, each)[emissions.tags[verb]]]
        whole, open_until = len(each.tokens), each.deciding or each.position + _WORDS_TO_DECIDE
        cuts = each.position + 1, open_until, open_until + _WORDS_TO_DECIDE, whole
        for tokens in sorted({min(cut, whole) for cut in cuts}):
            pair = []
            for is_kept in (is_right, ~is_right):
                probabilities = emissions.probabilities.copy()
                probabilities[verb] *= is_kept
                shown, is_cut = (
                    emissions._replace(probabilities=probabilities),
                    tokens < len(each.tokens),
                )
                pair.append(forest(self.rules, shown, tokens, is_cut, _LEAST_EDGE_SHARE))
            if all(map(len, pair)):
                yield Case(each, tokens, is_cut and tokens <= open_until), pair

    def log_odds(
        self, log_rules: Floats, log_leaves: Floats
    ) -> tuple[Floats, Callable[[Floats], list[Floats]]]:
        """Each case's for its right reading, and the function that takes a gradient with respect
        to them to the gradients with respect to the two arguments."""
        values = np.exp(np.concatenate([log_rules, log_leaves]))
        sums, shares = expectations(self.edges, self.starts, values)
        right, wrong = np.log(sums + 1e-300).reshape(-1, 2).T

        def back(slopes: Floats) -> list[Floats]:
            by_edge = shares * np.repeat(np.outer(slopes, [1, -1]).ravel(), np.diff(self.starts))
            by_weight = np.bincount(self.edges[:, WEIGHT], by_edge, len(values))
            return np.split(by_weight, [len(log_rules)])

        return right - wrong, back


def _states(engine: Engine, each: Labelled) -> NDArray[np.intp]:
    kept = ["fronted"] if each.ambiguity == "NP/Z" else ["main", "relative"]
    return engine.state_of_tags(kept, {})


def _leaves(sentence: Sentence, each: Labelled, entries: NDArray[np.intp]) -> NDArray[np.intp]:
    """[field of Leaves, leaf], for these entries of the sentence's emissions."""
    engine, beliefs = sentence.engine, sentence.chart.beliefs
    token = np.searchsorted(sentence.emissions.starts, entries, side="right") - 1
    tag = sentence.emissions.tags[entries].astype(np.intp)
    word, verb, noun = np.array([(e.word, e.verb, e.noun) for e in sentence.entries]).T
    feature, relation = engine.links[:, tag]
    share = engine.lexicon.smoothing.likely_subject
    heads = [
        head_of(beliefs, t, f, share)
        if f != NO_HEAD and sentence.entries[t].may_be_verb
        else NO_HEAD
        for t, f in zip(token.tolist(), feature.tolist(), strict=True)
    ]
    subject = np.append(noun, -1)[heads]
    is_labelled = token == each.position
    relation = np.where(is_labelled, relation % len(ROLES) + _TRACKED * len(ROLES), relation)
    _, after = [(0, -1), *sentence.objects_after(each.position)][-1]
    objects, state = np.where(is_labelled, after, -1), _states(engine, each)[tag]
    return np.array([word[token], tag, verb[token], subject, relation, objects, state])
