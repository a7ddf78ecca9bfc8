"""Drawing context counts from the model of counts, and comparing them with the real ones."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...data.spaces.count_sample import CountSample
from ...data.workers import local_workers
from ...models.ice import updated
from ..results.checks import Checks, binned_means, predictive_checks

_REPLICATES, _DOCUMENTS, _OPENING, _WORDS = 50, 20, 250, 1200


def simulate_counts(
    text: CountSample, prior_weights: Floats, update_weights: Floats, seed: Any
) -> CountSample:
    """The same words with new counts, as many for each as before, given each document's weights."""
    generator, contexts = np.random.default_rng(seed), np.empty_like(text.contexts)
    totals, columns = np.diff(text.bounds), np.arange(len(text.prior))
    for document in np.unique(text.documents[totals > 0]):
        m, (first, end) = text.prior, text.starts[document : document + 2]
        for word in range(first, np.searchsorted(text.bounds, text.bounds[end])):
            if totals[word]:
                shares = generator.dirichlet(prior_weights[document] * m + 1e-300)
                drawn = np.repeat(columns, generator.multinomial(totals[word], shares))
                contexts[text.bounds[word] : text.bounds[word + 1]] = drawn
            m = updated(m, text.vectors[text.words[word]], update_weights[document])
    return replace(text, contexts=contexts)


def count_checks(
    text: CountSample, prior_weights: Floats, update_weights: Floats, seed: int
) -> Checks:
    """On a sample of the words. The weights are (draws, documents)."""
    generator = np.random.default_rng(seed)
    document, position = text.documents, text.positions
    chosen = generator.permutation(len(text))[:_DOCUMENTS]
    candidates = np.flatnonzero(np.isin(document, chosen) & (position < _OPENING))
    words = np.sort(generator.permutation(candidates)[:_WORDS])
    is_kept, totals = np.isin(np.arange(len(document)), words), np.diff(text.bounds)
    contexts = text.contexts[np.repeat(is_kept, totals)]
    real = replace(text, contexts=contexts, bounds=np.cumsum([0, *totals * is_kept]))
    firsts = real.bounds[words]

    def measure(sample: CountSample) -> tuple[dict[str, Any], dict[Any, Any]]:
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
        return measure(
            simulate_counts(real, prior_weights[draw], update_weights[draw], [seed, draw])
        )

    draws: NDArray[Any] = generator.choice(len(prior_weights), _REPLICATES)
    with local_workers(None) as workers:
        replicates = list(workers.executor.map(replicate, draws.tolist()))
    return predictive_checks(measure(real), replicates)
