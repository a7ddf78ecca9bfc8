"""A word's parts of speech, estimated from counts that a tagger made with mistakes."""

import numpy as np
from numpy.typing import NDArray

from ..data.lexicon_file import Counts, LexiconCounts
from .verb_frames import discounted

_OPEN = ("Noun", "Compound", "Name", "Adjective", "Predicative", "Participle", "Adverb", "Number")
_ALIKE = (("Noun.sg", "Compound"), ("Noun.pl",), ("Adjective", "Predicative"), ("Name",))
"""A word seen in one class of a group can be in the others."""
_SPELLING_TOKENS = 0.5
"""A rare word is given this many tokens of the classes that its spelling suggests."""
_RARE_TOKENS = 50
_LEAST_SHARE, _LEAST_CONTENT_SHARE, _LEAST_CONTENT_TOKENS = 3e-3, 3e-4, 10
"""Under these, a word's use in a part of speech is put down to the tagger."""
_LEAST_FUNCTION_SHARE = 0.1
"""The same for a content word's use as a function word, such as 'provided' as a preposition."""


def cleaned_classes(lexicon: LexiconCounts, ends_in_ed: NDArray[np.bool_]) -> Counts:
    """[word, class], without tagging errors and with unseen uses filled in."""
    names, counts = lexicon.classes, lexicon.class_counts.T.copy()

    def starting(*stems: str) -> list[int]:
        return [i for i, name in enumerate(names) if name.startswith(stems)]

    open_classes, total = starting(*_OPEN, "Verb"), counts.sum(axis=0)
    is_content = counts[open_classes].sum(axis=0) > 0.8 * total
    _drop_rare_uses(counts, names, open_classes, is_content)
    # Word 0 stands for spellings that the corpus never had.
    counts[open_classes, 0] = _SPELLING_TOKENS * counts.sum(axis=1)[open_classes] / total.sum()
    is_rare = (total < _RARE_TOKENS) & is_content
    signatures, of_word = np.unique(lexicon.word_signatures, return_inverse=True)
    like = counts[:, signatures][open_classes]
    like /= np.maximum(like.sum(axis=0), 1e-9)
    counts[open_classes] += (_SPELLING_TOKENS * like * (like > 0.01)).take(of_word, 1) * is_rare
    as_noun = counts[starting("Noun")].sum(axis=0)
    for number in (starting("Noun.sg"), starting("Noun.pl")):
        counts[number] *= counts[number].sum(axis=0) > 0.02 * as_noun
    # Only a few nouns, such as 'today' and 'miles', stand as adverbs.
    adverbial = starting("Noun.sg.adv", "Noun.pl.adv")
    share = counts[adverbial].sum(axis=0) / (as_noun + 5) + 1e-9
    for group in _ALIKE:
        counts[starting(*group)] = _shared_out(counts[starting(*group)])
    counts[adverbial] *= 0.01 + discounted(share, 0.05) / share
    if {"Adjective", "Participle"} <= set(names):  # taggers are erratic about 'a tired man'
        moved = 0.9 * ends_in_ed * counts[names.index("Adjective")]
        counts[names.index("Adjective")] -= moved
        counts[names.index("Participle")] += moved
    return counts.T


def _drop_rare_uses(
    counts: Counts, names: list[str], open_classes: list[int], is_content: NDArray[np.bool_]
) -> None:
    merged = {"NamePart": "Name", "Predicative": "Adjective"}
    stems = [merged.get(name, name.partition(".")[0]) for name in names]
    total = counts.sum(axis=0)
    for stem in set(stems):
        rows = [i for i, other in enumerate(stems) if other == stem]
        tokens = counts[rows].sum(axis=0)
        is_kept = tokens >= _LEAST_SHARE * total
        if rows[0] in open_classes:
            is_attested = tokens >= np.maximum(_LEAST_CONTENT_TOKENS, _LEAST_CONTENT_SHARE * total)
            is_kept |= is_content & is_attested
        else:
            is_kept &= ~is_content | (tokens >= _LEAST_FUNCTION_SHARE * total)
        counts[rows] *= is_kept


def _shared_out(seen: Counts) -> Counts:
    """Each cell's rate, relative to what its word's total predicts, has a gamma prior of mean 1."""
    expected = np.outer(seen.sum(axis=1) / max(seen.sum(), 1), seen.sum(axis=0))
    return np.asarray(expected * (seen + 0.5) / (expected + 0.5))
