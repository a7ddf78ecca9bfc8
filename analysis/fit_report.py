"""A fit's report as a page or as JSON, its figures as files, and its draws as a table."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.atomic import PathLike, atomic_path
from ..data.formulas import GAIN
from ..inference.diagnostics import MAX_SENSITIVITY, MAX_Z, scalars
from ..models.ice import PRESETS
from .fit_findings import Findings, number
from .fit_methods import REFERENCES, methods_paragraph

_MOST_PANELS = 9
_PAPER = {
    "prior_weight": "not stated; {prior_weight:,.0f} in the paper preset",
    "sample_size": "{sample_size:,.0f}, by choice",
    "update_weight": "not stated; {update_weight:.3f} in the paper preset",
}


def _paper_values() -> dict[str, float]:
    return {name: getattr(PRESETS["paper"], name) for name in _PAPER}


def _figures(findings: Findings) -> dict[str, Callable[[], Any]]:
    from . import fit_plots as plots

    fit = findings.fit
    posterior, stats = dict(scalars(fit["posterior"])), fit["sample_stats"].dataset

    def importance(name: str) -> int:
        return 0 if name in _PAPER else 1 if name == f"beta[{GAIN}]" else 2 + ("[" in name)

    names = sorted(findings.priors["parameter"], key=importance)[:_MOST_PANELS]
    draws = {name: posterior[name] for name in names}
    paired = {name: draws[name] for name in [n for n in names if n != "sample_size"][:4]}
    units = [
        f"{unit}_{name}"
        for unit in ("group", "document", "subject", "item")
        for name in ("prior_weight", "update_weight", "intercept", "slope")
        if f"{unit}_{name}" in fit["posterior"]
    ]
    figures = {
        "prior_posterior": lambda: plots.prior_posterior_plot(fit, names, _paper_values()),
        "predictive": lambda: plots.predictive_plot(fit),
        "trace": lambda: plots.trace_plot(draws),
        "rank": lambda: plots.rank_plot(draws),
        "pair": lambda: plots.pair_plot(paired, stats["diverging"].values.astype(bool)),
        "energy": lambda: plots.energy_plot(stats["energy"].values),
    }
    if units:
        figures["spread"] = lambda: plots.spread_plot(fit, units)
    if findings.settings["model"] == "behaviour":
        figures["effects"] = lambda: plots.effects_plot(findings.summary)
    return figures


def _content(findings: Findings) -> dict[str, Any]:
    def records(table: pd.DataFrame) -> Any:
        return table.to_dict("records")

    return {
        "format": 1,
        "converged": findings.converged,
        "verdict": [finding._asdict() for finding in findings.verdict],
        "convergence": findings.convergence._asdict(),
        "parameters": records(findings.summary),
        "priors": records(findings.priors),
        "predictive_checks": records(findings.statistics),
        "methods": methods_paragraph(findings),
        "references": REFERENCES,
        "settings": findings.settings,
    }


def write_json(findings: Findings, path: PathLike) -> None:
    """A number that is undefined or infinite is null."""
    content = json.loads(json.dumps(_content(findings)), parse_constant=lambda _: None)
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def write_html(findings: Findings, path: PathLike) -> None:
    from .figures import plot_style, png_bytes
    from .pages import write_page

    with plot_style():
        figures = {name: png_bytes(draw()) for name, draw in _figures(findings).items()}
    write_page(
        "fit.html",
        path,
        **_content(findings),
        figures=figures,
        paper={name: text.format(**_paper_values()) for name, text in _PAPER.items()},
        number=number,
        max_z=MAX_Z,
        max_sensitivity=MAX_SENSITIVITY,
    )


def write_figures(findings: Findings, folder: PathLike) -> None:
    from .figures import plot_style, save_figure

    Path(folder).mkdir(exist_ok=True)
    with plot_style():
        for name, draw in _figures(findings).items():
            save_figure(draw(), Path(folder) / f"{name}.pdf")


def draws_table(fit: xr.DataTree, units: bool) -> pd.DataFrame:
    """A row a draw, with the column names of R's posterior package."""
    chain, iteration = np.indices(fit["sample_stats"]["energy"].shape).reshape(2, -1) + 1
    columns = {".chain": chain, ".iteration": iteration, ".draw": np.arange(len(chain)) + 1}
    return pd.DataFrame(columns | {name: x.ravel() for name, x in scalars(fit["posterior"], units)})
