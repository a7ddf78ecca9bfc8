"""A fit's report as a page or as JSON, its figures as files, and its draws as a table."""

import json
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...data.files.atomic import PathLike, atomic_path
from ...inference.results import diagnostics
from ...inference.results.diagnostics import scalars, unit_dims
from .account import Illustration, number
from .findings import GROSS, Findings
from .methods import methods_paragraph, references

_MOST_PANELS = 9
_SAMPLER_PLOTS = {
    "trace": "Trace plots, a colour for each chain. The chains should overlap and show no drift.",
    "rank": "Rank plots. Each chain's line should stay near the middle.",
    "pair": "Pair plots. Any divergent draws are orange.",
    "energy": "Each chain's BFMI, and the energy: its two distributions should be about as wide.",
}


def _plotted(findings: Findings) -> list[str]:
    """The leading parameters, then any that the verdict may name, then the rest."""
    names = sorted(findings.priors["parameter"], key=lambda name: name not in findings.main)
    worst = findings.summary.set_index("parameter").loc[names, "r_hat"].fillna(np.inf).idxmax()
    leading = names[: _MOST_PANELS // 2 + 1]
    return list(dict.fromkeys([*leading, worst, *findings.sensitive, *names]))[:_MOST_PANELS]


def _unit_draws(fit: xr.DataTree) -> dict[str, xr.DataArray]:
    """(chain, draw, unit) for each thing that varies between documents, subjects and the like."""
    dims, found = ["group", *unit_dims(fit)], {}
    for name, draws in fit["posterior"].data_vars.items():
        if draws.ndim > 2 and draws.dims[2] in dims and not str(name).endswith("sample_size"):
            if draws.ndim == 3:
                found[str(name)] = draws
            else:
                terms = draws[draws.dims[3]].values
                found |= {f"{name}[{term}]": draws[..., n] for n, term in enumerate(terms)}
    return dict(islice(found.items(), _MOST_PANELS))


def _figures(findings: Findings) -> dict[str, list[Illustration]]:
    """By the section of the page that shows them."""
    from . import plots

    fit, accounts = findings.fit, findings.accounts
    parameters = plots.ParameterPlots(fit, _plotted(findings))
    marks = {name: value for account in accounts for name, (value, _) in account.paper.items()}
    units = _unit_draws(fit)
    spread = Illustration(
        "spread",
        "Each one's median and 95% interval, in order."
        + " The units are those of the standardised model." * ("response" in findings.settings),
        lambda: plots.spread_plot(units),
    )
    distribution = Illustration(
        "distribution",
        "The responses (black) and responses simulated from the fit (blue).",
        lambda: plots.distribution_plot(fit, findings.settings["response"]),
    )
    is_continuous = "posterior_predictive" in fit and findings.settings["family"] != "bernoulli"
    return {
        "estimates": [figure for account in accounts for figure in account.figures()],
        "spread": [spread] * bool(units),
        "priors": [
            Illustration(
                "prior_posterior",
                "Prior (grey) and posterior (blue), at the same height. Where they look alike, the "
                "data have said little." + " Dashed lines are the paper's values." * bool(marks),
                lambda: parameters.prior_posterior(marks),
            ),
            Illustration(
                "sensitivity",
                "The posterior (grey) under weaker priors (blue, raised to the power 0.8) and "
                "stronger ones (orange, 1.25). The three should coincide.",
                parameters.sensitivity,
            ),
        ][: 1 + findings.priors["sensitivity"].notna().any()],
        "checks": [
            *[distribution] * is_continuous,
            Illustration(
                "predictive",
                "The real data (points) and the range that counts as a match with data simulated "
                "from the fit (bars). Orange points show misfit.",
                lambda: plots.checks_plot(findings.checked),
            ),
        ],
        "sampler": [
            Illustration(name, caption, getattr(parameters, name))
            for name, caption in _SAMPLER_PLOTS.items()
            if name != "pair" or len(findings.priors) > 1
        ],
    }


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
        "references": references(findings),
        "settings": findings.settings,
    }


def write_json(findings: Findings, path: PathLike) -> None:
    """A number that is undefined or infinite is null."""
    content = json.loads(json.dumps(_content(findings)), parse_constant=lambda _: None)
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def write_html(findings: Findings, path: PathLike) -> None:
    from ..figures import plot_style, png_bytes
    from ..pages.rendering import write_page

    with plot_style():
        figures = {
            section: [(name, caption, png_bytes(draw())) for name, caption, draw in shown]
            for section, shown in _figures(findings).items()
        }
    accounts, rows = findings.accounts, findings.summary.to_dict("records")
    write_page(
        "fit.html",
        path,
        **_content(findings),
        figures=figures,
        main=[row for row in rows if row["parameter"].partition("[")[0] in findings.main],
        rest=[row for row in rows if row["parameter"].partition("[")[0] not in findings.main],
        paper={name: text for account in accounts for name, (_, text) in account.paper.items()},
        remarks=[account.remark() for account in accounts],
        units=unit_dims(findings.fit),
        number=number,
        gross=GROSS,
        limits=diagnostics,
        table_limit=accounts[0].table_limit,
    )


def write_figures(findings: Findings, folder: PathLike) -> None:
    from ..figures import plot_style, save_figure

    Path(folder).mkdir(exist_ok=True)
    with plot_style():
        for name, _, draw in chain(*_figures(findings).values()):
            save_figure(draw(), Path(folder) / f"{name}.pdf")


def draws_table(fit: xr.DataTree, units: bool) -> pd.DataFrame:
    """A row a draw, named for R's posterior package, which reads a comma as another axis."""
    chains, iteration = np.indices(fit["sample_stats"]["energy"].shape).reshape(2, -1) + 1
    columns = {".chain": chains, ".iteration": iteration, ".draw": np.arange(len(chains)) + 1}
    draws = {name.replace(",", ";"): x.ravel() for name, x in scalars(fit, units=units)}
    return pd.DataFrame(columns | draws)
