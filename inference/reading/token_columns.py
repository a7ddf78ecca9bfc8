"""Posteriors, their explanation and uncertainty, and surprisal, for a batch of tokens."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...models.networks.ambiguities import MV_RR, Ambiguity
from .engine import Engine
from .evidence import Evidence, Situation, join
from .lm_support import Place
from .network_inputs import network_inputs
from .ratio_intervals import ratio_intervals
from .source_bits import source_bits

if TYPE_CHECKING:
    pass

Columns = dict[str, NDArray[Any]]
INTERVAL = 0.95


def own_column(ambiguity: Ambiguity, name: str) -> str:
    """MV/RR's probabilities and `pruned` have no prefix."""
    return name if ambiguity == MV_RR else f"{ambiguity.key}_{name}"


def probability_column(ambiguity: Ambiguity, reading: str) -> str:
    return own_column(ambiguity, f"p_{reading.lower()}")


def blank(length: int, like: NDArray[Any]) -> NDArray[Any]:
    """A column of missing values."""
    missing = ("", object) if like.dtype == object else (np.nan, float)
    return np.full((length, *like.shape[1:]), *missing)


def token_columns(
    engine: Engine, sentences: Sequence[Evidence], places: Sequence[Place], corners: Sequence[str]
) -> Columns:
    """Besides the users' columns, each ambiguity has its verb's position as `KEY_site`, and the
    readings' unpruned weights as `KEY_weights`, [token, reading]. If sources are named in
    `corners`, `KEY_corners` has those weights with each on (0) and off (1): [token, 2, ..., 3].
    A language model has no say in those weights, or in the surprisal."""
    evidence = join(sentences)
    tokens = len(evidence.steps)
    is_first = np.zeros(tokens, bool)
    is_first[np.cumsum([0, *(len(sentence.steps) for sentence in sentences[:-1])])] = True
    position = np.array([*(situation.position for situation in evidence.situations), -1])
    # The next token is predicted by the network of the latest verb.
    latest = position[evidence.row_of]
    predictor = np.where(latest.max(axis=0) >= 0, latest.argmax(axis=0), -1)
    predictor[np.roll(is_first, -1)] = -1
    belief = np.zeros((len(engine.states), tokens))
    dropped = np.zeros((len(engine.states), len(evidence.situations)), bool)
    columns: Columns = {}
    for number, network in enumerate(engine.networks):
        inputs = network_inputs(engine, number, evidence, is_first, places)
        followed, rows, has_verb, starts, supports, lm = inputs
        situations = [evidence.situations[row] for row in rows.tolist()]
        weights = network.state_weights(supports)
        with_lm = weights if lm is None else network.state_weights(supports, lm)
        readings = network.by_reading(with_lm)
        pruned = np.full(len(rows), -1)
        is_gone = np.zeros(len(rows), bool)
        if engine.settings.prune:
            pruned, is_gone = _prune(readings, starts, has_verb, engine.settings.threshold)
            for reading, members in enumerate(list(network.layout.members.values())[:2]):
                dropped[np.ix_(members, rows[pruned == reading])] = True
        predicts = predictor[followed] == number
        belief[:, followed[predicts]] = weights[:, predicts]
        key = network.layout.ambiguity.key
        values = _posteriors(network.layout.ambiguity, readings, pruned, is_gone)
        parts = source_bits(network, supports, lm, network.log2_ratio(with_lm), starts)
        for part, bits in parts.items():
            values[f"{key}_{part}_bits"] = np.where(is_gone, np.nan, bits)
        values[f"{key}_weights"] = (readings if lm is None else network.by_reading(weights)).T
        if corners:
            at_corners = network.by_reading(network.corner_weights(corners, supports))
            values[f"{key}_corners"] = np.moveaxis(at_corners, -1, 0)
        if engine.settings.draws:
            ratio = np.where(is_gone, np.nan, values[f"{key}_ratio"])
            found = ratio_intervals(engine, network, inputs, situations, ratio, INTERVAL)
            values |= {f"{key}_{name}": column for name, column in found.items()}
        values[f"{key}_verb"] = np.array([each.verb for each in situations], object)
        values[f"{key}_noun"] = np.array([each.noun for each in situations], object)
        if engine.settings.is_paper:
            values[f"{key}_origins"] = np.array([_origins(engine, s) for s in situations], object)
        for name, column in values.items():
            columns[name] = blank(tokens, column)
            columns[name][followed] = column
        columns[f"{key}_site"] = latest[number]

    probability = evidence.steps.copy()
    before = np.flatnonzero(predictor >= 0)
    rows = evidence.row_of[predictor[before], before]
    conditional = evidence.next_token[rows].T
    live = belief[:, before] * (np.isfinite(conditional) & ~dropped[:, rows])
    with np.errstate(divide="ignore", invalid="ignore"):
        probability[before + 1] = np.nansum(live * conditional, axis=0) / live.sum(axis=0)
        columns["surprisal_bits"] = np.where(probability > 0, -np.log2(probability), np.nan)
    return columns


def _origins(engine: Engine, situation: Situation) -> str:
    """Which of the paper preset's values are published, counted, reconstructed or the user's."""
    origins = {"syntax": "reconstructed"}
    if situation.arguments is not None:
        origins["tense"], origins["frames"] = engine.supports.lexical_origins(
            situation.arguments.verb
        )
        origins["roles"] = situation.role_origin
    return ", ".join(f"{name} {origin}" for name, origin in origins.items())


def _prune(
    readings: Floats, starts: NDArray[np.bool_], has_verb: NDArray[np.bool_], threshold: float
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The reading dropped by each row (or -1), and whether that was on an earlier row."""
    first, second, other = readings
    falls = np.select(
        [
            (first >= threshold * second) & (first > other),
            (second >= threshold * first) & (second > other),
        ],
        [1, 0],
        -1,
    )
    pruned, is_gone = np.where(has_verb, falls, -1), np.zeros(len(falls), bool)
    for row in np.flatnonzero(~starts).tolist():
        if pruned[row - 1] >= 0:
            pruned[row], is_gone[row] = pruned[row - 1], True
    return pruned, is_gone


def _posteriors(
    ambiguity: Ambiguity, readings: Floats, pruned: NDArray[np.intp], is_gone: NDArray[np.bool_]
) -> Columns:
    readings = readings.copy()
    readings[pruned[is_gone], np.flatnonzero(is_gone)] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        first, second, _ = readings / readings.sum(axis=0)
        ratio = readings[0] / readings[1]
        return {
            probability_column(ambiguity, ambiguity.first.name): first,
            # Rounding must not take the sum past 1.
            probability_column(ambiguity, ambiguity.second.name): second
            - np.maximum(first + second - 1, 0),
            f"{ambiguity.key}_ratio": ratio,
            f"{ambiguity.key}_log2_ratio": np.log2(ratio),
            own_column(ambiguity, "pruned"): np.array([*ambiguity.names[:2], ""], object)[pruned],
        }
