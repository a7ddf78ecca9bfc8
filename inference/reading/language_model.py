"""Each word's surprisal under a causal language model, through transformers."""

import math
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ...data.arrays import Floats
from ...data.errors import LexpectError
from ...data.files.atomic import PathLike
from ...data.progress import Progress, silent

Text = tuple[str, ...]
"""Words, which the model reads with one space between them."""
MAX_WINDOW = 2048
_BATCH_TOKENS = 512  # each has a logit for every word of the vocabulary
_REMEMBERED_WORDS = 100_000
_Trie = dict[str, tuple[float, "_Trie"]]
"""Each next word's bits, NaN if it was only context, and the words after it."""


class _Window(NamedTuple):
    text: int
    start: int
    """The place of its first token in the text."""
    tokens: list[int]
    unscored: int
    """How many of them are only context; at least one."""


def load_language_model(name: PathLike) -> LanguageModel:
    """By hub name or folder. It runs none of the model's own code, and unpickles nothing."""
    return _load(os.fspath(name))


@lru_cache(maxsize=1)
def _load(name: str) -> LanguageModel:
    try:
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer
        from transformers.utils import logging
    except ImportError as error:
        raise LexpectError(
            "--lm needs PyTorch and transformers: pip install 'lexpect[lm]'."
        ) from error
    logging.disable_progress_bar()
    try:
        model, loaded = AutoModelForCausalLM.from_pretrained(
            name,
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.float32,
            output_loading_info=True,
        )
        if loaded["missing_keys"]:  # transformers would fill them at random
            raise ValueError(f"it lacks the weights {min(loaded['missing_keys'])}.")
        return LanguageModel(model, AutoTokenizer.from_pretrained(name, trust_remote_code=False))
    except Exception as error:  # each library underneath has errors of its own
        cause = str(error).strip().partition("\n")[0][:200]
        raise LexpectError(
            f"Cannot use {name!r} as a language model: {cause}\nGive the folder or hub name of a "
            "causal model with safetensors weights, such as openai-community/gpt2."
        ) from error


