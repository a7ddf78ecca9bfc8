"""Mixed models as users meet them: estimates beside lme4, predictions, and the NumPyro model."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import numpy as np
import numpyro.distributions as dist
import pandas as pd
import pytest
from numpyro.infer import Predictive
from scipy import stats

import lexpect
from benchmarks.accuracy_fitting import beside_lme4
from lexpect import LexpectError, LexpectNotice
from lexpect.inference.results.fits import load_fit, settings_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "simulated_trials.csv"
FORMULA = "log(rt) ~ kind + scale(x) + (1 + kind | reader) + (1 | word)"
pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")


def simulated(seed):
    generator = np.random.default_rng(seed)
    reader, word = np.divmod(np.arange(60 * 30), 30)
    hard, x = (reader + word) % 2, generator.normal(5, 2, len(word))
    own = generator.multivariate_normal([0, 0], [[0.09, 0.027], [0.027, 0.0225]], 60)[reader]
    logs = 6 + own[:, 0] + (0.1 + own[:, 1]) * hard + 0.02 * x + generator.normal(0, 0.1, 30)[word]
    columns = {"reader": reader + 100 * seed, "word": [f"w{seed}.{k}" for k in word], "x": x}
    times = generator.lognormal(logs, 0.2)
    return pd.DataFrame(columns | {"kind": np.where(hard, "hard", "easy"), "rt": times})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two fits made at once, in threads."""
    folder = tmp_path_factory.mktemp("fits")
    simulated(0).to_csv(folder / "trials.csv", index=False)
    priors = {"update_weight": 0.3, "sigma": dist.LogNormal(0.0, 1.0)}
    jobs = {
        "mixed": {"data": folder / "trials.csv", "formula": FORMULA, "ice": False},
        "gain": {"data": EXAMPLE, "response": "rt", "formula": "1", "priors": priors},
    }
    with ThreadPoolExecutor(2) as threads:
        options = [job | {"output": folder / f"{name}.nc"} for name, job in jobs.items()]
        list(threads.map(lambda job: lexpect.fit(**job, warmup=200, draws=400), options))
    return folder


def test_estimates_and_standard_errors_are_lme4s(folder):
    if not shutil.which("Rscript") or subprocess.call(["Rscript", "-e", "library(lme4)"]):
        pytest.skip("R's lme4 is not installed")
    both = beside_lme4(simulated(0), FORMULA, folder / "mixed.nc")
    assert len(both) == 8 and ((both["median"] - both["lme4"]).abs() < 0.6 * both["sd"]).all()
    assert (both["sd"] / both["se"]).dropna().between(0.9, 1.15).all()


def test_a_fit_keeps_the_files_name_and_thinned_predictions(folder):
    fit = load_fit(folder / "mixed.nc")
    assert settings_of(fit)["source"] == "trials.csv"
    assert str(folder).encode() not in (folder / "mixed.nc").read_bytes()
    simulated_times = fit["posterior_predictive"]["response"]
    assert simulated_times.shape == fit["log_likelihood"]["response"].shape == (4, 200, 1800)
    assert float(simulated_times.mean()) == pytest.approx(simulated(0)["rt"].mean(), rel=0.01)


def test_the_log_prior_is_of_the_priors_as_stated(folder):
    fit = load_fit(folder / "gain.nc")
    expected = stats.lognorm(1).logpdf(fit["posterior"]["sigma"])
    assert fit["log_prior"]["sigma"].values == pytest.approx(expected)
    assert "update_weight" not in fit["posterior"]
    assert settings_of(fit)["fixed"] == {"update_weight": 0.3}


def test_predictions_use_the_fits_scaling(folder):
    path, rows = folder / "mixed.nc", simulated(0)[:4]
    before, after = (lexpect.predict(path, rows.assign(x=rows["x"] + k)) for k in (0, 10))
    slope = lexpect.report(path).set_index("parameter")["median"]["coefficient[scale(x)]"]
    expected = np.exp(10 * slope / simulated(0)["x"].std())
    assert (after["predicted"] / before["predicted"]).tolist() == pytest.approx(
        [expected] * 4, rel=0.005
    )
    assert lexpect.predict(path, rows[3:])["predicted"].item() == pytest.approx(
        before["predicted"][3]
    )


