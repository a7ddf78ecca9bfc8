"""What a replication yields: claims with their verdicts, figures and tables."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from ...data.errors import LexpectError
from ..intervals import ALPHA, Estimate
from .statistics import FTest

HOLDS, FAILS, BUILT_IN = "holds", "fails", "by construction"
NOT_RUN, NO_STAND_IN, NOT_IN_PAPER = "not run", "no stand-in", "not in the paper"
SETTINGS = {"paper": "Paper's settings", "default": "lexpect's defaults"}
FEWEST_ITEMS = 3
_ENOUGH_POWER = 0.8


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
    reason: str = ""
    """Why it fails, if it does."""

    def judged(self, holds: object, otherwise: str) -> Finding:
        return self._replace(verdict=HOLDS if holds else FAILS, reason="" if holds else otherwise)

    def unpublished(self) -> Finding:
        """The paper never ran this, so it can neither hold nor fail."""
        outcome = "found here" if self.verdict == HOLDS else "not found here"
        return self._replace(
            verdict=NOT_IN_PAPER, detail="; ".join(filter(None, (outcome, self.detail))), reason=""
        )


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


def positive(
    claim: str, published: str, estimate: Estimate, test: FTest | str = "", unit: str = "bits"
) -> Finding:
    """A difference holds if its whole interval is above zero."""
    reason = "It goes the other way." if estimate.high < 0 else "Its interval includes zero."
    finding = Finding(claim, published, estimate, unit, detail=str(test))
    return finding.judged(estimate.low > 0, reason)


def significant(claim: str, published: str, test: FTest) -> Finding:
    finding = Finding(claim, published, Estimate(test.f), "F", detail=str(test))
    return finding.judged(test.p < ALPHA, "The conditions differ by no more than chance allows.")


def absent(claim: str, published: str, test: FTest) -> Finding:
    """The paper found no effect. That holds if we find none either."""
    theirs = re.search(r"\(\d+, (\d+)\)", published)
    assert theirs, "the published test gives its degrees of freedom"
    power = test.power(int(theirs[1]), ALPHA)
    upshot = (
        "so the paper may well have missed it"
        if power < _ENOUGH_POWER
        else "so the number of items does not explain this: our stimuli, corpus or settings differ"
    )
    reason = (
        f"We find an effect. With the paper's number of items, one of this size is found "
        f"{min(power, 0.99):.0%} of the time, {upshot}."
    )
    return significant(claim, published, test).judged(test.p >= ALPHA, reason)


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
