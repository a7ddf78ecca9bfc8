"""`lexpect fit`, `predict`, `priors` and `calibrate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import fitting, predicting
from .options import (
    Columns,
    Group,
    Output,
    Plot,
    PresetOption,
    Seed,
    assignments,
    emit,
    option,
)
from .reporting import show_findings
from .signatures import options_of

app = typer.Typer()
Priors = Annotated[
    list[str] | None,
    typer.Option(
        "--prior",
        metavar="NAME=PRIOR",
        help="Such as 'update_weight=Beta(2, 10)'; may be repeated.",
    ),
]
Texts = Annotated[
    list[str] | None, option("Text files or folders, a blank line between documents.")
]
FitFile = Annotated[Path | None, option("Save the fit as .nc.", "--output", "-o")]


@app.command(context_settings={"allow_extra_args": True})
@options_of(
    fitting.fit,
    text=Texts,
    output=FitFile,
    group=Group,
    columns=Columns,
    preset=PresetOption,
    priors=Priors,
    seed=Seed,
)
def fit(context: typer.Context, **options: Any) -> None:
    """Fit a mixed model to people's responses (--data), or ICE's parameters to text."""
    options |= {name: assignments(options[name]) for name in ("columns", "priors")}
    if context.args and not options["text"]:
        context.fail(f"Give {context.args[0]} after --data or --text.")
    options["text"] = [*(options["text"] or ()), *context.args]  # several, as from a glob
    show_findings(fitting.fit_findings(options))


@app.command()
@options_of(
    predicting.predict,
    fit=Annotated[Path, typer.Argument(help="A saved fit of behaviour.")],
    file=Annotated[Path, option("A table with one row a trial.", "--file", "-f")],
    output=Output,
    group=Group,
    columns=Columns,
    seed=Seed,
)
def predict(**options: Any) -> None:
    """Predict the responses of other rows, subjects and items from a fit."""
    emit(predicting.predict, options)


@app.command()
def priors(output: Output = None) -> None:
    """List the default priors, which `fit --prior` replaces."""
    emit(fitting.priors, {"output": output})


@app.command()
def calibrate(
    model: Annotated[
        str, typer.Argument(help="text, counts, behaviour, reanalysis, or a family such as normal.")
    ],
    output: Output = None,
    plot: Plot = None,
    simulations: Annotated[int, option("Data sets to simulate and fit.")] = 500,
    priors: Priors = None,
    seed: Seed = 0,
) -> None:
    """Check a model's sampler by simulation-based calibration."""
    options = locals() | {"priors": assignments(priors)}
    emit(fitting.calibrate, options)
