"""What `parse` makes of the words' columns: verdicts, regions and contrasts, the plot, the page."""

import pandas as pd

from ._output import shown_progress
from .analysis.garden_paths import contrasts
from .analysis.garden_paths.sentences import sentence_table
from .analysis.garden_paths.verdicts import Judge
from .data.errors import LexpectError, notice
from .data.files.atomic import PathLike
from .data.stimuli.experiments import Experiment
from .inference.reading.engine import Engine
from .inference.reading.token_columns import Columns


def views(
    by: str,
    experiment: Experiment,
    values: Columns,
    unpruned: Columns,
    engine: Engine,
    ambiguity: str | None,
    plot: PathLike | None,
    html: PathLike | None,
) -> pd.DataFrame | None:
    """Write the plot and the page, if asked to, and give the table unless it is by word."""
    judge = Judge(experiment.stimuli, unpruned, engine, ambiguity)
    table = None if by == "word" else _table(by, experiment, values, judge)
    if plot is not None:
        from .analysis.figures import save_figure
        from .analysis.garden_paths.ratio_plots import MAX_SENTENCES, ratio_figure

        spans = _first_sentences(judge, MAX_SENTENCES, "plot")
        about = {span: judge.at_hand(span) for span in spans}
        words = experiment.stimuli.words
        save_figure(ratio_figure(words, spans, values, unpruned, engine.settings, about), plot)
    if html is not None:
        from .analysis.pages import stepper

        spans = _first_sentences(judge, stepper.MAX_SENTENCES, "page")
        with shown_progress() as progress:
            stepper.write_stepper(html, judge, values, spans, progress)
    return table


def _table(by: str, experiment: Experiment, values: Columns, judge: Judge) -> pd.DataFrame:
    if by == "sentence":
        with shown_progress() as progress:
            return sentence_table(judge, values, progress)
    regions = contrasts.region_table(judge, values)
    if by == "region":
        return regions
    if by == "prediction":
        predictions = contrasts.prediction_table(regions, experiment.formulas)
        for number, holds in predictions.groupby("prediction")["holds"]:
            notice(f"Prediction {number} holds in {holds.sum()} of {len(holds)} items.")
        return predictions
    differences = contrasts.contrast_table(regions)
    return differences if by == "contrast" else contrasts.effect_table(differences)


def _first_sentences(judge: Judge, most: int, what: str) -> list[range]:
    if not judge.spans:
        raise LexpectError(f"There are no words for the {what}.")
    if len(judge.spans) > most:
        notice(f"The {what} shows the first {most} of {len(judge.spans):,} sentences.")
    return judge.spans[:most]
