"""Frames of pandas and polars, and R's own files."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lexpect
from lexpect.data.files.tables import read_table

SENTENCES = {"item": ["b", "a"], "sentence": ["Geese honk.", "The café closed."]}


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame])
def test_a_polars_frame_gives_what_pandas_gives(kind):
    pd.testing.assert_frame_equal(lexpect.ice(kind(SENTENCES)), lexpect.ice(SENTENCES))


def test_row_labels_come_back_and_reach_the_file(tmp_path):
    frame = pd.DataFrame(SENTENCES).set_index("item")
    result = lexpect.ice(frame, output=tmp_path / "out.csv")
    assert result.index.tolist() == list("bbaaa") and "item" not in result.columns
    assert pd.read_csv(tmp_path / "out.csv")["item"].tolist() == list("bbaaa")
    assert lexpect.ice(frame["sentence"]).index.equals(result.index)
    assert lexpect.ice(frame.set_axis([7, 7])).index.tolist() == [7] * 5
    assert lexpect.ice(SENTENCES).index.tolist() == [0, 1, 2, 3, 4]


def test_a_named_index_serves_as_a_column():
    words = pd.DataFrame({"story": [1, 1, 2], "position": [2, 1, 1], "word": ["bark", "dogs", "x"]})
    indexed = lexpect.ice(words.set_index(["story", "position"]), group="story")
    pd.testing.assert_frame_equal(indexed.reset_index(), lexpect.ice(words, group="story"))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not on PATH")
def test_files_that_r_saved(tmp_path):
    script = """
        d <- data.frame(word = c("caf\\u00e9", "NA", NA), position = c(2L, NA, 1L),
                        kind = factor(c("b", NA, "a"), c("b", "a")), day = as.Date("2020-01-02"))
        d$z <- scale(c(1, 2, 3))
        class(d) <- c("tbl_df", "tbl", "data.frame")
        d$when <- rep(as.POSIXct("2020-01-01 10:00", tz = "Europe/Berlin"), 3)
        saveRDS(d, "tibble.rds", compress = "xz")
        saveRDS(list(1, 2), "list.rds")
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=tmp_path, check=True)
    table = read_table(tmp_path / "tibble.rds", [("word",)])
    assert table.texts("word") == ["café", "NA", ""]
    np.testing.assert_array_equal(table.numbers("position"), [2, np.nan, 1])
    assert table.numbers("z").tolist() == [-1, 0, 1]
    assert table.frame["when"][0] == pd.Timestamp("2020-01-01 10:00+01:00")
    assert table.frame["kind"].cat.categories.tolist() == ["b", "a"]
    assert table.frame["day"][0] == pd.Timestamp("2020-01-02")
    with pytest.raises(lexpect.LexpectError, match="no data frame"):
        read_table(tmp_path / "list.rds", [])
    (tmp_path / "cut.rds").write_bytes((tmp_path / "tibble.rds").read_bytes()[:90])
    with pytest.raises(lexpect.LexpectError, match="damaged"):
        read_table(tmp_path / "cut.rds", [])
