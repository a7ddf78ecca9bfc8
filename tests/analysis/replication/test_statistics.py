import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.anova import AnovaRM

from benchmarks.accuracy_peers import compared, pearson, region_sums
from lexpect.analysis.intervals import bootstrap_interval, difference_interval, mean_interval
from lexpect.analysis.replication.statistics import anova

SEEDS = st.integers(0, 1000)


@given(SEEDS, st.integers(2, 4))
def test_one_group_equals_the_repeated_measures_anova(seed, conditions):
    scores = np.random.default_rng(seed).normal(size=(7, conditions))
    long = pd.DataFrame(scores).reset_index().melt("index")
    expected = AnovaRM(long, "value", "index", ["variable"]).fit().anova_table.iloc[0]
    test = anova(scores)["within"]
    assert [test.f, test.df, test.df_error, test.p] == pytest.approx(expected.tolist())


@given(SEEDS)
def test_equal_groups_equal_the_textbook_sums_of_squares(seed):
    scores = np.random.default_rng(seed).normal(size=(3, 5, 4))  # groups, items, conditions
    grand, items = scores.mean(), scores.mean(axis=2, keepdims=True)
    groups, conditions = scores.mean((1, 2), keepdims=True), scores.mean((0, 1), keepdims=True)
    cells = scores.mean(axis=1, keepdims=True)

    def mean_square(deviations, df):
        return np.sum(np.broadcast_to(deviations, scores.shape) ** 2) / df

    between, within = (
        mean_square(items - groups, 12),
        mean_square(scores - items - cells + groups, 36),
    )
    expected = {
        "between": (mean_square(groups - grand, 2) / between, 2, 12, between),
        "within": (mean_square(conditions - grand, 3) / within, 3, 36, within),
        "interaction": (
            mean_square(cells - groups - conditions + grand, 6) / within,
            6,
            36,
            within,
        ),
    }
    for name, test in anova(scores.reshape(15, 4), np.repeat(list("abc"), 5)).items():
        assert test[:4] == pytest.approx(expected.pop(name))
    assert not expected


def test_unequal_groups_have_the_papers_degrees_of_freedom():
    scores = np.random.default_rng(0).normal(size=(96, 2))
    sizes = [16, 11, 17, 20, 18, 14]
    tests = anova(scores, np.repeat(range(6), sizes))
    assert [test[1:3] for test in tests.values()] == [(1, 90), (5, 90), (5, 90)]
    differences = np.split(scores[:, 0] - scores[:, 1], np.cumsum(sizes)[:-1])
    assert tests["interaction"].f == pytest.approx(stats.f_oneway(*differences).statistic)


def test_intervals_agree_with_scipy():
    first, second = np.random.default_rng(1).normal(size=(2, 400))
    expected = tuple(stats.ttest_1samp(first, 0).confidence_interval())
    assert mean_interval(first)[1:] == pytest.approx(expected)
    assert bootstrap_interval(np.mean, first, seed=0)[1:] == pytest.approx(expected, abs=0.01)
    value, low, high = difference_interval(first + 3, second)
    assert value == pytest.approx((low + high) / 2) and low < 3.1 and high > 2.9


def test_predictors_are_compared_on_the_same_resampled_clusters():
    people, noise = np.random.default_rng(2).normal(size=(2, 100))
    scores = pd.DataFrame({"ours": people + noise, "twin": people + noise})
    results = compared(scores, people, range(100), pearson, "ours")
    assert results["twin"][1] == (0, 0, 0)
    assert results["ours"][0].value == pytest.approx(stats.pearsonr(people, people + noise)[0])
    # Copies of a row within a cluster are no further evidence.
    copied = scores.loc[scores.index.repeat(3), ["ours"]]
    again = compared(copied, people.repeat(3), copied.index, pearson, "ours")
    assert again["ours"][0] == pytest.approx(results["ours"][0])


def test_a_comma_region_goes_with_the_word_before_it():
    regions = ["While we", "ate", ",", "", "the soup", "cooled ."]
    assert region_sums(regions, [1, 2, 4, 8, 16, 32]) == [3, 4, 0, 0, 24, 32]


def test_power_is_the_share_of_smaller_studies_that_find_the_effect():
    generator = np.random.default_rng(0)
    large = anova(generator.normal([0, 0.5], 1, (40_000, 2)))["within"]
    small = generator.normal([0, 0.5], 1, (4000, 20, 2))
    found = stats.ttest_rel(small[..., 0], small[..., 1], axis=1).pvalue < 0.05
    assert large.power(19, 0.05) == pytest.approx(found.mean(), abs=0.03)
