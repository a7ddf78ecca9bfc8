"""For each sentence: is it a garden path, at which word, and how strong."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..data.arrays import Floats
from ..data.shapes import Stimuli
from ..inference.token_columns import Columns, probability_column
from ..models.ambiguities import Ambiguity
from ..models.settings import Settings

IS_CRITICAL = "is_critical"
"""An optional column beside the parser's: the user's own disambiguating words."""
_CERTAIN_BITS, _LEAST_VERB_BITS = 60.0, 1.0


class Verdict(NamedTuple):
    """How one ambiguity of a sentence ends. Words are indices into the columns."""

    ambiguity: Ambiguity
    reading: str
    """The reading that wins by the last word."""
    verb: int
    disambiguating: int | None
    """None if the winner led clearly from the verb on."""
    behind_bits: float
    """How far the winner trailed on the word before that one; negative if it led."""
    is_garden_path: bool


def sentence_spans(columns: Columns) -> list[range]:
    starts = np.flatnonzero(columns["starts_sentence"]).tolist()
    return list(map(range, starts, [*starts[1:], len(columns["tokens"])]))


def main_verdict(columns: Columns, span: range, settings: Settings) -> Verdict | None:
    """Of the sentence's ambiguities, the one that misled most. The columns must be unpruned."""
    return max(
        all_verdicts(columns, span, settings),
        key=lambda each: (each.is_garden_path, max(each.behind_bits, 0)),
        default=None,
    )


def all_verdicts(columns: Columns, span: range, settings: Settings) -> Iterator[Verdict]:
    last, clear = span[-1], math.log2(settings.threshold)
    for ambiguity in settings.ambiguities:
        sites = columns[f"{ambiguity.key}_site"][span.start : span.stop]
        final = [columns[probability_column(ambiguity, name)][last] for name in ambiguity.names[:2]]
        if not (sites[-1] >= 0 and max(final) > 0.5):
            continue
        winner, verb = int(final[1] > final[0]), span.start + int(np.argmax(sites == sites[-1]))
        bits = np.nan_to_num(columns[f"{ambiguity.key}_log2_ratio"][verb : last + 1])
        lead = np.clip(-bits if winner else bits, -_CERTAIN_BITS, _CERTAIN_BITS)
        # Going from sure to surer decides nothing.
        gains = np.where(lead[:-1] < clear, np.diff(np.minimum(lead, 2 * clear)), 0)
        before = _word_before_turn(gains, columns, slice(verb + 1, last + 1))
        if before is None:
            yield Verdict(ambiguity, ambiguity.names[winner], verb, None, -lead[0], False)
            continue
        # In 'knew that', no word has yet been given a place in the wrong frame.
        has_misled = (before > 0 or ambiguity.is_about_attachment) and -lead[before] >= clear
        yield Verdict(
            ambiguity, ambiguity.names[winner], verb, verb + before + 1, -lead[before], has_misled
        )


def _word_before_turn(gains: Floats, columns: Columns, later: slice) -> int | None:
    """The place before the deciding word, from what each word after the verb gains the winner."""
    if IS_CRITICAL in columns and columns[IS_CRITICAL][later].any():
        return int(columns[IS_CRITICAL][later].argmax())
    if not np.any(gains > 0):
        return None
    best = int(gains.argmax())
    # A second verb that could also be a participle, as in 'the baby played', leaves the wrong
    # reading a way out until later. But it is where the reader has to choose.
    by_verb = (gains * (columns["verb_tokens"][later] > 0))[: best + 1]
    return int(by_verb.argmax()) if by_verb.max() >= _LEAST_VERB_BITS else best


_TYPES = {
    "garden_path": "boolean",
    "ambiguity": object,
    "verb": object,
    "final_reading": object,
    "disambiguating_position": "Int64",
    "disambiguating_word": object,
    "times_behind": float,
    "disambiguating_surprisal_bits": float,
    "surprisal_bits": float,
    "note": object,
}


def _summary(stimuli: Stimuli, columns: Columns, span: range, settings: Settings) -> dict[str, Any]:
    verdict = main_verdict(columns, span, settings)
    has_tokens = columns["tokens"][span.start : span.stop] > 0
    row = {
        "text": " ".join(stimuli.words[span.start : span.stop]),
        "garden_path": bool(verdict and verdict.is_garden_path),
        "surprisal_bits": columns["surprisal_bits"][span.start : span.stop][has_tokens].sum(),
        "note": "no tracked verb ends in one of the named readings",
    }
    if verdict is None:
        return row
    row |= {
        "ambiguity": verdict.ambiguity.label,
        "verb": columns[f"{verdict.ambiguity.key}_verb"][verdict.verb],
        "final_reading": verdict.reading,
        "note": "this reading led from the verb on",
    }
    if (word := verdict.disambiguating) is None:
        return row
    passage_start = stimuli.starts[stimuli.passage_of(word)]
    return row | {
        "disambiguating_position": word - passage_start + 1,
        "disambiguating_word": stimuli.words[word],
        "times_behind": 2**verdict.behind_bits,
        "disambiguating_surprisal_bits": columns["surprisal_bits"][word],
        "note": "",
    }


def sentence_table(stimuli: Stimuli, columns: Columns, settings: Settings) -> pd.DataFrame:
    """A row for each sentence of each input row, or, in running text, for each sentence."""
    spans = sentence_spans(columns)
    summaries = [_summary(stimuli, columns, span, settings) for span in spans]
    summaries.append({"note": "there is no word to read"})
    sentence = np.append(np.cumsum(columns["starts_sentence"] > 0) - 1, -1)[stimuli.targets]
    table, is_running = stimuli.table, stimuli.shape == "word"
    units = pd.DataFrame({"row": 0 if is_running else stimuli.rows, "sentence": sentence})
    kept = np.flatnonzero(~units.duplicated() & ~(is_running & (sentence < 0)))
    if is_running:
        by_sentence = table.frame[sentence >= 0].groupby(sentence[sentence >= 0])
        table = table.only(by_sentence.nunique(dropna=False).max() <= 1)
    results = pd.DataFrame([summaries[i] for i in sentence[kept]], columns=["text", *_TYPES])
    return table.with_results(dict(results.astype(_TYPES).items()), stimuli.rows[kept])
