"""Predictive checks of the model of words.

At each place a word is generated from the real text before it. A new word is drawn among that
place's candidates, where under the model the real word is just another such draw.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from ...data.arrays import Floats, Indices
from ...data.workers import local_workers
from ..results.checks import BINS, Checks, Measures, predictive_checks
from .candidate_gains import DISTANCES
from .choices import Candidates
from .repeats import MOST_PLACES, Repeats

_REPLICATES, _FEWEST_IN_A_BIN = 80, 30
_BITS = 1 / np.log(2)
_POSITION, _FREQUENCY = "content words read so far", "the word's Zipf frequency"
_DISTANCE, _GAIN = "distance in content words", "gain of new words, in bits"


class Bins:
    """Bins of x with these lower edges, leaving out any that the real text hardly fills."""

    def __init__(self, x: Any, edges: Any) -> None:
        self.edges = np.unique(edges)
        sizes = self.sums(x, None)
        self.kept = sizes >= _FEWEST_IN_A_BIN
        self.x = self.sums(x, x)[self.kept] / sizes[self.kept]

    @classmethod
    def doubling(cls, x: Indices) -> Bins:
        return cls(x, 2 ** np.arange(np.log2(x.max(initial=1)) + 1))

    @classmethod
    def tenths(cls, x: Floats) -> Bins:
        edges: Any = np.quantile(x, np.arange(1, BINS) / BINS) if len(x) else []
        return cls(x, [-np.inf, *edges])

    def sums(self, x: Any, y: Any) -> Floats:
        bins = self.edges.searchsorted(x, "right")
        return np.bincount(bins, y, len(self.edges) + 1)[1:].astype(float)

    def means(self, x: Any, y: Any) -> tuple[Floats, Floats]:
        return self.x, self.sums(x, y)[self.kept] / self.sums(x, None)[self.kept].clip(1)

    def shares(self, x: Any, total: int) -> tuple[Floats, Floats]:
        return self.x, self.sums(x, None)[self.kept] / total


class ChoiceCheck:
    def __init__(self, candidates: Candidates, positions: Indices, zipf: Floats, logit: float):
        self.candidates, self.positions, self.zipf = candidates, positions, zipf
        self.gains = _BITS * candidates.choices.gains(np.full(len(positions), logit))
        self.by_position = Bins.doubling(positions)
        self.by_frequency = Bins.tenths(zipf[candidates.words[:, 0]])
        self.reach = (positions[:, None] >= DISTANCES).sum(axis=0)

    def generate(self, pairs: Floats, choice: Floats, generator: Any) -> Indices:
        ends = softmax(self.candidates.choices.scores(pairs, choice), axis=1).cumsum(axis=1)
        return np.asarray((ends[:, :-1] < generator.random((len(ends), 1))).sum(axis=1))

    def measure(self, taken: Indices) -> Measures:
        cells = np.arange(len(taken)), taken
        gain, zipf = self.gains[cells], self.zipf[self.candidates.words[cells]]
        links = _BITS * self.candidates.links[cells].sum(axis=0, dtype=float) / self.reach.clip(1)
        shown = self.reach >= _FEWEST_IN_A_BIN
        statistics = {
            f"mean {_GAIN}": gain.mean(),
            f"SD of the {_GAIN}": gain.std(),
            "mean Zipf frequency of new words": zipf.mean(),
        }
        return statistics, {
            (_POSITION, _GAIN): self.by_position.means(self.positions, gain),
            (_FREQUENCY, _GAIN): self.by_frequency.means(zipf, gain),
            (_DISTANCE, "gain from one earlier word, in bits"): (DISTANCES[shown], links[shown]),
        }


class RepeatCheck:
    """On as many places as can be looked back from at once."""

    def __init__(self, repeats: Repeats, zipf: Floats, generator: Any) -> None:
        text = repeats.text
        order = generator.permutation(len(text.words))
        self.places = np.sort(order[: text.positions[order].cumsum().searchsorted(MOST_PLACES) + 1])
        self.positions, self.real = text.positions[self.places], text.previous[self.places]
        self.trials, self.zipf = repeats.trials(self.places, self.positions), zipf[text.words]
        self.by_position = Bins.doubling(self.positions)
        self.by_distance = Bins.doubling((self.places - self.real)[self.real >= 0])
        self.by_frequency = Bins.tenths(self.zipf[self.real[self.real >= 0]])

    def generate(self, repeat: Floats, generator: Any) -> Indices:
        return self.trials.generate(len(self.places), repeat, generator)

    def measure(self, sources: Indices) -> Measures:
        is_repeat, label = sources >= 0, "share of words that repeat"
        distances, zipf = (self.places - sources)[is_repeat], self.zipf[sources[is_repeat]]
        return {label: is_repeat.mean()}, {
            (_POSITION, label): self.by_position.means(self.positions, is_repeat),
            (_FREQUENCY, label): self.by_frequency.shares(zipf, len(sources)),
            (_DISTANCE, label): self.by_distance.shares(distances, len(sources)),
        }


def _joined(parts: Sequence[Measures]) -> Measures:
    (statistics, curves), (more_statistics, more_curves) = parts
    drawn = {labels: xy for labels, xy in (curves | more_curves).items() if len(xy[0])}
    return statistics | more_statistics, drawn


def word_checks(
    candidates: Candidates, repeats: Repeats, zipf: Floats, draws: dict[str, Floats], seed: int
) -> Checks:
    """`draws` has `repeat`, `choice`, and each document's `pairs` in the likelihood's axes."""
    generator = np.random.default_rng(seed)
    positions, logit = repeats.text.positions[candidates.places], np.median(draws["pairs"][..., 1])
    choosing = ChoiceCheck(candidates, positions, zipf, float(logit))
    repeating = RepeatCheck(repeats, zipf, generator)

    def replicate(number: int, draw: int) -> Measures:
        own = np.random.default_rng([seed, number])
        pairs, choice = (draws[name][draw].astype("f4") for name in ("pairs", "choice"))
        sources = repeating.generate(draws["repeat"][draw], own)
        return _joined(
            [choosing.measure(choosing.generate(pairs, choice, own)), repeating.measure(sources)]
        )

    real = [choosing.measure(np.zeros(len(positions), int)), repeating.measure(repeating.real)]
    with local_workers() as threads:
        chosen = generator.choice(len(draws["pairs"]), _REPLICATES)
        replicates = list(threads.map(replicate, enumerate(chosen)))
    return predictive_checks(_joined(real), replicates)
