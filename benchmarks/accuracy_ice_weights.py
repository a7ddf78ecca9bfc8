"""Update weights, and mixtures of a fast and a slow expectation, as ICE's default.

python -m benchmarks.accuracy_ice_weights
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import lexpect
from lexpect.models.ice import IceModel, ice_model

from .accuracy_ice import cross_validated, priming_effects

SINGLE = (0.025, 0.05, 0.1, 0.25, 0.4)
FAST, SLOW, FAST_SHARES = (0.3, 0.6), (0.025, 0.1), (0.25, 0.5)
_AGES = np.arange(20)


def fading(weight: float) -> Any:
    """The share of m that is each earlier word's, the latest first."""
    return weight * (1 - weight) ** _AGES


def gains(model: IceModel, contexts: Any, targets: Any) -> pd.DataFrame:
    """Each target's context gain under each candidate; NaN unless it is one content word."""
    shares = {"default": fading(model.settings.update_weight)}
    shares |= {f"single {weight}": fading(weight) for weight in SINGLE}
    for fast, slow, part in product(FAST, SLOW, FAST_SHARES):
        shares[f"mixture {fast} {slow} {part}"] = part * fading(fast) + (1 - part) * fading(slow)
    kernels = (1 - model.settings.background) * np.array(list(shares.values()))
    space, null = model.space, model.null_context

    def content(text: str) -> tuple[int, ...]:
        tokens = space.vocabulary.encode(text.split())
        return tuple(tokens.ids[tokens.is_content & space.has_row(tokens.ids)].tolist())

    ids = {text: content(text) for text in {*contexts, *targets}}
    words = np.unique([word for found in ids.values() for word in found])
    vectors = dict(zip(words.tolist(), model.vectors(words), strict=True))
    found, table = np.full((len(targets), len(shares)), np.nan), pd.Series(list(targets))
    for context, rows in table.groupby(list(contexts)):
        before = ids[context][::-1][: len(_AGES)]
        lifts = np.zeros((len(before), len(null)))
        for age, (columns, p) in enumerate(map(vectors.get, before)):
            lifts[age, columns] = p / null[columns]
        for row, target in rows.items():
            if len(ids[target]) == 1:
                columns, p = vectors[ids[target][0]]
                found[row] = np.log2(1 + kernels[:, : len(before)] @ (lifts[:, columns] - 1)) @ p
    return pd.DataFrame(found, columns=list(shares))


def priming(model: IceModel) -> tuple[pd.DataFrame, pd.DataFrame]:
    pairs = priming_effects()
    related, unrelated = (gains(model, pairs[k], pairs.target) for k in ("related", "unrelated"))
    return related - unrelated, pairs


def cloze(model: IceModel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Log cloze, among the answers that two people or more gave to a frame."""
    answers = lexpect.datasets.load("peelle").dropna().query("cloze >= 0.02").reset_index(drop=True)
    effects = pd.DataFrame({"target": answers["item"], "effect": np.log(answers.cloze)})
    return _within(gains(model, answers.context, answers.target), effects)


def reading(model: IceModel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Speed at one target after its three contexts, with each reader's mean taken out."""
    trials = lexpect.datasets.load("brothers")
    speed = -np.log(trials.rt)
    trials["effect"] = speed - speed.groupby(trials.subject).transform("mean")
    cells = trials.groupby(["target", "sentence", "position"]).effect.mean().reset_index()
    contexts = [" ".join(row.sentence.split()[: row.position - 1]) for row in cells.itertuples()]
    return _within(gains(model, contexts, cells.target), cells)


def _within(values: pd.DataFrame, effects: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    both = values.assign(effect=effects.effect).dropna()
    both -= both.groupby(effects.target).transform("mean")
    return both.drop(columns="effect"), effects.assign(effect=both.effect)


def main() -> None:
    studies: list[Callable[[IceModel], Any]] = [priming, cloze, reading]
    scores = {}
    for study in studies:
        values, effects = study(ice_model())
        values = values.dropna()
        effects = effects.loc[values.index]
        choices = {"default": "default", "the fit of text": "single 0.025"}
        choices |= {"the best single weight": "default|single", "the best mixture": "mixture"}
        scores[f"{study.__name__} ({len(values):,})"] = {
            name: cross_validated(values.filter(regex=pattern), effects)
            for name, pattern in choices.items()
        }
        print(study.__name__, values.corrwith(effects.effect).round(3).to_dict())
    print(pd.DataFrame(scores).round(3))


if __name__ == "__main__":
    main()
