"""The columns that every regression on words needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .space import bundled_vocabulary
from .tokens import split_tokens
from .vocabulary import Vocabulary, number_distinct


def describe_words(
    words: Sequence[str], vocabulary: Vocabulary | None = None
) -> dict[str, NDArray[Any]]:
    """`lemma`, `log_frequency` (the lemma's Zipf value), `length` and `is_content`.

    Length leaves out punctuation. A word of several tokens gets the mean frequency of its
    content tokens, and bare punctuation gets no lemma and no frequency.
    """
    vocabulary = vocabulary or bundled_vocabulary()
    distinct, codes = number_distinct(words)
    tokens = vocabulary.encode(distinct)
    columns = {
        "lemma": np.array([" ".join(vocabulary.lemmas(w)) or None for w in distinct], object),
        "log_frequency": tokens.mean_over_heads(vocabulary.zipf(tokens.ids)),
        "length": np.array([sum(map(len, split_tokens(word))) for word in distinct], np.int64),
        "is_content": tokens.mean_over_heads(tokens.is_content) > 0,
    }
    return {name: values[codes] for name, values in columns.items()}
