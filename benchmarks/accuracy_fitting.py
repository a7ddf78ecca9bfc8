"""The results of docs/fitting-models.md: agreement with lme4, and fits of two published studies.

    python -m benchmarks.accuracy_fitting [lme4] [reading] [priming] [shuffled]

`lme4` needs Rscript with that package.
"""

import io
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import lexpect

_SHOWN = ["parameter", "median", "lower", "upper", "r_hat", "ess_bulk", "note"]
READING = {"response": "rt", "item": "item", "subject": "subject"}
PRIMING = {"response": "z_rt", "item": "target", "family": "normal"}
SAP_FORMULA = "log(rt) ~ condition + (1 + condition | subject) + (1 + condition | item)"
_READING_FORMULA = (
    "log(rt) ~ distinctiveness + log_frequency + length + context_gain"
    " + (1 + context_gain || subject) + (1 + context_gain || item)"
)


def show(title: str, fit: Any, pattern: str) -> None:
    summary = lexpect.report(fit)
    rows = summary[summary["parameter"].str.match(pattern)]
    print(f"\n{title}\n{rows[_SHOWN].to_string(index=False, float_format='{:.4g}'.format)}")
    worst = (
        summary["r_hat"].max(),
        summary["ess_bulk"].min(),
        fit["sample_stats"]["diverging"].sum(),
    )
    print(
        "R-hat at most {:.3f}, bulk ESS at least {:.0f}, {:d} divergences".format(*worst),
        flush=True,
    )


def beside_lme4(trials: pd.DataFrame, formula: str, fit: Any) -> pd.DataFrame:
    """A row for each estimate that lme4 prints, by REML, with the posterior's summary of it."""
    command = ["Rscript", str(Path(__file__).with_name("lme4_estimates.R")), formula]
    printed = subprocess.check_output(command, input=trials.to_csv(index=False), text=True)
    theirs = pd.read_csv(io.StringIO(printed), index_col="parameter")
    ours = lexpect.report(fit).set_index("parameter")[["median", "sd", "lower", "upper"]]
    ours.index = ours.index.str.replace(r"\[T\.(\w+)\]", r"\1", regex=True)
    return theirs.join(ours)


def lme4() -> None:
    trials = lexpect.datasets.load("sap_trials")
    fit = lexpect.fit(trials, formula=SAP_FORMULA, ice=False)
    print(beside_lme4(trials, SAP_FORMULA, fit).round(4).to_string(), flush=True)

    trials = lexpect.datasets.load("brothers")
    fit = lexpect.fit(trials, **READING)
    weight = float(np.median(fit["posterior"]["update_weight"]))  # which lme4 cannot estimate
    words = lexpect.ice(trials, prior_weight=1 - weight, sample_size=weight)
    words = words.rename(columns=lambda name: name.removesuffix("_bits"))
    words["context_gain"] -= words["context_gain"].mean()
    print(beside_lme4(words, _READING_FORMULA, fit).round(4).to_string(), flush=True)


def _against_baseline(title: str, trials: pd.DataFrame, by: str, **options: Any) -> None:
    fits = {
        "with the gain": lexpect.fit(trials, **options),
        "baseline": lexpect.fit(trials, **options, gain=False),
    }
    show(title, fits["with the gain"], "update_weight|effect")
    for unit in (None, by):
        table = lexpect.compare(fits, by=unit).round(2)
        print(f"\nLeaving out one {unit or 'row'}\n{table.to_string(index=False)}", flush=True)


def reading() -> None:
    fit = lexpect.fit(lexpect.datasets.load("brothers"), **READING)
    show("Brothers & Kuperberg", fit, "update_weight|effect")


def priming() -> None:
    formula = "relatedness + log_frequency + length + is_content"
    _against_baseline("Priming", lexpect.datasets.load("spp"), "target", formula=formula, **PRIMING)


def shuffled() -> None:
    """Each pair gets another pair's prime, at both its delays, so the gain means nothing."""
    trials = lexpect.datasets.load("spp")
    pairs = trials.groupby(["target", "prime"]).ngroup()
    primes = np.random.default_rng(0).permutation(trials.groupby(pairs)["prime"].first())
    _against_baseline("Shuffled primes", trials.assign(prime=primes[pairs]), "target", **PRIMING)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (lme4, reading, priming, shuffled)}
    for name in sys.argv[1:] or parts:
        parts[name]()
