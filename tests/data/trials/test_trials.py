"""From a table of trials and a formula to a design, and the gain that the model computes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lexpect
from lexpect import LexpectError
from lexpect._trial_words import TrialWords
from lexpect.data.trials.request import Request
from lexpect.data.trials.trials import new_trials, prepare_trials
from lexpect.inference.behaviour.gain_table import gain_error, tabulate_gain
from lexpect.models.families import FAMILIES

EXAMPLE = Path(__file__).parents[3] / "examples" / "simulated_trials.csv"
pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")


@pytest.fixture
def table():
    return pd.read_csv(EXAMPLE).head(96)


def words_of(table, **options):
    unset = dict.fromkeys(("columns", "group", "space", "dimensions", "allow_gaps"))
    return TrialWords(unset | {"data": table, "preset": "default"} | options, ["rt"])


def prepared(table, group=None, notices=None, **request):
    source, request = words_of(table, group=group), Request(**{"response": "rt"} | request)
    notices = [] if notices is None else notices
    return prepare_trials(source.table, request, source.words, FAMILIES, notices)


def terms(trials):
    return [term.name for term in trials.structure.terms]


def varying(trials):
    return {each.factor: (each.names, each.blocks) for each in trials.structure.varying}


def column(trials, term):
    return trials.design.covariates[terms(trials).index(term)]


def test_rows_left_out_are_counted_with_their_reasons(table):
    table = table.astype({"rt": float})
    table.loc[[0, 1], "position"] = 40
    table.loc[2, "rt"], table.loc[3, "rt"], table.loc[4, "subject"] = np.nan, 0, None
    table.loc[5, ["sentence", "position"]] = "The baker sold a zqxjv", 5
    trials = prepared(table, subject="subject")
    assert trials.rows.kept().tolist() == list(range(6, 96))
    assert trials.response.tolist() == table["rt"][6:].tolist()
    left_out = trials.rows.counts()
    assert left_out.pop("the position is past the end of the sentence") == 2
    assert sorted(left_out.values()) == [1, 1, 1, 1]
    reasons = " ".join(left_out)
    for reason in ("'rt' is empty", "'rt' is not above 0", "'subject' is empty", "has no ICE"):
        assert reason in reasons


def test_the_baseline_has_the_same_rows_and_lacks_only_the_populations_gain(table):
    table.loc[5, ["sentence", "position"]] = "The baker sold a zqxjv", 5
    full, baseline = (prepared(table, item="item", gain=gain) for gain in (True, False))
    assert terms(baseline) == terms(full)[:-1] == ["distinctiveness", "log_frequency", "length"]
    assert varying(baseline) == varying(full) == {"item": (["Intercept", "context_gain"], (1, 1))}
    assert baseline.rows.counts() == full.rows.counts() != {}


def test_without_ice_no_text_is_needed_and_no_word_is_lost(table):
    table.loc[5, ["sentence", "position"]] = "The baker sold a zqxjv", 5
    bare = prepared(table[["rt", "condition"]], formula="condition", ice=False)
    assert (terms(bare), len(bare.response)) == (["condition[T.related]"], 96)
    assert len(prepared(table, formula="length", ice=False).response) == 96
    own = prepared(table.assign(context_gain=np.arange(96)), formula="context_gain", ice=False)
    assert column(own, "context_gain") == pytest.approx(stats.zscore(np.arange(96)))


def test_formulas_give_factors_transforms_and_interactions_with_the_gain(table):
    table["order"] = np.arange(96)
    trials = prepared(table, response=None, formula="rt ~ condition * context_gain + log(order)")
    *covariates, gain, interaction = terms(trials)
    assert covariates == ["distinctiveness", "condition[T.related]", "log(order)"]
    assert (gain, interaction) == ("context_gain", "condition[T.related]:context_gain")
    assert trials.rows.counts() == {"log(order) is undefined": 1}
    assert column(trials, "log(order)") == pytest.approx(stats.zscore(np.log(np.arange(1, 96))))
    moderator = trials.design.moderators[1] * trials.recipe.scaling[interaction][1]
    assert moderator == pytest.approx((table["condition"][1:] == "related").astype(float))


def test_spillover_takes_the_neighbours_values(table):
    trials = prepared(table, spillover=1, following=1)
    for suffix, offset in (("_lag1", -1), ("_next1", 1)):
        moved = lexpect.ice(table.assign(position=table["position"] + offset))
        for term, name in (("length", "length"), ("distinctiveness", "distinctiveness_bits")):
            assert column(trials, term + suffix) == pytest.approx(stats.zscore(moved[name]))
    assert terms(trials)[-3:] == ["context_gain", "context_gain_lag1", "context_gain_next1"]
    words = trials.words["context_gain"]
    assert (words - words[:, :1] == [0, -1, 1]).all()


def test_a_users_column_can_be_lagged_in_running_text():
    text = "old sailors told long stories about ships storms and distant islands at night"
    one = pd.DataFrame({"word": text.split(), "surprisal": np.arange(13.0) ** 2})
    table = pd.concat([one.assign(reader=name) for name in "ab"]).assign(rt=np.arange(300, 326))
    trials = prepared(table, "reader", formula="surprisal_lag1")
    assert trials.rows.counts() == {"'surprisal_lag1' is empty": 2}
    expected = stats.zscore(np.tile(np.arange(12.0) ** 2, 2))
    assert column(trials, "surprisal_lag1") == pytest.approx(expected)


@pytest.mark.parametrize(
    "how", [{"subject": "who", "formula": "rt_lag1"}, {"formula": "rt_lag1 + (1 | who)"}]
)
def test_a_lagged_time_is_the_readers_own(how):
    words = ["old", "sailors", "told", "long", "stories", "about", "ships"]
    table = pd.DataFrame({"who": np.repeat(list("abc"), 7), "word": words * 3})
    table = table.assign(position=np.tile(np.arange(7), 3), rt=np.arange(21.0) ** 2 + 300)
    table.loc[9, "rt"] = np.nan
    table["before"] = table.groupby("who")["rt"].shift()
    table = table.sample(frac=1, random_state=0)
    trials = prepared(table, ice=False, **how)
    assert column(trials, "rt_lag1") == pytest.approx(stats.zscore(table.dropna()["before"]))
    with pytest.raises(LexpectError, match="Cannot tell whose value 'rt_lag1' is"):
        prepared(table, ice=False, formula="rt_lag1")


def test_a_lag_stays_with_the_reader_where_no_word_has_two():
    words = [f"{first}{rest}" for first in "bcdfg" for rest in ("an", "ot", "ig", "un")]
    table = pd.DataFrame({"who": np.repeat(list("abab"), 5), "word": words, "position": range(20)})
    table["rt"] = np.arange(20.0) ** 2 + 300
    trials = prepared(table, subject="who", ice=False, formula="rt_lag1")
    before = table["rt"].shift()[table["position"] % 5 > 0]
    assert column(trials, "rt_lag1") == pytest.approx(stats.zscore(before))


def test_the_end_of_a_sentence_is_a_column():
    words = [
        "Dr.",
        "Lee",
        "left",
        "the",
        "U.S.",
        "Army.",
        "She",
        "ran!",
        "Then",
        "we",
        "all",
        "slept",
    ]
    table = pd.DataFrame({"word": words, "rt": np.arange(300, 312)})
    flag = column(prepared(table, formula="sentence_final", ice=False), "sentence_final")
    assert table["word"][flag > 0].tolist() == ["Army.", "ran!", "slept"]


def test_the_shorthand_gives_slopes_to_the_factors_that_vary_within_the_unit(table):
    table["age"] = np.where(table["subject"] < "s03", "young", "old")
    table["side"], table["order"] = np.tile([0.5, 0.5, -0.5], 32), np.arange(96)
    units = {"item": "item", "subject": "subject"}
    found = varying(prepared(table, formula="condition + age + side + order", **units))
    related, gain = "condition[T.related]", "context_gain"
    assert found["subject"] == (["Intercept", related, "side", gain], (3, 1))
    assert found["item"] == (["Intercept", related, "age[T.young]", gain], (3, 1))
    assert varying(prepared(table, formula="condition", slopes=False, **units))["item"][1] == (1,)
    assert varying(prepared(table, item="sentence")) == {"item": (["Intercept"], (1,))}
    once = prepared(table[:48], formula="condition", item="item", ice=False)
    assert varying(once) == {"item": (["Intercept"], (1,))}  # one row a condition


def test_bars_replace_the_shorthand_and_may_be_uncorrelated_nested_or_many(table):
    table["half"] = table["item"] % 2
    formula = "(condition || subject) + (1 | half / item) + (0 + condition | sentence)"
    assert varying(prepared(table, formula=formula, subject="subject", ice=False)) == {
        "subject": (["Intercept", "condition[T.related]"], (1, 1)),
        "half": (["Intercept"], (1,)),
        "half_item": (["Intercept"], (1,)),
        "sentence": (["condition[neutral]", "condition[related]"], (2,)),
    }


def test_a_term_that_follows_from_the_others_is_dropped_with_a_notice(table):
    notices = []
    trials = prepared(table, notices=notices, formula="item + I(2 * item + 1)", ice=False)
    assert terms(trials) == ["item"] and "follows from the other terms" in notices[0]


def test_labels_are_normalised_and_look_alikes_are_named(table):
    table["block"], notices = ["caf\u00e9", "cafe\u0301", "tea", "Tea."] * 24, []
    trials = prepared(table, formula="block", notices=notices)
    assert terms(trials)[1:-1] == ["block[T.tea]", "block[T.Tea.]"]
    assert notices[0].startswith("In 'block', 'tea' and 'Tea.' count as different.")


@pytest.mark.slow
def test_the_columns_of_parse_serve_as_covariates(table):
    parsed = lexpect.parse(table)
    trials = prepared(parsed, formula="surprisal_bits + length")
    assert column(trials, "surprisal_bits") == pytest.approx(stats.zscore(parsed["surprisal_bits"]))


@pytest.mark.parametrize(
    ("name", "change", "asked", "expected"),
    [
        ("rt", lambda rt: rt, None, ("lognormal", True)),
        ("logRT", lambda rt: rt, None, ("lognormal", True)),
        ("login_time", lambda rt: rt / 1000, None, ("lognormal", True)),
        ("y", np.log, None, ("normal", False)),
        ("y", np.log10, None, ("normal", False)),
        ("rt_log_s", lambda rt: np.log(rt / 100), None, ("normal", False)),
        ("z", stats.zscore, None, ("normal", False)),
        ("rt", lambda rt: rt, "student-t", ("student-t", True)),
        ("lrt", np.log, "student-t", ("student-t", False)),
        ("n400", stats.zscore, "student-t", ("student-t", False)),
        ("correct", lambda rt: rt > 350, None, ("bernoulli", False)),
        ("correct", lambda rt: np.where(rt > 350, "TRUE", "FALSE"), None, ("bernoulli", False)),
    ],
)
def test_the_family_follows_the_values(table, name, change, asked, expected):
    table[name] = change(table["rt"])
    assert (
        prepared(table, response=name, family=asked, formula="1", ice=False).structure[:2]
        == expected
    )


def test_a_log_before_the_tilde_is_the_lognormal_family(table):
    trials = prepared(table, response=None, formula="log(rt) ~ condition", family="normal")
    assert trials.structure.family == "lognormal"
    assert trials.response.tolist() == table["rt"].tolist()


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_gain_inside_the_model_is_that_of_the_ice_command(table, preset):
    source, rows = words_of(table[:30], preset=preset), np.ones(30)
    gain = source.term("context_gain").table(
        source.words.at(0)[:, None], rows, {"update_weight": rows / 2}
    )
    for weight in (0.01, 0.3, 0.95):
        shown = lexpect.ice(table[:30], preset=preset, prior_weight=1 - weight, sample_size=weight)
        bits, values = shown["context_gain_bits"], {"update_weight": np.array(weight)}
        found = gain.columns(values)[:, 0] * gain.units(values)
        assert found == pytest.approx(bits - bits.mean(), abs=1e-3 * bits.std())


def test_the_gain_table_interpolates_and_its_check_notices_a_wrong_one():
    def gains(weights):
        return np.log2(1 + weights[:, None, None] * np.array([[-0.9], [0.5], [30], [400]]))

    counts, weights = np.array([1, 1, 2, 1]), np.array([1e-4, 0.013, 0.21, 0.77])
    table = tabulate_gain(gains, counts, weights)
    exact = stats.zscore(np.repeat(gains(weights), counts, axis=1), axis=1)
    found = table.columns({"update_weight": weights})
    assert np.repeat(found, counts, 1) == pytest.approx(exact, abs=1e-3)
    assert gain_error(table, gains, counts, weights) < 1e-3
    assert gain_error(table._replace(first=table.first + 1), gains, counts, weights) > 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"response": None}, "--response"),
        ({"response": "RT_ms"}, "Its columns are: subject, item"),
        ({"response": "condition"}, "'related' is not a number"),
        ({"family": "gamma"}, "no family 'gamma'"),
        ({"family": "bernoulli"}, "needs 0 or 1"),
        ({"formula": "rt ~ 1|subject"}, "in brackets"),
        ({"formula": "(1|subject) + (length|subject)"}, "Intercept varies twice"),
        ({"formula": "sqrt(rt) ~ length"}, "a column or its log"),
        ({"response": None, "formula": "-rt ~ length"}, "a column or its log"),
        ({"formula": "log(condition)"}, "needs numbers"),
        ({"formula": "relevel(condition, 'high')"}, "not among the levels neutral, related"),
        ({"formula": "s(length)"}, r"there is no s\(\)"),
        ({"ice": False}, "give a --formula"),
        ({"priors": {"update_weight": 1}}, "cannot be 1"),
        ({"priors": {"length": 0.1}}, "cannot be fixed"),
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
        (lambda table: table.drop(columns="position"), "needs a column 'position'"),
        (lambda table: table.assign(position=2), "gain never varies"),
    ],
)
def test_tables_that_cannot_be_fitted_say_why(table, change, message):
    with pytest.raises(LexpectError, match=message):
        prepared(change(table))


def test_a_users_own_context_gain_is_not_replaced_in_silence(table):
    with pytest.raises(LexpectError, match="has its own 'context_gain'"):
        prepared(table.assign(context_gain=1.0), formula="condition * context_gain")


def test_a_dot_is_not_taken_for_the_nameless_column_of_rs_row_numbers(table):
    with pytest.raises(LexpectError, match=r"needs a column '\.'"):
        prepared(table.assign(**{"": range(len(table))}), formula="rt ~ .")


@pytest.mark.parametrize("fitted_as_text", [True, False])
def test_new_rows_are_coded_alike_as_a_file_and_as_a_frame(table, fitted_as_text):
    typed = table.assign(seen=table["rt"] % 2 == 0)
    text = typed.assign(seen=np.where(typed["seen"], "TRUE", "FALSE"))
    text["item"] = [f"{item}.0" for item in typed["item"]]
    first, second = (text, typed) if fitted_as_text else (typed, text)
    fitted = prepared(first, formula="seen + (1 | item)", ice=False)
    source = words_of(second)
    new = new_trials(source.table, source.words, fitted.structure, fitted.recipe, fitted.labels)
    assert new.labels == {"item": [str(item) for item in table["item"].unique()]}
    assert new.design.covariates[0] == pytest.approx(stats.zscore(1.0 * typed["seen"]))


@pytest.mark.parametrize(
    ("levels", "said"), [(["a"], "kind has one level"), (["a", "b", "."], "'.' counts as a level")]
)
def test_a_factor_with_one_level_or_with_eyelinks_missing_mark_is_named(table, levels, said):
    notices, table = [], table.assign(kind=np.resize(levels, len(table)))
    prepared(table, notices=notices, formula="kind + position", ice=False)
    assert [said in notice for notice in notices] == [True]
