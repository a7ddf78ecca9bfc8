"""The likelihood of the model of counts."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...data.arrays import Floats
from ...data.kernels import kernel
from ...data.spaces.count_sample import CountSample
from .laplace import Normal
from .likelihood import Likelihood, Start

_WIDEST = np.array([[0.0, -11.0], [14.0, 3.0]])
_TINY = 1e-140


@dataclass(frozen=True)
class CountLikelihood(Likelihood):
    text: CountSample

    def start(self, priors: dict[str, Normal]) -> Start:
        mean, sd = priors["pair"]
        sd = np.hypot(sd, 1.0 if len(self.text) > 1 else 0.0)
        low, high = np.minimum(_WIDEST[0], mean - sd), np.maximum(_WIDEST[1], mean + sd)
        return Start(low, high, Normal(mean, sd), {})

    def on_grid(self, document: int, values: Floats, choice: Floats) -> Floats:
        text = self.text
        first, end = text.starts[document : document + 2]
        words, bounds = text.words[first:end], text.bounds[first : end + 1]
        weights = np.exp(values[:, 0]), expit(values[:, 1])
        return np.asarray(
            _urn_log_probability(text.prior, text.vectors, words, text.contexts, bounds, *weights)
        )


@kernel(nogil=True, fastmath=True)
def _urn_log_probability(prior, vectors, words, contexts, bounds, totals, updates):  # type: ignore[no-untyped-def]
    """(totals, updates): the Dirichlet-multinomial as draws from a Pólya urn.

    Each draw's probability is one factor of a running product, which spares a log-gamma a count.
    """
    m = np.empty((len(prior), len(updates)))
    for context in range(len(prior)):
        m[context] = prior[context]
    longest = (bounds[1:] - bounds[:-1]).max() if len(words) else 0
    inverse = 1 / (totals.reshape(1, -1) + np.arange(longest).reshape(-1, 1))
    size = len(totals) * len(updates)
    product, rescaled, factors = np.ones(size), np.zeros(size), np.empty(size)
    orders = 0.0
    for word in range(len(words)):
        repeats = 0
        for draw in range(bounds[word + 1] - bounds[word]):
            place = bounds[word] + draw
            repeats = repeats + 1 if draw and contexts[place] == contexts[place - 1] else 0
            orders += math.log((draw + 1) / (repeats + 1))
            for total in range(len(totals)):
                slope = totals[total] * inverse[draw, total]
                base = repeats * inverse[draw, total]
                for update in range(len(updates)):
                    factors[total * len(updates) + update] = (
                        base + slope * m[contexts[place], update]
                    )
            for node in range(size):
                value = product[node] * factors[node]
                rescaled[node] += 1.0 if value < _TINY else 0.0
                product[node] = value / _TINY if value < _TINY else value
        for context in range(len(prior)):
            p = vectors[words[word], context]
            for update in range(len(updates)):
                moved = m[context, update] + updates[update] * (p - m[context, update])
                m[context, update] = max(moved, 1e-100)
    return (np.log(product) + rescaled * math.log(_TINY) + orders).reshape(len(totals), -1)
