"""Tables as people save them, the four shapes, and safe output."""

import gzip
import io
import os

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from lexpect import LexpectError
from lexpect.data import limits
from lexpect.data.files.atomic import atomic_path
from lexpect.data.files.tables import read_table
from lexpect.data.files.writing import write_parts, write_table
from lexpect.data.stimuli.shapes import read_stimuli

CLEAN = "id,prime,target,rt\n007,café,null,512.5\n008,NA,true,NA\n"
SAVED = {
    "excel_utf8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": CLEAN.encode("cp1252"),
    "unicode_text": CLEAN.replace(",", "\t").encode("utf-16"),
    "european": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "title_and_gaps": ("Study 2,,,\n\n" + CLEAN.replace("\n008", "\n,,,\n008") + "\n\n").encode(),
    "headers": CLEAN.replace("id,prime,target,rt", "ID, Prime ,TARGET,RT").encode(),
    "r_write_csv": (
        '"","id","prime","target","rt"\n"1","007","café","null",512.5\n"2","008","NA","true",NA\n'
    ).encode(),
    "r_write_table": (
        "id\tprime\ttarget\trt\n1\t007\tcafé\tnull\t512.5\n2\t008\tNA\ttrue\tNA\n"
    ).encode(),
    "r_defaults": (
        '"id" "prime" "target" "rt"\n"1" "007" "café" "null" 512.5\n"2" "008" "NA" "true" NA\n'
    ).encode(),
    "separator_line": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
}


def read(tmp_path, content, name="table.csv"):
    (tmp_path / name).write_bytes(content)
    return read_table(tmp_path / name, [("prime", "target")])


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_cells(tmp_path, content):
    table = read(tmp_path, content)
    cells = [table.texts(name) for name in ("id", "prime", "target")]
    assert cells == [["007", "008"], ["café", "NA"], ["null", "true"]]
    np.testing.assert_array_equal(table.numbers("rt"), [512.5, np.nan])


@pytest.mark.parametrize("kind", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_words_and_ids_survive_a_round_trip(tmp_path, kind):
    table = read(tmp_path, CLEAN.encode())
    write_table(table.with_results({"rt": [1.5, np.nan]}), tmp_path / f"out{kind}")
    again = read_table(tmp_path / f"out{kind}", [("prime",)])
    assert again.texts("id") + again.texts("prime") == ["007", "008", "café", "NA"]
    np.testing.assert_array_equal(again.numbers("lexpect_rt"), [1.5, np.nan])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"prime,target\n", "no rows"),
        (b"prime,target\na,b\nc,d,e\n", "row 3: 3 cells"),
        (b'prime,target\n"a,b\n', "quotation mark"),
        (b"\x00\x01\x02\xff" * 9, "not text"),
        ("prime,target\ncafé,a\n".encode() + b"caf\xe9,b\n", "in one encoding"),
        (b"cue,goal\na,b\n", "Its columns are: cue, goal"),
        (b'prime,target,rt\na,b,"1,234"\n', "decimals or thousands"),
        (b"prime,target,rt\na,b,slow\n", "data row 1: 'slow' is not a number"),
    ],
)
def test_bad_tables_get_a_message_that_names_the_cause(tmp_path, content, message):
    with pytest.raises(LexpectError, match=message):
        read(tmp_path, content).numbers("rt")


def test_decompressed_size_and_rows_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 10_000)
    with pytest.raises(LexpectError, match="limit of 10,000 bytes"):
        read(tmp_path, gzip.compress(b"a,b\n" * 10_000), "table.csv.gz")
    monkeypatch.setattr(limits, "TABLE_ROWS", 1)
    with pytest.raises(LexpectError, match="limit of 1 rows"):
        read(tmp_path, CLEAN.encode())


