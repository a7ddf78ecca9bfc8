"""What experimenters write in a stimulus but readers never see: region marks, tags and numbers."""

import html
import re
from functools import lru_cache

from ..spaces.function_words import function_words_of

_MARKS = "/|^*#\\¦•[]{}"
_PENN_TAG = r"CC|CD|W?DT|EX|IN|JJ[RS]?|MD|NNP?S?|PDT|POS|PRP\$?|W?RB[RS]?|RP|TO|UH|VB[DGNPZ]?|WP\$?"
_TAG = re.compile(
    rf"""
      </?(?:b|i|u|em|strong|span|font|mark|su[bp])(?:\s[^<>]*)?>   # may stand inside a word
    | (?<=[^\sA-Z])[_/](?:{_PENN_TAG})(?!\S) | (?<=[.,])[_/][.,](?!\S)
    | (?<=\S)@\w+(?!\S)                                            # Linger's region labels
    | (?P<gap> (?!<(?i:unk)>) </?[A-Za-z|][\w|-]*(?:\s[^<>]*=[^<>]*|\s?/)?>
             | \[(?:CLS|SEP|BOS|EOS|PAD)\] | \\n | %0A | [|^¦] )
    """,
    re.VERBOSE,
)
_HAS_MARK = re.compile(f"[{re.escape(_MARKS)}<_@%&]")
_EDGES = re.compile(r"^\W++|(?<=\w)\W++$")
_NO_MARKS = str.maketrans("", "", _MARKS)
_ENTITY = re.compile(r"&#?\w+;")
_FIXED_SLASH = re.compile(
    r"\d/\d|://|www\.|\b(?:\w/\w|and/or|s?he/s?he|h(?:is|im|er)/h(?:is|im|er)|km/h)\b", re.I
)
_WORDS_A_REGION = 10
_OPENERS = function_words_of("en") - {"may", "am"}
ITEM_LABEL = re.compile(
    r"[(\[]?(?:\d{1,3}(?:\.\d+)?\.?[a-z]?'?|[a-z]|[ivx]{2,4})[.:)\]]+|\(?[A-Z]\)|[-–•]"
)
_BARE_LABEL = re.compile(r"\d{1,3}(?:\.\d+)?[a-z]?")
_GLUED_LABEL = re.compile(r"^\s*\(?\d{1,3}[a-z]?[.)](?=[A-Z][a-z ])")


def is_fixed_form(word: str) -> bool:
    """Whether a slash belongs to this word, as in and/or, 1/2 or an address."""
    return bool(_FIXED_SLASH.search(word))


def unmarked_words(text: str) -> list[str]:
    """The words between spaces, without region marks and tags.

    A slash inside a word parts it only in a text that is cut by slashes throughout.
    """
    if not _HAS_MARK.search(text):
        return text.split()
    text = _TAG.sub(lambda tag: " " if tag["gap"] else "", text.replace("%2C", ","))
    words = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split()
    slashes = sum(word.count("/") for word in words if not is_fixed_form(word))
    if slashes >= max(2, len(words) / _WORDS_A_REGION):
        words = [part for w in words for part in ([w] if is_fixed_form(w) else w.split("/"))]
    return list(filter(None, map(_without_edge_marks, words)))


@lru_cache(maxsize=100_000)
def _without_edge_marks(word: str) -> str:
    if re.match(r"[A-G]#\W*$", word):  # a note, or a programming language
        return word
    return _EDGES.sub(lambda edge: edge[0].translate(_NO_MARKS), word)


def without_label(text: str) -> str:
    """A stimulus without the number or letter that lists it, such as 12. or (3a)."""
    text = _GLUED_LABEL.sub("", text)
    while len(parts := text.split(maxsplit=1)) == 2 and _is_label(*parts):
        text = parts[1]
    return text


def _is_label(word: str, rest: str) -> bool:
    """A bare number is a label in '3 The dog', and a word in '3 Danes'."""
    if _BARE_LABEL.fullmatch(word):
        return rest[0].isupper() and rest.split(maxsplit=1)[0].lower() in _OPENERS
    return bool(ITEM_LABEL.fullmatch(word))


def sentence_words(text: str) -> list[str]:
    """The words that a reader sees, each of which has a position."""
    return unmarked_words(without_label(text))
