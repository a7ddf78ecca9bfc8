"""Reporting on fits, and comparing them."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ._output import STANDARD_OUTPUT, check_outputs, deliver, shown_progress
from .data.errors import LexpectError, notice
from .data.files.atomic import PathLike
from .data.files.writing import TABLE_FORMATS

if TYPE_CHECKING:
    from xarray import DataTree

    from .analysis.fits.findings import Findings
    from .inference.results.fits import FitSource

_REPORT_FORMATS = (".html", ".htm", ".json")


def check_fit_outputs(output: PathLike | None, page: PathLike | None) -> None:
    if output is not None and Path(output).suffix.lower() in (*TABLE_FORMATS, *_REPORT_FORMATS):
        raise LexpectError(f"A fit is a netCDF file: end its name in .nc, not as {output} does.")
    if page is not None and Path(page).suffix.lower() not in _REPORT_FORMATS:
        raise LexpectError(f"Cannot tell the format of {page}; use .html or .json.")


def deliver_fit(fit: "DataTree", output: PathLike | None, page: PathLike | None) -> "Findings":
    """Judge a new fit, save it and write its report."""
    from .analysis.fits.findings import Findings
    from .inference.results.fits import save_fit, set_settings
    from .inference.results.trial_checks import trial_checks

    findings = Findings(fit)
    with shown_progress() as progress:
        if "checks" not in fit.children:
            progress("Checking predictions", 0, None)
            fit["checks"] = trial_checks(fit)
        progress("Checking convergence", 0, None)
        set_settings(fit, converged=findings.converged, caveat=findings.caveat)
    if output is not None:
        save_fit(fit, output)
    if page is not None:
        _write_report(findings, page)
    _notice_doubts(findings)
    return findings


def _notice_doubts(findings: "Findings") -> None:
    for finding in findings.verdict:
        if finding.tone == "bad":
            notice(str(finding))


def _write_report(findings: "Findings", path: PathLike) -> None:
    from .analysis.fits.report import write_html, write_json

    (write_json if Path(path).suffix.lower() == ".json" else write_html)(findings, path)


def report(
    fit: "FitSource",
    *,
    output: PathLike | None = None,
    figures: PathLike | None = None,
    all_draws: bool = False,
    unit: str | None = None,
) -> pd.DataFrame:
    """A fit's estimates and diagnostics, a row a parameter.

    `output` gets the full report as .html or .json, or the draws as .csv, .tsv, .xlsx or
    .parquet; `all_draws` adds those of each document, subject and item. The folder `figures`
    gets the report's figures as PDF files. `unit` names the response's, such as 'ms'.
    """
    return report_findings(fit, output, figures, all_draws, unit).summary


def report_findings(
    fit: "FitSource",
    output: PathLike | None,
    figures: PathLike | None,
    all_draws: bool,
    unit: str | None,
) -> "Findings":
    formats = dict.fromkeys((*_REPORT_FORMATS, *TABLE_FORMATS))
    if output not in (None, STANDARD_OUTPUT) and Path(output or "").suffix.lower() not in formats:
        raise LexpectError(f"Cannot tell the format of {output}; use {', '.join(formats)}.")
    check_outputs([fit], others=[output])
    if figures is not None and os.path.isfile(figures):
        raise LexpectError(f"{figures} is a file; give a folder for the figures.")

    from .analysis.fits.findings import Findings
    from .analysis.fits.report import draws_table, write_figures
    from .inference.results.fits import load_fit

    findings = Findings(load_fit(fit), unit)
    if output is not None and Path(output).suffix.lower() in _REPORT_FORMATS:
        _write_report(findings, output)
    elif output is not None:
        deliver(draws_table(findings.fit, all_draws), output)
    if figures is not None:
        write_figures(findings, figures)
    _notice_doubts(findings)
    return findings


def compare(
    fits: "Sequence[FitSource] | Mapping[str, FitSource]",
    *,
    by: str | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Rank fits of the same data by PSIS-LOO, the best first. A dictionary names them.

    One trial or document is left out at a time, or all the trials that share a value of the
    column `by`, such as an item's.
    """
    from .inference.results.fits import load_fit, settings_of
    from .inference.results.loo import compare_fits

    if not isinstance(fits, dict | list | tuple) or len(fits) < 2:
        raise LexpectError("Give two fits or more to compare.")
    if not isinstance(fits, Mapping):
        names = [
            str(f) if isinstance(f, str | os.PathLike) else f"fit {n}"
            for n, f in enumerate(fits, 1)
        ]
        if len(set(names)) < len(names):
            raise LexpectError("The same fit is named twice.")
        fits = dict(zip(names, fits, strict=True))
    check_outputs(fits.values(), [output])
    loaded = {name: load_fit(source) for name, source in fits.items()}
    with shown_progress() as progress:
        table = compare_fits(loaded, by, progress)
    table["converged"] = [settings_of(loaded[name])["converged"] for name in table["fit"]]
    for row in table.to_dict("records"):
        if not row["converged"]:
            notice(f"{row['fit']} has not converged, so its LOO cannot be trusted.")
        if row["high_pareto_k"]:
            notice(
                f"In {row['fit']}, Pareto k is high for {row['high_pareto_k']:,} of "
                f"{row['observations']:,} {f'values of {by}' if by else 'observations'}; "
                "LOO may flatter the fit there."
            )
    return deliver(table, output)
