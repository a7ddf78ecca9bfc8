"""Thematic fit: how well a noun fills a verb's role.

Pair counts are smoothed towards a latent-class model (Rooth et al., 1999), in which a slot
prefers classes of nouns. That carries what a verb does with 'letter' over to 'memo'.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.kernels import kernel
from ...data.progress import Progress, silent
from ...data.treebanks.frames import ROLES
from ...data.treebanks.lexicon_file import LexiconCounts
from .smoothing import Smoothing

AGENT, PATIENT, RECIPIENT = map(ROLES.index, ("agent", "patient", "recipient"))
_ROLE_COUNT = len(ROLES)
_LIFT, _SEEN = range(2)


class _Tables(NamedTuple):
    slot_classes: NDArray[np.float32]
    """[verb, role, class]: P(class | verb, role), smoothed towards the role's usual classes."""
    noun_lifts: NDArray[np.float32]
    """[noun, class]: P(class | noun) / P(class), over the number of restarts."""
    slot_tokens: Floats
    noun_shares: Floats
    filler_starts: NDArray[np.int32]
    filler_nouns: NDArray[np.int32]
    filler_counts: NDArray[np.float32]
    pair_prior: float
    any_filler: float


class RoleModel:
    def __init__(self, counts: LexiconCounts) -> None:
        self.counts, self.smoothing = counts, (smoothing := Smoothing.of(counts))
        size, nouns = len(counts.filler_starts) - 1, len(counts.nouns)
        filled = np.bincount(_slots(counts), counts.filler_counts, size).astype(float)
        slot_tokens = filled.reshape(-1, len(ROLES))
        self._noun_tokens = np.bincount(counts.filler_nouns, counts.filler_counts, nouns).astype(
            float
        )
        by_slot = counts.slot_classes.astype(np.float32).reshape(*slot_tokens.shape, -1)
        by_role = np.einsum("vr,vrc->rc", slot_tokens, by_slot)
        usual = smoothing.restarts * by_role.sum(axis=0) / by_role.sum() + 1e-9
        by_role *= smoothing.restarts / (by_role.sum(axis=1, keepdims=True) + 1e-9)
        by_noun = _shrunk(counts.noun_classes, self._noun_tokens, usual, smoothing.noun_prior)
        self._tables = _Tables(
            _shrunk(by_slot, slot_tokens, by_role, smoothing.slot_prior),
            by_noun / (usual * smoothing.restarts).astype(np.float32),
            slot_tokens,
            self._noun_tokens / self._noun_tokens.sum(),
            counts.filler_starts,
            counts.filler_nouns,
            counts.filler_counts,
            float(smoothing.pair_prior),
            float(smoothing.any_filler),
        )
        as_patient = self._tables.noun_lifts @ by_role[PATIENT]
        self._as_object = smoothing.any_filler + (1 - smoothing.any_filler) * as_patient
        """[noun]: its lift as any verb's patient."""

    def lift(self, verb: int, noun: int) -> Floats:
        """For each role, P(noun | verb, role) / P(noun)."""
        return _fit(self._tables, verb, noun)[_LIFT]

    def pair_tokens(self, verb: int, noun: int) -> Floats:
        """How often the noun was seen in each of the verb's roles."""
        return _fit(self._tables, verb, noun)[_SEEN]

    def evidence(self, verb: int, noun: int) -> Floats:
        """For each role, the tokens that the lift rests on."""
        _, seen, by_class = _fit(self._tables, verb, noun)
        # A class model's estimate is as good as the fewer of the slot's and the noun's tokens.
        fewer = np.minimum(self._tables.slot_tokens[verb], self._noun_tokens[noun])
        return np.asarray(seen + np.sqrt(fewer * np.minimum(by_class, 1)))

    def object_fit(self, verb: int, noun: int) -> Floats:
        """For each role, P(noun | verb, role) / P(noun | any verb's patient)."""
        return np.asarray(self.lift(verb, noun) / self._as_object[noun])

    def p_agent(self, verb: int, noun: int) -> float:
        """That the noun is the verb's agent rather than its patient, at even prior odds."""
        lift = self.lift(verb, noun)
        return float(lift[AGENT] / (lift[AGENT] + lift[PATIENT]))

    def subject_fits(self, verbs: NDArray[np.intp], nouns: NDArray[np.intp]) -> Floats:
        """[token, earlier token, relation]: the weighted lift of the earlier token's noun in the
        later's verb. The relations are each role for a subject, then each for a modified noun.
        A token with no verb or no noun has -1."""
        weights = np.array([self.smoothing.subject_weight, self.smoothing.modifier_weight], float)
        return _pair_fits(self._tables, verbs, nouns, weights)


