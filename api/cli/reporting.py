"""`lexpect report` and `compare`."""

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Output, emit, option

if TYPE_CHECKING:
    from ..analysis.fits.findings import Findings

app = typer.Typer()
_SHOWN = ("parameter", "median", "lower", "upper", "r_hat", "ess_bulk", "unit", "note")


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
    unit: Annotated[str | None, option("The response's unit, such as ms.")] = None,
) -> None:
    """Say what a fit shows and whether to trust it."""
    from ..reporting import report_findings

    findings = report_findings(fit, output and str(output), figures, all_draws, unit)
    show_findings(findings, with_table=output is None)


def show_findings(findings: "Findings", with_table: bool = True) -> None:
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
    by: Annotated[str | None, option("Leave out whole items or subjects: their column.")] = None,
    output: Output = None,
) -> None:
    """Rank fits by how well they predict left-out data (PSIS-LOO)."""
    from .. import reporting

    shown = ("fit", "elpd_loo", "elpd_diff", "diff_se", "p_loo", "high_pareto_k", "converged")
    emit(reporting.compare, {"fits": fits, "by": by, "output": output}, shown)
