"""Regions for a design that has none: the words that an item's versions share."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from ..data.errors import LexpectError, notice
from ..data.experiments import CRITICAL_POSITION
from ..data.shapes import Stimuli
from ..inference.token_columns import Columns
from ..models.settings import Settings
from .verdicts import IS_CRITICAL, all_verdicts, sentence_spans

NOT_ALIGNED = "not aligned"
REGIONS = ("critical", "critical+1", "critical+2")


def aligned_words(
    stimuli: Stimuli, versions: pd.DataFrame, columns: Columns, settings: Settings
) -> pd.DataFrame:
    """From each item and condition's `passage`, the `word` of each `region`, or -1."""
    spans = list(map(range, stimuli.starts, stimuli.starts[1:]))
    behind = _disambiguating_words(columns, settings)
    # Shorter versions come first, so that a contrast is an item less its longer control.
    tokens = versions["passage"].map(lambda passage: columns["tokens"][spans[passage]].sum())
    order = tokens.groupby(versions["condition"].to_numpy()).transform("median").round()
    first_seen = pd.factorize(versions["condition"])[0]
    cells: list[tuple[str, str, str, int]] = []
    left_out = []
    for item, rows in versions.assign(order=order, seen=first_seen).groupby("item", sort=False):
        rows = rows.sort_values(["order", "seen"])
        shared = _shared_words(stimuli.words, [spans[passage] for passage in rows["passage"]])
        named = {w: 0.0 for p in rows["passage"] for w in spans[p] if columns[IS_CRITICAL][w]}
        scores = [max((named or behind).get(word, -np.inf) for word in words) for words in shared]
        if len(rows) < 2 or max(scores, default=-np.inf) == -np.inf:
            left_out.append(item)
            cells += [(item, condition, NOT_ALIGNED, -1) for condition in rows["condition"]]
            continue
        for region, words in zip(REGIONS, shared[int(np.argmax(scores)) :], strict=False):
            cells += [(item, c, region, w) for c, w in zip(rows["condition"], words, strict=True)]
    advice = f"It takes two conditions that share a disambiguating word or a {CRITICAL_POSITION}."
    if len(left_out) == versions["item"].nunique():
        raise LexpectError(f"No item could be aligned. {advice}")
    if left_out:
        notice(f"Items not aligned ({len(left_out)}): {', '.join(left_out[:8])}. {advice}")
    return pd.DataFrame(cells, columns=["item", "condition", "region", "word"])


def _disambiguating_words(columns: Columns, settings: Settings) -> dict[int | None, float]:
    """With how far the winner trailed. Only ambiguities that mislead in some sentence count."""
    spans = sentence_spans(columns)
    verdicts = [verdict for span in spans for verdict in all_verdicts(columns, span, settings)]
    studied = {verdict.ambiguity for verdict in verdicts if verdict.is_garden_path}
    verdicts.sort(key=lambda verdict: verdict.behind_bits)
    return {v.disambiguating: v.behind_bits for v in verdicts if v.ambiguity in studied}


def _shared_words(words: Sequence[str], spans: Sequence[range]) -> list[tuple[int, ...]]:
    """The words that all versions have, in order, as their index in each."""
    first, *others = ([re.sub(r"\W", "", words[w]).casefold() for w in span] for span in spans)
    matches = [{i: spans[0][i] for i in range(len(first))}]
    for span, other in zip(spans[1:], others, strict=True):
        blocks = SequenceMatcher(None, first, other, autojunk=False).get_matching_blocks()
        matches.append({i + k: span[j + k] for i, j, size in blocks for k in range(size)})
    shared = [i for i in range(len(first)) if first[i] and all(i in each for each in matches)]
    return [tuple(each[i] for each in matches) for i in shared]
