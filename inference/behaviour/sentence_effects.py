"""Each garden path's effect in a fit's data, beside the effect that the fit predicts. No JAX."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...data.arrays import Floats
from ...models.networks.reanalysis import TERM
from ..results.diagnostics import INTERVAL
from .predictions import Predictor
from .reanalysis_table import held_at

_LEAST_SHARE = 0.05
_DRAWS = 200


def _at_median(predictor: Predictor) -> dict[str, Any]:
    return {name: np.median(x) for name, x in predictor.values.items() if x.ndim == 1}


def needed_peaks(predictor: Predictor) -> Floats:
    """The log2 odds that each reading which is needed again had trailed by."""
    table: Any = predictor.tables[TERM]
    peak, need = table.demand(_at_median(predictor))
    steps = table.order[np.unique(table.places)]
    return np.asarray(peak[steps][need[steps] > _LEAST_SHARE])


def sentence_effects(predictor: Predictor) -> pd.DataFrame:
    """A row for each text with some reanalysis, indexed by its item's level or its own number.

    `observed` sums, over the words that bear the cost, how far the responses exceed what the fit
    expects without reanalysis, less the same in the item's other rows. `predicted` has no varying
    slopes, which would only repeat the data.
    """
    table: Any = predictor.tables[TERM]
    cells, items = predictor.design.cells[TERM], predictor.design.levels.get("item")
    step = -(-len(predictor.values["intercept"]) // _DRAWS)
    values = {k: x[::step] * (not k.endswith("_slope")) for k, x in predictor.values.items()}
    full = replace(predictor, values=values)
    without = held_at(full, np.zeros(table.places.shape[1]))
    residual = np.empty(len(cells))
    predicted = np.zeros((table.passages.max() + 1, len(values["intercept"])))
    bears_cost = table.columns(_at_median(predictor)).max(axis=1)[cells] > _LEAST_SHARE
    weight = bears_cost / np.bincount(cells)[cells]
    for block in full.blocks():
        baseline = without.expected(trials=block)
        residual[block] = predictor.response[block] - baseline.mean(axis=0)
        excess = (full.expected(trials=block) - baseline) * weight[block]
        np.add.at(predicted, table.passages[cells[block]], excess.T)

    trials = pd.DataFrame({"cell": cells, "text": table.passages[cells], "residual": residual})
    trials["item"] = 0 if items is None else items
    by_word = trials[bears_cost].groupby(["text", "item", "cell"])["residual"]
    words = pd.DataFrame({"mean": by_word.mean(), "variance": by_word.sem() ** 2})
    texts = words.groupby(["text", "item"]).agg(
        observed=("mean", "sum"), variance=("variance", "sum"), words=("mean", "size")
    )
    text, item = (texts.index.get_level_values(level) for level in ("text", "item"))
    others = trials[~bears_cost].groupby("item")["residual"].agg(["mean", "sem"])
    shift, error = others.reindex(item).fillna(0).to_numpy().T * texts["words"].to_numpy()
    low, high = np.quantile(predicted[text], INTERVAL, axis=1)
    columns = {
        "observed": texts["observed"].to_numpy() - shift,
        "error": np.sqrt(texts["variance"].to_numpy() + error**2),
        "predicted": predicted[text].mean(axis=1),
    }
    return pd.DataFrame(columns | {"low": low, "high": high}, text + 1 if items is None else item)
