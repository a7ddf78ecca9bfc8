"""Bambi with nutpie on the model that lexpect fits to Brothers & Kuperberg, as a program.

    python bambi_fit.py STANDARDISED.csv ESS.json

Bambi cannot compute the gain inside the model, so it is given the gain at one update weight.
"""

import json
import sys
from pathlib import Path

import arviz
import bambi
import pandas as pd

FORMULA = (
    "log_rt ~ distinctiveness + log_frequency + length + context_gain"
    " + (1 + context_gain | subject) + (1 + context_gain | item)"
)


def main(table: str, output: str) -> None:
    def normal(sd: object) -> object:
        return bambi.Prior("Normal", mu=0, sigma=sd)

    def half(sd: float) -> object:
        return bambi.Prior("HalfNormal", sigma=sd)

    priors = {"Intercept": normal(5), "common": normal(1), "sigma": half(2)}
    for factor in ("subject", "item"):
        priors |= {f"1|{factor}": normal(half(1)), f"context_gain|{factor}": normal(half(0.25))}
    model = bambi.Model(FORMULA, pd.read_csv(table), priors=priors, auto_scale=False)
    fit = model.fit(inference_method="nutpie", chains=4, tune=500, draws=1000, random_seed=0)
    scalars = [name for name, draws in fit.posterior.items() if draws.ndim == 2]
    sizes = arviz.ess(fit, var_names=scalars)
    Path(output).write_text(json.dumps({name: float(sizes[name]) for name in scalars}))


if __name__ == "__main__":
    main(*sys.argv[1:])
