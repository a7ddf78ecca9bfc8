"""The report of a fit that lacks a term: what it says, and how the page prints and shrinks."""

import json
import shutil
import subprocess
import warnings

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect import LexpectNotice
from lexpect.analysis.fits.findings import Findings
from lexpect.inference.results.fits import load_fit

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
LEVEL = "a long name for a condition, with a comma and NP/Z in it"


@pytest.fixture(scope="module")
def trials():
    """Last words have a low x and a low N400, which reverses the sign of x's slope."""
    generator = np.random.default_rng(0)
    words = pd.DataFrame({"token": range(600)}).eval("position = token % 6 + 1")
    words["sentence"] = [f"Reader {n // 6} saw the old house." for n in range(600)]
    is_last = words["position"] == 6
    words["x"] = generator.normal(size=600) - 3 * is_last
    words["n400"] = -0.3 * words["x"] - 5 * is_last + generator.normal(0, 0.5, 600)
    table = words.merge(pd.Series(range(8), name="subject"), how="cross")
    table["condition"] = generator.choice(["a", LEVEL], len(table))
    return table.assign(n400=table["n400"] + generator.normal(size=len(table)))


def fit_to(trials, terms, **options):
    formula = f"{terms} + condition + (1 | token)"
    return lexpect.fit(trials, response="n400", formula=formula, ice=False, chains=2, **options)


@pytest.fixture(scope="module")
def lacking(trials, tmp_path_factory):
    path = tmp_path_factory.mktemp("fit") / "fit.nc"
    with pytest.warns(LexpectNotice, match="gross misfit"):
        fit_to(trials, "x", output=path, report=path.with_suffix(".html"), unit="µV")
    return path


def test_a_missing_term_shows_although_each_word_has_an_intercept(lacking):
    findings = Findings(load_fit(lacking))
    converged, misfit, slopes = findings.verdict[:3]
    assert (converged.tone, misfit.tone) == ("good", "bad")
    assert "sentence_final may be biased, even in sign" in misfit.detail
    assert "mean residual by condition" not in findings.misses
    assert "x is positive" in slopes.detail and "µV per unit" in slopes.detail


def test_with_the_term_the_sign_is_right_and_no_misfit_is_found(trials, tmp_path):
    lexpect.report(fit_to(trials, "x + sentence_final"), output=tmp_path / "r.json", unit="mV")
    verdict = {f["topic"]: f for f in json.loads((tmp_path / "r.json").read_text())["verdict"]}
    assert verdict["misfit"]["headline"] == "No misfit found."
    assert "x is negative" in verdict["slopes"]["detail"] and "mV" in verdict["slopes"]["detail"]


def test_the_figure_marks_the_checks_that_the_verdict_names(lacking):
    from lexpect.analysis.fits.plots import checks_plot

    findings, outside = Findings(load_fit(lacking)), set()
    for axes in checks_plot(findings.checked).axes:
        bars, points = axes.collections
        ends, heights = np.array(bars.get_segments())[:, :, 1], points.get_offsets()[:, 1]
        if ((heights < ends[:, 0]) | (heights > ends[:, 1])).any():
            outside.add(f"{axes.get_ylabel()} by {axes.get_xlabel()}".replace("\n", " "))
    assert outside == {name for name in findings.misses if " by " in name} != set()


def test_gross_misfit_stands_out_and_the_methods_own_up_to_it(lacking, open_page):
    page = open_page(lacking.with_suffix(".html"))
    edges = page.eval_on_selector_all(".verdict", "all => all.map(p => p.clientLeft)")
    assert edges[1] > 2 * max(edges[0], *edges[2:])
    assert "showed misfit" in page.inner_text("#methods")
    assert "ICE" not in page.inner_text("body")


def test_a_phone_scrolls_tables_and_figures_but_not_the_page(lacking, open_page):
    page = open_page(lacking.with_suffix(".html"))
    page.set_viewport_size({"width": 360, "height": 700})
    page.click("summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert min(page.evaluate("[...document.images].map(image => image.width)")) >= 600
    assert page.is_visible("#scrolling")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_the_printed_page_has_every_cell_of_every_table(lacking, open_page, tmp_path):
    page = open_page(lacking.with_suffix(".html"))
    cells = page.eval_on_selector_all("td, th", "all => all.map(cell => cell.textContent)")
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    printed = subprocess.check_output(["pdftotext", "-raw", tmp_path / "page.pdf", "-"])
    text = "".join(
        printed.decode().replace("ﬀ", "ff").replace("ﬃ", "ffi").replace("ﬁ", "fi").split()
    )
    assert "sigma" in cells
    assert [cell for cell in cells if "".join(cell.split()) not in text] == []


def test_r_reads_each_slope_as_one_place_of_a_vector(lacking, tmp_path):
    lexpect.report(lacking, output=tmp_path / "draws.csv")
    assert not any("," in name for name in pd.read_csv(tmp_path / "draws.csv"))
    has = ["Rscript", "-e", "library(posterior)"]
    if not shutil.which("Rscript") or subprocess.run(has, capture_output=True).returncode:
        pytest.skip("needs R's posterior package")
    code = 'e <- as_draws_rvars(read.csv("draws.csv", check.names = FALSE))$effect; cat(mean(e))'
    means = subprocess.check_output([*has, "-e", code], cwd=tmp_path).split()
    expected = load_fit(lacking)["posterior"]["effect"].mean(["chain", "draw"])
    assert list(map(float, means)) == pytest.approx(expected.values, rel=1e-4)


def test_arvizs_predictive_and_loo_pit_plots_work_on_the_saved_file(lacking):
    import arviz_plots
    import xarray as xr
    from matplotlib import pyplot

    fit = xr.open_datatree(lacking).load().isel(trial=slice(300))
    assert fit["posterior_predictive"].sizes["draw"] < fit["posterior"].sizes["draw"]
    for plot in (arviz_plots.plot_ppc_dist, arviz_plots.plot_loo_pit):
        with warnings.catch_warnings(action="ignore"):
            figure = plot(fit, backend="matplotlib").viz["figure"].item()
        assert np.isfinite(figure.axes[0].lines[0].get_ydata()).all()
        pyplot.close(figure)
