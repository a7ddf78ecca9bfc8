"""The ratio of two readings after each word, against the threshold."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...inference.reading.token_columns import Columns, own_column
from ...models.networks.ambiguities import MV_RR, Ambiguity
from ...models.networks.settings import Settings
from ..figures import plot_style

MAX_SENTENCES = 12
_BOUND, _LINES_A_PANEL = 1e4, 4


def ratio_figure(
    words: Sequence[str],
    spans: Sequence[range],
    columns: Columns,
    unpruned: Columns,
    settings: Settings,
    about: Mapping[range, Ambiguity] | None = None,
) -> Figure:
    """Sentences that differ in a word or two share a panel, as in the paper's figures.

    Each is drawn for the ambiguity that it is `about`, or else for MV/RR.
    """
    panels: list[tuple[Ambiguity, list[range]]] = []
    for span in spans:
        ambiguity = (about or {}).get(span, MV_RR)
        with_room = (p for drawn, p in panels if drawn == ambiguity and len(p) < _LINES_A_PANEL)
        if panel := next((p for p in with_room if _are_alike(words, p[0], span)), None):
            panel.append(span)
        else:
            panels.append((ambiguity, [span]))
    with plot_style():
        # Words stand at even steps, so the two longest neighbours set the step.
        sizes = [np.array([len(_short(words[word])) for word in span]) for span in spans]
        letters = max(len(each) * (np.convolve(each, [0.5, 0.5]).max() + 1) for each in sizes)
        figure = Figure(figsize=(np.clip(0.075 * letters + 3.5, 7, 30), 3.4 * len(panels)))
        for axes, (ambiguity, panel) in zip(
            figure.subplots(len(panels), squeeze=False).flat, panels, strict=True
        ):
            _draw_panel(axes, words, panel, columns, unpruned, ambiguity, settings.threshold)
    return figure


def _short(word: str) -> str:
    return word if len(word) <= 16 else f"{word[:15]}…"


def _tick(value: float, _: float) -> str:
    beyond = "≥ " if np.isclose(value, _BOUND) else "≤ " if np.isclose(value, 1 / _BOUND) else ""
    return f"{beyond}{value:,g}"


def _are_alike(words: Sequence[str], one: range, other: range) -> bool:
    differences = sum(words[a] != words[b] for a, b in zip(one, other, strict=False))
    return len(one) == len(other) and differences <= min(2, len(one) // 2)


def _draw_panel(
    axes: Axes,
    words: Sequence[str],
    panel: Sequence[range],
    columns: Columns,
    unpruned: Columns,
    ambiguity: Ambiguity,
    threshold: float,
) -> None:
    places, name = np.arange(len(panel[0])), f"{ambiguity.key}_ratio"
    choices = [list(dict.fromkeys(_short(words[span[i]]) for span in panel)) for i in places]
    for span in panel:
        ratio = unpruned[name][span].clip(1 / _BOUND, _BOUND)
        label = " ".join(_short(words[span[i]]) for i in places if len(choices[i]) > 1)
        pruned = columns[own_column(ambiguity, "pruned")][span]
        last = int(np.argmax(pruned != "")) if any(pruned) else len(span) - 1
        (line,) = axes.plot(ratio[: last + 1], marker="o", label=f" {label}" * bool(label))
        colour = line.get_color()
        if f"{name}_low" in columns:
            bounds = (columns[name + end][span] for end in ("_low", "_high"))
            low, high = (bound.clip(1 / _BOUND, _BOUND) for bound in bounds)
            axes.fill_between(places, low, high, color=colour, alpha=0.18, linewidth=0)
        if any(pruned):
            axes.plot(places[last:], ratio[last:], ":", color=colour)
            text = f"{pruned[last]} pruned (dotted: if kept)"
            axes.plot(last, ratio[last], "X", color=colour, markersize=12, label=text)
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter(_tick)
    axes.minorticks_off()
    axes.axhline(1, color="0.8", linewidth=1, zorder=0)
    for bound, text in ((threshold, f"threshold {threshold:g}, either way"), (1 / threshold, "")):
        axes.axhline(bound, color="0.35", linestyle="--", linewidth=1, label=text)
    axes.set_xticks(places, ["\n".join(each) for each in choices])
    axes.set(xlim=(-0.4, len(places) - 0.4), ylabel=f"{ambiguity.label} ratio")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
