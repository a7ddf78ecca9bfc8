"""Parsing raw text with spaCy into CoNLL-U shards, resumably."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from xopen import xopen

from ..errors import LexpectError
from ..files.atomic import atomic_path
from ..files.text import read_text
from ..progress import Progress, silent

SHARD_CHARACTERS = 1_000_000


@cache
def _pipeline(model: str) -> Any:
    import spacy
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))  # NumPy's BLAS parses 1.5 times as fast
    try:
        return spacy.load(model, exclude=["ner"])
    except OSError as error:
        raise LexpectError(
            f"spaCy has no model {model}. Run: python -m spacy download {model}"
        ) from error


@cache
def _lemma(model: str, form: str, tag: str) -> str:
    """Lemmatising each type once takes a fraction of the time that each token would."""
    from spacy.tokens import Doc

    nlp = _pipeline(model)
    doc = Doc(nlp.vocab, words=[form], tags=[tag])
    return str(nlp.get_pipe("lemmatizer")(nlp.get_pipe("attribute_ruler")(doc))[0].lemma_ or form)


def _annotate_shard(model: str, paragraphs: list[str], target: Path) -> None:
    nlp = _pipeline(model)
    lines = []
    for doc in nlp.pipe(paragraphs, batch_size=64, disable=["attribute_ruler", "lemmatizer"]):
        for sentence in doc.sents:
            first = sentence.start - 1
            for token in sentence:
                form, tag = token.text, token.tag_
                head = 0 if token.head.i == token.i else token.head.i - first
                lemma = _lemma(model, form, tag)
                space = "_" if token.whitespace_ else "SpaceAfter=No"
                fields = (token.i - first, form, lemma, "_", tag, "_", head, token.dep_, "_", space)
                lines.append("\t".join(map(str, fields)) + "\n")
            lines.append("\n")
    with atomic_path(target) as temporary, xopen(temporary, "wt", threads=0) as file:
        file.write("".join(lines))


def _shards(source: Path, folder: Path) -> Iterator[tuple[list[str], Path]]:
    """Each shard is named by its source and its content, so a changed text is parsed again."""
    paragraphs: list[str] = []
    size = number = 0
    for line in chain(read_text(source).splitlines(keepends=True), [None]):
        if line is not None and line.strip():
            paragraphs.append(" ".join(line.split()))
            size += len(line)
        if paragraphs and (line is None or size >= SHARD_CHARACTERS):
            digest = hashlib.sha256("\n".join(paragraphs).encode()).hexdigest()[:8]
            name = f"{source.name.split('.')[0]}.{number:04}-{digest}.conllu.gz"
            yield paragraphs, folder / name
            paragraphs, size, number = [], 0, number + 1


def annotate(
    sources: Sequence[Path], folder: Path, model: str, workers: int, progress: Progress = silent
) -> list[Path]:
    """Parse text files into `folder`, skipping shards that are there, and list all shards.

    The files take turns, so that an interrupted run has seen some of every genre.
    """
    if find_spec("spacy") is None:
        raise LexpectError("Raw text needs spaCy: install the spacy extra, or give CoNLL-U.")
    _pipeline(model)
    folder.mkdir(parents=True, exist_ok=True)
    turns = zip_longest(*(_shards(source, folder) for source in sources))
    targets: list[Path] = []

    def jobs() -> Iterator[Any]:
        for paragraphs, target in filter(None, chain.from_iterable(turns)):
            targets.append(target)
            if not target.exists():
                yield delayed(_annotate_shard)(model, paragraphs, target)

    for done, _ in enumerate(Parallel(workers, return_as="generator_unordered")(jobs()), 1):
        progress("Parsing shards", done, None)
    return targets
