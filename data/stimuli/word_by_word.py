"""Stimuli whose cells of several words, such as regions, are taken apart."""

from dataclasses import replace

import numpy as np

from .shapes import Stimuli


def word_by_word(stimuli: Stimuli) -> Stimuli:
    """The same passages with an output row for each word of a cell, so that a sentence can end and
    a reading can turn inside one. Stimuli with no such cell are returned as they are."""
    if not any(" " in cell for cell in stimuli.words):
        return stimuli
    cells = [cell.split() or [""] for cell in stimuli.words]
    sizes = np.array([*map(len, cells), 1])  # the last is for rows without a word
    firsts = np.cumsum(sizes) - sizes
    repeats = sizes[stimuli.targets]
    old = np.repeat(np.arange(len(repeats)), repeats)
    within = np.arange(len(old)) - (np.cumsum(repeats) - repeats)[old]
    return replace(
        stimuli,
        words=[word for cell in cells for word in cell],
        starts=firsts[stimuli.starts],
        targets=np.where(stimuli.targets[old] < 0, -1, firsts[stimuli.targets[old]] + within),
        rows=stimuli.rows[old],
        notes=stimuli.notes[old],
        gaps=firsts[np.asarray(stimuli.gaps, np.intp)],
    )
