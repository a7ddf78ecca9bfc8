"""The threshold beside the paper's, and predicted against observed effects by item."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...models.networks.reanalysis import PAPER_THRESHOLD, dropped

_TAILS = (0.025, 0.5, 0.975)
_NAMED_ITEMS = 24


def threshold_plot(posterior: Mapping[str, Any], prior: Any = None, peaks: Any = ()) -> Figure:
    """`peaks` are the log2 odds that the stimuli's needed readings trailed by."""
    figure = Figure(figsize=(9, 3.4))
    left, right = figure.subplots(1, 2)
    bits = np.log2(posterior["threshold"])
    low, high = min(bits.min(), 0) - 0.5, max(np.quantile(bits, 0.999), 6) + 1
    bins = np.linspace(low, high, 61)
    for label, draws, kind in (("posterior", bits, "stepfilled"), ("prior", prior, "step")):
        if draws is not None:
            draws = draws if label == "posterior" else np.log2(draws)
            left.stairs(
                np.histogram(draws, bins)[0] / len(draws), 2**bins, fill=kind != "step", label=label
            )
    left.set(xlabel="threshold (odds)", yticks=[], ylabel="density")
    odds = np.linspace(min(low, -1), max([high, *np.clip(peaks, 0, 16)]), 200)
    shares = dropped(odds[:, None], posterior["threshold"], posterior["threshold_spread"])
    lower, median, upper = np.quantile(shares, _TAILS, axis=1)
    right.plot(2**odds, median)
    right.fill_between(2**odds, lower, upper, alpha=0.2, linewidth=0)
    if len(peaks):
        at = 2 ** np.clip(peaks, odds[0], odds[-1])
        right.plot(at, np.zeros(len(at)), "|", color="0.3", markersize=12, label="the stimuli")
    right.set(xlabel="odds against a reading", ylabel="share of readers who drop it")
    for axes in (left, right):
        axes.axvline(PAPER_THRESHOLD, color="k", ls=":", label=f"the paper's {PAPER_THRESHOLD:g}")
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:,g}")
        axes.legend()
    return figure


def item_plot(effects: pd.DataFrame, unit: str) -> Figure:
    """`effects` has, by item, `observed` with its standard `error`, and `predicted` with `low` and
    `high`."""
    figure = Figure(figsize=(5.2, 4.8))
    axes = figure.subplots()
    x, y = effects["predicted"], effects["observed"]
    across = np.abs(effects[["low", "high"]].T - x)
    axes.errorbar(x, y, 1.96 * effects["error"], across, "o", ecolor="0.8", markersize=5)
    for item in effects.index[: _NAMED_ITEMS * (len(effects) <= _NAMED_ITEMS)]:
        axes.annotate(
            str(item)[:12], (x[item], y[item]), (4, 3), textcoords="offset points", fontsize=6
        )
    axes.axline((0, 0), slope=1, color="0.4", ls=":")
    axes.set(xlabel=f"predicted effect ({unit})", ylabel=f"observed effect ({unit})")
    return figure
