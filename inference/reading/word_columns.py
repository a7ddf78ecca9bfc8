"""From tokens to the columns of words, and of cells that hold several words."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...data.arrays import Indices
from .engine import Engine
from .evidence import Evidence, gather
from .lm_support import LM_SURPRISAL, token_places
from .reanalysis import NEEDED, fitted_sources, reanalysis_columns
from .reanalysis_posterior import load_posterior
from .sentences import Parsed
from .token_columns import Columns, blank, probability_column, token_columns
from .tracking import Sentence

UNKNOWN = "unknown_words"
"""The column with the words that the lexicon lacks, each followed by a space."""
_RULED_OUT = 1e-10
_SUMMED = re.compile(
    r"(surprisal_bits|change_bits|tokens|unknown_words|starts_sentence)$|reanalysis"
)


def word_columns(
    engine: Engine, parsed: Parsed, corners: Sequence[str] = (), needed: Sequence[str] = ()
) -> Columns:
    """A word has its last token's beliefs and the sum of its tokens' surprisals.

    `needed` has for each word the reading that the experimenter says is needed there, or ''.
    """
    posterior = load_posterior(engine.settings.fit)
    corners = corners or fitted_sources(posterior)
    places = [] if engine.settings.lm is None else token_places(parsed)
    by_token = token_columns(engine, parsed.evidence or _filler(engine), places, corners)
    sizes = np.array([size for sentence in parsed.sizes for size in sentence], np.intp)
    lengths = np.array([len(sentence) for sentence in parsed.sizes], np.intp)
    first_word = np.repeat(np.cumsum(lengths) - lengths, lengths)
    ends = np.cumsum(sizes)
    last = np.where(ends > (ends - sizes)[first_word], ends - 1, -1)
    if (last < 0).any():  # such a word comes before its sentence's first token
        by_token = {name: np.concatenate([each, blank(1, each)]) for name, each in by_token.items()}
    columns = {name: values[last] for name, values in by_token.items()}
    is_first = first_word == np.arange(len(sizes))
    names = _split_columns(engine)
    bits = np.array([columns[f"{name}_bits"] for name in names])
    bits[np.isnan(bits)] = 0
    with np.errstate(invalid="ignore"):
        changes = bits - np.where(is_first, 0, np.roll(bits, 1, axis=1))
    columns |= {f"{name}_change_bits": each for name, each in zip(names, changes, strict=True)}
    word_of_token = np.repeat(np.arange(len(sizes)), sizes)
    surprisals = by_token["surprisal_bits"][: len(word_of_token)]
    typed, unknown = list(chain.from_iterable(parsed.typed)), np.full(len(sizes), "", object)
    for word in word_of_token[np.array(parsed.is_unknown, bool)].tolist():
        unknown[word] = f"{typed[word]} "
    columns |= {
        "surprisal_bits": np.bincount(word_of_token, surprisals, len(sizes)).astype(float),
        "tokens": sizes,
        UNKNOWN: unknown,
        "verb_tokens": np.bincount(word_of_token, parsed.verb_beliefs, len(sizes)),
        "starts_sentence": is_first,
        NEEDED: np.array(needed or [""] * len(sizes), object),
    }
    return columns | reanalysis_columns(columns, engine.settings, posterior)


def _split_columns(engine: Engine) -> list[str]:
    settings = engine.settings
    return [f"{each.key}_{part}" for each in settings.ambiguities for part in settings.parts]


def _filler(engine: Engine) -> list[Evidence]:
    """Input with no token at all still gets every column."""
    sentence = Sentence(engine)
    sentence.extend(["."])
    return [gather(sentence)]


def cell_columns(engine: Engine, by_word: Columns, sizes: Indices) -> Columns:
    """A cell of several words, such as a region, is like a word of several tokens."""
    if np.all(sizes == 1):
        return _annotated(engine, by_word)
    ends, columns = np.cumsum(sizes), {}
    for name, values in by_word.items():
        if _SUMMED.search(name):
            columns[name] = np.add.reduceat(values, ends - sizes, dtype=values.dtype)
        else:
            columns[name] = values[ends - 1]
    return _annotated(engine, columns)


def _annotated(engine: Engine, columns: Columns) -> Columns:
    """Empty the sums that have no meaning, and add the `note` that says why values are missing."""
    is_empty = columns["tokens"] == 0
    reasons = {
        "only quotation or region marks, which the parser passes over": is_empty,
        "no reading survives": np.isnan(columns["surprisal_bits"]),
        "not in the lexicon, so classed by its spelling": columns[UNKNOWN] != "",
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
    is_missing = {"surprisal_bits": is_empty} | {
        f"{name}_change_bits": np.isnan(columns[f"{name}_bits"]) for name in _split_columns(engine)
    }
    if LM_SURPRISAL in columns:
        is_missing[LM_SURPRISAL] = is_empty & (columns[LM_SURPRISAL] == 0)
    emptied = {name: np.where(rows, np.nan, columns[name]) for name, rows in is_missing.items()}
    return columns | emptied | {"note": notes[kind]}


def public_columns(engine: Engine, columns: Mapping[str, Any]) -> dict[str, Any]:
    """The columns for users, the main ones first."""
    ratios = [f"{ambiguity.key}_ratio" for ambiguity in engine.settings.ambiguities]
    hidden = ("_site", "_weights", "_corners", "tokens", "starts_sentence", NEEDED, UNKNOWN)
    first = ["p_mv", "p_rr", *ratios, "surprisal_bits", LM_SURPRISAL, "pruned", "p_reanalysis"]
    names = dict.fromkeys(name for name in (*first, "reanalysis_ms", *columns) if name in columns)
    return {name: columns[name] for name in names if not name.endswith(hidden)}
