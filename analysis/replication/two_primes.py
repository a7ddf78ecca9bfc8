"""McDonald & Brew, Simulation 2: two primes, each related (R) or unrelated (U) to the target."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...data.arrays import Floats
from ...data.published.replication_stimuli import PRIMES
from ...models.ice import IceModel, relative_entropy, updated
from ..intervals import bootstrap_interval, mean_interval
from .findings import (
    FEWEST_ITEMS,
    NO_STAND_IN,
    Finding,
    Picture,
    Study,
    absent,
    by_settings,
    estimate_table,
    positive,
    require_items,
    significant,
)
from .ice import Models, content_ids, ice_of_last, with_vectors
from .plots import interval_figure
from .statistics import anova

_CONDITIONS = ["RR", "RU", "UR", "UU"]
_PUBLISHED = {"RR": 0.110, "RU": 0.079, "UR": 0.041}
_ORDERS = {"as given": ("1", "2"), "reversed": ("2", "1")}
_ADDITIVE = (0.8, 1.25)
"""RR over the sum of RU and UR counts as additive if its interval lies within these."""
_TYPE_CLAIMS = {
    "between": ("No effect of target type (homograph or category)", "F(1, 102) = 2.26"),
    "interaction": ("No prime type by target type interaction", "F(3, 306) < 1"),
}


def usable_triples(models: Models, triples: pd.DataFrame) -> pd.DataFrame:
    usable = with_vectors(models, triples, ("target", *PRIMES))
    if "type" in usable:
        usable = usable[usable.groupby("type")["target"].transform("size") >= FEWEST_ITEMS]
    require_items(len(usable), len(triples), "targets")
    return usable.reset_index(drop=True)


def ice_after(model: IceModel, triples: pd.DataFrame, *primes: str) -> Floats:
    return ice_of_last(model, triples[[*primes, "target"]].to_numpy())


def two_prime_scores(model: IceModel, triples: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """ICE in the four conditions, for each order of the primes and for the mean of the two."""
    kinds = {"R": "related", "U": "unrelated"}
    scores = {
        order: pd.DataFrame(
            {
                name: ice_after(model, triples, kinds[name[0]] + first, kinds[name[1]] + second)
                for name in _CONDITIONS
            }
        )
        for order, (first, second) in _ORDERS.items()
    }
    return scores | {"counterbalanced": sum(scores.values()) / len(scores)}


def _facilitation(ice: pd.DataFrame) -> pd.DataFrame:
    return ice[list(_PUBLISHED)].rsub(ice["UU"], axis=0)


def two_prime_study(models: Models, triples: pd.DataFrame, source: str, seed: int) -> Study:
    usable = usable_triples(models, triples)
    study = Study(
        f"{source} {len(usable):,} of the {len(triples):,} targets could be used; the paper had "
        "108. A condition names its two primes in order, R for related and U for unrelated: in RU "
        "only the first is related. Facilitation is the fall in ICE from the UU condition. Both "
        "orders of the primes are run; a row is for the order given unless it says otherwise."
    )
    items, means = {}, {}
    for name, model in models.items():
        scores = two_prime_scores(model, usable)
        study.findings[name] = [
            *_advantage(scores["as given"], usable.get("type"), seed),
            *_proximity(model, usable, scores),
            *_repetition(model, usable),
        ]
        items[name] = pd.concat(usable.assign(order=o).join(ice) for o, ice in scores.items())
        means[name] = pd.concat(
            estimate_table(
                "condition", ((c, mean_interval(bits)) for c, bits in _facilitation(ice).items())
            ).assign(order=order)
            for order, ice in scores.items()
        )
    study.tables = {"means": by_settings(means), "items": by_settings(items)}
    figure = interval_figure(
        study.tables["means"], "condition", "facilitation (bits)", "order", _PUBLISHED
    )
    study.pictures.append(Picture(figure, "Facilitation by condition and order of the primes."))
    return study


def _advantage(ice: pd.DataFrame, types: pd.Series | None, seed: int) -> Iterator[Finding]:
    tests, gain = anova(ice, types), _facilitation(ice)
    yield significant("Main effect of prime type", "F(3, 306) = 40.53", tests["within"])
    for name, bits in _PUBLISHED.items():
        yield positive(f"Facilitation in {name}", f"{bits:.3f}", mean_interval(gain[name]))
    for name in ("RU", "UR"):
        published = f"{_PUBLISHED['RR'] - _PUBLISHED[name]:.3f}"
        claim = f"Two related primes beat one: RR above {name}"
        yield positive(claim, published, mean_interval(gain["RR"] - gain[name]))
    ratio = bootstrap_interval(lambda x: x[:, 0].sum() / x[:, 1:].sum(), gain.to_numpy(), seed)
    yield Finding(
        "Additivity: RR is about the sum of RU and UR",
        "0.92 (0.110 against 0.120)",
        ratio,
        "of the sum",
        detail="holds between {} and {}".format(*_ADDITIVE),
    ).judged(
        _ADDITIVE[0] < ratio.low and ratio.high < _ADDITIVE[1],
        "Its interval reaches past those bounds.",
    )
    for effect, (claim, published) in _TYPE_CLAIMS.items():
        detail = "needs triples of your own with a column 'type'"
        lacking = Finding(claim, published, verdict=NO_STAND_IN, detail=detail)
        yield absent(claim, published, tests[effect]) if effect in tests else lacking


def _proximity(
    model: IceModel, triples: pd.DataFrame, scores: dict[str, pd.DataFrame]
) -> Iterator[Finding]:
    first, second = (
        ice_after(model, triples, f"unrelated{n}") - ice_after(model, triples, f"related{n}")
        for n in (1, 2)
    )
    yield positive(
        "Alone, the first primes are the stronger",
        "0.055 (0.125 against 0.070)",
        mean_interval(first - second),
        f"{first.mean():.3f} against {second.mean():.3f}",
    )
    recency = {order: ice["RU"] - ice["UR"] for order, ice in scores.items()}
    claim = "RU above UR, unlike people"
    yield positive(claim, "0.038", mean_interval(-recency["as given"]))
    for order in ("reversed", "counterbalanced"):
        claim = f"UR above RU, like people, with the order {order}"
        yield positive(claim, "people: 11 to 12 ms", mean_interval(recency[order])).unpublished()


def _repetition(model: IceModel, triples: pd.DataFrame) -> Iterator[Finding]:
    related, unrelated = "related1", "unrelated1"
    twice, last, first, neither = (
        ice_after(model, triples, *primes)
        for primes in (
            (related, related),
            (unrelated, related),
            (related, "unrelated2"),
            (unrelated, "unrelated2"),
        )
    )
    claim = "Footnote 8: a repeated prime beats the same prime once"
    yield positive(claim, "larger", mean_interval(last - twice))
    shortfall = (neither - first) + (neither - last) - (neither - twice)
    claim = "Footnote 8: it falls short of the sum of its two places"
    yield positive(claim, "underadditive", mean_interval(shortfall))
    if not model.settings.associates:
        twice, last = (unscaled_ice(model, triples, p, related) for p in (related, unrelated))
        claim = "Footnote 8: it also wins when the prior weight is left to grow"
        yield positive(claim, "larger", mean_interval(last - twice))


def unscaled_ice(model: IceModel, triples: pd.DataFrame, *primes: str) -> Floats:
    """ICE under the plain Bayesian update, in which each word adds its sample to the weight."""
    *samples, target = (
        model.distributions(content_ids(model.space, triples[role])) for role in (*primes, "target")
    )
    expectation, weight = model.prior, model.settings.prior_weight
    for p in samples:
        weight += model.settings.sample_size
        expectation = updated(expectation, p, model.settings.sample_size / weight)
    return np.asarray(relative_entropy(target, expectation))
