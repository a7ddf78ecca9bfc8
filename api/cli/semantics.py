"""`lexpect ice`, `lexpect space ...` and `lexpect design`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import (
    Columns,
    File,
    Group,
    Output,
    Plot,
    Preset,
    PresetOption,
    Seed,
    assignments,
    emit,
    numbers,
    option,
)

app = typer.Typer()


SpaceOption = Annotated[Path | None, option("A space that you built. [default: English, bundled]")]
PriorWeight = Annotated[float | None, option("The weight of the expectation in an update.")]
SampleSize = Annotated[float | None, option("The weight of the new word in an update.")]
_ICE_SHOWN = (
    *("prime", "context", "target", "position", "word", "ice_bits", "ice_bits_lower"),
    *("ice_bits_upper", "distinctiveness_bits", "context_gain_bits", "note"),
)


@app.command()
def ice(
    text: Annotated[list[str] | None, typer.Argument(help="Sentences, or 'prime target'.")] = None,
    file: File = None,
    group: Group = None,
    columns: Columns = None,
    allow_gaps: Annotated[
        bool, option("Read a text although rows of its words are missing.", "--allow-gaps")
    ] = False,
    space: SpaceOption = None,
    preset: PresetOption = Preset.default,
    prior_weight: PriorWeight = None,
    sample_size: SampleSize = None,
    dimensions: Annotated[
        int | None, option("Use plain counts of this many context words.")
    ] = None,
    fit: Annotated[Path | None, option("A saved fit, for 95% credible intervals.")] = None,
    plot: Plot = None,
    output: Output = None,
) -> None:
    """Semantic expectation (ICE) at each word, in bits."""
    options = locals() | {"text": text or None}
    from .. import expectation

    emit(expectation.ice, options, _ICE_SHOWN)


spaces = typer.Typer(no_args_is_help=True, help="Build semantic spaces, and look into them.")
app.add_typer(spaces, name="space")
SpaceArgument = Annotated[Path | None, typer.Argument(help="[default: English, bundled]")]
Words = Annotated[list[str] | None, typer.Argument(help="Or --file, with a column 'word'.")]
Measure = Annotated[Preset, option("'paper' compares raw counts; the default, PPMI with SVD.")]
Rank = Annotated[int | None, option("Dimensions of the SVD. [default: 300, fewer if small]")]
Number = Annotated[int, option("How many to list for each word.", "--number", "-n")]
MinFrequency = Annotated[float, option("Leave out words under this Zipf value (3: one a million).")]


@spaces.command()
def build(
    corpus: Annotated[list[str], typer.Argument(help="Text or CoNLL-U files, folders or globs.")],
    output: Annotated[Path, option("The space's file.", "--output", "-o")],
    window: Annotated[int, option("Words on each side.")] = 5,
    dimensions: Annotated[int, option("How many of the commonest content words to count.")] = 5000,
    language: Annotated[str, option("A code such as de or fr, or 'none'.")] = "en",
    lemmas: Annotated[bool, option("Count a word's forms together.")] = True,
    function_words: Annotated[Path | None, option("A file of words that are no context.")] = None,
    min_count: Annotated[int, option("Rarer words get no vector.")] = 25,
    documents: Annotated[
        list[str] | None,
        option("What ends one: blank-line (the default), line or file.", metavar="[FILES=]RULE"),
    ] = None,
    without: Annotated[list[str] | None, option("Leave out documents that have this word.")] = None,
    held_out: Annotated[int, option("The most documents to set aside for `lexpect fit`.")] = 200,
    associates: Annotated[int, option("Also keep this many associates a word; try 400.")] = 0,
    weights: Annotated[
        list[str] | None,
        option("Count these files N times for associates.", "--weight", metavar="FILES=N"),
    ] = None,
    workers: Annotated[int | None, option("Threads. [default: one a core]")] = None,
    scheduler: Annotated[str | None, option("Count on a Dask cluster.", metavar="ADDRESS")] = None,
    seed: Seed = 0,
) -> None:
    """Count a space from your own corpus."""
    options = dict(locals())
    from .. import _space_building

    rules = [rule if "=" in rule else f"*={rule}" for rule in documents or ()]
    options |= {"documents": assignments(rules), "weights": numbers(weights, int)}
    print(f"Saved {output}: {_space_building.build(**options).summary()}.", file=sys.stderr)


@spaces.command()
def info(space: SpaceArgument = None, output: Output = None) -> None:
    """Show a space's size and settings."""
    options = dict(locals())
    from .. import _space_building

    emit(_space_building.info, options)


@spaces.command()
def export(
    output: Annotated[
        Path, option(".npz (SciPy), .csv, .tsv or .parquet; .txt (word2vec).", "--output", "-o")
    ],
    space: SpaceArgument = None,
    preset: Measure = Preset.default,
    rank: Rank = None,
) -> None:
    """Write a space for other tools."""
    options = dict(locals())
    from .. import _space_building

    _space_building.export(**options)


