"""A word's parts of speech, estimated from counts that a tagger made with mistakes."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ...data.treebanks.frames import FORMS
from ...data.treebanks.lexicon_file import Counts, LexiconCounts
from .smoothing import Smoothing
from .verb_frames import discounted

OPEN_CLASSES = (
    "Noun",
    "Compound",
    "Name",
    "Adjective",
    "Predicative",
    "Participle",
    "Adverb",
    "Number",
)
_ALIKE = (("Noun.sg", "Compound"), ("Noun.pl",), ("Adjective", "Predicative"), ("Name",))
"""A word seen in one class of a group can be in the others."""
_INNER_STOP = 1e-4
"""The corpus has full stops inside its sentences, but ours end at one, or at a bracket after it."""


def cleaned_classes(
    lexicon: LexiconCounts,
    word_ids: Mapping[str, int],
    ends_in_ed: NDArray[np.bool_],
    smoothing: Smoothing,
) -> Counts:
    """[word, class], without tagging errors and with unseen uses filled in."""
    names, counts = lexicon.classes, lexicon.class_counts.T.copy()

    def starting(*stems: str) -> list[int]:
        return [i for i, name in enumerate(names) if name.startswith(stems)]

    open_classes, total = starting(*OPEN_CLASSES, "Verb"), counts.sum(axis=0)
    is_content = counts[open_classes].sum(axis=0) > smoothing.content_share * total
    # 'Ships' is seldom tagged as a verb, but 'ship' is a common one.
    verbs = lexicon.word_verbs[:, FORMS.index("present_sg")]
    is_common = lexicon.frame_counts.sum(axis=1)[verbs] >= smoothing.rare_tokens
    in_s = names.index("Verb.present_sg")
    believed = counts[in_s] * (is_content & is_common & (verbs > 0))
    _drop_rare_uses(counts, names, open_classes, is_content, smoothing)
    counts[in_s] = np.maximum(counts[in_s], believed)
    # Word 0 stands for spellings that the corpus never had.
    prior = smoothing.spelling_prior
    counts[open_classes, 0] = prior * counts.sum(axis=1)[open_classes] / total.sum()
    is_rare = (total < smoothing.rare_tokens) & is_content
    signatures, of_word = np.unique(lexicon.word_signatures, return_inverse=True)
    like = counts[:, signatures][open_classes]
    like /= np.maximum(like.sum(axis=0), 1e-9)
    like *= like > smoothing.least_spelling_share
    counts[open_classes] += (prior * like).take(of_word, 1) * is_rare
    as_noun = counts[starting("Noun")].sum(axis=0)
    for number in (starting("Noun.sg"), starting("Noun.pl")):
        counts[number] *= counts[number].sum(axis=0) > smoothing.least_number_share * as_noun
    adverbial = starting("Noun.sg.adv", "Noun.pl.adv")
    share = counts[adverbial].sum(axis=0) / (as_noun + smoothing.adverbial_prior) + 1e-9
    for group in _ALIKE:
        counts[starting(*group)] = _shared_out(counts[starting(*group)], smoothing.function_prior)
    counts[adverbial] *= (
        smoothing.adverbial_floor + discounted(share, smoothing.adverbial_noise) / share
    )
    if {"Adjective", "Participle"} <= set(names):
        moved = smoothing.participle_share * ends_in_ed * counts[names.index("Adjective")]
        counts[names.index("Adjective")] -= moved
        counts[names.index("Participle")] += moved
    for key, factor in {**smoothing.word_factors, ". Break": _INNER_STOP}.items():
        word, word_class = key.split()
        if word in word_ids and word_class in names:
            counts[names.index(word_class), word_ids[word]] *= factor
    return counts.T


def _drop_rare_uses(
    counts: Counts,
    names: list[str],
    open_classes: list[int],
    is_content: NDArray[np.bool_],
    smoothing: Smoothing,
) -> None:
    merged = {"NamePart": "Name", "Predicative": "Adjective"}
    stems = [merged.get(name, name.partition(".")[0]) for name in names]
    total = counts.sum(axis=0)
    for stem in set(stems):
        rows = [i for i, other in enumerate(stems) if other == stem]
        tokens = counts[rows].sum(axis=0)
        is_kept = tokens >= smoothing.least_share * total
        if rows[0] in open_classes:
            least = np.maximum(
                smoothing.least_content_tokens, smoothing.least_content_share * total
            )
            is_kept |= is_content & (tokens >= least)
        else:
            is_kept &= ~is_content | (tokens >= smoothing.least_function_share * total)
        counts[rows] *= is_kept


def _shared_out(seen: Counts, prior: float) -> Counts:
    """Each cell's rate, relative to what its word's total predicts, has a gamma prior of mean 1."""
    expected = np.outer(seen.sum(axis=1) / np.maximum(seen.sum(), 1), seen.sum(axis=0))
    return np.asarray(expected * (seen + prior) / (expected + prior))
