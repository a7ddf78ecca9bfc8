"""What a fit keeps of a lab's own space and of a wide export, and how it finds its space again."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect import LexpectError, LexpectNotice
from lexpect.inference.results.fits import load_fit

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
WORDS = ["otter", "miller", "tailor", "fish", "wheat", "coat", "river", "barn"]
NAMES = ["Ada Quill", "Ben Rook", "Cy Marsh", "Di Thorn"]


@pytest.fixture(scope="module")
def trials():
    generator = np.random.default_rng(0)
    sentences = [" ".join(generator.permutation(WORDS)[:6]) for _ in range(5)]
    rows = [
        (subject, name, item, sentence, position, sentence.split()[position - 1])
        for subject, name in enumerate(NAMES)
        for item, sentence in enumerate(sentences)
        for position in range(2, 7)
    ]
    table = pd.DataFrame(rows, columns=["subject", "name", "item", "sentence", "position", "word"])
    keys = pd.DataFrame({f"key{k}": generator.integers(2, size=len(table)) for k in range(10)})
    return keys.join(table).assign(rt=generator.lognormal(6, 0.2, len(table)))


@pytest.fixture(scope="module")
def folder(trials, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    (folder / "corpus.txt").write_text(" ".join(np.random.default_rng(1).choice(WORDS, 300)))
    for name, window in (("own", 2), ("other", 3)):
        output = folder / f"{name}.space"
        lexpect.space.build(folder / "corpus.txt", output=output, window=window, min_count=1)
    model = {"response": "rt", "formula": "1", "subject": "subject", "item": "word"}
    files = {"output": folder / "fit.nc", "report": folder / "report.json"}
    short = {"slopes": False, "chains": 1, "warmup": 30, "draws": 100}
    lexpect.fit(trials, space=folder / "own.space", **model, **files, **short)
    return folder


@pytest.mark.parametrize("name", ["fit.nc", "report.json", "own.space"])
def test_no_stored_file_has_a_folders_name_or_the_subjects_names(folder, name):
    content = (folder / name).read_bytes()
    assert folder.name.encode() not in content
    assert NAMES[0].encode() not in content


def test_the_space_is_found_beside_the_fit_or_here_and_is_asked_for_otherwise(
    folder, trials, tmp_path, monkeypatch
):
    def answers(fit, **options):
        predicted = lexpect.predict(fit, trials, **options)["predicted"]
        return [*predicted, *lexpect.ice("otter fish", fit=fit, **options)["ice_bits"]]

    moved = Path(shutil.copy(folder / "fit.nc", tmp_path))
    expected = answers(moved, space=folder / "own.space")
    assert answers(folder / "fit.nc") == expected
    shutil.copy(folder / "other.space", tmp_path / "own.space")
    for ask in (lambda: lexpect.predict(moved, trials), lambda: lexpect.ice("otter", fit=moved)):
        with pytest.raises(LexpectError, match=r"space own.space.*--space"):
            ask()
    monkeypatch.chdir(folder)
    assert answers(load_fit(moved)) == expected


def test_another_space_does_not_pass_for_the_fits(folder, trials, tmp_path):
    (tmp_path / "as_long.txt").write_text(" ".join(np.random.default_rng(2).choice(WORDS, 300)))
    alike = lexpect.space.build(tmp_path / "as_long.txt", window=2, min_count=1)
    for other in (folder / "other.space", alike):
        with pytest.raises(LexpectError, match=r"not the space that the fit was made with"):
            lexpect.predict(folder / "fit.nc", trials, space=other)
        with pytest.warns(LexpectNotice, match="another space"):
            lexpect.ice("otter", fit=folder / "fit.nc", space=other)


def test_a_negative_seed_is_refused(folder, trials):
    with pytest.raises(LexpectError, match="seed must be"):
        lexpect.predict(folder / "fit.nc", trials, seed=-1)


def test_many_columns_do_not_crowd_out_the_checks_by_place_and_gain(folder):
    checked = set(load_fit(folder / "fit.nc")["checks"]["x_label"].values)
    assert {"position", "sentence_final", "context_gain", "key0"} <= checked


@pytest.mark.parametrize(("by", "units"), [("item", 5), ("Item", 5), ("word", 8)])
def test_comparing_by_a_column_takes_that_column_and_not_the_factor_of_its_name(folder, by, units):
    table = lexpect.compare({"a": folder / "fit.nc", "b": folder / "fit.nc"}, by=by)
    assert table["observations"].tolist() == [units] * 2
