"""`lexpect parse`, `lexpect network` and `lexpect lexicon`."""

import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, get_args

import typer
from typer import Argument, Option

from ..data.errors import notice
from ..models.networks.settings import Settings
from .options import (
    Columns,
    File,
    Group,
    Output,
    Plot,
    Preset,
    PresetOption,
    assignments,
    emit,
    numbers,
    print_table,
)
from .parse_columns import terminal_view
from .signatures import Command, options_of

app = typer.Typer()
lexicon_app = typer.Typer(no_args_is_help=True)
app.add_typer(lexicon_app, name="lexicon", help="Verb counts and thematic fit; build your own.")
_ROWS_A_PART = 20_000


class By(StrEnum):
    word = "word"
    sentence = "sentence"
    region = "region"
    contrast = "contrast"
    effect = "effect"
    prediction = "prediction"


def _option(setting: str, **more: Any) -> Any:
    return Option(help=get_args(Settings.__annotations__[setting])[1], **more)


Inhibition = Annotated[list[str] | None, _option("inhibition", metavar="SOURCE=Q")]
Lexicon = Annotated[Path | None, _option("lexicon")]
Norms = Annotated[Path | None, _option("norms")]


def _settings_but(*left_out: str) -> Callable[[Command], Command]:
    """Fill a command's `**settings` with those that can be typed."""
    without = (*left_out, "ambiguities", "edit_network")
    return options_of(Settings, without=without, preset=PresetOption, inhibition=Inhibition)


def _spare_pytorch(settings: dict[str, Any]) -> None:
    """pgmpy imports PyTorch wherever it is installed, which takes seconds and 300 MB, only to ask
    whether a table is a tensor. Without a language model, none is."""
    if settings["lm"] is None:
        stand_in = ModuleType("torch")
        vars(stand_in)["Tensor"] = type("Tensor", (), {})
        sys.modules.setdefault("torch", stand_in)


@app.command()
@_settings_but()
def parse(
    sentences: Annotated[list[str] | None, Argument(metavar="[SENTENCE]...")] = None,
    file: File = None,
    output: Output = None,
    by: Annotated[By, Option(help="What a row of the result is.")] = By.word,
    ambiguity: Annotated[
        str | None, Option(help="What verdicts are about: MV/RR, NP/S or NP/Z.")
    ] = None,
    group: Group = None,
    columns: Columns = None,
    allow_gaps: Annotated[
        bool, Option(help="Read a text although rows of its words are missing.")
    ] = False,
    plot: Plot = None,
    html: Annotated[Path | None, Option(help="Write a page that steps through the words.")] = None,
    **settings: Any,
) -> None:
    """Garden paths: each reading's probability, and surprisal, after each word."""
    options: dict[str, Any] = locals() | {"sentences": sentences or None}
    _spare_pytorch(settings)
    from .. import parsing
    from .._output import STANDARD_OUTPUT, deliver, deliver_parts
    from ..inference.reading.batch_workers import in_forks, in_threads

    if len(sentences or ()) > 2 and not any(" " in text for text in sentences or ()):
        notice("Each word is read as a sentence of its own; put quotes around a sentence.")
    options["columns"] = assignments(columns)
    settings["inhibition"] = numbers(settings["inhibition"])
    mapper = in_forks if sys.platform == "linux" else in_threads
    if output is None and sys.stdout.isatty():
        (table,) = parsing.parse_in_parts(options, sys.maxsize, mapper)
        shown, layout = terminal_view(by, ambiguity)
        print_table(deliver(table, None), shown(table) if callable(shown) else shown, layout)
    else:
        options["output"] = str(output or STANDARD_OUTPUT)
        deliver_parts(parsing.parse_in_parts(options, _ROWS_A_PART, mapper), options["output"])


@app.command()
@_settings_but("threshold", "prune", "fit", "draws", "seed")
def network(
    sentence: Annotated[str, Argument(help="The words read so far.")],
    output: Annotated[Path, Option("--output", "-o", help="A .bif file.")],
    ambiguity: Annotated[str, Option(help="MV/RR, NP/S or NP/Z.")] = "MV/RR",
    source: Annotated[str | None, Option(help="Only syntactic, lexical or thematic.")] = None,
    verb_position: Annotated[int | None, Option(help="Follow this word, from 1.")] = None,
    **settings: Any,
) -> None:
    """Save a sentence's Bayesian network, for pyAgrum or pgmpy."""
    options: dict[str, Any] = locals() | settings | {"inhibition": numbers(settings["inhibition"])}
    del options["settings"]
    _spare_pytorch(settings)
    from .. import parsing

    parsing.network(**options)


@lexicon_app.command()
def roles(
    verb: Annotated[str | None, Argument()] = None,
    noun: Annotated[list[str] | None, Argument()] = None,
    file: Annotated[Path | None, Option("--file", "-f", help="A table: verb, noun.")] = None,
    output: Output = None,
    columns: Columns = None,
    preset: PresetOption = Preset.default,
    lexicon: Lexicon = None,
    norms: Norms = None,
) -> None:
    """How well nouns fit as a verb's agent and patient."""
    options = dict(locals())
    from ..lexicon import roles

    emit(roles, options, ("verb", "noun", "p_agent", "agent_fit_bits", "patient_fit_bits", "note"))


@lexicon_app.command()
def show(
    verbs: Annotated[list[str], Argument(metavar="VERB...")],
    output: Output = None,
    preset: PresetOption = Preset.default,
    lexicon: Lexicon = None,
    norms: Norms = None,
) -> None:
    """A verb's counts: tenses, frames and role fillers."""
    options = dict(locals())
    from ..lexicon import show

    emit(show, options)


@lexicon_app.command()
def grammar(
    output: Annotated[Path | None, Option("--output", "-o", help="A text file.")] = None,
    lexicon: Lexicon = None,
) -> None:
    """Write the grammar as text, to edit and use with --grammar."""
    from ..lexicon import grammar

    grammar(output=output or "-", lexicon=lexicon)


@lexicon_app.command()
def build(
    corpus: Annotated[list[str], Argument(help="CoNLL-U or raw text: files, folders or globs.")],
    output: Annotated[Path, Option("--output", "-o", help="The lexicon to write.")],
    weights: Annotated[
        list[str] | None,
        Option("--weight", metavar="NAME=W", help="Weigh the files whose names start with NAME."),
    ] = None,
    spacy_model: Annotated[
        str, Option(help="Parses raw text: a name or a folder.")
    ] = "en_core_web_md",
    parses: Annotated[
        Path | None, Option(help="Keeps the parses, so a run can resume. [default: OUTPUT.parses]")
    ] = None,
    workers: Annotated[int | None, Option(help="[default: every core]")] = None,
) -> None:
    """Count a lexicon and grammar from your own English corpus."""
    options: dict[str, Any] = locals() | {"weights": numbers(weights)}
    from ..lexicon import build

    print_table(build(**options))
