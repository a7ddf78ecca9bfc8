"""The arrays of a mixed regression on trials, and the choices that give it its form."""

from typing import Any, NamedTuple

from .formulas import GAIN

INTERCEPT = "Intercept"


class Design(NamedTuple):
    """Each column has an SD of 1. A computed variable is left out of the columns it multiplies."""

    covariates: Any
    """(columns, trials), centred."""
    moderators: Any
    """(columns, trials): what multiplies each computed variable; 1 for a main effect."""
    slopes: dict[str, Any]
    """For each grouping factor, (columns, trials). They are not centred, as in lme4."""
    levels: dict[str, Any]
    """For each grouping factor, (trials,)."""
    cells: dict[str, Any]
    """For each computed term, (trials,). A cell is the trials that are about the same words."""

    def of_trials(self, trials: Any) -> Design:
        by_name = ({name: x[..., trials] for name, x in part.items()} for part in self[2:])  # type: ignore[union-attr]
        return Design(self.covariates[:, trials], self.moderators[:, trials], *by_name)


class Term(NamedTuple):
    name: str
    computed: str | None = None
    """The computed variable in it, such as 'context_gain_lag1'."""


class Varying(NamedTuple):
    """What varies between the levels of one grouping factor."""

    factor: str
    size: int
    has_intercept: bool
    slopes: tuple[Term, ...]
    blocks: tuple[int, ...]
    """The lengths of the runs of `names` that are correlated among themselves."""

    @property
    def names(self) -> list[str]:
        return [INTERCEPT] * self.has_intercept + [term.name for term in self.slopes]

    @property
    def slope_shape(self) -> tuple[int, ...]:
        """Where the gain's is the only slope, its variables have no axis for terms."""
        return () if [term.name for term in self.slopes] == [GAIN] else (len(self.slopes),)

    @property
    def correlations(self) -> dict[str, range]:
        """The variable that holds each correlated block's pairs, and the block's places."""
        starts = [sum(self.blocks[:place]) for place in range(len(self.blocks))]
        runs = [range(a, a + n) for a, n in zip(starts, self.blocks, strict=True) if n > 1]
        name = f"{self.factor}_correlation"
        return {name + f"_{k}" * (k > 1): run for k, run in enumerate(runs, 1)}


class Scale(NamedTuple):
    """Standardises the linear predictor, so that one set of priors suits any unit."""

    centre: float
    sd: float
    smallest: float
    """The smallest response."""


class Structure(NamedTuple):
    family: str
    logged: bool
    """Whether the linear predictor is of the response's log."""
    scale: Scale
    terms: tuple[Term, ...]
    """The covariates, and then the terms with a computed variable."""
    varying: tuple[Varying, ...] = ()
    computed: dict[str, list[str]] = {}  # noqa: RUF012
    """The variables of each computed term: its word's own, or a neighbour's."""
    taken: tuple[str, ...] = ()
    """Computed variables that go to the family, and not to the linear predictor."""

    @classmethod
    def from_json(cls, stored: list[Any]) -> Structure:
        family, logged, scale, terms, varying, computed, taken = stored

        def as_terms(rows: list[Any]) -> tuple[Term, ...]:
            return tuple(map(Term._make, rows))

        factors = (Varying(f, n, one, as_terms(x), tuple(runs)) for f, n, one, x, runs in varying)
        return cls(family, logged, Scale(*scale), as_terms(terms), (*factors,), computed, (*taken,))
