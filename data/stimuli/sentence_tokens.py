"""Words as typed, cut into the parser's tokens and into sentences without looking ahead."""

import re
from collections.abc import Sequence
from functools import lru_cache

import sentencex

from ..files.text import normalise
from .marks import ITEM_LABEL, is_fixed_form, unmarked_words

Tokens = tuple[str, ...]
"""One word's."""

# Where sentencex's list of abbreviations does not suit stimuli, which seldom abbreviate.
_WORDS = "al arc ark bart con del fed i id ida ill ken may me miss ok ore pa penn reps"
_ONLY_WITH_A_CAPITAL = "brig cal exec fri mar med min mm mon ref rep rev sec thu thurs tue tues wed"
_BEFORE_NUMBERS = "art ch fig figs jan no nos vol"
_OTHERS = "approx ft lb lbs oz"
_BEFORE_STOP = re.compile(r"(?<![\w.'-])[^\W\d_]+(?:\.[^\W\d_]{1,2})*(?=\.(?![\w.]))")
_TOKEN = re.compile(
    r"""
      (?:[^\W\d_]\.){2,}                           # U.S.
    | (?i:can(?=not\b)|gon(?=na\b)|\w+?(?=n't\b)|n't\b)
    | (?<=[\w.])'(?i:s|re|ve|ll|d|m)\b | ^'(?i:s|re|ve|ll|d|m)$
    | (?<=s)'(?![\w.,!?])                          # the boys' dog
    | \d+(?:[.,:]\d+)+
    | \w+(?:(?:[-&]|'(?!(?i:s|re|ve|ll|d|m)\b))\w+)*
    | \.{2,} | [.!?]+ | -{2,}
    | [^\w\s"'`*|]
    """,
    re.VERBOSE,
)
_SUFFIX = re.compile(
    "(?:ing|ed|ly|(?:[ts]ion|ment|ness|ity|ism|[ae]nce|er|or|ist|ian|man|ant|ent|ate|i[sz]e)s?"
    "|men|ities|able|ible|ous|ful|less|ive|ish|al|ic|est|y|ss|us|s)$"
)


@lru_cache(maxsize=500_000)
def split_word(word: str) -> Tokens:
    """Clitics and punctuation are tokens of their own, but an abbreviation keeps its stop.
    Quotation marks, region marks and tags are not tokens."""
    text = " ".join(unmarked_words(normalise(word))).replace("_", " ")
    text = text if is_fixed_form(text) else text.replace("/", " ")
    stem = _BEFORE_STOP.search(text)
    if not (stem and _is_abbreviation(stem[0])):
        return tuple(_TOKEN.findall(text))
    before, after = _TOKEN.findall(text, 0, stem.start()), _TOKEN.findall(text, stem.end() + 1)
    return (*before, f"{stem[0]}.", *after)


def _is_abbreviation(stem: str) -> bool:
    lower = stem.lower()
    if "." in stem or lower in _OTHERS.split():
        return True
    if lower in _BEFORE_NUMBERS.split() + _ONLY_WITH_A_CAPITAL.split() or len(stem) == 1:
        return stem.istitle() and stem != "I"
    return lower not in _WORDS.split() and not _is_break(f"{stem}.", "Smith")


@lru_cache(maxsize=100_000)
def _is_break(last: str, word: str) -> bool:
    """Whether sentencex ends a sentence between these two."""
    return len(sentencex.segment("en", f"the {last} {word}")) > 1


def starts_sentence(earlier: Sequence[Tokens], word: Tokens) -> bool:
    """Whether a word begins a new sentence, given the words of the current one.

    After an abbreviation the word itself decides: 'the U.S. The', but 'the U.S. Army'.
    """
    last = next((token for tokens in reversed(earlier) for token in reversed(tokens)), "x")
    if last[-1] not in ".!?):" or not any(token.strip(".!?)") for token in word):
        return False  # closing marks after a full stop still belong to its sentence
    tokens = [token for tokens in earlier for token in tokens]
    if ITEM_LABEL.fullmatch("".join(tokens)):
        return True
    last = next((token for token in reversed(tokens) if token != ")"), "x")
    first = next((token for token in word if token[0].isalnum()), word[0])
    if last == "." or last[-1] not in ".!?":
        return last == "."
    if last[-1] in "!?":  # in '"Stop!" she said' the case tells, if the text has capitals
        return not (first.islower() and tokens[0][0].isupper())
    if last[:-1].lower() in _BEFORE_NUMBERS.split():
        return first[0].isupper()
    return first[0].isupper() and not first.endswith(".") and _is_break(last, first)


def ends_sentence(tokens: tuple[str, ...]) -> bool:
    """Whether a word ends with a full stop that is not an abbreviation's or an ellipsis."""
    last = next((token for token in reversed(tokens) if token not in ")]"), "x")
    return not last.strip(".!?") and not last.startswith("..")


def signature(word: str) -> str:
    """The class of a rare or unknown word, from its spelling."""
    if any(map(str.isdigit, word)):
        return "<number>"
    if not any(map(str.isalpha, word)):
        return "<symbol>"
    suffix = _SUFFIX.search(word, 2)
    return f"<{'-' * ('-' in word)}*{suffix.group() if suffix else ''}>"
