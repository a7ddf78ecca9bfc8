"""The language models that lexpect is measured beside. They need `pip install '.[benchmarks]'`.

Scores are kept in the user's cache folder, so each item is scored once.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from lexpect.data.files.atomic import atomic_path

from .timing import Row, time_python

GPT2 = "openai-community/gpt2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
START = "<|endoftext|>"
_BATCH, _SAVED_EVERY, _FORMAT = 32, 1024, 1


@cache
def _gpt2() -> Any:
    from minicons.scorer import IncrementalLMScorer

    return IncrementalLMScorer(GPT2, "cpu")


@cache
def _mpnet() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MPNET, device="cpu")


def _chunks(texts: Sequence[str], size: int) -> Iterator[list[str]]:
    """Texts of like length go together, so that little time is spent on padding."""
    ordered = sorted(texts, key=len)
    return (ordered[first : first + size] for first in range(0, len(ordered), size))


def _score_words(sentences: Sequence[str]) -> dict[str, list[float]]:
    scorer, scores = _gpt2(), {}
    for batch in _chunks(sentences, _BATCH):
        prepared = scorer.prepare_text([" ".join(each.split()) for each in batch])
        log_probabilities = scorer.compute_stats(prepared, base_two=True)
        for row, (sentence, bits) in enumerate(zip(batch, log_probabilities, strict=True)):
            tokens = prepared[0].tokens(row)[1 : len(bits) + 1]
            words = np.cumsum([token.startswith(scorer.bow_symbol) for token in tokens])
            scores[sentence] = (-np.bincount(words, bits)).tolist()
    return scores


def _score_pairs(pairs: Sequence[str]) -> dict[str, float]:
    sides = [pair.split("\t") for pair in pairs]
    texts = list({text for pair in sides for text in pair})
    embedded = _mpnet().encode(texts, batch_size=_BATCH, normalize_embeddings=True)
    vectors = dict(zip(texts, embedded, strict=True))
    return {
        f"{first}\t{second}": float(vectors[first] @ vectors[second]) for first, second in sides
    }


def _remembered(
    model: str, keys: Sequence[str], score: Callable[[Sequence[str]], dict[str, Any]], step: int
) -> list[Any]:
    path = user_cache_path("lexpect", ensure_exists=True) / f"{model.split('/')[1]}-{_FORMAT}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    for chunk in _chunks([key for key in dict.fromkeys(keys) if key not in known], step):
        known |= score(chunk)
        with atomic_path(path) as temporary:
            temporary.write_text(json.dumps(known))
    return [known[key] for key in keys]


def gpt2_surprisals(sentences: Sequence[str], start: str) -> list[list[float]]:
    """Bits for each word between spaces: the sum over its tokens.

    `start` is START, or '' as in minicons by default, which leaves the first token unscored.
    """
    return _remembered(GPT2, [start + each for each in sentences], _score_words, _SAVED_EVERY)


def mpnet_cosines(first: Sequence[str], second: Sequence[str]) -> list[float]:
    """The cosine of each pair of texts' embeddings."""
    pairs = [f"{one}\t{other}" for one, other in zip(first, second, strict=True)]
    return _remembered(MPNET, pairs, _score_pairs, len(pairs))


def _gpt2_work(sentences: Sequence[str]) -> Callable[[], object]:
    _score_words(sentences[:2])
    return lambda: _score_words(sentences)


def gpt2_speed(sentences: Sequence[str]) -> Row:
    """Words a second of batched minicons on every core, with the model already loaded."""
    words = sum(len(sentence.split()) for sentence in sentences)
    return Row("minicons GPT-2, batched", time_python(_gpt2_work, list(sentences)), words, "words")
