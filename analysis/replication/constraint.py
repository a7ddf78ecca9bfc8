"""McDonald & Brew, Simulation 3: contextual constraint by the target's frequency."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...models.ice import IceModel
from ..intervals import difference_interval, mean_interval
from .findings import (
    Finding,
    Picture,
    Study,
    absent,
    by_settings,
    estimate_table,
    positive,
    require_items,
)
from .ice import Models, content_ids, ice_of_last, with_vectors
from .plots import interval_figure
from .statistics import anova

_LEVELS, _ENDS = ["high", "medium", "low"], ["high", "low"]


def usable_contexts(models: Models, contexts: pd.DataFrame) -> pd.DataFrame:
    """Items that have both ends of constraint. Frequency is split at the median, if not given."""
    usable = with_vectors(models, contexts, ("target",))
    ends = usable["constraint"].isin(_ENDS).groupby(usable["item"]).transform("sum")
    usable = usable[ends == len(_ENDS)]
    items = usable.drop_duplicates("item").set_index("item")
    require_items(len(items), contexts["item"].nunique(), "items")
    if "frequency" not in items:
        space = next(iter(models.values())).space
        counts = space.vocabulary.frequencies[content_ids(space, items["target"])]
        items["frequency"] = np.where(counts > np.median(counts), "high", "low")
    for group in _ENDS:
        require_items(
            (items["frequency"] == group).sum(), len(items), f"items of {group} frequency"
        )
    return usable.assign(frequency=usable["item"].map(items["frequency"]))


def constraint_scores(
    model: IceModel, contexts: pd.DataFrame, one_word: bool = False
) -> pd.DataFrame:
    """A row for each item, with its target's ICE at each level of constraint."""
    vocabulary = model.space.vocabulary

    def read(context: str) -> list[str]:
        if not one_word:
            return context.split()
        return [*filter(vocabulary.tokeniser.is_content, vocabulary.lemmas(context))][-1:]

    pairs = zip(contexts["context"], contexts["target"], strict=True)
    bits = ice_of_last(model, ([*read(context), target] for context, target in pairs))
    wide = contexts.assign(bits=bits).pivot(
        index=["item", "frequency"], columns="constraint", values="bits"
    )
    scores = wide.filter(_LEVELS).rename_axis(columns=None).reset_index()
    return scores.assign(effect=scores["low"] - scores["high"])


def constraint_study(models: Models, contexts: pd.DataFrame, source: str) -> Study:
    usable = usable_contexts(models, contexts)
    split = "" if "frequency" in contexts else " Frequency is split at the median in the corpus."
    study = Study(
        f"{source} {usable['item'].nunique():,} of the {contexts['item'].nunique():,} items could "
        f"be used; the paper had 60.{split} The effect is ICE at low less ICE at high constraint."
    )
    items, means, effects = {}, {}, {}
    for name, model in models.items():
        whole, cut = (constraint_scores(model, usable, one_word) for one_word in (False, True))
        study.findings[name] = [*_whole_contexts(whole), *_one_word(cut, whole)]
        items[name] = pd.concat([whole.assign(context="whole"), cut.assign(context="one word")])
        means[name] = pd.concat(
            estimate_table(
                "constraint", ((level, mean_interval(rows[level])) for level in _ENDS)
            ).assign(frequency=f"{group} frequency")
            for group, rows in whole.groupby("frequency")
        )
        effects[name] = pd.concat(
            estimate_table(
                "context",
                ((c, mean_interval(r["effect"])) for c, r in rows.groupby("context", sort=False)),
            ).assign(frequency=f"{group} frequency")
            for group, rows in items[name].groupby("frequency")
        )
    tables = {"means": means, "effects": effects, "items": items}
    study.tables = {name: by_settings(each) for name, each in tables.items()}
    study.pictures = [
        Picture(
            interval_figure(
                study.tables["means"], "constraint", "ICE (bits)", "frequency", from_zero=False
            ),
            "Figure 2: ICE by constraint and frequency. The intervals are between items, so they "
            "are much wider than that of the constraint effect, which is within items.",
        ),
        Picture(
            interval_figure(study.tables["effects"], "context", "low - high (bits)", "frequency"),
            "The constraint effect, with whole contexts and with their last content word alone.",
        ),
    ]
    return study


def _effect(claim: str, published: str, scores: pd.DataFrame) -> Finding:
    test = anova(scores[_ENDS], scores["frequency"])["within"]
    return positive(claim, published, mean_interval(scores["effect"]), test)


def _whole_contexts(scores: pd.DataFrame) -> Iterator[Finding]:
    tests, groups = anova(scores[_ENDS], scores["frequency"]), scores.groupby("frequency")
    frequent, rare = (groups.get_group(group) for group in _ENDS)
    yield _effect("Constraining contexts lower ICE", "F(1, 58) = 22.15", scores)
    yield positive(
        "Frequent targets have lower ICE",
        "F(1, 58) = 58.53",
        difference_interval(rare[_ENDS].mean(axis=1), frequent[_ENDS].mean(axis=1)),
        tests["between"],
    )
    yield absent("No constraint by frequency interaction", "F(1, 58) < 1", tests["interaction"])
    yield _effect("Constraint effect for frequent targets", "F(1, 31) = 17.44", frequent)
    yield _effect("Constraint effect for rare targets", "F(1, 27) = 7.83", rare)


def _one_word(cut: pd.DataFrame, whole: pd.DataFrame) -> Iterator[Finding]:
    frequent, rare = (cut[cut["frequency"] == group] for group in _ENDS)
    yield _effect("One word of context: a constraint effect", "0.021; F(1, 58) = 5.41", cut)
    lost = mean_interval(whole["effect"] - cut["effect"])
    yield positive("One word of context: it is smaller than with the whole", "smaller", lost)
    yield _effect(
        "One word of context: an effect for frequent targets", "F(1, 31) = 8.40", frequent
    )
    claim, test = "One word of context: none for rare targets", anova(rare[_ENDS])["within"]
    yield absent(claim, "F(1, 27) < 1", test)._replace(
        estimate=mean_interval(rare["effect"]), unit="bits"
    )
