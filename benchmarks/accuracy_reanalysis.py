"""The figures of docs/reanalysis.md on the bundled posterior. --save refits and replaces it.

LEXPECT_DATA names the folder of published data, and LEXPECT_TREEBANKS that of ud_ewt.conllu.xz.
"""

import argparse
import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import norm

import lexpect
from lexpect._engines import engine_for
from lexpect.data.published.tables import SAP_MEAN_EFFECTS
from lexpect.inference.behaviour import item_effects
from lexpect.inference.reading.reanalysis_posterior import DEFAULT_PATH, DRAWS, save_posterior

from .ordinary_sentences import ordinary_sentences
from .published_items import published_items


def effects(items: pd.DataFrame, column: str = "reanalysis_ms", **settings: object) -> pd.Series:
    words = lexpect.parse(items, **settings)
    timed = (words["position"] - words["critical_position"]).between(0, 2)
    sums = words[timed].groupby(["item", "condition"])[column].sum().unstack()
    return sums["ambiguous"] - sums["unambiguous"]


def without(draws: dict, fit: item_effects.ItemFit, held: pd.DataFrame) -> dict:
    """The posterior as if the `held` items had not been measured, by importance resampling."""
    predicted = draws["predicted"][..., fit.items.get_indexer(held.index)]
    sd = np.hypot(draws["item_sd"][..., None], held["error"].to_numpy())
    weights = softmax(-norm.logpdf(held["effect"], predicted, sd).sum(axis=-1).ravel())
    chosen = np.random.default_rng(0).choice(len(weights), DRAWS, p=weights)
    scalars = {name: x.ravel()[chosen] for name, x in draws.items() if x.ndim == 2}
    return item_effects.posterior_of(scalars)


def cross_validated(
    fit: item_effects.ItemFit, items: pd.DataFrame, measured: pd.DataFrame
) -> pd.DataFrame:
    """Each verb's items are left out in turn, and with them NP/Z's mean, which includes them."""
    observed, folds = measured["effect"], []
    verbs = lexpect.parse(items).groupby("item")["np_z_verb"].last()[observed.index]
    bits = effects(items, "surprisal_bits")[observed.index]
    models = {
        name: fit.sample(left_out=["NPZ"], has_own_costs=has_own_costs)
        for name, has_own_costs in (("own costs", True), ("one cost", False))
    }
    for _, left_out in verbs.groupby(verbs):
        held, fold = left_out.index, {}
        own = items[items["item"].isin(held)]
        for name, draws in models.items():
            posterior = without(draws, fit, measured.loc[held])
            fold[f"{name}, reading given"] = effects(own, fit=posterior)
            fold[f"{name}, not given"] = effects(own.drop(columns="reading"), fit=posterior)
        others = observed.drop(held)
        fold["surprisal, in proportion"] = bits[held] * others.sum() / bits.drop(held).sum()
        fold["the other items' mean"] = pd.Series(others.mean(), held)
        folds.append(pd.DataFrame(fold))
    predicted = pd.concat(folds)
    error = (predicted.sub(observed, axis=0) ** 2).mean() ** 0.5
    return pd.DataFrame({"r": predicted.corrwith(observed), "error_ms": error})


def by_sentence(sentences: list[str], **settings: object) -> dict[str, float]:
    words = lexpect.parse(sentences, **settings)
    sums = words.groupby("sentence_id")["p_reanalysis"].sum()
    shares = {"a word": words["p_reanalysis"].mean(), "a sentence": sums.mean()}
    return {
        "sentences": len(sums),
        **shares,
        "median": sums.median(),
        "over .2": (sums > 0.2).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore", lexpect.LexpectNotice)
    items = lexpect.datasets.load("sap")
    measured = item_effects.measured_effects(lexpect.datasets.load("sap_trials"))
    fit = item_effects.ItemFit(engine_for(), items, measured, SAP_MEAN_EFFECTS)
    draws, one_cost = fit.sample(), fit.sample(has_own_costs=False)
    posterior = item_effects.posterior_of(draws)
    if options.save:
        save_posterior(DEFAULT_PATH, posterior)
    for each in (draws, one_cost):
        quantiles = {k: np.quantile(x, [0.5, 0.025, 0.975]) for k, x in each.items() if x.ndim == 2}
        print(pd.DataFrame(quantiles, ["median", "lower", "upper"]).T.round(2), end="\n\n")

    given = {"reading given": items, "not given": items.drop(columns="reading")}
    predicted = pd.DataFrame({name: effects(each, fit=posterior) for name, each in given.items()})
    predicted["surprisal_bits"] = effects(items, "surprisal_bits")
    print(predicted.groupby(lambda item: item.split("_")[0]).agg(["mean", "std"]).round(1))
    print("\nr with the measured NP/Z items:", predicted.corrwith(measured["effect"]).round(2))
    reliability = 1 - (measured["error"] ** 2).mean() / measured["effect"].var()
    print(f"Their reliability is {reliability:.2f}.\n")

    published = published_items(Path(os.environ["LEXPECT_DATA"]))
    treebank = Path(os.environ["LEXPECT_TREEBANKS"]) / "ud_ewt.conllu.xz"
    sets = {
        "treebank": list(ordinary_sentences(treebank))[:1000],
        "SAP's fillers": list(lexpect.datasets.load("sap_fillers")["sentence"]),
        "SAP's controls": list(items.query("condition == 'unambiguous'")["sentence"]),
        "held-out controls": list(published.query("is_held_out")["control"]),
        "held-out garden paths": list(published.query("is_held_out")["sentence"]),
    }
    shares = {name: by_sentence(each, fit=posterior) for name, each in sets.items()}
    print(pd.DataFrame(shares).T.round(4))
    print(cross_validated(fit, items, measured).round(2))


if __name__ == "__main__":
    main()
