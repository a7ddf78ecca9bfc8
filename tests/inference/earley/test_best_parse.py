"""The Viterbi parse against enumeration of derivations."""

import heapq
import math
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexpect.inference.earley.best_parse import BestParser
from lexpect.inference.earley.grammar_tables import compile_grammar
from lexpect.models.syntax.grammar import Grammar

from .test_chart import RECURSIVE, WORDS, emitted


def enumerated(grammar, words):
    """Leftmost derivations in order of probability, until one makes exactly these words."""
    forms, seen = [(-1.0, 0, (grammar.phrases[0],))], set()
    while forms:
        mass, read, stack = heapq.heappop(forms)
        if not stack and read == len(words):
            return -mass
        if not (mass and 0 < len(stack) <= len(words) - read) or (read, stack) in seen:
            continue
        seen.add((read, stack))
        if stack[0] in WORDS:
            heapq.heappush(forms, (mass * WORDS[stack[0]].get(words[read], 0), read + 1, stack[1:]))
        for (parent, *children), probability in grammar.rules.items():
            if parent == stack[0]:
                heapq.heappush(forms, (mass * probability, read, (*children, *stack[1:])))
    return 0.0


def probability_of(derivation, grammar, words):
    """Multiplies the tree's own rules and words."""
    nodes, words = zip(derivation.symbols, derivation.children, strict=True), iter(words)

    def subtree():
        symbol, children = next(nodes)
        if not children:
            return symbol, WORDS[symbol][next(words)]
        names, parts = zip(*(subtree() for _ in range(children)), strict=True)
        return symbol, grammar.rules[symbol, *names] * math.prod(parts)

    probability = subtree()[1]
    assert next(words, None) is None
    return probability


def check(grammar, sentences):
    binary = grammar.binarised()
    parser = BestParser(binary, compile_grammar(binary))
    for words in sentences:
        best, expected = (
            parser.derivation(emitted(binary, words, WORDS)),
            enumerated(grammar, words),
        )
        assert (best is None) == (expected == 0)
        if best:
            assert math.exp(best.log_probability) == pytest.approx(expected, rel=1e-12)
            assert probability_of(best, binary, words) == pytest.approx(expected, rel=1e-12)


def test_every_short_sentence_gets_its_likeliest_derivation():
    vocabulary = ("the", "old", "man", "boats")
    sentences = [words for n in range(1, 6) for words in product(vocabulary, repeat=n)]
    check(Grammar.from_text(RECURSIVE), sentences)


@given(
    st.lists(st.floats(0.5, 1.5), min_size=11, max_size=11),
    st.lists(st.sampled_from(["old", "man", "boats"]), min_size=1, max_size=8),
)
def test_other_weights_and_longer_sentences(factors, words):
    rules = Grammar.from_text(RECURSIVE).rules
    weights = {rule: p * factor for (rule, p), factor in zip(rules.items(), factors, strict=True)}
    check(Grammar.from_weights(weights), [words])


def test_brackets_leave_out_the_symbols_that_only_make_rules_binary():
    grammar = Grammar.from_text(RECURSIVE).binarised()
    parser = BestParser(grammar, compile_grammar(grammar))
    words = ["the", "old", "man", "boats", "the", "old", "man"]
    best = parser.derivation(emitted(grammar, words, WORDS))
    assert parser.bracketed(best, words) == (
        "[S [NP [Again the old man]] [VP boats [NP [Again the old man]]]]"
    )


def test_a_long_sentence_neither_underflows_nor_runs_out_of_room():
    grammar = Grammar.from_text(RECURSIVE).binarised()
    words = ["man"] * 600
    best = BestParser(grammar, compile_grammar(grammar)).derivation(emitted(grammar, words, WORDS))
    assert best.children.count(0) == 600 and -math.inf < best.log_probability < -800
