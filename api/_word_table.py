"""The table that `parse` gives by word, whole or in parts."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from .data.arrays import Indices
from .data.stimuli.shapes import Stimuli
from .data.stimuli.word_columns import describe_words
from .inference.reading.engine import Engine
from .inference.reading.passages import joined
from .inference.reading.token_columns import Columns
from .inference.reading.word_columns import public_columns

_WORD = "word"


def word_table(
    engine: Engine, stimuli: Stimuli, parts: Iterable[Columns], rows_a_part: int
) -> Iterator[pd.DataFrame]:
    """`parts` have the columns of `stimuli.words`, in order. A word's values are kept only until
    its last row is out, so memory stays flat unless rows go back to words far earlier."""
    rows, total = len(stimuli.targets), len(stimuli.words)
    last_row = np.full(total + 1, -1, np.int32)
    np.maximum.at(last_row, stimuli.targets, np.arange(rows, dtype=np.int32))
    furthest = np.maximum.accumulate(stimuli.targets, dtype=np.int32)
    held: list[Columns] = []
    read = done = 0

    def still_needed(columns: Columns, words: Indices) -> Columns:
        is_kept = last_row[words] >= done
        return {name: values[is_kept] for name, values in (columns | {_WORD: words}).items()}

    for part in parts:
        words = np.arange(read, read := read + len(part["note"]))
        held.append(still_needed(public_columns(engine, part), words))
        ready = int(furthest.searchsorted(np.int32(read)))
        if ready - done >= rows_a_part or read == total:
            columns = joined(held)
            words = columns.pop(_WORD)
            shown = columns | describe_words([stimuli.words[word] for word in words.tolist()])
            notes = shown.pop("note")
            for start in range(done, ready, rows_a_part):
                done = min(start + rows_a_part, ready)
                yield stimuli.result(shown, notes, slice(start, done), words)
            held = [still_needed(columns, words)]
