import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexpect.data.treebanks.frames import FORMS, FRAMES
from lexpect.data.treebanks.lexicon_file import VERB_CLASSES
from lexpect.models.syntax.smoothing import Smoothing
from lexpect.models.syntax.verb_frames import (
    ACTIVE,
    PASSIVE,
    discounted,
    form_counts,
    frame_probabilities,
    modifier_counts,
)

SPACY, GOLD = Smoothing(), Smoothing().for_gold_trees()


def frames(smoothing, **counts):
    row = [[counts.get(frame, 0.0) for frame in FRAMES]]
    return dict(zip(FRAMES, frame_probabilities(np.array(row), smoothing)[0], strict=True))


def forms(rows, is_regular, objects=0.8):
    """For words of one verb."""
    counts = np.array([[row.get(name[5:], 0.0) for name in VERB_CLASSES] for row in rows])
    verbs = np.ones((len(rows), len(FORMS)), np.int32)
    return form_counts(counts, np.array(is_regular), verbs, np.full(len(rows), objects), SPACY)


@given(st.integers(0, 10_000), st.sampled_from([SPACY, GOLD]))
def test_each_voice_sums_to_one_and_rules_nothing_out(seed, smoothing):
    random = np.random.default_rng(seed)
    counts = random.poisson(30, (6, len(FRAMES))) * (random.random((6, len(FRAMES))) < 0.3)
    found = frame_probabilities(counts.astype(float), smoothing)
    assert (found > 0).all()
    np.testing.assert_allclose([found[:, ACTIVE].sum(1), found[:, PASSIVE].sum(1)], 1)


def test_a_share_at_the_noise_is_halved():
    np.testing.assert_allclose(discounted(np.array([0, 0.02, 1]), 0.02), [0, 0.01, 1], atol=1e-3)


def test_a_rare_frame_is_discounted_unless_the_trees_are_gold():
    counts = {"transitive": 9950.0, "wh_clause": 50.0}
    assert frames(SPACY, **counts)["wh_clause"] < 0.0005
    assert frames(GOLD, **counts)["wh_clause"] == pytest.approx(0.005, rel=0.03)


def test_a_bare_clause_needs_the_same_verb_with_that():
    alone = frames(SPACY, transitive=900.0, bare_clause=100.0)
    with_that = frames(SPACY, transitive=800.0, bare_clause=100.0, that_clause=100.0)
    assert alone["bare_clause"] < 0.001 and with_that["bare_clause"] == pytest.approx(0.1, rel=0.05)


def test_passives_follow_the_actives():
    giving = frames(SPACY, transitive=500.0, ditransitive=500.0)
    kicking = frames(SPACY, transitive=1000.0, passive=50.0, passive_ditransitive=50.0)
    assert giving["passive_ditransitive"] == pytest.approx(0.5, abs=0.01)
    assert kicking["passive_ditransitive"] < 0.005


def test_an_old_participle_is_dropped_and_a_regular_one_supplied():
    forgot, forgotten = forms([{"past": 900, "perfect": 30}, {"perfect": 800}], [False, False])
    [raced] = forms([{"past": 40}], [True])
    passive = FORMS.index("passive")
    assert forgot[passive] == 0 < forgotten[passive] and 0 < raced[passive] < 4


def test_a_verb_without_objects_is_hardly_passive():
    [arrived] = forms([{"past": 900, "passive": 50, "reduced": 50}], [True], objects=0.005)
    assert arrived[FORMS.index("passive")] < 0.1


def test_a_word_that_is_mostly_a_past_tense_seldom_modifies_a_noun():
    counts = np.zeros((2, len(FORMS)))
    counts[:, [FORMS.index("past"), FORMS.index("passive")]] = [[0, 10], [30, 10]]
    found = modifier_counts(counts, Smoothing(modifier_passiveness=2))
    np.testing.assert_allclose(found, [10, 10 / 16])
