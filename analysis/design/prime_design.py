"""A priming experiment: its primes, counterbalanced lists, and the balance reached."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...data.arrays import Floats, Indices
from ...data.errors import LexpectError
from ...data.progress import Progress
from ...models.ice import IceModel
from ...models.similarity.vectors import unit, word_vectors
from .candidates import ALWAYS_MATCHED, Candidates, share_stem
from .prime_choice import Choice, PrimeSearch

_NORM_TOLERANCE = 0.5  # standard deviations
_UNLIKE_SHARE = 0.75
_CONDITIONS = {
    1: {"related": "R", "unrelated": "U"},
    2: {name: name for name in ("RR", "RU", "UR", "UU")},
}


def tolerances_of(features: dict[str, Floats], given: dict[str, float]) -> dict[str, float]:
    for name, tolerance in given.items():
        if name not in features:
            raise LexpectError(f"Nothing called {name!r} is matched; use {', '.join(features)}.")
        if not tolerance >= 0:
            raise LexpectError(f"The tolerance of {name} must be 0 or more, not {tolerance}.")
    usual = {name: _NORM_TOLERANCE * float(np.std(values)) for name, values in features.items()}
    return usual | ALWAYS_MATCHED | given


def choose_primes(
    model: IceModel,
    targets: Sequence[str],
    target_ids: Indices,
    candidates: Candidates,
    tolerances: dict[str, float],
    primes: int,
    min_effect: float,
    is_re_paired: bool,
    progress: Progress,
) -> Choice:
    gains, words = model.single_prime_gains(target_ids, candidates.ids), model.space.words
    lemmas = np.array([words[word] for word in candidates.ids])
    for target, row, word in zip(targets, gains, target_ids, strict=True):
        row[share_stem(words[word], lemmas)] = np.nan
        if np.isnan(row).all():
            raise LexpectError(f"Every candidate shares a stem with {target!r}; give others.")
    # Near synonyms can keep different company, and so give no gain, but are not unrelated.
    vectors = word_vectors(model.space, progress=progress)
    own, others = (np.nan_to_num(unit(vectors.rows(ids))) for ids in (target_ids, candidates.ids))
    cosines = own @ others.T
    is_unlike = cosines <= np.quantile(cosines, _UNLIKE_SHARE, axis=1, keepdims=True)
    search = PrimeSearch(
        targets,
        candidates.words,
        gains,
        is_unlike,
        candidates.features,
        tolerances,
        min_effect,
        None if candidates.parts_of_speech is None else np.array(candidates.parts_of_speech),
    )
    return (search.re_pair if is_re_paired else search.solve)(primes, progress)


def trial_lists(
    model: IceModel, targets: Sequence[str], candidates: Candidates, choice: Choice, seed: int
) -> tuple[Indices, dict[str, Any]]:
    """A Latin square, each target once in each list. Gives each trial's target, and columns."""
    items, primes = choice.related.shape
    conditions = _CONDITIONS[primes]
    is_related = np.array([[letter == "R" for letter in code] for code in conditions.values()])
    chosen = np.where(is_related, choice.related[:, None], choice.unrelated[:, None])
    chosen = chosen.reshape(-1, primes)
    item, condition = np.divmod(np.arange(len(chosen)), len(conditions))
    words = np.array(candidates.words, object)[chosen]
    passages = np.column_stack([words, np.array(targets, object)[item]])
    starts = np.arange(0, passages.size + 1, primes + 1)
    ice = model.read(passages.ravel().tolist(), starts, wanted=starts[1:] - 1).ice[0]
    effects = ice.reshape(items, -1)[:, -1:] - ice.reshape(items, -1)

    lists = (choice.groups[item] + condition) % len(conditions)
    order = np.lexsort((np.random.default_rng(seed).random(len(lists)), lists))
    columns = {
        "list": lists + 1,
        "item": item + 1,
        "condition": np.array(list(conditions))[condition],
        "prime": np.array([" ".join(row) for row in words], object),
    }
    labels = ["prime"] if primes == 1 else ["prime1", "prime2"]
    columns |= dict(zip(labels, words.T, strict=True))
    columns |= {"ice_bits": ice, "predicted_effect_bits": effects.ravel()}
    described: dict[str, Any] = dict(candidates.features)
    if candidates.parts_of_speech is not None:
        described["part_of_speech"] = np.array(candidates.parts_of_speech, object)
    for name, values in described.items():
        columns |= {f"{label}_{name}": values[chosen[:, i]] for i, label in enumerate(labels)}
    ordered = {name: values[order] for name, values in columns.items()}
    return item[order], {
        "list": ordered["list"],
        "trial": np.arange(len(order)) % items + 1,
    } | ordered


def balance_table(
    features: dict[str, Floats], tolerances: dict[str, float], choice: Choice
) -> pd.DataFrame:
    """The related primes beside the unrelated ones, on each matched variable."""
    rows = []
    for name, values in features.items():
        related, unrelated = (values[side.ravel()] for side in (choice.related, choice.unrelated))
        spread = np.sqrt((related.var() + unrelated.var()) / 2)
        rows.append(
            {
                "variable": name,
                "related_mean": related.mean(),
                "unrelated_mean": unrelated.mean(),
                "pooled_sd": spread,
                "cohens_d": (related.mean() - unrelated.mean()) / spread if spread else np.nan,
                "largest_gap": np.abs(related - unrelated).max(),
                "tolerance": tolerances.get(name, np.nan),
            }
        )
    return pd.DataFrame(rows)
