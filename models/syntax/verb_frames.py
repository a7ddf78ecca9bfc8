"""A verb's forms and frames, estimated from counts that a parser made with mistakes.

Two things shape the estimates. A frame seen at about the parser's error rate is discounted. And
English lets most verbs take some frames that a corpus never shows (a beneficiary, a causative),
but not others (a clause), so the floors differ by frame.
"""

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.treebanks.frames import ACTIVE_FRAMES, FORMS, FRAMES, OBJECT_FRAMES
from ...data.treebanks.lexicon_file import REDUCED, VERB_CLASSES
from .smoothing import Smoothing

ACTIVE, PASSIVE = slice(len(ACTIVE_FRAMES)), slice(len(ACTIVE_FRAMES), None)
PAST, PERFECT, PARTICIPLE = (FORMS.index(form) for form in ("past", "perfect", "passive"))

# For each passive frame, the active frames that it is the passive of.
_PASSIVE_OF = {
    "passive": ("transitive", "particle_object"),
    "passive_ditransitive": ("ditransitive",),
    "passive_clause": ("object_clause", "that_clause"),
    "passive_infinitive": ("object_infinitive", "that_clause"),
    "passive_predicative": ("object_predicative", "object_participle"),
}


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-30))


def discounted(share: Floats, noise: Floats | float) -> Floats:
    """What is left of a share once errors, which are half of it at `noise`, are taken out."""
    return np.asarray(share * share**2 / np.maximum(share**2 + noise**2, 1e-300))


def implied_passives(active: Floats) -> Floats:
    """The shares of the passive frames that these shares of the active ones suggest."""
    sources = [[frame in of for frame in ACTIVE_FRAMES] for of in _PASSIVE_OF.values()]
    return _shares(active @ np.array(sources, float).T)


def frame_probabilities(counts: Floats, smoothing: Smoothing) -> Floats:
    """[verb, frame]: P(frame | verb, voice), so active and passive frames each sum to 1."""
    column = FRAMES.index
    noise, floor = (
        np.array([by_frame.get(frame, 0.0) for frame in ACTIVE_FRAMES])
        for by_frame in (smoothing.frame_noise, smoothing.frame_floor)
    )
    tokens = counts[:, ACTIVE].sum(axis=1, keepdims=True)
    noise = noise + smoothing.stray_tokens / (tokens + 1)
    active = discounted(_shares(counts[:, ACTIVE]), noise) * tokens
    that = active[:, column("that_clause")] + 1e-3
    bare = active[:, column("bare_clause")]
    needed = smoothing.that_per_bare * bare + smoothing.that_noise * tokens[:, 0]
    bare *= discounted(that, needed) / that
    clause = that + bare
    odds = ((bare + 0.5) / (that + 0.5)) ** smoothing.own_omission
    active[:, column("that_clause")], bare[:] = clause / (1 + odds), clause * odds / (1 + odds)
    typical = discounted(_shares(_shares(counts[:, ACTIVE]).sum(axis=0)), smoothing.typical_noise)
    active = _shares(active + smoothing.frame_prior * _shares(typical)) + floor
    active[:, column("ditransitive")] += smoothing.beneficiary * active[:, column("transitive")]
    implied = implied_passives(active)
    seen = _shares(counts[:, PASSIVE] + smoothing.passive_prior * implied)
    most = smoothing.passive_excess
    excess = 1 + (most - 1) * discounted(implied, smoothing.passive_noise) / implied
    passive = np.clip(seen, implied / most, implied * excess)
    return np.hstack([_shares(active), _shares(passive)])


def transitivity(frames: Floats) -> Floats:
    """The share of a verb's active uses that have an object, and so could be passive."""
    return np.asarray(frames[..., [FRAMES.index(frame) for frame in OBJECT_FRAMES]].sum(axis=-1))


def modifier_counts(forms: Floats, smoothing: Smoothing) -> Floats:
    """[word]: its weight as a participle after a noun, as in 'a book written in May'."""
    passive = forms[:, PARTICIPLE]
    passiveness = passive / np.maximum(passive + forms[:, PAST], 1e-30)
    return np.asarray(passive * passiveness**smoothing.modifier_passiveness)


def form_counts(
    counts: Floats,
    is_regular: NDArray[np.bool_],
    verbs: NDArray[np.int32],
    objects: Floats,
    smoothing: Smoothing,
) -> Floats:
    """[word, form], cleaned, from counts by VERB_CLASSES.

    For each word: whether it ends in -ed, the verb of which it would be each form, and the
    transitivity of its participle's verb.
    """
    forms = counts[:, : len(FORMS)].copy()
    reduced = counts[:, VERB_CLASSES.index(REDUCED)]
    trusted = smoothing.bare_participle_trust * reduced * objects
    forms[:, PARTICIPLE] += np.minimum(reduced, forms[:, PARTICIPLE] + trusted)
    share, total = _shares(forms), forms.sum(axis=1)
    bases, participles = [FORMS.index("base"), FORMS.index("present_pl")], [PERFECT, PARTICIPLE]
    is_regular = is_regular & (share[:, bases].sum(axis=1) < 0.5)  # not 'need' or 'proceed'
    as_participle = forms[:, participles].sum(axis=1)

    def is_usual(tokens: Floats, form: int) -> NDArray[np.bool_]:
        of_verb = np.bincount(verbs[:, form], tokens)[verbs[:, form]]
        return np.asarray(
            (tokens >= smoothing.least_variant_share * of_verb) | (verbs[:, form] == 0)
        )

    possible = share > smoothing.least_form_share
    is_past = share[:, PAST] > smoothing.least_past_share
    is_variant = share.argmax(axis=1) == PAST  # 'learnt', but not 'sung'
    possible[:, PAST] = is_past & is_usual(forms[:, PAST], PAST) | is_variant | is_regular
    is_participle = as_participle > smoothing.least_participle_share * total
    is_usual_participle = is_usual(as_participle, PARTICIPLE)
    possible[:, participles] = (is_participle & is_usual_participle | is_regular)[:, None]
    least = np.where(is_regular, smoothing.least_regular_base_share, smoothing.least_base_share)
    possible[:, bases] = (share[:, bases].sum(axis=1) > least)[:, None]
    forms += smoothing.form_prior * np.minimum(total, 1.0)[:, None]
    # A verb that takes no object is passive only by mistake, or as a rare causative.
    least = smoothing.passive_floor * discounted(objects, smoothing.passive_floor_noise)
    most = smoothing.passive_ceiling * discounted(objects, smoothing.passive_ceiling_noise)
    forms[:, PARTICIPLE] = np.clip(
        forms[:, PARTICIPLE], least * total * is_usual_participle, most * total
    )
    return np.asarray(forms * possible)
