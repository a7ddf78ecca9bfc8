"""From words as typed to tokens and lemmas. Corpora and stimuli both go through here."""

import unicodedata
from dataclasses import dataclass

from .errors import LexpectError
from .lemma_repair import ENGLISH_LEMMAS
from .text import normalise

_LONGEST_LEMMATISED = 60


class _Separators(dict[int, str]):
    """A translation table that blanks all but letters, their marks, digits and apostrophes."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        kept = letter == "'" or unicodedata.category(letter)[0] in "LMN"
        return self.setdefault(code, letter if kept else " ")


_SEPARATORS = _Separators()


def split_tokens(text: str) -> list[str]:
    """Lower-case runs of letters and digits. An inner apostrophe stays; a hyphen splits."""
    bare = text.strip('.,;:!?"()')
    if bare.isalnum() and bare.isascii():
        return [bare.lower()]
    runs = normalise(text).lower().translate(_SEPARATORS).split()
    return [token for run in runs if (token := run.strip("'"))]


@dataclass(frozen=True)
class Tokeniser:
    """How a space turns tokens into the words that it counts."""

    language: str | None
    lemmas: bool
    function_words: frozenset[str]

    def lemma(self, token: str) -> str:
        is_kept = token[0].isdigit() or len(token) > _LONGEST_LEMMATISED
        if is_kept or not self.lemmas or self.language is None:
            return token
        if self.language == "en" and token in ENGLISH_LEMMAS:
            return ENGLISH_LEMMAS[token]
        import simplemma

        parts = split_tokens(simplemma.lemmatize(token, self.language))
        lemma = parts[0] if len(parts) == 1 else token
        # A function word must not turn into a content word, as "it's" or "doing" might.
        return token if token in self.function_words and self.is_content(lemma) else lemma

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
        return not is_symbol and lemma not in self.function_words


def check_language(language: str) -> None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        raise LexpectError(
            f"There is no lemmatiser for {language!r}. Give --no-lemmas, or one of: "
            f"{', '.join(sorted(SUPPORTED_LANGUAGES))}."
        )
