"""Fits as users meet them: estimates, files, reports and comparisons."""

import json
import warnings
from pathlib import Path

import arviz_stats
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lexpect
from lexpect import LexpectError, LexpectNotice
from lexpect.inference.results.fits import load_fit, save_fit, set_settings
from lexpect.models.ice import ice_model

EXAMPLE = Path(__file__).parents[2] / "examples" / "simulated_trials.csv"
WEIGHT, SLOPE, NOISE = 0.3, -20.0, 5.0
HOSTILE = "<img src=x onerror=alert(1)> $a_b$"
pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")


@pytest.fixture(scope="module")
def trials():
    """Responses made from the output of `lexpect ice`, which shares no code with the sampler."""
    table, generator = pd.read_csv(EXAMPLE).drop(columns="rt"), np.random.default_rng(0)
    words = lexpect.ice(table, prior_weight=1 - WEIGHT, sample_size=WEIGHT)
    response = 400 + SLOPE * words["context_gain_bits"] + 3 * words["length"].astype(float)
    for unit, sd in (("subject", 30), ("item", 4)):
        response += generator.normal(0, sd, 24)[pd.factorize(table[unit])[0]]
    table[HOSTILE] = response + generator.normal(0, NOISE, len(table))
    table.loc[0, "position"] = 99
    return table


def fit_trials(trials, **options):
    units = {"item": "item", "subject": "subject"}
    return lexpect.fit(trials, response=HOSTILE, family="normal", **units | options)


@pytest.fixture(scope="module")
def saved(trials, tmp_path_factory):
    path = tmp_path_factory.mktemp("fit") / "fit.nc"
    with pytest.warns(LexpectNotice, match="Left out 1 of 576 rows"):
        fit_trials(trials, output=path, log_likelihood=True, warmup=300)
    return path


@pytest.fixture(scope="module")
def short_baseline(trials):
    with pytest.warns(LexpectNotice, match="Not converged.*--draws 1000"):
        return fit_trials(trials, gain=False, slopes=False, item=None, warmup=50, draws=40)


def report_json(fit, folder):
    lexpect.report(fit, output=folder / "report.json")
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def test_the_weight_and_the_effects_are_recovered_in_the_responses_units(saved):
    summary = lexpect.report(saved).set_index("parameter")
    truths = {"update_weight": WEIGHT, "effect[context_gain]": SLOPE, "effect[length]": 3}
    for name, truth in truths.items():
        assert abs(summary.loc[name, "mean"] - truth) < 3 * summary.loc[name, "sd"], name
    assert summary.loc["update_weight", "sd"] < 0.05
    assert summary.loc["effect[context_gain]", "unit"] == f"{HOSTILE} per bit"
    assert not {"prior_weight", "sample_size"} & set(summary.index)


def test_the_stored_log_likelihood_is_a_normal_density_around_ices_own_values(saved, trials):
    fit, rows = load_fit(saved), trials[1:]
    draw = fit["posterior"].to_dataset().isel(chain=1, draw=7)
    weight, sd = float(draw["update_weight"]), rows[HOSTILE].std(ddof=0)
    words = lexpect.ice(rows, prior_weight=1 - weight, sample_size=weight)
    columns = ["distinctiveness_bits", "log_frequency", "length", "context_gain_bits"]
    x = words[columns].to_numpy(float)
    mean = rows[HOSTILE].mean() + (x - x.mean(axis=0)) @ draw["effect"].values
    mean += sd * float(draw["intercept"])
    for unit in ("subject", "item"):
        own = draw.sel({unit: rows[unit].astype(str).to_numpy()})
        slopes = own[f"{unit}_slope"].values * stats.zscore(x[:, -1])
        mean += sd * (own[f"{unit}_intercept"].values + slopes)
    expected = stats.norm.logpdf(rows[HOSTILE], mean, sd * float(draw["sigma"]))
    assert fit["log_likelihood"]["response"].values[1, 7] == pytest.approx(expected, abs=5e-3)


def test_plain_arviz_opens_the_fit_and_agrees_on_diagnostics_and_loo(saved):
    with warnings.catch_warnings(action="ignore"):
        import arviz

        opened = arviz.from_netcdf(saved)
        loo, rhat = arviz.loo(opened), arviz.rhat(opened, var_names=["update_weight"])
    summary = lexpect.report(saved).set_index("parameter")
    assert summary.loc["update_weight", "r_hat"] == pytest.approx(float(rhat["update_weight"]))
    bare = load_fit(saved).drop_nodes("log_likelihood")
    table = lexpect.compare({"stored": saved, "recomputed": bare})
    assert table["elpd_loo"].tolist() == pytest.approx([loo.elpd, loo.elpd], abs=0.1)
    assert table["se"].tolist() == pytest.approx([loo.se, loo.se], rel=0.01)


def test_prior_sensitivity_is_arvizs_on_the_stated_priors(saved, tmp_path):
    fit, name = load_fit(saved), "subject_slope_sd"
    stated = stats.halfnorm(scale=0.25).logpdf(fit["posterior"][name])
    assert fit["log_prior"][name].values == pytest.approx(stated)
    with warnings.catch_warnings(action="ignore"):
        expected = arviz_stats.psense(fit, var_names=["intercept", name])
    found = {row["parameter"]: row["sensitivity"] for row in report_json(saved, tmp_path)["priors"]}
    for parameter, sensitivity in expected.items():
        assert found[parameter] == pytest.approx(float(sensitivity), rel=1e-3)
    assert found[name] < 0.02


