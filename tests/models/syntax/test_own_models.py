"""Users' norms, grammars and corpora."""

import random

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect.data.treebanks.lexicon_file import load_lexicon

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
GRAMMAR = """
S -> Subject Main [0.9]
S -> Subject Relative Main [0.1]
Subject -> Article Noun.sg.subj^subject [1]
Main -> Verb.past.intransitive^main Stop [0.4]
Main -> Verb.past.transitive^main Object Stop [0.6]
Relative -> Verb.passive.passive^relative [0.7]
Relative -> Verb.passive.passive^relative By Object [0.3]
Object -> Article Noun.sg.obj [1]
"""
ANIMALS, FOODS = ["dog", "cat", "fox"], ["bone", "fish"]


def at_the_verb(**options):
    return lexpect.parse("The nurse examined", **options)["mv_rr_ratio"].iloc[-1]


def test_role_ratings_move_the_ratio_by_their_odds():
    norms = pd.DataFrame({"Verb": ["examine"], "Noun": ["Nurses"], "agent": [6], "patient": [2]})
    silent = at_the_verb(inhibition={"thematic": 1})
    assert at_the_verb(norms=norms) == pytest.approx(silent * 6 / 2, rel=0.01)
    assert lexpect.lexicon.roles("examined", "nurse", norms=norms)["p_agent"][0] == 0.75


def test_tense_norms_move_the_ratio_by_their_odds():
    def ratio(past, participle):
        return at_the_verb(
            norms=pd.DataFrame([{"verb": "examined", "past": past, "participle": participle}])
        )

    assert ratio(80, 20) / ratio(0.5, 0.5) == pytest.approx(4, rel=0.01)


def test_frame_norms_move_the_ratio_by_their_odds():
    def ratio(transitive, clause):
        norms = pd.DataFrame([{"verb": "admit", "transitive": transitive, "clause": clause}])
        return lexpect.parse("The nurse admitted", norms=norms)["np_s_ratio"].iloc[-1]

    assert ratio(60, 20) / ratio(20, 60) == pytest.approx(9, rel=0.03)


def test_under_the_paper_preset_norms_multiply_as_in_the_paper():
    norms = pd.DataFrame(
        [["examined", "nurse", 1, 3, 9, 1, 5, 2]],
        columns=[
            "verb",
            "noun",
            "past",
            "participle",
            "transitive",
            "intransitive",
            "agent",
            "patient",
        ],
    )
    ratios = lexpect.parse("The nurse examined", preset="paper", norms=norms)["mv_rr_ratio"]
    assert ratios[2] == pytest.approx(ratios[1] * 0.25 / (0.75 * 0.9) * 5 / 2, rel=1e-3)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"verb": "examine", "past": 3}, "compared with"),
        ({"verb": "examine", "past": -1, "participle": 2}, "negative"),
        ({"verb": "zzzify", "past": 1, "participle": 2}, "lexicon lacks"),
        ({"verb": "examine", "agent": 1, "patient": 2}, "'noun'"),
        ({"verb": "examine", "score": 1}, "Its columns are: verb, score"),
    ],
)
def test_bad_norms_are_named(row, message):
    with pytest.raises(lexpect.LexpectError, match=message):
        at_the_verb(norms=pd.DataFrame([row]))


@pytest.mark.parametrize(("verb", "noun"), [("examind", "witness"), ("examined", "witnes")])
def test_a_misspelt_rating_is_named(verb, noun):
    norms = pd.DataFrame([{"verb": verb, "noun": noun, "agent": 6, "patient": 2}])
    with pytest.warns(lexpect.LexpectNotice, match=r"norms: (examind|witnes)$"):
        at_the_verb(norms=norms)


def test_the_exported_grammar_gives_the_bundled_results(tmp_path):
    lexpect.lexicon.grammar(output=tmp_path / "grammar.txt")
    sentence = "The horse raced past the barn fell."
    own = lexpect.parse(sentence, grammar=tmp_path / "grammar.txt")
    pd.testing.assert_frame_equal(own, lexpect.parse(sentence), rtol=1e-9, atol=1e-9)


def conllu(tokens):
    rows = (
        f"{i}\t{form}\t{lemma}\t_\t{tag}\t_\t{head}\t{relation}\t_\t_\n"
        for i, (form, lemma, tag, head, relation) in enumerate(tokens, 1)
    )
    return "".join(rows) + "\n"


