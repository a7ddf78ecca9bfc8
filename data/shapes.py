"""The four shapes of stimulus table, reduced to passages of words and the word each row is for."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import limits
from .arrays import Indices
from .errors import LexpectError, notice
from .grids import column_key
from .tables import Columns, Table, TableSource, check_rows, read_table

Source: TypeAlias = TableSource | Iterable[str]
"""A text, several texts, a DataFrame or a file."""
Shape = Literal["sentence", "position", "target", "word"]

SHAPE_COLUMNS = (("sentence",), ("prime", "target"), ("context", "target"), ("word",))
_GROUP_NAMES = ("item", "story", "text", "sentenceid", "trial", "passage", "document", "article")
_FILE_NAME = re.compile(r"\.(csv|tsv|txt|xlsx?|ods|parquet|json)(\.(gz|xz|zst))?\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Stimuli:
    """Passages to be read, each from a fresh context. Rows that repeat a passage share it."""

    table: Table
    shape: Shape
    words: list[str]
    """The words of all passages as typed. A `word` or `target` cell counts as one word."""
    starts: Indices
    """Passage i is words[starts[i]:starts[i + 1]]."""
    targets: Indices
    """For each output row, the index of its word in `words`, or -1 if it has none."""
    rows: Indices
    """For each output row, the row of the table."""
    notes: NDArray[np.object_]
    """For each output row, why it has no word, or ''."""

    def passage_of(self, words: int | Indices) -> Any:
        """The passage that holds each of these indices into `words`."""
        return np.searchsorted(self.starts, words, side="right") - 1

    def passage_of_rows(self) -> Indices:
        """For each output row, its passage, or -1 if it has no word."""
        return self.passage_of(self.targets)

    def at_rows(self, values: Any) -> Any:
        """Values for each of `words`, as values for each output row; missing where it has none."""
        if isinstance(values, list):
            values = np.array(values, dtype=object)
        if values.dtype.kind in "biu":
            values = pd.array(values)  # nullable, so that the type is the same with gaps
        return pd.api.extensions.take(values, self.targets, allow_fill=True)

    def result(self, by_word: Mapping[str, Any], notes: Sequence[str] | Any) -> pd.DataFrame:
        """The output table, from columns and notes that have a value for each of `words`."""
        added: dict[str, Any] = {}
        if self.shape == "sentence":
            position = self.targets - self.starts[self.passage_of_rows()] + 1
            added["sentence_id"] = self.rows + 1
            added["position"] = np.where(self.targets < 0, 1, position)
            added["word"] = self.at_rows(self.words)
        added |= {name: self.at_rows(values) for name, values in by_word.items()}
        word_notes = self.at_rows(np.asarray(notes, dtype=object))
        added["note"] = np.where(self.targets < 0, self.notes, word_notes)
        return self.table.with_results(added, self.rows if self.shape == "sentence" else None)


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
) -> Stimuli:
    """Stimuli from texts, a DataFrame or a file, in whichever shape their columns give."""
    table = read_table(table_source(source, file), SHAPE_COLUMNS, columns, lines_as="sentence")
    return stimuli_of(table, group)


def table_source(source: Source | None, file: TableSource | None) -> TableSource:
    """The table that a function's first argument, or else its `file`, stands for."""
    if source is None and file is not None:
        return file
    if source is None or file is not None:
        raise LexpectError("Give either text to read or a table (--file), and not both.")
    if isinstance(source, pd.DataFrame | os.PathLike):
        return source
    if isinstance(source, Mapping):
        return pd.DataFrame(source)
    texts = [source] if isinstance(source, str) else list(source)
    if not all(map(pd.api.types.is_scalar, texts)):
        raise LexpectError("Give each text as one string, with spaces between its words.")
    if len(texts) == 1 and names_a_file(texts[0]):
        return texts[0]
    return pd.DataFrame({"sentence": texts})


def stimuli_of(table: Table, group: str | None = None, apart: Sequence[str] = ()) -> Stimuli:
    """Find the shape of a table that is already read.

    Rows that differ in a column of `apart` do not share a passage.
    """
    shape = _shape(table, group)
    _notice_unread(table, shape, group)
    if shape == "word":
        return _running_text(table, group)
    roles = [_context_role(table), "target"] if shape == "target" else ["sentence"]
    keys = list(zip(*map(table.texts, [*roles, *apart]), strict=True))
    numbering: dict[Any, int] = {}
    passage = np.array([numbering.setdefault(key, len(numbering)) for key in keys])
    passages = [[*key[0].split(), *key[1 : len(roles)]] for key in numbering]
    starts = np.cumsum([0, *map(len, passages)])
    length = np.diff(starts)[passage]
    rows = np.arange(len(table))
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
        notes = np.where(length[rows] == 0, "the sentence is empty", "")
    elif shape == "target":
        offset = length - 1
        notes = np.array(["" if key[1] else "the target is empty" for key in keys])
    else:
        position = table.numbers("position")
        _check_positions(table, position)
        _check_first_position(table, position, [passages[i] for i in passage])
        notes = np.select(
            [np.isnan(position), position > length],
            ["the position is empty", "the position is past the end of the sentence"],
            "",
        )
        offset = np.where(notes == "", position, 1).astype(np.intp) - 1
    words = [word for words in passages for word in words]
    found = np.where(notes == "", starts[passage[rows]] + offset, -1)
    return Stimuli(table, shape, words, starts, found, rows, notes.astype(object))


