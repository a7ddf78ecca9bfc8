"""ICE beside distinctiveness: word by word, or target by target."""

from collections.abc import Mapping
from textwrap import shorten
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ...data.errors import LexpectError
from ...data.stimuli.shapes import Stimuli
from ..figures import COLOURS, plot_style

Values = Mapping[str, NDArray[Any]]
_MOST_PASSAGES, _MOST_LABELS = 8, 40
_ALONE, _IN_CONTEXT = "no context (distinctiveness)", "in context (ICE)"


def ice_figure(stimuli: Stimuli, values: Values) -> Figure:
    """`values` are the output columns, for each of the stimuli's words."""
    if np.isnan(values["ice_bits"]).all():
        raise LexpectError("No word has a value, so there is nothing to plot.")
    with plot_style():
        if stimuli.shape in ("sentence", "word"):
            return _by_word(stimuli, values)
        targets = np.unique(stimuli.targets[stimuli.targets >= 0])
        if len(targets) > _MOST_LABELS:
            return _many_targets(values, targets)
        return _by_target(stimuli, values, targets)


def _by_word(stimuli: Stimuli, values: Values) -> Figure:
    passages = np.flatnonzero(np.diff(stimuli.starts))
    shown = passages[:_MOST_PASSAGES]
    width = np.clip(0.45 * np.diff(stimuli.starts)[shown].max(), 6.5, 13)
    figure = Figure((width, 0.6 + 2.1 * len(shown)))
    panels = figure.subplots(len(shown), sharey=True, squeeze=False)[:, 0]
    for axes, passage in zip(panels, shown, strict=True):
        words = np.arange(*stimuli.starts[passage : passage + 2])
        positions = np.arange(1, len(words) + 1)
        if len(words) <= _MOST_LABELS:
            _draw_words(axes, positions, values, words, "vertical")
            labels = [stimuli.words[word][:20] for word in words]
            axes.set_xticks(positions, labels, rotation=35, ha="right", rotation_mode="anchor")
            axes.set_xlim(0.5, len(words) + 0.5)
        else:
            axes.plot(positions, values["ice_bits"][words], lw=0.6, label=_IN_CONTEXT)
            axes.set_xlabel("position")
        axes.set_ylabel("bits")
    panels[0].set_ylim(0, 1.1 * max(axes.dataLim.ymax for axes in panels))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    if len(shown) < len(passages):
        figure.supxlabel(f"The first {len(shown)} of {len(passages):,} texts", size="medium")
    return figure


def _by_target(stimuli: Stimuli, values: Values, targets: NDArray[Any]) -> Figure:
    figure = Figure((8, 1.3 + 0.3 * len(targets)))
    axes, places = figure.subplots(), np.arange(len(targets))
    _draw_words(axes, places, values, targets, "horizontal")
    firsts = stimuli.starts[stimuli.passage_of(targets)]
    labels = [
        f"{_ending(stimuli.words[first:target])} → {stimuli.words[target][:20]}"
        for first, target in zip(firsts, targets, strict=True)
    ]
    axes.set_yticks(places, labels)
    axes.set(xlabel="bits", ylim=(len(targets) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def _ending(words: list[str]) -> str:
    return shorten(" ".join(words)[::-1], 36, placeholder=" …")[::-1]


def _many_targets(values: Values, targets: NDArray[Any]) -> Figure:
    figure = Figure((6, 4.2))
    axes = figure.subplots()
    alone, gain = (values[name][targets] for name in ("distinctiveness_bits", "context_gain_bits"))
    axes.axhline(0, color=COLOURS[-1], lw=0.8)
    axes.scatter(alone, gain, s=10, alpha=0.5, linewidths=0, rasterized=True)
    axes.set(xlabel="distinctiveness (bits)", ylabel="context gain (bits)")
    axes.set_title(f"{np.isfinite(gain).sum():,} targets in context", size="medium")
    return figure


def _draw_words(
    axes: Axes, places: NDArray[Any], values: Values, words: NDArray[Any], direction: str
) -> None:
    """Two dots a word, joined by its context gain."""
    alone, ice = values["distinctiveness_bits"][words], values["ice_bits"][words]
    order = 1 if direction == "vertical" else -1
    lines = axes.vlines if direction == "vertical" else axes.hlines
    lines(places, ice, alone, color="0.7", lw=1)
    axes.plot(*(places, alone)[::order], "o", color=COLOURS[-1], mfc="white", label=_ALONE)
    if "ice_bits_lower" in values:
        ends = values["ice_bits_lower"][words], values["ice_bits_upper"][words]
        lines(places, *ends, color=COLOURS[0], lw=5, alpha=0.35, label="95% interval")
    axes.plot(*(places, ice)[::order], "o", color=COLOURS[0], ms=4.5, label=_IN_CONTEXT)
