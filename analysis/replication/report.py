"""The replications as one table of findings, and as one page."""

import math
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import pandas as pd

from ...data.files.atomic import PathLike
from ..figures import png_bytes
from ..pages.rendering import write_page
from .findings import FAILS, HOLDS, NOT_RUN, SETTINGS, Finding, Study

_ICE = "McDonald & Brew"
STUDIES = {
    "garden-paths": ("Narayanan & Jurafsky (1998)", "Table 1 and Figures 6 and 7"),
    "reanalysis": ("Narayanan & Jurafsky (1998)", "The threshold, fitted to reading times"),
    "examples": (_ICE, "Worked examples"),
    "priming": (_ICE, "Simulation 1: priming by lexical relation"),
    "two-primes": (_ICE, "Simulation 2: multiple priming"),
    "constraint": (_ICE, "Simulation 3: contextual constraint"),
    "sensitivity": (_ICE, "Sensitivity to the two parameters"),
    "learning": ("McDonald & Ramscar (2001)", "Learning a word from its contexts"),
}
"""Each one's paper and title."""


def not_run(name: str, reason: str) -> Study:
    finding = Finding(STUDIES[name][1], "", verdict=NOT_RUN, detail=reason)
    return Study(findings={settings: [finding] for settings in SETTINGS})


def findings_table(studies: Mapping[str, Study]) -> pd.DataFrame:
    """A row for each claim under each of the settings."""
    rows = [
        (name, settings, each.claim, each.published, *each.estimate, *each[3:])
        for name, study in studies.items()
        for settings, findings in study.findings.items()
        for each in findings
    ]
    columns = ["study", "settings", "claim", "published", "ours", "low", "high"]
    return pd.DataFrame(rows, columns=[*columns, *Finding._fields[3:]])


def _number(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"


def _section(name: str, study: Study) -> dict[str, Any]:
    claims: dict[tuple[str, str], dict[str, Finding]] = {}
    for settings, findings in study.findings.items():
        for finding in findings:
            claims.setdefault((finding.claim, finding.published), {})[settings] = finding
    verdicts = {
        settings: [finding.verdict for finding in findings]
        for settings, findings in study.findings.items()
    }
    return {
        "name": name,
        "paper": STUDIES[name][0],
        "title": STUDIES[name][1],
        "study": study,
        "claims": claims,
        "tallies": {s: pd.Series(each).value_counts().to_dict() for s, each in verdicts.items()},
        "pictures": [(png_bytes(figure), caption) for figure, caption in study.pictures],
    }


def write_report(
    studies: Mapping[str, Study], path: PathLike, inputs: Mapping[str, str], tables: str
) -> None:
    """`inputs` describes what the models read, and `tables` names the folder of the tables."""
    write_page(
        "replication.html",
        path,
        sections=[_section(name, study) for name, study in studies.items()],
        settings=SETTINGS,
        styles={HOLDS: "holds", FAILS: "fails"},
        number=_number,
        inputs=inputs,
        tables=tables,
        version=version("lexpect"),
    )