def _shape(table: Table, group: str | None) -> Shape:
    def has(role: str) -> bool:
        return table.find(role) is not None

    if group is not None or ("word" in table.columns and "sentence" not in table.columns):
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
        return "sentence"
    if has("word"):
        return "word"
    raise table.lacks(
        "a column 'sentence', or 'word', or 'target' with 'prime' or 'context'", "sentence"
    )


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


def _check_first_position(
    table: Table, position: NDArray[np.float64], sentences: Sequence[Sequence[str]]
) -> None:
    """Positions that count from 0 show in a column with the words that they mean."""
    for role in filter(table.find, ("word", "target")):
        matches = [0, 0]
        for place, words, typed in zip(position, sentences, table.texts(role), strict=True):
            for shift in (0, 1):
                if place + shift <= len(words):
                    matches[shift] += column_key(words[int(place) + shift - 1]) == column_key(typed)
        if matches[1] > 2 * matches[0] and matches[1] > len(table) / 2:
            raise LexpectError(
                f"In {table.name}, '{table.label(role)}' holds the word after the one at "
                "'position'. Positions count from 1, so add 1 to them."
            )


def _context_role(table: Table) -> str:
    roles = [role for role in ("prime", "context") if role in table.columns]
    roles = roles or [role for role in ("prime", "context") if table.find(role) is not None]
    if len(roles) > 1:
        raise LexpectError(
            f"{table.name} has both 'prime' and 'context'. Choose with --column context=NAME."
        )
    return roles[0]


def _check_positions(table: Table, position: NDArray[np.float64]) -> None:
    bad = np.flatnonzero((position < 1) | (position % 1 > 0))
    if len(bad):
        raise LexpectError(
            f"{table.name}, data row {bad[0] + 1}: position is {position[bad[0]]:g}, "
            "but positions are whole numbers that count from 1."
        )


def _notice_gaps(position: NDArray[Any], is_first: NDArray[np.bool_], words: NDArray[Any]) -> None:
    """Positions need only give the order, but where they count words a gap means a lost word."""
    steps = np.where(is_first, np.nan, np.diff(position, prepend=np.nan))
    gaps = np.flatnonzero(steps > 1)
    if 0 < len(gaps) < np.sum(steps == 1):
        notice(
            f"Words seem to be missing in {len(gaps):,} place{'s' * (len(gaps) > 1)}, first before "
            f"{words[gaps[0]][:30]!r} at position {position[gaps[0]]:g}, and the words after them "
            "are read without them. Score whole texts, and leave out trials afterwards."
        )


def _running_text(table: Table, group: str | None) -> Stimuli:
    cells = np.array(table.texts("word"), dtype=object)
    groups = np.zeros(len(table), dtype=np.intp)
    if group is not None:
        for name in [group] if table.find(group) is not None else group.split(","):
            codes = pd.factorize(np.array(table.texts(name.strip()), dtype=object))[0]
            groups = pd.factorize(groups * len(table) + codes)[0]
    rows = np.arange(len(table))
    has_positions = table.find("position") is not None
    position = table.numbers("position") if has_positions else rows
    notes = np.select(
        [cells == "", np.isnan(position)], ["the word is empty", "the position is empty"], ""
    )
    order = np.lexsort((position, groups))
    order = order[notes[order] == ""]
    # Rows at one position, such as several readers' trials, are the same word read once.
    new_group = np.diff(groups[order], prepend=-1) != 0
    new_word = new_group | (np.diff(position[order], prepend=np.nan) != 0)
    words = cells[order[new_word]]
    targets = np.full(len(table), -1)
    targets[order] = np.cumsum(new_word) - 1
    clash = order[words[targets[order]] != cells[order]]
    if len(clash):
        row = clash[0]
        raise LexpectError(
            f"{table.name}, data row {row + 1}: {cells[row]!r} and {words[targets[row]]!r} both "
            f"have position {position[row]:g}. Name the column that tells texts apart with --group."
        )
    if has_positions:
        _notice_gaps(position[order[new_word]], new_group[new_word], words)
    starts = np.append(np.flatnonzero(new_group[new_word]), len(words))
    return Stimuli(table, "word", words.tolist(), starts, targets, rows, notes.astype(object))
