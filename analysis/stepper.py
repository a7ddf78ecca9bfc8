"""The page that steps through sentences and draws each network with its current beliefs."""

import math
from collections.abc import Sequence
from typing import Any

from ..data.atomic import PathLike
from ..data.experiments import VERB_POSITION, marked_words
from ..data.shapes import Stimuli
from ..inference.engine import Engine
from ..inference.reader import WordReader
from ..inference.token_columns import Columns, own_column
from .pages import write_page
from .verdicts import Verdict, main_verdict

MAX_SENTENCES = 100
_FRAMES_SHOWN = 3


def write_stepper(
    path: PathLike, engine: Engine, stimuli: Stimuli, spans: Sequence[range], unpruned: Columns
) -> None:
    """Each span is a sentence of `stimuli.words`."""
    settings, words, pages = engine.settings, stimuli.words, []
    named_words = marked_words(stimuli, VERB_POSITION)
    for span in spans:
        passage = stimuli.passage_of(span.start)
        named = named_words[passage]
        if named is not None:
            named -= len(" ".join(words[stimuli.starts[passage] : span.start]).split())
        reader = WordReader(engine, None if named is None or named < 0 else named)
        verdict = main_verdict(unpruned, span, settings)
        steps = [_step(reader, word) for cell in span for word in words[cell].split()]
        pages.append(
            {
                "steps": steps,
                "ambiguity": settings.ambiguities.index(verdict.ambiguity) if verdict else 0,
                "verdict": _in_words(verdict, words),
                "isGardenPath": bool(verdict and verdict.is_garden_path),
            }
        )
    ambiguities = [
        {
            "label": each.label,
            "names": each.names,
            "meanings": [each.first.meaning, each.second.meaning, "any other analysis"],
        }
        for each in settings.ambiguities
    ]
    data = {"sentences": pages, "ambiguities": ambiguities, "threshold": settings.threshold}
    write_page("stepper.html", path, data=data, settings=settings)


def _in_words(verdict: Verdict | None, words: Sequence[str]) -> str:
    if verdict is None:
        return "No garden path: no tracked verb ends in one of the named readings."
    if verdict.disambiguating is None or verdict.behind_bits <= 0:
        return f"No garden path: the {verdict.reading} reading leads and wins."
    return (
        f"{'A' if verdict.is_garden_path else 'No'} garden path: the {verdict.reading} reading "
        f"wins, and was {2**verdict.behind_bits:,.1f} times behind just before "
        f"“{words[verdict.disambiguating]}”."
    )


def _number(value: float) -> float | None:
    """JSON has no NaN or infinity."""
    return None if math.isnan(value) else float(f"{min(max(value, -1e99), 1e99):.4g}")


def _step(reader: WordReader, word: str) -> dict[str, Any]:
    row = reader.read(word)
    networks: list[dict[str, Any] | None] = []
    for number, ambiguity in enumerate(reader.engine.settings.ambiguities):
        beliefs, key = reader.beliefs(number), ambiguity.key
        if beliefs is None:
            networks.append(None)
            continue
        parts = (
            "ratio",
            "ratio_low",
            "ratio_high",
            "syntactic_bits",
            "lexical_bits",
            "thematic_bits",
        )
        networks.append(
            {part: _number(row.get(f"{key}_{part}", math.nan)) for part in parts}
            | {"verb": row[f"{key}_verb"], "noun": row[f"{key}_noun"]}
            | {"pruned": row[own_column(ambiguity, "pruned")]}
            | {"supports": [list(map(_number, source)) for source in beliefs.supports]}
            | {"posterior": list(map(_number, beliefs.posterior))}
            | {"frames": [_likeliest(frames) for frames in beliefs.frames]}
        )
    return {"word": word, "surprisal": _number(row["surprisal_bits"]), "networks": networks}


def _likeliest(frames: dict[str, float]) -> list[tuple[str, float | None]]:
    names = sorted(frames, key=frames.__getitem__, reverse=True)[:_FRAMES_SHOWN]
    return [(name, _number(frames[name])) for name in names if frames[name] >= 0.005]
