"""From words as typed to tokens and lemmas. Corpora and stimuli both go through here."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from ..errors import LexpectError
from ..files.text import normalise
from .lemma_repair import ENGLISH_LEMMAS

JOINERS = "-&.,:"
"""Between letters or digits these make a compound, as in has-been, a.m. and 10:30."""
_LONGEST_LEMMATISED = 60
_NOUNS_HAVE_CAPITALS = ("de", "lb")
_LOOSE_JOINER = re.compile(r"(?<![^ \-&.,:])[-&.]|[-&.](?![^ \-&.,:])|(?<!\d)[,:]|[,:](?!\d)")
_THOUSANDS = re.compile(r"(?<!\d)(?<!\d[.,])\d{1,3}(?:,\d{3})+(?!,?\d)")
_CLITICS = re.compile(r"(.+?)(?:n't|'(?:s|d|ll|re|ve|m)){1,3}")


class _Separators(dict[int, str]):
    """A translation table that blanks all but letters, their marks, digits and these signs."""

    def __init__(self, signs: str) -> None:
        super().__init__(zip(map(ord, signs), signs, strict=True))

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        return self.setdefault(code, letter if unicodedata.category(letter)[0] in "LMN" else " ")


_BETWEEN_TOKENS, _BETWEEN_WORDS = _Separators("'"), _Separators(f"'{JOINERS}")


def parts_of(word: str) -> list[str]:
    """Runs of letters and digits. An inner apostrophe stays; a hyphen splits."""
    return [word] if word.isalnum() else _runs(word.translate(_BETWEEN_TOKENS))


def _runs(text: str) -> list[str]:
    return [token for run in text.split() if (token := run.strip(f"'{JOINERS}"))]


def split_tokens(text: str) -> list[str]:
    """The parts of all words of a text, in lower case."""
    return parts_of(normalise(text).lower())


@dataclass(frozen=True)
class Tokeniser:
    """How a space turns text into the words that it counts."""

    language: str | None
    lemmas: bool
    function_words: frozenset[str]
    version: int = 2
    """A stored space keeps its own. Version 1 lowers the case before it lemmatises, leaves
    contractions to the lemmatiser, and has no compounds."""

    @cached_property
    def keeps_case(self) -> bool:
        """Whether tokens keep their capitals until they are lemmatised: Buch is not buchen."""
        return self.version > 1 and self.lemmas and self.language in _NOUNS_HAVE_CAPITALS

    def words(self, text: str) -> list[str]:
        """A text's words without punctuation. Each is one token, or a compound of several."""
        if self.version == 1:
            return split_tokens(text)
        text = normalise(text) if self.keeps_case else normalise(text).lower()
        if (bare := text.strip('.,;:!?"()')).isalnum():
            return [bare]
        if "," in bare and self.language in ("en", None):
            bare = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), bare)
        return _runs(_LOOSE_JOINER.sub(" ", bare.translate(_BETWEEN_WORDS)))

    def lemma(self, token: str) -> str:
        lower = token.lower()
        is_kept = token[0].isdigit() or len(token) > _LONGEST_LEMMATISED
        if is_kept or not self.lemmas or self.language is None or self._is_contraction(token):
            return lower
        if host := self._host(token):
            return token if "n't" in token else self.lemma(host)
        if self.language == "en" and token in ENGLISH_LEMMAS:
            return ENGLISH_LEMMAS[token]
        import simplemma

        is_function_word = lower in self.function_words
        if token != lower and self.keeps_case:
            token = lower if is_function_word else token.capitalize()
        parts = split_tokens(simplemma.lemmatize(token, self.language))
        lemma = parts[0] if len(parts) == 1 else token.lower()
        # A function word must not turn into a content word, as "doing" might.
        return lower if is_function_word and self.is_content(lemma) else lemma

    def _host(self, token: str) -> str | None:
        """The English word that a clitic leans on, as dog in dog's."""
        if "'" not in token or self.language != "en" or self.version == 1:
            return None
        match = _CLITICS.fullmatch(token)
        return match[1].strip("'") if match else None

    def _is_contraction(self, token: str) -> bool:
        """It's, we'd and isn't are words of their own, but dog's is a form of dog."""
        host = self._host(token)
        return host is not None and not self.function_words.isdisjoint((host, token))

    def is_common_word(self, lemma: str) -> bool:
        """Whether the lemmatiser, if there is one, knows the word, and not as an English name."""
        if not self.lemmas or self.language is None:
            return True
        import simplemma

        # Many nouns are surnames too, so the capitalised form counts only for words like 'Spanish'.
        spelt = lemma.title() if lemma.endswith(("an", "ish", "ese")) else lemma
        is_name = self.language == "en" and not simplemma.lemmatize(spelt, "en").islower()
        return simplemma.is_known(lemma, self.language) and not is_name

    def is_content(self, lemma: str) -> bool:
        """Numbers and lone letters count as function words."""
        is_symbol = lemma[0].isdigit() or (len(lemma) == 1 and lemma.isascii())
        return not (is_symbol or lemma in self.function_words or self._is_contraction(lemma))


def check_language(language: str) -> None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        raise LexpectError(
            f"There is no lemmatiser for {language!r}. Give --no-lemmas, or one of: "
            f"{', '.join(sorted(SUPPORTED_LANGUAGES))}."
        )