def test_intervals_cover_known_and_new_readers_and_words(folder):
    def inside(table):
        return table["rt"].between(table["predicted_lower"], table["predicted_upper"]).mean()

    def width(table):
        return np.log(table["predicted_upper"] / table["predicted_lower"]).mean()

    known = lexpect.predict(folder / "mixed.nc", simulated(0)[::3])
    with pytest.warns(LexpectNotice, match="never saw 60 of the levels of reader"):
        new = lexpect.predict(folder / "mixed.nc", simulated(1)[::3])
    assert (inside(known), inside(new)) == pytest.approx((0.95, 0.95), abs=0.04)
    means = lexpect.predict(folder / "mixed.nc", simulated(0)[::3], interval="mean")
    assert width(new) > 1.5 * width(known) > 4 * width(means)


def test_a_row_that_cannot_be_predicted_says_why_and_a_new_condition_is_refused(folder):
    rows = simulated(0)[:2].drop(columns=["rt", "reader"])
    found = lexpect.predict(folder / "mixed.nc", rows.assign(x=[np.nan, 3]))
    assert found["predicted"].isna().tolist() == [True, False]
    assert found["note"].tolist() == ["'x' is empty", ""]
    with pytest.raises(LexpectError, match="never saw 'odd' in kind"):
        lexpect.predict(folder / "mixed.nc", rows.assign(kind="odd"))


def test_the_gain_of_new_sentences_is_predicted_in_the_fits_bits(folder, cli):
    rows = pd.DataFrame({"context": ["The nurse called the", "The cloud"], "target": "doctor"})
    rows.to_csv(folder / "new.csv", index=False)
    assert (
        cli(
            "predict", folder / "gain.nc", "-f", folder / "new.csv", "-o", folder / "out.csv"
        ).returncode
        == 0
    )
    gains = lexpect.ice(rows, prior_weight=0.7, sample_size=0.3)["context_gain_bits"]
    slope = float(
        load_fit(folder / "gain.nc")["posterior"]["coefficient"].sel(term="context_gain").mean()
    )
    logs = np.log(pd.read_csv(folder / "out.csv")["predicted"])
    assert logs[0] - logs[1] == pytest.approx(slope * (gains[0] - gains[1]), rel=0.01)


def test_numpyros_predictive_on_new_rows_agrees_with_predict(folder):
    fit, rows = load_fit(folder / "mixed.nc"), simulated(0)[:5].assign(x=15.0)
    draws = {name: x.values[0] for name, x in fit["posterior"].data_vars.items()}
    simulate = Predictive(lexpect.numpyro_model(rows, fit=fit), draws)
    mu = jax.jit(lambda key: simulate(key, observed=False))(jax.random.key(0))["mu"]
    expected = np.exp(mu + draws["residual_sd"][:, None] ** 2 / 2).mean(axis=0)
    assert lexpect.predict(fit, rows)["predicted"].to_numpy() == pytest.approx(expected, rel=0.01)
    with pytest.raises(LexpectError, match="no draws for some readers"):
        lexpect.numpyro_model(simulated(1), fit=fit)


def test_a_fits_draws_are_refused_by_a_model_that_scaled_other_rows(folder):
    posterior = load_fit(folder / "mixed.nc")["posterior"]
    draws = {name: x.values[0, :2] for name, x in posterior.data_vars.items()}

    def simulate(rows):
        model = Predictive(lexpect.numpyro_model(rows, formula=FORMULA, ice=False), draws)
        return np.array(model(jax.random.key(0), observed=False)["response"])

    assert simulate(simulated(0)).shape == (2, 1800)
    with pytest.raises(Exception, match="scaled on other rows"):
        simulate(simulated(0).assign(rt=lambda rows: rows["rt"] + 100))


def test_without_jax_fit_says_so_in_a_line_and_a_saved_fit_still_predicts(folder):
    def run(*arguments):
        program = "import sys; sys.modules['jax'] = None; from lexpect.cli.main import run; run()"
        command = [sys.executable, "-c", program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    refused = run("fit", "--data", EXAMPLE, "--response", "rt")
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1
    assert refused.stderr.startswith("Error: Fitting needs JAX")
    assert run("predict", folder / "gain.nc", "--file", EXAMPLE).stdout.count("\n") == 577
