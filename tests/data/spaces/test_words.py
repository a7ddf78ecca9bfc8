"""Compounds, contractions, numbers, capitals and treebanks, in corpora and in stimuli."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexpect
from lexpect.data.spaces.corpus import DOCUMENT_END
from lexpect.data.spaces.function_words import function_words_of
from lexpect.data.spaces.scanning import TokenNumbers, scan_text
from lexpect.data.spaces.tokens import Tokeniser, parts_of

pytestmark = pytest.mark.filterwarnings("ignore::lexpect.LexpectNotice")
ENGLISH = Tokeniser("en", True, function_words_of("en"))


@pytest.fixture
def build(tmp_path):
    def build(text, name="corpus.txt", **options):
        (tmp_path / name).write_text(text, "utf-8")
        lexpect.space.build(tmp_path / name, output=tmp_path / "s", min_count=1, **options)
        return lexpect.space.load(tmp_path / "s")

    return build


def frequencies(space):
    return dict(zip(space.vocabulary.words, space.vocabulary.frequencies.tolist(), strict=True))


def test_each_word_has_its_own_count(build):
    space = build(
        "A go-between may go, go, go between us at 9 p.m., or so. The go-between's 2,500 hens, "
        "the hen's 2500 eggs: it's its, she'd say--we'd not. She'd say 2.5."
    )
    counts = {"go-between": 2, "Go-Between,": 2, "go": 5, "p.m.": 1, "2,500": 2, "2500": 2}
    counts |= {"hen's": 2, "it's": 1, "its": 1, "she’d": 2, "we'd": 1, "2.5": 1, "so-so": 0}
    result = lexpect.ice({"word": list(counts)}, space=space)
    found = 10 ** (result["log_frequency"] - 9) * space.vocabulary.corpus_size - 1
    np.testing.assert_allclose(found, list(counts.values()), atol=1e-9)
    assert result["lemma"][[0, 4, 6, 7]].tolist() == ["go-between", "2500", "hen", "it's"]


def test_a_document_that_is_left_out_adds_no_compound(build):
    space = build("an ice-cream van\n\nzebra-like ice-cream", without="zebra")
    assert space.vocabulary.compounds == {"ice-cream": 1}


@pytest.mark.parametrize("word", ["how'd", "oughtn't", "those'll", "let's", "I'd've"])
def test_a_contraction_is_a_function_word_of_its_own(word):
    assert ENGLISH.lemma(word.lower()) == word.lower() and not ENGLISH.is_content(word.lower())


@given(st.text("ab1 0-.,:&'’é—", max_size=25))
def test_a_corpus_is_split_as_stimuli_are(text):
    numbers = TokenNumbers(ENGLISH)
    ids = numbers.ids(scan_text(f"{text} {DOCUMENT_END}", False))[:-1]
    expected = [name for word in ENGLISH.words(text) for name in (word, *parts_of(word)[1:])]
    assert [list(numbers.tokens)[number] for number in ids] == expected


def test_german_nouns_keep_their_lemmas(build):
    space = build(
        "Der Fisch und die Fische. Wir fischen im Land. Länder landen nie.", language="de"
    )
    assert Counter(frequencies(space)) >= Counter(fisch=2, fischen=1, land=2, landen=1)
    result = lexpect.ice("Fisch FISCH fisch Länder Wir fischen", space=space)
    assert result["lemma"].tolist()[:4] == ["fisch", "fisch", "fisch", "land"]
    assert list(map(space.vocabulary.spelt, ["land", "landen"])) == ["Land", "landen"]


def treebank(*words):
    return "".join(
        f"{number}\t{word.rstrip('~')}\t_\tNN\tNN\t_\t0\tdep\t_\t"
        f"{'SpaceAfter=No' if word.endswith('~') else '_'}\n"
        for number, word in enumerate(words, 1)
    )


@pytest.mark.parametrize("name", ["t.conllu", "t.conllx", "t.txt"])
def test_a_treebank_counts_as_its_text(build, name):
    words = ["Bees", "do", "n't", "-LRB-", "like", "ice~", "-~", "cream~", "."]
    space, plain = build("# one\n" + treebank(*words), name), build("Bees don't (like ice-cream.")
    assert frequencies(space) == frequencies(plain)
    assert space.vocabulary.compounds == {"ice-cream": 1}


def test_text_without_spaces_is_refused_until_it_is_segmented(build):
    with pytest.raises(lexpect.LexpectError, match="Segment it"):
        build("小猫喜欢吃鱼。\n小狗在院子里跑。", language="none")
    words = {"小猫", "喜欢", "鱼"}
    assert set(build("小猫 喜欢 鱼 。", language="none").words) == words
    assert set(build(treebank("小猫~", "喜欢~", "鱼~"), language="none").words) == words
