"""A table's stimuli as the model of reanalysis reads them, for fitting its parameters."""

import numpy as np

from ...data.arrays import Floats
from ...data.stimuli.shapes import Stimuli
from ...models.networks.reanalysis import INHIBITIONS
from .engine import Engine
from .passages import Script, read_words
from .reanalysis import Followed, followed_verbs


def stimulus_steps(
    engine: Engine, stimuli: Stimuli, at_corners: bool = False
) -> tuple[Followed, Floats]:
    """The steps, whose words are indices into `stimuli.words`, and the readings' weights at each:
    as `parse` has them, or at the corners of the inhibitions."""
    script = Script.of(stimuli, engine.settings)
    columns = read_words(engine, script, tuple(INHIBITIONS) if at_corners else ())
    followed = followed_verbs(columns, engine.settings.ambiguities)
    kind = "corners" if at_corners else "weights"
    weights = followed.of([columns[f"{each.key}_{kind}"] for each in engine.settings.ambiguities])
    cell_of_word = np.repeat(np.arange(len(script.cell_sizes)), script.cell_sizes)
    return followed._replace(words=cell_of_word[followed.words]), weights
