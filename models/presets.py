"""Every model has two presets: its paper's settings, and those that predict people best."""

from ..data.errors import LexpectError


def check_preset(preset: str) -> None:
    if preset not in ("default", "paper"):
        raise LexpectError(f"There is no preset {preset!r}; use default or paper.")
