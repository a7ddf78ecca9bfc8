"""The ratio of two readings after each word, against the threshold."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..inference.token_columns import Columns, own_column
from ..models.ambiguities import Ambiguity
from ..models.settings import Settings
from .figures import plot_style
from .verdicts import main_verdict

MAX_SENTENCES = 12
_BOUND, _LINES_A_PANEL = 1e4, 4


def ratio_figure(
    words: Sequence[str],
    spans: Sequence[range],
    columns: Columns,
    unpruned: Columns,
    settings: Settings,
) -> Figure:
    """Sentences that differ in a word or two share a panel, as in the paper's figures."""
    panels: list[list[range]] = []
    for span in spans:
        alike = (p for p in panels if len(p) < _LINES_A_PANEL and _are_alike(words, p[0], span))
        if panel := next(alike, None):
            panel.append(span)
        else:
            panels.append([span])
    with plot_style():
        width = np.clip(0.75 * max(map(len, spans)) + 1, 7, 30)
        figure = Figure(figsize=(width, 3.4 * len(panels)))
        for axes, panel in zip(
            figure.subplots(len(panels), squeeze=False).flat, panels, strict=True
        ):
            verdicts = filter(None, (main_verdict(unpruned, span, settings) for span in panel))
            worst = max(verdicts, key=lambda each: each.behind_bits, default=None)
            ambiguity = (
                worst.ambiguity if worst and worst.behind_bits > 0 else settings.ambiguities[0]
            )
            _draw_panel(axes, words, panel, columns, ambiguity, settings.threshold)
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
    ambiguity: Ambiguity,
    threshold: float,
) -> None:
    places, marks = np.arange(len(panel[0])), 0
    choices = [list(dict.fromkeys(_short(words[span[i]]) for span in panel)) for i in places]
    for span in panel:
        ratio, low, high = (
            np.clip(columns[name][span], 1 / _BOUND, _BOUND) if name in columns else None
            for name in (f"{ambiguity.key}_ratio{end}" for end in ("", "_low", "_high"))
        )
        assert ratio is not None
        label = " ".join(_short(words[span[i]]) for i in places if len(choices[i]) > 1)
        pruned = columns[own_column(ambiguity, "pruned")][span]
        end = int(np.argmax(pruned != "")) + 1 if any(pruned) else len(span)
        (line,) = axes.plot(places[:end], ratio[:end], marker="o", label=f" {label}" * bool(label))
        if low is not None and high is not None:
            axes.fill_between(places, low, high, color=line.get_color(), alpha=0.18, linewidth=0)
        if any(pruned):
            point = (end - 1, ratio[end - 1])
            offset = (8, 11 * marks)  # upwards, since a line often ends just above the axis
            axes.annotate(
                f"{pruned[-1]} pruned",
                point,
                offset,
                textcoords="offset points",
                color=line.get_color(),
            )
            marks += 1
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter(_tick)
    axes.minorticks_off()
    axes.axhline(1, color="0.8", linewidth=1, zorder=0)
    axes.axhline(
        threshold, color="0.35", linestyle="--", linewidth=1, label=f"threshold {threshold:g}"
    )
    axes.set_xticks(places, ["\n".join(each) for each in choices])
    axes.set(xlim=(-0.4, len(places) - 0.4), ylabel=f"{ambiguity.label} ratio")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
