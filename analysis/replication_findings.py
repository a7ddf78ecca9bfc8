"""What a replication yields: claims with their verdicts, figures and tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from ..data.errors import LexpectError
from .intervals import ALPHA, Estimate
from .replication_statistics import FTest

HOLDS, FAILS, BUILT_IN = "holds", "fails", "by construction"
NOT_RUN, NO_STAND_IN = "not run", "no stand-in"
SETTINGS = {"paper": "Paper's settings", "default": "lexpect's defaults"}
FEWEST_ITEMS = 3


class TooFewItemsError(LexpectError):
    """So few stimuli have vectors that a study cannot be run."""


class Finding(NamedTuple):
    """One of a paper's results, beside ours."""

    claim: str
    published: str
    estimate: Estimate = Estimate()
    unit: str = ""
    verdict: str = ""
    detail: str = ""


class Picture(NamedTuple):
    figure: Figure
    caption: str


@dataclass
class Study:
    stimuli: str = ""
    """What it was run on, and how that differs from the paper."""
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    """By the name of the settings."""
    pictures: list[Picture] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    shown: dict[str, str] = field(default_factory=dict)
    """The captions of the tables that are small enough for the page."""


def verdict(holds: object) -> str:
    return HOLDS if holds else FAILS


def positive(
    claim: str, published: str, estimate: Estimate, test: FTest | str = "", unit: str = "bits"
) -> Finding:
    """A difference holds if its whole interval is above zero."""
    return Finding(claim, published, estimate, unit, verdict(estimate.low > 0), str(test))


def significant(claim: str, published: str, test: FTest) -> Finding:
    return Finding(claim, published, Estimate(test.f), "F", verdict(test.p < ALPHA), str(test))


def absent(claim: str, published: str, test: FTest) -> Finding:
    """The paper found no effect. That holds if we find none either."""
    return significant(claim, published, test)._replace(verdict=verdict(test.p >= ALPHA))


def require_items(found: int, given: int, what: str) -> None:
    if found < FEWEST_ITEMS:
        raise TooFewItemsError(
            f"Only {found} of the {given:,} {what} can be used, and {FEWEST_ITEMS} are needed. "
            "Give more stimuli, or a space from a larger corpus."
        )


def by_settings(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, whose first column names the settings."""
    return pd.concat(tables, names=["settings"]).reset_index(level=0).reset_index(drop=True)


def estimate_table(name: str, estimates: Iterable[tuple[object, Estimate]]) -> pd.DataFrame:
    rows = [(label, *estimate) for label, estimate in estimates]
    return pd.DataFrame(rows, columns=[name, *Estimate._fields])