def _shrunk(
    shares: NDArray[Any], tokens: Floats, usual: Floats, prior: float
) -> NDArray[np.float32]:
    own = (tokens / (tokens + prior)).astype(np.float32)[..., None]
    return np.asarray(own * shares + (1 - own) * usual.astype(np.float32))


@kernel(nogil=True, fastmath=True)
def _fit(tables: _Tables, verb: int, noun: int) -> Floats:
    """[kind, role]: the lift, the pair's tokens, and the lift that the classes alone predict."""
    fit, prior = np.zeros((3, _ROLE_COUNT)), tables.pair_prior
    for role in range(_ROLE_COUNT):
        by_class = 0.0
        for each in range(tables.noun_lifts.shape[1]):
            by_class += tables.slot_classes[verb, role, each] * tables.noun_lifts[noun, each]
        by_class = max(by_class, 1e-4)
        slot = verb * _ROLE_COUNT + role
        first, end = tables.filler_starts[slot], tables.filler_starts[slot + 1]
        place = first + np.searchsorted(tables.filler_nouns[first:end], noun)
        seen = (
            tables.filler_counts[place]
            if place < end and tables.filler_nouns[place] == noun
            else 0.0
        )
        expected = by_class * tables.slot_tokens[verb, role] * tables.noun_shares[noun]
        lift = by_class * (seen + prior) / (expected + prior)
        fit[:, role] = tables.any_filler + (1 - tables.any_filler) * lift, seen, by_class
    return fit


@kernel(nogil=True, fastmath=True)
def _pair_fits(
    tables: _Tables, verbs: NDArray[np.intp], nouns: NDArray[np.intp], weights: Floats
) -> Floats:
    fits = np.ones((len(verbs), len(verbs), len(weights) * _ROLE_COUNT))
    for token, verb in enumerate(verbs):
        for earlier in range(token if verb >= 0 else 0):
            if nouns[earlier] >= 0:
                lift = _fit(tables, verb, nouns[earlier])[_LIFT]
                for relation in range(fits.shape[2]):
                    kind, role = divmod(relation, _ROLE_COUNT)
                    fits[token, earlier, relation] = lift[role] ** weights[kind]
    return fits


def _slots(counts: LexiconCounts) -> NDArray[np.intp]:
    return np.repeat(np.arange(len(counts.filler_starts) - 1), np.diff(counts.filler_starts))


def with_latent_classes(counts: LexiconCounts, progress: Progress = silent) -> LexiconCounts:
    """Fit the classes by EM, from several seeded starts that are kept side by side."""
    slots, smoothing = _slots(counts), Smoothing.of(counts)
    restarts, iterations = smoothing.restarts, smoothing.iterations
    damped = np.minimum(counts.filler_counts, counts.filler_counts**smoothing.damping)
    weights, by_slot, by_noun = damped.astype(np.float32), [], []
    for restart in range(restarts):
        random = np.random.default_rng(restart)
        slot, noun = (
            random.uniform(0.5, 1, (rows, smoothing.classes)).astype(np.float32)
            for rows in (len(counts.filler_starts) - 1, len(counts.nouns))
        )
        for iteration in range(iterations):
            slot, noun = _expected(
                slots, counts.filler_nouns, weights, slot, noun / noun.sum(axis=0)
            )
            progress(
                "Finding noun classes", restart * iterations + iteration, restarts * iterations
            )
        by_slot.append(_coarse_shares(slot, smoothing.least_class_share))
        by_noun.append(_coarse_shares(noun, smoothing.least_class_share))
    return replace(counts, slot_classes=np.hstack(by_slot), noun_classes=np.hstack(by_noun))


def _coarse_shares(counts: NDArray[np.float32], least: float) -> NDArray[np.float16]:
    """Each row's shares, to two significant figures and without tiny ones, so that they pack."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    rounded = np.exp2(np.round(4 * np.log2(shares)) / 4)
    return np.where(shares < least, 0, rounded).astype(np.float16)


@kernel(fastmath=True)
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
