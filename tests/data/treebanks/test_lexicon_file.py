from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import lexpect
from lexpect.data.treebanks import lexicon_file
from lexpect.data.treebanks.conllu import read_trees
from lexpect.data.treebanks.frames import FRAMES
from lexpect.data.treebanks.lexicon_file import load_lexicon, save_lexicon
from lexpect.models.syntax.smoothing import Smoothing

RELEASED = Path(__file__).parents[2] / "released" / "format_1" / "tiny.lexicon"


def test_one_more_frame_leaves_a_stored_lexicon_whole(monkeypatch):
    before = load_lexicon(RELEASED).frame_counts
    monkeypatch.setattr(lexicon_file, "FRAMES", (FRAMES[0], "resultative", *FRAMES[1:]))
    after = load_lexicon(RELEASED).frame_counts
    assert before.any() and np.array_equal(after, np.insert(before, 1, 0, axis=1))


def test_a_frame_of_a_later_version_is_refused(monkeypatch):
    monkeypatch.setattr(lexicon_file, "FRAMES", FRAMES[1:])
    with pytest.raises(lexpect.LexpectError, match="newer lexpect"):
        load_lexicon(RELEASED)


def test_a_lexicon_answers_by_its_own_constants(tmp_path):
    path, smoothing = tmp_path / "own.lexicon", Smoothing(any_filler=1.0)
    save_lexicon(smoothing.stored_with(load_lexicon(RELEASED)), path)
    assert Smoothing.of(load_lexicon(path)) == smoothing
    assert lexpect.lexicon.roles("chew", "dog", lexicon=path)["p_agent"][0] == 0.5


def test_a_constant_of_a_later_version_is_refused():
    with pytest.raises(lexpect.LexpectError, match="newer lexpect"):
        Smoothing.of(replace(load_lexicon(RELEASED), settings={"not_yet_invented": 1}))


def test_an_unspecified_lemma_comes_from_the_form_and_its_tag(tmp_path):
    cases = [
        ("left", "VBD", "leave"),
        ("left", "JJ", "left"),
        ("found", "VB", "found"),
        ("found", "VBN", "find"),
        ("Wolves", "NNS", "wolf"),
        ("'re", "VBP", "be"),
        ("has", "VBZ", "have"),
    ]
    path = tmp_path / "bare.conllu"
    path.write_text("".join(f"1\t{f}\t_\t_\t{tag}\t_\t0\troot\t_\t_\n\n" for f, tag, _ in cases))
    assert [node.lemma for [node] in read_trees(path)] == [lemma for *_, lemma in cases]
