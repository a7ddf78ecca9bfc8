"""The four shapes of stimulus table, reduced to passages of words and the word each row is for."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import limits
from ..arrays import Indices
from ..errors import LexpectError, notice
from ..files.frames import is_frame
from ..files.headers import column_key
from ..files.tables import Columns, Table, TableSource, read_table
from ..files.text import check_rows, check_spaces
from .marks import sentence_words, unmarked_words
from .named_words import found_positions, given_positions, holds_words
from .running_text import running_text

type Source = TableSource | Iterable[str]
"""A text, several texts, a DataFrame or a file."""
Shape = Literal["sentence", "position", "target", "word"]

SHAPE_COLUMNS = (("sentence",), ("prime", "target"), ("context", "target"), ("word",))
_GROUP_NAMES = ("item", "story", "text", "sentenceid", "trial", "passage", "document", "article")
_FILE_NAME = re.compile(
    r"\.(csv|tsv|txt|xlsx?|ods|parquet|rds|json)(\.(gz|xz|zst))?\Z", re.IGNORECASE
)


@dataclass(frozen=True)
class Stimuli:
    """Passages to be read, each from a fresh context. Rows that repeat a passage share it."""

    table: Table
    shape: Shape
    words: list[str]
    """The words of all passages, without marks. A `word` or `target` cell counts as one word."""
    starts: Indices
    """Passage i is words[starts[i]:starts[i + 1]]."""
    targets: Indices
    """For each output row, the index of its word in `words`, or -1 if it has none."""
    rows: Indices
    """For each output row, the row of the table."""
    notes: NDArray[np.object_]
    """For each output row, why it has no word, or ''."""
    gaps: Indices | Sequence[int] = ()
    """Where gaps are allowed: the words before which some are missing."""

    def passage_of(self, words: int | Indices) -> Any:
        """The passage that holds each of these indices into `words`."""
        return np.searchsorted(self.starts, words, side="right") - 1

    def passage_of_rows(self) -> Indices:
        """For each output row, its passage, or -1 if it has no word."""
        return self.passage_of(self.targets)

    def neighbours(self, offset: int) -> Indices:
        """For each output row, the word `offset` places from its own in its passage, or -1."""
        bounds = np.union1d(self.starts, np.asarray(self.gaps, np.intp))
        stretch, other = (bounds.searchsorted(self.targets + n, "right") for n in (0, offset))
        return np.where((stretch == other) & (self.targets >= 0), self.targets + offset, -1)

    def at_rows(self, values: Any) -> Any:
        """Values for each of `words`, as values for each output row; missing where it has none."""
        return _take(values, self.targets)

    def result(
        self,
        by_word: Mapping[str, Any],
        notes: Sequence[str] | Any,
        rows: slice = slice(None),
        words: Indices | None = None,
    ) -> pd.DataFrame:
        """The output table, from columns and notes that have a value for each of `words`.

        For a part of the table, give its `rows`, and the sorted `words` that the values are for.
        """
        targets, added = self.targets[rows], dict[str, Any]()
        position = targets - self.starts[self.passage_of(targets)] + 1
        if self.shape == "sentence":
            added["sentence_id"] = self.rows[rows] + 1
            added["position"] = np.where(targets < 0, 1, position)
            typed = [self.words[word] if word >= 0 else np.nan for word in targets.tolist()]
            added["word"] = np.array(typed, object)
        elif self.shape == "position" and self.table.find("position") is None:
            added["position"] = pd.arrays.IntegerArray(position, targets < 0)
        places = (
            targets if words is None else np.where(targets < 0, -1, words.searchsorted(targets))
        )
        added |= {name: _take(values, places) for name, values in by_word.items()}
        word_notes = _take(np.asarray(notes, dtype=object), places)
        added["note"] = np.where(targets < 0, self.notes[rows], word_notes)
        return self.table.with_results(added, self.rows[rows])


def _take(values: Any, places: Indices) -> Any:
    if isinstance(values, list):
        values = np.array(values, dtype=object)
    if values.dtype.kind in "biu":
        values = pd.array(values)  # nullable, so that the type is the same with gaps
    return pd.api.extensions.take(values, places, allow_fill=True)


def names_a_file(source: object) -> bool:
    """A string is text, unless it ends as a table's name does or is a file's, extension and all."""
    if isinstance(source, str):
        is_there = bool(os.path.splitext(source)[1].strip(".")) and os.path.isfile(source)
        return is_there or (bool(_FILE_NAME.search(source)) and " " not in source)
    return isinstance(source, os.PathLike)


def read_stimuli(
    source: Source | None = None,
    file: TableSource | None = None,
    group: str | None = None,
    columns: Columns = None,
    allow_gaps: bool = False,
) -> Stimuli:
    """Stimuli from texts, a DataFrame or a file, in whichever shape their columns give."""
    table = read_table(table_source(source, file), SHAPE_COLUMNS, columns, lines_as="sentence")
    return stimuli_of(table, group, allow_gaps=allow_gaps)


def table_source(source: Source | None, file: TableSource | None) -> TableSource:
    """The table that a function's first argument, or else its `file`, stands for."""
    if source is None and file is not None:
        return file
    if source is None or file is not None:
        raise LexpectError("Give either text to read or a table (--file), and not both.")
    if is_frame(source) or isinstance(source, os.PathLike):
        return source
    if isinstance(source, Mapping):
        return pd.DataFrame(source)
    texts = [source] if isinstance(source, str) else list(source)
    if not all(map(pd.api.types.is_scalar, texts)):
        raise LexpectError("Give each text as one string, with spaces between its words.")
    if len(texts) == 1 and names_a_file(texts[0]):
        return texts[0]
    return pd.DataFrame(
        {"sentence": texts}, source.index if isinstance(source, pd.Series) else None
    )


