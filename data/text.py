"""From a file's bytes to text, and from text as typed to text as counted."""

import lzma
import unicodedata
import zlib
from pathlib import Path

from charset_normalizer import from_bytes
from xopen import xopen

from . import limits
from .atomic import PathLike
from .errors import LexpectError

COMPRESSED = (".gz", ".xz", ".zst", ".bz2")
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


def read_bytes(path: PathLike) -> bytes:
    """A file's content, decompressed."""
    try:
        with xopen(path, "rb", threads=0) as file:
            content = file.read(limits.TABLE_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "it is damaged"
        raise LexpectError(f"Cannot read {path}: {reason}.") from error
    check_size(path, len(content))
    return content


def check_size(path: PathLike, size: int) -> None:
    if size > limits.TABLE_BYTES:
        raise LexpectError(f"{path} is over the limit of {limits.TABLE_BYTES:,} bytes; split it.")


def read_text(path: PathLike) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252."""
    # With threshold 1 a guess is never refused for looking odd: stimuli often do.
    readings = from_bytes(
        read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    )
    by_encoding = {name: match for match in readings for name in match.could_be_from_charset}
    reading = by_encoding.get("utf_8") or readings.best()
    if reading is None or "\0" in (text := str(reading)):
        raise LexpectError(f"{path} is not text in a known encoding; save it as UTF-8.")
    return text


def normalise(text: str) -> str:
    """Straight quotes, plain hyphens, composed accents, and no invisible characters."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text.translate(_PLAIN_FORMS))
