"""`lexpect replicate`."""

import typer

app = typer.Typer()
