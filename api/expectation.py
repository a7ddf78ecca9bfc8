"""`ice`: how far each word is from what its context led a reader to expect."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ._fit_inputs import is_space_of, space_of
from ._output import check_outputs, deliver, notice_words, shown_progress
from .data.errors import LexpectError, notice
from .data.files.atomic import PathLike
from .data.files.tables import Columns, TableSource
from .data.spaces.space import NO_CONTEXT, SpaceSource, load_space
from .data.stimuli.shapes import Source, read_stimuli
from .data.stimuli.word_columns import describe_words
from .models.ice import ice_model, missing_notes
from .models.ice.columns import ice_columns

if TYPE_CHECKING:
    from .inference.results.fits import FitSource


def ice(
    text: Source | None = None,
    *,
    file: TableSource | None = None,
    group: str | None = None,
    columns: Columns = None,
    allow_gaps: bool = False,
    space: SpaceSource = None,
    preset: str = "default",
    prior_weight: float | None = None,
    sample_size: float | None = None,
    dimensions: int | None = None,
    fit: "FitSource | None" = None,
    plot: PathLike | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """McDonald & Brew's ICE, in bits, for sentences, running text or primes and targets.

    `ice_bits` is the relative entropy of a word's contexts of use from the expectation that the
    words before it built; lower means easier. `distinctiveness_bits` is the same with no context,
    and `context_gain_bits` is the difference. With `fit`, the update weight is that fit's
    posterior, and the values are medians with 95% credible intervals.
    """
    check_outputs([text, file, space, fit], [output], [plot])
    stimuli = read_stimuli(text, file, group, columns, allow_gaps)
    draws = None
    if fit is not None:
        if (prior_weight, sample_size, dimensions) != (None, None, None):
            raise LexpectError("A fit sets --prior-weight, --sample-size and --dimensions itself.")
        draws, fitted = _read_fit(fit, preset)
        preset, dimensions = fitted["preset"], fitted["dimensions"]
        space = space_of(fit, fitted, None) if space is None else load_space(space)
        if space is not None and not is_space_of(fitted, space):
            notice("That fit was made with another space, and its weight may not suit this one.")
    model = ice_model(space, preset, prior_weight, sample_size, dimensions)
    wanted = np.zeros(len(stimuli.words), bool)
    wanted[stimuli.targets[stimuli.targets >= 0]] = True
    with shown_progress() as progress:
        values = ice_columns(model, stimuli.words, stimuli.starts, wanted, draws, progress)
    described = describe_words(stimuli.words, model.space.vocabulary)
    notes = missing_notes(model, stimuli.words, values["ice_bits"])
    # An unknown prime leaves the expectation as it was, which a user should hear about too.
    lacking = (notes != "") & (wanted | (notes != NO_CONTEXT)) & (described["length"] > 0)
    notice_words("without a vector", (stimuli.words[word] for word in np.flatnonzero(lacking)))
    if plot is not None:
        from .analysis.figures import save_figure
        from .analysis.semantics.ice_plots import ice_figure

        save_figure(ice_figure(stimuli, values), plot)
    return deliver(stimuli.result(values | described, notes), output)


def _read_fit(fit: "FitSource", preset: str) -> tuple[Any, dict[str, Any]]:
    from .inference.results.fits import read_update_weights

    draws, fitted = read_update_weights(fit)
    if preset not in ("default", fitted["preset"]):
        raise LexpectError(f"That fit was made with --preset {fitted['preset']}, not {preset}.")
    if fitted["caveat"]:
        notice(fitted["caveat"])
    return draws, fitted
