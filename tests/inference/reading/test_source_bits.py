"""The split of a ratio by source."""

from itertools import permutations

import numpy as np
import pandas as pd
from pgmpy.inference import VariableElimination

import lexpect

SOURCES = ("syntactic", "lexical", "thematic")


def test_the_disambiguating_word_counts_for_syntax_and_for_the_right_reading():
    table = lexpect.parse("The tenant handed the keys disappeared.").set_index("word")
    last, verb = table.loc["disappeared."], table.loc["handed"]
    assert last["mv_rr_syntactic_bits"] < 0 and last["mv_rr_syntactic_change_bits"] < -5
    assert last["mv_rr_lexical_bits"] == verb["mv_rr_lexical_change_bits"] != 0
    assert verb["mv_rr_thematic_change_bits"] > 0


def test_changes_sum_to_the_ratios_change_over_words_and_over_regions():
    words = ["The", "man", "who", "left", "said", "the", "plan", "failed.", "She", "knew", "it."]
    cells = ["The man", "who left said", "the", "plan failed.", "She knew", "it."]
    for each in (words, cells):
        table = lexpect.parse(pd.DataFrame({"word": each}), inhibition={"lexical": 0.01}, leak=1e-6)
        sentence = table["word"].str.startswith("She").cumsum()
        for key in ("mv_rr", "np_s"):
            changes = sum(table[f"{key}_{source}_change_bits"] for source in SOURCES)
            totals = changes.groupby(sentence).cumsum()
            np.testing.assert_allclose(totals, table[f"{key}_log2_ratio"], atol=1e-9)


def test_sources_that_change_together_get_their_mean_over_all_orders():
    words = "The evidence examined"
    network = lexpect.network(words)

    def bits(heard):
        muted = network.copy()
        for cpd in muted.get_cpds():
            kind = cpd.variable.partition("_")[0]
            if kind in {"Words", "Lexical", "Thematic"} - set(heard):
                cpd.values[0], cpd.values[1] = 0, 1
        first, second, _ = (
            VariableElimination(muted).query(["Reading"], {"Supported": "yes"}).values
        )
        return np.log2(first / second)

    row, orders = (
        lexpect.parse(words).iloc[-1],
        list(permutations(["Words", "Lexical", "Thematic"])),
    )
    for kind in ("Lexical", "Thematic"):
        gains = [bits(o[: o.index(kind) + 1]) - bits(o[: o.index(kind)]) for o in orders]
        np.testing.assert_allclose(row[f"mv_rr_{kind.lower()}_bits"], np.mean(gains), atol=1e-9)
