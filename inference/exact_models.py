"""The exact NumPyro models, bound to a user's text or trials."""

import math
from collections.abc import Callable

import numpy as np

from ..data import limits
from ..data.arrays import Indices
from ..data.errors import LexpectError
from ..data.shapes import Stimuli
from ..data.text_sample import TextSample
from ..data.trials import Trials
from ..models.behaviour_model import Contexts, behaviour_model
from ..models.ice import IceModel
from ..models.priors import Priors
from ..models.text_model import padded, text_model

BoundModel = Callable[..., None]
"""`model()` conditions on the observations, and `model(observed=False)` simulates them."""


def _check_size(vectors: int, dimensions: int) -> None:
    if 8 * vectors * dimensions > limits.TABLE_BYTES:
        raise LexpectError(
            f"The exact model would hold {vectors:,} vectors of {dimensions:,} context words. "
            "Give it fewer words, shorter passages or lower `dimensions`."
        )


def bound_text_model(text: TextSample, priors: Priors) -> BoundModel:
    _check_size(len(text) * np.diff(text.starts).max(), len(text.prior))
    arrays, counts = padded(text)
    return lambda observed=True: text_model(arrays, counts if observed else None, priors)


def bound_behaviour_model(
    model: IceModel, stimuli: Stimuli, trials: Trials, priors: Priors
) -> BoundModel:
    words = trials.gain_words
    gain = contexts_of(model, stimuli, words).gain if words.size else None

    def bound(observed: bool = True) -> None:
        response = trials.response if observed else None
        behaviour_model(trials.design, trials.structure, trials.scale, gain, response, priors)

    return bound


def contexts_of(model: IceModel, stimuli: Stimuli, words: Indices) -> Contexts:
    """The vectors that the gain of `words`, (cells, gains), depends on."""
    tokens, null = model.space.vocabulary.encode(stimuli.words), model.null_context
    types = np.unique(tokens.ids[model.space.has_row(tokens.ids)])
    vectors = dict(zip(types, model.vectors(types), strict=True))
    has_vector = np.isin(tokens.ids, [word for word in types if len(vectors[word].p)])
    updates = np.flatnonzero(tokens.is_content & has_vector)
    heads, openings = tokens.heads(), tokens.starts[stimuli.starts]

    def before(token: int) -> Indices:
        opening = openings[np.searchsorted(openings, token, side="right") - 1]
        return updates[slice(*np.searchsorted(updates, [opening, token]))][::-1]

    own = {
        word: [t for t in range(*tokens.starts[word : word + 2]) if heads[t]] for word in words.flat
    }
    scored_tokens = [token for word_tokens in own.values() for token in word_tokens]
    shape = (*words.shape, max(map(len, own.values())))
    ages = max(len(before(token)) for token in scored_tokens)
    width = max(len(vectors[word].p) for word in tokens.ids[scored_tokens])
    _check_size(math.prod(shape) * ages, width)

    scored, earlier = np.zeros((*shape, width)), np.ones((*shape, ages, width))
    for place, word in np.ndenumerate(words):
        for number, token in enumerate(own[word]):
            columns, p = vectors[tokens.ids[token]]
            scored[*place, number, : len(p)] = p / len(own[word])
            for age, other in enumerate(vectors[word] for word in tokens.ids[before(token)]):
                shares = np.bincount(other.columns, other.p, len(null))[columns]
                earlier[*place, number, age, : len(p)] = shares / null[columns]
    return Contexts(scored, earlier, model.settings.background)
