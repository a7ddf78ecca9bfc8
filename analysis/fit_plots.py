"""The figures of a fit's report. Call them inside `plot_style`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray
from scipy.special import expit
from scipy.stats import binom, rankdata

from ..inference.diagnostics import INTERVAL, scalars, unconstrained, unit_intervals
from .figures import COLOURS

BLUE, ORANGE, GREY = COLOURS[0], COLOURS[1], "#b8bec7"
Draws = dict[str, NDArray[Any]]
_TRACE_POINTS = 1000


def _panels(count: int, columns: int = 3, height: float = 2.3) -> tuple[Figure, list[Any]]:
    rows = -(-count // columns)
    figure = Figure(figsize=(9, height * rows))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _label_in_own_units(axis: Any, name: str) -> None:
    """For an axis that shows `unconstrained` values: round numbers in the parameter's units."""
    half = unconstrained(name, np.array(0.5))
    axis.set_major_locator(MaxNLocator(4))
    if half == 0.5:
        return
    back = expit if half == 0 else np.exp
    low, high = axis.get_view_interval()
    digits = 1 if high - low > 2.5 else 2 if high - low > 0.4 else 3

    def rounded(value: float) -> float:
        is_near_one = back is expit and value > 0.5
        return 1 - rounded(1 - value) if is_near_one else float(f"{value:.{digits}g}")

    with np.errstate(over="ignore"):
        values = back(np.linspace(low, high, 9 if digits < 3 else 7)[1::2])
    ticks = unconstrained(name, np.unique(list(map(rounded, values))))
    axis.set_ticks(ticks[(low <= ticks) & (ticks <= high)])
    axis.set_major_formatter(FuncFormatter(lambda x, _: f"{back(x):.6g}"))


def _title(name: str) -> str:
    return name if len(name) <= 34 else f"{name[:16]}…{name[-17:]}"


