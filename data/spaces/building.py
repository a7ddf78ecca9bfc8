"""From corpus files to a space, in two passes whose memory follows the table, not the corpus.

The first pass tokenises the text into a temporary file of token ids. The second counts windows.
"""

import math
import tempfile
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, zip_longest
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..errors import LexpectError
from ..progress import Progress, silent
from ..workers import Workers, local_workers
from .associates import Associates, distance_weights
from .corpus import CorpusFile, read_chunks
from .count_table import CountTable
from .counting import BREAK, count_windows
from .lemma_repair import repaired_lemma
from .scanning import END, Ids, Scan, TokenNumbers, scan_text
from .space import GAP, Document, Space
from .tokens import Tokeniser, parts_of
from .vocabulary import UNKNOWN, Vocabulary, compound_name, number_distinct

_LISTED_COUNT = 3  # rarer words are left out of the vocabulary
_HELD_OUT_SHARE, _HELD_OUT_SHORTEST, _HELD_OUT_KEPT = 0.05, 100, 4000


@dataclass(frozen=True)
class BuildSettings:
    tokeniser: Tokeniser
    window: int = 5
    dimensions: int = 5000
    min_count: int = 25
    held_out: int = 200
    """The most documents to set aside."""
    documents: Mapping[str, str] = field(default_factory=dict)
    """For patterns of file names, what ends a document. The last match holds."""
    associates: int = 0
    """The most associates to keep for a word; with 0, none are counted."""
    weights: Mapping[str, int] = field(default_factory=dict)
    """For patterns of file names, how many times their text counts towards associates."""
    seed: int = 0
    without: tuple[str, ...] = ()
    """Documents that have one of these tokens are left out."""
    chunk_size: int = 4_000_000
    """Characters of a task in the first pass. In the second it has up to 1.5 times as many ids."""


def for_file(by_pattern: Mapping[str, Any], file: CorpusFile, otherwise: Any) -> Any:
    """The value of the last pattern that the file matches."""
    matching = [value for pattern, value in by_pattern.items() if file.matches(pattern)]
    return matching[-1] if matching else otherwise


class _Span(NamedTuple):
    file: CorpusFile
    first: int
    last: int


class _Stream:
    """The tokenised corpus, on disk."""

    def __init__(self, file: IO[bytes], tokeniser: Tokeniser) -> None:
        self._file = file
        self.size = 0
        self._numbers = TokenNumbers(tokeniser)
        self.types = self._numbers.tokens
        self.documents: list[_Span] = []
        """Those long enough to be set aside."""
        self.genre_sizes: Counter[str] = Counter()
        self.file_ends: dict[CorpusFile, int] = {}
        self._document_start = 0

    def append(self, source: CorpusFile, scan: Scan) -> None:
        ids = self._numbers.ids(scan)
        bounds = np.append(self._document_start, self.size + np.flatnonzero(ids == END) + 1)
        for long in np.flatnonzero(np.diff(bounds) > _HELD_OUT_SHORTEST):
            self.documents.append(_Span(source, int(bounds[long]), int(bounds[long + 1]) - 1))
        self._document_start = int(bounds[-1])
        self.genre_sizes[source.genre] += len(ids)
        self.size += len(ids)
        self.file_ends[source] = self.size
        self._file.write(ids.data)

    def read(self, first: int, last: int) -> Ids:
        """These tokens; places outside the corpus read as document ends."""
        start, stop = max(first, 0), min(last, self.size)
        self._file.seek(4 * start)
        ids = np.frombuffer(self._file.read(4 * (stop - start)), np.int32)
        return np.pad(ids, (start - first, last - stop), constant_values=END)

    def type_counts(self, step: int) -> NDArray[np.int64]:
        counts = np.zeros(len(self.types), np.int64)
        for first in range(0, self.size, step):
            counts += np.bincount(self.read(first, first + step), minlength=len(counts))
        return counts

    def take_out(self, first: int, last: int) -> Ids:
        ids = self.read(first, last)
        self._file.seek(4 * first)
        self._file.write(np.full_like(ids, END).data)
        return ids

    def drop_documents(self, tokens: Sequence[str], step: int) -> None:
        """Take out every document that has one of these tokens."""
        forms = ["", *(parts_of(name)[0].lower() for name in list(self.types)[1:])]
        if absent := [token for token in tokens if token not in forms]:
            raise LexpectError(f"--without: no document has the word {absent[0]!r}.")
        marks = [number for number, form in enumerate(forms) if form in tokens]
        start, is_marked = 0, False
        dropped: dict[int, int] = {}
        for first in range(0, self.size, step):
            ids = self.read(first, min(first + step, self.size))
            ends = np.flatnonzero(ids == END)
            marked = np.bincount(
                ends.searchsorted(np.flatnonzero(np.isin(ids, marks))), minlength=len(ends) + 1
            )
            marked[0] += is_marked
            starts = np.append(start, first + ends + 1)
            dropped |= {starts[i]: first + ends[i] for i in np.flatnonzero(marked[:-1])}
            start, is_marked = starts[-1], marked[-1] > 0
        for first, last in dropped.items():
            self.take_out(first, last)
        self.documents = [span for span in self.documents if span.first not in dropped]


