"""Fitting ICE to text or to behaviour, and reporting on fits."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ._output import STANDARD_OUTPUT, check_outputs, deliver, shown_progress
from .data.atomic import PathLike
from .data.errors import LexpectError, notice
from .data.tables import Columns, TableSource
from .data.writing import TABLE_FORMATS

if TYPE_CHECKING:
    from xarray import DataTree

    from ._fit_inputs import Texts
    from .analysis.fit_findings import Findings
    from .data.space import SpaceSource
    from .inference.exact_models import BoundModel
    from .inference.fits import FitSource
    from .models.priors import Priors

_REPORT_FORMATS = (".html", ".htm", ".json")


def fit(
    data: TableSource | None = None,
    *,
    text: "Texts" = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    response: str | None = None,
    family: str | None = None,
    formula: str | None = None,
    item: str | None = None,
    subject: str | None = None,
    spillover: int = 0,
    following: int = 0,
    gain: bool = True,
    slopes: bool = True,
    group: str | None = None,
    columns: Columns = None,
    log_likelihood: bool = False,
    by_group: bool = False,
    documents: int = 200,
    words: int = 40_000,
    counts: int = 500,
    space: "SpaceSource" = None,
    preset: str = "default",
    dimensions: int | None = None,
    priors: "Priors" = None,
    chains: int = 4,
    warmup: int = 500,
    draws: int = 1000,
    target_accept: float | None = None,
    seed: int = 0,
) -> "DataTree":
    """Fit ICE to `data`, a table with one row a trial, or else to text.

    With `data`, the posterior has `update_weight` and an `effect` for each term. Otherwise it
    has `prior_weight`, `sample_size` and `update_weight`, from the files in `text` or from the
    space's held-out documents. docs/fitting.md explains every argument.
    """
    return fit_findings(dict(locals())).fit


def fit_findings(options: dict[str, Any]) -> "Findings":
    """`fit`, with the verdict that the command line prints."""
    output, page = options["output"], options["report"]
    check_outputs([options["data"], options["text"], options["space"]], others=[output, page])
    if output is not None and Path(output).suffix.lower() in (*TABLE_FORMATS, *_REPORT_FORMATS):
        raise LexpectError(f"A fit is a netCDF file: end its name in .nc, not as {output} does.")
    if page is not None and Path(page).suffix.lower() not in _REPORT_FORMATS:
        raise LexpectError(f"Cannot tell the format of {page}; use .html or .json.")

    from ._fit_inputs import read_inputs
    from .analysis.fit_findings import Findings
    from .inference.fits import save_fit, set_settings
    from .inference.sampler import Sampling

    sampling = Sampling(**{name: options[name] for name in Sampling.__dataclass_fields__})
    inputs = read_inputs(options)
    with shown_progress() as progress:
        findings = Findings(inputs.fit(sampling, progress))
        progress("Checking convergence", 0, None)
        set_settings(findings.fit, converged=findings.converged, caveat=findings.caveat)
    if output is not None:
        save_fit(findings.fit, output)
    if page is not None:
        _write_report(findings, page)
    _notice_doubts(findings)
    return findings


def _notice_doubts(findings: "Findings") -> None:
    for finding in findings.verdict:
        if finding.tone == "bad":
            notice(str(finding))


def _write_report(findings: "Findings", path: PathLike) -> None:
    from .analysis.fit_report import write_html, write_json

    (write_json if Path(path).suffix.lower() == ".json" else write_html)(findings, path)


def report(
    fit: "FitSource",
    *,
    output: PathLike | None = None,
    figures: PathLike | None = None,
    all_draws: bool = False,
) -> pd.DataFrame:
    """A fit's estimates and diagnostics, a row a parameter.

    `output` gets the full report as .html or .json, or the draws as .csv, .tsv, .xlsx or
    .parquet; `all_draws` adds those of each document, subject and item. The folder `figures`
    gets the report's figures as PDF files.
    """
    return report_findings(fit, output, figures, all_draws).summary


def report_findings(
    fit: "FitSource", output: PathLike | None, figures: PathLike | None, all_draws: bool
) -> "Findings":
    formats = dict.fromkeys((*_REPORT_FORMATS, *TABLE_FORMATS))
    if output not in (None, STANDARD_OUTPUT) and Path(output or "").suffix.lower() not in formats:
        raise LexpectError(f"Cannot tell the format of {output}; use {', '.join(formats)}.")
    check_outputs([fit], others=[output])
    if figures is not None and os.path.isfile(figures):
        raise LexpectError(f"{figures} is a file; give a folder for the figures.")

    from .analysis.fit_findings import Findings
    from .analysis.fit_report import draws_table, write_figures
    from .inference.fits import load_fit

    findings = Findings(load_fit(fit))
    if output is not None and Path(output).suffix.lower() in _REPORT_FORMATS:
        _write_report(findings, output)
    elif output is not None:
        deliver(draws_table(findings.fit, all_draws), output)
    if figures is not None:
        write_figures(findings, figures)
    _notice_doubts(findings)
    return findings


def compare(
    fits: "Sequence[FitSource] | Mapping[str, FitSource]", *, output: PathLike | None = None
) -> pd.DataFrame:
    """Rank fits of the same data by PSIS-LOO, the best first. A dictionary names them."""
    from .inference.fits import load_fit, settings_of
    from .inference.loo import compare_fits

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
        table = compare_fits(loaded, progress)
    table["converged"] = [settings_of(loaded[name])["converged"] for name in table["fit"]]
    for row in table.to_dict("records"):
        if not row["converged"]:
            notice(f"{row['fit']} has not converged, so its LOO cannot be trusted.")
        if row["high_pareto_k"]:
            notice(
                f"In {row['fit']}, Pareto k is high for {row['high_pareto_k']:,} of "
                f"{row['observations']:,} observations; LOO may flatter the fit there."
            )
    return deliver(table, output)


def priors(*, output: PathLike | None = None) -> pd.DataFrame:
    """The default prior of each parameter, which `fit(priors={name: text})` replaces."""
    check_outputs([], [output])
    from .models.priors import BEHAVIOUR_PRIORS, TEXT_PRIORS

    rows = [
        {"model": model, "parameter": name, "prior": default.prior, "meaning": default.meaning}
        for model, defaults in (("text", TEXT_PRIORS), ("behaviour", BEHAVIOUR_PRIORS))
        for name, default in defaults.items()
    ]
    return deliver(pd.DataFrame(rows), output)


def calibrate(
    model: str,
    *,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    simulations: int = 500,
    priors: "Priors" = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Simulation-based calibration of the model of 'text' or of 'behaviour': a row a parameter."""
    check_outputs([], [output], [plot])
    from .inference.calibration import DRAWS, calibration_ranks, uniformity

    with shown_progress() as progress:
        ranks = calibration_ranks(model, simulations, priors, seed, progress)
    if plot is not None:
        from .analysis.figures import plot_style, save_figure
        from .analysis.fit_plots import calibration_plot

        with plot_style():
            save_figure(calibration_plot(ranks, DRAWS), plot)
    return deliver(uniformity(ranks, seed), output)


def numpyro_model(data: TableSource | None = None, **options: Any) -> "BoundModel":
    """The exact NumPyro model that `fit` would fit, given the same arguments.

    `model()` conditions on the observations, and `model(observed=False)` simulates them.
    Use 64-bit floats with it, for example inside `with jax.enable_x64(True):`.
    """
    from inspect import signature

    from ._fit_inputs import read_inputs

    arguments = signature(fit).bind(data, **options)
    arguments.apply_defaults()
    return read_inputs(arguments.arguments).exact_model()
