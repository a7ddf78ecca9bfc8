"""ICE on the Semantic Priming Project, and the cross-validation of its default settings.

    python -m benchmarks.accuracy_ice [CORPUS_FOLDER]

With the folder of text files that docs/credits.md lists, it counts six more spaces and compares
settings on them, which takes several minutes and 4 GB.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import lexpect
from lexpect.data.spaces.space import Space
from lexpect.models.ice import IceModel, ice_model

UPDATE_WEIGHTS = (0.02, 0.05, 0.1, 0.15, 0.25, 0.4)
SMOOTHING: dict[str, Any] = {
    "count_power": (1, 0.75, 0.5),
    "own_weight": (0, 0.1, 0.2),
    "background": (0.1, 0.25),
}
FOLDS, REPEATS = 5, 20


def priming_effects() -> pd.DataFrame:
    """A row for each target and related prime; `effect` is averaged over the two delays."""
    by_pair = lexpect.datasets.load("spp").groupby(["target", "associate", "relatedness"])
    primes, times = by_pair.prime.first().unstack(), by_pair.z_rt.mean().unstack()
    return primes.assign(effect=times.unrelated - times.related).reset_index()


def predicted(model: IceModel, pairs: pd.DataFrame, weights: Any = None) -> pd.DataFrame:
    """ICE after the unrelated prime less ICE after the related one, a column for each weight."""
    words = pairs[["unrelated", "target", "related", "target"]].to_numpy().ravel().tolist()
    starts = np.arange(0, len(words) + 1, 2)
    ice = model.read(words, starts, weights, starts[1:] - 1).ice
    return pd.DataFrame((ice[:, ::2] - ice[:, 1::2]).T, columns=weights)


def spaces(corpus: str) -> Iterator[tuple[str, Space]]:
    """The bundled space, and others that differ from it in one way."""
    bundled = lexpect.space.load()
    yield "bundled", bundled
    usual = {name: value for name, value in bundled.origin.items() if name != "files"}
    usual |= {"held_out": len(bundled.held_out), "dimensions": 500}
    changes: dict[str, dict[str, Any]] = {
        "equal genre weights": {"weights": {}, "dimensions": 20_000},
        "genre weights squared": {"weights": {k: n * n for k, n in usual["weights"].items()}},
        "window 2": {"window": 2},
        "window 8": {"window": 8},
        "100 associates": {"associates": 100},
        "1,000 associates": {"associates": 1000},
    }
    for name, change in changes.items():
        yield name, lexpect.space.build(corpus, **usual | change)


def all_predictions(corpus: str, pairs: pd.DataFrame) -> pd.DataFrame:
    found = {}
    for name, space in spaces(corpus):
        settings = ice_model(space).settings
        for values in product(*SMOOTHING.values()):
            model = IceModel(space, replace(settings, **dict(zip(SMOOTHING, values, strict=True))))
            found[name, *values] = predicted(model, pairs, UPDATE_WEIGHTS)
        for width in (500, 2000, 5000, 20_000) if len(space.context_ids) == 20_000 else ():
            model = ice_model(space, dimensions=width)
            found[f"plain counts of {width:,}", 1, 0, 0] = predicted(model, pairs, UPDATE_WEIGHTS)
    return pd.concat(found, axis=1, names=["space", *SMOOTHING, "update_weight"])


def cross_validated(predictions: pd.DataFrame, pairs: pd.DataFrame) -> float:
    """Mean r on the targets left out, of whichever column is best on the others."""
    targets, scores = pd.factorize(pairs.target)[0], []
    values, effect = predictions.to_numpy(), pairs.effect.to_numpy()

    def correlations(rows: Any) -> Any:
        return stats.pearsonr(effect[rows, None], values[rows]).statistic

    for seed in range(REPEATS):
        folds = (np.random.default_rng(seed).permutation(targets.max() + 1) % FOLDS)[targets]
        scores += [
            correlations(folds == k)[correlations(folds != k).argmax()] for k in range(FOLDS)
        ]
    return float(np.mean(scores))


def main() -> None:
    pairs = priming_effects()
    for preset in ("default", "paper"):
        bits = predicted(ice_model(preset=preset), pairs)[0]
        first = bits[pairs.associate == "first"]
        print(
            f"{preset}: {first.notna().mean():.1%} of first associates have a value, "
            f"{(first.dropna() > 0).mean():.1%} lower ICE, by {first.mean():.3f} bits on average; "
            f"r = {bits.corr(pairs.effect):.3f} with {bits.count():,} of {len(bits):,} effects"
        )
    if len(sys.argv) > 1:
        predictions = all_predictions(sys.argv[1], pairs).dropna()
        pairs = pairs.loc[predictions.index]
        for name in predictions.columns.unique("space"):
            r = cross_validated(predictions[name], pairs)
            best = predictions[name].corrwith(pairs.effect).idxmax()
            print(f"{name}: cross-validated r = {r:.3f}; best on all the data: {np.array(best)}")
        r = cross_validated(predictions, pairs)
        print(f"All {predictions.shape[1]} settings: cross-validated r = {r:.3f}")


if __name__ == "__main__":
    main()
