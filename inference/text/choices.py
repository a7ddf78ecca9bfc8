"""Each new word of a text, beside alternatives that could have been chosen in its place.

The alternatives are drawn by frequency from the words that the document has not yet used. Given
such a set, frequency cancels and the sum over the vocabulary is not needed: the chance that its
first member is the real one is a softmax of the scores. That is an exact conditional likelihood.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.interpolate import make_interp_spline

from ...data.arrays import Floats, Indices
from ...data.progress import Progress, silent
from ...data.spaces.text_sample import TextSample
from ...data.workers import local_workers
from ...models.word_terms import NEARBY, Lexis, nearby, score, sharpness_terms, word_terms
from .candidate_gains import DISTANCES, LOGITS, read_document

RIDGE = 0.6
"""The gain grows about as this power of the update weight's odds. So words inform the *strength*,
log sample_size + RIDGE * logit update_weight, almost independently of the update weight."""
_STEP = LOGITS[1] - LOGITS[0]
_KNOTS = LOGITS[0] + _STEP * np.arange(-3, len(LOGITS) + 3)
_SPLINE = make_interp_spline(LOGITS, np.eye(len(LOGITS)), t=_KNOTS, bc_type="natural").c


def spline_weights(logits: Any, xp: Any = np) -> tuple[Any, Any]:
    """The four B-splines that are not 0 at each logit update_weight, and their values."""
    place = xp.clip((logits - LOGITS[0]) / _STEP, 0, len(LOGITS) - 1 - 1e-6)
    first = xp.floor(place)
    t, u = place - first, first + 1 - place
    values = xp.stack([u**3, 3 * t**3 - 6 * t**2 + 4, 3 * u**3 - 6 * u**2 + 4, t**3], axis=-1)
    return first.astype(int)[..., None] + np.arange(4), values / 6


def sample_sizes(strength: Any, logit: Any, xp: Any = np) -> Any:
    return xp.exp(xp.minimum(strength - RIDGE * logit, 30))


class Choices(NamedTuple):
    """The first candidate of each choice is the real word."""

    documents: Any
    """(choices,), in order."""
    splines: Any
    """(choices, B-splines, candidates): the gain as a function of logit update_weight."""
    adjacent: Any
    near: Any
    commonness: Any
    """(choices, candidates), as `word_terms` takes them."""
    positions: Any
    """(choices, 1)"""

    def word_terms(self) -> list[Any]:
        return word_terms(self.adjacent, self.near, self.commonness)

    def score(self, sample_size: Any, gain: Any, choice: Any, xp: Any = np) -> Any:
        return score(sample_size, gain, choice, self.word_terms(), self.positions, xp)

    def slopes(self, sample_size: Any, gain: Any) -> Any:
        """(..., choices, candidates, terms): the score's derivative in each of `choice`."""
        sharpness = sharpness_terms(own := self.word_terms(), self.positions)
        terms = *own, *(sample_size * gain * term for term in sharpness)
        return np.stack(np.broadcast_arrays(*terms), axis=-1)

    def gains(self, logits: Any, xp: Any = np) -> Any:
        """(choices, candidates), at one logit update_weight for each choice."""
        splines, values = spline_weights(logits, xp)
        nearest = self.splines[np.arange(len(splines))[:, None], splines]
        return (values[..., None].astype("f4" if xp is np else values.dtype) * nearest).sum(axis=1)

    def scores(self, pairs: Any, choice: Any, xp: Any = np) -> Any:
        """(choices, candidates), given each document's strength and logit update_weight."""
        own = pairs[self.documents]
        sizes = sample_sizes(own[:, :1], own[:, 1:], xp)
        return self.score(sizes, self.gains(own[:, 1], xp), choice, xp)

    def log_likelihood(self, pairs: Any, choice: Any) -> jax.Array:
        """(documents,)"""
        real = jax.nn.log_softmax(self.scores(pairs, choice, jnp))[:, 0]
        return jax.ops.segment_sum(real, self.documents, len(pairs), indices_are_sorted=True)

    def padded(self, documents: int) -> Choices:
        """With rows of no document, so that like texts share a compiled sampler."""
        spare = -len(self.documents) % 128
        rows = [np.concatenate([x, np.zeros((spare, *x.shape[1:]), x.dtype)]) for x in self]
        rows[0][len(self.documents) :] = documents
        return Choices(*rows)

    def part(self, rows: slice) -> Choices:
        return Choices(*(values[rows] for values in self))


class Candidates(NamedTuple):
    places: Indices
    """(choices,): where the text has a new word."""
    words: Indices
    """(choices, candidates)"""
    links: Any
    """(choices, candidates, DISTANCES): with the word that far back, or 0 if there is none."""
    choices: Choices


def draw_alternatives(frequency: Floats, used: Indices, number: int, generator: Any) -> Indices:
    """(used, number): for each of a document's distinct words in order, draws by frequency from
    all but those before it."""
    order = np.append(used, np.setdiff1d(np.flatnonzero(frequency), used, assume_unique=True))
    ends = frequency[order].cumsum()
    tickets = generator.uniform(
        np.append(0, ends)[: len(used), None], ends[-1], (len(used), number)
    )
    return order[ends[:-1].searchsorted(tickets, side="right")]


def candidates_of(
    lexis: Lexis, text: TextSample, alternatives: int, seed: int, progress: Progress = silent
) -> Candidates:
    places = np.flatnonzero(text.previous < 0)
    positions = text.positions[places]
    starts, columns, p, lifts = lexis.vectors
    cells = starts, columns, p.astype("f4"), lifts.astype("f4"), lexis.raised_cells
    shape = len(places), alternatives + 1
    words, links = np.empty(shape, np.intp), np.zeros((*shape, len(DISTANCES)), "f4")
    splines = np.empty((len(places), len(_SPLINE), shape[1]), "f4")

    def read(document: int, rows: slice) -> int:
        real, generator = text.words[places[rows]], np.random.default_rng([seed, document])
        words[rows] = np.c_[real, draw_alternatives(lexis.frequency, real, alternatives, generator)]
        gains = np.zeros((*words[rows].shape, len(LOGITS)), "f4")
        whole = text.words[text.starts[document] : text.starts[document + 1]]
        shown = positions[rows], words[rows], gains, links[rows]
        read_document(cells, len(lexis.null), lexis.background, whole, *shown)
        splines[rows] = _SPLINE.astype("f4") @ gains.mT
        return rows.stop

    bounds = places.searchsorted(text.starts).tolist()
    with local_workers() as threads:
        for done in threads.map(read, enumerate(slice(*ends) for ends in pairwise(bounds))):
            progress("Reading new words", done, len(places))
    adjacent, *others = np.moveaxis(links[..., :NEARBY] / lexis.typical_link, -1, 0)
    parts = adjacent, nearby(others), lexis.commonness()[words], positions[:, None]
    choices = Choices(text.documents[places], splines, *(part.astype("f4") for part in parts))
    return Candidates(places, words, links, choices)
