"""The sizes beyond which input is refused. docs/files.md lists them for users."""

from typing import Any

from .errors import LexpectError

TABLE_BYTES = 1_000_000_000
"""A table or stimulus file, after decompression."""
TABLE_ROWS = 10_000_000
"""Rows of a table, in or out."""
ARCHIVE_BYTES = 8_000_000_000
"""A stored space or lexicon, after decompression."""
SENTENCE_WORDS = 200
"""One sentence given to the parser, whose work grows with the cube of the length."""
CONTEXT_WORDS = 50_000
"""The dimensions of a space."""
WINDOW_WORDS = 100
"""A space's window, on each side."""
DESIGN_TARGETS = 2000
"""The targets of one stimulus design, whose assignment problem is dense."""
REPEATED_CHARACTERS = 4_000_000_000
"""The `sentence` column of a result that has a row for each word."""


def check_range(name: str, value: Any, low: int, high: int | None = None) -> None:
    if not hasattr(value, "__index__") or not low <= value <= (value if high is None else high):
        allowed = f"from {low}" + (f" to {high:,}" if high else " up")
        raise LexpectError(f"{name} must be a whole number {allowed}, not {value!r}.")
