"""`replicate`: the three papers' model results, rerun."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ._engines import engine_for
from ._output import check_outputs, shown_progress
from ._space_building import build
from .analysis.replication.findings import SETTINGS, Study
from .analysis.replication.report import STUDIES, findings_table, write_report
from .analysis.replication.run import Run
from .data.errors import LexpectError
from .data.files.atomic import PathLike, check_output
from .data.files.tables import Columns, TableSource
from .data.files.writing import write_table
from .data.limits import check_range
from .data.published import replication_stimuli as stimuli
from .data.spaces.space import SpaceSource, load_space

_DRAWS, _PAPER_CONTEXT_WORDS, _RARE_COUNT = 2000, 20_000, 3


def replicate(
    *,
    output: PathLike | None = None,
    study: str | Sequence[str] | None = None,
    space: SpaceSource = None,
    corpus: PathLike | Sequence[PathLike] | None = None,
    pairs: TableSource | None = None,
    triples: TableSource | None = None,
    contexts: TableSource | None = None,
    rare_words: TableSource | None = None,
    columns: Columns = None,
    lexicon: PathLike | None = None,
    norms: TableSource | None = None,
    download: bool = True,
    seed: int = 0,
) -> pd.DataFrame:
    """Rerun the papers' results under their settings and the defaults; a row for each claim.

    Args:
        output: NAME.html writes the report, and its tables in the folder NAME_tables. A folder
            gets report.html and the tables.
        study: run only these: 'garden-paths', 'reanalysis', 'examples', 'priming', 'two-primes',
            'constraint', 'sensitivity', 'learning'.
        space, lexicon, norms: your own, in place of the bundled counts.
        corpus: text in which to count McDonald & Ramscar's 20,000 context words.
        pairs, triples, contexts, rare_words: your own stimuli for ICE's Simulations 1, 2 and 3,
            and for McDonald & Ramscar. docs/replication.md gives their columns.
        download: whether to fetch missing stand-ins. A study without data is listed as not run.
    """
    names = [study] if isinstance(study, str) else list(study or STUDIES)
    for name in set(names) - set(STUDIES):
        raise LexpectError(f"There is no study {name[:40]!r}; use {', '.join(STUDIES)}.")
    check_range("seed", seed, 0)
    given = {"pairs": pairs, "triples": triples, "contexts": contexts, "rare_words": rare_words}
    inputs = [*given.values(), space, lexicon, norms]
    page, folder = (None, None) if output is None else _places(Path(output), inputs)
    own = stimuli.read_own(given, columns)
    engines = {
        name: engine_for(name, lexicon=lexicon, norms=norms, draws=draws, seed=seed)
        for name, draws in zip(SETTINGS, (0, _DRAWS), strict=True)
        if {"garden-paths", "reanalysis"} & set(names)
    }
    counted = None
    if corpus and "learning" in names:
        counted = build(corpus, dimensions=_PAPER_CONTEXT_WORDS, min_count=_RARE_COUNT, held_out=0)
    with shown_progress() as progress:
        run = Run(engines, load_space(space), counted, own, download, seed, progress)
        studies: dict[str, Study] = {}
        for name in filter(names.__contains__, STUDIES):
            progress("Running studies", len(studies), len(set(names)))
            studies[name] = run.study(name)
    findings = findings_table(studies)
    if page and folder:
        _write_tables(folder, findings, studies, inputs)
        described = {
            "Space": f"{_name(space, 'bundled')}: {run.space.summary()}",
            "Lexicon": _name(lexicon, "bundled"),
            "Norms": _name(norms, "none but the paper's"),
            "Seed": str(seed),
        }
        write_report(studies, page, described, f"CSV files in the folder {folder.resolve().name}")
    return findings


def _name(source: object, otherwise: str) -> str:
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    return otherwise if source is None else "your own"


def _places(output: Path, inputs: Sequence[object]) -> tuple[Path, Path]:
    """The page, and the folder of tables."""
    if output.suffix.lower() in (".html", ".htm"):
        page, folder = output, output.with_name(f"{output.stem}_tables")
    elif output.is_dir() or not output.suffix:
        page, folder = output / "report.html", output
    else:
        raise LexpectError(f"Cannot tell the format of {output}; give a .html file or a folder.")
    if folder.exists() and not folder.is_dir():
        raise LexpectError(f"{folder} is a file, but the tables need a folder of that name.")
    check_output(page if page.parent.is_dir() else output, inputs)
    return page, folder


def _write_tables(
    folder: Path, findings: pd.DataFrame, studies: Mapping[str, Study], inputs: Sequence[object]
) -> None:
    tables = {folder / "findings.csv": findings} | {
        folder / f"{name}_{part}.csv": table
        for name, study in studies.items()
        for part, table in study.tables.items()
    }
    folder.mkdir(exist_ok=True)
    check_outputs(inputs, tables)
    for path, table in tables.items():
        write_table(table, path)
