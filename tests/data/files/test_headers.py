"""Headers, files without one, and the layouts that experiment software exports."""

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect import LexpectError
from lexpect.data.stimuli.shapes import read_stimuli

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
SENTENCES = ["The geese, tired, saw the lake.", "A heron flew away."]
TRIALS = [
    (reader, item, place, word, 300 + 7 * place + item + reader)
    for reader, items in ((1, (1, 2)), (2, (2, 1)))
    for item in items
    for place, word in enumerate(SENTENCES[item - 1].split(), 1)
]


@pytest.fixture
def save(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "cue;answer;rt\nlong;short;512\nlong;sentence;630\nup;down;480", "cue, answer"),
        ("a.csv", "noun\nchair\nword\ntable", "columns are: noun"),
        ("a.tsv", "Start\tEnd\tNotes\nGeese\thonk.\t\nHens\tcluck.\t", "Start, End, Notes"),
        ("a.txt", "amb\t1\tGeese honk.\nctl\t2\tHens cluck.", "without a header"),
        ("a.txt", "amb,Geese honk a lot.\nctl,Hens cluck.", "without a header"),
        ("a.dat", "1 spr 3 a 0 The 1 345\n1 spr 3 a 1 hen 1 402\n1 spr 3 a 2 sat 2 77", "a header"),
        (
            "results",
            "#\n# Results on Tue\n#\n17,ab,DashedSentence,1,0,x,NULL,1,The,310",
            "raw Ibex",
        ),
    ],
)
def test_no_row_is_lost_or_scored_for_lack_of_a_header(save, name, text, message):
    with pytest.raises(LexpectError, match=message):
        read_stimuli(save(name, text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Pilot study,List A\nid,sentence\na,Geese honk.\nb,Hens cluck."),
        ("a.csv", "Design,Text\nid,word\n1,Geese\n2,honk.\n3,Hens\n4,cluck."),
        ("a.csv", "My stimuli\nword\nGeese\nhonk.\nHens\ncluck."),
        ("a.csv", "id,sentence\na,Geese honk.\n\ufeffid,sentence\nb,Hens cluck."),
        ("a.txt", "Pilot\nid;sentence\n1;Geese honk.\n2;Hens cluck."),
        ("a.txt", "1.\tGeese honk.\n2.\tHens cluck."),
        ("a.txt", "Geese|honk.\nHens\tcluck."),
    ],
)
def test_titles_and_repeated_headers_are_passed_over(save, name, text):
    assert read_stimuli(save(name, text)).words == ["Geese", "honk.", "Hens", "cluck."]


def test_prose_is_not_taken_for_a_table(save):
    lines = ['Well,"he said; then 1,000 left.', "Yes, Ann Lee came; so did 2.", "No,I will not."]
    assert read_stimuli(save("a.txt", "\n".join(lines))).table.texts("sentence") == lines


def lines(header, row):
    return "\n".join([header, *(row(*trial) for trial in TRIALS)])


EXPORTS = {
    "eyelink.xls": (
        lines(
            "RECORDING_SESSION_LABEL\tTRIAL_INDEX\titem\tIA_ID\tIA_LABEL\tIA_FIRST_RUN_DWELL_TIME",
            lambda s, i, p, w, rt: f"s{s}\t{1 + (s != i)}\t{i}\t{p}\t{w} \t{rt if p > 1 else '.'}",
        ),
        {"group": "item", "columns": {"word": "IA_LABEL"}},
    ),
    "psychopy.csv": (
        lines(
            "\ufeffitem,word,words.thisN,key_resp.rt,participant,\n,,,,1,",
            lambda s, i, p, w, rt: f'{i},"{w}",{p - 1},{rt / 1000},{s},',
        ),
        {"group": "item"},
    ),
    "ibex.csv": (
        lines(
            "MD5,Item,Word number,Word,RT,Sentence",
            lambda s, i, p, w, rt: (
                f"{s}f,{i},{p},{w.replace(',', '%2C')},{rt}," + SENTENCES[i - 1].replace(",", "%2C")
            ),
        ),
        {},
    ),
    "linger.txt": (
        lines(
            "subj\texpt\titem\tcond\twnum\tword\tregion\trt",
            lambda s, i, p, w, rt: f"{s}\tspr\t{i}\ta\t{p - 1}\t{w}\t-\t{rt}",
        ),
        {"group": "expt,item,cond"},
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_values_of_its_sentences(save, name):
    text, options = EXPORTS[name]
    result = lexpect.ice(save(name, text, "utf-16" if "xls" in name else "utf-8"), **options)
    clean = lexpect.ice(SENTENCES).set_index(["sentence_id", "position"])
    expected = clean.loc[[trial[1:3] for trial in TRIALS]]
    for column in ("ice_bits", "log_frequency", "length"):
        np.testing.assert_allclose(pd.to_numeric(result[column].dropna()), expected[column])
