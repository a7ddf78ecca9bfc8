"""A semantic space: co-occurrence counts, their vocabulary and settings, and its file."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..files.archive import BUNDLED, open_archive, save_archive
from ..files.atomic import PathLike
from .associates import Associates
from .count_table import CountTable
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    import pandas as pd
    from scipy import sparse

BUNDLED_SPACE = BUNDLED / "english.space"
GAP = -1
"""In a held-out document: a function word, or a word too rare for the vocabulary."""
NO_CONTEXT = "never seen near a context word"
_KIND, _FORMAT = "space", 2


class Document(NamedTuple):
    """The opening of a document that was set aside whole, and not counted."""

    name: str
    genre: str
    ids: NDArray[np.int32]
    """One for each token: a content word's id, or GAP."""


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    vocabulary: Vocabulary
    context_ids: NDArray[np.int32]
    """The context words, commonest first, so that the first k columns are a smaller space."""
    counts: CountTable
    """Row i counts the context words near word i. Rarer words than the last have no row."""
    window: int
    min_count: int
    held_out: tuple[Document, ...] = ()
    associates: Associates | None = None
    origin: Mapping[str, Any] = field(default_factory=dict)
    """The corpus files and the other settings that it was built with, for the record."""

    def __repr__(self) -> str:
        return f"<Space: {self.summary()}>"

    def summary(self) -> str:
        return (
            f"{len(self.counts):,} words by {len(self.context_ids):,} context words, "
            f"window {self.window}, from {self.vocabulary.corpus_size:,} tokens"
        )

    def digest(self) -> str:
        """Tells this space from others, wherever its file is and however it is compressed."""
        parts: list[Any] = [self.vocabulary.frequencies, self.context_ids, self.counts.lengths]
        parts += [self.associates.totals] if self.associates else []
        return hashlib.sha256(np.concatenate(parts).astype("<i8").tobytes()).hexdigest()[:16]

    @property
    def words(self) -> list[str]:
        """The labels of the rows."""
        return self.vocabulary.words[: len(self.counts)]

    @property
    def context_words(self) -> list[str]:
        """The labels of the columns."""
        return [self.vocabulary.words[word] for word in self.context_ids]

    @cached_property
    def column_of(self) -> NDArray[np.int32]:
        """Indexed by a word's id or by GAP: its column, or -1 if it is no context word."""
        columns = np.full(len(self.vocabulary.words) + 1, -1, np.int32)
        columns[self.context_ids] = np.arange(len(self.context_ids))
        return columns

    def to_scipy(self) -> "sparse.csr_array":
        """The counts, `words` by `context_words`."""
        return self.counts.matrix()

    def to_pandas(self) -> "pd.DataFrame":
        """The counts as a labelled, sparse DataFrame."""
        import pandas as pd

        return pd.DataFrame.sparse.from_spmatrix(self.to_scipy(), self.words, self.context_words)

    def content_rows(self, min_frequency: float) -> NDArray[np.bool_]:
        """Which rows are of content words that have at least this Zipf frequency."""
        is_content = list(map(self.vocabulary.tokeniser.is_content, self.words))
        return (self.vocabulary.zipf(np.arange(len(self.counts))) >= min_frequency) & is_content

    def has_row(self, ids: NDArray[Any]) -> NDArray[np.bool_]:
        return (ids >= 0) & (ids < len(self.counts))

    def why_no_rows(self, words: Sequence[str], otherwise: str = "") -> NDArray[np.object_]:
        """For each word as typed, why it has no row; `otherwise` if it has one."""
        tokens = self.vocabulary.encode(words)
        known = tokens.mean_over_heads(self.has_row(tokens.ids))
        rare = f"seen fewer than {self.min_count} times in the corpus"
        reasons = np.array([otherwise, rare, "no letters or digits"], object)
        return reasons[np.select([np.isnan(known), known < 1], [2, 1])]

    def row_of(self, word: str) -> tuple[int, str]:
        """The row of one word as typed; or -1, and why there is none."""
        tokens = self.vocabulary.encode([word])
        ids = tokens.ids[tokens.heads()]
        reason = "not a single word" if len(ids) > 1 else self.why_no_rows([word])[0]
        return (-1, f"{word[:40]!r}: {reason}") if reason else (int(ids[0]), "")

    def save(self, path: PathLike) -> None:
        header = self.vocabulary.header() | {
            "window": self.window,
            "min_count": self.min_count,
            "origin": dict(self.origin),
            "held_out": [(text.name, text.genre, len(text.ids)) for text in self.held_out],
        }
        held_out = np.concatenate([np.empty(0, np.int32), *(text.ids for text in self.held_out)])
        arrays = self.vocabulary.arrays() | self.counts.arrays("counts")
        arrays |= {"context_ids": self.context_ids, "held_out": held_out}
        arrays |= self.associates.arrays() if self.associates else {}
        save_archive(path, _KIND, _FORMAT, header, arrays)


SpaceSource = Space | PathLike | None
"""A space, its file, or None for the bundled English one."""


def load_space(source: SpaceSource = None) -> Space:
    if source is None:
        return _bundled_space()
    if isinstance(source, Space):
        return source
    with open_archive(source, _KIND, _FORMAT) as (header, arrays):
        is_bundled = source == BUNDLED_SPACE
        vocabulary = bundled_vocabulary() if is_bundled else Vocabulary.stored(header, arrays)
        context_ids, held_out = arrays["context_ids"], arrays["held_out"]
        counts = CountTable.stored(arrays, "counts", len(context_ids))
        if max(context_ids.max(), held_out.max(initial=0), len(counts) - 1) >= len(
            vocabulary.words
        ):
            raise ValueError("A word id is outside the vocabulary.")
        documents, first = [], 0
        for name, genre, length in header["held_out"]:
            documents.append(Document(name, genre, held_out[first : first + length]))
            first += length
        window, min_count = int(header["window"]), int(header["min_count"])
        associates = Associates.stored(arrays, len(counts))
        parts = (counts, window, min_count, tuple(documents), associates, header.get("origin", {}))
        return Space(vocabulary, context_ids, *parts)


@cache
def _bundled_space() -> Space:
    return load_space(BUNDLED_SPACE)


@cache
def bundled_vocabulary() -> Vocabulary:
    """The bundled space's words, without its counts."""
    with open_archive(BUNDLED_SPACE, _KIND, _FORMAT) as (header, arrays):
        return Vocabulary.stored(header, arrays)
