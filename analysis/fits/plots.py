"""The figures of a fit's report. Call them inside `plot_style`."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import arviz_plots
import numpy as np
import pandas as pd
import xarray as xr
from arviz_base import from_dict
from arviz_stats.psense import power_scale_dataset
from matplotlib import pyplot
from matplotlib.figure import Figure

from ...inference.results.diagnostics import INTERVAL, Axis, natural_axis, scalars
from ...inference.results.fits import pooled
from ..figures import COLOURS

BLUE, ORANGE, GREY = COLOURS[0], COLOURS[1], "#8d96a3"
_WIDTH, _COLUMNS = 8.5, 3
_RANKED_DRAWS = 200
"""Of each chain. Thinned draws are nearer to independent, and quicker to test."""


def _arviz(plot: Any, data: Any, height: float, **options: Any) -> Figure:
    """ArviZ's plot, let go of by pyplot so that no window or notebook shows it."""
    with pyplot.ioff():
        drawn = plot(
            data, backend="matplotlib", figure_kwargs={"figsize": (_WIDTH, height)}, **options
        )
    figure: Figure = drawn.viz["figure"].item()
    pyplot.close(figure)
    for axes in figure.axes:
        axes.set_title(_wrapped(axes.get_title()), fontsize=10)
    return figure


def _wrapped(label: str, width: int = 30) -> str:
    parts = label.replace("[", " [", len(label) > width)
    return textwrap.fill(parts, width, max_lines=3, placeholder="…")


def _without_slashes(name: str) -> str:
    """A DataTree takes the slash of a level such as NP/Z for a path."""
    return name.replace("/", "\N{DIVISION SLASH}")


