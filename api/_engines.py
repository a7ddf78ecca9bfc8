"""From the garden-path options that several functions share to an engine."""

import inspect
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any, get_args

from .data.files.text import read_text
from .data.treebanks.lexicon_file import load_lexicon
from .inference.reading.engine import Engine
from .inference.reading.reanalysis_posterior import load_posterior
from .models.networks.settings import Settings
from .models.syntax.grammar import Grammar
from .models.syntax.norms import PAPER_NORMS, Norms, read_norms

_KEPT_ENGINES = 3
_bundled: dict[str, Engine] = {}


def takes_settings[Function: Callable[..., Any]](function: Function) -> Function:
    """Spell out the function's `**settings` in its signature and its help."""
    signature, arguments = inspect.signature(function), []
    lines = [inspect.getdoc(function) or "", "", "The model:"]
    for setting in inspect.signature(Settings).parameters.values():
        kind, text = get_args(setting.annotation)
        arguments.append(setting.replace(annotation=getattr(kind, "__forward_arg__", kind)))
        lines.append(f"    {setting.name}: {text}")
    *own, _ = signature.parameters.values()
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *arguments])
    function.__doc__ = "\n".join(lines)
    return function


def engine_for(preset: str = Settings.preset, **options: Any) -> Engine:
    """`options` are the other fields of `Settings`."""
    settings = Settings(preset=preset, **options)
    if settings.is_edited or settings.fit is not None:  # these may differ at each call
        engine = copy(engine_for(preset, **options | {"edit_network": None, "fit": None}))
        engine.settings = replace(settings, fit=load_posterior(settings.fit))
        vars(engine).pop("networks", None)
        return engine
    lexicon, grammar, norms = settings.lexicon, settings.grammar, settings.norms
    is_bundled = lexicon is None and grammar is None and norms is None
    if is_bundled and repr(settings) in _bundled:
        return _bundled[repr(settings)]
    known = PAPER_NORMS if settings.is_paper else Norms()
    engine = Engine(
        load_lexicon(lexicon),
        None if grammar is None else Grammar.from_text(read_text(grammar), str(grammar)),
        known if norms is None else known.overridden(read_norms(norms)),
        settings,
    )
    if is_bundled:
        if len(_bundled) >= _KEPT_ENGINES:
            del _bundled[next(iter(_bundled))]
        _bundled[repr(settings)] = engine
    return engine
