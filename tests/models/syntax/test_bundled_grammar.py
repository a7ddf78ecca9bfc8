"""What English allows, and what the counts and estimates must not undo."""

import numpy as np
import pytest

import lexpect
from lexpect._engines import engine_for
from lexpect.data.treebanks.frames import PLACES, split_tag

CLAUSE = " that the boys ate the cake."


def last_words(*sentences):
    return lexpect.parse(sentences).groupby("sentence_id").tail(1)


def test_the_words_of_a_marked_place_sum_to_one():
    engine = engine_for()
    lexicon, marks = engine.lexicon, [split_tag(tag)[1] for tag in engine.grammar.tags]
    assert set(PLACES) <= set(marks)
    parts = np.array_split(np.arange(len(lexicon.counts.words)), 20)
    sums = sum(lexicon.counts.word_types[words] @ lexicon.emissions(words) for words in parts)
    assert sums[np.isin(marks, PLACES)] == pytest.approx(1, rel=1e-4)


def test_only_some_nouns_take_a_clause():
    texts = [f"She liked the {noun}{rest}" for noun in ("idea", "song") for rest in ("", CLAUSE)]
    bits = lexpect.parse(texts).groupby("sentence_id")["surprisal_bits"].sum().to_numpy()
    after_idea, after_song = bits[1::2] - bits[::2]
    assert after_song > after_idea + 2


@pytest.mark.parametrize(
    ("sentence", "column"),
    [
        ("After the clerk signed the form arrived.", "np_z_p_z"),
        ("Before the jury decided the verdict leaked to the press.", "np_z_p_z"),
        ("The sailors saw the island that they spotted from the mast had no water.", "np_s_p_s"),
        ("The pupil learnt the poem was old.", "np_s_p_s"),
    ],
)
def test_no_analysis_that_english_lacks_rescues_the_first_reading(sentence, column):
    assert last_words(sentence)[column].item() > 0.5


def test_a_clause_can_end_with_its_object():
    subject_gap, object_gap = last_words(
        "The reporter who attacked the senator admitted",
        "The reporter who the senator attacked admitted",
    )["surprisal_bits"]
    assert subject_gap < object_gap + 2
