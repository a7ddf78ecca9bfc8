"""Fits of the term `reanalysis` to simulated readers whose parameters are known."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect.analysis.fits.findings import Findings
from lexpect.inference.behaviour.predictions import Predictor
from lexpect.inference.behaviour.sentence_effects import sentence_effects

EXAMPLES = Path(__file__).parents[2] / "examples"
STIMULI = pd.read_csv(EXAMPLES / "garden_paths.csv")
TRUTH = {"threshold": 30.0, "threshold_spread": 0.8, "cost": 300.0}
INHIBITIONS = {"lexical": 0.05, "thematic": 0.5}
MODEL = {"formula": "rt ~ reanalysis + (1 | subject) + (1 | item)", "ice": False, "spillover": 1}
QUICK = {"chains": 2, "warmup": 200, "draws": 300, "target_accept": 0.9}

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")]


def readers(count, stimuli=STIMULI, **settings):
    """Each reads one version of each item. `p` is the share who reanalyse."""
    words = lexpect.parse(stimuli, fit=TRUTH, **settings)
    words["p"] = words.groupby("sentence")["p_reanalysis"].transform("sum")
    words["lag"] = words["position"] - words["critical_position"]
    words = words.query("0 <= lag <= 1")[[*stimuli.columns, "position", "p", "lag"]]
    trials = words.merge(pd.DataFrame({"subject": range(count)}), how="cross")
    trials = trials[
        ((trials["item"] + trials["subject"]) % 2 == 0) == (trials["condition"] == "control")
    ]
    generator = np.random.default_rng(0)
    by_subject, by_item = generator.normal(0, 40, count), generator.normal(0, 10, 25)
    return trials.assign(usual=400 + by_subject[trials["subject"]] + by_item[trials["item"]])


def shifted(trials, sd):
    noise = np.random.default_rng(1).normal(0, sd, len(trials))
    return trials.assign(
        rt=trials["usual"] + trials["p"] * np.where(trials["lag"], 180, 120) + noise
    )


def assert_recovered(fit, truth, within):
    for name, value in truth.items():
        lower, upper = np.quantile(fit["posterior"][name], [0.002, 0.998])
        assert lower < value < upper, name
        assert np.median(fit["posterior"][name]) == pytest.approx(value, rel=within), name


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("reanalysis") / "fit.nc"
    trials = shifted(readers(80), 40)
    return lexpect.fit(trials, **MODEL, family="normal", unit="ms", output=path), path, trials


def test_the_threshold_its_spread_and_the_cost_are_recovered(saved):
    fit = saved[0]
    assert_recovered(fit, TRUTH, within=0.25)
    effects = fit["posterior"]["effect"]
    np.testing.assert_allclose(effects.sum("term"), fit["posterior"]["cost"], rtol=1e-5)
    assert effects.median(("chain", "draw")).values == pytest.approx([120, 180], rel=0.08)


def test_the_report_sets_the_threshold_beside_the_papers(saved, tmp_path):
    lexpect.report(saved[1], output=tmp_path / "report.html", figures=tmp_path / "figures")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "The data identify threshold." in page and "5 is outside that interval" in page
    assert {"threshold.pdf", "items.pdf"} <= {p.name for p in (tmp_path / "figures").iterdir()}


def test_the_items_effects_are_the_differences_from_their_controls(saved):
    fit, _, trials = saved
    effects = sentence_effects(Predictor.of(fit))
    items = fit["posterior"]["item"].values[effects.index].astype(int)
    own = trials.assign(rt=trials["rt"] - trials["usual"])
    means = 2 * own.groupby(["item", "condition"])["rt"].mean().unstack()
    assert len(items) > 15
    np.testing.assert_allclose(
        effects["observed"], (means["ambiguous"] - means["control"])[items], atol=4
    )
    np.testing.assert_allclose(
        effects["predicted"], 300 * trials.groupby("item")["p"].max()[items], atol=15
    )


def test_parse_and_predict_use_a_saved_fit(saved, cli, tmp_path):
    sentence = "The waiter paid the wage was grateful for it."
    expected = lexpect.parse(sentence, fit=TRUTH)["reanalysis_ms"]
    assert cli("parse", sentence, "--fit", saved[1], "--draws", 10, "-o", "a.csv").returncode == 0
    words = pd.read_csv(tmp_path / "a.csv")
    np.testing.assert_allclose(words["reanalysis_ms"], expected, atol=15)
    assert (
        words["reanalysis_ms_low"][5] < words["reanalysis_ms"][5] < words["reanalysis_ms_high"][5]
    )
    rows = pd.DataFrame({"sentence": sentence, "position": [5, 6, 7]})
    before, *after = lexpect.predict(saved[1], rows, interval="mean")["predicted"]
    assert expected[5] > 50
    assert np.array(after) - before == pytest.approx(expected[5] * np.r_[0.4, 0.6], abs=15)


def test_inhibitions_are_recovered():
    trials = shifted(readers(80, inhibition=INHIBITIONS), 15)
    fit = lexpect.fit(trials, **MODEL, family="normal", inhibitions=True, **QUICK)
    truth = {f"{source}_inhibition": value for source, value in INHIBITIONS.items()}
    assert_recovered(fit, TRUTH | truth, within=0.3)


def test_a_threshold_that_every_item_is_far_past_is_not_identified(tmp_path):
    behind = lexpect.parse(STIMULI, by="sentence").groupby("item")["times_behind"].max()
    trials = shifted(readers(12, STIMULI[STIMULI["item"].isin(behind.nlargest(5).index)]), 60)
    norms = EXAMPLES / "norms.csv"
    fit = lexpect.fit(trials, **MODEL, family="normal", norms=norms, priors={"threshold_spread": 1})
    headlines = [finding.headline for finding in Findings(fit).verdict]
    assert "The data do not identify threshold." in headlines
    with pytest.raises(lexpect.LexpectError, match=r"made with --norms \(norms.csv\)"):
        lexpect.predict(fit, trials)
    assert lexpect.predict(fit, trials, norms=norms)["predicted"].corr(trials["rt"]) > 0.7
    with pytest.warns(lexpect.LexpectNotice, match="--norms"):
        assert lexpect.parse(STIMULI, fit=fit)["reanalysis_ms"].max() > 200


def test_slow_trials_are_recovered_and_beat_a_shift_of_every_trial():
    trials, generator = readers(100), np.random.default_rng(2)
    is_slow = generator.random(len(trials)) > 0.95 * (
        1 - trials["p"] * np.where(trials["lag"], 0.6, 0.3)
    )
    logs = np.where(
        is_slow, generator.normal(0.8, 0.25, len(trials)), generator.normal(0, 0.15, len(trials))
    )
    trials["rt"] = trials["usual"] * np.exp(logs)
    mixture = lexpect.fit(trials, **MODEL, family="lognormal-mixture", **QUICK)
    slower = trials["usual"].mean() * (np.exp(0.8 + 0.25**2 / 2) - np.exp(0.15**2 / 2))
    truth = {"reanalysis_ceiling": 0.3, "reanalysis_lag1_ceiling": 0.6, "slow_share": 0.05}
    assert_recovered(mixture, truth | {"threshold": 30, "cost": 0.95 * 0.9 * slower}, within=0.35)
    shift = lexpect.fit(trials, **MODEL, family="lognormal", **QUICK)
    assert lexpect.compare({"shift": shift, "mixture": mixture})["fit"][0] == "mixture"


@pytest.mark.parametrize("model", ["reanalysis", "lognormal-mixture"])
def test_calibration_ranks_are_uniform(model):
    table = lexpect.calibrate(model, simulations=30)
    assert {"threshold", "threshold_spread", "lexical_inhibition"} <= set(table["parameter"])
    assert table["uniform"].all()
