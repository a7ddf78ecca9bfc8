"""The table with a row for each sentence."""

from typing import Any

import numpy as np
import pandas as pd

from ...data.progress import Progress, silent
from ...inference.reading.token_columns import Columns
from .courses import NEITHER
from .totals import Totals
from .verdicts import Judge, Verdict

_TYPES = {
    "garden_path": "boolean",
    "ambiguity": object,
    "verb": object,
    "final_reading": object,
    "disambiguating_position": "Int64",
    "disambiguating_word": object,
    "times_behind": float,
    "disambiguating_surprisal_bits": float,
}
_LAST = ("intended_reading", "intended_from", "best_parse", "note")


def _summary(judge: Judge, verdict: Verdict) -> dict[str, Any]:
    stimuli, question = judge.stimuli, verdict.question
    span, asked, intention, _, _, case = question
    row: dict[str, Any] = {
        "text": " ".join(stimuli.words[span.start : span.stop]),
        "garden_path": verdict.is_garden_path,
        "ambiguity": question.ambiguity and question.ambiguity.label,
        "intended_reading": intention and intention.name,
        "intended_from": intention and intention.origin,
        "best_parse": verdict.best_parse,
        "note": verdict.note,
    }
    if case is None:
        return row
    course, word = case.course, case.word
    row["verb"] = course.verb_text
    if course.ending != NEITHER:
        row["final_reading"] = course.ambiguity.names[course.ending]
    if word is not None or asked:
        row["times_behind"] = 2**case.behind_bits
    if word is None:
        return row
    return row | {
        "disambiguating_position": word - stimuli.starts[stimuli.passage_of(word)] + 1,
        "disambiguating_word": stimuli.words[word],
        "disambiguating_surprisal_bits": judge.columns["surprisal_bits"][word],
    }


def sentence_table(judge: Judge, columns: Columns, progress: Progress = silent) -> pd.DataFrame:
    """A row for each sentence of each input row, or, in running text, for each sentence.

    `columns` are the word table's. Surprisal is summed without pruning, as verdicts are made.
    """
    stimuli, summaries = judge.stimuli, []
    totals = Totals(columns | {"surprisal_bits": judge.columns["surprisal_bits"]})
    for done, span in enumerate(judge.spans, 1):
        sums = zip(totals.names, totals.over(slice(span.start, span.stop)), strict=True)
        summaries.append(_summary(judge, judge.verdict(span)) | dict(sums))
        progress("Judging sentences", done, len(judge.spans))
    summaries.append({"note": "there is no word to read"})
    sentence = np.append(np.cumsum(columns["starts_sentence"] > 0) - 1, -1)[stimuli.targets]
    table, is_running = stimuli.table, stimuli.shape == "word"
    units = pd.DataFrame({"row": 0 if is_running else stimuli.rows, "sentence": sentence})
    kept = np.flatnonzero(~units.duplicated() & ~(is_running & (sentence < 0)))
    if is_running:
        by_sentence = table.frame.iloc[stimuli.rows[sentence >= 0]].groupby(sentence[sentence >= 0])
        table = table.only(by_sentence.nunique(dropna=False).max() <= 1)
    types = _TYPES | dict.fromkeys(totals.names, float) | dict.fromkeys(_LAST, object)
    results = pd.DataFrame([summaries[i] for i in sentence[kept]], columns=["text", *types])
    return table.with_results(dict(results.astype(types).items()), stimuli.rows[kept])
