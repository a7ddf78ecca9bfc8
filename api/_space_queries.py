"""`space similarity`, `space neighbours`, `space associates` and `space learn`."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ._output import check_outputs, deliver, notice_words, shown_progress
from .analysis.semantics import queries
from .data.errors import LexpectError
from .data.files.atomic import PathLike
from .data.files.frames import is_frame
from .data.files.tables import Columns, Table, TableSource, check_rows, read_table
from .data.limits import check_range
from .data.spaces.space import SpaceSource, load_space
from .data.stimuli.shapes import names_a_file, table_source
from .models.similarity.vectors import WordVectors, word_vectors

type Words = TableSource | Iterable[str]
"""A word, several words, a DataFrame or a file."""


def similarity(
    word1: Words | None = None,
    word2: str | Iterable[str] | None = None,
    *,
    file: TableSource | None = None,
    columns: Columns = None,
    space: SpaceSource = None,
    preset: str = "default",
    rank: int | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """The cosine of pairs of words: given here, or in a table's columns `word1` and `word2`.

    By default the vectors are PPMI reduced by SVD; with `preset="paper"` they are raw counts.
    """
    check_outputs([word1, file, space], [output])
    table = _pairs(word1, word2, file, ("word1", "word2"), columns)
    first, second = table.texts("word1"), table.texts("word2")
    vectors = _vectors(space, preset, rank)
    with shown_progress() as progress:
        cosines = vectors.similarity(first, second, progress)
    notes = np.full(len(table), "", object)
    missing = np.flatnonzero(np.isnan(cosines))
    reasons = _reasons(vectors, [words[row] for row in missing for words in (first, second)])
    notes[missing] = [reasons[first[row]] or reasons[second[row]] for row in missing]
    return deliver(table.with_results({"similarity": cosines, "note": notes}), output)


def neighbours(
    words: Words | None = None,
    *,
    file: TableSource | None = None,
    columns: Columns = None,
    number: int = 15,
    min_frequency: float = 3.0,
    space: SpaceSource = None,
    preset: str = "default",
    rank: int | None = None,
    plot: PathLike | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Each word's most similar content words, of Zipf frequency `min_frequency` or more."""
    check_outputs([words, file, space], [output], [plot])
    table, asked = _asked(words, file, columns, number)
    vectors = _vectors(space, preset, rank)
    reasons = _reasons(vectors, asked)
    with shown_progress() as progress:
        found = queries.neighbours(vectors, list(reasons), number, min_frequency, progress)
    if plot is not None:
        _draw_map(vectors, {word: found[word]["neighbour"] for word in found}, plot)
    return deliver(_ranked(table, asked, found, reasons, "no word is frequent enough"), output)


def associates(
    words: Words | None = None,
    *,
    file: TableSource | None = None,
    columns: Columns = None,
    number: int = 15,
    min_count: float = 5,
    min_frequency: float = 3.0,
    space: SpaceSource = None,
    preset: str = "default",
    output: PathLike | None = None,
) -> pd.DataFrame:
    """The words that occur near each word most above chance, by log odds ratio (base e).

    Pairs seen fewer than `min_count` times are left out, as their ratios are mostly chance.
    """
    check_outputs([words, file, space], [output])
    table, asked = _asked(words, file, columns, number)
    space = load_space(space)
    reasons = {word: space.row_of(word)[1] for word in asked}
    found = queries.associates(space, preset, list(reasons), number, min_count, min_frequency)
    notice_words("without a vector", (word for word in reasons if reasons[word]))
    return deliver(_ranked(table, asked, found, reasons, "no pair is frequent enough"), output)


