"""Files saved by released versions still open, and answer as they did.

format_1/ was made by commit 450946b from toy text and examples/simulated_trials.csv. Its
answers.json is this file's output under that commit. Neither is ever made again.
"""

import json
from pathlib import Path

import pandas as pd
import pytest

import lexpect

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
FOLDER = Path(__file__).parent / "format_1"
SPACE, LEXICON = FOLDER / "tiny.space", FOLDER / "tiny.lexicon"
TEXT_FIT, FIT, BASELINE = (FOLDER / f"{name}.nc" for name in ("text", "behaviour", "baseline"))
TEXT = "The nurses cured the has-been patient and it's 1,000 dogs we'd boiled"
ICE = ["ice_bits", "distinctiveness_bits", "log_frequency", "lemma"]


def estimates(fit, parameters):
    table = lexpect.report(fit).set_index("parameter")
    return table.loc[parameters, ["mean", "sd"]]


QUESTIONS = {
    "space: ice": lambda: lexpect.ice(TEXT, space=SPACE)[ICE],
    "space: ice as in the paper": lambda: lexpect.ice(TEXT, space=SPACE, preset="paper")[ICE],
    "space: similarity": lambda: lexpect.space.similarity(
        "nurses", ["doctor", "kettle"], space=SPACE, preset="paper"
    )[["similarity"]],
    "space: associates": lambda: lexpect.space.associates("dog", space=SPACE, number=4)[
        ["associate", "log_odds_ratio", "count"]
    ],
    "lexicon: verb": lambda: (
        lexpect.lexicon.show("chew", lexicon=LEXICON)
        .set_index("name")
        .loc[["transitive", "intransitive", "chewed: passive"], ["count", "probability"]]
    ),
    "lexicon: roles": lambda: lexpect.lexicon.roles("chew", ["dog", "bone"], lexicon=LEXICON)[
        ["p_agent"]
    ],
    "lexicon: parse": lambda: lexpect.parse("The dog chewed the bone.", lexicon=LEXICON)[
        ["p_mv"]
    ].round(2),
    "text fit: report": lambda: estimates(
        TEXT_FIT, ["prior_weight", "sample_size", "update_weight"]
    ),
    "behaviour fit: report": lambda: estimates(FIT, ["update_weight", "effect[context_gain]"]),
    "behaviour fit: compare": lambda: lexpect.compare({"gain": FIT, "none": BASELINE})[
        ["fit", "observations", "elpd_loo"]
    ].round(0),
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_stored_file_answers_as_it_did(question):
    expected = pd.DataFrame(json.loads((FOLDER / "answers.json").read_text("utf-8"))[question])
    found = pd.DataFrame(QUESTIONS[question]().to_dict("list"))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-6)


@pytest.mark.parametrize("fit", [TEXT_FIT, FIT], ids=lambda fit: fit.stem)
def test_a_stored_fit_gives_its_page_and_its_weight_to_ice(fit, tmp_path):
    table = lexpect.report(fit, output=tmp_path / "report.html").set_index("parameter")
    assert (tmp_path / "report.html").read_text("utf-8").count("<img") >= 3
    weight = table.loc["update_weight", "mean"]
    fitted = lexpect.ice("doctor nurse", fit=fit).iloc[-1]
    fixed = lexpect.ice(
        "doctor nurse",
        prior_weight=1 - weight,
        sample_size=weight,
        dimensions=2000 if fit == TEXT_FIT else None,
    ).iloc[-1]
    assert fitted["ice_bits_lower"] < fixed["ice_bits"] < fitted["ice_bits_upper"]


if __name__ == "__main__":
    print(json.dumps({name: ask().to_dict("list") for name, ask in QUESTIONS.items()}))
