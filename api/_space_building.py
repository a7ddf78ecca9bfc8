"""`space build`, `space export` and `space info`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._output import check_outputs, deliver, shown_progress
from .data import limits
from .data.errors import LexpectError, notice
from .data.files.atomic import PathLike, check_output
from .data.files.text import read_text
from .data.limits import check_range
from .data.spaces.corpus import DOCUMENT_RULES, CorpusFile, find_files
from .data.spaces.function_words import function_words_of
from .data.spaces.space import Space, SpaceSource, load_space
from .data.spaces.tokens import Tokeniser, check_language, split_tokens

if TYPE_CHECKING:
    import pandas as pd

_MOST_WEIGHT = 20


def build(
    corpus: PathLike | Sequence[PathLike],
    *,
    output: PathLike | None = None,
    window: int = 5,
    dimensions: int = 5000,
    language: str = "en",
    lemmas: bool = True,
    function_words: PathLike | Iterable[str] | None = None,
    min_count: int = 25,
    documents: str | Mapping[str, str] = "blank-line",
    without: str | Iterable[str] | None = None,
    held_out: int = 200,
    associates: int = 0,
    weights: Mapping[str, int] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
) -> Space:
    """Count which context words occur within `window` words of each word of a corpus.

    `corpus` names files, folders and glob patterns. `documents` says what ends a document
    ("blank-line", "line" or "file"), for all files or by patterns of their names. Documents that
    have a word of `without` are left out. `associates` also keeps that many of each word's
    strongest associates, with files counted `weights` times.
    """
    from .data.spaces.building import BuildSettings, build_space
    from .data.workers import dask_workers, local_workers

    files = find_files(corpus)
    check_output(output, [function_words, *(file.path for file in files)])
    check_range("window", window, 1, limits.WINDOW_WORDS)
    check_range("dimensions", dimensions, 1, limits.CONTEXT_WORDS)
    check_range("associates", associates, 0, limits.CONTEXT_WORDS)
    check_range("min_count", min_count, 1)
    check_range("held_out", held_out, 0)
    check_range("seed", seed, 0)
    check_range("workers", 1 if workers is None else workers, 1, 1024)
    rules = {"*": documents} if isinstance(documents, str) else dict(documents)
    _check_patterns(files, rules, weights or {}, associates)
    tokeniser = _tokeniser(language, lemmas, function_words)
    marks = split_tokens(without if isinstance(without, str) else " ".join(without or ()))
    sizes = (window, dimensions, min_count, held_out)
    settings = BuildSettings(
        tokeniser, *sizes, rules, associates, weights or {}, seed, tuple(marks)
    )
    pool = dask_workers(scheduler) if scheduler else local_workers(workers)
    with pool as running, shown_progress() as progress:
        space = build_space(files, settings, running, progress)
    if output is not None:
        space.save(output)
    return space


def _check_patterns(
    files: list[CorpusFile], rules: Mapping[str, str], weights: Mapping[str, int], associates: int
) -> None:
    for pattern in (*rules, *weights):
        if not any(file.matches(pattern) for file in files):
            raise LexpectError(f"No corpus file or folder is named like {pattern!r}.")
    for rule in rules.values():
        if rule not in DOCUMENT_RULES:
            raise LexpectError(f"documents is one of {', '.join(DOCUMENT_RULES)}, not {rule!r}.")
    for weight in weights.values():
        check_range("A weight", weight, 1, _MOST_WEIGHT)
    if weights and not associates:
        raise LexpectError("Weights apply to associates only; give --associates 400 too.")


def _tokeniser(language: str, lemmas: bool, listed: PathLike | Iterable[str] | None) -> Tokeniser:
    code = None if language.lower() == "none" else language.lower()
    if lemmas and code:
        check_language(code)
    if listed is None:
        closed = function_words_of(code)
        if not closed:
            notice("With no --function-words, every word is a content word.")
    else:
        text = read_text(listed) if isinstance(listed, str | os.PathLike) else " ".join(listed)
        closed = frozenset(split_tokens(text))
    return Tokeniser(code, lemmas and code is not None, closed)


def export(
    space: SpaceSource = None,
    *,
    output: PathLike,
    preset: str = "default",
    rank: int | None = None,
) -> None:
    """Write a space for other tools; the extension of `output` picks the format.

    .npz: the counts, for `scipy.sparse.load_npz`. .csv, .tsv or .parquet: a row for each count.
    .txt or .vec: word2vec text, of the vectors that `similarity` uses with this `preset`.
    """
    import numpy as np

    from .data.files.text import extension
    from .data.spaces.export import count_rows, save_scipy, save_word2vec
    from .models.similarity.vectors import word_vectors

    check_output(output, [space])
    kind, kinds = extension(output), (".npz", ".csv", ".tsv", ".parquet", ".txt", ".vec")
    if not str(output).lower().endswith(kinds):
        raise LexpectError(f"Cannot tell the format of {output}; use {', '.join(kinds)}.")
    space = load_space(space)
    if kind == ".npz":
        save_scipy(space, output)
    elif kind in (".txt", ".vec"):
        with shown_progress() as progress:
            vectors: Any = word_vectors(space, preset, rank, progress).reduced
        if vectors is None:
            vectors = space.counts.rows(np.arange(len(space.counts)))
        save_word2vec(space.words, vectors, output)
    else:
        deliver(count_rows(space), output)


def info(space: SpaceSource = None, *, output: PathLike | None = None) -> "pd.DataFrame":
    """A space's size, and the settings that it was built with."""
    import pandas as pd

    check_outputs([space], [output])
    space = load_space(space)
    tokeniser = space.vocabulary.tokeniser
    facts = {
        "tokens": space.vocabulary.corpus_size,
        "words": len(space.counts),
        "dimensions": len(space.context_ids),
        "window": space.window,
        "min_count": space.min_count,
        "language": tokeniser.language or "none",
        "lemmas": tokeniser.lemmas,
        "function_words": len(tokeniser.function_words),
        "held_out": len(space.held_out),
        **space.origin,
    }
    return deliver(
        pd.DataFrame({"setting": list(facts), "value": map(str, facts.values())}), output
    )
