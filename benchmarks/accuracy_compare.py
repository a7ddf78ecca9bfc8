"""`compare --by item` against refitting without each item, on simulated trials.

python -m benchmarks.accuracy_compare
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

import lexpect
from lexpect.inference.results.fits import pooled

SUBJECTS, ITEMS = 30, 8
FORMULA = "x + (1 | subject) + (1 | item)"


def simulated(family: str) -> pd.DataFrame:
    generator = np.random.default_rng(0)
    subject, item = np.indices((SUBJECTS, ITEMS)).reshape(2, -1)
    x = generator.normal(size=len(item))
    mu = x + generator.normal(size=SUBJECTS)[subject] + generator.normal(size=ITEMS)[item]
    y = generator.normal(mu) if family == "normal" else generator.binomial(1, special.expit(mu))
    return pd.DataFrame({"subject": subject, "item": item, "x": x, "y": y})


def density_of_new_item(fit: Any, rows: pd.DataFrame, family: str) -> float:
    """Averaged over the draws, and over a grid of the item's intercept."""
    draws = {name: pooled(values) for name, values in fit["posterior"].data_vars.items()}
    places = pd.Index(fit["posterior"]["subject"].values).get_indexer(rows["subject"].astype(str))
    unit = draws["subject_coefficient_sd"] / draws["subject_sd"][:, None]
    mu = draws["coefficient_intercept"][:, None] + draws["coefficient"] * rows["x"].to_numpy()
    grid, y = np.linspace(-5, 5, 101), rows["y"].to_numpy()
    mu = mu + unit * draws["subject_intercept"][:, places]
    mu = mu + grid[:, None, None] * draws["item_coefficient_sd"]
    if family == "normal":
        densities = stats.norm.logpdf(y, mu, draws["residual_sd"][:, None])
    else:
        densities = stats.bernoulli.logpmf(y, special.expit(mu))
    weights = special.softmax(-(grid**2) / 2)[:, None] / mu.shape[1]
    return float(special.logsumexp(densities.sum(axis=-1), b=weights))


def main() -> None:
    warnings.simplefilter("ignore", lexpect.LexpectNotice)
    for family in ("normal", "bernoulli"):
        trials = simulated(family)
        options: Any = {"response": "y", "formula": FORMULA, "family": family, "ice": False}
        options |= {"chains": 2, "target_accept": 0.9}
        fits = dict.fromkeys("ab", lexpect.fit(trials, **options))
        by_item, by_trial = (lexpect.compare(fits, by=by)["elpd_loo"][0] for by in ("item", None))
        refitted = sum(
            density_of_new_item(lexpect.fit(trials.drop(rows.index), **options), rows, family)
            for _, rows in trials.groupby("item")
        )
        print(f"{family}: refits {refitted:.1f}, by item {by_item:.1f}, by trial {by_trial:.1f}")


if __name__ == "__main__":
    main()
