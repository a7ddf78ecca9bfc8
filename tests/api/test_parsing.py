"""What the bundled model says about sentences."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexpect
from lexpect.data.treebanks.lexicon_file import load_lexicon

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
HORSE = "The horse {} past the barn fell."
VOCABULARY = (
    "the The old dog Anna knew sent raced was who while , . and to quickly flurbed it's \" by"
)


def test_only_raced_is_over_the_threshold_before_the_main_verb():
    table = lexpect.parse([HORSE.format(verb) for verb in ("raced", "carried", "found")])
    raced, carried, found = table.query("word == 'barn'")["mv_rr_ratio"]
    assert raced > 5 > max(carried, found)
    sentences = pd.DataFrame({"sentence": table["sentence"].unique()}, index=[7, 8, 9])
    verdicts = lexpect.parse(sentences, by="sentence")
    assert verdicts["garden_path"].to_dict() == {7: True, 8: False, 9: False}
    assert set(verdicts["disambiguating_word"]) == {"fell."} and set(verdicts["final_reading"]) == {
        "RR"
    }


def test_paper_preset_prunes_the_relative_at_raced_only():
    sentences = [HORSE.format(verb) for verb in ("raced", "carried", "found")]
    table = lexpect.parse([*sentences, "The bird found in the room died."], preset="paper")
    dropped = table[table["pruned"] == "RR"]
    assert set(dropped["sentence_id"]) == {1}
    assert dropped["word"].tolist() == ["raced", "past", "the", "barn", "fell."]
    assert (dropped["p_rr"].iloc[1:] == 0).all()
    assert (lexpect.parse(sentences)["pruned"] == "").all()


def test_paper_preset_multiplies_table_one():
    table = lexpect.parse(["The witness examined", "The evidence examined"], preset="paper")
    syntactic = table["mv_rr_ratio"][1]
    witness, evidence = table.query("word == 'examined'")["mv_rr_ratio"]
    lexical = 0.39 / (0.61 * 0.94)
    assert witness == pytest.approx(syntactic * lexical * 0.642 / 0.358, rel=1e-3)
    assert evidence == pytest.approx(syntactic * lexical * 0.18 / 0.82, rel=1e-3)
    assert evidence < witness < 5
    assert table["mv_rr_origins"][2] == (
        "syntax reconstructed, tense published, frames published, roles published"
    )


@pytest.mark.parametrize(
    ("sentence", "ambiguity", "reading", "word"),
    [
        (HORSE.format("raced"), "MV/RR", "RR", "fell."),
        ("The tenant handed the keys disappeared.", "MV/RR", "RR", "disappeared."),
        ("The tenant accepted the offer was fair.", "NP/S", "S", "was"),
        ("The tenant found out the offer was fair.", "NP/S", "S", "was"),
        ("While the tenant cooked the rice fell on the floor.", "NP/Z", "Z", "fell"),
        ("It rained. Anna's old friend handed the keys wept.", "MV/RR", "RR", "wept."),
    ],
)
def test_garden_paths_are_found_at_the_right_word(sentence, ambiguity, reading, word):
    verdict = lexpect.parse(sentence, by="sentence").iloc[-1]
    assert verdict["garden_path"] and verdict["times_behind"] >= 5
    assert (verdict.ambiguity, verdict.final_reading) == (ambiguity, reading)
    assert verdict.disambiguating_word == word
    assert sentence.split()[verdict.disambiguating_position - 1] == word


def test_controls_and_ordinary_sentences_are_no_garden_paths():
    sentences = [
        "The horse that was raced past the barn fell.",
        "The tenant accepted that the offer was fair.",
        "While the tenant cooked, the rice fell on the floor.",
        "The tenant handed the keys to the owner.",
        "Hello!",
    ]
    assert not lexpect.parse(sentences, by="sentence")["garden_path"].any()


@pytest.mark.parametrize(
    ("sentence", "column", "verb"),
    [
        ("Mr. Okafor quietly picked up the parcel.", "p_mv", "picked"),
        ("She sent it.", "p_mv", "sent"),
        ("In the morning, the cook and her helper washed the pots.", "p_mv", "washed"),
        ("The reporter who the senator attacked admitted the error.", None, "attacked"),
        ("The reporter who attacked the senator admitted the error.", None, "attacked"),
        ("My sister's piano teacher recently sent to Paris was unhappy.", "p_rr", "sent"),
        ("Yesterday the boxes and bags picked up by the driver were lost.", "p_rr", "picked"),
        ("The letter, which was written in haste, angered him.", "p_rr", "written"),
        ("The wug blicked by the dax was florping.", "p_rr", "blicked"),
    ],
)
def test_what_experimenters_write_ends_on_the_right_reading(sentence, column, verb):
    last = lexpect.parse(sentence).iloc[-1]
    assert last["mv_rr_verb"] == verb
    assert (last[column] if column else 1 - last.p_mv - last.p_rr) > 0.5


@given(st.lists(st.sampled_from(VOCABULARY.split()), min_size=2, max_size=10), st.booleans())
def test_rows_depend_only_on_earlier_words_and_equal_the_readers(words, prune):
    cuts = [" ".join(words[:length]) for length in range(1, len(words) + 1)]
    table = lexpect.parse(cuts, prune=prune).drop(columns=["sentence", "sentence_id"])
    whole = table.iloc[-len(words) :].reset_index(drop=True)
    pd.testing.assert_frame_equal(table, whole.iloc[table["position"] - 1].reset_index(drop=True))
    reader = lexpect.Reader(prune=prune)
    for word in words:
        reader.read(word)
    pd.testing.assert_frame_equal(reader.table(), whole[reader.table().columns], check_dtype=False)
    assert not (whole["p_mv"] + whole["p_rr"] > 1).any()
    assert np.isfinite(whole.query("word != '\"'")["surprisal_bits"]).all()
    assert (whole["note"][whole["np_z_ratio"].isna()] != "").all()


def test_parts_sum_to_the_ratio():
    table = lexpect.parse("When the guests arrived the host announced the plan was off.")
    for key in ("mv_rr", "np_s", "np_z"):
        parts = sum(
            table[f"{key}_{source}_bits"] for source in ("syntactic", "lexical", "thematic")
        )
        assert parts.notna().any()
        np.testing.assert_allclose(2**parts, table[f"{key}_ratio"], rtol=1e-9)


@pytest.mark.parametrize("cased", [str.lower, str.upper, str.title])
def test_a_verdict_survives_another_letter_case(cased):
    verdict = lexpect.parse(cased("The horse raced past the barn fell."), by="sentence").iloc[0]
    assert verdict["garden_path"] and verdict["final_reading"] == "RR"


@pytest.mark.parametrize(
    ("sentence", "word"),
    [
        ("While Mary bathed the baby played in the crib.", "played"),
        ("Once the cook had eaten the leftovers were thrown away.", "were"),
        ("While the man hunted | the deer / ran into the woods.", "ran"),
    ],
)
def test_the_second_verb_disambiguates(sentence, word):
    verdict = lexpect.parse(sentence, by="sentence").iloc[0]
    assert verdict["garden_path"] and verdict["disambiguating_word"] == word


def test_a_critical_position_sets_the_disambiguating_word():
    table = {"sentence": ["The horse raced past the barn fell."], "critical_position": [5]}
    verdict = lexpect.parse(table, by="sentence").iloc[0]
    assert verdict["disambiguating_word"] == "the"
    assert verdict["times_behind"] == pytest.approx(lexpect.parse(table)["mv_rr_ratio"][3])


def test_the_number_of_the_subject_does_not_move_a_past_verbs_frames():
    table = lexpect.parse(["The judge showed the file", "The judges showed the file"])
    one, several = table.query("word == 'file'")["np_s_log2_ratio"]
    assert one == pytest.approx(several, abs=0.05)


def test_thematic_fit_makes_the_whole_difference_between_subjects():
    sentences = ["The witness examined", "The evidence examined"]
    witness, evidence = lexpect.parse(sentences).query("position == 3")["mv_rr_ratio"]
    assert witness > 1.2 * evidence
    without = lexpect.parse(sentences, inhibition={"thematic": 1}).query("position == 3")
    assert without["mv_rr_ratio"].iloc[0] == pytest.approx(without["mv_rr_ratio"].iloc[1], rel=0.02)


@pytest.mark.parametrize(
    ("verb", "animate", "inanimate"),
    [("painted", "artist", "fence"), ("stole", "thief", "necklace"), ("grade", "tutor", "essay")],
)
def test_an_inanimate_noun_is_the_less_likely_agent(verb, animate, inanimate):
    person, thing = lexpect.lexicon.roles(verb, [animate, inanimate])["p_agent"]
    assert person > 0.5 > thing


def test_thin_evidence_gives_a_wider_interval():
    table = lexpect.parse(["The man found", "The man yodelled"], draws=500).query("position == 3")
    common, rare = table["mv_rr_ratio_high"] / table["mv_rr_ratio_low"]
    assert 1 < common < rare / 3
    assert table["mv_rr_ratio"].between(table["mv_rr_ratio_low"], table["mv_rr_ratio_high"]).all()
    at_the_ratio = lexpect.parse("The man found", draws=500, threshold=table["mv_rr_ratio"].iloc[0])
    assert 0.35 < at_the_ratio["mv_rr_p_over_threshold"].iloc[-1] < 0.65
    alone = lexpect.parse("The man yodelled", draws=500).iloc[-1]
    assert alone["mv_rr_ratio_low"] == table["mv_rr_ratio_low"].iloc[1]


def test_verb_position_names_another_verb():
    sentence = "Anna said that the letter mailed to Paris was lost."
    table = pd.DataFrame({"sentence": sentence, "position": 10, "verb_position": [None, 6]})
    found, named = lexpect.parse(table).itertuples()
    assert (found.mv_rr_verb, named.mv_rr_verb, named.mv_rr_noun) == ("said", "mailed", "letter")
    assert found.p_mv > 0.5 and named.p_rr > 0.5
    assert "neither MV/RR" in lexpect.parse(table.assign(verb_position=4))["note"][0]
    with pytest.raises(lexpect.LexpectError, match="verb_position is 11"):
        lexpect.parse(table.assign(verb_position=11))


def test_a_further_ambiguity_is_a_declaration():
    one, two = (
        lexpect.Reading("DO", "main", ["transitive"]),
        lexpect.Reading("IO", "main", ["ditransitive"]),
    )
    table = lexpect.parse(
        "The girl gave the dog a bone.", ambiguities=[lexpect.Ambiguity(one, two)]
    )
    assert table["do_io_ratio"].iloc[-1] < 0.1 < table["do_io_ratio"].iloc[4]


def test_the_lexicon_covers_thousands_of_verbs():
    assert (load_lexicon().frame_counts.sum(axis=1) >= 10).sum() >= 3000


def test_a_sentence_over_the_limit_is_refused():
    with pytest.raises(lexpect.LexpectError, match="limit of 200"):
        lexpect.parse("word " * 201)
