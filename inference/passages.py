"""Reading passages word by word, one at a time or in batches, by the same steps."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data import limits
from ..data.errors import LexpectError
from ..data.progress import Progress, silent
from ..data.sentence_tokens import ends_sentence, split_word
from ..data.workers import local_workers
from .engine import Engine
from .evidence import Evidence, gather
from .token_columns import Columns, probability_column, token_columns
from .tracking import Sentence

_BATCH_WORDS = 2000
_RULED_OUT = 1e-10
Tokens = tuple[str, ...]
"""One word's."""


def check_length(words: Sequence[Tokens]) -> None:
    if len(words) > limits.SENTENCE_WORDS or sum(map(len, words)) > 2 * limits.SENTENCE_WORDS:
        opening = " ".join("".join(word) for word in words[:6])[:60]
        raise LexpectError(
            f"The sentence that begins {opening!r} is over the limit of {limits.SENTENCE_WORDS} "
            "words. End sentences with . ! or ?, or give each a row or a --group."
        )


def starts_sentence(earlier: Sequence[Tokens], word: Tokens) -> bool:
    """Closing marks after a full stop still belong to its sentence."""
    last = next((tokens for tokens in reversed(earlier) if tokens), ())
    return ends_sentence(last) and any(token.strip(".!?)]") for token in word)


class ReadSentence:
    """A sentence's words and what the parser made of them."""

    def __init__(self, engine: Engine, named_word: int | None = None) -> None:
        self.words: list[Tokens] = []
        self.parse = Sentence(engine)
        self._named_word = named_word

    def extend(self, words: Sequence[Tokens]) -> None:
        self.words += words
        tokens = [token for word in words for token in word]
        named = None
        if self._named_word is not None:
            named = sum(map(len, self.words[: self._named_word]))
            inside = self.words[self._named_word] if self._named_word < len(self.words) else ()
            named += next((i for i, token in enumerate(inside) if token[0].isalnum()), 0)
        if tokens:
            self.parse.extend(tokens, named)


class Parsed(NamedTuple):
    """What is kept of some sentences once their charts are gone."""

    evidence: list[Evidence]
    sizes: list[list[int]]
    """For each sentence, how many tokens each word has."""
    is_unknown: list[bool]
    is_verb: list[bool]
    """For each token, given those before it. Auxiliaries are not counted."""

    @classmethod
    def of(cls, sentences: Iterable[ReadSentence]) -> "Parsed":
        parsed = cls([], [], [], [])
        for sentence in sentences:
            parse = sentence.parse
            parsed.sizes.append([len(word) for word in sentence.words])
            if parse.tokens:
                parsed.evidence.append(gather(parse))
                pairs = zip(parse.tokens, parse.entries, strict=True)
                parsed.is_unknown.extend(not e.is_known and t[0].isalpha() for t, e in pairs)
                parsed.is_verb.extend(parse.verb_belief(slice(None)) > 0.5)
        return parsed


def word_columns(engine: Engine, parsed: Parsed) -> Columns:
    """A word has its last token's beliefs and the sum of its tokens' surprisals."""
    by_token = token_columns(engine, parsed.evidence or _filler(engine))
    sizes = np.array([size for sentence in parsed.sizes for size in sentence], np.intp)
    lengths = np.array([len(sentence) for sentence in parsed.sizes], np.intp)
    first_word = np.repeat(np.cumsum(lengths) - lengths, lengths)
    ends = np.cumsum(sizes)
    last = np.where(ends > (ends - sizes)[first_word], ends - 1, -1)
    columns = {
        name: np.append(values, "" if values.dtype == object else np.nan)[last]
        for name, values in by_token.items()
    }
    word_of_token = np.repeat(np.arange(len(sizes)), sizes)
    surprisals = by_token["surprisal_bits"][: len(word_of_token)]
    return columns | {
        "surprisal_bits": np.bincount(word_of_token, surprisals, len(sizes)).astype(float),
        "tokens": sizes,
        "unknown_tokens": np.bincount(word_of_token, parsed.is_unknown, len(sizes)),
        "verb_tokens": np.bincount(word_of_token, parsed.is_verb, len(sizes)),
        "starts_sentence": first_word == np.arange(len(sizes)),
    }


def _filler(engine: Engine) -> list[Evidence]:
    """Input with no token at all still gets every column."""
    sentence = Sentence(engine)
    sentence.extend(["."])
    return [gather(sentence)]


