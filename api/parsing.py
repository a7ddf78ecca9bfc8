"""Garden paths: the probability of each reading after each word."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, Unpack, get_args

import numpy as np
import pandas as pd

from ._engines import ModelOptions, engine_for
from ._output import check_outputs, deliver, notice_words, shown_progress
from .analysis import contrasts, verdicts
from .data.atomic import PathLike
from .data.errors import LexpectError, notice
from .data.experiments import (
    VERB_POSITION,
    Experiment,
    critical_cells,
    marked_words,
    read_experiment,
)
from .data.shapes import Source, Stimuli, table_source
from .data.tables import Columns, TableSource
from .data.word_columns import describe_words
from .inference import token_columns
from .inference.engine import Engine
from .inference.passages import public_columns, read_passages
from .inference.reader import WordReader
from .models.ambiguities import Ambiguity

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

By = Literal["word", "sentence", "region", "contrast", "effect", "prediction"]


def parse(
    sentences: Source | None = None,
    *,
    file: TableSource | None = None,
    output: PathLike | None = None,
    by: By = "word",
    group: str | None = None,
    columns: Columns = None,
    plot: PathLike | None = None,
    html: PathLike | None = None,
    preset: str = "default",
    threshold: float = 5.0,
    prune: bool | None = None,
    inhibition: Mapping[str, float] | None = None,
    leak: float = 0.0,
    lexicon: PathLike | None = None,
    grammar: PathLike | None = None,
    norms: TableSource | None = None,
    ambiguities: Sequence[Ambiguity] = (),
    draws: int = 0,
    seed: int = 0,
) -> pd.DataFrame:
    """Posteriors of the MV/RR, NP/S and NP/Z readings, and surprisal in bits, after each word.

    Args:
        sentences: a sentence, several, a DataFrame, or the path of a table or SyntaxGym suite.
        file: the table, as on the command line.
        output: where to write the result too.
        by: what a row is. 'sentence' gives garden-path verdicts. 'region', 'contrast', 'effect'
            and 'prediction' need `item` and `condition` columns.
        group: with a `word` column, the columns that tell texts apart.
        columns: your names for columns, such as {"sentence": "Stimulus"}.
        plot, html: files for a plot of the ratios and for a page that steps through the words.
        preset: 'paper' uses the supports and pruning of Narayanan and Jurafsky (1998).
        threshold: the ratio that makes a garden path, and at which `prune` drops a reading.
        inhibition: by source ('syntactic', 'lexical', 'thematic'); 1 switches a source off.
        leak: the probability that a reading holds whatever its supports say.
        lexicon, grammar, norms: your own, in place of the bundled counts.
        ambiguities: further ambiguities to follow.
        draws: this many draws from the counts' posteriors give each ratio a 95% interval.
    """
    if by not in get_args(By):
        raise LexpectError(f"'by' is one of {', '.join(get_args(By))}.")
    source = table_source(sentences, file)
    check_outputs([source, lexicon, grammar, norms], [output], [plot], [html])
    wants_regions = by not in ("word", "sentence")
    experiment = read_experiment(source, group, columns, wants_regions)
    stimuli = experiment.stimuli
    for role in ("item", "condition") * wants_regions:
        stimuli.table.label(role)
    engine = engine_for(
        preset,
        threshold,
        prune,
        inhibition,
        leak,
        lexicon,
        grammar,
        norms,
        ambiguities,
        draws,
        seed,
    )
    values = unpruned = _read(engine, stimuli)
    if by != "word" or plot or html:
        unpruned = _read(engine.unpruned(), stimuli) if engine.settings.prune else values
        unpruned = unpruned | {verdicts.IS_CRITICAL: critical_cells(stimuli)}
    unknown = np.flatnonzero(values["unknown_tokens"])
    notice_words("not in the lexicon, classed by spelling", (stimuli.words[i] for i in unknown))
    result = _table(by, experiment, values, unpruned, engine)
    if plot is not None:
        from .analysis import figures, ratio_plots

        spans = _first_sentences(values, ratio_plots.MAX_SENTENCES, "plot")
        figure = ratio_plots.ratio_figure(stimuli.words, spans, values, unpruned, engine.settings)
        figures.save_figure(figure, plot)
    if html is not None:
        from .analysis import stepper

        spans = _first_sentences(values, stepper.MAX_SENTENCES, "page")
        stepper.write_stepper(html, engine, stimuli, spans, unpruned)
    return deliver(result, output)


def _read(engine: Engine, stimuli: Stimuli) -> token_columns.Columns:
    passages = [stimuli.words[start:end] for start, end in pairwise(stimuli.starts.tolist())]
    with shown_progress() as progress:
        return read_passages(engine, passages, marked_words(stimuli, VERB_POSITION), progress)


def _table(
    by: By,
    experiment: Experiment,
    values: token_columns.Columns,
    unpruned: token_columns.Columns,
    engine: Engine,
) -> pd.DataFrame:
    stimuli = experiment.stimuli
    if by == "word":
        shown = public_columns(engine, values) | describe_words(stimuli.words)
        return stimuli.result(shown, shown.pop("note"))
    if by == "sentence":
        return verdicts.sentence_table(stimuli, unpruned, engine.settings)
    regions = contrasts.region_table(stimuli, values, unpruned, engine.settings)
    if by == "region":
        return regions
    if by == "prediction":
        predictions = contrasts.prediction_table(regions, experiment.formulas)
        for number, holds in predictions.groupby("prediction")["holds"]:
            notice(f"Prediction {number} holds in {holds.sum()} of {len(holds)} items.")
        return predictions
    differences = contrasts.contrast_table(regions)
    return differences if by == "contrast" else contrasts.effect_table(differences)


def _first_sentences(values: token_columns.Columns, most: int, what: str) -> list[range]:
    spans = verdicts.sentence_spans(values)
    if not spans:
        raise LexpectError(f"There are no words for the {what}.")
    if len(spans) > most:
        notice(f"The {what} shows the first {most} of {len(spans):,} sentences.")
    return spans[:most]


class Reader:
    """Reads one word at a time, and gives the columns of `parse` for each.

    The options are those of `parse`. `verb_position` names the verb to follow, counting from 1.
    """

    def __init__(self, *, verb_position: int | None = None, **model: Unpack[ModelOptions]) -> None:
        if verb_position is not None and verb_position < 1:
            raise LexpectError("verb_position counts words from 1.")
        self._engine = engine_for(**model)
        self._named_word = None if verb_position is None else verb_position - 1
        self.reset()

    def reset(self) -> None:
        """Forget all that has been read."""
        self._reader = WordReader(self._engine, self._named_word)
        self._rows: list[dict[str, Any]] = []

    def read(self, word: str) -> dict[str, Any]:
        """The beliefs after one more word. A new sentence starts after a full stop."""
        if len(word.split()) != 1:
            raise LexpectError(f"Read one word at a time, not {word[:40]!r}.")
        values = public_columns(self._engine, self._reader.read(word.strip()))
        self._rows.append({"position": len(self._rows) + 1, "word": word, **values})
        return dict(self._rows[-1])

    def table(self) -> pd.DataFrame:
        """A row for each word read so far."""
        return pd.DataFrame(self._rows)

    def network(
        self, ambiguity: str = "MV/RR", source: str | None = None
    ) -> "DiscreteBayesianNetwork":
        """The pgmpy network after the last word, or that of one source of support."""
        return self._reader.network(ambiguity, source)

    def _repr_html_(self) -> str:
        return str(self.table()._repr_html_())


def network(
    sentence: str,
    *,
    output: PathLike | None = None,
    ambiguity: str = "MV/RR",
    source: str | None = None,
    verb_position: int | None = None,
    **model: Unpack[ModelOptions],
) -> "DiscreteBayesianNetwork":
    """The pgmpy network after the last word given, which need not end the sentence.

    Its posterior is the query for `Reading` given `Supported` = yes. `source` ('syntactic',
    'lexical' or 'thematic') gives that source's network alone. `output` is a .bif file, which
    pyAgrum and pgmpy open. The other options are those of `parse`.
    """
    from .models.networks import save_network

    check_outputs(model.values(), others=[output])
    reader = Reader(verb_position=verb_position, **model)
    for word in sentence.split():
        reader.read(word)
    declared = reader.network(ambiguity, source)
    if output is not None:
        save_network(declared, output)
    return declared