@spaces.command()
def similarity(
    word1: Annotated[str | None, typer.Argument(help="Or --file, with word1 and word2.")] = None,
    word2: Annotated[list[str] | None, typer.Argument(help="Each is compared with it.")] = None,
    file: File = None,
    columns: Columns = None,
    space: SpaceOption = None,
    preset: Measure = Preset.default,
    rank: Rank = None,
    output: Output = None,
) -> None:
    """The cosine of pairs of words."""
    options = locals() | {"word2": word2 or None}
    from .. import _space_queries

    emit(_space_queries.similarity, options)


@spaces.command()
def neighbours(
    words: Words = None,
    file: File = None,
    columns: Columns = None,
    number: Number = 15,
    min_frequency: MinFrequency = 3.0,
    space: SpaceOption = None,
    preset: Measure = Preset.default,
    rank: Rank = None,
    plot: Plot = None,
    output: Output = None,
) -> None:
    """The most similar words; --plot draws their map."""
    options = locals() | {"words": words or None}
    from .. import _space_queries

    emit(_space_queries.neighbours, options)


@spaces.command()
def associates(
    words: Words = None,
    file: File = None,
    columns: Columns = None,
    number: Number = 15,
    min_count: Annotated[float, option("Leave out pairs seen less often.")] = 5,
    min_frequency: MinFrequency = 3.0,
    space: SpaceOption = None,
    preset: PresetOption = Preset.default,
    output: Output = None,
) -> None:
    """The words that occur near a word, by log odds ratio."""
    options = locals() | {"words": words or None}
    from .. import _space_queries

    emit(_space_queries.associates, options)


@spaces.command()
def learn(
    passage: Annotated[str | None, typer.Argument(help="Text with the new word as ___.")] = None,
    probe: Annotated[list[str] | None, typer.Argument(help="Candidate meanings.")] = None,
    file: Annotated[Path | None, option("A table with passage and probe.", "--file", "-f")] = None,
    columns: Columns = None,
    word: Annotated[str | None, option("The new word, if the passage spells it out.")] = None,
    experience: Annotated[float | None, option("Earlier exemplars of --word to mix in.")] = None,
    space: SpaceOption = None,
    preset: Measure = Preset.default,
    rank: Rank = None,
    output: Output = None,
) -> None:
    """Learn a word from context, and compare it with candidate meanings."""
    options = locals() | {"probe": probe or None}
    from .. import _space_queries

    shown = ("context", "word", "experience", "probe", "similarity", "exemplars", "note")
    emit(_space_queries.learn, options, shown)


@app.command()
def design(
    targets: Annotated[
        list[str] | None, typer.Argument(help="Target words; with --cues, two meanings.")
    ] = None,
    file: Annotated[
        Path | None, option("A table with 'target', or a word a line.", "--file", "-f")
    ] = None,
    columns: Columns = None,
    primes: Annotated[int, option("1, or 2 for conditions RR, RU, UR and UU.")] = 1,
    cues: Annotated[
        int | None, option("Find this many cue words for each meaning instead.")
    ] = None,
    controls: Annotated[
        str, option("'matched' new words, or other targets' primes 're-paired'.")
    ] = "matched",
    norms: Annotated[
        Path | None, option("Candidate primes: a table with 'word' and norms.")
    ] = None,
    match: Annotated[list[str] | None, option("A column of --norms to match on.")] = None,
    tolerance: Annotated[
        list[str] | None, option("The most that a pair may differ.", metavar="NAME=GAP")
    ] = None,
    min_effect: Annotated[float, option("The least predicted effect of a prime, in bits.")] = 0.0,
    min_frequency: MinFrequency = 3.5,
    exclude: Annotated[Path | None, option("A file of words never to use.")] = None,
    taboo: Annotated[bool, option("Let obscenities and slurs in.", "--taboo")] = False,
    any_part_of_speech: Annotated[
        bool, option("Do not match part of speech.", "--any-part-of-speech")
    ] = False,
    space: SpaceOption = None,
    preset: PresetOption = Preset.default,
    seed: Seed = 0,
    balance: Annotated[Path | None, option("Write the table of the balance reached.")] = None,
    output: Output = None,
) -> None:
    """Choose matched primes in counterbalanced lists, or cue words."""
    options = locals() | {"targets": targets or None, "tolerance": numbers(tolerance)}
    import pandas as pd

    from .. import designing

    shown = (
        "list",
        "trial",
        "condition",
        "prime",
        "target",
        "ice_bits",
        "predicted_effect_bits",
        "note",
    )
    result = emit(designing.design, options, () if cues else shown)
    if "balance" in result.attrs:
        reached = pd.DataFrame(result.attrs["balance"]).round(3)
        print(f"\n{reached.to_string(index=False)}", file=sys.stderr)
