"""A verb's forms and frames, estimated from counts that a parser made with mistakes.

Two things shape the estimates. A frame seen at about the parser's error rate is discounted. And
English lets most verbs take some frames that a corpus never shows (a beneficiary, a causative),
but not others (a clause), so the floors differ by frame.
"""

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Floats
from ..data.frames import ACTIVE_FRAMES, FORMS, FRAMES, OBJECT_FRAMES
from ..data.lexicon_file import VERB_CLASSES
from ..data.parse_counts import REDUCED

ACTIVE, PASSIVE = slice(len(ACTIVE_FRAMES)), slice(len(ACTIVE_FRAMES), None)
PAST, PERFECT, PARTICIPLE = (FORMS.index(form) for form in ("past", "perfect", "passive"))

# For each active frame: the share at which half its count is put down to error, and its floor.
_NOISE_AND_FLOOR = {
    "intransitive": (0.01, 8e-3),
    "prepositional": (0.02, 2e-3),
    "particle": (0.003, 3e-4),
    "particle_object": (0.003, 3e-4),
    "transitive": (0.02, 1e-3),
    "ditransitive": (0.002, 0.0),
    "that_clause": (0.004, 1e-5),
    "bare_clause": (0.002, 1e-7),
    "particle_clause": (0.005, 1e-7),
    "wh_clause": (0.02, 1e-5),
    "object_clause": (0.03, 1e-7),
    "infinitive": (0.03, 1e-5),
    "object_infinitive": (0.02, 1e-5),
    "object_participle": (0.03, 1e-6),
    "gerund": (0.02, 1e-5),
    "predicative": (0.02, 1e-4),
    "object_predicative": (0.01, 1e-4),
    "reporting": (0.02, 1e-5),
}
# For each passive frame, the active frames that it is the passive of.
_PASSIVE_OF = {
    "passive": ("transitive", "particle_object"),
    "passive_ditransitive": ("ditransitive",),
    "passive_clause": ("object_clause", "that_clause"),
    "passive_infinitive": ("object_infinitive", "that_clause"),
    "passive_predicative": ("object_predicative", "object_participle"),
}
BENEFICIARY = 2e-3
"""The share of any verb's transitive uses that add a beneficiary: 'baked her a cake'."""
_THAT_OMISSIONS = 40
"""A verb omits 'that' at most this many times for each time it is used."""
_OWN_OMISSION = 0.6
"""Omitting 'that' is partly a matter of genre, so a verb's log odds of it shrink towards even."""
_PRIOR_TOKENS = 2.0
_PASSIVE_PRIOR_TOKENS = 20.0
_PASSIVE_EXCESS = 10.0
"""A frame's share of a verb's passives is within this factor of what its actives suggest, and
no more than they suggest where they barely attest it."""


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-30))


def discounted(share: Floats, noise: Floats | float) -> Floats:
    """What is left of a share once errors, which are half of it at `noise`, are taken out."""
    return np.asarray(share * share**2 / (share**2 + noise**2))


def implied_passives(active: Floats) -> Floats:
    """The shares of the passive frames that these shares of the active ones suggest."""
    sources = [[frame in of for frame in ACTIVE_FRAMES] for of in _PASSIVE_OF.values()]
    return _shares(active @ np.array(sources, float).T)


def frame_probabilities(counts: Floats) -> Floats:
    """[verb, frame]: P(frame | verb, voice), so active and passive frames each sum to 1."""
    column = FRAMES.index
    noise, floor = np.array([_NOISE_AND_FLOOR[frame] for frame in ACTIVE_FRAMES]).T
    tokens = counts[:, ACTIVE].sum(axis=1, keepdims=True)
    # One stray count in a rare verb's few tokens is no more believable than in a common verb's.
    active = discounted(_shares(counts[:, ACTIVE]), noise + 0.5 / (tokens + 1)) * tokens
    # A verb that really takes a bare clause also takes one with 'that'.
    that = active[:, column("that_clause")] + 1e-3
    bare = active[:, column("bare_clause")]
    bare *= discounted(that, bare / _THAT_OMISSIONS + 0.003 * tokens[:, 0]) / that
    clause = that + bare
    odds = ((bare + 0.5) / (that + 0.5)) ** _OWN_OMISSION
    active[:, column("that_clause")], bare[:] = clause / (1 + odds), clause * odds / (1 + odds)
    typical = discounted(_shares(_shares(counts[:, ACTIVE]).sum(axis=0)), 0.05)
    active = _shares(active + _PRIOR_TOKENS * _shares(typical)) + floor
    active[:, column("ditransitive")] += BENEFICIARY * active[:, column("transitive")]
    implied = implied_passives(active)
    seen = _shares(counts[:, PASSIVE] + _PASSIVE_PRIOR_TOKENS * implied)
    excess = 1 + (_PASSIVE_EXCESS - 1) * discounted(implied, 0.03) / implied
    passive = np.clip(seen, implied / _PASSIVE_EXCESS, implied * excess)
    return np.hstack([_shares(active), _shares(passive)])


def transitivity(frames: Floats) -> Floats:
    """The share of a verb's active uses that have an object, and so could be passive."""
    return np.asarray(frames[..., [FRAMES.index(frame) for frame in OBJECT_FRAMES]].sum(axis=-1))


def form_counts(
    counts: Floats, is_regular: NDArray[np.bool_], verbs: NDArray[np.int32], objects: Floats
) -> Floats:
    """[word, form], cleaned, from counts by VERB_CLASSES.

    For each word: whether it ends in -ed, the verb of which it would be each form, and the
    transitivity of its participle's verb.
    """
    forms = counts[:, : len(FORMS)].copy()
    reduced = counts[:, VERB_CLASSES.index(REDUCED)]
    forms[:, PARTICIPLE] += np.minimum(reduced, forms[:, PARTICIPLE] + 0.1 * reduced * objects)
    share, total = _shares(forms), forms.sum(axis=1)
    bases, participles = [FORMS.index("base"), FORMS.index("present_pl")], [PERFECT, PARTICIPLE]
    is_regular = is_regular & (share[:, bases].sum(axis=1) < 0.5)  # not 'need' or 'proceed'
    as_participle = forms[:, participles].sum(axis=1)

    def is_usual(tokens: Floats, form: int) -> NDArray[np.bool_]:
        """'Had forgot' is in old books, but 'forgotten' is the participle."""
        of_verb = np.bincount(verbs[:, form], tokens)[verbs[:, form]]
        return np.asarray((tokens > 0.15 * of_verb) | (verbs[:, form] == 0))

    possible = share > 0.1
    possible[:, PAST] = (share[:, PAST] > 0.05) & is_usual(forms[:, PAST], PAST) | is_regular
    is_participle = (as_participle > 0.02 * total) & is_usual(as_participle, PARTICIPLE)
    possible[:, participles] = (is_participle | is_regular)[:, None]
    possible[:, bases] = (share[:, bases].sum(axis=1) > np.where(is_regular, 0.2, 0.03))[:, None]
    forms += 0.5 * np.minimum(total, 1.0)[:, None]
    # A verb that takes no object is passive only by mistake, or as a rare causative.
    least, most = 0.03 * discounted(objects, 0.05), 5 * discounted(objects, 0.1)
    forms[:, PARTICIPLE] = np.clip(forms[:, PARTICIPLE], least * total, most * total)
    return np.asarray(forms * possible)
