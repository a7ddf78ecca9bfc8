"""`lexpect parse`, `lexpect network` and `lexpect lexicon`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..data.errors import notice
from .options import (
    Columns,
    File,
    Group,
    Output,
    Plot,
    Preset,
    PresetOption,
    Seed,
    emit,
    numbers,
    print_table,
)

app = typer.Typer()
lexicon_app = typer.Typer(no_args_is_help=True)
app.add_typer(lexicon_app, name="lexicon", help="Verb counts and thematic fit; build your own.")

_VERDICT_COLUMNS = (
    "text",
    "garden_path",
    "ambiguity",
    "disambiguating_word",
    "times_behind",
)


class By(StrEnum):
    word = "word"
    sentence = "sentence"
    region = "region"
    contrast = "contrast"
    effect = "effect"
    prediction = "prediction"


Inhibition = Annotated[
    list[str] | None,
    Option(metavar="SOURCE=Q", help="Weaken syntactic, lexical or thematic support; 1 is off."),
]
Leak = Annotated[float, Option(help="The probability that a reading holds unsupported.")]
Lexicon = Annotated[Path | None, Option(help="A lexicon from 'lexpect lexicon build'.")]
Grammar = Annotated[Path | None, Option(help="A grammar as 'lexpect lexicon grammar' writes it.")]
Norms = Annotated[Path | None, Option(help="A table of your tense, frame and role norms.")]


def _main_columns(frame: Any) -> list[str]:
    """An ambiguity is shown if its second reading is ever in the running; else MV/RR is."""
    rivals = {"mv_rr": "p_rr", "np_s": "np_s_p_s", "np_z": "np_z_p_z"}
    keys = [
        key
        for key, rival in rivals.items()
        if frame.filter(regex=f"^(lexpect_)*{rival}$").iloc[:, -1].max() > 0.3
    ]
    ratios = [f"{key}_ratio{end}" for key in keys or ["mv_rr"] for end in ("", "_low", "_high")]
    return ["word", "target", "text", "surprisal_bits", "p_mv", "p_rr", *ratios, "pruned"]


@app.command()
def parse(
    sentences: Annotated[list[str] | None, Argument(metavar="[SENTENCE]...")] = None,
    file: File = None,
    output: Output = None,
    by: Annotated[By, Option(help="What a row of the result is.")] = By.word,
    group: Group = None,
    columns: Columns = None,
    plot: Plot = None,
    html: Annotated[Path | None, Option(help="Write a page that steps through the words.")] = None,
    preset: PresetOption = Preset.default,
    threshold: Annotated[float, Option(help="The ratio that makes a garden path.")] = 5.0,
    prune: Annotated[
        bool | None, Option(help="Drop a reading at the threshold, as the paper preset does.")
    ] = None,
    inhibition: Inhibition = None,
    leak: Leak = 0.0,
    lexicon: Lexicon = None,
    grammar: Grammar = None,
    norms: Norms = None,
    draws: Annotated[int, Option(help="Give ratios 95% intervals from this many draws.")] = 0,
    seed: Seed = 0,
) -> None:
    """Garden paths: each reading's probability, and surprisal, after each word."""
    options: dict[str, Any] = locals() | {"sentences": sentences or None}
    from .. import parsing

    if len(sentences or ()) > 2 and not any(" " in text for text in sentences or ()):
        notice("Each word is read as a sentence of its own; put quotes around a sentence.")
    shown: Any = {By.word: _main_columns, By.sentence: _VERDICT_COLUMNS}.get(by, ())
    emit(parsing.parse, options | {"inhibition": numbers(inhibition)}, shown)


@app.command()
def network(
    sentence: Annotated[str, Argument(help="The words read so far.")],
    output: Annotated[Path, Option("--output", "-o", help="A .bif file.")],
    ambiguity: Annotated[str, Option(help="MV/RR, NP/S or NP/Z.")] = "MV/RR",
    source: Annotated[str | None, Option(help="Only syntactic, lexical or thematic.")] = None,
    verb_position: Annotated[int | None, Option(help="Follow this word, from 1.")] = None,
    preset: PresetOption = Preset.default,
    inhibition: Inhibition = None,
    leak: Leak = 0.0,
    lexicon: Lexicon = None,
    grammar: Grammar = None,
    norms: Norms = None,
) -> None:
    """Save a sentence's Bayesian network, for pyAgrum or pgmpy."""
    options: dict[str, Any] = locals() | {"inhibition": numbers(inhibition)}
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
