"""`p_reanalysis` and `reanalysis_ms`, as `parse` and `Reader` give them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import logistic

import lexpect
from benchmarks.ordinary_sentences import ordinary_sentences
from lexpect._engines import engine_for
from lexpect.data.files.archive import save_archive
from lexpect.data.stimuli.shapes import read_stimuli
from lexpect.inference.behaviour.reanalysis_term import ReanalysisTerm
from lexpect.inference.reading import reanalysis_posterior

COLUMNS = ["p_reanalysis", "reanalysis_ms"]
OWN = {"threshold": 12, "threshold_spread": 1.5, "cost": 300}
PAIRS = [
    ("The pupil offered the prize was delighted.", "The pupil who was offered the prize was glad."),
    ("The judge heard the witness was lying.", "The judge heard that the witness was lying."),
    ("While the cook washed the pan was stolen.", "While the cook washed, the pan was stolen."),
]
GARDEN_PATH = PAIRS[0][0]
STIMULI = Path(__file__).parents[3] / "examples" / "stimuli.csv"


@pytest.mark.parametrize(("sentence", "control"), PAIRS)
def test_the_cost_falls_on_the_disambiguating_word_and_not_on_a_control(sentence, control):
    words = lexpect.parse(sentence).set_index("word")
    assert words.loc["was", "p_reanalysis"] > 0.4
    assert 80 < words.loc["was", "reanalysis_ms"] < 600
    assert words.drop("was")["p_reanalysis"].sum() < 0.1
    words = lexpect.parse(control)
    assert words.query("word == 'was'")["p_reanalysis"].max() < 0.01
    assert words["p_reanalysis"].sum() < 0.2


def test_a_row_depends_only_on_its_word_and_those_before():
    text = " ".join(pair[0] for pair in PAIRS)
    whole = lexpect.parse([PAIRS[1][1], text]).query("sentence_id == 2")
    reader = lexpect.Reader()
    rows = pd.DataFrame([reader.read(word) for word in text.split()])
    np.testing.assert_allclose(rows[COLUMNS], whole[COLUMNS], atol=1e-9)
    assert (rows["p_reanalysis"] > 0.4).sum() == 3


def test_pruning_and_the_verdicts_threshold_change_nothing():
    plain = lexpect.parse(GARDEN_PATH)[COLUMNS]
    pd.testing.assert_frame_equal(
        lexpect.parse(GARDEN_PATH, prune=True, threshold=2)[COLUMNS], plain
    )


def test_a_given_reading_puts_all_the_need_on_the_given_word():
    sentence = "The tenant handed the keys needed several more hours."
    table = pd.DataFrame({"sentence": [sentence], "reading": "RR", "critical_position": 6})
    words = lexpect.parse(table, fit=OWN)
    peak = words["mv_rr_log2_ratio"][2:5].max()
    p = logistic.cdf(peak, np.log2(12), 1.5) * (1 - 2**-peak)
    np.testing.assert_allclose(words["p_reanalysis"], p * (words["position"] == 6), atol=1e-9)
    np.testing.assert_allclose(words["reanalysis_ms"], 300 * words["p_reanalysis"])
    assert lexpect.parse(sentence, fit=OWN)["p_reanalysis"][5] < p - 0.1


def test_given_words_are_found_in_later_batches_and_leave_other_rows_alone():
    fillers = [f"The cat sat on {number} mats all day." for number in range(300)]
    table = pd.DataFrame({"sentence": [*fillers, PAIRS[2][0], GARDEN_PATH]})
    table.loc[301, ["reading", "critical_position"]] = "RR", 7
    costly = lexpect.parse(table).query("p_reanalysis > 0.3")
    assert costly[["sentence_id", "word"]].to_numpy().tolist() == [
        [301, "was"],
        [302, "delighted."],
    ]


def test_a_region_has_the_sum_of_its_words():
    regions = ["The pupil offered", "the prize", "was delighted."]
    table = pd.DataFrame({"item": 1, "condition": "a", "region": [1, 2, 3], "text": regions})
    by_word = lexpect.parse(GARDEN_PATH)["reanalysis_ms"].to_numpy()
    sums = np.add.reduceat(by_word, [0, 3, 5])
    np.testing.assert_allclose(lexpect.parse(table)["reanalysis_ms"], sums, atol=1e-9)


def test_values_and_intervals_are_over_the_draws():
    costs = np.linspace(200, 600, 201)
    words = lexpect.parse(GARDEN_PATH, fit=OWN | {"cost": costs}, draws=10).set_index("word")
    found = words.loc["was", ["reanalysis_ms", "reanalysis_ms_low", "reanalysis_ms_high"]]
    p = words.loc["was", "p_reanalysis"]
    assert found.tolist() == pytest.approx([400 * p, 210 * p, 590 * p])
    assert "reanalysis_ms_low" not in lexpect.parse(GARDEN_PATH)


def test_a_fits_inhibitions_act_as_the_option_does():
    inhibited = lexpect.parse(STIMULI, fit=OWN, inhibition={"lexical": 0.3, "thematic": 0.8})
    fitted = lexpect.parse(
        STIMULI, fit=OWN | {"lexical_inhibition": 0.3, "thematic_inhibition": 0.8}
    )
    np.testing.assert_allclose(fitted[COLUMNS], inhibited[COLUMNS], atol=1e-6)
    assert not np.allclose(fitted[COLUMNS], lexpect.parse(STIMULI, fit=OWN)[COLUMNS], atol=0.01)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"threshold": 5}, "Give threshold, threshold_spread, cost"),
        (OWN | {"treshold": 5}, "not threshold, threshold_spread, cost, treshold"),
        (OWN | {"threshold_spread": 0}, "threshold_spread must be above 0"),
        (OWN | {"cost": "high"}, "a number"),
        (OWN | {"cost": np.nan}, "cost must be finite"),
        (OWN | {"lexical_inhibition": 2}, "from 0 to 1"),
    ],
)
def test_bad_values_are_refused(values, message):
    with pytest.raises(lexpect.LexpectError, match=message):
        lexpect.parse(GARDEN_PATH, fit=values)


@pytest.mark.parametrize(
    "inhibitions", [{}, {"lexical_inhibition": 0.1, "thematic_inhibition": 0.4}]
)
def test_the_term_of_a_fit_is_what_parse_gives(inhibitions):
    twice = "While the cook washed the pan the judge heard the witness was lying."
    table = pd.concat([pd.read_csv(STIMULI), pd.DataFrame({"sentence": [twice, *PAIRS[1]]})])
    table[["reading", "critical_position"]] = [["RR", 6]] + [[None, None]] * (len(table) - 1)
    stimuli, values = read_stimuli(table.reset_index(drop=True)), OWN | inhibitions
    p = lexpect.parse(table, fit=values)["p_reanalysis"].to_numpy()
    rows = np.arange(1, len(p), 3)
    words = stimuli.targets[np.column_stack([rows, rows - 1])]
    term = ReanalysisTerm(engine_for(), stimuli, bool(inhibitions))
    columns = term.table(words, np.ones(len(words)), {}).columns(values)
    np.testing.assert_allclose(columns, np.column_stack([p[rows], p[rows - 1]]), atol=1e-6)
    assert (columns > 0.3).sum() >= 3


def test_a_posterior_of_a_later_format_is_refused(monkeypatch, tmp_path):
    save_archive(tmp_path / "later", "posterior of reanalysis", 2, {}, {})
    monkeypatch.setattr(reanalysis_posterior, "DEFAULT_PATH", tmp_path / "later")
    with pytest.raises(lexpect.LexpectError, match="newer lexpect"):
        reanalysis_posterior._bundled.__wrapped__()


def test_parsing_loads_no_jax():
    code = f"import sys, lexpect; lexpect.parse({GARDEN_PATH!r}); print(*sys.modules)"
    assert "jax" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
def test_ordinary_sentences_are_near_zero(treebanks):
    words = lexpect.parse(list(ordinary_sentences(treebanks / "ud_ewt.conllu.xz"))[:500])
    assert words["p_reanalysis"].between(0, 1).all()
    assert words["p_reanalysis"].mean() < 0.004


def test_the_bundled_posterior_is_of_this_parser(human_data):
    """After a change to the parser: python -m benchmarks.accuracy_reanalysis --save"""
    words = lexpect.parse(lexpect.datasets.load("sap"))
    sums = words.groupby(["construction", "condition"])["reanalysis_ms"].sum().unstack() / 24
    assert sums["ambiguous"].tolist() == pytest.approx([375, 134, 336], abs=25)
    assert sums["unambiguous"].max() < 5
