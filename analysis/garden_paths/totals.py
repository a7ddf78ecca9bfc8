"""The measures of difficulty that add up over the words of a region or a sentence."""

from typing import Any

import numpy as np

from ...data.arrays import Floats
from ...inference.reading.token_columns import Columns

MEASURES = ("surprisal_bits", "p_reanalysis", "reanalysis_ms", "lm_surprisal_bits")


class Totals:
    """Sums those of the measures, and of their intervals' bounds, that the columns have."""

    def __init__(self, columns: Columns) -> None:
        names = (measure + end for measure in MEASURES for end in ("", "_low", "_high"))
        self.names = [name for name in names if name in columns]
        self._values = np.column_stack([columns[name] for name in self.names])
        # A cell that holds only a mark has no value, and costs nothing.
        self._values[np.isnan(self._values) & (columns["tokens"] == 0)[:, None]] = 0
        self._most = np.array([1 if name.startswith("p_") else np.inf for name in self.names])

    def over(self, words: Any) -> Floats:
        return np.asarray(np.minimum(self._values[words].sum(axis=0), self._most))
