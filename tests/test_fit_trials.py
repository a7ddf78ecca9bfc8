"""From a table of trials and a formula to a design, and the gain that the model computes."""

from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lexpect
from lexpect import LexpectError
from lexpect.data.shapes import SHAPE_COLUMNS, stimuli_of
from lexpect.data.tables import read_table
from lexpect.data.trials import Request
from lexpect.inference.behaviour_fit import trials_of
from lexpect.inference.exact_models import contexts_of
from lexpect.inference.gain_table import gain_error, tabulate_gain
from lexpect.models.ice import ice_model
from lexpect.models.priors import parse_prior

EXAMPLE = Path(__file__).parents[1] / "examples" / "simulated_trials.csv"
pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")


@pytest.fixture
def table():
    return pd.read_csv(EXAMPLE).head(96)


def stimuli(table, group=None):
    return stimuli_of(read_table(table, SHAPE_COLUMNS), group)


def prepared(table, group=None, **request):
    return trials_of(ice_model(), stimuli(table, group), Request(**{"response": "rt"} | request))


def column(trials, term):
    return trials.design.covariates[:, trials.structure.terms.index(term)]


def test_rows_left_out_are_counted_with_their_reasons(table):
    table = table.astype({"rt": float})
    table.loc[[0, 1], "position"] = 40
    table.loc[2, "rt"], table.loc[3, "rt"], table.loc[4, "subject"] = np.nan, 0, None
    table.loc[5, ["sentence", "position"]] = "The baker sold a zqxjv", 5
    trials = prepared(table, subject="subject")
    assert trials.rows.tolist() == list(range(6, 96))
    assert trials.response.tolist() == table["rt"][6:].tolist()
    assert trials.left_out.pop("the position is past the end of the sentence") == 2
    assert sorted(trials.left_out.values()) == [1, 1, 1, 1]
    reasons = " ".join(trials.left_out)
    for reason in ("'rt' is empty", "'rt' is not above 0", "'subject' is empty", "has no ICE"):
        assert reason in reasons


def test_the_baseline_is_fitted_to_the_same_rows(table):
    table.loc[5, ["sentence", "position"]] = "The baker sold a zqxjv", 5
    baseline = prepared(table, gain=False)
    assert baseline.structure.terms == ("distinctiveness", "log_frequency", "length")
    assert baseline.rows.tolist() == prepared(table).rows.tolist()


def test_formulas_give_factors_transforms_and_interactions_with_the_gain(table):
    table["order"] = np.arange(96)
    trials = prepared(table, response=None, formula="rt ~ condition * context_gain + log(order)")
    *covariates, gain, interaction = trials.structure.terms
    assert covariates == ["distinctiveness", "condition[T.related]", "log(order)"]
    assert (gain, interaction) == ("context_gain", "condition[T.related]:context_gain")
    assert trials.left_out == {"log(order) is undefined": 1}
    assert column(trials, "log(order)") == pytest.approx(stats.zscore(np.log(np.arange(1, 96))))
    moderator = trials.design.moderators[trials.design.cells, 1] * trials.term_units[-1]
    assert moderator == pytest.approx((table["condition"][1:] == "related").astype(float))


def test_spillover_takes_the_neighbours_values(table):
    trials = prepared(table, spillover=1, following=1)
    for suffix, offset in (("_lag1", -1), ("_next1", 1)):
        moved = lexpect.ice(table.assign(position=table["position"] + offset))
        for term, name in (("length", "length"), ("distinctiveness", "distinctiveness_bits")):
            assert column(trials, term + suffix) == pytest.approx(stats.zscore(moved[name]))
    assert trials.structure.terms[-3:] == (
        "context_gain",
        "context_gain_lag1",
        "context_gain_next1",
    )
    assert (trials.gain_words - trials.gain_words[:, :1] == [0, -1, 1]).all()


def test_a_users_column_can_be_lagged_in_running_text():
    text = "old sailors told long stories about ships storms and distant islands at night"
    one = pd.DataFrame({"word": text.split(), "surprisal": np.arange(13.0) ** 2})
    table = pd.concat([one.assign(reader=name) for name in "ab"]).assign(rt=np.arange(300, 326))
    trials = prepared(table, "reader", formula="surprisal_lag1")
    assert trials.left_out == {"'surprisal_lag1' is empty": 2}
    expected = stats.zscore(np.tile(np.arange(12.0) ** 2, 2))
    assert column(trials, "surprisal_lag1") == pytest.approx(expected)


def test_slopes_need_the_gain_to_vary_within_the_unit(table):
    crossed = prepared(table, item="item", subject="subject").structure
    assert crossed[2:] == (24, 4, True, True)
    by_sentence = prepared(table, item="sentence")
    assert by_sentence.structure[2:] == (48, 0, False, False)
    assert "no item slopes" in by_sentence.notices[0]


def test_labels_are_normalised_and_look_alikes_are_named(table):
    table["block"] = ["caf\u00e9", "cafe\u0301", "tea", "Tea."] * 24
    trials = prepared(table, formula="block")
    assert trials.structure.terms[1:-1] == ("block[T.café]", "block[T.tea]")
    assert trials.notices[0].startswith("In 'block', 'tea' and 'Tea.' count as different.")


@pytest.mark.slow
def test_the_columns_of_parse_serve_as_covariates(table):
    parsed = lexpect.parse(table)
    trials = prepared(parsed, formula="surprisal_bits + length")
    assert column(trials, "surprisal_bits") == pytest.approx(stats.zscore(parsed["surprisal_bits"]))


