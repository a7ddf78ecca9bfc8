"""Lemmas for a treebank that leaves them out."""

from functools import cache

from .frames import FORMS
from .lexicon_file import load_lexicon

_FORM_OF_TAG = {"VBD": "past", "VBN": "passive", "VBG": "ing", "VBZ": "present_sg"}
_BE = ("am", "are", "is", "was", "were", "been", "being", "'m", "'re", "'s")


@cache
def _known() -> dict[tuple[str, str], str]:
    """By form and tag, from the bundled lexicon. Unlike a dictionary, it tells the verb 'left'
    from the adjective."""
    counts = load_lexicon()
    nouns = zip(counts.words, counts.word_nouns.tolist(), strict=True)
    known = {(word, "NNS"): counts.nouns[noun] for word, noun in nouns if noun >= 0}
    for tag, form in _FORM_OF_TAG.items():
        verbs = zip(counts.words, counts.word_verbs[:, FORMS.index(form)].tolist(), strict=True)
        known |= {(word, tag): counts.verbs[verb] for word, verb in verbs if verb}
    return known


@cache
def lemma_of(form: str, tag: str) -> str:
    """For a form in lower case and its Penn tag."""
    import simplemma

    if tag.startswith("VB") and form in _BE:
        return "be"
    if tag != "NNS" and tag not in _FORM_OF_TAG:
        return form
    return _known().get((form, tag)) or simplemma.lemmatize(form, "en").lower()
