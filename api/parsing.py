"""Garden paths: the probability of each reading after each word."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, get_args

import pandas as pd

from ._engines import engine_for, takes_settings
from ._output import check_outputs, deliver, notice_words, shown_progress
from ._parse_views import views
from ._word_table import word_table
from .data.errors import LexpectError
from .data.files.atomic import PathLike
from .data.files.tables import Columns, TableSource
from .data.stimuli.experiments import read_experiment
from .data.stimuli.marks import ITEM_LABEL, sentence_words, unmarked_words
from .data.stimuli.shapes import Source, Stimuli, table_source
from .data.stimuli.word_by_word import word_by_word
from .inference.reading import token_columns
from .inference.reading.batch_workers import Mapper, in_threads
from .inference.reading.engine import Engine
from .inference.reading.intended import named_ambiguity
from .inference.reading.passages import Script, joined, read_in_parts
from .inference.reading.reader import WordReader
from .inference.reading.word_columns import UNKNOWN, public_columns

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

By = Literal["word", "sentence", "region", "contrast", "effect", "prediction"]


@takes_settings
def parse(
    sentences: Source | None = None,
    *,
    file: TableSource | None = None,
    output: PathLike | None = None,
    by: By = "word",
    ambiguity: str | None = None,
    group: str | None = None,
    columns: Columns = None,
    allow_gaps: bool = False,
    plot: PathLike | None = None,
    html: PathLike | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Posteriors of the MV/RR, NP/S and NP/Z readings, and surprisal in bits, after each word.

    Args:
        sentences: a sentence, several, a DataFrame, or the path of a table or SyntaxGym suite.
        file: the table, as on the command line.
        output: where to write the result too.
        by: what a row is. 'sentence' gives garden-path verdicts. 'region', 'contrast', 'effect'
            and 'prediction' need `item` and `condition` columns.
        ambiguity: the one that verdicts, the plot and the page are about, such as 'NP/S'.
        group: with a `word` column, the columns that tell texts apart.
        columns: your names for columns, such as {"sentence": "Stimulus"}.
        allow_gaps: read a text although rows of its words are missing.
        plot, html: files for a plot of the ratios and for a page that steps through the words.
    """
    (table,) = parse_in_parts(dict(locals()), rows_a_part=sys.maxsize)
    return deliver(table, output)


def parse_in_parts(
    options: Mapping[str, Any], rows_a_part: int, mapper: Mapper = in_threads
) -> Iterable[pd.DataFrame]:
    """The result of `parse`, from its arguments by name, for writing each part as it is ready."""
    by, ambiguity, plot, html = (options[name] for name in ("by", "ambiguity", "plot", "html"))
    settings = options["settings"]
    if by not in get_args(By):
        raise LexpectError(f"'by' is one of {', '.join(get_args(By))}.")
    source = table_source(options["sentences"], options["file"])
    check_outputs([source, *settings.values()], [options["output"]], [plot], [html])
    wants_regions = by not in ("word", "sentence")
    experiment = read_experiment(
        source, options["group"], options["columns"], wants_regions, options["allow_gaps"]
    )
    stimuli = experiment.stimuli
    for role in ("item", "condition") * wants_regions:
        stimuli.table.label(role)
    engine = engine_for(**settings)
    named_ambiguity(ambiguity, engine.settings)
    parts: Iterable[token_columns.Columns] = _read(engine, stimuli, mapper)
    if by != "word" or plot or html:
        experiment = experiment._replace(stimuli=(words := word_by_word(stimuli)))
        values = unpruned = joined(_read(engine, words, mapper))
        if engine.settings.prune:
            with shown_progress() as progress:
                script = Script.of(words, engine.settings)
                unpruned = joined(read_in_parts(engine.unpruned(), script, progress, mapper))
        table = views(by, experiment, values, unpruned, engine, ambiguity, plot, html)
        if table is not None:
            return [table]
        parts = [values] if words is stimuli else parts
    return word_table(engine, stimuli, parts, rows_a_part)


def _read(engine: Engine, stimuli: Stimuli, mapper: Mapper) -> Iterator[token_columns.Columns]:
    unknown: dict[str, None] = {}
    with shown_progress() as progress:
        for part in read_in_parts(engine, Script.of(stimuli, engine.settings), progress, mapper):
            unknown |= dict.fromkeys("".join(part[UNKNOWN]).split())
            yield part
    notice_words("not in the lexicon, classed by spelling", unknown)


class Reader:
    """Reads one word at a time, and gives the columns of `parse` for each."""

    @takes_settings
    def __init__(self, *, verb_position: int | None = None, **settings: Any) -> None:
        """`verb_position` names the verb to follow, counting from 1."""
        if verb_position is not None and verb_position < 1:
            raise LexpectError("verb_position counts words from 1.")
        self._engine = engine_for(**settings)
        self._named_word = None if verb_position is None else verb_position - 1
        self.reset()

    def reset(self) -> None:
        """Forget all that has been read."""
        self._reader = WordReader(self._engine, self._named_word)
        self._rows: list[dict[str, Any]] = []

    def read(self, word: str) -> dict[str, Any]:
        """The beliefs after one more word. A new sentence starts after a full stop.

        As in `parse`, a region mark or an item's number gets no position and is not in `table`.
        """
        if len(word.split()) != 1:
            raise LexpectError(f"Read one word at a time, not {word[:40]!r}.")
        is_label = not self._rows and ITEM_LABEL.fullmatch(word.strip())
        words = [] if is_label else unmarked_words(word)
        for shown in words:
            values = public_columns(self._engine, self._reader.read(shown))
            self._rows.append({"position": len(self._rows) + 1, "word": shown, **values})
        if words:
            return dict(self._rows[-1])
        values = public_columns(self._engine, self._reader.pass_over())
        return {"position": None, "word": word, **values}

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


@takes_settings
def network(
    sentence: str,
    *,
    output: PathLike | None = None,
    ambiguity: str = "MV/RR",
    source: str | None = None,
    verb_position: int | None = None,
    **settings: Any,
) -> "DiscreteBayesianNetwork":
    """The pgmpy network after the last word given, which need not end the sentence.

    Its posterior is the query for `Reading` given `Supported` = yes. `source` ('syntactic',
    'lexical' or 'thematic') gives that source's network alone. `output` is a .bif file, which
    pyAgrum and pgmpy open.
    """
    from .models.networks.declaration import save_network

    check_outputs(settings.values(), others=[output])
    reader = Reader(verb_position=verb_position, **settings)
    for word in sentence_words(sentence):
        reader.read(word)
    declared = reader.network(ambiguity, source)
    if output is not None:
        save_network(declared, output)
    return declared
