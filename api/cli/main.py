"""The `lexpect` command: its subcommands, and how errors and notices reach the user."""

import gc
import os
import signal
import sys
import warnings
from typing import Annotated, Any

import typer

from ..data.errors import LexpectError, LexpectNotice
from . import fitting, parsing, replication, reporting, semantics

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (parsing, semantics, fitting, reporting, replication):
    app.add_typer(commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"lexpect {version('lexpect')}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Bayesian models of what readers expect, word by word."""


def _print_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    label = "Note" if issubclass(category, LexpectNotice) else "Warning"
    print(f"{label}: {message}", file=sys.stderr)


def run() -> None:
    gc.set_threshold(200_000)  # a large table is millions of lists, and none is garbage
    warnings.showwarning = _print_warning
    # Leaving by an exception lets temporary files be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        # On Windows, Typer would take the ~ and * of a formula for a home folder and a pattern.
        app(prog_name="lexpect", windows_expand_args=False)
    except LexpectError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        if "Broken pipe" not in str(error):
            sys.exit(f"Error: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    finally:
        gc.freeze()  # sweeping the libraries' objects on the way out takes up to a second
