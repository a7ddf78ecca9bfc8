"""Raw text through spaCy, with a small pipeline that looks its parses up."""

import pytest

import lexpect
from lexpect.data.treebanks.annotate import annotate
from lexpect.data.treebanks.conllu import read_trees

spacy = pytest.importorskip("spacy")
# Each word's tag, its relation, and how far away its head is.
PARSES = {
    "Otters": ("NNS", "nsubj", 1),
    "cracked": ("VBD", "ROOT", 0),
    "shells": ("NNS", "dobj", -1),
    ".": (".", "punct", -2),
}
parsed = []


@spacy.Language.component("looked_up_parser")
def looked_up_parser(doc):
    parsed.append(doc.text)
    for token in doc:
        token.tag_, token.dep_, offset = PARSES[token.text]
        token.head = doc[token.i + offset]
    return doc


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    nlp, lookups = spacy.blank("en"), spacy.lookups.Lookups()
    lookups.add_table("lemma_lookup", {"Otters": "otter", "cracked": "crack", "shells": "shell"})
    nlp.add_pipe("looked_up_parser")
    nlp.add_pipe("attribute_ruler")
    nlp.add_pipe("lemmatizer", config={"mode": "lookup"}).initialize(lookups=lookups)
    folder = tmp_path_factory.mktemp("model")
    nlp.to_disk(folder)
    return str(folder)


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "otters.txt"
    path.write_text("Otters cracked shells.  Otters cracked shells.\n\n" * 5)
    return path


def test_each_sentence_is_numbered_afresh(model, text, tmp_path):
    [shard] = annotate([text], tmp_path / "parses", model, 1)
    trees = list(read_trees(shard))
    assert len(trees) == 10
    assert [(n.lemma, n.tag, n.head.index, n.joined) for n in trees[1]] == [
        ("otter", "NNS", 2, False),
        ("crack", "VBD", 0, False),
        ("shell", "NNS", 2, True),
        (".", ".", 2, True),
    ]


def test_only_changed_text_is_parsed_again(model, text, tmp_path):
    first = annotate([text], tmp_path / "parses", model, 1)
    parsed.clear()
    assert annotate([text], tmp_path / "parses", model, 1) == first and not parsed
    text.write_text("Otters cracked shells.")
    assert annotate([text], tmp_path / "parses", model, 1) != first and len(parsed) == 1


def test_a_lexicon_is_built_from_raw_text(model, text, tmp_path):
    lexicon = tmp_path / "otters.lexicon"
    lexpect.lexicon.build(text, output=lexicon, spacy_model=model, workers=1)
    counts = lexpect.lexicon.show("crack", lexicon=lexicon).set_index("name")["count"]
    assert counts[["transitive", "otter", "shell"]].tolist() == [10, 10, 10]


def test_a_missing_model_is_named(text, tmp_path):
    with pytest.raises(lexpect.LexpectError, match="spacy download no_such_model"):
        annotate([text], tmp_path / "parses", "no_such_model", 1)
