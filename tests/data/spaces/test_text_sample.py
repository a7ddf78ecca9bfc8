import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lexpect.data.spaces.space import Document
from lexpect.data.spaces.text_sample import TextSample, choose_documents, hold_out


def known(ids):
    return ids >= 0


def test_documents_are_chosen_from_each_genre_and_cut_alike():
    documents = [Document(f"n{n}", "news", np.arange(100)) for n in range(20)]
    documents += [
        Document("short", "talk", np.array([1, -1, 2, 3])),
        Document("x", "y", np.ones(1)),
    ]
    chosen = choose_documents(documents, known, 4, 63, seed=0)
    assert [len(text.ids) for text in chosen] == [20, 20, 20, 3]
    assert chosen[-1].name == "short"


@given(st.lists(st.lists(st.integers(0, 4), min_size=1, max_size=9), min_size=1, max_size=3))
def test_each_place_knows_its_words_other_uses(documents):
    text = TextSample.of([Document("", "", np.array(ids)) for ids in documents])
    for ids, first in zip(documents, text.starts, strict=False):
        for position, word in enumerate(ids):
            place, uses = first + position, first + np.flatnonzero(np.equal(ids, word))
            assert text.previous[place] == uses[uses < place].max(initial=-1)
            assert text.following[place] == uses[uses > place].min(initial=len(text.words))
            assert text.times[place] == (uses <= place).sum()
            before = text.earlier(np.array([place]), text.positions[[place]])[1]
            assert text.words[before].tolist() == ids[:position][::-1]


def test_held_out_words_are_other_documents_or_else_the_ends_of_the_fitted_ones():
    documents = [Document(str(n), "", np.arange(30) + 100 * n) for n in range(4)]
    for chosen, fitted_words, tested_words in ((documents[:2], 60, 60), (documents, 108, 12)):
        fitted, tested, places = hold_out(documents, chosen, known, seed=0)
        words = TextSample.of(fitted).words
        assert (len(words), len(places)) == (fitted_words, tested_words)
        assert not np.isin(tested.words[places], words).any()
