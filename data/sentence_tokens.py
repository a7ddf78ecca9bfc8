"""Words as typed, cut into the parser's tokens and into sentences without looking ahead."""

import re
from functools import lru_cache

from .text import normalise

_ABBREVIATIONS = (
    "mr mrs ms dr prof st jr sr mt gen gov sen rep rev capt col lt sgt messrs mme vs etc inc ltd "
    "co corp dept approx feb aug sept oct nov dec ave"
)
_TOKEN = re.compile(
    rf"""
      (?:[^\W\d_]\.){{2,}}                         # U.S.
    | (?i:{"|".join(_ABBREVIATIONS.split())})\.
    | ^[B-HJ-Z]\.$                                 # an initial
    | (?i:can(?=not\b)|gon(?=na\b)|\w+?(?=n't\b)|n't\b)
    | (?<=[\w.])'(?i:s|re|ve|ll|d|m)\b | ^'(?i:s|re|ve|ll|d|m)$
    | (?<=s)'(?![\w.,!?])                          # the boys' dog
    | \d+(?:[.,:]\d+)+
    | \w+(?:(?:[-&]|'(?!(?i:s|re|ve|ll|d|m)\b))\w+)*
    | \.{{2,}} | [.!?]+ | -{{2,}}
    | [^\w\s"'`*|]
    """,
    re.VERBOSE,
)
_SUFFIX = re.compile(
    "(?:ing|ed|ly|(?:[ts]ion|ment|ness|ity|ism|[ae]nce|er|or|ist|ian|man|ant|ent|ate|i[sz]e)s?"
    "|men|ities|able|ible|ous|ful|less|ive|ish|al|ic|est|y|ss|us|s)$"
)


@lru_cache(maxsize=500_000)
def split_word(word: str) -> tuple[str, ...]:
    """Clitics and punctuation are tokens of their own. Quotation marks, and the bars and
    slashes that part a stimulus's regions, are not tokens."""
    return tuple(_TOKEN.findall(normalise(word).strip("/").replace("_", " ")))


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