class LanguageModel:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        import torch

        self._model, self._tokenizer = model.eval(), tokenizer
        self._known: _Trie = {}
        self._known_words = 0
        self._start = tokenizer.bos_token_id
        if self._start is None:
            self._start = tokenizer.eos_token_id
        self.window = min(getattr(model.config, "max_position_embeddings", MAX_WINDOW), MAX_WINDOW)
        first, second = (self._logits([[0, 1, last]], [0]) for last in (2, 3))
        if self._start is None or not torch.allclose(first[:2], second[:2], atol=1e-3):
            raise ValueError("it does not read from left to right, as GPT-2 does.")
        if not tokenizer.tokenize("a"):
            raise ValueError("its tokeniser's files are missing.")
        space = tokenizer.tokenize("a a")[-1][0]
        spaced = [i for token, i in tokenizer.get_vocab().items() if token.startswith(space)]
        self._has_space = torch.zeros(first.shape[-1])
        """1 for the tokens that begin with a space; for all, if the tokeniser marks none."""
        self._has_space[slice(None) if space == "a" else spaced] = 1

    def surprisals(
        self, texts: Sequence[Text], firsts: Sequence[int] = (), progress: Progress = silent
    ) -> list[Floats]:
        """Bits for each word of each text, or for those from its place in `firsts` on.

        The space before a word counts to the word before it, so that the probabilities of all
        next words sum to at most 1.
        """
        asked = list(zip(texts, firsts or [0] * len(texts), strict=True))
        found = {(text, first): self._recall(text)[first:] for text, first in asked}
        new = [question for question, bits in found.items() if np.isnan(bits).any()]
        for (text, first), bits in zip(new, self._score(new, progress), strict=True):
            found[text, first] = self._remember(text, bits)[first:]
        return [found[question] for question in asked]

    def _recall(self, text: Text) -> Floats:
        node, bits = self._known, np.empty(len(text))
        for place, word in enumerate(text):
            bits[place], node = node.get(word, (math.nan, {}))
        return bits

    def _remember(self, text: Text, bits: Floats) -> Floats:
        """Rounding differs from batch to batch, so words scored before keep their first values."""
        if self._known_words > _REMEMBERED_WORDS:
            self._known, self._known_words = {}, 0
        node = self._known
        for place, word in enumerate(text[:MAX_WINDOW]):
            self._known_words += word not in node
            known, later = node.get(word, (math.nan, {}))
            node[word] = bits[place] if math.isnan(known) else known, later
            bits[place], node = node[word]
        return bits

    def _score(self, asked: Sequence[tuple[Text, int]], progress: Progress) -> list[Floats]:
        encoded = [self._encode(text) for text, _ in asked]
        windows = [
            window
            for number, ((_, first), (tokens, word_of)) in enumerate(
                zip(asked, encoded, strict=True)
            )
            for window in self._windows(number, tokens, 1 + int(np.searchsorted(word_of, first)))
        ]
        logs = [np.full((2, len(tokens)), np.nan) for tokens, _ in encoded]
        done, total = 0, sum(len(window.tokens) for window in windows)
        for batch in _batches(windows):
            for window, values in zip(batch, self._log_probabilities(batch), strict=True):
                start, end = window.start + window.unscored, window.start + len(window.tokens)
                logs[window.text][:, start:end] = values
                done += len(window.tokens)
            progress("Language model, tokens", done, total)
        results = []
        for (text, _), (_, word_of), (own, space) in zip(asked, encoded, logs, strict=True):
            ends = np.searchsorted(word_of, np.arange(len(text)), "right")
            nats = np.bincount(word_of, own[1:], len(text)) + space[ends]
            results.append(np.maximum(-nats / math.log(2), 0))
        return results

    def _encode(self, text: Text) -> tuple[list[int], Any]:
        """The tokens, and the word that each but the starting one belongs to."""
        encoded = self._tokenizer(
            " ".join(text),
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        spaces = list(accumulate(len(word) + 1 for word in text))
        word_of = np.searchsorted(spaces, [end for _, end in encoded["offset_mapping"]], "right")
        return [self._start, *encoded["input_ids"]], word_of

    def _windows(self, text: int, tokens: list[int], first: int) -> Iterator[_Window]:
        """Those that score the tokens from `first` on. They start at fixed places, so no value
        depends on how the text goes on, and later ones have half a window of context."""
        half = self.window // 2
        for start in range(0, max(len(tokens) - half, 1), half):
            inside = tokens[start : start + 2 * half]
            if (unscored := max(first - start, half * (start > 0))) < len(inside):
                yield _Window(text, start, inside, unscored)

    def _logits(self, rows: Sequence[list[int]], firsts: Sequence[int]) -> Any:
        """After each row's tokens from its first on, one row after another: [place, token]."""
        import torch

        # Padding at the end cannot bear on earlier tokens, so it needs no mask.
        tokens = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True)
        is_wanted = torch.zeros_like(tokens, dtype=torch.bool)
        for wanted, row, first in zip(is_wanted, rows, firsts, strict=True):
            wanted[first : len(row)] = True
        # The last layer is a third of a small model's work, so it gets the wanted places alone.
        last_layer = self._model.get_output_embeddings()
        hook = last_layer.register_forward_pre_hook(lambda _, states: states[0][is_wanted][None])
        with hook, torch.inference_mode():
            mask = torch.ones_like(tokens)
            return self._model(tokens, attention_mask=mask, use_cache=False).logits[0]

    def _log_probabilities(self, batch: Sequence[_Window]) -> Iterator[Floats]:
        """For each window, [2, scored token]: of the token, given that it starts with a space if it
        does; and of a space after it."""
        logits = self._logits(
            [each.tokens for each in batch], [each.unscored - 1 for each in batch]
        )
        sizes = [len(each.tokens) - each.unscored + 1 for each in batch]
        for window, own_logits in zip(batch, logits.split(sizes), strict=True):
            logs, scored = own_logits.log_softmax(-1), window.tokens[window.unscored :]
            space = (logs.exp() @ self._has_space).log()
            own = logs[range(len(scored)), scored] - space[:-1] * self._has_space[scored]
            yield np.array([own.tolist(), space[1:].tolist()])


def _batches(windows: list[_Window]) -> Iterator[list[_Window]]:
    """Windows of like length go together, so that little time is spent on padding."""
    ordered = sorted(windows, key=lambda window: len(window.tokens), reverse=True)
    first = 0
    while first < len(ordered):
        size = max(_BATCH_TOKENS // len(ordered[first].tokens), 1)
        yield ordered[first : first + size]
        first += size