def build_space(
    files: Sequence[CorpusFile],
    settings: BuildSettings,
    workers: Workers,
    progress: Progress = silent,
) -> Space:
    with tempfile.TemporaryFile() as spool:
        stream = _Stream(spool, settings.tokeniser)
        _tokenise(files, settings, workers, stream, progress)
        if settings.without:
            stream.drop_documents(settings.without, settings.chunk_size)
        spans = _choose_held_out(stream, settings)
        openings = [
            stream.take_out(span.first, span.last)[:_HELD_OUT_KEPT].copy() for span in spans
        ]
        vocabulary, word_of = _vocabulary(stream, settings, progress)
        rows = int((vocabulary.frequencies >= settings.min_count).sum())
        is_content = np.array([settings.tokeniser.is_content(w) for w in vocabulary.words], bool)
        context_ids = np.flatnonzero(is_content)[: settings.dimensions].astype(np.int32)
        if not rows or not len(context_ids):
            raise LexpectError(
                f"The corpus has {vocabulary.corpus_size:,} words, and too few that occur "
                f"{settings.min_count} times. Give more text, or a lower --min-count."
            )
        counter = _Counter(stream, word_of, rows, 3 * settings.chunk_size // 2, workers, progress)
        flat = np.ones(settings.window, np.int32)
        counts = counter.count("Counting windows", context_ids, flat, {})
        with local_workers() as threads:
            table = CountTable.pack(counts, threads.executor.map)
        associates = None
        if settings.associates:
            every = np.where(is_content[:rows], np.arange(rows), UNKNOWN)
            tapered = distance_weights(settings.window)
            counts = counter.count("Counting associates", every, tapered, settings.weights)
            associates = Associates.select(counts, vocabulary.frequencies, settings.associates)
    content_of = np.where(np.isin(word_of, np.flatnonzero(is_content)), word_of, np.int32(GAP))
    held_out = tuple(
        Document(f"{span.file.path.name}:{span.first}", span.file.genre, content_of[opening])
        for span, opening in zip(spans, openings, strict=True)
    )
    recorded = ("documents", "associates", "weights", "without", "seed")
    origin = {name: getattr(settings, name) for name in recorded}
    origin["files"] = [file.path.name for file in files]
    parts = (table, settings.window, settings.min_count, held_out, associates, origin)
    return Space(vocabulary, context_ids, *parts)


def _tokenise(
    files: Sequence[CorpusFile],
    settings: BuildSettings,
    workers: Workers,
    stream: _Stream,
    progress: Progress,
) -> None:
    sources: deque[CorpusFile] = deque()

    def tasks() -> Iterator[tuple[str, bool]]:
        for file in files:
            for chunk in read_chunks(
                file.path, for_file(settings.documents, file, "blank-line"), settings.chunk_size
            ):
                sources.append(file)
                yield chunk, settings.tokeniser.keeps_case

    for scan in workers.map(scan_text, tasks()):
        stream.append(sources.popleft(), scan)
        progress("Reading words", stream.size, None)


def _choose_held_out(stream: _Stream, settings: BuildSettings) -> list[_Span]:
    """Random documents, the genres taking turns, and never more than a small share of a genre."""
    # Where each file is one document, and so a genre of its own, the files share one allowance.
    sizes = Counter(span.file.genre for span in stream.documents)
    pool_of = {genre: genre if sizes[genre] > 1 else "" for genre in stream.genre_sizes}
    room = dict.fromkeys(pool_of.values(), 0.0)
    for genre, size in stream.genre_sizes.items():
        room[pool_of[genre]] += size * _HELD_OUT_SHARE
    by_genre: dict[str, list[_Span]] = {pool: [] for pool in room}
    for place in np.random.default_rng(settings.seed).permutation(len(stream.documents)):
        span = stream.documents[place]
        if span.last - span.first <= room[pool := pool_of[span.file.genre]]:
            room[pool] -= span.last - span.first
            by_genre[pool].append(span)
    in_turns = list(filter(None, chain.from_iterable(zip_longest(*by_genre.values()))))
    return sorted(in_turns[: settings.held_out], key=lambda span: span.first)


def _vocabulary(
    stream: _Stream, settings: BuildSettings, progress: Progress
) -> tuple[Vocabulary, Ids]:
    """The vocabulary, and the word id of each token id."""
    types, type_counts = list(stream.types)[1:], stream.type_counts(settings.chunk_size)[1:]
    firsts = [parts_of(name)[0] for name in types]
    compounds: Counter[str] = Counter()
    for name, form, count in zip(types, firsts, type_counts.tolist(), strict=True):
        if name != form:
            compounds[compound_name(name)] += count
    forms, form_of = number_distinct(firsts)
    counts = np.bincount(form_of, type_counts, len(forms)).astype(np.int64)
    least = min(_LISTED_COUNT, settings.min_count)
    lemmas: list[str] = []
    for first in range(0, len(forms), 20_000):
        progress("Finding lemmas", first, len(forms))
        lemmas += map(settings.tokeniser.lemma, forms[first : first + 20_000])
    if settings.tokeniser.lemmas and settings.tokeniser.language == "en":
        seen = dict(zip(forms, counts.tolist(), strict=True))
        lemmas = [repaired_lemma(*pair, seen) for pair in zip(forms, lemmas, strict=True)]
    distinct, codes = number_distinct(lemmas)
    totals = np.bincount(codes, counts, len(distinct)).astype(np.int64)
    listed = np.flatnonzero(totals >= least).tolist()
    order = np.array(sorted(listed, key=distinct.__getitem__), np.intp)
    order = order[np.argsort(-totals[order], kind="stable")]
    rank = np.full(len(distinct), UNKNOWN, np.int32)
    rank[order] = np.arange(len(order))
    word_of = rank[codes]
    triples = zip(forms, lemmas, word_of.tolist(), strict=True)
    inflections = sorted((form, word) for form, lemma, word in triples if form != lemma)
    capitals = np.bincount(codes, counts * [form[0].isupper() for form in forms], len(distinct))
    vocabulary = Vocabulary(
        settings.tokeniser,
        [distinct[place] for place in order],
        totals[order],
        {form: word for form, word in inflections if word != UNKNOWN},
        int(totals.sum()),
        dict(sorted(pair for pair in compounds.items() if pair[1] >= least)),
        frozenset(np.flatnonzero(2 * capitals[order] > totals[order]).tolist()),
    )
    return vocabulary, np.insert(word_of[form_of], END, BREAK)


@dataclass(frozen=True)
class _Counter:
    stream: _Stream
    word_of: Ids
    rows: int
    step: int
    workers: Workers
    progress: Progress

    def count(
        self, stage: str, context_ids: NDArray[Any], by_distance: Ids, weights: Mapping[str, int]
    ) -> sparse.csr_array:
        """One pass. Column j counts word context_ids[j], or nothing if that is UNKNOWN."""
        shape, margin = (self.rows, len(context_ids)), len(by_distance)
        column_of = np.full(self.word_of.max() + 3, UNKNOWN, np.int32)
        column_of[context_ids[context_ids >= 0]] = np.flatnonzero(context_ids >= 0)
        parts = list(self._parts(weights))
        tasks = (
            (
                self.word_of[self.stream.read(first - margin, last + margin)],
                column_of,
                shape,
                by_distance * weight,
            )
            for first, last, weight in parts
        )
        most = 2 * self.stream.size * int(by_distance.sum()) * max(weights.values(), default=1)
        kind = np.int32 if most < 2**31 else np.int64
        total = sparse.csr_array(shape, dtype=kind)
        for part, counts in zip(parts, self.workers.map(count_windows, tasks), strict=True):
            total = total + counts if total.nnz else counts.astype(kind, copy=False)
            self.progress(stage, part[1], self.stream.size)
        return total

    def _parts(self, weights: Mapping[str, int]) -> Iterator[tuple[int, int, int]]:
        """Stretches of the corpus that have one weight."""
        start, ends, size = 0, self.stream.file_ends, self.stream.size
        # Adding up the tasks' counts is serial, so each worker gets the same few, large tasks.
        rounds = math.ceil(size / (self.step * self.workers.number))
        step = math.ceil(size / (rounds * self.workers.number))
        for weight, files in groupby(ends, lambda file: for_file(weights, file, 1)):
            end = max(ends[file] for file in files)
            yield from (
                (first, min(first + step, end), weight) for first in range(start, end, step)
            )
            start = end
