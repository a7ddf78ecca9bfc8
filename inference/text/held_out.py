"""How much better than frequency alone the model of words predicts text that it has not seen."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from ...data.arrays import Floats, Indices
from ...data.kernels import kernel
from ...data.spaces.text_sample import TextSample
from ...data.workers import local_workers
from ...models.word_terms import NEARBY, Lexis, nearby, score, word_terms
from .repeats import Repeats

_NEW_WORDS, _A_BATCH, _FEWEST_DOCUMENTS = 640, 32, 10


class Estimate(NamedTuple):
    """The parameters of a typical document."""

    sample_size: float
    update_weight: float
    repeat: Floats
    choice: Floats


@kernel(nogil=True, fastmath=True)
def _product(starts, columns, p, values):  # type: ignore[no-untyped-def]
    """A sparse matrix times a dense one. Wider instructions make it 1.4 times as fast as SciPy."""
    found = np.zeros((len(starts) - 1, values.shape[1]), np.float32)
    for word, sums in enumerate(found):
        for cell in range(starts[word], starts[word + 1]):
            share, row = p[cell], values[columns[cell]]
            for k in range(len(sums)):
                sums[k] += share * row[k]
    return found


def context_nats(lexis: Lexis, text: TextSample, places: Indices, estimate: Estimate) -> Floats:
    """For new words: ln of their probability among all unused words, over that by frequency."""
    vectors, width = lexis.vectors, len(lexis.null)
    cells = vectors.p, vectors.lifts, lexis.raised_cells / lexis.typical_link
    p, lifts, raised = (vectors.matrix(values.astype("f4"), width) for values in cells)
    commonness = lexis.commonness()[:, None].astype("f4")
    with np.errstate(divide="ignore"):
        log_frequency = np.log(lexis.frequency)[:, None].astype("f4")

    def batch(places: Indices) -> Floats:
        positions = text.positions[places]
        rows, earlier = text.earlier(places, positions)
        distances, used = places[rows] - earlier, text.words[earlier]

        def mixed(weights: Any, table: Any) -> Any:
            """(context words, places): a weighted sum over the words before each place."""
            kept = weights > 1e-30
            cells = weights[kept].astype("f4"), (rows[kept], used[kept])
            return (sparse.csr_array(cells, (len(places), p.shape[0])) @ table).T.toarray("C")

        sample_size, weight = map(float, estimate[:2])
        fresh = mixed(weight * (1 - weight) ** (distances - 1), lifts)
        fresh += np.maximum((1 - weight) ** positions, 1e-30)
        lifted = np.log(lexis.background + (1 - lexis.background) * fresh)
        near = nearby([distances == back for back in range(2, NEARBY + 1)])
        contexts = np.hstack([lifted, mixed(distances == 1, raised), mixed(near, raised)])
        gain, adjacent, near = np.hsplit(_product(p.indptr, p.indices, p.data, contexts), 3)
        own = word_terms(adjacent, near, commonness)
        choice = estimate.choice.astype("f4")
        scores = score(sample_size, gain, choice, own, positions.astype("f4"))
        unused = np.tile(log_frequency, len(places))
        unused[used, rows] = -np.inf
        real = scores[text.words[places], np.arange(len(places))]
        return np.asarray(real - logsumexp(unused + scores, axis=0) + logsumexp(unused, axis=0))

    with local_workers() as threads:
        parts = ((places[at : at + _A_BATCH],) for at in range(0, len(places), _A_BATCH))
        return np.concatenate([np.zeros(0), *threads.map(batch, parts)])


def repeat_nats(lexis: Lexis, text: TextSample, places: Indices, repeat: Floats) -> Floats:
    """ln of each word's probability, were new words chosen by frequency, over its frequency."""
    shares, is_new = lexis.frequency[text.words], text.previous < 0
    used = np.append(0, (shares * is_new).cumsum())
    unused = 1 - (used[places] - used[text.starts[text.documents[places]]])
    looking_back = Repeats(text, lexis.commonness()).log_probabilities(places, repeat)
    return np.asarray(looking_back - np.log(np.where(is_new[places], unused, shares[places])))


def held_out_bits(
    lexis: Lexis, text: TextSample, places: Indices, estimate: Estimate, seed: int
) -> dict[str, float]:
    """Bits a word, with a standard error. The sum over the vocabulary is slow, so the part that
    context adds is measured on a sample of the new words."""
    nats = repeat_nats(lexis, text, places, estimate.repeat)
    from_repeats, new = nats.mean(), np.flatnonzero(text.previous[places] < 0)
    if len(new):
        sampled = np.random.default_rng(seed).permutation(new)[:_NEW_WORDS]
        context = context_nats(lexis, text, places[sampled], estimate)
        nats[new] += context.mean()
        nats[sampled] += (context - context.mean()) * len(new) / len(sampled)
    units = text.documents[places] if len(text) >= _FEWEST_DOCUMENTS else np.arange(len(places))
    error = np.linalg.norm(np.bincount(units, nats - nats.mean())) / len(nats)
    found = {"bits": nats.mean(), "se": error, "from_repeats": from_repeats}
    return {"words": len(places)} | {name: float(x / np.log(2)) for name, x in found.items()}
