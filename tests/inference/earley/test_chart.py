"""The prefix parser against enumeration of derivations."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexpect import LexpectError
from lexpect.inference.earley.chart import Chart
from lexpect.inference.earley.grammar_tables import compile_grammar
from lexpect.inference.earley.tokens import Emissions
from lexpect.models.syntax.grammar import Grammar

# Left recursion, a cycle of only children, a long rule and words with several tags.
RECURSIVE = """
S -> NP VP [0.9]
S -> VP [0.1]
NP -> det noun [0.5]
NP -> noun [0.25]
NP -> NP VP [0.1]
NP -> Again [0.15]
Again -> NP [0.4]
Again -> det adjective noun [0.6]
VP -> verb [0.5]
VP -> verb NP [0.4]
VP -> VP noun [0.1]
"""
WORDS = {
    "det": {"the": 1.0},
    "adjective": {"old": 0.7, "man": 0.3},
    "noun": {"old": 0.2, "man": 0.5, "boats": 0.3},
    "verb": {"man": 0.4, "boats": 0.6},
}


def enumerated(grammar, words, emissions, lane=None):
    """The prefix's probability, by rewriting the leftmost symbol until the words are made.

    Symbols beyond the prefix cannot matter, which leaves finitely many sentential forms.
    """
    by_parent = defaultdict(list)
    for (parent, *children), probability in grammar.rules.items():
        by_parent[parent].append((tuple(children), probability))
    forms, total = {(0, (grammar.phrases[0],)): 1.0}, 0.0
    while sum(forms.values()) > 1e-18:
        rewritten = defaultdict(float)
        for (read, stack), mass in forms.items():
            if read == len(words):
                total += mass
            elif stack and stack[0] in by_parent:
                for children, probability in by_parent[stack[0]]:
                    rewritten[read, (children + stack[1:])[: len(words) - read]] += (
                        mass * probability
                    )
            elif stack and (lane is None or lane[0] != read or lane[1] == stack[0]):
                rewritten[read + 1, stack[1:]] += mass * emissions[stack[0]].get(words[read], 0)
        forms = rewritten
    return total


def emitted(grammar, words, emissions):
    table = np.array([[emissions[tag].get(word, 0.0) for tag in grammar.tags] for word in words])
    table = table.reshape(len(words), len(grammar.tags))
    starts = np.append(0, np.cumsum((table > 0).sum(axis=1)))
    return Emissions(starts, np.nonzero(table)[1].astype(np.uint32), table[table > 0])


def new_chart(grammar):
    start = np.eye(1, len(grammar.phrases))
    return Chart(compile_grammar(grammar), start, np.eye(len(grammar.tags)))


def prefix_probabilities(grammar, words, emissions):
    grammar = grammar.binarised()
    chart = new_chart(grammar)
    chart.extend(emitted(grammar, words, emissions), len(words))
    return np.cumprod(chart.steps)


@pytest.mark.parametrize("sentence", ["the old man the boats", "man boats old man boats man"])
def test_prefix_probabilities_equal_brute_force(sentence):
    grammar, words = Grammar.from_text(RECURSIVE), sentence.split()
    expected = [enumerated(grammar, words[: n + 1], WORDS) for n in range(len(words))]
    assert min(expected) > 0
    np.testing.assert_allclose(prefix_probabilities(grammar, words, WORDS), expected, rtol=1e-9)


@pytest.mark.parametrize("site", range(4))
def test_each_lane_equals_brute_force_with_the_tag_fixed(site):
    grammar, words = Grammar.from_text(RECURSIVE), ["old", "man", "boats", "man", "the", "old"]
    binary = grammar.binarised()
    chart = new_chart(binary)
    chart.extend(emitted(binary, words[:site], WORDS), site)
    emission = np.array([WORDS[tag].get(words[site], 0.0) for tag in binary.tags])
    chart.split(np.arange(len(binary.tags)), emission)
    chart.extend(emitted(binary, words, WORDS), len(words))
    for last in range(site, len(words)):
        expected = [enumerated(grammar, words[: last + 1], WORDS, (site, t)) for t in binary.tags]
        found = chart.shares[last] * np.prod(chart.steps[: last + 1])
        np.testing.assert_allclose(found, expected, rtol=1e-9)


@given(st.integers(0, 10_000), st.lists(st.sampled_from("xy"), min_size=1, max_size=4))
def test_random_grammars_equal_brute_force(seed, words):
    random = np.random.default_rng(seed)
    weights = {}
    for parent, size in product("SAB", (1, 2, 2, 3)):
        weights[parent, *map(str, random.choice(list("SABab"), size))] = random.uniform(0.05, 0.6)
    grammar = Grammar.from_weights(weights | {("S", "a"): 6, ("A", "b"): 6, ("B", "a"): 6})
    emissions = {"a": {"x": 0.8, "y": 0.2}, "b": {"y": 1.0}}
    found = prefix_probabilities(grammar, words, emissions)[-1]
    assert found == pytest.approx(enumerated(grammar, words, emissions), rel=1e-9, abs=1e-15)


def test_looking_ahead_changes_nothing():
    grammar, words = (
        Grammar.from_text(RECURSIVE).binarised(),
        ["the", "old", "man", "boats", "the", "man"],
    )
    chart = new_chart(grammar)
    for read in range(1, len(words) + 1):
        chart.extend(emitted(grammar, words[:read], WORDS), read)
    ahead = prefix_probabilities(grammar, words, WORDS)
    np.testing.assert_allclose(np.cumprod(chart.steps), ahead, rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S -> S S [0.7]\nS -> a [0.3]", "need not end"),
        ("S -> a T [1]\nT -> T a [1]", "never be rewritten"),
        ("S -> a", "line 1"),
        ("S -> a [nan]", "line 1"),
        ("S -> a [-1]", "line 1"),
        ("# nothing", "no rules"),
    ],
)
def test_unusable_grammars_are_refused(text, message):
    with pytest.raises(LexpectError, match=message):
        compile_grammar(Grammar.from_text(text).binarised())


PIECES = [
    "S",
    "A",
    "a",
    " ",
    "->",
    " -> ",
    "[",
    "]",
    " [1]",
    " [1e-320]",
    " [1e99]",
    "\n",
    "#",
    "é",
]
RULES = st.builds(
    "{} -> {} [{}]\n".format,
    st.sampled_from("SA"),
    st.lists(st.sampled_from("SAa"), min_size=1, max_size=4).map(" ".join),
    st.sampled_from(["1", "0", "0.5", "1e-320", "1e99"]),
)


@given(st.lists(RULES | st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_grammar_text_gives_probabilities_or_a_message(text):
    try:
        tables = compile_grammar(Grammar.from_text(text).binarised())
    except LexpectError as error:
        assert "\n" not in str(error)
    else:
        assert np.all(np.isfinite(tables.left_corners.weights) & (tables.left_corners.weights >= 0))
