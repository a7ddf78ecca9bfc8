"""The exact NumPyro models of text, bound to a user's documents."""

import numpy as np

from ...data.spaces.count_sample import CountSample
from ...data.spaces.text_sample import TextSample
from ...models.count_model import count_model, padded
from ...models.priors import Priors
from ...models.text_model import text_model
from ...models.word_terms import Lexis
from ..mcmc.sampler import BoundModel, check_exact_size


def bound_word_model(lexis: Lexis, text: TextSample, priors: Priors) -> BoundModel:
    lengths = np.diff(text.starts)
    check_exact_size(len(text) * lengths.max(), len(lexis.frequency))
    words = np.full((lengths.max(), len(text)), lexis.frequency.argmax())
    words[text.positions, text.documents] = text.words
    return lambda observed=True: text_model(
        lexis, lengths, text.groups, words if observed else None, priors
    )


def bound_count_model(text: CountSample, priors: Priors) -> BoundModel:
    check_exact_size(len(text) * np.diff(text.starts).max(), len(text.prior))
    arrays, counts = padded(text)
    return lambda observed=True: count_model(arrays, counts if observed else None, priors)