def stimuli_of(
    table: Table, group: str | None = None, apart: Sequence[str] = (), allow_gaps: bool = False
) -> Stimuli:
    """Find the shape of a table that is already read.

    Rows that differ in a column of `apart` do not share a passage. With `allow_gaps`, running
    text that lacks some of its words is read as it stands.
    """
    shape, rows = _shape(table, group), np.arange(len(table))
    if shape == "word":
        text = running_text(table, group, allow_gaps)
        _notice_unread(table, shape, group)
        parts = (text.words, text.starts, text.targets, rows, text.notes, text.gaps)
        return Stimuli(table, shape, *parts)
    _notice_unread(table, shape, group)
    roles = [_context_role(table), "target"] if shape == "target" else ["sentence"]
    keys = list(zip(*map(table.texts, [*roles, *apart]), strict=True))
    numbering: dict[Any, int] = {}
    passage = np.array([numbering.setdefault(key, len(numbering)) for key in keys])
    if roles[0] != "prime":
        check_spaces(table.name, (key[0] for key in numbering))
    passages = [list(map(sys.intern, sentence_words(key[0]))) for key in numbering]
    if shape == "target":
        for words, key in zip(passages, numbering, strict=True):
            words.append(" ".join(unmarked_words(key[1])))
    starts = np.cumsum([0, *map(len, passages)])
    length = np.diff(starts)[passage]
    notes = np.full(len(table), "", object)
    if shape == "sentence":
        repeats = np.maximum(length, 1)
        check_rows("The result", int(repeats.sum()))
        if repeats @ [len(key[0]) for key in keys] > limits.REPEATED_CHARACTERS:
            raise LexpectError(
                f"Each word's row repeats its sentence, and {table.name} has one of "
                f"{length.max():,} words. Give long texts a word a row, in a column 'word'."
            )
        rows = np.repeat(rows, repeats)
        offset = np.arange(len(rows)) - (np.cumsum(repeats) - repeats)[rows]
        notes[length == 0] = "the sentence is empty"
    elif shape == "target":
        offset = length - 1
        notes[[not passages[number][-1] for number in passage]] = "the target is empty"
    else:
        is_given = table.find("position") is not None
        position = (given_positions if is_given else found_positions)(table, passage, passages)
        notes[position > length] = "the position is past the end of the sentence"
        notes[length == 0] = "the sentence is empty"
        notes[np.isnan(position)] = f"the {'position' if is_given else 'word'} is empty"
        offset = np.where(notes == "", position, 1).astype(np.intp) - 1
    words = [word for words in passages for word in words]
    found = np.where((notes == "")[rows], starts[passage[rows]] + offset, -1)
    return Stimuli(table, shape, words, starts, found, rows, notes[rows])


def _shape(table: Table, group: str | None) -> Shape:
    def has(role: str) -> bool:
        return table.find(role) is not None

    if group is not None or ("word" in table.columns and not _is_within_sentences(table)):
        return "word"
    is_pair = has("target") and (has("prime") or has("context"))
    if is_pair and table.columns.keys() & {"prime", "context", "target"}:
        return "target"
    if has("sentence") and has("word") and all(map(str.isdigit, table.texts("sentence"))):
        raise LexpectError(
            f"In {table.name}, 'sentence' holds numbers. If they group the words, "
            f"give --group {table.label('sentence')}."
        )
    if has("sentence") and has("position"):
        return "position"
    if is_pair:
        return "target"
    if has("sentence"):
        return "position" if holds_words(table, "word") else "sentence"
    if has("word"):
        return "word"
    raise table.lacks(
        "a column 'sentence', or 'word', or 'target' with 'prime' or 'context'", "sentence"
    )


def _is_within_sentences(table: Table) -> bool:
    """Whether a column that the user names as `word` picks words out of the rows' sentences,
    and is not one text that runs through them."""
    if "sentence" in table.columns or table.find("sentence") is None:
        return "sentence" in table.columns
    sentences = table.texts("sentence")
    longest = max((len(sentence.split()) for sentence in set(sentences)), default=0)
    if table.find("position") is not None:
        return longest > 1 and not (table.numbers("position") > longest).any()
    pairs = set(zip(sentences, table.texts("word"), strict=True))
    return longest > 1 and len(pairs) < 2 * len(set(sentences))


def _notice_unread(table: Table, shape: Shape, group: str | None) -> None:
    """Columns that the user may expect to matter, and that this shape passes over."""
    names = {column_key(name): name for name in table.frame.columns}
    if shape == "word" and group is None:
        for name in filter(None, map(names.get, _GROUP_NAMES)):
            if table.frame[name].nunique() > 1:
                return notice(f"The words are read as one text; --group {name} would part them.")
    unread = {"sentence": ("context", "target"), "position": ("context",)}.get(shape, ())
    for name in filter(None, map(names.get, unread)):
        if name not in table.columns.values():
            notice(
                f"Only 'sentence' is read, and not {name!r}; see the table shapes in the manual."
            )


def _context_role(table: Table) -> str:
    roles = [role for role in ("prime", "context") if role in table.columns]
    roles = roles or [role for role in ("prime", "context") if table.find(role) is not None]
    if len(roles) > 1:
        raise LexpectError(
            f"{table.name} has both 'prime' and 'context'. Choose with --column context=NAME."
        )
    return roles[0]
