"""Simulation-based calibration (Talts et al. 2018).

Parameters and data are drawn from the exact model, and the fast sampler is run on the data. If
it is right, the rank of each true value among its draws is uniform.
"""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import pandas as pd
from numpyro.infer import Predictive
from scipy.stats import kstest

from ...data.limits import check_range
from ...data.progress import Progress, silent
from ...models.priors import Priors
from .compiling import compiled
from .sampler import Arrays, Sampling

DRAWS = 99
_THINNING = 3
SAMPLING = Sampling(chains=1, warmup=150, draws=DRAWS * _THINNING, target_accept=0.9)
Study = tuple[Callable[..., Any], Callable[[Arrays, int], Arrays]]
"""The exact model without observations, and the fast sampler for one simulation of it."""


def calibration_ranks(
    study: Callable[[Priors, int], Study],
    simulations: int,
    priors: Priors,
    seed: int,
    progress: Progress = silent,
) -> pd.DataFrame:
    """A row a simulation and a column a parameter: how many of 99 draws lie below the truth."""
    check_range("simulations", simulations, 10, 10_000)
    exact, sample = study(priors, seed)
    with jax.enable_x64(True):
        simulate = compiled(Predictive(exact, num_samples=simulations).__call__, hastily=True)
        truths = jax.device_get(simulate(jax.random.key(seed)))
    rows = []
    for number in range(simulations):
        truth = {name: values[number] for name, values in truths.items()}
        ranks: dict[str, Any] = {}
        for name, draws in sample(truth, seed + number).items():
            if name in truth:
                below = (draws[0, ::_THINNING] < truth[name]).sum(axis=0)
                is_level = name.endswith(("_intercept", "_slope")) or name.startswith(
                    ("doc", "group")
                )
                shown = below.ravel()[: 1 if is_level else None]
                ranks |= {f"{name}[{k}]" if below.ndim else name: r for k, r in enumerate(shown)}
        rows.append(ranks)
        progress("Calibrating", number + 1, simulations)
    return pd.DataFrame(rows)


def uniformity(ranks: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Kolmogorov-Smirnov tests of the ranks, and of their distance from the middle.

    The first sees a shifted posterior, and the second one that is too wide or too narrow.
    `uniform` is false where either fails at 1%, corrected for all the tests in the table.
    """
    u = (ranks + np.random.default_rng(seed).random(ranks.shape)) / (DRAWS + 1)
    folded = (2 * u - 1).abs()
    p_location, p_width = (kstest(values, "uniform", axis=0).pvalue for values in (u, folded))
    columns = {"parameter": ranks.columns, "simulations": len(ranks)}
    columns |= {"coverage_90": (folded < 0.9).mean().to_numpy()}
    uniform = np.minimum(p_location, p_width) > 0.01 / (2 * ranks.shape[1])
    return pd.DataFrame(
        columns | {"p_location": p_location, "p_width": p_width, "uniform": uniform}
    )
