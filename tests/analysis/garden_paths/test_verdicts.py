"""Verdicts: the reading that they are about, and when there is none."""

import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexpect
from lexpect.data.stimuli.sentence_tokens import split_word

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
TENANT = "The tenant handed the keys disappeared."
PAIRS = [
    (TENANT, "The tenant who was handed the keys disappeared.", "RR"),
    (TENANT, "The tenant, who was handed the keys, disappeared.", "RR"),
    (
        "The tenant accepted the offer was fair.",
        "The tenant accepted that the offer was fair.",
        "S",
    ),
    ("While Ann cooked the rice fell over.", "While Ann cooked, the rice fell over.", "Z"),
    (
        "While Ann cooked the rice that was bought in town fell over.",
        "While Ann cooked, the rice that was bought in town fell over.",
        "Z",
    ),
]


@pytest.fixture(scope="module")
def misleading():
    """Ratings under which the model ends on the main verb, as on a sentence that it misreads."""
    odds = lexpect.parse(TENANT, inhibition={"thematic": 1})["mv_rr_ratio"].iloc[-1]
    return pd.DataFrame({"verb": ["hand"], "noun": "tenant", "agent": 1, "patient": odds / 5000})


def verdicts(sentences, ambiguity=None, norms=None, **columns):
    table = pd.DataFrame({"sentence": sentences, **columns})
    return lexpect.parse(table, by="sentence", ambiguity=ambiguity, norms=norms)


@pytest.mark.parametrize(("sentence", "control", "reading"), PAIRS)
def test_a_control_shows_the_intended_reading(sentence, control, reading):
    table = verdicts([sentence, control, sentence + " "], item=["a", "a", "b"])
    assert table["garden_path"].tolist() == [True, False, True]
    assert table.loc[0, ["intended_reading", "intended_from"]].tolist() == [reading, "control"]
    assert pd.isna(verdicts([sentence, control], item=[1, 2])["intended_reading"]).all()


@pytest.mark.parametrize(
    "columns",
    [
        {"item": 1},
        {"reading": ["RR", "rr"]},
        {"Reading": ["MV/RR", None], "critical_position": [6, None]},
    ],
)
@pytest.mark.parametrize("control", [PAIRS[0][1], TENANT.replace("handed", "shown")])
def test_a_misread_garden_path_is_judged_on_its_intended_reading(columns, control, misleading):
    row, plain = verdicts([TENANT, control], norms=misleading, **columns).itertuples()
    assert row.garden_path and not plain.garden_path
    assert (row.final_reading, row.intended_reading) == ("MV", "RR")
    assert row.disambiguating_word == "disappeared." and "not on the intended RR" in row.note
    words = lexpect.parse(TENANT, norms=misleading)
    assert row.times_behind == pytest.approx(words["mv_rr_ratio"][4])


def test_constructions_that_share_an_item_and_its_words_keep_their_own_readings():
    openings = {
        "The clerk sent": "RR",
        "The clerk who was sent": None,
        "The clerk showed": "S",
        "The clerk showed that": None,
        "Because the clerk changed": "Z",
        "Because the clerk changed,": None,
        "Because the clerk changed the lock": None,
    }
    table = verdicts([f"{opening} the file deserved praise." for opening in openings], item=1)
    shown = table["intended_reading"].fillna("").tolist()
    assert shown == [reading or "" for reading in openings.values()]


def test_an_intended_reading_that_the_model_does_not_find_clears_nothing():
    sentences = [
        "The tenant handed the keys to Ann.",
        "Ann said the boy was happy.",
        "It was late.",
    ]
    table = verdicts(sentences, reading=["MV", "Z", "RR"])
    assert table["garden_path"].tolist() == [False, pd.NA, pd.NA]
    assert "does not follow the NP/Z verb" in table["note"][1]


