"""`lexpect fit`, `report`, `compare`, `priors` and `calibrate`."""

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import (
    Columns,
    Group,
    Output,
    Plot,
    Preset,
    PresetOption,
    Seed,
    assignments,
    emit,
    option,
)

if TYPE_CHECKING:
    from ..analysis.fit_findings import Findings

app = typer.Typer()
Priors = Annotated[
    list[str] | None,
    typer.Option(
        "--prior",
        metavar="NAME=PRIOR",
        help="Such as 'update_weight=Beta(2, 10)'; may be repeated.",
    ),
]
_SHOWN = ("parameter", "median", "lower", "upper", "r_hat", "ess_bulk", "unit", "note")


@app.command(context_settings={"allow_extra_args": True})
def fit(
    context: typer.Context,
    data: Annotated[Path | None, option("A table with one row a trial.")] = None,
    text: Annotated[
        list[str] | None, option("Text files or folders, a blank line between documents.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save the fit as .nc.")
    ] = None,
    report: Annotated[Path | None, option("Also write the report, as .html or .json.")] = None,
    response: Annotated[str | None, option("Trials: the column to be explained.")] = None,
    family: Annotated[
        str | None,
        option("lognormal, shifted-lognormal, or normal (the default for negative or log values)."),
    ] = None,
    formula: Annotated[
        str | None,
        option("Terms beside ICE, as in R. [default: log_frequency + length + is_content]"),
    ] = None,
    item: Annotated[str | None, option("The column that names items.")] = None,
    subject: Annotated[str | None, option("The column that names subjects.")] = None,
    spillover: Annotated[int, option("Add terms for this many words before each row's.")] = 0,
    following: Annotated[int, option("The same for words after it, for a region's sum.")] = 0,
    gain: Annotated[bool, option("--no-gain fits the baseline without context.")] = True,
    slopes: Annotated[bool, option("Give subjects and items their own slope of the gain.")] = True,
    group: Group = None,
    columns: Columns = None,
    log_likelihood: Annotated[bool, option("Store it for each trial and draw, for ArviZ.")] = False,
    by_group: Annotated[bool, option("Text: also estimate each genre, file or folder.")] = False,
    documents: Annotated[int, option("Text: the most documents to use.")] = 200,
    words: Annotated[int, option("Text: the most content words to use, in all.")] = 40_000,
    counts: Annotated[int, option("Text: the most context counts to sample for a word.")] = 500,
    space: Annotated[Path | None, option("A space of your own.")] = None,
    preset: PresetOption = Preset.default,
    dimensions: Annotated[int | None, option("How many of its context words to use.")] = None,
    priors: Priors = None,
    chains: Annotated[int, option("They run side by side, one to a core.")] = 4,
    warmup: Annotated[int, option("Draws that tune each chain.")] = 500,
    draws: Annotated[int, option("Draws kept from each chain.")] = 1000,
    target_accept: Annotated[
        float | None, option("[default: 0.9, then 0.99 if it diverges]")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Estimate ICE's parameters from text, or its effect on people's responses (--data)."""
    options = locals() | {"columns": assignments(columns), "priors": assignments(priors)}
    if context.args and not text:
        context.fail(f"Give {context.args[0]} after --data or --text.")
    options["text"] = text and [*text, *context.args]  # --text takes several, as from a glob
    from ..fitting import fit_findings

    _show(fit_findings(options))


@app.command()
def report(
    fit: Annotated[Path, typer.Argument(help="A saved fit.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The report as .html or .json, or the draws as .csv."),
    ] = None,
    figures: Annotated[Path | None, option("A folder for the figures, as PDF files.")] = None,
    all_draws: Annotated[
        bool, option("With the draws of each document, subject and item.")
    ] = False,
) -> None:
    """Say what a fit shows and whether to trust it."""
    from ..fitting import report_findings

    findings = report_findings(fit, output and str(output), figures, all_draws)
    _show(findings, with_table=output is None)


def _show(findings: "Findings", with_table: bool = True) -> None:
    """The verdict, whose doubts have gone out as notices, and then the estimates."""
    from .._output import deliver

    for finding in findings.verdict:
        if finding.tone != "bad":
            print(textwrap.fill(str(finding), 100), file=sys.stderr)
    table = findings.summary
    if sys.stdout.isatty():
        table = table[~table["parameter"].str.startswith(("beta[", "coefficient["))]
        table = table.assign(r_hat=table["r_hat"].map("{:.3f}".format))
    if with_table:
        emit(lambda output: deliver(table, output), {"output": None}, _SHOWN)


@app.command()
def compare(
    fits: Annotated[list[Path], typer.Argument(help="Saved fits of the same data.")],
    output: Output = None,
) -> None:
    """Rank fits by how well they predict left-out data (PSIS-LOO)."""
    from .. import fitting

    shown = ("fit", "elpd_loo", "elpd_diff", "diff_se", "p_loo", "high_pareto_k", "converged")
    emit(fitting.compare, {"fits": fits, "output": output}, shown)


@app.command()
def priors(output: Output = None) -> None:
    """List the default priors, which `fit --prior` replaces."""
    from .. import fitting

    emit(fitting.priors, {"output": output})


@app.command()
def calibrate(
    model: Annotated[str, typer.Argument(help="'text' or 'behaviour'.")],
    output: Output = None,
    plot: Plot = None,
    simulations: Annotated[int, option("Data sets to simulate and fit.")] = 500,
    priors: Priors = None,
    seed: Seed = 0,
) -> None:
    """Check a model's sampler by simulation-based calibration."""
    options = locals() | {"priors": assignments(priors)}
    from .. import fitting

    emit(fitting.calibrate, options)
