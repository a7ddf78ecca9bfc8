"""Corrections to the lemmatiser's English, which has entries such as playing -> playe."""

import re
from collections.abc import Mapping

ENGLISH_LEMMAS = {
    **{word: word for word in ("bare", "elder", "greed", "mars", "opera", "reed", "united")},
    **{word: word for word in ("outgoing", "shilling", "wales", "wicked")},
    **{"bade": "bid", "gone": "go", "swore": "swear", "sworn": "swear", "worse": "bad"},
    **{"calves": "calf", "halves": "half", "shelves": "shelf", "thieves": "thief"},
}
_EVIDENCE, _ODDS = 10, 30


def repaired_lemma(form: str, lemma: str, counts: Mapping[str, int]) -> str:
    """Prefer an English form's bare stem where the corpus all but lacks the dictionary's lemma."""
    seen = counts.get(lemma, 0)
    if form in ENGLISH_LEMMAS or counts[form] < _EVIDENCE:
        return lemma
    stem = re.sub(r"(ed|ing|es)$", "", form)
    if lemma == f"{stem}e" and counts[form] > _ODDS * seen:
        other = stem
    elif lemma == stem and stem[-2:] == 2 * stem[-1]:  # travelling -> travell
        other = stem[:-1] if counts[form] > _ODDS * seen else stem
    else:
        return lemma
    return other if counts.get(other, 0) > max(_ODDS * seen, counts[form] / _ODDS) else lemma
