"""Thematic fit: how well a noun fills a verb's role.

Pair counts are smoothed towards a latent-class model (Rooth et al., 1999), in which a slot
prefers classes of nouns. That carries what a verb does with 'letter' over to 'memo'.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..data.arrays import Floats
from ..data.frames import ROLES
from ..data.lexicon_file import LexiconCounts
from ..data.progress import Progress, silent
from ..data.sentence_tokens import signature

AGENT, PATIENT, RECIPIENT = map(ROLES.index, ("agent", "patient", "recipient"))
PERSON = "person"
"""Stands in for names and personal pronouns, whose own counts would restate the grammar's."""
PERSONS = {"i", "you", "he", "she", "we", "someone", "somebody", "everyone", "nobody"}
CLASSES, RESTARTS, ITERATIONS = 24, 3, 60
SLOT_PRIOR, NOUN_PRIOR, PAIR_PRIOR = 5.0, 1.0, 1.0
"""Tokens of the role's usual classes in a slot, of all classes in a noun, and of the classes'
prediction in a pair."""
ANY_FILLER = 0.2
"""The share of a role's fillers that could be any noun. People rate odd pairs less harshly than
a corpus does, and this much costs about 0.02 bits on held-out gold trees."""
_LEAST_CLASS_SHARE = 2e-3


class Fit(NamedTuple):
    """For each of ROLES: P(noun | verb, role) / P(noun), and the tokens that this rests on."""

    lift: Floats
    tokens: Floats


class RoleModel:
    def __init__(self, counts: LexiconCounts) -> None:
        self.counts = counts
        self._noun_ids = {noun: number for number, noun in enumerate(counts.nouns)}
        slots = _slots(counts)
        size = len(counts.filler_starts) - 1
        self.slot_tokens = np.bincount(slots, counts.filler_counts, size).reshape(-1, len(ROLES))
        self._noun_tokens = np.bincount(
            counts.filler_nouns, counts.filler_counts, len(counts.nouns)
        )
        by_slot = counts.slot_classes.astype(np.float32).reshape(*self.slot_tokens.shape, -1)
        self._role_classes = np.einsum("vr,vrc->rc", self.slot_tokens, by_slot)
        self._usual = RESTARTS * self._role_classes.sum(axis=0) / self._role_classes.sum() + 1e-9
        self._role_classes *= RESTARTS / (self._role_classes.sum(axis=1, keepdims=True) + 1e-9)
        tokens = self.slot_tokens[..., None]
        self._slot_classes = (tokens * by_slot + SLOT_PRIOR * self._role_classes) / (
            tokens + SLOT_PRIOR
        )
        """[verb, role, class], smoothed towards the role's usual classes."""

    def noun_id(self, noun: str, word: int | None = None) -> int:
        """The lemma of a word, or else a compound's last part, or else its spelling's class."""
        if word is not None and self.counts.word_nouns[word] >= 0:
            return int(self.counts.word_nouns[word])
        guesses = (noun, noun.rpartition("-")[2], signature(noun.removesuffix("s")))
        return next((self._noun_ids[guess] for guess in guesses if guess in self._noun_ids), 0)

    def _noun_lift(self, noun: int) -> Floats:
        """P(class | noun) / P(class), averaged over the restarts."""
        tokens = self._noun_tokens[noun]
        classes = tokens * self.counts.noun_classes[noun].astype(float) + NOUN_PRIOR * self._usual
        return np.asarray(classes / (tokens + NOUN_PRIOR) / self._usual / RESTARTS)

    def pair_tokens(self, verb: int, noun: int) -> Floats:
        """How often the noun was seen in each of the verb's roles."""
        starts = self.counts.filler_starts[verb * len(ROLES) : (verb + 1) * len(ROLES) + 1]
        found = starts[0] + np.flatnonzero(self.counts.filler_nouns[starts[0] : starts[-1]] == noun)
        seen = np.zeros(len(ROLES))
        seen[np.searchsorted(starts, found, side="right") - 1] = self.counts.filler_counts[found]
        return seen

    def fit(self, verb: int, noun: int) -> Fit:
        tokens = self.slot_tokens[verb]
        lift = np.maximum(self._slot_classes[verb] @ self._noun_lift(noun), 1e-4)
        expected = lift * tokens * self._noun_tokens[noun] / self._noun_tokens.sum()
        seen = self.pair_tokens(verb, noun)
        # A class model's estimate is as good as the fewer of the slot's and the noun's tokens.
        general = np.sqrt(np.minimum(tokens, self._noun_tokens[noun]) * np.minimum(lift, 1))
        lift *= (seen + PAIR_PRIOR) / (expected + PAIR_PRIOR)
        return Fit(ANY_FILLER + (1 - ANY_FILLER) * lift, seen + general)

    def object_fit(self, verb: int, noun: int) -> Floats:
        """For each role, P(noun | verb, role) / P(noun | any verb's patient)."""
        usual = self._role_classes[PATIENT] @ self._noun_lift(noun)
        return np.asarray(self.fit(verb, noun).lift / (ANY_FILLER + (1 - ANY_FILLER) * usual))

    def p_agent(self, verb: int, noun: int) -> float:
        """That the noun is the verb's agent rather than its patient, at even prior odds."""
        lift = self.fit(verb, noun).lift
        return float(lift[AGENT] / (lift[AGENT] + lift[PATIENT]))


