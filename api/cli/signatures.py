"""A command's options, read from the signature of the Python function that it runs."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, ForwardRef, get_args

import typer

Command = Callable[..., None]


def options_of(
    function: Callable[..., Any], without: Collection[str] = (), **shared: Any
) -> Callable[[Command], Command]:
    """Fill a command's `**options` with the arguments of `function`, and their defaults.

    Each is declared there as `Annotated[type, help]`, or else in `shared` as Typer would have it.
    A type in quotes, such as a table or a space, is a file's name on the command line.
    """

    def declared(argument: inspect.Parameter) -> inspect.Parameter:
        annotation = shared.get(argument.name)
        if annotation is None:
            kind, text = get_args(argument.annotation)
            is_file = isinstance(kind, ForwardRef)
            option = typer.Option(help=text, metavar="PATH" if is_file else None)
            annotation = Annotated[str | None if is_file else kind, option]
        return argument.replace(annotation=annotation, kind=argument.KEYWORD_ONLY)

    def decorate(command: Any) -> Any:
        *own, _ = inspect.signature(command).parameters.values()
        arguments = [
            a for a in inspect.signature(function).parameters.values() if a.name not in without
        ]
        command.__signature__ = inspect.Signature([*own, *map(declared, arguments)])
        return command

    return decorate
