"""Tables that come with their columns named and typed: frames, Parquet files and R's .rds."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..errors import LexpectError
from .atomic import PathLike
from .text import check_rows, check_size, read_bytes


def is_frame(source: object) -> bool:
    """Whether this is a table of pandas, polars or Arrow, without importing the last two."""
    return hasattr(type(source), "columns")


def as_pandas(frame: Any) -> pd.DataFrame:
    if isinstance(frame, pd.DataFrame):
        return frame
    if hasattr(frame, "collect"):  # a lazy polars frame
        frame = frame.collect()
    if not hasattr(frame, "to_pandas"):
        raise LexpectError(f"Expected a pandas or polars DataFrame, not {type(frame)}.")
    return frame.to_pandas()


def read_parquet(path: PathLike) -> pd.DataFrame:
    import pyarrow
    from pyarrow import parquet

    try:
        layout = parquet.read_metadata(path)
        check_rows(str(path), layout.num_rows)
        groups = map(layout.row_group, range(layout.num_row_groups))
        check_size(path, sum(group.total_byte_size for group in groups))
        return pd.read_parquet(path)
    except (OSError, pyarrow.ArrowException) as error:
        raise LexpectError(f"Cannot read {path}: it is missing or is not Parquet.") from error


def read_rds(path: PathLike) -> pd.DataFrame:
    """A data frame, tibble or data.table that `saveRDS` wrote. No R code is run."""
    import rdata

    content = read_bytes(path)
    classes: Any = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "Date": lambda days, _: pd.to_datetime(days, unit="D").array,
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s", utc=True).array,
    }
    try:
        with warnings.catch_warnings(action="ignore"):  # of each class it has no converter for
            parsed = rdata.parser.parse_data(content, extension=".rds")
            frame = rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
    except Exception as error:  # rdata has no error class of its own
        raise LexpectError(
            f"{path} is damaged, or is not a data frame of plain columns from R's saveRDS."
        ) from error
    if not isinstance(frame, pd.DataFrame):
        raise LexpectError(f"{path} holds no data frame. In R: saveRDS(as.data.frame(x), FILE).")
    if pd.api.types.is_numeric_dtype(frame.index):  # R's own numbering, from 1
        frame = frame.reset_index(drop=True)
    return frame.rename(columns=str)


def _data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """R's scale() leaves a column as a matrix of one column."""
    from rdata.conversion import dataframe_constructor

    flat = {
        name: np.asarray(cells)[:, 0] if getattr(cells, "shape", ())[1:] == (1,) else cells
        for name, cells in columns.items()
    }
    return dataframe_constructor(flat, attributes)
