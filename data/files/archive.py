"""The container of stored spaces and lexicons: a zip of NumPy arrays and a JSON header."""

import json
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..errors import LexpectError
from .atomic import PathLike, atomic_path

BUNDLED = Path(__file__).parents[1] / "bundled"
_HEADER = "header.json"


def save_archive(
    path: PathLike,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
    compression: int = zipfile.ZIP_DEFLATED,
) -> None:
    """Write atomically. The same content gives the same bytes.

    An array whose name ends in `_packed` is taken to be compressed already.
    """

    def entry(name: str) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(name)
        info.compress_type = zipfile.ZIP_STORED if name.endswith("_packed.npy") else compression
        return info

    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(entry(_HEADER), json.dumps({"kind": kind, "format": version, **header}))
        for name, array in arrays.items():
            with archive.open(entry(f"{name}.npy"), "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)


@contextmanager
def open_archive(
    path: PathLike, kind: str, version: int
) -> Iterator[tuple[dict[str, Any], Mapping[str, NDArray[Any]]]]:
    """Give the header, and arrays that load on access. Damage met inside becomes one error."""
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            assert arrays.zip is not None
            if sum(part.file_size for part in arrays.zip.infolist()) > limits.ARCHIVE_BYTES:
                raise LexpectError(f"{path} is over the limit of {limits.ARCHIVE_BYTES:,} bytes.")
            header = json.loads(arrays.zip.read(_HEADER))
            if header["kind"] != kind:
                raise LexpectError(f"{path} is a {header['kind']}, not a {kind}.")
            if header["format"] > version:
                raise LexpectError(f"{path} was saved by a newer lexpect; upgrade to open it.")
            yield header, arrays
    except LexpectError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise LexpectError(f"Cannot read {path}: {error.strerror}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        LookupError,
        ValueError,
        TypeError,
        EOFError,
        OSError,
        RuntimeError,
    ) as error:
        raise LexpectError(f"{path} is damaged, or is not a lexpect {kind}.") from error


def pack_strings(strings: Sequence[str]) -> NDArray[np.uint8]:
    """Strings without line breaks, as one array of UTF-8."""
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), dtype=np.uint8)


def unpack_strings(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]
