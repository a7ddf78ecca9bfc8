"""The exact NumPyro models, bound to a user's text or trials."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..data import limits
from ..data.errors import LexpectError
from ..data.shapes import Indices, Stimuli
from ..data.text_sample import TextSample
from ..data.trials import Trials
from ..models.behaviour_model import Passages, behaviour_model
from ..models.ice import IceModel
from ..models.priors import Priors
from ..models.text_model import padded, text_model

BoundModel = Callable[..., None]
"""`model()` conditions on the observations, and `model(observed=False)` simulates them."""


def _check_size(vectors: int, dimensions: int) -> None:
    if 8 * vectors * dimensions > limits.TABLE_BYTES:
        raise LexpectError(
            f"The exact model would hold {vectors:,} vectors of {dimensions:,} context words. "
            "Give it fewer words, or lower `dimensions`."
        )


def bound_text_model(text: TextSample, priors: Priors) -> BoundModel:
    _check_size(len(text) * np.diff(text.starts).max(), len(text.prior))
    arrays, counts = padded(text)
    return lambda observed=True: text_model(arrays, counts if observed else None, priors)


def bound_behaviour_model(
    model: IceModel, stimuli: Stimuli, trials: Trials, priors: Priors
) -> BoundModel:
    passages = passages_of(model, stimuli, trials.gain_words) if trials.gain_words.size else None

    def bound(observed: bool = True) -> None:
        gain = None if passages is None else passages.gain
        response = trials.response if observed else None
        behaviour_model(trials.design, trials.structure, trials.scale, gain, response, priors)

    return bound


def passages_of(model: IceModel, stimuli: Stimuli, words: Indices) -> Passages:
    """The vectors that the gain of `words`, (cells, gains), depends on."""
    tokens = model.space.vocabulary.encode(stimuli.words)
    has_row = model.space.has_row(tokens.ids)
    _check_size(len(np.unique(tokens.ids)), len(model.prior))
    types, rows = np.unique(tokens.ids[has_row], return_inverse=True)
    p, row = model.distributions(types), np.zeros(len(has_row), int)
    row[has_row] = rows
    updates = tokens.is_content & has_row & p.any(axis=1)[row]
    before = np.cumsum([0, *updates])
    starts = before[tokens.starts[stimuli.starts]]
    places, most = np.diff(starts).max() + 1, np.diff(tokens.starts)[words].max()
    _check_size(len(starts) * places + words.size * most, len(model.prior))

    vectors = np.tile(model.prior, (len(starts) - 1, places, 1))
    read = row[updates]
    for number, (first, end) in enumerate(pairwise(starts)):
        vectors[number, : end - first] = p[read[first:end]]
    passage = np.searchsorted(stimuli.starts, words[:, 0], side="right") - 1
    ends = tokens.starts[words + 1, None]
    token = tokens.starts[words, None] + np.arange(most)
    is_own, token = token < ends, np.minimum(token, ends - 1)
    is_head = is_own & tokens.heads()[token]
    scored = p[row[token]] * (is_head / is_head.sum(axis=-1, keepdims=True))[..., None]
    return Passages(
        model.prior, vectors, scored, passage, before[token] - starts[passage, None, None]
    )
