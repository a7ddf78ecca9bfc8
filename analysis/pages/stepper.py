"""The page that steps through sentences and draws each network with its current beliefs.

The page holds each network's weights with every source on and off. They are linear in each
inhibition, so its sliders interpolate them exactly, and need no second copy of the network.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ...data.arrays import Floats
from ...data.files.atomic import PathLike
from ...data.progress import Progress
from ...inference.reading.reader import WordReader
from ...inference.reading.reanalysis import NEEDED
from ...inference.reading.reanalysis_posterior import cost_of, load_posterior
from ...inference.reading.token_columns import Columns
from ...models.networks.reanalysis import INHIBITIONS, OTHER_WEIGHT
from ...models.networks.settings import Settings
from ..garden_paths.verdicts import Judge, Verdict
from .rendering import write_page

MAX_SENTENCES = 100
_FRAMES_SHOWN, _LEAST_SHARE = 3, 0.005
_BY_WORD = ("surprisal_bits", "lm_surprisal_bits", "p_reanalysis", "reanalysis_ms")


def write_stepper(
    path: PathLike, judge: Judge, columns: Columns, spans: Sequence[range], progress: Progress
) -> None:
    """Each span is a sentence of the `columns`, which are the word table's."""
    settings, stimuli, sentences = judge.settings, judge.stimuli, []
    for span in spans:
        passage = stimuli.passage_of(span.start)
        steps = {word - stimuli.starts[passage]: step for step, word in enumerate(span)}
        reader = WordReader(judge.engine, steps.get(judge.named_words[passage]))
        rows = ({name: column[word] for name, column in columns.items()} for word in span)
        words = stimuli.words[span.start : span.stop]
        sentences.append(
            {
                "steps": list(map(partial(_step, reader), words, rows, strict=True)),
                "ambiguity": settings.ambiguities.index(judge.at_hand(span)),
                "verdict": _verdict(judge.verdict(span), settings),
            }
        )
        progress("Drawing sentences", len(sentences), len(spans))
    data = {"sentences": sentences, **_model(settings)}
    write_page("stepper.html", path, data=data, settings=settings)


def _model(settings: Settings) -> dict[str, Any]:
    posterior = load_posterior(settings.fit)
    ambiguities = [
        {
            "label": each.label,
            "names": each.names,
            "meanings": [each.first.meaning, each.second.meaning, "any other analysis"],
            "isAboutAttachment": each.is_about_attachment,
            "costs": _numbers(cost_of(posterior, each.label)),
        }
        for each in settings.ambiguities
    ]
    return {
        "ambiguities": ambiguities,
        "sources": settings.sources,
        "parts": settings.parts,
        "table": {
            "inhibition": list(map(settings.inhibition_of, settings.sources)),
            "threshold": _number(settings.threshold),
            "prune": settings.prune,
        },
        "readers": {
            "thresholds": _numbers(posterior["threshold"]),
            "spreads": _numbers(posterior["threshold_spread"]),
            "otherWeight": OTHER_WEIGHT,
            "inhibitions": {
                source: _numbers(posterior[name])
                for source, name in INHIBITIONS.items()
                if name in posterior
            },
        },
    }


def _verdict(verdict: Verdict, settings: Settings) -> dict[str, Any]:
    shown = {"answer": verdict.is_garden_path, "note": verdict.note, "parse": verdict.best_parse}
    if (case := verdict.question.case) is None:
        return shown
    return shown | {
        "ambiguity": settings.ambiguities.index(case.course.ambiguity),
        "reading": case.reading,
        "word": None if case.word is None else case.word - verdict.question.span.start,
        "canMislead": case.can_mislead,
    }


def _number(value: float) -> float | None:
    """JSON has no NaN or infinity."""
    return None if math.isnan(value) else float(f"{min(max(value, -1e99), 1e99):.7g}")


def _numbers(values: Floats) -> list[Any]:
    return [_numbers(each) if values.ndim > 1 else _number(each) for each in values]


def _step(reader: WordReader, word: str, row: dict[str, Any]) -> dict[str, Any]:
    reader.advance(word)
    networks = [_network(reader, number, row) for number in range(len(reader.engine.networks))]
    values = {name: _number(row[name]) for name in _BY_WORD if name in row}
    return {"word": word, "needed": row[NEEDED], "networks": networks, **values}


def _network(reader: WordReader, number: int, row: dict[str, Any]) -> dict[str, Any] | None:
    corners = reader.corners(number)
    if corners is None:
        return None
    engine = reader.engine
    key, members = engine.settings.ambiguities[number].key, engine.networks[number].layout.members

    def values(*names: str) -> list[float | None]:
        return [_number(row.get(f"{key}_{name}", math.nan)) for name in names]

    return {
        "site": row[f"{key}_site"].item(),
        "verb": row[f"{key}_verb"],
        "noun": row[f"{key}_noun"],
        "interval": values("ratio_low", "ratio_high"),
        "bits": [values(f"{part}_bits", f"{part}_change_bits") for part in engine.settings.parts],
        "weights": _numbers(engine.networks[number].by_reading(corners.T)),
        "frames": [
            _frames(corners[:, states], [engine.states[state] for state in states], reading == 2)
            for reading, states in enumerate(members.values())
        ],
        "added": [
            node._asdict() | {"posterior": {s: _number(p) for s, p in node.posterior.items()}}
            for node in reader.added(number)
        ],
    }


def _frames(
    corners: Floats, states: Sequence[tuple[str, str]], with_attachment: bool
) -> list[tuple[str, list[int]]]:
    """A reading's likeliest frames at any corner, with their thousandths of it at each."""
    shares = corners / np.maximum(corners.sum(axis=1, keepdims=True), 1e-300)
    least = np.sort(shares, axis=1)[:, -_FRAMES_SHOWN:].min(axis=1, keepdims=True)
    return [
        (
            ": ".join(states[state][not with_attachment :]).replace("_", " "),
            np.rint(1000 * shares[:, state]).astype(int).tolist(),
        )
        for state in np.flatnonzero(
            (shares >= np.maximum(least, _LEAST_SHARE)).any(axis=0)
        ).tolist()
    ]