def _rows(panels: int) -> int:
    return -(-panels // _COLUMNS)


def _panels(count: int, height: float) -> tuple[Figure, list[Any]]:
    figure, columns = Figure(figsize=(_WIDTH, height * _rows(count))), min(count, _COLUMNS)
    return figure, [figure.add_subplot(_rows(count), columns, n + 1) for n in range(count)]


def _tick_in_own_units(ticks: Any, axis: Axis) -> None:
    """Three round numbers, on an axis that shows `axis.forward` of the values."""
    if axis.forward is axis.back:
        ticks.get_major_locator().set_params(nbins=4)
        return
    low, high = ticks.get_view_interval()
    wanted = np.linspace(low, high, 7)[1::2]
    for digits in range(1, 7):
        labels = [f"{float(f'{value:.{digits}g}'):g}" for value in axis.back(wanted)]
        places = axis.forward(np.array(labels, float))
        if np.abs(places - wanted).max() < (high - low) / 10:
            break
    ticks.set_ticks(places, labels)


class ParameterPlots:
    """ArviZ's diagnostics of some parameters, each on its natural axis."""

    def __init__(self, fit: xr.DataTree, names: Sequence[str]) -> None:
        prior, posterior = (
            {_without_slashes(name): draws for name, draws in scalars(fit, group)}
            for group in ("prior", "posterior")
        )
        self._axes = {n: natural_axis(n, prior[n]) for n in map(_without_slashes, names)}
        self._tree = from_dict(
            {
                group: {name: axis.forward(draws[name]) for name, axis in self._axes.items()}
                for group, draws in (("prior", prior), ("posterior", posterior))
            }
        )
        for group in ("sample_stats", "log_prior"):
            self._tree[group] = fit[group].to_dataset()

    def _draw(self, plot: Any, data: Any, ticks: str = "", **options: Any) -> Figure:
        figure = _arviz(plot, data, 2.1 * _rows(len(self._axes)), col_wrap=_COLUMNS, **options)
        for axes, axis in zip(figure.axes, self._axes.values(), strict=False) if ticks else ():
            _tick_in_own_units(getattr(axes, ticks), axis)
        return figure

    def trace(self) -> Figure:
        lines = {"trace": {"width": 0.4, "alpha": 0.7}}
        return self._draw(arviz_plots.plot_trace, self._tree, "yaxis", visuals=lines)

    def rank(self) -> Figure:
        step = -(-self._tree["posterior"].sizes["draw"] // _RANKED_DRAWS)
        thinned = self._tree.isel(draw=slice(None, None, step))
        return self._draw(arviz_plots.plot_rank, thinned)

    def prior_posterior(self, marks: Mapping[str, float]) -> Figure:
        """At one height, so that a narrow posterior does not flatten the prior."""
        plot = arviz_plots.plot_prior_posterior
        figure = self._draw(plot, self._tree, "xaxis", color=[GREY, BLUE])
        figure.legends.clear()
        for axes, (name, axis) in zip(figure.axes, self._axes.items(), strict=False):
            for line in axes.lines:
                heights = np.asarray(line.get_ydata())
                line.set_ydata(heights / heights.max())
            axes.set_ylim(0, 1.05)
            if name in marks:
                axes.axvline(axis.forward(marks[name]), color=ORANGE, linestyle="--")
        return figure

    def sensitivity(self) -> Figure:
        """The prior's half of `plot_psense_dist`: the likelihood is not stored at every draw."""
        draws = power_scale_dataset(self._tree, "prior", (0.8, 1.25), ["chain", "draw"], None, None)
        hidden = dict.fromkeys(
            ("credible_interval", "point_estimate", "point_estimate_text"), False
        )
        layout = {"sample_dims": ["sample"], "cols": ["__variable__"], "aes": {"color": ["alpha"]}}
        looks = {"color": [BLUE, GREY, ORANGE], "visuals": hidden}
        return self._draw(arviz_plots.plot_dist, draws, "xaxis", **layout, **looks)

    def pair(self) -> Figure:
        names = [name for name in self._axes if name != "sample_size"][:4]
        dots = {"scatter": {"size": 4, "alpha": 0.25}, "divergence": {"color": ORANGE}}
        plot = arviz_plots.plot_pair
        figure = _arviz(plot, self._tree, 6, var_names=names, marginal=False, visuals=dots)
        grid = np.array(figure.axes).reshape(len(names), -1)
        for place, name in enumerate(names):
            _tick_in_own_units(grid[-1, place].xaxis, self._axes[name])
            _tick_in_own_units(grid[place, 0].yaxis, self._axes[name])
            grid[place, place].texts[0].set_text(_wrapped(name, 22))
        return figure

    def energy(self) -> Figure:
        return _arviz(arviz_plots.plot_energy, self._tree, 2.5)


def effects_plot(fit: xr.DataTree, unit: str) -> Figure:
    terms = [_wrapped(term, 44) for term in fit["posterior"].dataset["term"].values]
    slopes = fit["posterior"].to_dataset()[["beta"]].assign_coords(term=terms)
    summary = {"point_estimate": "median", "ci_kind": "eti", "ci_probs": (0.5, 0.95)}
    plot, height = arviz_plots.plot_forest, 0.9 + 0.36 * len(terms)
    figure = _arviz(plot, slopes, height, combined=True, labels=["term"], **summary)
    labels, axes = figure.axes
    labels.set_axis_off()
    axes.axvline(0, color=GREY, zorder=0)
    axes.set(xlabel=unit, ymargin=0.5 / len(terms))
    return figure


def distribution_plot(fit: xr.DataTree, label: str) -> Figure:
    figure = _arviz(arviz_plots.plot_ppc_dist, fit, 2.8, num_samples=30, visuals={"title": False})
    low, high = np.quantile(fit["observed_data"]["response"], [0, 0.995])
    figure.axes[0].set(xlabel=label, xlim=(low - (high - low) / 10, high))
    return figure


def calibration_plot(ranks: pd.DataFrame, draws: int) -> Figure:
    shares = {str(name): (x.to_numpy()[None] + 0.5) / (draws + 1) for name, x in ranks.items()}
    tree, height = from_dict({"prior_sbc": shares}), 2 * _rows(len(shares))
    return _arviz(arviz_plots.plot_ecdf_pit, tree, height, col_wrap=_COLUMNS)


def checks_plot(checked: pd.DataFrame) -> Figure:
    """The curves of `checked_values`. ArviZ has no plot of summaries whose raw draws are gone."""
    curves = checked.groupby(["x_label", "y_label"], sort=False)
    figure, panels = _panels(curves.ngroups, 2.7)
    for ((x_label, y_label), curve), axes in zip(curves, panels, strict=True):
        axes.vlines(curve["x"], curve["lower"], curve["upper"], color=BLUE, alpha=0.4, lw=7)
        axes.scatter(curve["x"], curve["observed"], 18, np.where(curve["missed"], ORANGE, "k"))
        axes.set(xlabel=_wrapped(str(x_label)), ylabel=_wrapped(str(y_label)))
        if curve["x_name"].any():
            names = [name[:16] for name in curve["x_name"]]
            axes.set_xticks(curve["x"], names, rotation=90 * (len(" ".join(names)) > 30))
            axes.margins(x=0.5 / len(curve) + 0.05)
        elif curve["x"].max() > 100 * curve["x"].min() > 0:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
    return figure


def spread_plot(units: Mapping[str, xr.DataArray]) -> Figure:
    """Each document, subject or item in order. A forest plot is too slow for thousands."""
    figure, panels = _panels(len(units), 2.7)
    for (name, draws), axes in zip(units.items(), panels, strict=True):
        quantiles = np.quantile(pooled(draws), [INTERVAL[0], 0.5, INTERVAL[1]], 0)
        axis, order = natural_axis(name, quantiles), np.argsort(quantiles[1])
        (lower, median, upper), places = axis.forward(quantiles[:, order]), np.arange(len(order))
        axes.hlines(places, lower, upper, color=GREY, linewidth=1, alpha=0.6)
        axes.plot(median, places, ".", color=BLUE, markersize=6 if len(order) < 40 else 2)
        axes.set_title(_wrapped(name), fontsize=10)
        axes.set(yticks=[], ylabel=f"{len(order):,} {draws.dims[2]}s")
        if len(order) <= 16:
            labels = draws[draws.dims[2]].values[order]
            axes.set_yticks(places, [str(label)[:20] for label in labels], fontsize=8)
        _tick_in_own_units(axes.xaxis, axis)
    return figure
