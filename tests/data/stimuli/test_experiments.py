"""Regions, contrasts and SyntaxGym suites."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import lexpect
from lexpect.data.stimuli.prediction_formulas import Formula

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
VERBS = {"ambiguous": "handed", "plain": "given"}
NOUNS = {"01": "tenant", "02": "guard", "03": "clerk"}
WIDE = pd.DataFrame(
    [
        (item, f"{length}_{kind}", f"The {noun}", relativiser, f"{verb} the keys", "wept", "today.")
        for item, noun in NOUNS.items()
        for length, relativiser in (("reduced", ""), ("full", "who was"))
        for kind, verb in VERBS.items()
    ],
    columns=["item", "condition", *(f"Region {n}" for n in range(1, 6))],
)
SENTENCES = WIDE.iloc[:, :2].assign(sentence=WIDE.iloc[:, 2:].agg(" ".join, axis=1))
INTERACTION = "(reduced_ambiguous - reduced_plain) - (full_ambiguous - full_plain)"


@pytest.fixture(scope="module")
def wept():
    """Surprisal at the main verb by item and condition, from whole sentences."""
    words = lexpect.parse(SENTENCES).query("word == 'wept'")
    return words.pivot(index="item", columns="condition", values="surprisal_bits")


def test_regions_sum_their_words():
    regions = lexpect.parse(WIDE, by="region")
    totals = regions.groupby(["item", "condition"], sort=False)["surprisal_bits"].sum()
    np.testing.assert_allclose(totals, lexpect.parse(SENTENCES, by="sentence")["surprisal_bits"])
    long = regions[["item", "condition", "region", "text"]]
    pd.testing.assert_frame_equal(lexpect.parse(long, by="region"), regions)


@pytest.mark.parametrize(("table", "region"), [(WIDE, "4"), (SENTENCES, "critical")])
def test_effects_equal_a_calculation_by_hand(table, region, wept):
    effects = lexpect.parse(table, by="effect").set_index(["region", "contrast"]).loc[region]
    reduction = wept["reduced_ambiguous"] - wept["full_ambiguous"]
    row = effects.loc["reduced_ambiguous - full_ambiguous"]
    assert row["surprisal_bits"] == pytest.approx(reduction.mean()) and row["items_positive"] == 3
    interval = stats.ttest_1samp(reduction, 0).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(tuple(interval))
    interaction = reduction - (wept["reduced_plain"] - wept["full_plain"])
    crossed = effects[effects.index.str.startswith("(")]["surprisal_bits"]
    assert abs(crossed.item()) == pytest.approx(abs(interaction.mean()))


def test_region_columns_are_used_beside_a_sentence_unless_they_hold_numbers():
    both = WIDE.assign(sentence=SENTENCES["sentence"])
    assert lexpect.parse(both, by="effect").equals(lexpect.parse(WIDE, by="effect"))
    timed = SENTENCES.assign(R1=312.5, R2="NA")
    assert lexpect.parse(timed, by="effect").equals(lexpect.parse(SENTENCES, by="effect"))


@pytest.mark.parametrize("layout", ["wide", "long", "beside a sentence"])
def test_several_readers_rows_give_each_region_once(layout):
    regions = lexpect.parse(WIDE, by="region")
    table = {
        "wide": WIDE,
        "long": regions[["item", "condition", "region", "text"]],
        "beside a sentence": WIDE.assign(sentence=SENTENCES["sentence"], position=2),
    }[layout]
    trials = pd.concat(table.assign(subject=subject) for subject in range(3))
    pd.testing.assert_frame_equal(lexpect.parse(trials, by="region"), regions)


def test_the_interaction_follows_the_names_whatever_the_order():
    shuffled = WIDE.iloc[[0, 3, 1, 2]]
    assert INTERACTION in lexpect.parse(shuffled, by="contrast")["contrast"].tolist()


def test_a_critical_position_overrides_the_models():
    table = SENTENCES.assign(critical_position=[5, None, None, None] * 3)
    regions = lexpect.parse(table, by="region")
    assert set(regions.query("region == 'critical'")["text"]) == {"keys"}


@pytest.mark.parametrize(
    ("sentences", "positions", "expected"),
    [
        (
            ["The key is rusty now.", "The key are rusty now."],
            [3, 3],
            "is are rusty rusty now. now.",
        ),
        (["The key is rusty.", "The key are rusty."], [3, None], "is are rusty. rusty."),
        (["He ate soup today.", "She | drank some tea at noon."], [3, None], None),
        (["He ate soup today.", "She drank hot tea at noon."], [3, 4], "soup tea today. at"),
        (
            ["Ann saw him leave.", "Ann saw him leave soon."],
            [2, 3],
            "saw him him leave leave. soon.",
        ),
        (
            ["The tenant handed the keys wept loudly.", "The tenant given the keys slept soundly."],
            [None, None],
            "wept slept loudly. soundly.",
        ),
    ],
)
def test_critical_words_need_not_be_the_same_word(sentences, positions, expected):
    table = {"item": 1, "condition": ["a", "b"], "sentence": sentences}
    table = pd.DataFrame(table | {"critical_position": positions})
    if expected is None:
        with pytest.raises(lexpect.LexpectError, match="critical_position in each"):
            lexpect.parse(table, by="contrast")
        return
    assert " ".join(lexpect.parse(table, by="region")["text"]) == expected
    words = lexpect.parse(table).set_index(["condition", "word"])["surprisal_bits"]
    one, other = expected.split()[:2]
    contrast = lexpect.parse(table, by="contrast").iloc[0]
    assert contrast["surprisal_bits"] == pytest.approx(words["a", one] - words["b", other])


@pytest.mark.parametrize(("table", "region"), [(WIDE, "4"), (SENTENCES, "critical")])
def test_milliseconds_are_carried_from_words_to_sentences_and_effects(table, region):
    words = lexpect.parse(SENTENCES)
    sums = words.groupby("sentence_id")["reanalysis_ms"].sum()
    np.testing.assert_allclose(lexpect.parse(SENTENCES, by="sentence")["reanalysis_ms"], sums)

    def difference(rows):
        ms = rows.groupby(["condition", "item"])["reanalysis_ms"].sum()
        return ms["reduced_ambiguous"] - ms["full_ambiguous"]

    effects = lexpect.parse(table, by="effect").set_index(["region", "contrast"])
    row = effects.loc[region, "reduced_ambiguous - full_ambiguous"]
    at_verb = difference(words.query("word == 'wept'"))
    assert row["reanalysis_ms"] == pytest.approx(at_verb.mean()) and at_verb.mean() > 50
    interval = stats.ttest_1samp(at_verb, 0).confidence_interval()
    assert (row["reanalysis_ms_low"], row["reanalysis_ms_high"]) == pytest.approx(tuple(interval))
    in_regions = words if table is WIDE else words[words["word"].isin(["wept", "today."])]
    assert row["all_regions_ms"] == pytest.approx(difference(in_regions).mean())


def test_regions_give_the_verdicts_of_their_sentences_wherever_they_are_cut():
    regions = ["It rained. The tenant handed", "the keys wept. He", "", "left."]
    wide = pd.DataFrame([[1, "a", *regions]], columns=["item", "condition", "r1", "r2", "r3", "r4"])
    expected = lexpect.parse(" ".join(regions), by="sentence").drop(columns="sentence")
    found = lexpect.parse(wide, by="sentence")
    assert expected["garden_path"].tolist() == [False, True, False]
    pd.testing.assert_frame_equal(found[expected.columns], expected)


def test_a_filler_is_left_out_with_a_notice():
    filler = pd.DataFrame([{"item": "99", "condition": "filler", "sentence": "It rained."}])
    with pytest.warns(lexpect.LexpectNotice, match="not aligned .1.: 99"):
        effects = lexpect.parse(pd.concat([SENTENCES, filler]), by="effect")
    pd.testing.assert_frame_equal(effects, lexpect.parse(SENTENCES, by="effect"))


def suite(formula):
    def conditions(rows):
        for _, name, *texts in rows.itertuples(index=False):
            regions = [{"region_number": n, "content": text} for n, text in enumerate(texts, 1)]
            yield {"condition_name": name, "regions": regions}

    items = [
        {"item_number": int(i), "conditions": list(conditions(rows))}
        for i, rows in WIDE.groupby("item")
    ]
    return json.dumps({"predictions": [{"type": "formula", "formula": formula}], "items": items})


def test_a_suites_formula_is_evaluated_for_each_item(tmp_path, wept):
    differences = wept["reduced_ambiguous"] - wept["full_ambiguous"]
    cut = differences.sort_values().iloc[:2].mean()
    formula = f"[(4;%reduced_ambiguous%) - (4;%full_ambiguous%)] > {cut} & (2;%reduced_plain%) = 0"
    (tmp_path / "suite.json").write_text(suite(formula))
    with pytest.warns(lexpect.LexpectNotice, match="holds in 2 of 3"):
        result = lexpect.parse(tmp_path / "suite.json", by="prediction")
    assert result["holds"].tolist() == (differences > cut).tolist()


@pytest.mark.parametrize("text", ["", "[]", '{"items": 3}', "[" * 100_000, '{"items": [{}]}'])
def test_other_json_is_refused(tmp_path, text):
    (tmp_path / "suite.json").write_text(text)
    with pytest.raises(lexpect.LexpectError, match="not a SyntaxGym suite"):
        lexpect.parse(tmp_path / "suite.json")


BITS = {("a", "1"): 3.0, ("a", "2"): 4.0, ("b-c", "1"): 1.0, ("b-c", "2"): float("nan")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(1;%a%) > (1;%b-c%)", True),
        ("(*;%a%) = 7.0005", True),
        ("5 - 2 - 1 = 2", True),
        ("((1;%a%) - -1) < 4", False),
        ("1 < 2 | 2 < 1 & 2 < 1", False),  # from left to right, as in SyntaxGym
        ("(2;%b-c%) > 0", None),
    ],
)
def test_formulas(text, expected):
    assert Formula(text).holds(BITS) is expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1",
        "1 < 2 < 3",
        "1 & 2",
        "[1 < 2)",
        "(3;%a%) > 0",
        "__import__('os')",
        "[" * 9999,
        "٣ > 1",
    ],
)
def test_bad_formulas_get_a_message(text):
    with pytest.raises(lexpect.LexpectError, match="The formula"):
        Formula(text).holds(BITS)


SUMS = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-"), inner),
)


@given(SUMS, st.sampled_from("<>"), SUMS)
def test_formulas_agree_with_pandas(left, comparison, right):
    text = f"{left} {comparison} {right}"
    assert Formula(text).holds({}) == pd.eval(text)


@given(
    st.lists(st.sampled_from([*"[]()<>=&|+-;%*1.e ", "(1;%a%)", " > 1"]), max_size=12).map("".join)
)
def test_any_formula_gives_a_truth_value_or_a_message(text):
    try:
        assert Formula(text).holds(BITS) in (True, False)
    except lexpect.LexpectError as error:
        assert str(error).startswith("The formula")
