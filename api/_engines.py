"""From the garden-path options that several functions share to an engine."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from .data.atomic import PathLike
from .data.lexicon_file import load_lexicon
from .data.tables import TableSource
from .data.text import read_text
from .inference.engine import Engine
from .models.ambiguities import AMBIGUITIES, Ambiguity
from .models.grammar import Grammar
from .models.norms import PAPER_NORMS, Norms, read_norms
from .models.presets import check_preset
from .models.settings import Settings

_KEPT_ENGINES = 3
_bundled: dict[str, Engine] = {}


class ModelOptions(TypedDict, total=False):
    """As for `lexpect.parse`."""

    preset: str
    threshold: float
    prune: bool | None
    inhibition: Mapping[str, float] | None
    leak: float
    lexicon: PathLike | None
    grammar: PathLike | None
    norms: TableSource | None
    ambiguities: Sequence[Ambiguity]
    draws: int
    seed: int


def engine_for(
    preset: str = "default",
    threshold: float = 5.0,
    prune: bool | None = None,
    inhibition: Mapping[str, float] | None = None,
    leak: float = 0.0,
    lexicon: PathLike | None = None,
    grammar: PathLike | None = None,
    norms: TableSource | None = None,
    ambiguities: Sequence[Ambiguity] = (),
    draws: int = 0,
    seed: int = 0,
) -> Engine:
    check_preset(preset)
    is_paper = preset == "paper"
    settings = Settings(
        is_paper=is_paper,
        threshold=threshold,
        prune=is_paper if prune is None else prune,
        inhibition=dict(inhibition or {}),
        leak=leak,
        ambiguities=(*AMBIGUITIES, *ambiguities),
        draws=draws,
        seed=seed,
    )
    is_bundled, key = lexicon is None and grammar is None and norms is None, repr(settings)
    if is_bundled and key in _bundled:
        return _bundled[key]
    known = PAPER_NORMS if is_paper else Norms()
    engine = Engine(
        load_lexicon(lexicon),
        None if grammar is None else Grammar.from_text(read_text(grammar), str(grammar)),
        known if norms is None else known.overridden(read_norms(norms)),
        settings,
    )
    if is_bundled:
        if len(_bundled) >= _KEPT_ENGINES:
            del _bundled[next(iter(_bundled))]
        _bundled[key] = engine
    return engine
