"""`lexpect replicate` and `lexpect datasets`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import Columns, Output, Seed, assignments, emit, option, print_table

app = typer.Typer()
datasets = typer.Typer(no_args_is_help=True, help="Published stimuli and human measurements.")
Download = Annotated[bool, typer.Option(help="Fetch published data that are not at hand.")]


@app.command()
def replicate(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The report as .html, or a folder for it.")
    ] = Path("replication.html"),
    study: Annotated[
        list[str] | None,
        typer.Option(
            help="Only garden-paths, reanalysis, examples, priming, two-primes, constraint, "
            "sensitivity or learning; may be repeated."
        ),
    ] = None,
    space: Annotated[Path | None, option("Your own space.")] = None,
    corpus: Annotated[
        list[str] | None, option("Text in which to count learning's 20,000 context words.")
    ] = None,
    pairs: Annotated[Path | None, option("Simulation 1: prime, target, [relation].")] = None,
    triples: Annotated[
        Path | None, option("Simulation 2: target, related1, related2, unrelated1, unrelated2.")
    ] = None,
    contexts: Annotated[Path | None, option("Simulation 3: context, target, constraint.")] = None,
    rare_words: Annotated[
        Path | None, option("Learning: word, meaning_a, meaning_b, [passage_a, passage_b].")
    ] = None,
    columns: Columns = None,
    lexicon: Annotated[Path | None, option("Your own garden-path lexicon.")] = None,
    norms: Annotated[Path | None, option("Your own tense, frame and role norms.")] = None,
    download: Download = True,
    seed: Seed = 0,
) -> None:
    """Rerun the three papers' results, and write a report with its tables."""
    options: dict[str, Any] = locals() | {"columns": assignments(columns)}
    from .._output import STANDARD_OUTPUT, deliver
    from ..replication import replicate

    findings = replicate(**options)
    if sys.stdout.isatty():
        tally = findings.groupby(["study", "settings"], sort=False)["verdict"].value_counts()
        print_table(tally.unstack(fill_value=0, sort=False).reset_index())
    else:
        deliver(findings, STANDARD_OUTPUT)
    print(f"Wrote {output}.", file=sys.stderr)


@datasets.command()
def catalogue(output: Output = None) -> None:
    """List the data sets, where their files come from, and which are at hand."""
    from ..datasets import catalogue

    emit(catalogue, {"output": output}, ("name", "description", "at_hand"))


@datasets.command()
def load(
    name: Annotated[str, typer.Argument(help="Such as spp or brothers.")],
    download: Download = True,
    output: Output = None,
) -> None:
    """Give a data set as one tidy table."""
    from ..datasets import load

    emit(load, {"name": name, "download": download, "output": output})


app.add_typer(datasets, name="datasets")
