"""Fitting the parameters of reanalysis to garden-path effects, as the bundled posterior is."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np
import pandas as pd

from ...data.stimuli.shapes import read_stimuli
from ...models.networks.reanalysis import Demand, demand
from ...models.reanalysis_model import ItemEffects, item_effects_model
from ..mcmc.sampler import Arrays, Sampler, Sampling
from ..reading.engine import Engine
from ..reading.reanalysis_posterior import Posterior, cost_name, thinned
from ..reading.stimulus_steps import stimulus_steps

TIMED_WORDS = 3
"""An effect is summed over the disambiguating word and the next two."""


def measured_effects(trials: pd.DataFrame) -> pd.DataFrame:
    """By item: the `effect` of ambiguity on the timed words' sum, and its standard `error`.

    `trials` is as `sap_trials`. Each reader has an intercept, and the errors allow each version
    of an item its own variance.
    """
    times = trials.groupby(["subject", "item", "condition"])["rt"].agg(["sum", "size"])
    sums = times.loc[times["size"] == times["size"].max(), "sum"].astype(float)
    item = pd.get_dummies(sums.index.get_level_values("item"), dtype=float).set_axis(sums.index)
    is_ambiguous = sums.index.get_level_values("condition") == "ambiguous"
    table = pd.concat([item * is_ambiguous[:, None], item, sums], axis=1, ignore_index=True)
    within = (table - table.groupby("subject").transform("mean")).to_numpy()
    x, y = within[:, :-1], within[:, -1]
    solver = np.linalg.pinv(x.T @ x) @ x.T
    left = 1 - sums.index.get_level_values("subject").nunique() / len(y)
    variance = solver**2 @ (y - x @ (solver @ y)) ** 2 / left
    found = {"effect": solver @ y, "error": np.sqrt(variance)}
    return pd.DataFrame({name: v[: item.shape[1]] for name, v in found.items()}, item.columns)


class ItemFit:
    """Fits the effects of single items together with the mean effects of whole constructions.

    `items` is as the data set `sap`, and `measured` is from `measured_effects`.
    """

    def __init__(
        self,
        engine: Engine,
        items: pd.DataFrame,
        measured: pd.DataFrame,
        means: Mapping[str, float],
    ) -> None:
        stimuli = read_stimuli(items)
        followed, weights = stimulus_steps(engine, stimuli)
        asked = demand(weights, followed.tracks)
        words = items.iloc[stimuli.rows].assign(word=stimuli.targets)
        position = words.groupby(["item", "condition"]).cumcount() + 1
        timed = words[(position - words["critical_position"]).between(0, TIMED_WORDS - 1).values]
        sign = np.where(timed["condition"] == "ambiguous", 1.0, -1.0)
        construction = items.groupby("item", sort=False)["construction"].first()
        self.items, self._labels = construction.index, [*measured.index, *means]
        steps = np.flatnonzero(asked.need.any(axis=1) & np.isin(followed.words, timed["word"]))
        in_item = (self.items.to_numpy()[:, None] == timed["item"].to_numpy()) * sign
        averages = [self.items == item for item in measured.index]
        averages += [(construction == name) / (construction == name).sum() for name in means]
        self._data = ItemEffects(
            Demand(asked.peak[steps], asked.need[steps]),
            followed.ambiguities[steps],
            in_item @ (timed["word"].to_numpy()[:, None] == followed.words[steps]),
            np.array(averages, float),
            measured["error"].reindex(self.items).fillna(measured["error"].mean()).to_numpy(),
            np.array([*measured["effect"], *means.values()]),
            np.zeros(len(averages), bool),
        )
        self._ambiguities = [each.label for each in engine.settings.ambiguities]
        model = partial(item_effects_model, ambiguities=len(self._ambiguities))
        self._sampler = Sampler(model, model, Sampling(target_accept=0.95))

    def sample(
        self, seed: int = 0, left_out: Collection[str] = (), has_own_costs: bool = True
    ) -> Arrays:
        """(chain, draw) arrays, and `predicted` for each of `items`. `left_out` names items or
        constructions whose effects are not to be used."""
        is_left_out = np.isin(self._labels, list(left_out))
        data = self._data._replace(is_left_out=is_left_out, has_own_costs=np.array(has_own_costs))
        draws = self._sampler.run(data, seed=seed).values
        del draws["cost_offset"]
        costs = np.moveaxis(draws.pop("costs"), -1, 0)
        return draws | dict(zip(map(cost_name, self._ambiguities), costs, strict=True))


def posterior_of(draws: Arrays) -> Posterior:
    """What `parse` needs of `ItemFit.sample`'s draws."""
    unused = ("predicted", "cost_sd", "item_sd")
    return thinned({name: values for name, values in draws.items() if name not in unused})
