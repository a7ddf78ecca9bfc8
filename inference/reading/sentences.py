"""Words as typed, gathered into sentences and given to the parser."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...data import limits
from ...data.errors import LexpectError
from ...data.stimuli.sentence_tokens import Tokens, split_word
from .engine import Engine
from .evidence import Evidence, gather
from .tracking import Sentence


def check_length(words: Sequence[Tokens]) -> None:
    if len(words) > limits.SENTENCE_WORDS or sum(map(len, words)) > 2 * limits.SENTENCE_WORDS:
        opening = " ".join("".join(word) for word in words[:6])[:60]
        raise LexpectError(
            f"The sentence that begins {opening!r} is over the limit of {limits.SENTENCE_WORDS} "
            "words. End sentences with . ! or ?, or give each a row or a --group."
        )


class ReadSentence:
    """A sentence's words and what the parser made of them."""

    def __init__(self, engine: Engine, named_word: int | None = None) -> None:
        self.typed: list[str] = []
        self.words: list[Tokens] = []
        self.parse = Sentence(engine)
        self._named_word = named_word

    def extend(self, typed: Sequence[str]) -> None:
        words = list(map(split_word, typed))
        self.typed += typed
        self.words += words
        tokens = [token for word in words for token in word]
        named = None
        if self._named_word is not None:
            named = sum(map(len, self.words[: self._named_word]))
            inside = self.words[self._named_word] if self._named_word < len(self.words) else ()
            named += next((i for i, token in enumerate(inside) if token[0].isalnum()), 0)
        if tokens:
            self.parse.extend(tokens, named)


class Parsed(NamedTuple):
    """What is kept of some sentences once their charts are gone."""

    evidence: list[Evidence]
    typed: list[list[str]]
    sizes: list[list[int]]
    """For each sentence, how many tokens each word has."""
    is_unknown: list[bool]
    verb_beliefs: list[float]
    """For each token, given those before it. Auxiliaries are not counted."""

    @classmethod
    def of(cls, sentences: Iterable[ReadSentence]) -> Parsed:
        parsed = cls([], [], [], [], [])
        for sentence in sentences:
            parse = sentence.parse
            parsed.typed.append(sentence.typed)
            parsed.sizes.append([len(word) for word in sentence.words])
            if parse.tokens:
                parsed.evidence.append(gather(parse))
                pairs = zip(parse.tokens, parse.entries, strict=True)
                parsed.is_unknown.extend(not e.is_known and t[0].isalpha() for t, e in pairs)
                parsed.verb_beliefs.extend(parse.verb_belief(slice(None)))
        return parsed
