"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import LexpectError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike | None, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is an input."""
    if path is None:
        return
    target = Path(path)
    if target.is_dir():
        raise LexpectError(f"{target} is a folder; give a file name for the output.")
    if not target.parent.is_dir():
        raise LexpectError(f"Cannot write {target}: the folder {target.parent} does not exist.")
    for source in inputs:
        is_file = isinstance(source, str | os.PathLike) and os.path.exists(source)
        if is_file and target.exists() and target.samefile(source):  # type: ignore[arg-type]
            raise LexpectError(f"{target} is also an input; choose another name for the output.")


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Give a temporary path with the same extension, and move it to `path` on success."""
    check_output(path)
    target = Path(path).resolve()
    temporary = target.with_name(f".{secrets.token_hex(4)}-{target.name}")
    try:
        if target.exists() and not target.is_file():
            yield target  # a device or a pipe must not be replaced
            return
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise LexpectError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):  # it is gone, or could never be made
            temporary.unlink()
