"""A priming experiment: candidate primes, counterbalanced lists, and the balance reached."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.arrays import Floats, Indices
from ..data.errors import LexpectError
from ..data.lexicon_file import load_lexicon
from ..data.progress import Progress
from ..data.space import Space
from ..data.word_columns import describe_words
from ..models.ice import IceModel
from ..models.similarity import unit, word_vectors
from .prime_choice import Choice, PrimeSearch

TOLERANCES = {"log_frequency": 0.3, "length": 1.0}
_NORM_TOLERANCE = 0.5  # standard deviations
_STEM = 4
_UNLIKE_SHARE = 0.75
_LEAST_COMMON_USE = 0.3  # 'queen' is part of a name two times in three
_CONDITIONS = {
    1: {"related": "R", "unrelated": "U"},
    2: {name: name for name in ("RR", "RU", "UR", "UU")},
}


class Candidates(NamedTuple):
    words: list[str]
    ids: Indices
    features: dict[str, Floats]


def _common_uses(words: Sequence[str]) -> Floats:
    """The share of each English word's uses that are not in a name, which a space cannot tell."""
    lexicon = load_lexicon()
    is_common = [not name.startswith("Name") for name in lexicon.classes]
    shares = lexicon.class_counts @ is_common / np.maximum(lexicon.class_counts.sum(axis=1), 1e-9)
    return pd.Series(shares, lexicon.words).reindex(words, fill_value=1).to_numpy(float)


def ordinary_words(
    space: Space, allowed: NDArray[np.bool_], min_frequency: float
) -> NDArray[np.bool_]:
    """Of the `allowed` rows, those fit for stimuli: no abbreviations, and few names."""
    tokeniser = space.vocabulary.tokeniser
    if tokeniser.language == "en":
        share, zipf = _common_uses(space.words), space.vocabulary.zipf(np.arange(len(allowed)))
        allowed = allowed & (share > _LEAST_COMMON_USE) & (share * 10**zipf >= 10**min_frequency)
    return np.array(
        [
            ok and len(word) > 2 and word.isalpha() and tokeniser.is_common_word(word)
            for word, ok in zip(space.words, allowed.tolist(), strict=True)
        ]
    )


def share_stem(word: str, others: NDArray[np.str_]) -> NDArray[np.bool_]:
    """Which words begin as `word` does, or hold it, or are held in it: they would prime by form."""
    return (
        np.strings.startswith(others, word[:_STEM])
        | np.strings.endswith(others, word)
        | (np.strings.find(word, others) >= 0)
    )


def candidates_of(
    space: Space,
    listed: Sequence[str] | None,
    norms: dict[str, Floats],
    min_frequency: float,
    excluded: Iterable[str],
) -> Candidates:
    """The `listed` words that have a vector and all norms, or else the space's ordinary words.

    Only the first form of each lemma is kept, so that no word is used twice.
    """
    allowed = space.content_rows(min_frequency)
    banned = space.vocabulary.encode(list(excluded)).ids
    allowed[banned[space.has_row(banned)]] = False
    if listed is None:
        ids = np.flatnonzero(ordinary_words(space, allowed, min_frequency))
        words = [space.vocabulary.words[word] for word in ids]
    else:
        rows = np.array([space.row_of(word)[0] for word in listed])
        complete = np.isfinite([np.zeros(len(rows)), *norms.values()]).all(axis=0)
        usable = np.flatnonzero((rows >= 0) & allowed[rows] & complete)
        ids, firsts = np.unique(rows[usable], return_index=True)
        words = [listed[place] for place in usable[firsts]]
        norms = {name: values[usable[firsts]] for name, values in norms.items()}
    if not words:
        raise LexpectError(
            "No candidate has a vector, passes --min-frequency and has all its norms."
        )
    described = describe_words(words, space.vocabulary)
    return Candidates(words, ids, {name: described[name] * 1.0 for name in TOLERANCES} | norms)


def tolerances_of(features: dict[str, Floats], given: dict[str, float]) -> dict[str, float]:
    for name, tolerance in given.items():
        if name not in features:
            raise LexpectError(f"Nothing called {name!r} is matched; use {', '.join(features)}.")
        if not tolerance >= 0:
            raise LexpectError(f"The tolerance of {name} must be 0 or more, not {tolerance}.")
    usual = {name: _NORM_TOLERANCE * float(np.std(values)) for name, values in features.items()}
    return usual | TOLERANCES | given


def choose_primes(
    model: IceModel,
    targets: Sequence[str],
    target_ids: Indices,
    candidates: Candidates,
    tolerances: dict[str, float],
    primes: int,
    min_effect: float,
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
        targets, candidates.words, gains, is_unlike, candidates.features, tolerances, min_effect
    )
    choice = search.solve(primes, progress)
    # The stronger prime comes first for every other target, so strength is apart from order.
    order = np.argsort(np.take_along_axis(gains, choice.related, axis=1), axis=1)
    order[1::2] = order[1::2, ::-1]
    return Choice(*(np.take_along_axis(side, order, axis=1) for side in choice))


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

    # Dealing the targets back and forth in order of effect gives each list a like share.
    turn, seat = np.divmod(np.argsort(np.argsort(effects[:, 0])), len(conditions))
    lists = (np.where(turn % 2, -1 - seat, seat)[item] + condition) % len(conditions)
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
    for name, values in candidates.features.items():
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
        related, unrelated = (values[side.ravel()] for side in choice)
        spread = np.sqrt((related.var() + unrelated.var()) / 2)
        rows.append(
            {
                "variable": name,
                "related_mean": related.mean(),
                "unrelated_mean": unrelated.mean(),
                "pooled_sd": spread,
                "cohens_d": (related.mean() - unrelated.mean()) / spread if spread else np.nan,
                "largest_gap": np.abs(related - unrelated).max(),
                "tolerance": tolerances[name],
            }
        )
    return pd.DataFrame(rows)