def test_cells_do_not_run_as_formulas(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "+cmd|x", "{=1}", "-ed"]
    write_table(pd.DataFrame({"word": cells}), tmp_path / "out.csv")
    write_table(pd.DataFrame({"word": cells}), tmp_path / "out.xlsx")
    written = pd.read_csv(tmp_path / "out.csv")["word"].tolist()
    assert written == ["'=1+1", "'@SUM(A1)", "'+cmd|x", "{=1}", "-ed"]
    sheet = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()
    assert [row[0] for row in sheet[1:]] == cells


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "Full"), LexpectError)],
)
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, fault, raised):
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(raised), atomic_path(tmp_path / "out.csv") as temporary:
        temporary.write_text("half")
        raise fault
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "old")]


def test_the_command_keeps_rows_and_never_overwrites_its_input(tmp_path, cli):
    (tmp_path / "in.csv").write_text(
        "id;Sentence;position\n007;It “can’t” fall .;4\n8;null;1\n", "cp1252"
    )
    refused = cli("parse", "--file", "in.csv", "-o", "./in.csv")
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1
    assert "also an input" in refused.stderr
    result = pd.read_csv(
        io.StringIO(cli("parse", "-f", "in.csv").stdout), dtype=str, na_filter=False
    )
    assert result["id"].tolist() == ["007", "8"]
    assert result["Sentence"].tolist() == ["It “can’t” fall .", "null"]
    assert (result["surprisal_bits"].astype(float) > 0).all()


def test_a_file_of_another_kind_is_not_read_as_a_sentence(tmp_path):
    (tmp_path / "stimuli.sav").write_bytes(gzip.compress(b"X\n\0\0\0\3"))
    with pytest.raises(LexpectError, match="not text"):
        read_stimuli(str(tmp_path / "stimuli.sav"))


@pytest.mark.parametrize("kind", [".csv", ".parquet", ".json"])
def test_a_table_written_in_parts_is_the_same(tmp_path, kind):
    table = read(tmp_path, b"prime,target,id,rt\na,b,1,5\nc,d,007,\n")
    notes = np.array([None, "rare"], object)
    write_table(table.with_results({"note": notes}), tmp_path / f"whole{kind}")
    parts = (table.with_results({"note": notes[[row]]}, np.array([row])) for row in (0, 1))
    write_parts(parts, tmp_path / f"parts{kind}")
    load = getattr(pd, f"read_{kind[1:]}")
    pd.testing.assert_frame_equal(load(tmp_path / f"parts{kind}"), load(tmp_path / f"whole{kind}"))


def test_too_many_columns_for_a_worksheet(tmp_path):
    with pytest.raises(LexpectError, match="too large for a worksheet"):
        write_table(pd.DataFrame(np.zeros((1, 16_385))), tmp_path / "wide.xlsx")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [".csv", ".xlsx", ".parquet", ".json"])
def test_a_full_disk_gives_one_message(tmp_path, kind):
    (tmp_path / f"out{kind}").symlink_to("/dev/full")
    with pytest.raises(LexpectError, match=r"Cannot write.*No space"):
        write_table(pd.DataFrame({"word": ["a"]}), tmp_path / f"out{kind}")


def test_columns_that_a_format_has_no_type_for_are_written_as_text(tmp_path):
    when = pd.to_datetime(["2020-01-01 10:00", None]).tz_localize("UTC")
    frame = pd.DataFrame({"id": [1, "a"], "when": when, "keys": [[1, 2], [3]]})
    write_table(frame, tmp_path / "t.parquet")
    found = pd.read_parquet(tmp_path / "t.parquet")
    assert found["id"].tolist() == ["1", "a"] and found["keys"][0].tolist() == [1, 2]
    write_table(frame, tmp_path / "t.xlsx")
    rows = CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_index(0).to_python()
    assert [row[1] for row in rows] == ["when", "2020-01-01 10:00:00+00:00", ""]


def test_columns_whose_names_are_written_alike_are_both_kept(tmp_path):
    table = read_table(pd.DataFrame({1: ["a"], "1": ["b"]}), [])
    write_table(table.with_results({}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split() == ["1,1.1", "a,b"]
