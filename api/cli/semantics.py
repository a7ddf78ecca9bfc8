"""`lexpect ice`, `lexpect space` and `lexpect design`."""

import typer

app = typer.Typer()
