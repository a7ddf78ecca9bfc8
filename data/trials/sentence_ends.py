"""Which words end a sentence, where readers pause to wrap it up."""

from typing import Any

import numpy as np

from ..arrays import Indices
from ..stimuli.sentence_tokens import ends_sentence, split_word, starts_sentence
from ..stimuli.shapes import Stimuli

_WORDS_BACK = 8


def sentence_final(stimuli: Stimuli, words: Indices) -> Any:
    """A passage's last word counts, but a target only with its full stop: more may follow."""
    passages = stimuli.passage_of(words)

    def is_final(word: int, first: int, end: int) -> bool:
        if word + 1 == end:
            return stimuli.shape != "target" or ends_sentence(split_word(stimuli.words[word]))
        *earlier, following = map(
            split_word, stimuli.words[max(first, word - _WORDS_BACK) : word + 2]
        )
        return starts_sentence(earlier, following)

    bounds = zip(words, stimuli.starts[passages], stimuli.starts[passages + 1], strict=True)
    return np.array([word >= 0 and is_final(word, first, end) for word, first, end in bounds])
