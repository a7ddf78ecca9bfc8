"""What `lexpect parse` shows in a terminal."""

import pandas as pd
import pytest

import lexpect
from lexpect.cli.options import print_table
from lexpect.cli.parse_columns import terminal_view

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
SENTENCES = [f"The tenant accepted {that}the offer was fair." for that in ("", "that ")]
DESIGN = pd.DataFrame({"item": "i07", "condition": ["bare", "[red]"], "sentence": SENTENCES})


@pytest.fixture
def shown(capsys, monkeypatch):
    def lines(table, by="word", ambiguity=None, width=120):
        monkeypatch.setenv("COLUMNS", str(width))
        frame = lexpect.parse(table, by=by, ambiguity=ambiguity)
        columns, layout = terminal_view(by, ambiguity)
        print_table(frame, columns(frame) if callable(columns) else columns, layout)
        return [line.rstrip() for line in capsys.readouterr().out.splitlines()]

    return lines


def test_words_have_the_ambiguity_at_hand_and_a_gap_between_sentences(shown):
    header, _, *rows = shown(DESIGN)
    assert header.split()[:3] == ["item", "condition", "word"]
    assert "np_s_p_s" in header and "p_rr" not in header
    assert [row.split()[2:3] for row in rows[6:9]] == [["fair."], [], ["The"]]
    assert "p_rr" in shown(DESIGN, ambiguity="MV/RR")[0]


@pytest.mark.parametrize("width", [80, 120])
def test_a_verdict_stands_unbroken_under_its_sentence_with_its_reason(shown, width):
    table = pd.concat([DESIGN, DESIGN[:1].assign(item="i08", sentence="The old man the boat.")])
    lines = shown(table, "sentence", width=width)
    assert max(map(len, lines)) <= width and ("final_reading" in lines[0] or width == 80)
    row = lines[lines.index(SENTENCES[1]) + 1].split()
    assert row[:6] == ["i07", "[red]", "False", "NP/S", "S", "that"]
    assert lines[-1].strip() in lexpect.parse(table, by="sentence")["note"].iloc[-1]


@pytest.mark.parametrize("by", ["region", "contrast", "effect"])
def test_designs_show_their_milliseconds(shown, by):
    assert "reanalysis_ms" in shown(DESIGN, by)[0]