def _slots(counts: LexiconCounts) -> NDArray[np.intp]:
    return np.repeat(np.arange(len(counts.filler_starts) - 1), np.diff(counts.filler_starts))


def with_latent_classes(counts: LexiconCounts, progress: Progress = silent) -> LexiconCounts:
    """Fit the classes by EM, from several seeded starts that are kept side by side."""
    slots = _slots(counts)
    # Damping keeps fixed phrases such as 'take place' from claiming classes of their own.
    weights = np.minimum(counts.filler_counts, counts.filler_counts**0.6).astype(np.float32)
    by_slot, by_noun = [], []
    for restart in range(RESTARTS):
        random = np.random.default_rng(restart)
        slot = random.uniform(0.5, 1, (len(counts.filler_starts) - 1, CLASSES)).astype(np.float32)
        noun = random.uniform(0.5, 1, (len(counts.nouns), CLASSES)).astype(np.float32)
        for iteration in range(ITERATIONS):
            slot, noun = _expected(
                slots, counts.filler_nouns, weights, slot, noun / noun.sum(axis=0)
            )
            progress(
                "Finding noun classes", restart * ITERATIONS + iteration, RESTARTS * ITERATIONS
            )
        by_slot.append(_coarse_shares(slot))
        by_noun.append(_coarse_shares(noun))
    return replace(counts, slot_classes=np.hstack(by_slot), noun_classes=np.hstack(by_noun))


def _coarse_shares(counts: NDArray[np.float32]) -> NDArray[np.float16]:
    """Each row's shares, to two significant figures and without tiny ones, so that they pack."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    rounded = np.exp2(np.round(4 * np.log2(shares)) / 4)
    return np.where(shares < _LEAST_CLASS_SHARE, 0, rounded).astype(np.float16)


@njit(cache=True, fastmath=True)
def _expected(
    slots: NDArray[np.intp],
    nouns: NDArray[np.int32],
    weights: NDArray[np.float32],
    slot: NDArray[np.float32],
    noun: NDArray[np.float32],
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """One EM step: each slot's and each noun's expected tokens in each class."""
    slot_tokens, noun_tokens = np.full_like(slot, 0.01), np.full_like(noun, 0.01)
    for pair in range(len(slots)):
        s, n = slots[pair], nouns[pair]
        total = np.float32(0)
        for c in range(slot.shape[1]):
            total += slot[s, c] * noun[n, c]
        for c in range(slot.shape[1]):
            share = weights[pair] * slot[s, c] * noun[n, c] / total
            slot_tokens[s, c] += share
            noun_tokens[n, c] += share
    return slot_tokens, noun_tokens
