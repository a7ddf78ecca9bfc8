"""Regions for a design that has none: each version's critical word, and the two after it."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

import pandas as pd

from ...data.errors import LexpectError, notice
from ...data.stimuli.experiments import CRITICAL_POSITION
from .courses import IS_CRITICAL
from .verdicts import Judge

NOT_ALIGNED = "not aligned"
REGIONS = ("critical", "critical+1", "critical+2")
Version = list[int]
"""The words of an item in one condition, without those that are only marks."""


def aligned_words(judge: Judge, versions: pd.DataFrame) -> pd.DataFrame:
    """From each item and condition's `passage`, the `word` of each `region`, or -1."""
    stimuli, columns = judge.stimuli, judge.columns
    spans = list(map(range, stimuli.starts, stimuli.starts[1:], strict=False))
    behind = _disambiguating_words(judge)
    # Shorter versions come first, so that a contrast is an item less its longer control.
    tokens = versions["passage"].map(lambda passage: columns["tokens"][spans[passage]].sum())
    order = tokens.groupby(versions["condition"].to_numpy()).transform("median").round()
    first_seen = pd.factorize(versions["condition"])[0]
    cells: list[tuple[str, str, str, int]] = []
    left_out = []
    for item, rows in versions.assign(order=order, seen=first_seen).groupby("item", sort=False):
        rows = rows.sort_values(["order", "seen"])
        words = [[w for w in spans[p] if columns["tokens"][w]] for p in rows["passage"]]
        places = [(number, w) for number, version in enumerate(words) for w in version]
        given = {number: w for number, w in places if columns[IS_CRITICAL][w]}
        found = [(number, w) for number, w in places if w in behind]
        anchors = list(given.items()) or sorted(found, key=lambda pair: -behind[pair[1]])
        aligned = (_from_anchor(stimuli.words, words, anchor, given) for anchor in anchors)
        tails = next(filter(all, aligned), None)
        if tails is None or len(rows) < 2:
            left_out.append(item)
            cells += [(item, condition, NOT_ALIGNED, -1) for condition in rows["condition"]]
            continue
        for region, *row in zip(REGIONS, *tails, strict=False):
            cells += [(item, c, region, w) for c, w in zip(rows["condition"], row, strict=True)]
    advice = (
        f"It takes two conditions, with a {CRITICAL_POSITION} in each or a disambiguating word "
        "that they share."
    )
    if len(left_out) == versions["item"].nunique():
        raise LexpectError(f"No item could be aligned. {advice}")
    if left_out:
        notice(f"Items not aligned ({len(left_out)}): {', '.join(left_out[:8])}. {advice}")
    return pd.DataFrame(cells, columns=["item", "condition", "region", "word"])


def _disambiguating_words(judge: Judge) -> dict[int | None, float]:
    """With how far the reading trailed. Only the ambiguities that the design is about count."""
    cases = filter(None, (judge.question(span).case for span in judge.spans))
    return {c.word: c.behind_bits for c in cases if c.course.ambiguity in judge.studied}


def _from_anchor(
    words: Sequence[str],
    versions: Sequence[Version],
    anchor: tuple[int, int],
    given: Mapping[int, int],
) -> list[Version]:
    """Each version from its critical word on, or nothing where it has none. That word is the one
    `given`, or else the one in the place of the `anchor`, which is a version and a word of it."""
    source, word = versions[anchor[0]], anchor[1]
    tails = []
    for number, version in enumerate(versions):
        critical = given.get(number, _counterparts(words, source, version).get(word))
        tails.append([] if critical is None else version[version.index(critical) :])
    return tails


def _counterparts(words: Sequence[str], one: Version, other: Version) -> dict[int, int]:
    """Pairs the words that are the same in both, and those that replace each other one for one."""
    a, b = ([re.sub(r"\W", "", words[w]).casefold() for w in each] for each in (one, other))
    pairs: dict[int, int] = {}
    for _, i, end, j, other_end in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        if end - i == other_end - j:
            pairs.update(zip(one[i:end], other[j:other_end], strict=True))
    return pairs
