"""Looking into the garden-path lexicon, and counting your own."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ._engines import engine_for
from ._output import STANDARD_OUTPUT, check_outputs, deliver, shown_progress
from .analysis.garden_paths.verb_tables import role_columns, verb_table
from .data.errors import LexpectError
from .data.files.atomic import PathLike, atomic_path
from .data.files.tables import Columns, TableSource, read_table
from .data.stimuli.shapes import names_a_file


def roles(
    verb: TableSource | None = None,
    noun: str | Sequence[str] | None = None,
    *,
    file: TableSource | None = None,
    output: PathLike | None = None,
    columns: Columns = None,
    preset: str = "default",
    lexicon: PathLike | None = None,
    norms: TableSource | None = None,
) -> pd.DataFrame:
    """Thematic fit: `p_agent`, that a noun is the verb's agent rather than its patient.

    Give a verb and one or more nouns, or a table with the columns `verb` and `noun`.
    """
    source = file if verb is None else verb
    if isinstance(verb, str) and not names_a_file(verb):
        nouns = [noun] if isinstance(noun, str) else list(noun or [])
        source = pd.DataFrame({"verb": verb, "noun": nouns}) if nouns else None
    if source is None or (verb is not None and file is not None):
        raise LexpectError("Give either a verb and nouns, or a table (--file).")
    check_outputs([source, lexicon, norms], [output])
    table = read_table(source, [("verb", "noun")], columns)
    pairs = table.texts("verb"), table.texts("noun")
    supports = engine_for(preset, lexicon=lexicon, norms=norms).supports
    return deliver(table.with_results(role_columns(supports, *pairs)), output)


def show(
    verbs: str | Sequence[str],
    *,
    output: PathLike | None = None,
    preset: str = "default",
    lexicon: PathLike | None = None,
    norms: TableSource | None = None,
) -> pd.DataFrame:
    """A verb's tenses, frames and commonest role fillers: counts, estimates and 95% intervals."""
    check_outputs([lexicon, norms], [output])
    supports = engine_for(preset, lexicon=lexicon, norms=norms).supports
    return deliver(verb_table(supports, [verbs] if isinstance(verbs, str) else verbs), output)


def grammar(*, output: PathLike | None = None, lexicon: PathLike | None = None) -> str:
    """The lexicon's grammar as text, to be edited and given to `parse` as `grammar`."""
    from .data.treebanks.lexicon_file import load_lexicon
    from .models.syntax.grammar import estimate_grammar

    check_outputs([lexicon], others=[None if output == STANDARD_OUTPUT else output])
    text = estimate_grammar(load_lexicon(lexicon)).to_text()
    if output == STANDARD_OUTPUT:
        sys.stdout.write(text)
    elif output is not None:
        with atomic_path(output) as temporary:
            temporary.write_text(text, encoding="utf-8")
    return text


def build(
    corpus: PathLike | Sequence[PathLike],
    *,
    output: PathLike,
    weights: Mapping[str, float] | None = None,
    spacy_model: str = "en_core_web_md",
    parses: PathLike | None = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Count a lexicon and its grammar from English CoNLL-U or, with spaCy, raw text.

    Args:
        corpus: files, folders or globs.
        weights: by the start of a file's name, how much its counts weigh; the default is 1.
        parses: the folder that keeps the parses of raw text, so that a run can be resumed. The
            default is beside the output.
    Returns:
        The numbers of tokens, words, verbs, nouns and rules.
    """
    from .data.files.text import extension
    from .data.spaces.corpus import find_files
    from .data.treebanks.annotate import annotate
    from .data.treebanks.lexicon_file import load_lexicon, save_lexicon
    from .models.induction.parse_counts import check_weights, count_files
    from .models.induction.tabulation import tabulate
    from .models.syntax.grammar import estimate_grammar
    from .models.syntax.roles import with_latent_classes
    from .models.syntax.smoothing import Smoothing

    files = [file.path for file in find_files(corpus)]
    check_outputs([files], others=[output])
    check_weights(weights or {}, files)
    workers = max(workers or os.cpu_count() or 1, 1)
    parsed = [path for path in files if extension(path).startswith(".conll")]
    with shown_progress() as progress:
        if raw := [path for path in files if path not in parsed]:
            folder = Path(parses or f"{output}.parses")
            parsed += annotate(raw, folder, spacy_model, workers, progress)
        tallies = count_files(parsed, weights or {}, workers, progress)
        counts = tabulate(tallies, Smoothing.of(load_lexicon()))
        rules = estimate_grammar(counts).rules
        save_lexicon(with_latent_classes(counts, progress), output)
    sizes = {name: len(getattr(counts, name)) for name in ("words", "verbs", "nouns")}
    tokens = round(counts.class_counts.sum(dtype=float))
    return pd.DataFrame([{"tokens": tokens, **sizes, "rules": len(rules)}])
