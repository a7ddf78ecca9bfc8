"""Drawing context counts from the model of text, and comparing them with the real ones."""

from dataclasses import replace
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Floats
from ..data.text_sample import TextSample
from ..data.workers import local_workers
from .checks import Checks, binned_means, predictive_checks

_REPLICATES, _DOCUMENTS, _OPENING, _WORDS = 50, 20, 250, 1200


@numba.njit(cache=True, nogil=True)
def _draw_from_urn(prior, vectors, words, bounds, total, update, generator, contexts):  # type: ignore[no-untyped-def]
    m = prior.copy()
    for word in range(len(words)):
        drawn = contexts[bounds[word] : bounds[word + 1]]
        if len(drawn):
            ends = m.cumsum()
            for draw in range(len(drawn)):
                ticket = generator.random() * (total + draw)
                if ticket < draw:
                    drawn[draw] = drawn[int(ticket)]
                else:
                    drawn[draw] = np.searchsorted(ends[:-1], (ticket - draw) / total)
            drawn.sort()
        for context in range(len(m)):
            m[context] += update * (vectors[words[word], context] - m[context])


def simulate_text(
    text: TextSample, prior_weights: Floats, update_weights: Floats, seed: Any
) -> TextSample:
    """The same words with new counts, as many for each as before, given each document's weights."""
    generator, contexts = np.random.default_rng(seed), np.empty_like(text.contexts)
    for document, (first, end) in enumerate(zip(text.starts[:-1], text.starts[1:], strict=True)):
        if text.bounds[end] > text.bounds[first]:
            end = np.searchsorted(text.bounds, text.bounds[end])  # no later word has counts
            weights = prior_weights[document], update_weights[document]
            words, bounds = text.words[first:end], text.bounds[first : end + 1]
            _draw_from_urn(text.prior, text.vectors, words, bounds, *weights, generator, contexts)
    return replace(text, contexts=contexts)


def text_checks(
    text: TextSample, prior_weights: Floats, update_weights: Floats, seed: int
) -> Checks:
    """On a sample of the words. The weights are (draws, documents)."""
    generator = np.random.default_rng(seed)
    document = np.repeat(np.arange(len(text)), np.diff(text.starts))
    position = np.arange(len(document)) - text.starts[document]
    chosen = generator.permutation(len(text))[:_DOCUMENTS]
    candidates = np.flatnonzero(np.isin(document, chosen) & (position < _OPENING))
    words = np.sort(generator.permutation(candidates)[:_WORDS])
    is_kept, totals = np.isin(np.arange(len(document)), words), np.diff(text.bounds)
    contexts = text.contexts[np.repeat(is_kept, totals)]
    real = replace(text, contexts=contexts, bounds=np.cumsum([0, *totals * is_kept]))
    firsts = real.bounds[words]

    def measure(sample: TextSample) -> tuple[dict[str, Any], dict[Any, Any]]:
        is_new = np.diff(sample.contexts, prepend=-1) != 0
        is_new[firsts] = True
        runs = np.flatnonzero(is_new)
        distinct = np.add.reduceat(is_new, firsts, dtype=float) / totals[words]
        largest = np.maximum.reduceat(np.diff(runs, append=len(is_new)), runs.searchsorted(firsts))
        rarity = np.add.reduceat(-np.log2(text.prior[sample.contexts]), firsts) / totals[words]
        label = "type-token ratio of the counts"
        statistics = {
            "mean type-token ratio of each word's counts": distinct.mean(),
            "SD of that ratio between words": distinct.std(),
            "mean of each word's largest count": largest.mean(),
            "mean rarity of the context words, in bits": rarity.mean(),
        }
        curves = {
            ("word's rank by frequency", label): binned_means(text.words[words], distinct),
            ("content words read so far", label): binned_means(position[words], distinct),
        }
        return statistics, curves

    def replicate(draw: int) -> Any:
        return measure(simulate_text(real, prior_weights[draw], update_weights[draw], [seed, draw]))

    draws: NDArray[Any] = generator.choice(len(prior_weights), _REPLICATES)
    with local_workers(None) as workers:
        replicates = list(workers.executor.map(replicate, draws.tolist()))
    return predictive_checks(measure(real), replicates)
