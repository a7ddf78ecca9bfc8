"""Everything that a user can set in the garden-path model."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..data.errors import LexpectError
from ..data.limits import check_range
from .ambiguities import AMBIGUITIES, Ambiguity

SOURCES = ("syntactic", "lexical", "thematic")
MAX_DRAWS = 100_000


@dataclass(frozen=True)
class Settings:
    is_paper: bool = False
    threshold: float = 5.0
    prune: bool = False
    inhibition: Mapping[str, float] = field(default_factory=dict)
    """By source: 0, the default, gives it full force and 1 switches it off."""
    leak: float = 0.0
    ambiguities: tuple[Ambiguity, ...] = AMBIGUITIES
    draws: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.threshold > 1:
            raise LexpectError("The threshold is a ratio above 1.")
        for source in self.inhibition.keys() - set(SOURCES):
            raise LexpectError(f"{source!r} is no source; they are {', '.join(SOURCES)}.")
        check_range("draws", self.draws, 0, MAX_DRAWS)
        check_range("seed", self.seed, 0)
        if self.draws and self.is_paper:
            raise LexpectError("The paper gives no counts to draw from; leave out --preset paper.")
        if len({ambiguity.key for ambiguity in self.ambiguities}) < len(self.ambiguities):
            raise LexpectError("Two ambiguities have readings with the same names.")
