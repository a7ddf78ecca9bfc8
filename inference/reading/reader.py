"""Reading one word at a time."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...data.arrays import Floats
from ...data.errors import LexpectError
from ...data.stimuli.sentence_tokens import split_word, starts_sentence
from ...models.networks.supports import Supports
from .engine import Engine
from .intended import named_ambiguity
from .language_model import Text, load_language_model
from .lm_support import LM_SURPRISAL, token_places
from .network_inputs import network_inputs
from .sentences import Parsed, ReadSentence, check_length
from .word_columns import cell_columns, word_columns

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork


class AddedNode(NamedTuple):
    """A node that `edit_network` added."""

    name: str
    parents: list[str]
    children: list[str]
    posterior: dict[str, float]


class WordReader:
    """Keeps the charts of the current sentence, so that a word costs only its own work."""

    def __init__(self, engine: Engine, named_word: int | None = None) -> None:
        self.engine = engine
        self._named_word = named_word
        self._words: list[str] = []
        self._sentence = ReadSentence(engine, named_word)
        self._parsed = Parsed.of([])

    def read(self, word: str) -> dict[str, Any]:
        self.advance(word)
        return self._last_row(self._parsed, tuple(self._words))

    def advance(self, word: str) -> None:
        tokens = split_word(word)
        if starts_sentence(self._sentence.words, tokens):
            ahead = -1 if self._named_word is None else self._named_word - len(self._words)
            self._sentence = ReadSentence(self.engine, ahead if ahead >= 0 else None)
        check_length([*self._sentence.words, tokens])
        self._sentence.extend([word])
        self._words.append(word)
        self._parsed = Parsed.of([self._sentence])

    def pass_over(self) -> dict[str, Any]:
        """The row of a mark, which changes nothing and is not counted as a word."""
        typed, sizes = [*self._sentence.typed, ""], [*map(len, self._sentence.words), 0]
        parsed = self._parsed._replace(typed=[typed], sizes=[sizes])
        return self._last_row(parsed, ())

    def _last_row(self, parsed: Parsed, text: Text) -> dict[str, Any]:
        last = {name: values[-1:] for name, values in word_columns(self.engine, parsed).items()}
        if self.engine.settings.lm is not None:
            (bits,) = load_language_model(self.engine.settings.lm).surprisals(
                [text], [len(text) - 1]
            )
            last[LM_SURPRISAL] = bits.sum(keepdims=True)
        columns = cell_columns(self.engine, last, np.ones(1, np.intp))
        return {name: values.tolist()[0] for name, values in columns.items()}

    def _given(self, number: int) -> tuple[Supports, Floats | None] | None:
        """An ambiguity's supports now and the language model's, as a batch of one."""
        for evidence in self._parsed.evidence:
            if evidence.row_of[number, -1] >= 0:
                is_first, places = np.arange(len(evidence.steps)) == 0, token_places(self._parsed)
                *_, supports, lm = network_inputs(self.engine, number, evidence, is_first, places)
                last = Supports(*(part[:, -1:] for part in supports))
                return last, None if lm is None else lm[:, -1:]
        return None

    def corners(self, number: int) -> Floats | None:
        """[corner, state]: the weights now, with each source on and off, the last fastest."""
        given = self._given(number)
        if given is None:
            return None
        weights = self.engine.networks[number].corner_weights(self.engine.settings.sources, *given)
        return weights.reshape(-1, len(self.engine.states))

    def added(self, number: int) -> list[AddedNode]:
        compiled, given = self.engine.networks[number], self._given(number)
        if given is None or not compiled.added:
            return []
        from pgmpy.inference import VariableElimination

        from ...models.networks.declaration import SUPPORTED
        from ...models.networks.noisy_and import YES

        network, nodes = compiled.network(*given, 0), []
        inference = VariableElimination(network)
        for node in compiled.added:
            found = inference.query([node], {SUPPORTED: YES}, show_progress=False)
            states = map(str, found.state_names[node])
            parents, children = network.get_parents(node), network.get_children(node)
            nodes.append(
                AddedNode(node, parents, children, dict(zip(states, found.values, strict=True)))
            )
        return nodes

    def network(self, label: str, source: str | None = None) -> "DiscreteBayesianNetwork":
        from ...models.networks.declaration import source_network

        ambiguities = self.engine.settings.ambiguities
        number = ambiguities.index(named_ambiguity(label, self.engine.settings))
        given = self._given(number)
        if given is None:
            raise LexpectError(f"No {ambiguities[number].label} verb has been read yet.")
        compiled = self.engine.networks[number]
        network = compiled.network(*given, 0)
        return network if source is None else source_network(network, compiled.layout, source)
