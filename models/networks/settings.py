"""Everything that a user can set in the garden-path model.

This is the one declaration of these options. `parse`, `network`, `Reader` and their commands take
their arguments, defaults and help from it, so it imports little.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from ...data.errors import LexpectError
from ...data.files.atomic import PathLike
from ...data.limits import check_range
from ..presets import check_preset
from .ambiguities import AMBIGUITIES, Ambiguity

if TYPE_CHECKING:
    from xarray import DataTree

    from ...data.files.tables import TableSource

SOURCES = ("syntactic", "lexical", "thematic")
LM, EDIT = "lm", "edit"
MAX_DRAWS = 100_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    preset: Annotated[str, "'paper' has the supports and pruning of Narayanan and Jurafsky."] = (
        "default"
    )
    threshold: Annotated[float, "The ratio that makes a garden path."] = 5.0
    prune: Annotated[bool | None, "Drop a reading at the threshold, as the paper does."] = None
    inhibition: Annotated[
        Mapping[str, float] | None, "Weaken syntactic, lexical, thematic or lm support; 1 is off."
    ] = None
    leak: Annotated[float, "The probability that a reading holds unsupported."] = 0.0
    lexicon: Annotated["PathLike | None", "A lexicon from 'lexpect lexicon build'."] = None
    grammar: Annotated["PathLike | None", "A grammar as 'lexpect lexicon grammar' writes it."] = (
        None
    )
    norms: Annotated["TableSource | None", "A table of your tense, frame and role norms."] = None
    lm: Annotated[
        "PathLike | None", "A causal language model, by hub name or folder, as a fourth source."
    ] = None
    fit: Annotated[
        "PathLike | DataTree | dict[str, Any] | None",
        "A fit with the term reanalysis, for reanalysis_ms.",
    ] = None
    ambiguities: Annotated[Sequence[Ambiguity], "Further ambiguities to follow."] = ()
    edit_network: Annotated[
        Callable[[Any], Any] | None, "Takes each ambiguity's pgmpy network and returns it, changed."
    ] = None
    draws: Annotated[int, "Give ratios 95% intervals from this many draws."] = 0
    seed: Annotated[int, "The same seed gives the same draws."] = 0

    def __post_init__(self) -> None:
        completed = {
            "prune": self.is_paper if self.prune is None else self.prune,
            "inhibition": dict(self.inhibition or {}),
            "ambiguities": tuple(dict.fromkeys((*AMBIGUITIES, *self.ambiguities))),
        }
        vars(self).update(completed)
        check_preset(self.preset)
        if not self.threshold > 1:
            raise LexpectError("The threshold is a ratio above 1.")
        for source in set(self.inhibition or ()) - set(self.sources):
            known = ", ".join(SOURCES)
            raise LexpectError(f"{source!r} is no source; they are {known} and, with --lm, {LM}.")
        check_range("draws", self.draws, 0, MAX_DRAWS)
        check_range("seed", self.seed, 0)
        if self.draws and self.is_paper:
            raise LexpectError("The paper gives no counts to draw from; leave out --preset paper.")
        if len({ambiguity.key for ambiguity in self.ambiguities}) < len(self.ambiguities):
            raise LexpectError("Two ambiguities have readings with the same names.")
        if self.is_edited and not callable(self.edit_network):
            raise LexpectError("edit_network is a function that takes a network and returns it.")

    @property
    def is_paper(self) -> bool:
        return self.preset == "paper"

    @property
    def is_edited(self) -> bool:
        return self.edit_network is not None

    @property
    def sources(self) -> tuple[str, ...]:
        return SOURCES if self.lm is None else (*SOURCES, LM)

    @property
    def parts(self) -> tuple[str, ...]:
        """What a log ratio is split into."""
        return (*self.sources, *[EDIT] * self.is_edited)

    def inhibition_of(self, source: str) -> float:
        """0 gives a source full force and 1 switches it off."""
        return (self.inhibition or {}).get(source, 0.0)
