"""Finding the files of a corpus and streaming their text in chunks."""

import glob
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path

from ..errors import LexpectError
from ..files.atomic import PathLike
from ..files.text import check_spaces, extension, is_unspaced, open_text, without_nulls

DOCUMENT_END = "\0"
DOCUMENT_RULES = {"blank-line": r"\n[^\S\n]*\n", "line": r"\n", "file": DOCUMENT_END}
_TEXT_KINDS = ("", ".txt", ".text", ".md", ".conllu", ".conllx", ".conll")
_TREEBANK = re.compile(r"(?:\s|#.*\n)*+1(?:-\d+)?(?:\t[^\t\n]+){7}")
_ESCAPED_BRACKET = re.compile(r"-[LR][RSC]B-")
_CLITIC = re.compile(r"(?i)n['’]t|['’](?:s|d|ll|re|ve|m)")
_WORD_NUMBERS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")
_SPACES = " \n\t"
_OPENING, _LONGEST_WORD = 20_000, 50_000_000


@dataclass(frozen=True)
class CorpusFile:
    path: Path
    genre: str
    """The folder it was found in, or else its own name."""

    def matches(self, pattern: str) -> bool:
        return fnmatch(self.path.name, pattern) or fnmatch(self.genre, pattern)


def find_files(corpus: PathLike | Sequence[PathLike]) -> list[CorpusFile]:
    """The files that these names, folders and glob patterns stand for, each once."""
    found: dict[Path, CorpusFile] = {}
    entries = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    for entry in map(os.path.expanduser, entries):
        names = [entry] if os.path.exists(entry) else sorted(glob.glob(entry, recursive=True))
        files = [file for name in names for file in _files_at(Path(name))]
        if not files:
            raise LexpectError(f"Found no text or CoNLL-U file at {entry}.")
        for file in files:
            found.setdefault(file.path.resolve(), file)
    if not found:
        raise LexpectError("Name at least one corpus file or folder.")
    return list(found.values())


def _files_at(root: Path) -> Iterator[CorpusFile]:
    def own_genre(path: Path) -> str:
        return re.sub(r"(?<=.)[-_ ]\d+$", "", path.name.split(".")[0])

    if not root.is_dir():
        yield CorpusFile(root, own_genre(root))
        return
    for path in sorted(root.rglob("*")):
        parts = path.relative_to(root).parts
        is_hidden = any(part.startswith(".") for part in parts)
        if path.is_file() and not is_hidden and extension(path) in _TEXT_KINDS:
            yield CorpusFile(path, parts[0] if len(parts) > 1 else own_genre(path))


def read_chunks(path: Path, documents: str, size: int) -> Iterator[str]:
    """A file's text, cut between words, with DOCUMENT_END after each document."""
    with open_text(path) as file:
        opening = file.read(_OPENING)
        if extension(path).startswith(".conll") or _TREEBANK.match(opening):
            blocks = _treebank_blocks(chain(io.StringIO(opening + file.readline()), file), size)
        else:
            check_spaces(path, opening.splitlines())
            first = (opening[start : start + size] for start in range(0, len(opening), size))
            blocks = chain(first, iter(lambda: file.read(size), ""))
        for chunk in _cut_between_words(map(without_nulls, blocks), path):
            yield re.sub(DOCUMENT_RULES[documents], f" {DOCUMENT_END} ", chunk)


def _cut_between_words(blocks: Iterable[str], path: Path) -> Iterator[str]:
    """Each cut falls before a run of spaces, so that a blank line is never split."""
    rest = ""
    for block in blocks:
        text = rest + block
        chunk = text[: max(0, *map(text.rfind, _SPACES))].rstrip()
        rest = text[len(chunk) :]
        if len(rest) > _LONGEST_WORD:
            raise LexpectError(f"{path} has no words between spaces; is it text?")
        if chunk:
            yield chunk
    yield f"{rest} {DOCUMENT_END}"


def _treebank_blocks(lines: Iterable[str], size: int) -> Iterator[str]:
    """CoNLL-U or CoNLL-X as it was written: a sentence a line, a blank line at each `# newdoc`."""
    words: list[str] = []
    covered, space, length = 0, "\n", 0
    for line in lines:
        number, _, rest = line.partition("\t")
        if line.startswith("# newdoc"):
            words.append("\n\n")
        elif not line.strip():
            covered, space = 0, "\n"
        elif (span := _WORD_NUMBERS.fullmatch(number)) and int(span[1]) > covered:
            form = _ESCAPED_BRACKET.sub("(", rest.partition("\t")[0])
            if covered and (_CLITIC.fullmatch(form) or is_unspaced(form)):
                space = " " * is_unspaced(form)
            words.append(space + form)
            covered = int(span[2] or span[1])
            space = "" if "SpaceAfter=No" in rest and not is_unspaced(form) else " "
        if (length := length + len(line)) >= size:
            yield "".join(words)
            words, length = [], 0
    yield "".join(words)
