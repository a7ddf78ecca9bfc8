"""A sentence's rows do not depend on what else is in the table, or on how the table is cut up."""

import inspect

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect.inference.reading import passages
from lexpect.parsing import parse_in_parts

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
SENTENCES = [
    "The tenant accepted the offer was fair.",
    "The judge said the case was closed.",
    "",
    "While Anna cooked the rice blorfed. Nobody ate it.",
    "The tenant accepted the offer was fair.",
]


@pytest.mark.parametrize("prune", [False, True])
def test_neighbours_with_a_verb_in_the_same_place_stay_apart(prune):
    together = lexpect.parse(SENTENCES[:2], prune=prune).query("sentence_id == 2")
    alone = lexpect.parse(SENTENCES[1], prune=prune).assign(sentence_id=2)
    pd.testing.assert_frame_equal(together.reset_index(drop=True), alone.reset_index(drop=True))


def tables():
    words = " ".join(SENTENCES).split()
    yield pd.DataFrame({"sentence": SENTENCES})
    yield pd.DataFrame({"sentence": SENTENCES * 2, "position": [1, 7, 1, 9, 3, 7, 2, 2, 12, 4]})
    yield pd.DataFrame({"context": SENTENCES, "target": ["It", "fell. He ran", "So", "", "No"]})
    running = pd.DataFrame({"word": words, "position": range(1, len(words) + 1)})
    yield running
    yield pd.concat([running, running]).sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.mark.parametrize("table", list(tables()))
def test_the_parts_make_up_the_whole(table, monkeypatch):
    whole = lexpect.parse(table)
    monkeypatch.setattr(passages, "_BATCH_WORDS", 3)
    options = {name: p.default for name, p in inspect.signature(lexpect.parse).parameters.items()}
    parts = list(parse_in_parts(options | {"sentences": table, "settings": {}}, rows_a_part=4))
    assert len(parts) > 1 and max(map(len, parts)) == 4
    pd.testing.assert_frame_equal(pd.concat(parts, ignore_index=True), whole, check_dtype=False)


def test_the_notice_names_the_unknown_word_of_a_region():
    with pytest.warns(lexpect.LexpectNotice, match="spelling: blorfed$"):
        lexpect.parse(pd.DataFrame({"context": ["The"], "target": "man blorfed it"}))


def test_the_reader_gives_no_position_to_a_mark_or_a_label():
    text, reader = "1. The horse | raced/ past", lexpect.Reader()
    rows = pd.DataFrame([reader.read(word) for word in text.split()])
    whole = lexpect.parse(text)
    assert rows["surprisal_bits"].sum() == pytest.approx(whole["surprisal_bits"].sum())
    assert rows["p_rr"][3] == rows["p_rr"][2]
    assert reader.table()["word"].tolist() == whole["word"].tolist()
    np.testing.assert_allclose(reader.table()["p_rr"], whole["p_rr"])


def test_the_command_gives_the_same_table_from_several_batches(cli, tmp_path):
    sentences = [f"The {number} tenants accepted the offer was fair." for number in range(2, 600)]
    (tmp_path / "many.txt").write_text("\n".join(sentences))
    assert cli("parse", "--file", "many.txt", "-o", "command.csv").returncode == 0
    lexpect.parse(file=tmp_path / "many.txt", output=tmp_path / "python.csv")
    assert (tmp_path / "command.csv").read_bytes() == (tmp_path / "python.csv").read_bytes()
