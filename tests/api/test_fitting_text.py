"""Fits of text as users meet them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect.inference.results.fits import load_fit, settings_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "simulated_trials.csv"
pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")


def report_json(fit, folder):
    lexpect.report(fit, output=folder / "report.json")
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def test_the_command_fits_a_users_text_by_group(cli, tmp_path):
    sentences = pd.read_csv(EXAMPLE)["sentence"].unique()
    for name, part in zip(("one", "two"), np.split(sentences, 2), strict=True):
        documents = (" ".join(document) for document in np.split(part, 3))
        (tmp_path / f"{name}.txt").write_text("\n\n".join(documents))
    done = cli(
        *("fit", "--text", "one.txt", "two.txt", "--by-group", "--preset", "paper", "--seed", 3),
        *("--prior", "update_weight=Beta(2, 20)", "-o", "text.nc", "--report", "text.json"),
        *("--chains", 2, "--warmup", 150, "--draws", 150, "--target-accept", 0.9),
    )
    assert done.returncode == 0, done.stderr
    names = [line.split(",")[0] for line in done.stdout.splitlines()]
    assert names[:4] == ["parameter", "prior_weight", "sample_size", "update_weight"]
    assert "group_update_weight[two]" in names
    fit = load_fit(tmp_path / "text.nc")
    assert fit["posterior"].sizes["document"] == 6
    assert (settings_of(fit)["seed"], settings_of(fit)["dimensions"]) == (3, 500)
    assert float(fit["prior"]["update_weight"].mean()) == pytest.approx(2 / 22, abs=0.005)
    assert "Beta(2, 20)" in json.loads((tmp_path / "text.json").read_text())["methods"]
    assert lexpect.compare({"a": fit, "b": fit})["observations"].tolist() == [6, 6]


@pytest.mark.slow
def test_the_bundled_text_converges_and_draws_its_figures(tmp_path):
    fit = lexpect.fit()
    found = report_json(fit, tmp_path)["convergence"]
    assert fit["posterior"].sizes["chain"] == 4
    assert found["r_hat"] < 1.01 and found["ess_bulk"] > 400 and found["divergences"] == 0
    lexpect.report(fit, figures=tmp_path / "figures")
    assert (tmp_path / "figures" / "spread.pdf").read_bytes().startswith(b"%PDF")
