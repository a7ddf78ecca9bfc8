"""`lexpect fit`, `lexpect report` and `lexpect compare`."""

import typer

app = typer.Typer()
