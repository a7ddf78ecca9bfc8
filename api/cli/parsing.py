"""`lexpect parse` and `lexpect lexicon`."""

import typer

app = typer.Typer()
