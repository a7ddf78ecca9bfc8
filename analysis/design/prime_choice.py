"""Choosing related primes and their controls, as two assignment problems."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from ...data.arrays import Floats, Indices
from ...data.errors import LexpectError
from ...data.progress import Progress, silent

Mask = NDArray[np.bool_]
FORBIDDEN = 1e9
_ROUNDS, _NAMED = 60, 5
_USUAL, _USUAL_IN_RE_PAIRING = 0.5, 0.75
"""The share of a target's candidates, from the lowest gain up, that may be its unrelated prime."""
_SLACK = 1e-9  # so that a difference of exactly the tolerance passes


class Choice(NamedTuple):
    """(targets, primes a target): places among the candidates."""

    related: Indices
    unrelated: Indices
    groups: Indices
    """(targets,): those of one group meet the same condition in each list."""


@dataclass(frozen=True)
class PrimeSearch:
    targets: Sequence[str]
    candidates: Sequence[str]
    gains: Floats
    """(targets, candidates): the context gain in bits, or NaN where the pair may not be used."""
    is_unlike: Mask
    """(targets, candidates): whether the pair is far enough apart in meaning to be unrelated."""
    features: dict[str, Floats]
    """What the candidates are matched on."""
    tolerances: dict[str, float]
    min_effect: float
    parts_of_speech: NDArray[np.str_] | None = None

    def solve(self, primes: int, progress: Progress = silent) -> Choice:
        """Maximise the related primes' total gain, then match each with an unrelated prime.

        A related prime that is left without a match is ruled out, and both steps are run again.
        """
        slots = np.repeat(np.arange(len(self.targets)), primes)
        if 2 * len(slots) > len(self.candidates):
            raise LexpectError(
                f"No word is reused, so the design needs {2 * len(slots):,} primes, but only "
                f"{len(self.candidates):,} candidates pass the filters. Give more, or lower "
                "--min-frequency."
            )
        scaled = np.column_stack(
            [values / (self.tolerances[name] + _SLACK) for name, values in self.features.items()]
        )
        is_related, is_unrelated = self._sides(_USUAL)
        has_match = KDTree(scaled).query(scaled, [2], p=np.inf)[0][:, 0] <= 1
        allowed, setbacks = is_related & has_match, {}
        for target in np.flatnonzero(
            is_related.any(axis=1) & (allowed.sum(axis=1) < primes)
        ).tolist():
            lonely = np.where(is_related[target] & ~has_match, self.gains[target], -np.inf)
            if np.isfinite(lonely.max()):
                setbacks[target] = self._why_unmatched(target, int(lonely.argmax()), is_unrelated)
        for done in range(_ROUNDS):
            progress("Assigning primes", done, None)
            related, failed = assign(np.where(allowed, -self.gains, FORBIDDEN)[slots])
            if failed.any():
                break
            costs = self._match_costs(slots, related, scaled, is_unrelated)
            unrelated, failed = assign(costs)
            if not failed.any():
                related, unrelated = related.reshape(-1, primes), unrelated.reshape(-1, primes)
                order = self._order(related)
                related, unrelated = (np.take_along_axis(s, order, 1) for s in (related, unrelated))
                effects = self._gains_of(related) - self._gains_of(unrelated)
                return Choice(related, unrelated, _dealt(effects))
            allowed[slots[failed], related[failed]] = False
            for target, prime in zip(slots[failed], related[failed], strict=True):
                setbacks.setdefault(target, self._why_unmatched(target, prime, is_unrelated))
        raise self._failure(np.unique(slots[failed]), setbacks, is_related, primes)

    def re_pair(self, primes: int, progress: Progress = silent) -> Choice:
        """Each target's unrelated primes are the related ones of others in its group, so that
        every list has every prime once. A prime that no other target can take is ruled out."""
        if len(self.targets) < 2 * 2**primes or primes * len(self.targets) > len(self.candidates):
            raise LexpectError(
                f"Re-paired controls need {2 * 2**primes} targets or more, and {primes} of the "
                "candidates for each."
            )
        slots = np.repeat(np.arange(len(self.targets)), primes)
        is_related, is_unrelated = self._sides(_USUAL)[0], self._sides(_USUAL_IN_RE_PAIRING)[1]
        allowed = is_related.copy()
        setbacks: dict[int, str] = {}
        for done in range(_ROUNDS):
            progress("Assigning primes", done, None)
            related, failed = assign(np.where(allowed, -self.gains, FORBIDDEN)[slots])
            if failed.any():
                stuck = np.unique(slots[failed])
                break
            related = related.reshape(-1, primes)
            related = np.take_along_axis(related, self._order(related), axis=1)
            groups, unrelated = _dealt(self._gains_of(related)), np.empty_like(related)
            unwanted: list[int] = []
            for group, place in product(np.unique(groups), range(primes)):
                members = np.flatnonzero(groups == group)
                pool = related[members, place]
                taken, failed = assign(self._swap_costs(members, pool, is_unrelated))
                unrelated[members, place] = pool[taken]
                allowed[members[taken[failed]], pool[taken[failed]]] = False
                unwanted += members[taken[failed]].tolist()
            if not unwanted:
                return Choice(related, unrelated, groups)
            stuck = np.unique(unwanted)
            reason = "its primes are related to the other targets too. Give more varied targets."
            setbacks |= dict.fromkeys(unwanted, reason)
        raise self._failure(stuck, setbacks, is_related, primes)

    def _sides(self, usual_share: float) -> tuple[Mask, Mask]:
        """Which pairs may be related ones, and which unrelated."""
        usual = np.nanquantile(self.gains, usual_share, axis=1, keepdims=True)
        least = np.nanmin(self.gains, axis=1, keepdims=True)
        is_related = (self.gains > usual) & (self.gains - least >= self.min_effect)
        return is_related, (self.gains <= usual) & self.is_unlike

    def _gains_of(self, chosen: Indices) -> Floats:
        return np.take_along_axis(self.gains, chosen, axis=1)

    def _order(self, related: Indices) -> Indices:
        """The stronger prime comes first for every other target, to part strength from order."""
        order = np.argsort(self._gains_of(related), axis=1)
        order[1::2] = order[1::2, ::-1]
        return order

    def _same_part(self, prime: int) -> Mask:
        parts = self.parts_of_speech
        return np.ones(len(self.candidates), bool) if parts is None else parts == parts[prime]

    def _swap_costs(self, members: Indices, pool: Indices, is_unrelated: Mask) -> Floats:
        """(members, their primes): the gain that is left, and 1 for another part of speech."""
        gains, own = self.gains[np.ix_(members, pool)], self.gains[members, pool][:, None]
        fits = is_unrelated[np.ix_(members, pool)] & (gains <= own - self.min_effect)
        np.fill_diagonal(fits, False)
        differs = ~np.array([self._same_part(prime)[pool] for prime in pool])
        return np.where(fits, gains + differs, FORBIDDEN)

    def _failure(
        self, stuck: Indices, setbacks: dict[int, str], is_related: Mask, primes: int
    ) -> LexpectError:
        reasons = [
            f"{self.targets[target]!r}: "
            + (setbacks.get(target) or self._why_no_prime(target, is_related[target].sum(), primes))
            for target in stuck[:_NAMED]
        ]
        counted = f"{len(stuck):,} of {len(self.targets):,} targets"
        return LexpectError(f"Found no design for {counted}.\n" + "\n".join(reasons))

    def _match_costs(
        self, slots: Indices, related: Indices, scaled: Floats, is_unrelated: Mask
    ) -> Floats:
        """(slots, candidates): the squared mismatch, in tolerances, and a little for any gain."""
        costs = np.full((len(slots), len(self.candidates)), FORBIDDEN)
        for slot, (target, prime) in enumerate(zip(slots, related, strict=True)):
            gaps, gains = scaled - scaled[prime], self.gains[target]
            is_weak = is_unrelated[target] & (gains <= gains[prime] - self.min_effect)
            is_matched = (np.abs(gaps).max(axis=1) <= 1) & self._same_part(prime)
            fits = np.flatnonzero(is_matched & is_weak)
            costs[slot, fits] = np.sum(gaps[fits] ** 2, axis=1) + gains[fits]
        costs[:, related] = FORBIDDEN
        return costs

    def _why_unmatched(self, target: int, prime: int, is_unrelated: Mask) -> str:
        """The first constraint after which no unrelated prime is left."""
        gains, name = self.gains[target], repr(self.candidates[prime])
        left = is_unrelated[target].copy()
        for feature, values in self.features.items():
            tolerance = self.tolerances[feature]
            left &= np.abs(values - values[prime]) <= tolerance + _SLACK
            if not left.any():
                return (
                    f"no unrelated prime is within {tolerance:.3g} of {name} on {feature}. "
                    f"Widen --tolerance {feature}={tolerance:.3g}."
                )
        left &= self._same_part(prime)
        if not left.any():
            return f"no match for {name} has its part of speech. Give --any-part-of-speech."
        if not (gains[prime] - gains[left] >= self.min_effect).any():
            return (
                f"no match for {name} gives an effect of {self.min_effect:g}. Lower --min-effect."
            )
        return f"every match for {name} is in use, and no word is reused. Widen --tolerance."

    def _why_no_prime(self, target: int, related: int, primes: int) -> str:
        if related >= primes:
            return "its related primes are all in use, and no word is reused. Give more candidates."
        reach = np.nanmax(self.gains[target]) - np.nanmin(self.gains[target])
        return (
            f"too few candidates prime it by {self.min_effect:g} bits; the best gives {reach:.3g}. "
            "Lower --min-effect, or give more candidates."
        )


def _dealt(effects: Floats) -> Indices:
    """Dealing the targets back and forth in order of effect gives each list a like share."""
    turn, seat = np.divmod(np.argsort(np.argsort(effects.sum(axis=1))), 2 ** effects.shape[1])
    return np.where(turn % 2, 2 ** effects.shape[1] - 1 - seat, seat)


def assign(costs: Floats) -> tuple[Indices, Mask]:
    """Each row's column, and which rows could only be given a forbidden one."""
    rows, columns = linear_sum_assignment(costs)
    return columns, costs[rows, columns] >= FORBIDDEN
