"""Published stimuli and human measurements, downloaded once and checked against their hashes.

With LEXPECT_DATA set, they are read from that folder instead and nothing is downloaded.
"""

from pathlib import Path

import pandas as pd

from ._output import check_outputs, deliver, shown_progress
from .data.files.atomic import PathLike
from .data.published.sources import ORIGINS, data_folder
from .data.published.tables import DATASETS, dataset_files

__all__ = ["catalogue", "files", "load"]


def catalogue(*, output: PathLike | None = None) -> pd.DataFrame:
    """A row for each file of each data set: where it comes from, and whether it is at hand."""
    check_outputs([], [output])
    rows = [
        (name, each.description, path.is_file(), str(path), ORIGINS[each.folder].url(path.name))
        for name, each in DATASETS.items()
        for path in (data_folder() / each.folder / file for file in each.files)
    ]
    columns = ["name", "description", "at_hand", "path", "url"]
    return deliver(pd.DataFrame(rows, columns=columns), output)


def files(name: str, *, download: bool = True) -> list[Path]:
    """A data set's files as published, such as SyntaxGym's suites with their formulas."""
    with shown_progress() as progress:
        return dataset_files(name, download, progress)


def load(name: str, *, download: bool = True, output: PathLike | None = None) -> pd.DataFrame:
    """A data set as one tidy table, with the column names that lexpect's functions read."""
    check_outputs([], [output])
    paths = files(name, download=download)
    check_outputs(paths, [output])
    return deliver(DATASETS[name].table(paths), output)