def test_a_reading_belongs_to_the_sentence_that_has_it():
    table = verdicts([f"Ann phoned Bob. {TENANT} Bob laughed."], reading="RR")
    assert table["garden_path"].tolist() == [False, True, False]
    assert table["intended_reading"].notna().tolist() == [False, True, False]
    row = verdicts(["While Ann cooked the rice, Bob slept."], reading="NP").iloc[0]
    assert (row.ambiguity, row.garden_path) == ("NP/Z", False)


def test_a_bad_reading_is_refused_and_a_column_of_numbers_is_no_reading():
    with pytest.raises(lexpect.LexpectError, match="row 2: 'reduced' is no reading"):
        verdicts([TENANT, "It rained."], reading=["RR", "reduced"])
    with pytest.raises(lexpect.LexpectError, match="row 2: an earlier row"):
        verdicts([TENANT, TENANT], reading=["RR", "MV"])
    with pytest.raises(lexpect.LexpectError, match="they are MV/RR, NP/S, NP/Z"):
        lexpect.parse(TENANT, ambiguity="PP")
    assert verdicts([TENANT], reading=[312.5])["garden_path"].item()


def test_both_halves_of_a_verb_bias_design_get_a_strength():
    sentences = [f"The tenant {verb} the offer was fair." for verb in ("accepted", "hoped")]
    table = verdicts([*sentences, "It was late."], ambiguity="np_s")
    assert table["garden_path"].tolist() == [True, False, pd.NA]
    assert table["disambiguating_word"][:2].tolist() == ["was", "was"]
    before = lexpect.parse(sentences).query("word == 'offer'")["np_s_ratio"]
    assert table["times_behind"][:2].tolist() == pytest.approx(before.tolist())


@pytest.mark.parametrize(
    "sentence",
    [
        "The old man the boat.",
        "The man who whistles tunes pianos.",
        "The young sail the seas.",
        "Fat people eat accumulates.",
        "The complex houses married soldiers.",
        "The factory ships toys to Europe.",
        "The cotton clothing is made of grows in Mississippi.",
        "Mary gave the child the dog bit a bandage.",
        "The teacher showed the girl the boy liked the answer.",
        "the of of was the were although.",
    ],
)
def test_what_the_model_did_not_follow_has_no_verdict(sentence):
    row = verdicts([sentence]).iloc[0]
    assert row.garden_path is pd.NA and row.note


def test_ordinary_sentences_are_cleared():
    sentences = [
        "She slept.",
        "The soup was cold",
        "The man who left early was tired.",
        "He worked out that the offer was fair.",
        "If you want to leave, tell me.",
        "When Ann had cooked the rice, she called her sister.",
        "Did you see the new bridge?",
        "My sister and I would like to go to Ireland.",
        "The old man sat by the fire and told stories.",
        "The book she read was long.",
        "The bus driver waved at the children.",
    ]
    assert verdicts(sentences)["garden_path"].tolist() == [False] * len(sentences)


def test_the_best_parse_has_the_final_reading(misleading):
    assert verdicts([TENANT])["best_parse"].item() == (
        "[Sentence^relative [Subject The tenant] [VP^relative handed [NP the keys]] "
        "[VP^main disappeared .]]"
    )
    row = verdicts([TENANT], norms=misleading).iloc[0]
    assert row.garden_path is pd.NA and "may be RR" in row.note
    assert row.final_reading == "MV" and "[VP^main handed" in row.best_parse


WORDS = "the old dog Anna knew sent raced was who that while , . and to flurbed it's \" by / (so)"


@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=9), min_size=2, max_size=3))
def test_any_words_get_a_whole_parse_and_an_empty_verdict_its_reason(texts):
    sentences = [" ".join(words) for words in texts]
    for row in verdicts(sentences, item=1).itertuples():
        assert row.garden_path is not pd.NA or row.note
        if isinstance(row.best_parse, str) and row.best_parse:
            assert row.best_parse.count("[") == row.best_parse.count("]")
            tokens = [token for word in row.text.split() for token in split_word(word)]
            assert re.sub(r"\[\S+|\]", "", row.best_parse).split() == tokens
