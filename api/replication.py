"""`replicate`: the three papers' model results, rerun."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from ._engines import engine_for
from ._output import check_outputs, shown_progress
from ._space_building import build
from .analysis.replication_constraint import constraint_study
from .analysis.replication_findings import SETTINGS, Study, TooFewItemsError
from .analysis.replication_garden_paths import garden_path_study
from .analysis.replication_ice import Models, RereadingModel, example_study
from .analysis.replication_learning import learning_study
from .analysis.replication_priming import priming_study
from .analysis.replication_report import STUDIES, findings_table, not_run, write_report
from .analysis.replication_sensitivity import EFFECTS, sensitivity_study
from .analysis.replication_two_primes import two_prime_study
from .data import replication_stimuli as stimuli
from .data.atomic import PathLike, check_output
from .data.errors import LexpectError, notice
from .data.limits import check_range
from .data.progress import Progress
from .data.published import MissingDataError
from .data.published_tables import DATASETS, dataset_files
from .data.space import Space, SpaceSource, load_space
from .data.tables import Columns, TableSource
from .data.writing import write_table
from .inference.engine import Engine
from .models.ice import ice_model
from .models.similarity import word_vectors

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
        study: run only these: 'garden-paths', 'examples', 'priming', 'two-primes', 'constraint',
            'sensitivity', 'learning'.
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
        if "garden-paths" in names
    }
    counted = None
    if corpus and "learning" in names:
        counted = build(corpus, dimensions=_PAPER_CONTEXT_WORDS, min_count=_RARE_COUNT, held_out=0)
    with shown_progress() as progress:
        run = _Run(engines, load_space(space), counted, own, download, seed, progress)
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


@dataclass
class _Run:
    """Gives each study its models, and the user's stimuli or else the stand-ins."""

    engines: Mapping[str, Engine]
    space: Space
    counted: Space | None
    own: Mapping[str, pd.DataFrame]
    download: bool
    seed: int
    progress: Progress
    _published: dict[str, pd.DataFrame | MissingDataError] = field(default_factory=dict)

    def study(self, name: str) -> Study:
        runs: dict[str, Callable[[], Study]] = {
            "garden-paths": lambda: garden_path_study(self.engines),
            "examples": lambda: example_study(self._models),
            "priming": self._priming,
            "two-primes": lambda: two_prime_study(
                self._models, *self._stimuli("triples"), self.seed
            ),
            "constraint": lambda: constraint_study(self._models, *self._stimuli("contexts")),
            "sensitivity": self._sensitivity,
            "learning": self._learning,
        }
        try:
            return runs[name]()
        except (MissingDataError, TooFewItemsError) as error:
            notice(f"The study '{name}' was not run. {error}")
            return not_run(name, str(error))

    @cached_property
    def _models(self) -> Models:
        return {
            name: RereadingModel(self.space, ice_model(self.space, name).settings)
            for name in SETTINGS
        }

    def _dataset(self, name: str) -> pd.DataFrame:
        """A download that has failed is not tried again."""
        if name not in self._published:
            try:
                paths = dataset_files(name, self.download, self.progress)
                self._published[name] = DATASETS[name].table(paths)
            except MissingDataError as error:
                self._published[name] = error
        if isinstance(found := self._published[name], MissingDataError):
            raise found
        return found

    def _stimuli(self, kind: str) -> tuple[pd.DataFrame, str]:
        if kind in self.own:
            return self.own[kind], "Your own stimuli."
        return stimuli.stand_in(kind, self._dataset)

    def _priming(self) -> Study:
        pairs, source = self._stimuli("pairs")
        others = None if "pairs" in self.own else stimuli.spp_pairs(self._dataset("spp"), "other")
        return priming_study(self._models, pairs, source, others)

    def _sensitivity(self) -> Study:
        found: dict[str, pd.DataFrame | str] = {}
        for kind in EFFECTS:
            try:
                found[kind] = self._stimuli(kind)[0]
            except MissingDataError as error:
                found[kind] = str(error)
        return sensitivity_study(self._models, found, self.progress)

    def _learning(self) -> Study:
        space, names = (self.counted, ["paper"]) if self.counted else (self.space, list(SETTINGS))
        models = {name: word_vectors(space, name, None, self.progress) for name in names}
        return learning_study(models, *self._stimuli("rare_words"), self.seed, self.progress)
