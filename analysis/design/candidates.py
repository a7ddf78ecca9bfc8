"""The words that a design may use: whole, common words that a participant can be shown."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.arrays import Floats, Indices
from ...data.errors import LexpectError
from ...data.files.archive import BUNDLED
from ...data.spaces.space import Space
from ...data.stimuli.word_columns import describe_words
from ...data.treebanks.lexicon_file import load_lexicon

ALWAYS_MATCHED = {"log_frequency": 0.3, "length": 1.0}
"""With their tolerances."""
_PARTS_OF_SPEECH = {
    "noun": ("Noun",),
    "verb": ("Verb",),
    "adjective": ("Adjective", "Predicative", "Participle"),
    "adverb": ("Adverb", "Degree"),
}
_LEAST_FREE_USE = 0.25  # 'queen' is part of a name more than two times in three
_RARER_THAN_LEMMA = 0.5
"""How far, on the Zipf scale, the form shown may fall short of the least frequency of a lemma."""
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xz]+")
_STEM = 4


class Candidates(NamedTuple):
    words: list[str]
    """As they are shown."""
    ids: Indices
    features: dict[str, Floats]
    parts_of_speech: list[str] | None
    """None where the language's are not known."""


@cache
def _unfit(kind: str, language: str | None) -> frozenset[str]:
    lists = json.loads((BUNDLED / "unfit_words.json").read_text("utf-8"))
    return frozenset(lists[kind].get(language, "").split())


def _english_uses(words: Sequence[str]) -> pd.DataFrame:
    """The Zipf frequency of each form as a word of its own, their share of its uses, and their
    commonest part of speech. Names, interjections and a compound's first half are not such uses."""
    lexicon = load_lexicon()
    counts = pd.DataFrame(lexicon.class_counts, lexicon.words).reindex(words, fill_value=0)
    free = pd.DataFrame(
        {
            part: counts @ np.array([name.startswith(classes) for name in lexicon.classes])
            for part, classes in _PARTS_OF_SPEECH.items()
        }
    )
    total = free.sum(axis=1)
    zipf = np.log10((total + 1) * 1e9 / lexicon.class_counts.sum(dtype=float))
    part = free.idxmax(axis=1).where(total > 0, "")
    return pd.DataFrame({"zipf": zipf, "share": total / counts.sum(axis=1), "part": part})


def _ordinary(space: Space, ids: Indices, min_frequency: float) -> Indices:
    """Those that are no names, abbreviations, interjections or bound forms."""
    tokeniser, words = space.vocabulary.tokeniser, space.vocabulary.words
    ids = ids[
        [
            len(word) > 2
            and word.isalpha()
            and not _NO_VOWEL.fullmatch(word)
            and word not in _unfit("scraps_and_names", tokeniser.language)
            and tokeniser.is_common_word(word)
            for word in map(words.__getitem__, ids)
        ]
    ]
    if tokeniser.language != "en":
        return ids
    uses = _english_uses([words[word] for word in ids])
    is_free = uses["share"] > _LEAST_FREE_USE
    return ids[is_free & (uses["zipf"] >= min_frequency - _RARER_THAN_LEMMA)]


def _parts_of_speech(words: Sequence[str], language: str | None) -> list[str] | None:
    if language == "en":
        return list(_english_uses([word.lower() for word in words])["part"])
    if language == "de":
        return ["noun" if word[0].isupper() else "other" for word in words]
    return None


def share_stem(word: str, others: np.ndarray) -> np.ndarray:
    """Which words begin as `word` does, or hold it, or are held in it: they would prime by form."""
    return np.asarray(
        np.strings.startswith(others, word[:_STEM])
        | np.strings.endswith(others, word)
        | (np.strings.find(word, others) >= 0)
    )


def candidates_of(
    space: Space,
    listed: Sequence[str] | None,
    norms: dict[str, Floats],
    min_frequency: float,
    excluded: Iterable[str],
    taboo: bool = False,
) -> Candidates:
    """The `listed` words that have a vector and all norms, or else the space's ordinary words.

    Only the first form of each lemma is kept, so that no word is used twice.
    """
    allowed, language = space.content_rows(min_frequency), space.vocabulary.tokeniser.language
    banned = space.vocabulary.encode(list(excluded)).ids
    allowed[banned[space.has_row(banned)]] = False
    rude = frozenset() if taboo else _unfit("taboo", language)
    allowed &= np.array([word not in rude for word in space.words])
    if listed is None:
        ids = _ordinary(space, np.flatnonzero(allowed), min_frequency)
        words = [space.vocabulary.spelt(space.vocabulary.words[word]) for word in ids]
    else:
        rows = np.array([space.row_of(word)[0] for word in listed])
        complete = np.isfinite([np.zeros(len(rows)), *norms.values()]).all(axis=0)
        is_polite = np.array([word.lower() not in rude for word in listed])
        usable = np.flatnonzero((rows >= 0) & allowed[rows] & complete & is_polite)
        ids, firsts = np.unique(rows[usable], return_index=True)
        words = [listed[place] for place in usable[firsts]]
        norms = {name: values[usable[firsts]] for name, values in norms.items()}
    if not words:
        raise LexpectError(
            "No candidate has a vector, passes --min-frequency and has all its norms."
        )
    described = describe_words(words, space.vocabulary)
    features = {name: described[name] * 1.0 for name in ALWAYS_MATCHED} | norms
    return Candidates(words, ids, features, _parts_of_speech(words, language))
