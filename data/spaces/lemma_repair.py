"""Corrections to the lemmatiser's English, which has entries such as playing -> playe."""

import re
from collections.abc import Mapping

_OWN_LEMMAS = """
    alps bacteria bare begone cola dang dice divinely eaves elder excitedly galen gemini graffiti
    greed handmade jagged maria mars measles media negatively oops opera outgoing quoth reed
    shilling slang spade span thyself tidings tired trousers united upbringing wales wan wicked
"""
_IRREGULAR = """
    bacterium:bacteria bade:bid calves:calf crosses:cross determining:determine elves:elf gone:go
    halves:half hooves:hoof loaves:loaf masses:mass scarves:scarf shelves:shelf swore:swear
    sworn:swear thieves:thief wolves:wolf worse:bad
"""
ENGLISH_LEMMAS = {word: word for word in _OWN_LEMMAS.split()} | dict(
    pair.split(":") for pair in _IRREGULAR.split()
)
_EVIDENCE, _ODDS = 10, 30


def repaired_lemma(form: str, lemma: str, counts: Mapping[str, int]) -> str:
    """Prefer an English form's bare stem where the corpus all but lacks the dictionary's lemma."""
    seen = counts.get(lemma, 0)
    if form in ENGLISH_LEMMAS or counts[form] < _EVIDENCE:
        return lemma
    if re.fullmatch(r"un.*[^s]", form) and counts[form] > _ODDS * seen:  # unpaid -> unpay
        return form
    if form.endswith("wives"):
        return f"{form[:-3]}fe"
    stem = re.sub(r"(ed|ing|es)$", "", form)
    if lemma == f"{stem}e" and counts[form] > _ODDS * seen:
        other = stem
    elif lemma == stem and stem[-2:] == 2 * stem[-1]:  # travelling -> travell
        other = stem[:-1] if counts[form] > _ODDS * seen else stem
    else:
        return lemma
    return other if counts.get(other, 0) > max(_ODDS * seen, counts[form] / _ODDS) else lemma