def toy_sentence(draw):
    """Animals chew food; 'chew' has an object 3 times in 4 and 'bark' never."""
    animal, food, the, kind = draw.choice(ANIMALS), draw.choice(FOODS), ("the", "DT"), draw.random()
    if kind < 0.2:
        return [
            ("The", *the, 2, "det"),
            (food, food, "NN", 4, "nsubj:pass"),
            ("was", "be", "VBD", 4, "aux:pass"),
            ("chewed", "chew", "VBN", 0, "root"),
            ("by", "by", "IN", 7, "case"),
            ("the", *the, 7, "det"),
            (animal, animal, "NN", 4, "obl:agent"),
            (".", ".", ".", 4, "punct"),
        ]
    verb = "bark" if kind < 0.4 else "chew"
    tokens = [
        ("The", *the, 2, "det"),
        (animal, animal, "NN", 3, "nsubj"),
        (f"{verb}ed", verb, "VBD", 0, "root"),
    ]
    if kind >= 0.55:
        tokens += [("the", *the, 5, "det"), (food, food, "NN", 3, "obj")]
    return [*tokens, (".", ".", ".", 3, "punct")]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("toy"), random.Random(1)
    (folder / "toy.conllu").write_text("".join(conllu(toy_sentence(draw)) for _ in range(1500)))
    (folder / "grammar.txt").write_text(GRAMMAR)
    lexpect.lexicon.build(folder / "toy.conllu", output=folder / "toy.lexicon", workers=1)
    return folder


def test_a_built_lexicon_recovers_frames_and_roles(toy):
    lexicon = toy / "toy.lexicon"
    chew = lexpect.lexicon.show("chew", lexicon=lexicon).set_index("name")["probability"]
    assert chew["transitive"] == pytest.approx(0.75, abs=0.04)
    assert chew["chewed: passive"] == pytest.approx(0.25, abs=0.04)
    dog, bone = lexpect.lexicon.roles("chew", ["dog", "bone"], lexicon=lexicon)["p_agent"]
    assert dog > 0.85 and bone < 0.15
    table = lexpect.parse("The dog chewed the bone. Unheard of!", lexicon=lexicon)
    assert table["p_mv"][4] > 0.99 and np.isfinite(table["surprisal_bits"]).all()


@pytest.mark.parametrize(
    "prefix", ["The dog", "The bone chewed", "The dog chewed the", "The bone chewed by"]
)
def test_next_word_probabilities_sum_to_one(toy, prefix):
    # The lexicon's first entry stands for any one unknown word.
    known = ["wug", *load_lexicon(toy / "toy.lexicon").words[1:]]
    # Case is generated too: 1% of words inside a sentence are capitalised.
    words = sorted({*known, *map(str.capitalize, known)})
    table = pd.DataFrame({"context": prefix, "target": words})
    result = lexpect.parse(table, lexicon=toy / "toy.lexicon", grammar=toy / "grammar.txt")
    assert (2 ** -result["surprisal_bits"]).sum() == pytest.approx(1, abs=1e-9)


def test_with_no_analysis_left_surprisal_is_empty_with_a_note(toy):
    table = lexpect.parse("The dog the the", grammar=toy / "grammar.txt")
    assert table["surprisal_bits"].notna().tolist() == [True, True, False, False]
    assert "no reading survives" in table["note"][2]


def test_a_grammars_own_odds_are_the_syntactic_support(toy):
    table = lexpect.parse("The nurse examined", grammar=toy / "grammar.txt")
    assert 2 ** table["mv_rr_syntactic_bits"][2] == pytest.approx(0.9 / 0.1)


@pytest.mark.parametrize("damage", [lambda content: content[:-200], lambda _: b"verb,noun\n"])
def test_a_damaged_lexicon_gets_one_line(toy, tmp_path, damage):
    (tmp_path / "bad.lexicon").write_bytes(damage((toy / "toy.lexicon").read_bytes()))
    with pytest.raises(lexpect.LexpectError, match="is damaged, or is not a lexpect lexicon"):
        lexpect.parse("It fell.", lexicon=tmp_path / "bad.lexicon")


def test_a_newer_lexicon_is_refused(toy, tmp_path, monkeypatch):
    from lexpect.data.treebanks import lexicon_file

    with monkeypatch.context() as patch:
        patch.setattr(lexicon_file, "FORMAT", lexicon_file.FORMAT + 1)
        lexicon_file.save_lexicon(load_lexicon(toy / "toy.lexicon"), tmp_path / "new.lexicon")
    with pytest.raises(lexpect.LexpectError, match="newer lexpect"):
        lexpect.parse("It fell.", lexicon=tmp_path / "new.lexicon")


@pytest.mark.slow
def test_a_lexicon_from_a_gold_treebank_parses(treebanks, tmp_path):
    lexpect.lexicon.build(treebanks / "ud_ewt.conllu.xz", output=tmp_path / "ewt.lexicon")
    sentences = ["The company sent the letter.", "The letter sent by the company was long."]
    table = lexpect.parse(sentences, lexicon=tmp_path / "ewt.lexicon", by="sentence")
    assert table["final_reading"].tolist() == ["MV", "RR"]