def test_the_json_report_has_the_verdict_and_the_settings(saved, tmp_path):
    report = report_json(saved, tmp_path)
    headlines = [finding["headline"] for finding in report["verdict"]]
    assert headlines[:2] == ["Converged.", "The data identify update_weight."]
    assert headlines[2] == f"The slope of {HOSTILE} on context gain is negative."
    assert "length is positive" in report["verdict"][3]["detail"]
    assert "No misfit found." in headlines and "The priors matter." not in headlines
    for words in ("ICE (Incremental Construction", "found no misfit", "no parameter sensitive"):
        assert words in report["methods"]
    assert report["settings"]["left_out"] == {"the position is past the end of the sentence": 1}
    assert report["settings"]["seed"] == 0
    assert "575 observations" in report["methods"] and "NumPyro" in report["methods"]


def test_a_posterior_as_wide_as_the_prior_is_not_shown_as_an_estimate(saved, tmp_path):
    fit = load_fit(saved)
    draws = fit["prior"]["update_weight"].values.reshape(4, -1)
    fit["posterior"]["update_weight"].values[:] = draws
    with pytest.warns(LexpectNotice, match="do not identify update_weight"):
        report = report_json(fit, tmp_path)
    assert report["parameters"][0]["note"].startswith("not identified")
    assert "per SD" in report["verdict"][2]["detail"]


def test_a_short_run_is_not_converged_and_claims_nothing_else(short_baseline, tmp_path):
    report = report_json(short_baseline, tmp_path)
    assert not report["converged"]
    assert [finding["headline"] for finding in report["verdict"]] == ["Not converged."]


def test_the_page_loads_offline_and_keeps_users_text_as_text(saved, tmp_path, open_page):
    lexpect.report(saved, output=tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    assert page.inner_text("h1") == f"A fit of {HOSTILE}"
    assert page.inner_text("#verdict").startswith("Converged.")
    assert "past the end" in page.inner_text("#left-out")
    drawn = page.eval_on_selector_all(
        "img", "all => all.map(i => i.naturalWidth > 0 && i.closest('figure').id)"
    )
    names = (
        "effects spread prior_posterior sensitivity distribution predictive trace rank pair energy"
    )
    assert drawn == names.split()
    page.set_viewport_size({"width": 1280, "height": 720})
    hidden = page.eval_on_selector_all(
        ".wide", "all => all.map(e => e.scrollWidth - e.clientWidth)"
    )
    assert max(hidden) == 0


def test_draws_export_with_the_names_that_r_expects(saved, tmp_path):
    lexpect.report(saved, output=tmp_path / "draws.csv")
    draws = pd.read_csv(tmp_path / "draws.csv")
    assert list(draws.columns[:4]) == [".chain", ".iteration", ".draw", "update_weight"]
    slope = load_fit(saved)["posterior"]["effect"].sel(term="context_gain", chain=1)
    assert draws["effect[context_gain]"][draws[".chain"] == 2].to_numpy() == pytest.approx(slope)


def test_ice_takes_its_intervals_from_the_fit(saved):
    words = ["The", "nurse", "called", "the", "doctor"]
    found = lexpect.ice(" ".join(words), fit=saved).iloc[-1]
    draws = load_fit(saved)["posterior"]["update_weight"].values.ravel()
    at_each_draw = ice_model().read(words, np.array([0, 5]), draws).ice[:, -1]
    expected = np.quantile(at_each_draw, [0.025, 0.5, 0.975])
    bounds = found[["ice_bits_lower", "ice_bits", "ice_bits_upper"]].tolist()
    assert bounds == pytest.approx(expected, abs=0.1 * np.ptp(expected))


def test_compare_prefers_the_true_model_and_refuses_other_data(saved, short_baseline):
    with pytest.warns(LexpectNotice, match="baseline has not converged"):
        table = lexpect.compare({"baseline": short_baseline, "full": saved})
    assert table["fit"].tolist() == ["full", "baseline"]
    assert table["elpd_diff"][0] == 0 and table["elpd_diff"][1] < -5 * table["diff_se"][1]
    other = short_baseline.copy()
    set_settings(other, digest="another")
    other["observed_data"]["response"] = other["observed_data"]["response"] + 1
    with pytest.raises(LexpectError, match="different data"):
        lexpect.compare([saved, other])


def test_damaged_foreign_and_newer_files_get_one_line(saved, short_baseline, tmp_path):
    content = saved.read_bytes()
    middle = len(content) // 2
    flipped = content[:middle] + bytes(b ^ 255 for b in content[middle : middle + 9000])
    for bad in (b"", b"rt\n1\n", content[:middle], flipped + content[middle + 9000 :]):
        (tmp_path / "bad.nc").write_bytes(bad)
        with pytest.raises(LexpectError, match="damaged, or is not a lexpect fit"):
            lexpect.report(tmp_path / "bad.nc")
    newer = short_baseline.copy()
    newer.attrs["lexpect_format"] = 99
    save_fit(newer, tmp_path / "newer.nc")
    with pytest.raises(LexpectError, match="newer lexpect"):
        lexpect.report(tmp_path / "newer.nc")
    with pytest.raises(LexpectError, match="no context gain"):
        lexpect.ice("a cat", fit=short_baseline)
