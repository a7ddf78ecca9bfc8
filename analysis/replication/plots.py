"""Means with their intervals, a panel for each of the settings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..figures import plot_style
from .findings import SETTINGS

_DODGE, _UPRIGHT_LETTERS = 0.12, 36


def interval_figure(
    table: pd.DataFrame,
    x: str,
    y_label: str,
    series: str | None = None,
    published: Mapping[str, float] | None = None,
    marks: Mapping[str, float] | None = None,
    from_zero: bool = True,
) -> Figure:
    """`table` has the columns settings, value, low and high.

    `published` gives the paper's values by the labels of `x`. Numbers in `x` go on a log scale,
    on which `marks` puts a line for each of the settings.
    """
    panels = list(table.groupby("settings", sort=False))
    with plot_style():
        figure = Figure(figsize=(4.8 * len(panels), 3.8))
        row = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, (settings, rows) in zip(row, panels, strict=True):
            is_scale = pd.api.types.is_numeric_dtype(rows[x])
            if is_scale:
                _draw_curves(axes, rows, x, series)
            else:
                _draw_points(axes, rows, x, series, (settings == "paper" and published) or {})
            if marks:
                axes.axvline(marks[settings], color="0.35", ls=":", label="the setting used")
            if from_zero:
                axes.axhline(0, color="0.6", linewidth=1, zorder=0)
            axes.set(title=SETTINGS[settings], xlabel=x.replace("_", " "))
        row[0].set_ylabel(y_label)
        handles, labels = row[0].get_legend_handles_labels()
        if len(labels) > 1:
            figure.legend(handles, labels, loc="outside lower center", ncols=4)
    return figure


def _series(rows: pd.DataFrame, series: str | None) -> list[tuple[str, pd.DataFrame]]:
    return [("ours", rows)] if series is None else list(rows.groupby(series, sort=False))


def _draw_curves(axes: Axes, rows: pd.DataFrame, x: str, series: str | None) -> None:
    for label, points in _series(rows, series):
        (line,) = axes.plot(points[x], points["value"], marker="o", markersize=4, label=label)
        band = points[x], points["low"], points["high"]
        axes.fill_between(*band, color=line.get_color(), alpha=0.18, linewidth=0)
    if rows[x].min() > 0:
        axes.set_xscale("log")
    else:
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}")


def _draw_points(
    axes: Axes, rows: pd.DataFrame, x: str, series: str | None, published: Mapping[str, float]
) -> None:
    places = {label: place for place, label in enumerate(rows[x].unique())}
    groups = _series(rows, series)
    for number, (label, points) in enumerate(groups):
        at = points[x].map(places) + _DODGE * (number - (len(groups) - 1) / 2)
        errors = np.abs(points[["low", "high"]].T - points["value"])
        axes.errorbar(at, points["value"], errors, fmt="o", capsize=3, label=label)
    if known := [label for label in places if label in published]:
        at = [places[label] + _DODGE * (len(groups) + 1) / 2 for label in known]
        axes.plot(at, [published[label] for label in known], "kx", label="published")
    axes.set_xticks(list(places.values()), [label[:24] for label in places])
    for text in axes.get_xticklabels() * (sum(map(len, places)) > _UPRIGHT_LETTERS):
        text.set(rotation=25, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, len(places) - 0.5)
