"""Predicted difficulty by region, its contrasts between conditions, and their means over items."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from ...data.errors import LexpectError
from ...data.files.text import normalise
from ...data.stimuli.prediction_formulas import Formula
from ...inference.reading.token_columns import Columns
from .alignment import NOT_ALIGNED, aligned_words
from .totals import MEASURES, Totals
from .verdicts import Judge

_KEYS = ["item", "condition", "region"]


def region_table(judge: Judge, columns: Columns) -> pd.DataFrame:
    """A region has the sums of its words' measures, and the ratios at its last word."""
    stimuli, table = judge.stimuli, judge.stimuli.table
    cells = pd.DataFrame({role: list(map(normalise, table.texts(role))) for role in _KEYS[:2]})
    for row, role in np.argwhere((cells == "").to_numpy()):
        raise LexpectError(f"{table.name}, data row {row + 1}: the {_KEYS[role]} is empty.")
    cells = cells.assign(condition=_spelt_alike(cells)).iloc[stimuli.rows]
    cells["word"], cells["passage"] = stimuli.targets, stimuli.passage_of_rows()
    _check_one_passage_each(cells[cells["word"] >= 0], table.name)
    if table.find("region") is None:
        versions = cells[cells["word"] >= 0].drop_duplicates(_KEYS[:2])
        cells = aligned_words(judge, versions)
    else:
        cells["region"] = np.array(table.texts("region"), object)[stimuli.rows]
    ratios = [f"{ambiguity.key}_log2_ratio" for ambiguity in judge.settings.ambiguities]
    totals, rows = Totals(columns), []
    for key, found in cells.groupby(_KEYS, sort=False)["word"]:
        words = np.unique(found[found >= 0])
        at_end = [columns[name][words[-1]] if len(words) else np.nan for name in ratios]
        sums = totals.over(words) + (np.nan if key[2] == NOT_ALIGNED else 0)
        rows.append((*key, " ".join(stimuli.words[w] for w in words), *sums, *at_end))
    regions = pd.DataFrame(rows, columns=[*_KEYS, "text", *totals.names, *ratios])
    return regions[list(dict.fromkeys([*_KEYS, "text", "surprisal_bits", *ratios, *totals.names]))]


def _spelt_alike(cells: pd.DataFrame) -> pd.Series:
    """'Reduced' and 'reduced' are one condition, unless some item has both."""
    keys = cells["condition"].str.casefold().str.rstrip(".")
    is_distinct = cells.groupby(["item", keys])["condition"].nunique().max() > 1
    by_key = cells["condition"].groupby(keys)
    return cells["condition"] if is_distinct else by_key.transform(lambda each: each.mode()[0])


def _check_one_passage_each(cells: pd.DataFrame, name: str) -> None:
    passages = cells.groupby(_KEYS[:2], sort=False)["passage"].nunique()
    for item, condition in passages.index[passages > 1]:
        raise LexpectError(
            f"In {name}, item {item} has several sentences in condition {condition}."
        )


def _crossed(conditions: Sequence[str]) -> Sequence[str]:
    """Four conditions in the order a1 b1, a1 b2, a2 b1, a2 b2, where their names show that."""
    for separator in "_./ -":
        parts = [name.split(separator) for name in conditions]
        levels = [list(dict.fromkeys(column)) for column in zip(*parts, strict=False)]
        varying = [len(level) for level in levels if len(level) > 1]
        if len(set(map(len, parts))) == 1 and varying == [2, 2]:
            ranks = [list(map(list.index, levels, part, strict=True)) for part in parts]
            return [name for _, name in sorted(zip(ranks, conditions, strict=True))]
    return conditions


def contrast_table(regions: pd.DataFrame) -> pd.DataFrame:
    """Within each item and region: every difference of two conditions, and of four the 2 x 2."""
    rank = {name: i for i, name in enumerate(regions["condition"].unique())}
    measures, rows = [name for name in MEASURES if name in regions], []
    for (item, region), cells in regions.groupby(["item", "region"], sort=False):
        sums = dict(zip(cells["condition"], cells[measures].to_numpy(), strict=True))
        names = sorted(sums, key=rank.__getitem__)
        contrasts = {f"{a} - {b}": sums[a] - sums[b] for a, b in combinations(names, 2)}
        if len(names) == 4:
            a, b, c, d = _crossed(names)
            contrasts[f"({a} - {b}) - ({c} - {d})"] = sums[a] - sums[b] - sums[c] + sums[d]
        rows += [(item, region, name, *x) for name, x in contrasts.items()]
    if not rows:
        raise LexpectError("No item has two conditions to contrast.")
    return pd.DataFrame(rows, columns=["item", "region", "contrast", *measures])


def effect_table(contrasts: pd.DataFrame) -> pd.DataFrame:
    """Each contrast's mean over items, with a t interval."""
    from ..intervals import mean_interval  # scipy.stats is slow to import

    contrasts = contrasts[contrasts["region"] != NOT_ALIGNED]
    others = [name for name in MEASURES[1:] if name in contrasts]
    rows = []
    for key, items in contrasts.groupby(["contrast", "region"], sort=False):
        bits = items["surprisal_bits"].dropna()
        means = (value for name in others for value in mean_interval(items[name].dropna()))
        rows.append((*key, len(bits), *mean_interval(bits), (bits > 1e-9).sum(), *means))
    columns = ["contrast", "region", "items", "surprisal_bits", "low", "high", "items_positive"]
    columns += [name + end for name in others for end in ("", "_low", "_high")]
    effects = pd.DataFrame(rows, columns=columns)
    if "reanalysis_ms" in contrasts:
        # A word's cost includes its spillover, so people's effect is to be set beside the sum.
        by_item = contrasts.groupby(["contrast", "item"])["reanalysis_ms"].sum()
        effects["all_regions_ms"] = effects["contrast"].map(by_item.groupby("contrast").mean())
    return effects


def prediction_table(regions: pd.DataFrame, formulas: Sequence[Formula]) -> pd.DataFrame:
    if not formulas:
        raise LexpectError("--by prediction needs a SyntaxGym suite that has formulas.")
    rows = []
    for item, cells in regions.groupby("item", sort=False):
        bits = cells.set_index(["condition", "region"])["surprisal_bits"].to_dict()
        rows += [(item, n, each.holds(bits), each.text) for n, each in enumerate(formulas, 1)]
    columns = ["item", "prediction", "holds", "formula"]
    return pd.DataFrame(rows, columns=columns).astype({"holds": "boolean"})
