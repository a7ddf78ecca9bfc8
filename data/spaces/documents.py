"""Users' own text in the form of a space's held-out documents."""

from collections.abc import Sequence

import numpy as np

from ..files.atomic import PathLike
from ..files.text import check_size
from .corpus import DOCUMENT_END, find_files, read_chunks
from .space import GAP, Document, Space

_CHUNK = 4_000_000


def read_documents(paths: Sequence[PathLike], space: Space) -> list[Document]:
    """A blank line, or the end of a file, ends a document."""
    documents = []
    for file in find_files(paths):
        chunks, size = [], 0
        for chunk in read_chunks(file.path, "blank-line", _CHUNK):
            chunks.append(chunk)
            check_size(file.path, size := size + len(chunk))
        texts = [text.split() for text in "".join(chunks).split(DOCUMENT_END) if text.strip()]
        tokens = space.vocabulary.encode([word for text in texts for word in text])
        ids = np.where(tokens.is_content, tokens.ids, GAP).astype(np.int32)
        ends = tokens.starts[np.cumsum([len(text) for text in texts], dtype=int)]
        documents += [
            Document(f"{file.path.name}:{number}", file.genre, part)
            for number, part in enumerate(np.split(ids, ends)[:-1], 1)
        ]
    return documents
