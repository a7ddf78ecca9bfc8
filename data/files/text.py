"""From a file's bytes to text, and from text as typed to text as counted."""

import io
import lzma
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes
from xopen import xopen

from .. import limits
from ..errors import LexpectError
from .atomic import PathLike

COMPRESSED = (".gz", ".xz", ".zst", ".bz2")
_OPENING_BYTES = 4_000_000
_UTF8_MARKS = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80")  # accented letters, quotes and dashes
_UNSPACED_LETTER = re.compile(  # Thai to Myanmar, Khmer, kana and Han
    "[\u0e00-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff]"
)
_LONGEST_MEAN_WORD = 5
_PLAIN_FORMS = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ´", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", "")
)


def extension(path: PathLike) -> str:
    """The lower-case extension that says what a file holds, behind any compression."""
    name = Path(str(path).lower())
    return name.with_suffix("").suffix if name.suffix in COMPRESSED else name.suffix


@contextmanager
def _decompressed(path: PathLike) -> Iterator[Any]:
    try:
        with xopen(path, "rb", threads=0) as file:
            yield file
    except UnicodeError as error:
        raise LexpectError(f"{path} is not text in one encoding; save it as UTF-8.") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "it is damaged"
        raise LexpectError(f"Cannot read {path}: {reason}.") from error


def read_bytes(path: PathLike) -> bytes:
    """A file's content, decompressed."""
    with _decompressed(path) as file:
        return _within_limit(path, file)


def _within_limit(path: PathLike, file: IO[bytes]) -> bytes:
    content = file.read(limits.TABLE_BYTES + 1)
    check_size(path, len(content))
    return content


def check_size(path: PathLike, size: int) -> None:
    if size > limits.TABLE_BYTES:
        raise LexpectError(f"{path} is over the limit of {limits.TABLE_BYTES:,} bytes; split it.")


def check_rows(name: str, rows: int) -> None:
    if rows > limits.TABLE_ROWS:
        raise LexpectError(f"{name} is over the limit of {limits.TABLE_ROWS:,} rows; split it.")


def _encoding(content: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252."""
    # With threshold 1 a guess is never refused for looking odd: stimuli often do.
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    names = {name for match in readings for name in match.could_be_from_charset}
    if "utf_16" in names:
        return "utf_16"
    # UTF-8 with a stray byte must fail as UTF-8, and not be garbled as Windows-1252.
    return "cp1252" if names == {"cp1252"} and not _UTF8_MARKS.search(content) else "utf_8_sig"


def read_text(path: PathLike) -> str:
    """The whole text of a file."""
    with _decompressed(path) as file:
        content = _within_limit(path, file)
        return without_nulls(content.decode(_encoding(content)))


@contextmanager
def open_text(path: PathLike) -> Iterator[IO[str]]:
    """A file of any size as a stream of text, in the encoding that its opening has."""
    with _decompressed(path) as file:
        stream = io.BufferedReader(file, _OPENING_BYTES)
        opening = stream.peek(_OPENING_BYTES)
        end = len(opening)
        while len(opening) == _OPENING_BYTES and end and opening[end - 1] > 127:
            end -= 2  # back to the end of a character, in UTF-8 and in UTF-16
        yield io.TextIOWrapper(stream, _encoding(opening[:end]))


def without_nulls(text: str) -> str:
    """For use while a file is open: binary files can decode, but have null characters."""
    if "\0" in text:
        raise UnicodeError
    return text


def is_unspaced(text: str) -> bool:
    """Whether a text is mostly in a script that puts no spaces between words."""
    return not text.isascii() and 2 * len(_UNSPACED_LETTER.findall(text)) > len(text.strip())


def check_spaces(name: object, texts: Iterable[str]) -> None:
    """Refuse Chinese, Japanese or Thai text whose opening has not been cut into words."""
    opening = [text[:1000].split() for text in islice(texts, 1000)]
    words = [word for words in opening for word in words]
    letters = sum(map(len, words))
    if is_unspaced("".join(words)) and letters >= _LONGEST_MEAN_WORD * len(words):
        gaps = sum(len(words) - 1 for words in opening if words)
        if letters > 3 * _LONGEST_MEAN_WORD * gaps:
            raise LexpectError(
                f"{name} has no spaces between its words. Segment it first, for example with "
                "jieba (Chinese), fugashi (Japanese) or PyThaiNLP, and join the words with spaces."
            )


def normalise(text: str) -> str:
    """Straight quotes, plain hyphens, composed accents, and no invisible characters."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text.translate(_PLAIN_FORMS))
