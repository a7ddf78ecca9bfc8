"""Choosing related primes and matched unrelated ones, as two assignment problems."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from ..data.arrays import Floats, Indices
from ..data.errors import LexpectError
from ..data.progress import Progress, silent

Mask = NDArray[np.bool_]
FORBIDDEN = 1e9
_ROUNDS, _NAMED = 60, 5
_SLACK = 1e-9  # so that a difference of exactly the tolerance passes


class Choice(NamedTuple):
    """(targets, primes a target): places among the candidates. Each pair is matched."""

    related: Indices
    unrelated: Indices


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
        usual = np.nanmedian(self.gains, axis=1, keepdims=True)
        scaled = np.column_stack(
            [values / (self.tolerances[name] + _SLACK) for name, values in self.features.items()]
        )
        is_unrelated = (self.gains <= usual) & self.is_unlike
        least = np.nanmin(self.gains, axis=1, keepdims=True)
        is_related = (self.gains > usual) & (self.gains - least >= self.min_effect)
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
                return Choice(related.reshape(-1, primes), unrelated.reshape(-1, primes))
            allowed[slots[failed], related[failed]] = False
            for target, prime in zip(slots[failed], related[failed], strict=True):
                setbacks.setdefault(target, self._why_unmatched(target, prime, is_unrelated))
        stuck = np.unique(slots[failed])
        reasons = [
            f"{self.targets[target]!r}: "
            + (setbacks.get(target) or self._why_no_prime(target, is_related[target].sum(), primes))
            for target in stuck[:_NAMED]
        ]
        counted = f"{len(stuck):,} of {len(self.targets):,} targets"
        raise LexpectError(f"Found no design for {counted}.\n" + "\n".join(reasons))

    def _match_costs(
        self, slots: Indices, related: Indices, scaled: Floats, is_unrelated: Mask
    ) -> Floats:
        """(slots, candidates): the squared mismatch, in tolerances, and a little for any gain."""
        costs = np.full((len(slots), len(self.candidates)), FORBIDDEN)
        for slot, (target, prime) in enumerate(zip(slots, related, strict=True)):
            gaps, gains = scaled - scaled[prime], self.gains[target]
            is_weak = is_unrelated[target] & (gains <= gains[prime] - self.min_effect)
            fits = np.flatnonzero((np.abs(gaps).max(axis=1) <= 1) & is_weak)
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


def assign(costs: Floats) -> tuple[Indices, Mask]:
    """Each row's column, and which rows could only be given a forbidden one."""
    rows, columns = linear_sum_assignment(costs)
    return columns, costs[rows, columns] >= FORBIDDEN
