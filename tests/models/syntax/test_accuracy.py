"""Floors under the published-data figures of docs/garden-path-accuracy.md."""

import numpy as np
import pytest

import lexpect
from benchmarks import accuracy_garden_paths as accuracy

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")


@pytest.mark.parametrize(("suite", "least"), [("mvrr", 27), ("npz_ambig", 23), ("npz_obj", 24)])
def test_syntaxgym(human_data, suite, least):
    assert accuracy.suite_passes(suite).sum() >= least


def test_sap_effects_and_final_readings(human_data):
    items = accuracy.sap_items()
    effects = items.groupby("construction")["effect"].mean()
    assert (items["effect"] > 0).mean() >= 0.9
    assert min(effects["MVRR"], effects["NPZ"]) > 1.5 * effects["NPS"]
    assert items["leads_two_on"].mean() >= 0.85


def test_published_garden_paths_end_on_the_right_reading(human_data):
    items = accuracy.published_endings(human_data)
    right = (items["at_end"] > 0.5).groupby(items["ambiguity"]).mean()
    assert right["MV/RR"] >= 0.9 and right["NP/S"] >= 0.9 and right["NP/Z"] >= 0.9


def test_verdicts_find_saps_disambiguating_words(human_data):
    verdicts = accuracy.sap_verdicts().set_index("condition")
    assert verdicts.loc["ambiguous", "found_word"].mean() >= 0.9
    assert not verdicts.loc["unambiguous", "garden_path"].any()


def test_every_filler_word_has_a_surprisal(human_data):
    table = lexpect.parse(human_data / "sap" / "items_filler.csv")
    assert len(table) > 500 and np.isfinite(table["surprisal_bits"]).all()


def test_thematic_fit_follows_ratings(human_data):
    assert accuracy.pado_correlation()[0] >= 0.5


@pytest.mark.slow
def test_readings_win_about_as_often_as_predicted(treebanks):
    table = accuracy.calibration(treebanks)
    assert len(table) == 3 and ((table["won"] - table["expected"]).abs() < 2.5 * table["sd"]).all()


@pytest.mark.slow
def test_ordinary_sentences_end_as_main_clauses(treebanks):
    endings = accuracy.ordinary_endings(treebanks)
    assert (endings["p_mv"] > 0.5).mean() >= 0.95 and (endings["p_rr"] > 0.5).mean() <= 0.02
