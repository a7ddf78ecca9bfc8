"""What one part of a model adds to a fit's report. `findings.ACCOUNTS` lists the parts."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .findings import Findings


class Finding(NamedTuple):
    topic: str
    tone: Literal["good", "plain", "doubt", "bad"]
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


class Illustration(NamedTuple):
    name: str
    """Of its PDF file, and its id on the page."""
    caption: str
    draw: Callable[[], "Figure"]
    """Called inside `plot_style`. It imports matplotlib itself, so that a verdict need not."""


def number(value: float) -> str:
    if not np.isfinite(value):
        return "" if np.isnan(value) else "∞"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:#.3g}".rstrip(".")


class Account:
    """A subclass says which fits it applies to, and overrides what it has something to add to."""

    main: Sequence[str] = ()
    """The variables that lead the table of estimates and the diagnostic plots."""
    paper: Mapping[str, tuple[float, str]] = {}
    """By parameter: its value in a paper, and what the paper says of it."""
    references: Sequence[str] = ()
    table_limit = ""
    """What the error of its interpolated tables should be, if the verdict holds it to a limit."""

    def __init__(self, findings: "Findings") -> None:
        self.findings, self.fit, self.settings = findings, findings.fit, findings.settings

    def applies(self) -> bool:
        raise NotImplementedError

    @property
    def misfit_advice(self) -> str:
        """What can still be used, and what to do, given `findings.misses`."""
        return ""

    def faults(self) -> list[tuple[str, str]]:
        """Reasons to doubt the draws, beyond the sampler's, each with its remedy."""
        return []

    def verdict(self) -> list[Finding]:
        """Asked only of a fit that has converged."""
        return []

    def unit(self, parameter: str) -> str | None:
        """None leaves it to another account."""
        return None

    def note(self, parameter: str) -> str:
        return ""

    def remark(self) -> str:
        """How to read the table of estimates."""
        return ""

    def figures(self) -> list[Illustration]:
        return []

    def methods(self) -> str:
        return ""
