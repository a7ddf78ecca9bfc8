"""Narayanan & Jurafsky's threshold, fitted to SAP's garden-path effects.

Under the defaults, this is the fit whose draws `parse` has bundled.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from ...data.published.tables import SAP_MEAN_EFFECTS
from ...inference.reading.engine import Engine
from ...inference.results.diagnostics import INTERVAL
from ...inference.results.fits import pooled
from ...models.networks.reanalysis import PAPER_THRESHOLD
from ..figures import plot_style
from ..fits.reanalysis_plots import item_plot, threshold_plot
from ..intervals import Estimate
from .findings import BUILT_IN, Finding, Picture, Study, positive


def _estimate(draws: Any) -> Estimate:
    return Estimate(np.median(draws), *np.quantile(draws, INTERVAL))


def _threshold(claim: str, draws: Any) -> Finding:
    estimate = _estimate(draws)
    return Finding(claim, f"{PAPER_THRESHOLD:g}, by choice", estimate, "to 1").judged(
        estimate.low <= PAPER_THRESHOLD <= estimate.high,
        f"The posterior's 95% interval leaves out {PAPER_THRESHOLD:g}.",
    )


def _means(predicted: Any, construction: pd.Series) -> Iterator[Finding]:
    for name, mean in SAP_MEAN_EFFECTS.items():
        estimate = _estimate(predicted[:, construction == name].mean(axis=1))
        yield Finding(f"The mean effect in {name}", f"{mean:g} (SAP)", estimate, "ms", BUILT_IN)


def reanalysis_study(engine: Engine, items: pd.DataFrame, trials: pd.DataFrame, seed: int) -> Study:
    from ...inference.behaviour.item_effects import ItemFit, measured_effects, posterior_of  # JAX

    measured = measured_effects(trials)
    fit = ItemFit(engine.unpruned(), items, measured, SAP_MEAN_EFFECTS)
    draws, one_cost = fit.sample(seed), fit.sample(seed, has_own_costs=False)
    predicted, posterior = pooled(draws["predicted"]), posterior_of(draws)
    effects = items.groupby("item", sort=False)[["construction"]].first()
    effects["predicted"] = predicted.mean(axis=0)
    effects["low"], effects["high"] = np.quantile(predicted, INTERVAL, axis=0)
    effects = effects.join(measured.rename(columns={"effect": "observed"}))
    seen = effects.dropna()
    r = pearsonr(seen["predicted"], seen["observed"])
    findings = [
        _threshold("The threshold, with a cost for each ambiguity", draws["threshold"]),
        _threshold("The threshold, with one cost for all", one_cost["threshold"]),
        *_means(predicted, effects["construction"]),
        positive(
            "NP/Z items whose right reading trails further cost more",
            "",
            Estimate(r.statistic, *r.confidence_interval()),
            unit="r",
        ).unpublished(),
    ]
    with plot_style():
        pictures = [
            Picture(
                threshold_plot({name: pooled(draws[name]) for name in posterior}),
                "The threshold, with a cost for each ambiguity, and the share of readers who drop "
                "a reading.",
            ),
            Picture(item_plot(seen, "ms"), "The NP/Z items, with 95% intervals."),
        ]
    parameters = [(name, *_estimate(x)) for name, x in draws.items() if name != "predicted"]
    return Study(
        f"The paper set its threshold by hand. Here it is fitted to self-paced reading in the SAP "
        f"Benchmark (Huang et al. 2024): the effects of {len(seen)} NP/Z items, from "
        f"{trials['subject'].nunique():,} readers, and the mean effects of three constructions. "
        "An effect is the ambiguous sentence less its control, over the disambiguating word and "
        "the next two.",
        {"default": findings},
        pictures,
        {
            "parameters": pd.DataFrame(parameters, columns=["parameter", "median", "low", "high"]),
            "items": effects.reset_index(),
            "draws": pd.DataFrame(posterior),
        },
        {"parameters": "The posterior that gives p_reanalysis and reanalysis_ms."},
    )
