"""From tallies to a lexicon's arrays, with rare words, verbs and nouns pooled."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...data.errors import LexpectError
from ...data.stimuli.sentence_tokens import signature
from ...data.treebanks.frames import FORMS, FRAMES, ROLES
from ...data.treebanks.lexicon_file import (
    REDUCED,
    UNKNOWN,
    VERB_CLASSES,
    Ids,
    LexiconCounts,
    signature_id,
)
from ..syntax.smoothing import Smoothing
from .parse_counts import Tallies


def _totals(counts: Counter[Any], place: int) -> Counter[str]:
    totals: Counter[str] = Counter()
    for key, count in counts.items():
        totals[key[place]] += count
    return totals


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def tabulate(tallies: Tallies, smoothing: Smoothing) -> LexiconCounts:
    """Keep the words, verbs and nouns seen often enough for the size of the text.

    `smoothing` is for spaCy's parses, and loses its corrections if most trees are gold.
    """
    if not tallies["rules"] or not tallies["roles"]:
        raise LexpectError("No whole English sentences with Penn tags were found in the input.")
    word_totals = _totals(tallies["words"], 0)
    least = min(5.0, max(2.0, word_totals.total() / 1e7))

    def common(totals: Counter[str], least: float) -> list[str]:
        return sorted(name for name, total in totals.items() if total >= least and name.strip())

    verbs = _numbered([UNKNOWN, *common(_totals(tallies["frames"], 0), 2 * least)])
    noun_totals = _totals(tallies["roles"], 2)
    kept_nouns = set(common(noun_totals, least))
    noun_of = {noun: noun if noun in kept_nouns else signature(noun) for noun in noun_totals}
    nouns = _numbered([UNKNOWN, *sorted(set(noun_of.values()))])
    inflected = {w for w, c, lemma in tallies["lemmas"] if c in VERB_CLASSES and lemma in verbs}
    kept = {*common(word_totals, least), *inflected}
    word_of = {word: word if word in kept else signature(word) for word in word_totals}
    words = _numbered([UNKNOWN, *sorted(set(word_of.values()))])
    classes = _numbered([*VERB_CLASSES, *sorted(_totals(tallies["words"], 1))])

    class_counts = np.zeros((len(words), len(classes)), np.float32, order="F")
    for (word, word_class), count in tallies["words"].items():
        class_counts[words[word_of[word]], classes[word_class]] += count
    word_types = np.bincount([words[word] for word in word_of.values()], minlength=len(words))
    frame_counts = np.zeros((len(verbs), len(FRAMES)), np.float32)
    for (verb, frame), count in tallies["frames"].items():
        frame_counts[verbs.get(verb, 0), FRAMES.index(frame)] += count
    fillers: Counter[tuple[int, int]] = Counter()
    for (verb, role, noun), count in tallies["roles"].items():
        fillers[verbs.get(verb, 0) * len(ROLES) + ROLES.index(role), nouns[noun_of[noun]]] += count
    pairs = sorted(fillers)
    slots, filler_nouns = np.array(pairs, np.int32).T
    rules = sorted(rule for rule, count in tallies["rules"].items() if count >= least - 1)
    word_verbs, word_nouns = _lemmas(tallies["lemmas"], words, verbs, nouns)
    counts = LexiconCounts(
        words=list(words),
        classes=list(classes),
        verbs=list(verbs),
        nouns=list(nouns),
        rules=[" ".join(rule) for rule in rules],
        rule_counts=np.array([tallies["rules"][rule] for rule in rules], np.float32),
        class_counts=class_counts,
        word_types=np.maximum(word_types, 1).astype(np.float32),
        word_signatures=np.array([signature_id(word, words) for word in words], np.int32),
        word_verbs=word_verbs,
        word_nouns=word_nouns,
        frame_counts=frame_counts,
        filler_starts=np.searchsorted(slots, range(len(verbs) * len(ROLES) + 1)).astype(np.int32),
        filler_nouns=np.ascontiguousarray(filler_nouns),
        filler_counts=np.array([fillers[pair] for pair in pairs], np.float32),
    )
    is_gold = tallies["is_gold"][True] > tallies["is_gold"][False]
    return (smoothing.for_gold_trees() if is_gold else smoothing).stored_with(counts)


def _lemmas(
    counts: Counter[Any], words: dict[str, int], verbs: dict[str, int], nouns: dict[str, int]
) -> tuple[Ids, Ids]:
    """Each word's commonest lemma in each form: 'found' is 'find' in the past, else 'found'."""
    word_verbs = np.zeros((len(words), len(FORMS)), np.int32)
    word_nouns = np.full(len(words), -1, np.int32)
    rising = [key for key, _ in sorted(counts.items(), key=lambda item: item[::-1])]
    verb_uses = [key for key in rising if key[1] in VERB_CLASSES and key[2] in verbs]
    for word, _, lemma in verb_uses:
        word_verbs[words[word]] = verbs[lemma]
    for word, word_class, lemma in verb_uses:
        if word_class != REDUCED:
            word_verbs[words[word], VERB_CLASSES.index(word_class)] = verbs[lemma]
    for word, word_class, lemma in rising:
        if word_class.startswith("Noun") and word in words and lemma in nouns:
            word_nouns[words[word]] = nouns[lemma]
    return word_verbs, word_nouns
