"""Thematic fit at every verb, and the verb that NP/Z follows."""

import numpy as np
import pytest

import lexpect
from lexpect._engines import engine_for
from lexpect.inference.earley.chart import Chart
from lexpect.inference.reading.evidence import gather
from lexpect.inference.reading.tracking import Sentence

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")


def read(text):
    sentence = Sentence(engine_for())
    sentence.extend(text.split())
    return sentence


def test_the_chart_weighs_analyses_as_the_fitted_emissions_do():
    sentence = read("The tenant lent the ladder climbed to the roof .")
    engine, [site] = sentence.engine, sentence.sites[:1]
    fitted, plain = sentence.fitted_emissions(), Chart(engine.tables, engine.start, engine.features)
    plain.extend(fitted, len(sentence.tokens))
    assert not np.allclose(fitted.probabilities, sentence.emissions.probabilities, atol=0)
    np.testing.assert_allclose(site.chart.beliefs, plain.beliefs, atol=1e-12)


def test_a_verbs_fit_leaves_its_own_probability_alone():
    sentence = read("The ladder climbed")
    engine = sentence.engine
    plain = Chart(engine.tables, engine.start, engine.features)
    plain.extend(sentence.emissions, 3)
    np.testing.assert_allclose(gather(sentence).steps, plain.steps, rtol=1e-12)


def test_a_later_verbs_fit_is_thematic_support():
    def change(subject):
        bits = lexpect.parse(f"The {subject} sent the parcel sighed")["mv_rr_thematic_bits"]
        return bits.iloc[-1] - bits.iloc[-2]

    assert change("woman") < -1 and change("woman") < change("factory") - 1


@pytest.mark.parametrize(
    "opener",
    ["In case", "Every time", "Now that", "Hours after", "Two days before", "The moment", "If"],
)
def test_every_opener_is_followed(opener):
    last = lexpect.parse(f"{opener} the tenant cooked the rice was ready.").iloc[-1]
    assert last["np_z_verb"] == "cooked" and last["np_z_p_z"] > 0.5


@pytest.mark.parametrize("verbs", ["finished cooking", "tried to cook", "had started to cook"])
def test_the_last_verb_of_a_chain_is_followed(verbs):
    rows = lexpect.parse(
        [f"After the tenant {verbs} the rice{mark} was ready." for mark in ("", ", it")]
    )
    garden_path, plain = rows.groupby("sentence_id").tail(1).to_dict("records")
    assert garden_path["np_z_verb"] == plain["np_z_verb"] == verbs.split()[-1]
    assert garden_path["np_z_p_z"] > 0.75 and plain["np_z_p_np"] > 0.9


@pytest.mark.parametrize(
    "text",
    [
        "The Tenant Promised The Garden Moved To The Coast.",
        "The Tenant Promised the Garden Moved to the Coast.",
        "THE TENANT PROMISED THE GARDEN MOVED TO THE COAST.",
    ],
)
def test_capitals_throughout_change_little(text):
    found, plain = (lexpect.parse(each) for each in (text, text.capitalize()))
    np.testing.assert_allclose(found["p_mv"][2:], plain["p_mv"][2:], atol=0.1)


def test_a_grammar_can_list_a_tags_words(tmp_path):
    (tmp_path / "grammar.txt").write_text('S -> "in" "case|time" Stop [1]\n')
    table = lexpect.parse("In time", grammar=tmp_path / "grammar.txt")
    assert (2 ** -table["surprisal_bits"]).tolist() == pytest.approx([1, 0.5 * 0.99])
