"""The words of a space, and how words as typed map to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..files.archive import pack_strings, unpack_strings
from .tokens import Tokeniser, parts_of

UNKNOWN = -1
_REMEMBERED, _LONGEST_REMEMBERED = 300_000, 50


class Tokens(NamedTuple):
    """Words as typed, split and lemmatised. Most have one token, "ice-cream" two, "--" none."""

    ids: NDArray[np.intp]
    """Each token's place in the vocabulary, or UNKNOWN."""
    is_content: NDArray[np.bool_]
    starts: NDArray[np.intp]
    """Word i is tokens starts[i]:starts[i + 1]."""

    def owners(self) -> NDArray[np.intp]:
        """For each token, the word it is part of."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def heads(self) -> NDArray[np.bool_]:
        """The tokens that stand for their word: its content tokens, or all if it has none."""
        owners = self.owners()
        return self.is_content | (np.bincount(owners, self.is_content)[owners] == 0)

    def mean_over_heads(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """From a value for each token to one for each word; NaN for a word without tokens."""
        heads, words = self.heads(), len(self.starts) - 1
        owners = self.owners()[heads]
        with np.errstate(invalid="ignore"):
            return np.bincount(owners, values[heads], words) / np.bincount(owners, None, words)


class Entry(NamedTuple):
    name: str
    """A lemma, or a compound as it is written."""
    frequency: int
    is_content: bool


def compound_name(word: str) -> str:
    return word.lower().removesuffix("'s")


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    tokeniser: Tokeniser
    words: list[str]
    """Lemmas, commonest first. A word's id is its place here."""
    frequencies: NDArray[np.int64]
    inflections: dict[str, int]
    """The corpus's other forms of these words, so that stimuli seldom need the lemmatiser."""
    corpus_size: int
    compounds: dict[str, int] = field(default_factory=dict)
    """The frequencies of words such as has-been, whose parts are counted among `words` too."""
    capitalised: frozenset[int] = frozenset()
    """Where the tokeniser keeps case: the words that mostly have a capital."""
    _seen: dict[str, tuple[str, ...]] = field(default_factory=dict, init=False)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def lemmas(self, word: str) -> tuple[str, ...]:
        """The lemma of each token of a word as typed."""
        if (found := self._seen.get(word)) is None:
            wholes = self.tokeniser.words(word)
            found = tuple(self._lemma(part) for whole in wholes for part in parts_of(whole))
            if len(self._seen) < _REMEMBERED and len(word) < _LONGEST_REMEMBERED:
                self._seen[word] = found
        return found

    def _lemma(self, token: str) -> str:
        if token in self.inflections:
            return self.words[self.inflections[token]]
        return token if token in self.index else self.tokeniser.lemma(token)

    def spelt(self, word: str) -> str:
        """One of `words` as it is written, which for a German noun is with a capital."""
        return word.capitalize() if self.index[word] in self.capitalised else word

    def look_up(self, word: str) -> list[Entry]:
        """The entries that a word as typed stands for: one, unless it is a phrase or a mark."""
        entries = []
        for whole in self.tokeniser.words(word):
            lemmas = list(map(self._lemma, parts_of(whole)))
            if len(lemmas) > 1:
                name = compound_name(whole)
                count = self.compounds.get(name, 0)
            else:
                name = lemmas[0]
                count = self.frequencies[self.index[name]] if name in self.index else 0
            entries.append(Entry(name, count, any(map(self.tokeniser.is_content, lemmas))))
        return entries

    def encode(self, words: Sequence[str]) -> Tokens:
        distinct, codes = number_distinct(words)
        splits = [self.lemmas(word) for word in distinct]
        lemmas = [lemma for split in splits for lemma in split]
        ids = np.array([self.index.get(lemma, UNKNOWN) for lemma in lemmas], np.intp)
        is_content = np.array([self.tokeniser.is_content(lemma) for lemma in lemmas], bool)
        firsts = np.cumsum([0, *map(len, splits)])
        lengths = np.diff(firsts)[codes]
        starts = np.append(0, np.cumsum(lengths))
        places = np.arange(starts[-1]) + np.repeat(firsts[codes] - starts[:-1], lengths)
        return Tokens(ids[places], is_content[places], starts)

    def zipf(self, ids: NDArray[np.intp]) -> NDArray[np.float64]:
        return self.zipf_of_counts(np.where(ids == UNKNOWN, 0, self.frequencies[ids]))

    def zipf_of_counts(self, counts: NDArray[Any]) -> NDArray[np.float64]:
        """log10 of occurrences per billion words, with one added to each count."""
        return np.log10((counts + 1) * 1e9 / self.corpus_size)

    def header(self) -> dict[str, Any]:
        return {
            "language": self.tokeniser.language,
            "lemmas": self.tokeniser.lemmas,
            "function_words": sorted(self.tokeniser.function_words),
            "tokeniser": self.tokeniser.version,
            "corpus_size": self.corpus_size,
        }

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "words": pack_strings(self.words),
            "frequencies": self.frequencies,
            "inflections": pack_strings(list(self.inflections)),
            "inflection_words": np.array(list(self.inflections.values()), np.int32),
            "compounds": pack_strings(list(self.compounds)),
            "compound_frequencies": np.array(list(self.compounds.values()), np.int64),
            "capitalised": np.array(sorted(self.capitalised), np.int32),
        }

    @classmethod
    def stored(cls, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Vocabulary:
        function_words = frozenset(header["function_words"])
        words, frequencies = unpack_strings(arrays["words"]), arrays["frequencies"]
        forms, lemmas = unpack_strings(arrays["inflections"]), arrays["inflection_words"]
        if frequencies.shape != (len(words),) or lemmas.max(initial=0) >= len(words):
            raise ValueError("The words do not match their frequencies.")
        version = header.get("tokeniser", 1)
        tokeniser = Tokeniser(header["language"], header["lemmas"], function_words, version)
        inflections = dict(zip(forms, lemmas.tolist(), strict=True))
        parts = (tokeniser, words, frequencies, inflections, int(header["corpus_size"]))
        if version == 1:
            return cls(*parts)
        names, counts = unpack_strings(arrays["compounds"]), arrays["compound_frequencies"].tolist()
        compounds = dict(zip(names, counts, strict=True))
        return cls(*parts, compounds, frozenset(arrays["capitalised"].tolist()))


def number_distinct(words: Sequence[str]) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct words in order of appearance, and each word's place among them."""
    places = {word: place for place, word in enumerate(dict.fromkeys(words))}
    return list(places), np.fromiter(map(places.__getitem__, words), np.intp, len(words))
