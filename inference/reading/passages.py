"""Reading many passages, a batch of sentences at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, starmap

import numpy as np

from ...data.arrays import Indices
from ...data.progress import Progress, silent
from ...data.stimuli.experiments import VERB_POSITION, marked_words
from ...data.stimuli.sentence_tokens import Tokens, split_word, starts_sentence
from ...data.stimuli.shapes import Stimuli
from ...models.networks.settings import Settings
from .batch_workers import Mapper, in_threads
from .engine import Engine
from .intended import given_needs
from .lm_support import LM_SURPRISAL, lm_surprisals
from .sentences import Parsed, ReadSentence, check_length
from .token_columns import Columns
from .word_columns import cell_columns, word_columns

_BATCH_WORDS = 2000
Need = tuple[int, str] | None
"""A passage's word, from 0, at which the experimenter says that this reading is needed."""


class Script:
    """The words of all passages in a row, and where the sentences and cells begin.

    A passage is a list of cells, and a cell may hold several words. For each passage,
    `named_words` has the verb that the user names, from 0, or None.
    """

    def __init__(
        self,
        passages: Iterable[Sequence[str]],
        named_words: Iterable[int | None],
        needs: Sequence[Need] = (),
    ) -> None:
        self.words: list[str] = []
        self.named: set[int] = set()
        self.passage_starts, self.sentence_starts = [0], [0]
        sizes: list[int] = []
        for passage, named in zip(passages, named_words, strict=True):
            start = len(self.words)
            for cell in passage:
                words = cell.split() or [""]
                self.words += words
                sizes.append(len(words))
            if named is not None:
                self.named.add(start + named)
            self._end_sentences(start)
            self.passage_starts.append(len(self.words))
        self.cell_sizes = np.array(sizes, np.intp)
        pairs = zip(self.passage_starts, needs, strict=False)
        self.needed = {start + need[0]: need[1] for start, need in pairs if need}

    @classmethod
    def of(cls, stimuli: Stimuli, settings: Settings) -> Script:
        passages = (stimuli.words[start:end] for start, end in pairwise(stimuli.starts.tolist()))
        return cls(passages, marked_words(stimuli, VERB_POSITION), given_needs(stimuli, settings))

    def _end_sentences(self, start: int) -> None:
        sentence: list[Tokens] = []
        for word in map(split_word, self.words[start:]):
            if starts_sentence(sentence, word):
                self._end(sentence)
                sentence = []
            sentence.append(word)
        if sentence:
            self._end(sentence)

    def _end(self, sentence: list[Tokens]) -> None:
        check_length(sentence)
        self.sentence_starts.append(self.sentence_starts[-1] + len(sentence))

    def batches(self) -> Iterator[tuple[list[int], Indices]]:
        """Whole sentences and whole cells: the sentences' bounds and the cells' sizes."""
        starts, cell_starts = np.array(self.sentence_starts), np.append(0, self.cell_sizes.cumsum())
        cuts, sentences, cells = np.intersect1d(starts, cell_starts, True, return_indices=True)
        kept = np.flatnonzero(np.diff(cuts[:-1] // _BATCH_WORDS, prepend=-1)).tolist() or [0]
        for first, last in pairwise([*kept, -1]):
            bounds = self.sentence_starts[sentences[first] : sentences[last] + 1]
            yield bounds, self.cell_sizes[cells[first] : cells[last]]


def _word_parts(
    engine: Engine, script: Script, progress: Progress, corners: Sequence[str], mapper: Mapper
) -> Iterator[tuple[Columns, Indices]]:
    def read(start: int, end: int) -> ReadSentence:
        named = next((word - start for word in script.named.intersection(range(start, end))), None)
        sentence = ReadSentence(engine, named)
        sentence.extend(script.words[start:end])
        return sentence

    def columns_of(bounds: list[int]) -> Columns:
        needed = [script.needed.get(word, "") for word in range(bounds[0], bounds[-1])]
        return word_columns(
            engine, Parsed.of(map(read, bounds[:-1], bounds[1:], strict=True)), corners, needed
        )

    whole, settings, batches = {}, engine.settings, list(script.batches())
    if settings.lm is not None:
        passages = [script.words[start:end] for start, end in pairwise(script.passage_starts)]
        whole[LM_SURPRISAL] = lm_surprisals(settings.lm, passages, progress)
    # PyTorch has threads of its own, and a user's function may not expect any.
    if settings.lm is not None or settings.is_edited or len(batches) == 1:
        mapper = starmap
    else:
        columns_of(script.sentence_starts[:2])  # loads what the workers will share
    results = mapper(columns_of, (batch[:1] for batch in batches))
    for (bounds, sizes), columns in zip(batches, results, strict=True):
        yield columns | {name: each[bounds[0] : bounds[-1]] for name, each in whole.items()}, sizes
        progress("Parsing words", bounds[-1], len(script.words))


def read_in_parts(
    engine: Engine, script: Script, progress: Progress = silent, mapper: Mapper = in_threads
) -> Iterator[Columns]:
    """Columns with a value for each cell, a batch at a time. Each sentence starts afresh."""
    for columns, sizes in _word_parts(engine, script, progress, (), mapper):
        yield cell_columns(engine, columns, sizes)


def joined(parts: Iterable[Columns]) -> Columns:
    """It empties the parts as it goes, so that the result is not in memory twice."""
    parts = list(parts)
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def read_passages(
    engine: Engine,
    passages: Sequence[Sequence[str]],
    named_words: Sequence[int | None],
    progress: Progress = silent,
    needs: Sequence[Need] = (),
) -> Columns:
    """Columns with a value for each cell of each passage."""
    return joined(read_in_parts(engine, Script(passages, named_words, needs), progress))


def read_words(engine: Engine, script: Script, corners: Sequence[str] = ()) -> Columns:
    """Columns with a value for each word, however many a cell has."""
    return joined(
        columns for columns, _ in _word_parts(engine, script, silent, corners, in_threads)
    )
