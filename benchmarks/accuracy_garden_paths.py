"""The garden-path figures of docs/garden-path-accuracy.md.

LEXPECT_DATA names the folder of human data, and LEXPECT_TREEBANKS that of ud_ewt.conllu.xz.
"""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import lexpect

from .ordinary_sentences import ordinary_sentences

# For each construction: its ratio, and the probability of the reading that is right.
CONSTRUCTIONS = {
    "MVRR": ("mv_rr_ratio", "p_rr"),
    "NPS": ("np_s_ratio", "np_s_p_s"),
    "NPZ": ("np_z_ratio", "np_z_p_z"),
}
SUITES = ("mvrr", "npz_ambig", "npz_obj")


def sap_items(human: Path) -> pd.DataFrame:
    """For each item and construction: the effect over three words, and which reading leads."""
    items = pd.read_csv(human / "sap" / "items_ClassicGP.csv")
    ambiguous, control = (
        lexpect.parse(items[column].tolist()).groupby("sentence_id")
        for column in ("ambiguous", "unambiguous")
    )
    rows = []
    for item, (_, words), (_, controls) in zip(items.itertuples(), ambiguous, control, strict=True):
        construction = item.condition.partition("_")[0]
        ratio, right = CONSTRUCTIONS[construction]
        region = words.iloc[item.disambPositionAmb - 1 :][:3]
        control_region = controls.iloc[item.disambPositionUnamb - 1 :][:3]
        rows.append(
            {
                "construction": construction,
                "sentence": item.ambiguous,
                "effect": region["surprisal_bits"].sum() - control_region["surprisal_bits"].sum(),
                "leads_two_on": region[ratio].iloc[-1] < 1,
                "wins": words[right].iloc[-1] > 0.5,
            }
        )
    return pd.DataFrame(rows)


def suite_passes(human: Path, name: str) -> pd.Series:
    return lexpect.parse(human / "syntaxgym" / f"{name}.json", by="prediction")["holds"]


def suite_relatives(human: Path) -> pd.DataFrame:
    """The last row of each ambiguous reduced relative in SyntaxGym's mvrr."""
    regions = lexpect.parse(human / "syntaxgym" / "mvrr.json").query("condition == 'reduced_ambig'")
    return regions.dropna(subset="p_rr").groupby("item").tail(1)


def ordinary_endings(treebanks: Path, every: int = 1) -> pd.DataFrame:
    sentences = list(ordinary_sentences(treebanks / "ud_ewt.conllu.xz"))[::every]
    return lexpect.parse(sentences).groupby("sentence_id").tail(1)


def pado_correlation(human: Path) -> tuple[float, int]:
    ratings = pd.read_csv(human / "pado" / "pado.csv")
    pairs = ratings.pivot_table("score", ["verb", "noun"], "role").dropna(subset=["A0", "A1"])
    fits = lexpect.lexicon.roles(pairs.reset_index())
    share = fits["A0"] / (fits["A0"] + fits["A1"])
    return fits["p_agent"].corr(share, method="spearman"), len(fits)


def main() -> None:
    warnings.simplefilter("ignore", lexpect.LexpectNotice)
    human, treebanks = Path(os.environ["LEXPECT_DATA"]), Path(os.environ["LEXPECT_TREEBANKS"])
    for name in SUITES:
        holds = suite_passes(human, name)
        print(f"SyntaxGym {name}: {holds.sum()} of {len(holds)}")
    won = suite_relatives(human)["p_rr"] > 0.5
    print(f"SyntaxGym reduced relatives that end as RR: {won.sum()} of {len(won)}")
    by_construction = sap_items(human).groupby("construction")
    print(
        by_construction.agg(
            items=("effect", "size"),
            mean_effect_bits=("effect", "mean"),
            positive=("effect", lambda effect: np.sum(effect > 0)),
            leads_two_on=("leads_two_on", "sum"),
            wins=("wins", "sum"),
        ).round(1)
    )
    print("Padó's agent share: Spearman {:.3f} over {} pairs".format(*pado_correlation(human)))
    endings = ordinary_endings(treebanks)
    print(
        f"Of {len(endings):,} ordinary sentences, {np.mean(endings['mv_rr_ratio'] > 1):.1%} end "
        f"with MV over RR and {np.mean(endings['p_mv'] > 0.5):.1%} with p_mv over .5"
    )


if __name__ == "__main__":
    main()
