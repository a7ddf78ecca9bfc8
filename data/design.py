"""The arrays of a regression on trials, whose gain columns change with the update weight."""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class Design(NamedTuple):
    """Predictors for trials. A cell is the trials that share an item and every gain column.

    With g the standardised gain, (cells, gains), the gain's columns are
    `g[:, gain_of_column] * moderators`. Subjects' and items' slopes are on g[:, 0].
    """

    covariates: NDArray[Any]
    """(trials, columns), standardised."""
    cells: NDArray[Any]
    """(trials,)"""
    gain_of_column: NDArray[Any]
    """(gain columns,): whose gain it is, the word's own or a neighbour's."""
    moderators: NDArray[Any]
    """(cells, gain columns): 1 for a main effect; for an interaction, the other factors."""
    items: NDArray[Any] | None = None
    """(cells,)"""
    subjects: NDArray[Any] | None = None
    """(trials,)"""


class Structure(NamedTuple):
    """The choices that give the model of behaviour its form."""

    family: str
    terms: tuple[str, ...]
    """The names of the covariates, and then of the gain columns."""
    items: int = 0
    subjects: int = 0
    item_slopes: bool = False
    subject_slopes: bool = False

    def spreads(self, unit: str) -> list[str]:
        """The names of the SDs between 'item's or 'subject's: intercepts, then slopes."""
        present = (getattr(self, f"{unit}s"), getattr(self, f"{unit}_slopes"))
        names = (f"{unit}_sd", f"{unit}_slope_sd")
        return [name for name, there in zip(names, present, strict=True) if there]


class Scale(NamedTuple):
    """Standardises the response or its log, so that one set of priors suits any unit."""

    centre: float
    sd: float
    smallest: float
    """The most that a shifted log-normal's shift can be."""


FAMILIES = ("lognormal", "shifted-lognormal", "normal")
