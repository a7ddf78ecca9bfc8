"""How long work reports on itself without printing."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the name of a stage, the units done so far, and their total where it is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The default progress callback."""
