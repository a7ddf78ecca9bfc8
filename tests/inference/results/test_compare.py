"""Leaving out whole units, against the exact normal density of one unit given the others."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lexpect
from lexpect import LexpectError, LexpectNotice
from lexpect.inference.results.fits import load_fit, pooled, set_settings
from lexpect.inference.results.left_out_units import LeftOutUnits

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
FORMULA = "x + (1 + x | person) + (1 | story) + (1 | part)"


@pytest.fixture(scope="module")
def trials():
    """People are crossed with stories, and each story has two parts."""
    generator = np.random.default_rng(0)
    table = pd.DataFrame(np.indices((10, 16)).reshape(2, -1).T, columns=["person", "part"])
    table = table.assign(story=table["part"] // 2, x=generator.normal(size=len(table)))
    table["y"] = table["x"] * generator.normal(1, 0.5, 10)[table["person"]]
    for factor in ("person", "story", "part"):
        table["y"] += generator.normal(size=16)[table[factor]]
    return table.assign(y=table["y"] + generator.normal(0, 0.5, len(table)))


def fit_to(table):
    options = {"family": "normal", "ice": False, "chains": 2, "warmup": 200, "draws": 200}
    return lexpect.fit(table, response="y", formula=FORMULA, **options)


@pytest.fixture(scope="module")
def fit(trials):
    return fit_to(trials)


def exact(fit, trials, draw, scored, given, known=()):
    """From the draws in lme4's units, by dense algebra. `known` factors are not integrated out."""
    value = {name: pooled(x)[draw] for name, x in fit["posterior"].data_vars.items()}
    mean = value["coefficient_intercept"] + value["coefficient"][0] * trials["x"].to_numpy()
    covariance = value["residual_sd"] ** 2 * np.eye(len(trials))
    for factor in ("person", "story", "part"):
        sd, level = value[f"{factor}_coefficient_sd"], trials[factor].to_numpy()
        if factor in known:
            places = pd.Index(fit["posterior"][factor].values.astype(int)).get_indexer(level)
            mean = mean + ~scored * trials["y"].std(ddof=0) * value[f"{factor}_intercept"][places]
        z = np.column_stack([np.ones(len(trials)), trials["x"]])[:, : len(sd)] * sd
        r = value["person_correlation"][0]
        shared = z @ np.array([[1, r], [r, 1]])[: len(sd), : len(sd)] @ z.T
        is_free = scored if factor in known else np.ones(len(trials), bool)
        covariance += shared * (level == level[:, None]) * np.outer(is_free, is_free)

    def density(rows):
        normal = stats.multivariate_normal(mean[rows], covariance[np.ix_(rows, rows)])
        return normal.logpdf(trials["y"][rows])

    return density(scored | given) - density(given)


def test_a_storys_density_has_its_own_and_its_parts_terms_integrated_out(fit, trials):
    is_scored = np.arange(len(trials)) % 7 > 0
    units = LeftOutUnits(fit, trials["story"].to_numpy()).log_densities(is_scored)
    for story, (members, whole, scored) in enumerate(units):
        inside = (trials["story"] == story).to_numpy()
        assert members.tolist() == np.flatnonzero(inside).tolist()
        for draw in (3, 250):
            expected = [
                exact(fit, trials, draw, rows, ~inside, known=("story", "part"))
                for rows in (inside, inside & is_scored)
            ]
            assert [whole[draw], scored[draw]] == pytest.approx(expected, abs=1e-3)


def test_comparing_by_story_is_near_the_answer_with_every_term_integrated_out(fit, trials):
    expected = 0
    for story in range(8):
        inside = (trials["story"] == story).to_numpy()
        densities = np.array([exact(fit, trials, d, inside, ~inside) for d in range(0, 400, 4)])
        expected += np.log(stats.hmean(np.exp(densities)))
    by_story = lexpect.compare({"a": fit, "b": fit}, by="story").iloc[0]
    by_trial = lexpect.compare({"a": fit, "b": fit}).iloc[0]
    assert by_story["observations"] == 8
    assert by_story["elpd_loo"] == pytest.approx(expected, abs=2)
    assert by_story["elpd_loo"] < by_trial["elpd_loo"] - 10


@pytest.mark.parametrize("by", [None, "person"])
def test_fits_that_kept_different_rows_are_scored_on_those_they_share(fit, trials, by):
    fewer = fit.isel(trial=slice(7, None))
    set_settings(fewer, digest="fewer")
    with pytest.warns(LexpectNotice, match=r"153 rows that every fit has.*7 of all and 0 of fewer"):
        table = lexpect.compare({"all": fit, "fewer": fewer}, by=by).set_index("fit")
    assert table["observations"].tolist() == [10 if by else 153] * 2
    assert table["elpd_diff"].min() == pytest.approx(0, abs=2 if by else 1e-3)


def test_an_unknown_column_and_too_few_shared_rows_are_refused(fit):
    with pytest.raises(LexpectError, match=r"no column 'item' that groups its trials.*story"):
        lexpect.compare({"a": fit, "b": fit}, by="item")
    few = load_fit(fit).isel(trial=slice(60))
    set_settings(few, digest="few")
    with pytest.raises(LexpectError, match="different data"):
        lexpect.compare([fit, few])
