"""Thematic fit for reduced relatives that no ambiguity tracks.

In 'tossed the ball dropped it', a relative on 'ball' would keep the main-verb reading alive,
though nothing is dropped to a ball. So such a participle is drawn given the noun before it.
"""

from collections.abc import Sequence

import numpy as np

from ..data.frames import FRAMES, PASSIVE_FRAMES, ROLES, verb_tag
from .lexicon import Entry, Lexicon
from .roles import ANY_FILLER, RoleModel
from .verb_frames import PARTICIPLE


class RelativeFit:
    def __init__(
        self, lexicon: Lexicon, roles: RoleModel, tags: Sequence[str], strength: float
    ) -> None:
        self._lexicon, self._roles = lexicon, roles
        self._weight = strength * (1 - ANY_FILLER)
        frames = [f for f in PASSIVE_FRAMES if verb_tag("passive", f, "modifier") in tags]
        self._tags = np.array([tags.index(verb_tag("passive", f, "modifier")) for f in frames])
        self._role = [ROLES.index(PASSIVE_FRAMES[frame]) for frame in frames]
        verbs = lexicon.counts.word_verbs[:, PARTICIPLE]
        tokens = np.bincount(verbs, lexicon.forms[:, PARTICIPLE], len(lexicon.frames))
        by_verb = tokens[:, None] * lexicon.frames[:, [FRAMES.index(frame) for frame in frames]]
        by_verb /= np.maximum(by_verb.sum(axis=0), 1e-30)
        # Each tag's classes over all its verbs, which keep P(word | tag, noun) summing to 1.
        self._usual = np.einsum("vt,vtc->tc", by_verb, roles.slot_classes[:, self._role])

    def after(self, before: Entry, entry: Entry) -> Entry:
        """A token's entry given the token before it."""
        lexicon = self._lexicon
        if not (len(self._tags) and before.noun >= 0 and lexicon.forms[entry.word, PARTICIPLE]):
            return entry
        own = self._roles.slot_classes[
            lexicon.counts.word_verbs[entry.word, PARTICIPLE], self._role
        ]
        fit, usual = 1 + self._weight * (
            [own, self._usual] @ self._roles.noun_lift(before.noun) - 1
        )
        probabilities = entry.probabilities.copy()
        probabilities[np.searchsorted(entry.tags, self._tags)] *= fit / usual
        return entry._replace(probabilities=probabilities)
