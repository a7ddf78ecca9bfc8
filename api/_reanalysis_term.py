"""From the arguments of `fit` or `predict` to the term `reanalysis`."""

import os
from collections.abc import Mapping
from typing import Any

from .data.errors import LexpectError
from .data.stimuli.shapes import Stimuli
from .inference.behaviour.computed import ComputedTerm

_PARSER_OPTIONS = ("norms", "lexicon", "grammar")


def reanalysis_term(stimuli: Stimuli, options: Mapping[str, Any]) -> ComputedTerm:
    """At `predict`, `options` also has what the fit stored."""
    from ._engines import engine_for  # the parser is slow to import
    from .inference.behaviour.reanalysis_term import ReanalysisTerm

    given = {name: options[name] for name in _PARSER_OPTIONS if options[name] is not None}
    for name, file in options.get("parser_files", {}).items():
        if name not in given:
            raise LexpectError(f"That fit was made with --{name} ({file}). Give the same here.")
    files = {
        name: os.path.basename(source) if isinstance(source, str | os.PathLike) else "a table"
        for name, source in given.items()
    }
    settings = {"parser_files": files, "inhibitions": bool(options["inhibitions"])}
    return ReanalysisTerm(engine_for(**given), stimuli, options["inhibitions"], settings)
