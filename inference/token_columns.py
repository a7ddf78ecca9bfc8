"""Posteriors, their explanation and uncertainty, and surprisal, for a batch of tokens."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Floats
from ..models.ambiguities import MV_RR, Ambiguity
from ..models.supports import Supports
from .engine import Engine
from .evidence import Evidence, Situation, join

if TYPE_CHECKING:
    from .posteriors import CompiledNetwork

Columns = dict[str, NDArray[Any]]
INTERVAL = 0.95


def own_column(ambiguity: Ambiguity, name: str) -> str:
    """MV/RR's probabilities and `pruned` have no prefix."""
    return name if ambiguity == MV_RR else f"{ambiguity.key}_{name}"


def probability_column(ambiguity: Ambiguity, reading: str) -> str:
    return own_column(ambiguity, f"p_{reading.lower()}")


def token_columns(engine: Engine, sentences: Sequence[Evidence]) -> Columns:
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
        followed = np.flatnonzero(evidence.row_of[number] >= 0)
        rows = evidence.row_of[number, followed]
        situations = [evidence.situations[row] for row in rows.tolist()]
        supports = evidence.supports(rows)
        *partial, weights = network.source_by_source(supports)
        readings = network.by_reading(weights)
        pruned = np.full(len(rows), -1)
        is_gone = np.zeros(len(rows), bool)
        if engine.settings.prune:
            starts = is_first[followed] | (np.diff(position[rows], prepend=-2) != 0)
            pruned, is_gone = _prune(
                readings, starts, position[rows] >= 0, engine.settings.threshold
            )
            for reading, members in enumerate(list(network.layout.members.values())[:2]):
                dropped[np.ix_(members, rows[pruned == reading])] = True
        predicts = predictor[followed] == number
        belief[:, followed[predicts]] = weights[:, predicts]
        values = _explained(network, partial, readings, pruned, is_gone)
        if engine.settings.draws:
            values |= _intervals(engine, network, supports, situations, is_gone)
        key = network.layout.ambiguity.key
        values[f"{key}_verb"] = np.array([each.verb for each in situations], object)
        values[f"{key}_noun"] = np.array([each.noun for each in situations], object)
        if engine.settings.is_paper:
            values[f"{key}_origins"] = np.array([_origins(engine, s) for s in situations], object)
        for name, column in values.items():
            columns[name] = np.full(tokens, "" if column.dtype == object else np.nan, column.dtype)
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


def _explained(
    network: "CompiledNetwork",
    partial: Sequence[Floats],
    readings: Floats,
    pruned: NDArray[np.intp],
    is_gone: NDArray[np.bool_],
) -> Columns:
    """The ratio's parts are what each source adds to those before it, so that they sum to it."""
    ambiguity = network.layout.ambiguity
    syntactic, with_lexical = map(network.log2_ratio, partial)
    readings = readings.copy()
    readings[pruned[is_gone], np.flatnonzero(is_gone)] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        first, second, _ = readings / readings.sum(axis=0)
        ratio = readings[0] / readings[1]
        parts = np.array([syntactic, with_lexical - syntactic, np.log2(ratio) - with_lexical])
        parts[:, is_gone] = np.nan
        return {
            probability_column(ambiguity, ambiguity.first.name): first,
            # Rounding must not take the sum past 1.
            probability_column(ambiguity, ambiguity.second.name): second
            - np.maximum(first + second - 1, 0),
            f"{ambiguity.key}_ratio": ratio,
            f"{ambiguity.key}_log2_ratio": np.log2(ratio),
            own_column(ambiguity, "pruned"): np.array([*ambiguity.names[:2], ""], object)[pruned],
            f"{ambiguity.key}_syntactic_bits": parts[0],
            f"{ambiguity.key}_lexical_bits": parts[1],
            f"{ambiguity.key}_thematic_bits": parts[2],
        }


def _intervals(
    engine: Engine,
    network: "CompiledNetwork",
    supports: Supports,
    situations: Sequence[Situation],
    is_gone: NDArray[np.bool_],
) -> Columns:
    settings, key = engine.settings, network.layout.ambiguity.key
    values, tail = np.full((4, len(situations)), np.nan), (1 - INTERVAL) / 2

    def case(row: int) -> tuple[Situation, bytes]:
        return situations[row], supports.prior[:, row].tobytes()

    for (situation, _), alike in groupby(np.flatnonzero(~is_gone).tolist(), case):
        rows = list(alike)
        ratios = _drawn_ratios(
            engine, network, Supports(*(s[:, rows] for s in supports)), situation
        )
        values[:2, rows] = np.quantile(ratios, [tail, 1 - tail], axis=1, method="inverted_cdf")
        passes = ratios >= settings.threshold, ratios <= 1 / settings.threshold
        values[2:, rows] = np.mean(passes, axis=2)
    values[:, np.isnan(values[0])] = np.nan
    names = ("ratio_low", "ratio_high", "p_over_threshold", "p_under_threshold")
    return {f"{key}_{name}": column for name, column in zip(names, values, strict=True)}


def _drawn_ratios(
    engine: Engine, network: "CompiledNetwork", supports: Supports, situation: Situation
) -> Floats:
    """[row, draw], for rows that differ only in the words after the verb."""
    prior, _, lexical, thematic = (part[:, :1] for part in supports)
    if situation.arguments is not None:
        is_normed, settings = situation.role_origin != "counted", engine.settings
        factors = engine.supports.draw_factors(
            situation.arguments, is_normed, settings.draws, settings.seed
        )
        lexical, thematic = lexical * factors[0], thematic * factors[1]
    lexical, thematic = lexical / lexical.max(axis=0), thematic / thematic.max(axis=0)
    # A state's weight is linear in the words' likelihood, so its two ends serve every row.
    unfit, fit = (
        network.state_weights(Supports(*np.broadcast_arrays(prior, end, lexical, thematic)))
        for end in (0.0, 1.0)
    )
    first, second, _ = (
        supports.words[states].T @ (fit - unfit)[states] + unfit[states].sum(axis=0)
        for states in network.layout.members.values()
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(first / second)