def test_rs_power_is_a_power_and_a_quoted_caret_stays(table):
    table = table.assign(trial=np.arange(96), **{"x^2": np.arange(96) % 7})
    trials = prepared(table, formula="I(trial^2) + `x^2` + as.factor(condition)")
    assert np.corrcoef(column(trials, "I(trial ** 2)"), table["trial"] ** 2)[0, 1] > 1 - 1e-9
    assert "x^2" in trials.structure.terms


def test_a_logged_response_is_not_logged_again(table):
    trials = prepared(table.assign(logRT=np.log(table["rt"])), response="logRT")
    assert trials.structure.family == "normal"
    assert prepared(table.assign(logRT=table["rt"]), response="logRT").structure.family != "normal"


def test_negative_responses_get_the_normal_family(table):
    assert prepared(table).structure.family == "lognormal"
    assert prepared(table.assign(rt=stats.zscore(table["rt"]))).structure.family == "normal"


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_gain_inside_the_model_is_that_of_the_ice_command(preset):
    sentences = ["The zqxjv doctor and the nurse bought ice-cream for a patient", "Cats chase mice"]
    words = stimuli(pd.DataFrame({"sentence": sentences}))
    for weight in (0.01, 0.3, 0.95):
        shown = lexpect.ice(sentences, preset=preset, prior_weight=1 - weight, sample_size=weight)
        expected = shown["context_gain_bits"].dropna()
        contexts = contexts_of(ice_model(preset=preset), words, expected.index.to_numpy()[:, None])
        with jax.enable_x64(True):
            found = np.asarray(jax.jit(contexts.gain)(weight))
        assert found[:, 0] == pytest.approx(expected.to_numpy(), abs=1e-5)


def test_the_gain_table_interpolates_and_its_check_notices_a_wrong_one():
    def gains(weights):
        return np.log2(1 + weights[:, None, None] * np.array([[-0.9], [0.5], [30], [400]]))

    counts, weights = np.array([1, 1, 2, 1]), np.array([1e-4, 0.013, 0.21, 0.77])
    table = tabulate_gain(gains, counts, weights)
    exact = stats.zscore(np.repeat(gains(weights), counts, axis=1), axis=1)
    assert np.repeat(table.at(table.gain, weights), counts, 1) == pytest.approx(exact, abs=1e-3)
    assert gain_error(table, gains, counts, weights) < 1e-3
    assert gain_error(table._replace(first=table.first + 1), gains, counts, weights) > 0.01


@pytest.mark.parametrize(
    ("text", "values", "reference"),
    [
        ("normal(1, 2)", "real", stats.norm(1, 2)),
        ("student_t(3, 0, 2)", "real", stats.t(3, 0, 2)),
        ("Gamma(2, 4)", "positive", stats.gamma(2, scale=0.25)),
        ("LogNormal(-1, .5)", "positive", stats.lognorm(0.5, scale=np.exp(-1))),
        (" Beta( 2,10 ) ", "unit", stats.beta(2, 10)),
    ],
)
def test_priors_are_read_as_written(text, values, reference):
    found = jax.jit(parse_prior("x", text, values).log_prob)(0.3)
    assert float(found) == pytest.approx(reference.logpdf(0.3), abs=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"response": None}, "--response"),
        ({"response": "RT_ms"}, "Its columns are: subject, item"),
        ({"response": "condition"}, "'related' is not a number"),
        ({"family": "gamma"}, "no family 'gamma'"),
        ({"formula": "rt ~ (1|subject)"}, "use --subject"),
        ({"formula": "log(rt) ~ length"}, "lognormal family"),
        ({"formula": "cloze"}, "needs a column 'cloze'"),
        ({"formula": "length +* ("}, "Cannot use the formula"),
        ({"formula": "log(context_gain)"}, "not linear"),
        ({"formula": "0 + condition"}, "with an intercept"),
        ({"formula": "context_gain", "gain": False}, "--no-gain"),
        ({"priors": {"prior_weight": "LogNormal(7, 1)"}}, "no parameter 'prior_weight'"),
        ({"priors": {"update_weight": "Normal(0, 1)"}}, "Use one of LogitNormal"),
        ({"priors": {"sigma": "HalfNormal(-1)"}}, "scale cannot be -1"),
        ({"priors": {"update_weight": "Uniform(0, 2)"}}, "low < high"),
        ({"chains": 0}, "chains must be a whole number"),
        ({"text": "story.txt"}, "leave out --data"),
        ({"output": "fit.csv"}, "end its name in .nc"),
        ({"report": "report.pdf"}, "use .html or .json"),
        ({"data": None}, "give it as --data"),
        ({"data": None, "response": None, "words": 10**9}, "words must be a whole number"),
    ],
)
def test_bad_requests_are_refused_before_sampling(table, options, message):
    with pytest.raises(LexpectError, match=message):
        lexpect.fit(**{"data": table, "response": "rt"} | options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.head(5), "5 usable rows are too few"),
        (lambda table: table.assign(rt=400), "same value"),
        (lambda table: table.assign(rt=table["rt"] > 350), "no family for accuracy"),
        (lambda table: table.drop(columns="position"), "needs a column 'position'"),
        (lambda table: table.assign(position=2), "gain never varies"),
    ],
)
def test_tables_that_cannot_be_fitted_say_why(table, change, message):
    with pytest.raises(LexpectError, match=message):
        prepared(change(table))