def prior_posterior_plot(fit: xr.DataTree, names: Sequence[str], marks: dict[str, float]) -> Figure:
    """Both are scaled to the same height, so that a narrow posterior does not flatten the prior."""
    prior, posterior = dict(scalars(fit["prior"])), dict(scalars(fit["posterior"]))
    figure, panels = _panels(len(names))
    for name, axes in zip(names, panels, strict=True):
        for label, draws, colour in (("prior", prior, GREY), ("posterior", posterior, BLUE)):
            values = unconstrained(name, draws[name].ravel())
            heights, edges = np.histogram(values, 30, tuple(np.quantile(values, [0.002, 0.998])))
            style = {"facecolor": colour, "edgecolor": colour, "alpha": 0.8, "linewidth": 1}
            axes.stairs(heights / heights.max(), edges, fill=True, label=label, **style)
        if name in marks:
            mark = unconstrained(name, np.array(marks[name]))
            axes.axvline(mark, color=ORANGE, linestyle="--", label="--preset paper")
        axes.set(title=_title(name), yticks=[])
        axes.spines["left"].set_visible(False)
        _label_in_own_units(axes.xaxis, name)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def trace_plot(draws: Draws) -> Figure:
    figure, panels = _panels(len(draws), height=2.0)
    for (name, chains), axes in zip(draws.items(), panels, strict=True):
        kept = np.arange(0, chains.shape[1], -(-chains.shape[1] // _TRACE_POINTS))
        axes.plot(kept, unconstrained(name, chains[:, kept]).T, linewidth=0.4, alpha=0.7)
        axes.set(title=_title(name), xlabel="draw")
        _label_in_own_units(axes.yaxis, name)
    return figure


def _rank_histograms(axes: Any, shares: NDArray[Any], title: str, bins: int) -> None:
    """A line for each row of values in (0, 1), over the band that holds 99% of uniform counts."""
    axes.axhspan(*binom.interval(0.99, shares.shape[1], 1 / bins), color=GREY, alpha=0.4, lw=0)
    for row, colour in zip(shares, COLOURS * len(shares), strict=False):
        axes.stairs(*np.histogram(row, bins, (0, 1)), baseline=None, color=colour)
    axes.set(title=_title(title), xlabel="rank", ylim=(0, None), xticks=[])


def rank_plot(draws: Draws) -> Figure:
    figure, panels = _panels(len(draws), height=1.9)
    for (name, chains), axes in zip(draws.items(), panels, strict=True):
        _rank_histograms(
            axes, (rankdata(chains).reshape(chains.shape) - 0.5) / chains.size, name, 20
        )
    return figure


def calibration_plot(ranks: pd.DataFrame, draws: int) -> Figure:
    figure, panels = _panels(ranks.shape[1], height=1.7)
    for (name, column), axes in zip(ranks.items(), panels, strict=True):
        _rank_histograms(axes, (column.to_numpy()[None] + 0.5) / (draws + 1), str(name), 10)
    return figure


def pair_plot(draws: Draws, diverging: NDArray[np.bool_]) -> Figure:
    names, size = list(draws), len(draws) - 1
    values = [unconstrained(name, draws[name].ravel()) for name in names]
    figure = Figure(figsize=(min(9, 1 + 3 * size), min(7, 1 + 2.2 * size)))
    for row, column in zip(*np.tril_indices(size), strict=True):
        axes = figure.add_subplot(size, size, int(row * size + column + 1))
        x, y = values[column], values[row + 1]
        axes.plot(x, y, ".", markersize=2, alpha=0.25, color=BLUE)
        axes.plot(x[diverging.ravel()], y[diverging.ravel()], ".", color=ORANGE)
        axes.set(xlabel=_title(names[column]), ylabel=_title(names[row + 1]))
        _label_in_own_units(axes.xaxis, names[column])
        _label_in_own_units(axes.yaxis, names[row + 1])
        axes.label_outer()
    return figure


def energy_plot(energy: NDArray[Any]) -> Figure:
    figure = Figure(figsize=(5.5, 2.5))
    axes = figure.add_subplot()
    levels = {"energy": energy - energy.mean(axis=1, keepdims=True), "its change": np.diff(energy)}
    for label, values in levels.items():
        axes.hist(values.ravel(), 40, density=True, alpha=0.55, label=label)
    axes.set(yticks=[], xlabel="nats from the mean")
    axes.legend()
    return figure


def predictive_plot(fit: xr.DataTree) -> Figure:
    checks = fit["checks"]
    figure, panels = _panels(checks.sizes["curve"], checks.sizes["curve"], 3.1)
    for number, axes in enumerate(panels):
        curve = checks.isel(curve=number)
        band = np.quantile(curve["y_replicated"], INTERVAL, axis=0)
        axes.fill_between(curve["x"], *band, color=BLUE, alpha=0.45, label="simulated (95%)")
        axes.plot(
            curve["x"], curve["y_observed"], "o", color="black", markersize=4, label="observed"
        )
        axes.set(xlabel=_title(curve["x_label"].item()), ylabel=_title(curve["y_label"].item()))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def spread_plot(fit: xr.DataTree, names: Sequence[str]) -> Figure:
    """Each document, group, subject or item in order of its median, with its 95% interval."""
    figure, panels = _panels(len(names), 2, 2.9)
    for name, axes in zip(names, panels, strict=True):
        unit = str(fit["posterior"][name].dims[2])
        lower, median, upper = unconstrained(name, unit_intervals(fit, name))
        order, places = np.argsort(median), np.arange(len(median))
        axes.hlines(places, lower[order], upper[order], color=GREY, linewidth=1)
        axes.plot(median[order], places, ".", color=BLUE, markersize=6 if len(order) < 40 else 2)
        axes.set(title=name, yticks=[], ylabel=f"{len(order):,} {unit}s")
        if len(order) <= 16:
            labels = fit["posterior"].dataset[unit].values[order]
            axes.set_yticks(places, [str(label)[:20] for label in labels], fontsize=8)
        _label_in_own_units(axes.xaxis, name)
    return figure


def effects_plot(summary: pd.DataFrame) -> Figure:
    rows = summary[summary["parameter"].str.startswith("beta[")].iloc[::-1]
    figure = Figure(figsize=(7, 1 + 0.32 * len(rows)))
    axes, places = figure.add_subplot(), np.arange(len(rows))
    axes.axvline(0, color=GREY)
    axes.hlines(places, rows["lower"], rows["upper"], color=BLUE)
    axes.plot(rows["median"], places, "o", color=BLUE)
    axes.set_yticks(places, [_title(name[5:-1]) for name in rows["parameter"]])
    axes.set(xlabel=rows["unit"].iloc[0], ylim=(-0.6, len(rows) - 0.4))
    return figure
