"""McDonald & Ramscar (2001): four exemplars push a word towards one meaning or another."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import stats

from ...data.arrays import Floats
from ...data.progress import Progress, silent
from ...data.published.replication_stimuli import MEANINGS, PASSAGES
from ...data.spaces.space import GAP, Space, load_space
from ...models.similarity.learning import Passage, learned_vector, read_passages
from ...models.similarity.vectors import WordVectors
from ..intervals import ALPHA, bootstrap_interval, mean_interval
from .findings import (
    NO_STAND_IN,
    Finding,
    Picture,
    Study,
    absent,
    by_settings,
    estimate_table,
    positive,
    require_items,
)
from .plots import interval_figure
from .statistics import anova

Lesson = list[Passage]
"""The exemplars that are read in one go."""

EXPERIENCE = (0, 1, 2, 5, 10, 20, 35, 55, 85)
"""Earlier exemplars of each word. The paper's largest sample has 85 a word, on average."""
_EXEMPLARS, _MOST_LESSONS, _REACH = 4, 10, 30
_CELLS = [
    "context_a_meaning_a",
    "context_a_meaning_b",
    "context_b_meaning_a",
    "context_b_meaning_b",
]


def held_out_lessons(space: Space, meaning: str, word: str, seed: int) -> list[Lesson]:
    """Sets of four contexts of `meaning` from the bundled held-out text, in the ids of `space`.

    The rare word stands in the meaning's place, and neither occurs elsewhere in them.
    """
    bundled = load_space()
    own = bundled.row_of(meaning)[0]
    hidden = {*bundled.vocabulary.lemmas(f"{meaning} {word}")}
    places = [
        (text.ids, place)
        for text in bundled.held_out * (own >= 0)
        for place in np.flatnonzero(text.ids == own)
    ]
    lessons = min(len(places) // _EXEMPLARS, _MOST_LESSONS)
    chosen = np.random.default_rng([seed, max(own, 0)]).permutation(len(places))

    def exemplar(ids: np.ndarray, place: int) -> Passage:
        first = max(place - _REACH, 0)
        window = ids[first : place + _REACH + 1]
        near = ["" if i == GAP else bundled.vocabulary.words[i] for i in window]
        known = [GAP if each in hidden else space.vocabulary.index.get(each, GAP) for each in near]
        return Passage(np.array(known), np.array([place - first]))

    sets = chosen[: lessons * _EXEMPLARS].reshape(lessons, _EXEMPLARS)
    return [[exemplar(*places[number]) for number in numbers] for numbers in sets]


def _lessons(space: Space, item: pd.Series, seed: int) -> list[list[Lesson]]:
    """For contexts A and B."""
    if PASSAGES[0] in item:
        return [[read_passages(space, item[passage], item["word"])] for passage in PASSAGES]
    return [held_out_lessons(space, item[meaning], item["word"], seed) for meaning in MEANINGS]


def _cosines(vectors: WordVectors, item: pd.Series, contexts: list[list[Lesson]]) -> Floats:
    """(experience, cells): the mean over a context's lessons, or NaN if none teaches anything."""
    meanings = vectors.of_words(list(item[list(MEANINGS)]))
    cosines = np.full((len(EXPERIENCE), len(contexts), len(meanings)), np.nan)
    for side, lessons in enumerate(contexts):
        useful = [each for each in lessons if np.isfinite(learned_vector(vectors, each)).all()]
        if useful:
            amounts = np.array(EXPERIENCE, float)
            learned = [learned_vector(vectors, each, item["word"], amounts) for each in useful]
            cosines[:, side] = np.mean(learned, axis=0) @ meanings.T
    return cosines.reshape(len(EXPERIENCE), -1)


def learning_study(
    models: Mapping[str, WordVectors],
    words: pd.DataFrame,
    source: str,
    seed: int,
    progress: Progress = silent,
) -> Study:
    space = next(iter(models.values())).space
    cosines = np.empty((len(models), len(words), len(EXPERIENCE), len(_CELLS)))
    for row, (_, item) in enumerate(words.iterrows()):
        progress("Learning words", row, len(words))
        contexts = _lessons(space, item, seed)
        cosines[:, row] = [_cosines(vectors, item, contexts) for vectors in models.values()]
    usable = np.isfinite(cosines).all(axis=(0, 2, 3))
    require_items(int(usable.sum()), len(words), "words")
    passages = (
        ""
        if PASSAGES[0] in words
        else " In place of a paragraph written to suggest a meaning, a word is read in four "
        "contexts of that meaning from the bundled held-out text; cosines are means over up to "
        f"{_MOST_LESSONS} such sets."
    )
    study = Study(
        f"{source} {usable.sum()} of the {len(words)} words could be used; the paper had 20."
        f"{passages} Earlier experience adds copies of the word's average exemplar, "
        f"where the paper sampled real ones. The space has {space.summary()}; the paper's had "
        "20,000 context words."
    )
    curves, cells, items = {}, {}, {}
    for name, values in zip(models, cosines[:, usable], strict=True):
        effects = [bootstrap_interval(_cohens_d, step, seed) for step in values.swapaxes(0, 1)]
        curves[name] = estimate_table("earlier_exemplars", zip(EXPERIENCE, effects, strict=True))
        curves[name]["p"] = stats.ttest_rel(*_by_consistency(values)).pvalue
        study.findings[name] = [
            *_figure_3(values, curves[name], seed),
            *_interaction("Rare words", "= 35.73", "= 1.59", values[:, -1]),
            *_interaction("Nonce words", "= 40.23", "< 1", values[:, 0]),
            Finding(
                "The interaction holds at low and at high rated familiarity",
                "people: F2(1, 17) = 21.61 and 30.28",
                verdict=NO_STAND_IN,
                detail="needs each reader's ratings; Figure 3 varies familiarity instead",
            ),
        ]
        cells[name] = pd.concat(
            estimate_table(
                "context",
                (
                    (f"{kind}, {context}", mean_interval(values[:, step, 2 * side + number]))
                    for kind, step in (("nonce", 0), ("rare", -1))
                    for side, context in enumerate("AB")
                ),
            ).assign(meaning=f"meaning {meaning}")
            for number, meaning in enumerate("AB")
        )
        labels = words.loc[usable, ["word", *MEANINGS]].merge(
            pd.Series(EXPERIENCE, name="earlier_exemplars"), how="cross"
        )
        items[name] = labels.join(pd.DataFrame(values.reshape(-1, len(_CELLS)), columns=_CELLS))
    tables = {"consistency": curves, "cells": cells, "items": items}
    study.tables = {name: by_settings(each) for name, each in tables.items()}
    study.pictures = [
        Picture(
            interval_figure(study.tables["consistency"], "earlier_exemplars", "Cohen's d"),
            "Figure 3: the consistency effect as each word's earlier experience grows.",
        ),
        Picture(
            interval_figure(study.tables["cells"], "context", "cosine", "meaning", from_zero=False),
            "The model's counterpart of Figure 2: similarity to each meaning after each context, "
            f"with no earlier exemplars (nonce) and with {EXPERIENCE[-1]} (rare).",
        ),
    ]
    return study


def _by_consistency(cells: Floats) -> tuple[Floats, Floats]:
    """The mean cosine where the context suggests the meaning, and where it suggests the other."""
    return cells[..., [0, 3]].mean(axis=-1), cells[..., [1, 2]].mean(axis=-1)


def _cohens_d(cells: Floats) -> float:
    """The difference of means over the pooled standard deviation."""
    consistent, inconsistent = _by_consistency(cells)
    spread = np.sqrt((consistent.var(ddof=1) + inconsistent.var(ddof=1)) / 2)
    return float(np.mean(consistent - inconsistent) / spread) if spread > 1e-12 else np.nan


def _figure_3(values: Floats, curve: pd.DataFrame, seed: int) -> Iterator[Finding]:
    alone = bootstrap_interval(_cohens_d, values[:, 0], seed)
    yield positive(
        "Figure 3: a consistency effect from the passages alone", "p < .01", alone, unit="d"
    )
    fall = bootstrap_interval(lambda x: _cohens_d(x[:, 0]) - _cohens_d(x[:, -1]), values, seed)
    rises = int((curve["value"].diff() > 0).sum())
    detail = f"from 0 to {EXPERIENCE[-1]} exemplars; up at {rises} of {len(curve) - 1} steps"
    yield positive("Figure 3: it falls as experience grows", "falls", fall, detail, "d")
    reliable = (curve["p"] < ALPHA) & (curve["value"] > 0)
    yield Finding(
        "Figure 3: it is reliable at every amount of experience",
        "p < .01, but once p < .05",
        bootstrap_interval(_cohens_d, values[:, -1], seed),
        f"d at {EXPERIENCE[-1]}",
        detail=f"paired t: p < .05 at {reliable.sum()} of {len(curve)}, "
        f"at most {curve['p'].max():.2g}",
    ).judged(
        reliable.all(),
        f"It is not reliable with {', '.join(map(str, curve['earlier_exemplars'][~reliable]))} "
        "earlier exemplars.",
    )


def _interaction(kind: str, interaction: str, meaning: str, cells: Floats) -> Iterator[Finding]:
    """In a 2 x 2 design each effect is the test of two means of cells, scaled to keep the MSE."""
    consistent, inconsistent = _by_consistency(cells)
    square = cells.reshape(-1, 2, 2)
    yield positive(
        f"{kind}: context by meaning interaction",
        f"people: F2(1, 19) {interaction}",
        mean_interval(consistent - inconsistent),
        anova(np.sqrt(2) * np.column_stack([consistent, inconsistent]))["within"],
        "cosine",
    )
    for factor, axis, value in (("context", 2, "< 1"), ("meaning", 1, meaning)):
        test = anova(np.sqrt(2) * square.mean(axis=axis))["within"]
        finding = absent(f"{kind}: no main effect of {factor}", f"people: F2(1, 19) {value}", test)
        arbitrary = f" Which {factor} is called A is arbitrary, so it says nothing of learning."
        yield finding._replace(reason=finding.reason and finding.reason + arbitrary)
