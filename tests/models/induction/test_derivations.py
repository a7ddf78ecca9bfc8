from collections import Counter

import pytest

from lexpect.models.induction.derivations import Derivation
from lexpect.models.induction.parse_counts import count_trees
from lexpect.models.induction.tabulation import tabulate
from lexpect.models.induction.tree_repairs import repair
from lexpect.models.syntax.smoothing import Smoothing

SPACY = (
    "Keys/NNS/5/nsubj found/VBN/1/acl in/IN/2/prep rooms/NNS/3/pobj vanished/VBD/0/ROOT ././5/punct"
)
GOLD = (
    "Keys/NNS/5/nsubj found/VBN/1/acl in/IN/4/case rooms/NNS/2/obl vanished/VBD/0/root ././5/punct"
)
FRONTED = (
    "If/IN/3/mark it/PRP/3/nsubj fell/VBD/6/advcl ,/,/6/punct we/PRP/6/nsubj lost/VBD/0/ROOT "
    "the/DT/8/det key/NN/6/dobj ././6/punct"
)


def derived(nodes):
    return Derivation(*repair(nodes))


def test_a_reduced_relatives_rules(tree):
    assert set(derived(tree(SPACY)).rules) == {
        ("Sentence", "Sentence^relative"),
        ("Sentence^relative", "Subject.pl", "Sentence^relative.pl/Subject"),
        ("Subject.pl", "Noun.pl.subj^subject"),
        ("Sentence^relative.pl/Subject", "VP.passive^relative", "VP.pl^main"),
        ("VP.passive^relative", "Verb.passive.passive^relative", "Reduced/passive"),
        ("Reduced/passive", "PP"),
        ("PP", "Preposition", "PP/head"),
        ("PP/head", "NP.pobj"),
        ("NP.pobj", "Noun.pl.pobj"),
        ("VP.pl^main", "Verb.past.intransitive^main", "End/verb"),
        ("End/verb", "Stop"),
    }


@pytest.mark.parametrize("text", [SPACY, GOLD, FRONTED])
def test_the_rules_make_one_tree_over_the_tags(tree, text):
    derivation = derived(tree(text))
    parents = Counter(rule[0] for rule in derivation.rules)
    children = Counter(symbol for rule in derivation.rules for symbol in rule[1:])
    assert derivation.is_sound and parents - children == {"Sentence": 1}
    assert children - parents == Counter(tag for _, tag in derivation.tags)
    assert [node for node, _ in derivation.tags] == derivation.tokens


@pytest.mark.parametrize(
    "text",
    [
        "We/PRP/2/nsubj ran/VBD/0/ROOT",
        "we/PRP/2/nsubj ran/VBD/0/ROOT ././2/punct",
        "We/PRP/3/nsubj they/PRP/3/nsubj ran/VBD/0/ROOT ././3/punct",
        "We/PRP/2/nsubj ran/VBD/0/ROOT they/PRP/4/nsubj fell/VBD/2/conj ././2/punct",
        "Men/NNS/2/nsubj ran/VBD/0/ROOT fast/RB/2/advmod of/IN/1/prep Troy/NNP/4/pobj ././2/punct",
    ],
)
def test_what_english_does_not_allow_is_unsound(tree, text):
    assert not derived(tree(text)).is_sound


def test_only_spacys_trees_are_corrected(tree):
    def counted(text):
        tallies = count_trees(tree(text) for _ in range(10))
        smoothing = Smoothing.of(tabulate(tallies, Smoothing(rule_factors={"PP Of": 0.5})))
        return tallies["rules"]["Sentence", "Sentence^relative"], smoothing

    (by_spacy, corrected), (by_people, plain) = counted(SPACY), counted(GOLD)
    assert (by_spacy, by_people) == (20, 10)
    assert corrected.bare_clause_weight == 2 and corrected.frame_noise and corrected.rule_factors
    assert plain.bare_clause_weight == 1 and not plain.frame_noise and not plain.rule_factors
