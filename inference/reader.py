"""Reading one word at a time."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..data.arrays import Floats
from ..data.errors import LexpectError
from ..data.sentence_tokens import split_word
from ..models.settings import SOURCES
from ..models.supports import Supports
from .engine import Engine
from .evidence import gather
from .passages import Parsed, ReadSentence, annotated, check_length, starts_sentence, word_columns

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork


class Beliefs(NamedTuple):
    """A network's state, before any pruning."""

    supports: Floats
    """[source, reading]: the share of the reading that the source passes, given earlier ones."""
    posterior: Floats
    frames: list[dict[str, float]]
    """For each reading, the posterior of its frames."""


class WordReader:
    """Keeps the charts of the current sentence, so that a word costs only its own work."""

    def __init__(self, engine: Engine, named_word: int | None = None) -> None:
        self.engine = engine
        self._named_word = named_word
        self._words_read = 0
        self._sentence = ReadSentence(engine, named_word)

    def read(self, word: str) -> dict[str, Any]:
        tokens = split_word(word)
        if starts_sentence(self._sentence.words, tokens):
            ahead = -1 if self._named_word is None else self._named_word - self._words_read
            self._sentence = ReadSentence(self.engine, ahead if ahead >= 0 else None)
        check_length([*self._sentence.words, tokens])
        self._sentence.extend([tokens])
        self._words_read += 1
        parsed = Parsed.of([self._sentence])
        columns = annotated(self.engine, word_columns(self.engine, parsed))
        return {name: values[-1:].tolist()[0] for name, values in columns.items()}

    def _supports(self, number: int) -> Supports | None:
        """The current evidence for an ambiguity, as a batch of one."""
        if not self._sentence.parse.tokens:
            return None
        evidence = gather(self._sentence.parse)
        rows = evidence.row_of[number, -1:]
        return evidence.supports(rows) if rows[0] >= 0 else None

    def beliefs(self, number: int) -> Beliefs | None:
        supports = self._supports(number)
        if supports is None:
            return None
        network = self.engine.networks[number]
        weights = network.source_by_source(supports)
        passed = np.array([np.ones(3), *(network.by_reading(each)[:, 0] for each in weights)])
        frames: list[dict[str, float]] = [defaultdict(float) for _ in range(3)]
        for reading, members in enumerate(network.layout.members.values()):
            for state in members[weights[-1][members, 0] > 0]:
                attachment, frame = self.engine.states[state]
                name = f"{attachment}: {frame}" if reading == 2 else frame
                frames[reading][name] += weights[-1][state, 0] / passed[-1, reading]
        with np.errstate(invalid="ignore"):
            return Beliefs(passed[1:] / passed[:-1], passed[-1] / passed[-1].sum(), frames)

    def network(self, label: str, source: str | None = None) -> "DiscreteBayesianNetwork":
        from ..models.networks import declare_network

        ambiguities = self.engine.settings.ambiguities
        key = label.lower().replace("/", "_")
        number = next((i for i, each in enumerate(ambiguities) if each.key == key), None)
        if number is None:
            raise LexpectError(f"The ambiguities are {', '.join(a.label for a in ambiguities)}.")
        if source is not None and source not in SOURCES:
            raise LexpectError(f"The sources are {', '.join(SOURCES)}.")
        supports = self._supports(number)
        if supports is None:
            raise LexpectError(f"No {ambiguities[number].label} verb has been read yet.")
        layout, one = self.engine.networks[number].layout, Supports(*(s[:, 0] for s in supports))
        return declare_network(layout, one, self.engine.settings, source)
