"""The columns that every regression on words needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..spaces.space import bundled_vocabulary
from ..spaces.tokens import split_tokens
from ..spaces.vocabulary import Tokens, Vocabulary, number_distinct


def describe_words(
    words: Sequence[str], vocabulary: Vocabulary | None = None
) -> dict[str, NDArray[Any]]:
    """`lemma`, `log_frequency` (the lemma's Zipf value), `length` and `is_content`.

    Length leaves out punctuation. A compound has its own frequency, a phrase the mean of its
    content words', and bare punctuation no lemma and no frequency.
    """
    vocabulary = vocabulary or bundled_vocabulary()
    distinct, codes = number_distinct(words)
    found = list(map(vocabulary.look_up, distinct))
    entries = [entry for some in found for entry in some]
    is_content = np.array([entry.is_content for entry in entries], bool)
    phrases = Tokens(np.arange(len(entries)), is_content, np.cumsum([0, *map(len, found)]))
    zipf = vocabulary.zipf_of_counts(np.array([entry.frequency for entry in entries]))
    columns = {
        "lemma": np.array([" ".join(e.name for e in some) or None for some in found], object),
        "log_frequency": phrases.mean_over_heads(zipf),
        "length": np.array([sum(map(len, split_tokens(word))) for word in distinct], np.int64),
        "is_content": phrases.mean_over_heads(is_content) > 0,
    }
    return {name: values[codes] for name, values in columns.items()}
