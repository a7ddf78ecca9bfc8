"""Pruning against surprisal on SAP's NP/Z trials, as docs/reanalysis.md reports it.

Give a folder for the fits. Those that are there already are not run again.
"""

import sys
import time
from pathlib import Path

import pandas as pd

import lexpect

BASELINE = "region + log_frequency + length + log(trial_number) + (1 | subject) + (1 | item)"
PRUNING = "reanalysis + reanalysis_lag1 + reanalysis_lag2"
SURPRISAL = "bits + bits_1_back + bits_2_back"
MODELS = {"pruning": PRUNING, "surprisal": SURPRISAL, "both": f"{PRUNING} + {SURPRISAL}"}
SHORT_RUN = {"chains": 2, "warmup": 100, "draws": 250}


def with_surprisal(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials lack the words before the disambiguating one, so the lags come from `parse`."""
    words = lexpect.parse(list(trials["sentence"].unique()))
    bits = words.groupby("sentence")["surprisal_bits"]
    lags = {"bits": bits.shift(0), "bits_1_back": bits.shift(1), "bits_2_back": bits.shift(2)}
    return trials.merge(words[["sentence", "position"]].assign(**lags))


def main(folder: Path) -> None:
    trials, fits = with_surprisal(lexpect.datasets.load("sap_trials")), {}
    for family in ("lognormal-mixture", "lognormal"):
        for name, terms in MODELS.items():
            path = fits[f"{name}, {family}"] = folder / f"{name}_{family}.nc"
            if path.exists():
                continue
            wall, cpu = time.perf_counter(), time.process_time()
            run = SHORT_RUN if len(fits) > 1 else {}
            formula = f"rt ~ {terms} + {BASELINE}"
            lexpect.fit(trials, formula=formula, family=family, ice=False, output=path, **run)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(f"{path.name}: {wall:.0f} s, {cpu:.0f} s of CPU")
            shown = ["parameter", "median", "lower", "upper", "r_hat", "ess_bulk", "note"]
            print(lexpect.report(path)[shown].head(24).round(3).to_string(), flush=True)
    for by in (None, "item"):
        print(lexpect.compare(fits, by=by).round(1).to_string(), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
