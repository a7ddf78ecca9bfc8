"""McDonald & Brew, Simulation 1: single-word priming by lexical relation."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...models.ice import IceModel
from ..intervals import mean_interval
from .findings import (
    FEWEST_ITEMS,
    Finding,
    Picture,
    Study,
    absent,
    by_settings,
    positive,
    require_items,
)
from .ice import Models, content_ids, ice_of_last, with_vectors
from .plots import interval_figure
from .statistics import anova

_TABLE_1 = {
    "antonym": (0.097, "F(1, 15) = 14.82"),
    "synonym": (0.063, "F(1, 10) = 29.89"),
    "conceptual": (0.086, "F(1, 16) = 13.45"),
    "phrasal": (0.058, "F(1, 19) = 9.14"),
    "coordinate": (0.074, "F(1, 17) = 12.96"),
    "superordinate": (0.067, "F(1, 13) = 15.32"),
}
_CONTEXTS = ["related", "unrelated"]
_TARGETS_AT_ONCE = 1000


def usable_pairs(models: Models, pairs: pd.DataFrame) -> pd.DataFrame:
    """Those with vectors, in relations that have enough different primes to be re-paired."""
    usable = with_vectors(models, pairs, ("prime", "target"))
    usable = usable[usable.groupby("relation")["prime"].transform("nunique") >= FEWEST_ITEMS]
    require_items(len(usable), len(pairs), "pairs")
    order = {relation: place for place, relation in enumerate(_TABLE_1)}
    return usable.sort_values("relation", key=lambda r: r.map(order), kind="stable")


def priming_scores(model: IceModel, pairs: pd.DataFrame) -> pd.DataFrame:
    """ICE after the related prime, and the mean after the relation's other primes.

    A prime that is the target itself, or its own prime again, is not counted as unrelated.
    """
    primes, targets = (content_ids(model.space, pairs[role]) for role in ("prime", "target"))
    effects = np.empty(len(pairs))
    for members in pairs.groupby("relation").indices.values():
        for first in range(0, len(members), _TARGETS_AT_ONCE):
            rows = members[first : first + _TARGETS_AT_ONCE]
            gains = model.single_prime_gains(targets[rows], primes[members])
            is_other = (primes[members] != primes[rows, None]) & (
                primes[members] != targets[rows, None]
            )
            effects[rows] = gains.diagonal(first) - gains.mean(axis=1, where=is_other)
    related = ice_of_last(model, zip(pairs["prime"], pairs["target"], strict=True))
    return pairs.assign(related=related, unrelated=related + effects, effect=effects)


def priming_study(
    models: Models, pairs: pd.DataFrame, source: str, second_set: pd.DataFrame | None = None
) -> Study:
    usable = usable_pairs(models, pairs)
    study = Study(
        f"{source} {len(usable):,} of the {len(pairs):,} pairs could be used; the paper had 96. "
        "As there, a target's unrelated ICE is its mean after the other primes of its relation."
    )
    items = {name: priming_scores(model, usable) for name, model in models.items()}
    second_set = None if second_set is None else usable_pairs(models, second_set)
    for name, model in models.items():
        study.findings[name] = list(_findings(items[name]))
        if second_set is not None:
            scores = priming_scores(model, second_set)
            claim = "Footnote 6: priming on a second set of pairs"
            study.findings[name].append(_priming(claim, "F(1, 121) = 127.58", scores))
    means = by_settings({name: _means(scores) for name, scores in items.items()})
    study.tables = {"means": means, "items": by_settings(items)}
    study.shown["means"] = "Table 1: mean ICE in bits, and the priming effect."
    published = {relation: bits for relation, (bits, _) in _TABLE_1.items()}
    figure = interval_figure(means, "relation", "unrelated - related ICE (bits)", None, published)
    study.pictures.append(Picture(figure, "The priming effect by lexical relation."))
    return study


def _priming(claim: str, published: str, scores: pd.DataFrame) -> Finding:
    test = anova(scores[_CONTEXTS], scores["relation"])["within"]
    return positive(claim, published, mean_interval(scores["effect"]), test)


def _findings(scores: pd.DataFrame) -> Iterator[Finding]:
    yield _priming("Related primes lower ICE", "0.058 to 0.097; F(1, 90) = 71.63", scores)
    if scores["relation"].nunique() > 1:
        for relation, rows in scores.groupby("relation", sort=False):
            published = "{}; {}".format(*_TABLE_1[relation]) if relation in _TABLE_1 else ""
            finding = _priming(f"Priming for {relation} pairs", published, rows)
            yield finding if published else finding.unpublished()
        tests = anova(scores[_CONTEXTS], scores["relation"])
        yield absent("No main effect of relation", "F(5, 90) < 1", tests["between"])
        yield absent("No relation by context interaction", "F(5, 90) < 1", tests["interaction"])


def _means(scores: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {"relation": relation, "items": len(rows), **rows[_CONTEXTS].mean()}
        | mean_interval(rows["effect"])._asdict()
        for relation, rows in scores.groupby("relation", sort=False)
    ]
    return pd.DataFrame(rows)
