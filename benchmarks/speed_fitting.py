"""Fits of behaviour: beside Bambi with nutpie, with 2,000 readers, and with ten times the rows.

BAMBI_PYTHON names an interpreter that has bambi and nutpie, if this one has not.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import lexpect

from .accuracy_fitting import READING, SAP_FORMULA
from .timing import Row, time_command, time_program

EXAMPLE = Path(__file__).parents[1] / "examples" / "simulated_trials.csv"
_READING = [part for option, value in READING.items() for part in (f"--{option}", value)]
_UNIT = "effective samples"


def standardised_for_bambi(trials: pd.DataFrame) -> pd.DataFrame:
    words = lexpect.ice(trials).rename(columns=lambda name: name.removesuffix("_bits"))
    words = words.assign(log_rt=np.log(words["rt"])).dropna(subset="context_gain")
    columns = ["log_rt", "distinctiveness", "log_frequency", "length", "context_gain"]
    numbers = words[columns].astype(float)
    return ((numbers - numbers.mean()) / numbers.std()).join(words[["subject", "item"]])


def against_bambi(scratch: Path) -> Iterator[Row]:
    """Whole programs are timed. The worst parameter is among those that are not a level's own."""
    table, scaled, fit, sizes = (scratch / name for name in ("a.csv", "b.csv", "a.nc", "b.json"))
    standardised_for_bambi(lexpect.datasets.load("brothers", output=table)).to_csv(scaled)
    ours = time_command("fit", "--data", table, *_READING, "-o", fit)
    python = os.environ.get("BAMBI_PYTHON", sys.executable)
    theirs = time_program(python, Path(__file__).with_name("bambi_fit.py"), scaled, sizes)
    our_sizes = lexpect.report(fit).set_index("parameter")["ess_bulk"]
    their_sizes = json.loads(sizes.read_text())
    for job, our_size, their_size in (
        ("the gain's slope", our_sizes["beta[context_gain]"], their_sizes["context_gain"]),
        ("the worst parameter", our_sizes.min(), min(their_sizes.values())),
    ):
        peer = Row("Bambi with nutpie", theirs, their_size, _UNIT)
        yield Row(f"`fit`, Brothers & Kuperberg: {job}", ours, our_size, _UNIT, peer)


def with_more_readers(scratch: Path) -> Iterator[Row]:
    """SAP's NP/Z trials. Then, in shorter runs, a tenth of the readers, all, and ten of each."""
    table, smaller = scratch / "sap.csv", None
    trials = lexpect.datasets.load("sap_trials", output=table)
    command = ("fit", "--data", table, "--no-ice", "--formula", SAP_FORMULA)
    yield Row("`fit`, SAP's 2,000 readers with correlated slopes", time_command(*command))
    copies = pd.concat(trials.assign(subject=trials["subject"] + 10_000 * k) for k in range(10))
    for rows in (trials[trials["subject"] % 10 == 0], trials, copies):
        rows.to_csv(table, index=False)
        timing = time_command(*command, "--chains", 2, "--warmup", 300, "--draws", 500)
        yield Row(
            f"The same, two short chains, {len(rows):,} rows", timing, len(rows), "rows", smaller
        )
        smaller = Row("a tenth of the rows", timing, len(rows), "rows")


def rows(corpus: Path, scratch: Path) -> Iterator[Row]:
    fit = scratch / "small.nc"
    yield Row("`fit`, 576 trials", time_command("fit", "--data", EXAMPLE, *_READING, "-o", fit))
    yield Row("`predict`, 576 trials", time_command("predict", fit, "--file", EXAMPLE))
    yield from against_bambi(scratch)
    yield from with_more_readers(scratch)
