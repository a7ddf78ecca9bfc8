"""A word's neighbourhood, flattened to two dimensions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ...data.errors import LexpectError
from ...models.similarity.vectors import WordVectors
from ..figures import COLOURS, plot_style

MOST_WORDS = 150


def neighbourhood_figure(vectors: WordVectors, found: dict[str, list[str]]) -> Figure:
    """`found` has each word's neighbours."""
    centres = [word for word in found if found[word]]
    around = dict(zip(centres, range(len(centres)), strict=True))
    for number, centre in enumerate(centres):
        around |= {word: number for word in found[centre] if word not in around}
    if not 0 < len(around) <= MOST_WORDS:
        raise LexpectError(f"A map holds 2 to {MOST_WORDS} words, and this has {len(around):,}.")
    words, groups = list(around), np.array(list(around.values()))
    return map_figure(words, vectors.of_words(words), groups, len(centres))


def map_figure(
    words: Sequence[str], vectors: NDArray[Any], around: NDArray[np.intp], centres: int
) -> Figure:
    """Classical scaling of unit vectors. The first `centres` words are those asked about, and
    word i was found around word around[i]."""
    places = np.zeros((len(words), 2))
    axes_of_words, spread, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    places[:, : len(spread)] = (axes_of_words * spread)[:, :2]
    share = np.sum(spread[:2] ** 2) / max(np.sum(spread**2), 1e-300)
    colours = [COLOURS[centre % len(COLOURS)] for centre in around]
    with plot_style():
        figure = Figure((8, 6.5))
        axes = figure.subplots()
        sizes = np.where(np.arange(len(words)) < centres, 70, 16)
        axes.scatter(places[:, 0], places[:, 1], sizes, colours)
        axes.set(xticks=[], yticks=[], xmargin=0.15, ymargin=0.1)
        axes.spines[:].set_visible(False)
        axes.set_xlabel(f"Two dimensions hold {share:.0%} of the variance among these words")
        figure.draw_without_rendering()
        dots = axes.transData.transform(places)
        taken = [(x - 3, y - 3, x + 3, y + 3) for x, y in dots]
        for number, (word, place, dot) in enumerate(zip(words, places, dots, strict=True)):
            size, weight = (12, "bold") if number < centres else (9, "normal")
            label = axes.text(0, 0, word[:30], size=size, weight=weight)
            box = _free_box(dot, np.array(label.get_window_extent().size), np.array(taken))
            taken.append(box)
            label.set(position=axes.transData.inverted().transform(box[:2]), va="bottom")
            nearest = np.clip(dot, box[:2], box[2:])
            if np.hypot(*(nearest - dot)) > 9:
                line = np.array([place, axes.transData.inverted().transform(nearest)])
                axes.plot(*line.T, color="0.75", lw=0.6, zorder=0, scalex=False, scaley=False)
        figure.set_layout_engine("none")
    return figure


def _free_box(dot: NDArray[Any], size: NDArray[Any], taken: NDArray[Any]) -> tuple[Any, ...]:
    """The corners of the nearest place for a label that covers nothing else, in pixels."""
    for gap in range(5, 200, 6):
        for angle in np.radians([0, 180, 90, 270, 45, 135, 315, 225]):
            heading = np.array([np.cos(angle), np.sin(angle)])
            low = dot + heading * gap + (np.round(heading) - 1) * size / 2
            if not np.all((low < taken[:, 2:]) & (low + size > taken[:, :2]), axis=1).any():
                return (*low, *(low + size))
    return (*dot, *(dot + size))
