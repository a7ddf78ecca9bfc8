"""The likelihood of the model of words. Only its new words bear on ICE's two weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from ...data.arrays import Floats
from ...data.spaces.text_sample import TextSample
from ...models.word_terms import CHOICE_TERMS, WORD_TERMS
from .choices import RIDGE, Choices, sample_sizes, spline_weights
from .laplace import Mode, Normal, information, logit_mode
from .likelihood import Likelihood, Start, by_document
from .repeats import Tally

_SHORT, _LONG = 400, 8000
"""New words."""
_SCORES_A_BLOCK = 30_000  # of each candidate
_FIRST_SPREAD, _FIRST_BOX = np.array([0.5, 1.2]), 4
_STEP = 0.002
_VAGUE = Normal(np.array([4.0, -2.0]), np.array([3.0, 3.0]))


def _sizes(values: Floats) -> Any:
    """(update weights, strengths, 1): the sample sizes on a grid."""
    return sample_sizes(values[:, 0], values[:, 1:])[..., None].astype("f4")


@dataclass(frozen=True)
class WordLikelihood(Likelihood):
    text: TextSample
    choices: Choices
    repeats: Tally
    axes = np.array([[1.0, 0.0], [1.0 + RIDGE, 1.0]])
    """To (strength, logit update_weight)."""

    def start(self, priors: dict[str, Normal]) -> Start:
        pair, mode = self._common_fit(priors["pair"], priors["choice"])
        repeats = self.repeats.mode(priors["repeat"])
        frames = {"repeat": repeats.frame(), "choice": mode.frame(2)}
        low, high = pair.mean - _FIRST_BOX * pair.sd, pair.mean + _FIRST_BOX * pair.sd
        return Start(low, high, pair, frames, repeats.likelihood)

    def gain_alone(self) -> dict[str, float]:
        """The best common weights for a model of new words that has no other terms."""
        nothing = np.zeros(len(CHOICE_TERMS))
        pair = self._common_fit(_VAGUE, Normal(nothing, nothing + 1e-6))[0].mean
        return {"sample_size": float(sample_sizes(*pair)), "update_weight": float(expit(pair[1]))}

    def _common_fit(self, pair: Normal, choice: Normal) -> tuple[Normal, Mode]:
        """Roughly where documents' pairs lie, from the best fit of one pair to them all."""
        choices = self.choices
        count, candidates = choices.near.shape

        def gain(logit: float) -> Any:
            splines, values = spline_weights(np.array(logit))
            return values.astype("f4") @ choices.splines[:, splines[0] : splines[-1] + 1]

        def scores(point: Floats) -> Any:
            return choices.score(
                float(sample_sizes(*point[:2])), gain(point[1]), point[2:].astype("f4")
            )

        def slopes(point: Floats) -> Any:
            here, steps = scores(point), _STEP * np.eye(2, len(point))
            weights = [(scores(point + step) - here) / _STEP for step in steps]
            return np.dstack(
                [*weights, choices.slopes(float(sample_sizes(*point[:2])), gain(point[1]))]
            )

        sheared = Normal(pair.mean @ self.axes, np.sqrt(pair.sd**2 @ self.axes**2))
        chosen = np.tile(np.eye(candidates, dtype="f4")[0], (count, 1))
        mode = logit_mode(
            scores, slopes, chosen, Normal(*map(np.append, sheared, choice, strict=True))
        )
        spread = np.sqrt(_FIRST_SPREAD**2 + np.diag(mode.covariance)[:2])
        return Normal(mode.likelihood.centre[:2], spread), mode

    def _blocks(self, document: int, size: int) -> Iterator[Choices]:
        first, end = self.choices.documents.searchsorted([document, document + 1])
        return (self.choices.part(slice(at, min(at + size, end))) for at in range(first, end, size))

    def _scored(self, document: int, values: Floats, choice: Floats) -> Iterator[Any]:
        """In parts: choices, their gains, and their scores less the highest, as
        (update weights, choices, sample sizes, candidates)."""
        n, choice, sizes = len(values), choice.astype("f4"), _sizes(values)
        basis = np.zeros((n, self.choices.splines.shape[1]), "f4")
        np.put_along_axis(basis, *spline_weights(values[:, 1]), axis=1)
        for part in self._blocks(document, _SCORES_A_BLOCK // n**2):
            gain = (basis @ part.splines).swapaxes(0, 1)
            without = part.score(0, gain[:1], choice)  # a score is linear in the sample size
            scores = sizes[:, None] * (part.score(1, gain, choice) - without)[:, :, None]
            scores += without[:, :, None]
            scores -= scores.max(axis=-1, keepdims=True)
            yield part, gain, scores

    def on_grid(self, document: int, values: Floats, choice: Floats) -> Floats:
        found = np.zeros((len(values),) * 2)
        for _, gain, scores in self._scored(document, values, choice):
            totals = np.exp(scores) @ np.ones_like(gain[0, 0])
            found += (scores[..., 0] - np.log(totals)).sum(axis=1, dtype=float)
        return found.T

    def derivatives(self, values: Floats, choice: Floats) -> Floats:
        return by_document(self._derivatives, values, choice)

    def _derivatives(self, document: int, values: Floats, choice: Floats) -> Floats:
        slope, curvature = np.zeros((2, len(values), len(values), len(choice)))
        for part, gain, scores in self._scored(document, values, choice):
            p, slopes = softmax(scores, axis=-1), part.slopes(1, gain)
            mean = p @ slopes
            slope += (slopes[:, :, :1] - mean).sum(axis=1)
            curvature += np.maximum(p @ slopes**2 - mean**2, 0).sum(axis=1)
        sizes = np.where(np.arange(len(choice)) < len(WORD_TERMS), 1.0, _sizes(values))
        return np.array([(slope * sizes).T, (curvature * sizes**2).T])

    def curvatures(self, pairs: Floats, choice: Floats) -> Floats:
        found = np.zeros((len(pairs), len(choice), len(choice)))
        for document, (strength, logit) in enumerate(pairs):
            for part in self._blocks(document, _SCORES_A_BLOCK):
                size = sample_sizes(strength, logit)
                gain = part.gains(np.full(len(part.documents), logit))
                p = softmax(part.score(size, gain, choice), axis=1)
                found[document] += information(part.slopes(size, gain), p)
        return found

    def is_short(self) -> bool:
        return len(self.choices.documents) < _SHORT

    def is_long(self) -> bool:
        return len(self.choices.documents) > _LONG

    def untabulated(self) -> dict[str, Any]:
        return {"direct": self.choices.padded(len(self.text)), "repeats": self.repeats}
