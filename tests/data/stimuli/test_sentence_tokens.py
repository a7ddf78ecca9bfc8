"""What is text and what is a mark, and where sentences end."""

import pytest

from lexpect.data.stimuli.marks import sentence_words
from lexpect.data.stimuli.sentence_tokens import split_word, starts_sentence

CLEAN = "While Ann ate, the soup cooled."


@pytest.mark.parametrize(
    "marked",
    [
        "While Ann / ate, / the soup / cooled.",
        "While Ann/ate,/the soup/cooled.",
        "While Ann ate,/ the soup /cooled./",
        "While Ann|ate,|the soup | cooled.",
        "^While Ann^ate,^ the soup ^ cooled.^",
        "[While Ann ate,] {the soup} [cooled].",
        "*While Ann ate, # the soup **cooled**.",
        '<s> While <span class="x">Ann</span> ate%2C<br/>the&nbsp;soup <b>c</b>ooled. </s>',
        "[CLS] While Ann ate,\\nthe soup cooled.<|endoftext|>",
        "While_IN Ann_NNP ate,@verb the/DT soup/NN cooled.@crit",
        *(f"{label} {CLEAN}" for label in ["12.", "3b)", "(7) a.", "[2]", "4", "2.1", "iv.", "•"]),
        f"5.{CLEAN}",
    ],
)
def test_marks_take_no_position(marked):
    assert sentence_words(marked) == CLEAN.split()


@pytest.mark.parametrize(
    "text",
    [
        "3 Danes and/or he/she ate 1/2 of it.",
        "A. Smith checks the input/output of C# at http://x.org/a/b daily.",
        "1984. It was 3 < 5 and 7 > 2 at R&D, 5% ___ <unk> me@home.org",
    ],
)
def test_text_that_looks_like_marks_stays(text):
    assert sentence_words(text) == text.split()


def sentences(text):
    found, tokens = [], []
    for word in text.split():
        if not found or starts_sentence(tokens, split_word(word)):
            found, tokens = [*found, []], []
        found[-1].append(word)
        tokens.append(split_word(word))
    return list(map(" ".join, found))


@pytest.mark.parametrize(
    "text",
    [
        "She flew to the U.K. ¶ He stayed.",
        "The U.K. Treasury said so at 9 a.m. and left.",
        "We met at 9 a.m. ¶ While we talked it rained.",
        "They chose plan B. ¶ The other failed.",
        "Dr. Lee met Prof. J. A. Moss on Sept. 3 in room No. 12 today.",
        "See Fig. 2 for the 5 ft. pole, cups, etc. and go.",
        "He said no. ¶ Mary told me. ¶ Bob was ill. ¶ Ann met Ken. ¶ So did I. ¶ Sue ate a fig.",
        "No. ¶ Mary met Jan. ¶ Bob came in May. ¶ 3 others left.",
        "She has a Ph.D. in law from Acme Inc. ¶ It is new.",
        '"Stop!" she said. ¶ "Why?" ¶ He ran (fast). ¶ Then... nothing.',
        "did it fall? ¶ the cat sat . ) ¶ it left. ¶ we did",
        "It cost 3.50. ¶ Visit example.com. ¶ Go.",
        "(2a) ¶ The cat sat.",
    ],
)
def test_sentence_ends(text):
    assert sentences(text.replace("¶", "")) == text.split(" ¶ ")


@pytest.mark.parametrize(
    ("word", "tokens"),
    [
        ("(Jan.),", "( Jan. ) ,"),
        ("Inc.'s", "Inc. 's"),
        ("U.S.-based", "U.S. - based"),
        ("me.", "me ."),
        ("can't.", "ca n't ."),
        ("<b>fell</b>.", "fell ."),
        ("shed/fell.", "shed fell ."),
    ],
)
def test_tokens(word, tokens):
    assert split_word(word) == tuple(tokens.split())
