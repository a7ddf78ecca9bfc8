"""Each row gets its own word and that word's whole context, or the table is refused."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexpect
from lexpect import LexpectError
from lexpect.data.stimuli.experiments import read_experiment
from lexpect.data.stimuli.shapes import read_stimuli

TEXTS = {"x": "The geese saw the lake.", "y": "A heron had had enough.", "z": "It flew far away."}
WORDS = pd.DataFrame(
    [
        (item, place, word, " ".join(text.split()[:place]))
        for item, text in TEXTS.items()
        for place, word in enumerate(text.split(), 1)
    ],
    columns=["item", "position", "word", "so_far"],
)
BARE = WORDS.drop(columns="position")


def read_so_far(table, **options):
    stimuli = read_stimuli(pd.DataFrame(table), **options)
    spans = zip(stimuli.starts[stimuli.passage_of_rows()], stimuli.targets, strict=True)
    return [" ".join(stimuli.words[start : end + 1]) if end >= 0 else None for start, end in spans]


def stacked(table, name="subject"):
    trials = pd.concat([table.assign(**{name: f"s{n}"}) for n in range(3)], ignore_index=True)
    return trials.assign(rt=np.random.default_rng(0).integers(200, 900, len(trials)))


@pytest.mark.parametrize("name", ["Participant ID", "md5"])
@pytest.mark.parametrize("order", [[], ["item"], ["item", "position"], ["position"]])
def test_stacked_readers_each_get_the_texts_context(name, order):
    trials = stacked(WORDS, name).sort_values(order, kind="stable").drop(columns="position")
    assert read_so_far(trials, group="item") == trials["so_far"].tolist()


def test_readers_of_one_text_need_no_group_and_may_stop_early():
    trials = stacked(BARE[BARE["item"] == "x"], "who")[:-2]
    assert read_so_far(trials) == trials["so_far"].tolist()


def test_a_text_that_comes_back_is_read_afresh():
    trials = stacked(BARE).drop(columns="subject")
    assert read_so_far(trials, group="item") == trials["so_far"].tolist()


@pytest.mark.parametrize("order", [["item"], ["item", "position"]])
def test_readers_who_cannot_be_told_apart_are_refused(order):
    trials = stacked(WORDS).sort_values(order, kind="stable")[["item", "word", "rt"]]
    with pytest.raises(LexpectError, match="no column tells readers apart"):
        read_stimuli(trials, group="item")


def test_a_text_may_repeat_itself():
    words = ["Rain", "falls", "on", "the", "roof"] * 3
    assert read_so_far({"word": words})[-1] == " ".join(words)


def test_readers_with_different_words_are_refused():
    trials = stacked(BARE).drop(index=16)
    with pytest.raises(LexpectError, match=r"word 3 of a text is 'saw' in one .* 'the' in another"):
        read_stimuli(trials, group="item")
    assert read_so_far(trials, group="item", allow_gaps=True)[16] == "The geese the"


@given(st.lists(st.booleans(), min_size=42, max_size=42), st.booleans(), st.randoms())
def test_trimmed_trials_get_the_whole_context_or_a_refusal(kept, has_positions, random):
    trials = stacked(WORDS)
    trials = trials[(trials["subject"] == "s1") | np.array(kept)]
    if has_positions:
        trials = trials.iloc[random.sample(range(len(trials)), len(trials))]
        assert read_so_far(trials, group="item") == trials["so_far"].tolist()
    else:
        try:
            found = read_so_far(trials.drop(columns="position"), group="item")
        except LexpectError:
            return
        assert found == trials["so_far"].tolist()


@pytest.mark.parametrize(
    "position",
    [
        WORDS["position"] - 1,
        WORDS["position"] * 10,
        WORDS.index + 1,
        WORDS["position"] ** 1.5 / 3,
        WORDS["position"] * 300 + WORDS["position"] ** 2,
        WORDS["so_far"].str.len() - WORDS["word"].str.len(),
    ],
    ids=["from 0", "tens", "running on", "seconds", "milliseconds", "characters"],
)
def test_positions_without_gaps(position):
    assert read_so_far(WORDS.assign(position=position), group="item") == WORDS["so_far"].tolist()


@pytest.mark.parametrize("scale", [lambda p: p, lambda p: p - 1, lambda p: 10 * p])
@pytest.mark.parametrize(("lost", "after"), [([2], "the"), ([5], "heron"), ([1, 3, 6, 8], "saw")])
def test_a_gap_is_refused_by_name_unless_allowed(scale, lost, after):
    table = WORDS.assign(position=scale(WORDS["position"])).drop(index=lost)
    with pytest.raises(LexpectError, match=f"missing before '{after}'.*--allow-gaps"):
        read_stimuli(table, group="item")
    assert read_stimuli(table, group="item", allow_gaps=True).words == table["word"].tolist()


def test_no_word_is_a_neighbour_across_a_gap_or_a_texts_end():
    stimuli = read_stimuli(WORDS.drop(index=2)[:6], group="item", allow_gaps=True)
    assert stimuli.neighbours(-1).tolist() == [-1, 0, -1, 2, -1, 4]
    assert stimuli.neighbours(1).tolist() == [1, -1, 3, -1, 5, -1]


def test_an_empty_region_or_a_mark_is_no_gap():
    table = {"word": ["Geese", "", "|", "honk"], "position": [1, 2, 3, 4]}
    assert read_so_far(table) == ["Geese", None, None, "Geese honk"]
    assert read_so_far({"word": table["word"], "IA_ID": table["position"]})[3] == "Geese honk"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (WORDS.rename(columns={"position": "IA_ID"}).drop(index=2), "position=IA_ID"),
        (WORDS.rename(columns={"position": "zone"})[::-1], "position=zone"),
        (BARE.assign(sentence=BARE["item"].map(TEXTS)).drop(index=6), "words of 'A heron"),
        (BARE.assign(item=BARE["item"].mask(BARE["item"].duplicated())), "row 2: 'item' is empty"),
    ],
)
def test_other_columns_show_that_a_text_is_not_whole(table, message):
    with pytest.raises(LexpectError, match=message):
        read_stimuli(table, group="item")


def test_regions_out_of_order_are_refused_until_the_order_is_named():
    regions = WORDS.rename(columns={"position": "region"}).assign(condition="a")[::-1]
    with pytest.raises(LexpectError, match="position=region"):
        read_experiment(regions, None, None)
    stimuli = read_experiment(regions, None, {"position": "region"}).stimuli
    assert stimuli.words[:4] == TEXTS["z"].split()


MARKED = "(4b) The vet's / <i>old</i> dog | bit the ice-cream man, twice."


@pytest.mark.parametrize(
    ("position", "word"),
    [(4, "DOG"), (2, "vet"), (2, "vet’s"), (8, "man%2C"), (4, "old dog"), (4, "NA"), (4, 1)],
)
def test_a_word_that_agrees_with_its_position(position, word):
    expected = ["The", "vet's", "old", "dog", "bit", "the", "ice-cream", "man,"][:position]
    table = {"sentence": [MARKED], "position": position, "word": word}
    assert read_so_far(table) == [" ".join(expected)]


@pytest.mark.parametrize("role", ["word", "Target"])
@pytest.mark.parametrize(
    ("position", "word", "advice"),
    [(6, "dog", "That is word 4"), (3, "dog", "add 1"), (4, "cat", "rename")],
)
def test_one_word_that_contradicts_its_position_is_refused(role, position, word, advice):
    table = {"sentence": MARKED, "position": [5, 9, position], role: ["bit", "twice", word]}
    with pytest.raises(LexpectError, match=f"data row 3.*{advice}"):
        read_stimuli(table)


def test_a_position_past_the_end_gets_no_word():
    table = {"sentence": TEXTS["z"], "position": [2, 9], "word": "flew"}
    assert read_so_far(table) == ["It flew", None]


def test_the_rows_around_a_target_may_name_it():
    table = {"sentence": TEXTS["z"], "position": [2, 3], "target": "flew"}
    assert read_so_far(table) == ["It flew", "It flew far"]


def test_a_word_without_a_position_is_looked_up():
    table = {"sentence": list(TEXTS.values()), "word": ["LAKE", "heron", ""], "n400": [1, 2, 3]}
    result = lexpect.ice(table)
    assert result["position"].tolist() == [5, 2, pd.NA] and result["n400"].tolist() == [1, 2, 3]
    assert result["ice_bits"][0] == lexpect.ice(TEXTS["x"])["ice_bits"][4]
    trials = stacked(BARE).assign(sentence=lambda rows: rows["item"].map(TEXTS))
    assert read_so_far(trials) == trials["so_far"].tolist()
    for word, message in (("had", "word 3 and word 4"), ("crane", "not in its sentence")):
        with pytest.raises(LexpectError, match=message):
            read_stimuli({"sentence": [TEXTS["y"]], "word": word})


@pytest.mark.parametrize("text", ["小猫喜欢吃鱼。", "猫が庭で魚を食べた。", "แมวชอบกินปลามาก"])
def test_text_without_spaces_is_refused(text):
    with pytest.raises(LexpectError, match="Segment it"):
        read_stimuli(text)


def test_segmented_text_and_foreign_names_are_read():
    assert len(read_stimuli(["小猫 喜欢 吃 鱼。", "中华人民共和国 很 大"]).words) == 7
    assert len(read_stimuli("She taught at 北京外国语大学 for years.").words) == 6


def test_each_shape_gives_each_row_its_word_and_context():
    assert read_so_far({"sentence": ["a\u00a0b", "c"]}) == ["a", "a b", "c"]
    assert read_so_far({"sentence": "a b c", "position": [3, 9, 1]}) == ["a b c", None, "a"]
    assert read_so_far({"context": ["a b", ""], "target": ["c", "d"]}) == ["a b c", "d"]
    text = {"word": list("bxay"), "story": [1, 2, 1, 2], "position": [2, 1, 1, 2]}
    assert read_so_far(text, group="story") == ["a b", "x", "a", "x y"]
    assert read_so_far({"Stimulus": ["a"]}, columns={"sentence": "stimulus"}) == ["a"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"word": ["a", "b"], "Item": [1, 2]}, "--group Item"),
        ({"sentence": ["a"], "context": ["b"]}, "not 'context'"),
    ],
)
def test_a_column_that_is_passed_over_gets_a_notice(table, message):
    with pytest.warns(lexpect.LexpectNotice, match=message):
        read_stimuli(table)


def test_a_named_word_column_beside_sentences():
    table = WORDS.assign(sentence=WORDS["item"].map(TEXTS)).rename(columns={"word": "shown"})
    named = {"columns": {"word": "shown"}}
    assert read_so_far(table, **named) == WORDS["so_far"].tolist()
    critical = table[table["position"] == 2].drop(columns="position")
    assert read_so_far(critical, **named) == ["The geese", "A heron", "It flew"]
    story = table.assign(position=table.index + 1)
    with pytest.warns(lexpect.LexpectNotice, match="one text"):
        assert read_so_far(story, **named)[-1] == " ".join(TEXTS.values())


def test_readers_rows_may_spell_a_word_or_its_text_differently():
    table = {"item": ["é", "é", "e\u0301"], "position": [1, 1, 2], "word": ["It's", "It’s", "on"]}
    assert read_so_far(table, group="item") == ["It's", "It's", "It's on"]
