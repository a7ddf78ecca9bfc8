"""Formulas against R's own model.matrix, and as trees that read back."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexpect import LexpectError
from lexpect.data.trials.expressions import parse_expression
from lexpect.data.trials.factors import factor_of
from lexpect.data.trials.formulas import parse_formula
from lexpect.data.trials.functions import Evaluator
from lexpect.data.trials.model_matrix import ModelMatrix

GENERATOR = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "kind": GENERATOR.choice(["low", "mid", "top"], 40),
        "prime": GENERATOR.choice(["neutral", "related"], 40),
        "word.len": GENERATOR.integers(2, 12, 40),
        "freq": GENERATOR.integers(1, 900_000, 40),
        "block": GENERATOR.choice([2, 10, 1], 40),
        "word age": GENERATOR.normal(size=40),
        "seen": GENERATOR.choice(["TRUE", "FALSE"], 40),
    }
)
FORMULAS = [
    "kind * prime * word.len",
    "(kind + prime + freq)^2 - kind:freq",
    "kind / word.len + prime %in% kind",
    "word.len + kind:prime",
    "relevel(factor(kind), ref='mid') + scale(word.len) + sqrt(word.len)",
    "I(freq^4) + log(freq, 2) + log10(freq) + log(freq, base = 3) + I(-word.len^2)",
    "ifelse(kind == 'mid' & word.len > 4, 0.5, -.5) + ifelse(seen == TRUE, 'b', 'a') + seen",
    "poly(word.len, 3) + poly(`word age`, 2, raw = TRUE) + bs(freq, df = 5)",
    "factor(block) + as.factor(word.len > 5) + I(kind %in% c('low', 'top')) + I(freq %% 7)",
    "C(factor(kind), contr.sum) * C(factor(block), contr.helmert)",
    "C(factor(kind), contr.poly) + C(factor(block), contr.treatment, base = 2)",
    "factor(kind, levels = c('top', 'low', 'mid')) + as.numeric(factor(kind)):prime",
    "scale(freq, scale = FALSE) + I(word.len - mean(word.len)) + pmin(freq, 1e5) + I(!seen)",
    "scale(freq, center = T, scale = F) + scale(word.len, 1, 1) + poly(block, 2, raw = T)",
    "scale(log(freq), center = FALSE) + round(`word age`, 1) + I(block != 2 | word.len <= 3)",
]


def columns_of(formula, table=TABLE, learnt=None):
    variables = {
        name: x.to_numpy(float) if x.dtype.kind in "if" else factor_of(x.to_numpy(object))
        for name, x in table.items()
    }
    matrix = ModelMatrix(Evaluator(variables, {} if learnt is None else learnt), len(table), ())
    columns = matrix.columns(parse_formula(formula).terms, np.arange(len(table)))
    return pd.DataFrame({column.name: column.values for column in columns})


@pytest.fixture(scope="module")
def from_r():
    if shutil.which("Rscript") is None:
        pytest.skip("Rscript is not on PATH")
    program = (
        'library(splines); d <- read.csv(file("stdin"), check.names = FALSE); '
        "for (f in commandArgs(TRUE)) "
        '{ write.csv(model.matrix(as.formula(paste("~", f)), d), row.names = FALSE); cat("@") }'
    )
    command = ["Rscript", "-e", program, *FORMULAS]
    printed = subprocess.check_output(command, input=TABLE.to_csv(index=False), text=True)
    matrices = (pd.read_csv(io.StringIO(part)).iloc[:, 1:] for part in printed.split("@"))
    return dict(zip(FORMULAS, matrices, strict=False))


@pytest.mark.parametrize("formula", FORMULAS)
def test_the_columns_are_those_of_r(formula, from_r):
    assert columns_of(formula).to_numpy() == pytest.approx(from_r[formula].to_numpy(float))


@pytest.mark.parametrize("formula", FORMULAS)
def test_new_rows_get_the_columns_that_they_had_among_the_fitted_ones(formula):
    learnt = {}
    fitted = columns_of(formula, learnt=learnt)
    again = columns_of(str(parse_formula(formula)), TABLE[7:9], learnt)
    pd.testing.assert_frame_equal(again, fitted[7:9].reset_index(drop=True))


def test_levels_sort_as_in_r_whatever_their_case():
    levels = ["a_1", "a1", "control", "été", "etude", "related", "Related", "Zebra"]
    assert factor_of(np.array(levels[::-1], object)).levels == levels
    assert factor_of(np.array([10.0, 2.0, 0.5])).levels == ["0.5", "2", "10"]


def test_names_say_the_coding_and_have_no_commas():
    found = columns_of("kind + C(prime, contr.sum) + poly(freq, 2) + I(freq^2) + `word age`")
    assert list(found) == [
        *("kind[T.mid]", "kind[T.top]", "C(prime; contr.sum)[S.neutral]"),
        *("poly(freq; 2)[1]", "poly(freq; 2)[2]", "I(freq ** 2)", "word age"),
    ]


def test_bars_are_read_as_lme4_reads_them():
    formula = parse_formula("a + (a * b || subject) + (0 + a | item) + (1 | list / `my set`)")
    assert list(map(str, formula.bars)) == [
        "(1 + a + b + a:b || subject)",
        "(0 + a | item)",
        "(1 | list)",
        "(1 | list:`my set`)",
    ]


@pytest.mark.parametrize(
    "formula", ["__import__('os')", "open('x', 'w')", "freq.__class__()", "I(lambda: 1)", "a[0]"]
)
def test_a_formula_is_not_run_as_code(formula):
    with pytest.raises((ValueError, LexpectError), match=r"there is no|Cannot use"):
        columns_of(formula.replace("lambda: 1", "lambda x: 1"))


@given(
    st.recursive(
        st.sampled_from(["1", "2", "3.5"]),
        lambda inner: st.one_of(
            st.tuples(inner, st.sampled_from(["+", "-", "*"]), inner).map(" ".join),
            inner.map("({})".format),
            inner.map("(-({})^2)".format),
        ),
        max_leaves=8,
    )
)
def test_arithmetic_has_the_usual_precedence_and_reads_back(text):
    tree = parse_expression(text)
    assert parse_expression(str(tree)) == tree
    assert Evaluator({}, {})(tree) == pytest.approx(eval(text.replace("^", "**")))