def annotated(engine: Engine, columns: Columns) -> Columns:
    """Add the `note` that says why values are missing."""
    is_empty = columns["tokens"] == 0
    reasons = {
        "only quotation or region marks, which the parser passes over": is_empty,
        "no reading survives": np.isnan(columns["surprisal_bits"]),
        "not in the lexicon, so classed by its spelling": columns["unknown_tokens"] > 0,
    }
    for ambiguity in engine.settings.ambiguities:
        is_undefined = np.isnan(columns[f"{ambiguity.key}_ratio"])
        has_verb = columns[f"{ambiguity.key}_verb"] != ""
        reasons[f"no {ambiguity.label} verb yet"] = is_undefined & ~has_verb
        either = sum(columns[probability_column(ambiguity, name)] for name in ambiguity.names[:2])
        is_ruled_out = is_undefined | (either < _RULED_OUT)
        reasons[f"neither {ambiguity.label} reading is possible"] = is_ruled_out & has_verb
    flags, texts = np.array(list(reasons.values())), np.array(list(reasons))
    codes = np.exp2(np.arange(len(flags))) @ flags
    _, examples, kind = np.unique(codes, return_index=True, return_inverse=True)
    notes = np.array(["; ".join(texts[flags[:, word]]) for word in examples], object)
    surprisal = np.where(is_empty, np.nan, columns["surprisal_bits"])
    return columns | {"surprisal_bits": surprisal, "note": notes[kind]}


def public_columns(engine: Engine, columns: Mapping[str, Any]) -> dict[str, Any]:
    """The columns for users, the main ones first."""
    ratios = [f"{ambiguity.key}_ratio" for ambiguity in engine.settings.ambiguities]
    hidden = ("_site", "tokens", "starts_sentence")
    names = dict.fromkeys(["p_mv", "p_rr", *ratios, "surprisal_bits", "pruned", *columns])
    return {name: columns[name] for name in names if not name.endswith(hidden)}


class _Job(NamedTuple):
    words: list[Tokens]
    named_word: int | None


def read_passages(
    engine: Engine,
    passages: Sequence[Sequence[str]],
    named_words: Sequence[int | None],
    progress: Progress = silent,
) -> Columns:
    """Columns with a value for each cell of each passage. Each sentence starts afresh.

    A cell of several words, such as a region, is like a word of several tokens.
    """
    batches: list[list[_Job]] = [[]]
    cell_sizes: list[int] = []
    total = 0
    for passage, named in zip(passages, named_words, strict=True):
        cells = [cell.split() or [""] for cell in passage]
        cell_sizes += map(len, cells)
        for job in _sentences([word for cell in cells for word in cell], named):
            if total >= _BATCH_WORDS * len(batches):
                batches.append([])
            batches[-1].append(job)
            total += len(job.words)
    results: list[Columns] = []
    for parsed in _parse_in_threads(engine, batches):
        results.append(word_columns(engine, parsed))
        progress("Parsing words", sum(len(result["tokens"]) for result in results), total)
    ends = np.cumsum(cell_sizes, dtype=np.intp)
    starts = ends - np.array(cell_sizes, np.intp)
    columns = {}
    for name in results[0]:
        values = np.concatenate([result[name] for result in results])
        is_summed = name.endswith(("surprisal_bits", "tokens", "starts_sentence"))
        columns[name] = (
            np.add.reduceat(values, starts, dtype=values.dtype) if is_summed else values[ends - 1]
        )
    return annotated(engine, columns)


def _sentences(words: list[str], named: int | None) -> list[_Job]:
    jobs: list[_Job] = []
    for place, word in enumerate(map(split_word, words)):
        if not jobs or starts_sentence(jobs[-1].words, word):
            jobs.append(_Job([], None))
        if place == named:
            jobs[-1] = _Job(jobs[-1].words, len(jobs[-1].words))
        jobs[-1].words.append(word)
    for job in jobs:
        check_length(job.words)
    return jobs


def _parse_in_threads(engine: Engine, batches: list[list[_Job]]) -> Iterator[Parsed]:
    def read(job: _Job) -> ReadSentence:
        sentence = ReadSentence(engine, job.named_word)
        sentence.extend(job.words)
        return sentence

    # The parser releases the GIL but the steps around it do not, so more threads gain nothing.
    with local_workers(min(os.cpu_count() or 1, 4)) as workers:
        yield from workers.map(Parsed.of, ((map(read, batch),) for batch in batches))