def learn(
    passage: Words | None = None,
    probe: str | Iterable[str] | None = None,
    *,
    file: TableSource | None = None,
    columns: Columns = None,
    word: str | None = None,
    experience: float | None = None,
    space: SpaceSource = None,
    preset: str = "default",
    rank: int | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Learn a word from a passage, and give its similarity to a probe, a candidate meaning.

    The word is written `___`, or is named by `word`; `@@` separates passages about one word.
    `experience` adds that many earlier exemplars of `word` from the corpus. A table has columns
    `passage` and `probe`, and may have `word` and `experience`.
    """
    check_outputs([passage, file, space], [output])
    table = _pairs(passage, probe, file, ("passage", "probe"), columns)
    probes, lessons = table.texts("probe"), _lessons(table, word, experience)
    vectors = _vectors(space, preset, rank)
    reasons = _reasons(vectors, probes)
    with shown_progress() as progress:
        cosines, exemplars, unlearned = queries.learned(vectors, lessons, probes, progress)
    notes = [why or reasons[probe] for why, probe in zip(unlearned, probes, strict=True)]
    if not exemplars.any() and np.isnan(cosines).all():
        raise LexpectError("No passage has the new word. Write it as ___, or name it with --word.")
    results = {"similarity": cosines, "exemplars": exemplars, "note": notes}
    return deliver(table.with_results(results), output)


def _lessons(table: Table, word: str | None, experience: float | None) -> queries.Lessons:
    """The rows that share each passage, word and amount of earlier experience."""
    has_words = word is None and table.find("word") is not None
    names = table.texts("word") if has_words else [word or ""] * len(table)
    amounts = np.full(len(table), experience or 0.0)
    if experience is None and table.find("experience") is not None:
        amounts = np.nan_to_num(table.numbers("experience"))
    if not np.all((amounts >= 0) & np.isfinite(amounts)):
        raise LexpectError("experience is a number of earlier exemplars, from 0 up.")
    lessons: queries.Lessons = {}
    for row, lesson in enumerate(zip(table.texts("passage"), names, amounts.tolist(), strict=True)):
        if lesson[2] and not lesson[1]:
            raise LexpectError("Earlier experience needs the word that it is of: give --word.")
        lessons.setdefault(lesson, []).append(row)
    return lessons


def _vectors(space: SpaceSource, preset: str, rank: int | None) -> WordVectors:
    with shown_progress() as progress:
        return word_vectors(load_space(space), preset, rank, progress)


def _reasons(vectors: WordVectors, words: Sequence[str]) -> dict[str, str]:
    """For each distinct word, why it has no vector, or ''."""
    reasons = queries.why_no_vectors(vectors, words)
    notice_words("without a vector", (word for word in reasons if word and reasons[word]))
    return reasons


def _pairs(
    first: Words | None,
    second: str | Iterable[str] | None,
    file: TableSource | None,
    roles: tuple[str, str],
    columns: Columns,
) -> Table:
    """A table, or two lists of which one may be a single text to go with each of the other."""
    if second is None:
        return given_table(first, file, roles, columns)
    if first is None or file is not None or is_frame(first) or isinstance(first, os.PathLike):
        raise LexpectError(f"Give either {' and '.join(roles)} or a table (--file), and not both.")
    sides: list[Any] = [[side] if isinstance(side, str) else side for side in (first, second)]
    left, right = map(list, sides)
    if len(left) != len(right) and 1 not in (len(left), len(right)):
        raise LexpectError(f"{roles[0]} has {len(left)} entries, but {roles[1]} has {len(right)}.")
    both = np.broadcast_arrays(np.array(left, object), np.array(right, object))
    return read_table(pd.DataFrame(dict(zip(roles, both, strict=True))), [roles])


def given_table(
    first: Words | None, file: TableSource | None, roles: tuple[str, str], columns: Columns
) -> Table:
    """The table that a first argument, or else `file`, is or names."""
    sources: list[Any] = [source for source in (first, file) if source is not None]
    if len(sources) != 1 or not (first is None or _is_table(first)):
        raise LexpectError(f"Give both {' and '.join(roles)}, or else a table (--file).")
    return read_table(sources[0], [roles], columns)


def _is_table(source: object) -> bool:
    return is_frame(source) or names_a_file(source)


def word_table(words: Words | None, file: TableSource | None, role: str, columns: Columns) -> Table:
    """Words given directly, a table with a column of them, or a file with one a line."""
    if (words is None) == (file is None):
        raise LexpectError(f"Give either {role}s or a table (--file), and not both.")
    source = table_source(words, file)
    if isinstance(source, pd.DataFrame) and source is not words and source is not file:
        source = source.set_axis([role], axis=1)
    return read_table(source, [(role,)], columns, lines_as=role)


def _asked(
    words: Words | None, file: TableSource | None, columns: Columns, number: int
) -> tuple[Table, list[str]]:
    check_range("number", number, 1, 100_000)
    table = word_table(words, file, "word", columns)
    check_rows("The result", len(table) * number)
    return table, table.texts("word")


def _ranked(
    table: Table,
    asked: list[str],
    found: dict[str, dict[str, Any]],
    reasons: dict[str, str],
    otherwise: str,
) -> pd.DataFrame:
    """A row for each thing found for each word; a word with none keeps one row, with a note."""
    sizes = np.array([len(next(iter(found[word].values()))) for word in asked])
    rows = np.repeat(np.arange(len(table)), np.maximum(sizes, 1))
    ranks = [rank for size in sizes for rank in range(1, size + 1) or [None]]
    results: dict[str, Any] = {"rank": pd.array(ranks, dtype="Int64")}
    for name in found[asked[0]]:
        results[name] = [value for word in asked for value in list(found[word][name]) or [np.nan]]
    results["note"] = ["" if sizes[row] else reasons[asked[row]] or otherwise for row in rows]
    return table.with_results(results, rows)


def _draw_map(vectors: WordVectors, found: dict[str, list[str]], plot: PathLike) -> None:
    from .analysis.figures import save_figure
    from .analysis.semantics.neighbour_map import neighbourhood_figure

    save_figure(neighbourhood_figure(vectors, found), plot)
