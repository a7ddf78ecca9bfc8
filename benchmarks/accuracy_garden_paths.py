"""The garden-path figures of docs/garden-path-accuracy.md.

LEXPECT_DATA names the folder of published stimuli, and LEXPECT_TREEBANKS that of ud_ewt.conllu.xz.
"""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import lexpect

from .choice_points import choice_points
from .ordinary_sentences import ordinary_sentences
from .published_items import RIGHT_READING, published_items

# For each construction: its ratio, and the probability of the reading that is right.
CONSTRUCTIONS = {
    "MVRR": ("mv_rr_ratio", "p_rr"),
    "NPS": ("np_s_ratio", "np_s_p_s"),
    "NPZ": ("np_z_ratio", "np_z_p_z"),
}
SUITES = ("mvrr", "npz_ambig", "npz_obj")


def sap_items() -> pd.DataFrame:
    """For each item and construction: the effect over three words, and which reading leads."""
    table = lexpect.parse(lexpect.datasets.load("sap"))
    table["is_critical"] = (table["position"] - table["critical_position"]).between(0, 2)
    rows = []
    for (_, construction), item in table.groupby(["item", "construction"], sort=False):
        ratio, right = CONSTRUCTIONS[construction]
        words, control = (item[item["condition"] == c] for c in ("ambiguous", "unambiguous"))
        region, control_region = words[words["is_critical"]], control[control["is_critical"]]
        rows.append(
            {
                "construction": construction,
                "sentence": words["sentence"].iloc[0],
                "effect": region["surprisal_bits"].sum() - control_region["surprisal_bits"].sum(),
                "leads_two_on": region[ratio].iloc[-1] < 1,
                "wins": words[right].iloc[-1] > 0.5,
            }
        )
    return pd.DataFrame(rows)


def sap_verdicts() -> pd.DataFrame:
    """Verdicts made without the published disambiguating word, and whether they found it."""
    items = lexpect.datasets.load("sap")
    published = items.pop("critical_position")
    verdicts = lexpect.parse(items, by="sentence")
    return verdicts.assign(
        found_word=verdicts["disambiguating_position"].eq(published).fillna(False)
    )


def _suite(name: str) -> Path:
    return next(path for path in lexpect.datasets.files("syntaxgym") if path.stem == name)


def suite_passes(name: str) -> pd.Series:
    return lexpect.parse(_suite(name), by="prediction")["holds"]


def published_endings(data: Path) -> pd.DataFrame:
    """Each garden path, with its right reading's probability at the end, and three words into its
    disambiguation where the set marks that."""
    items = published_items(data)
    words = lexpect.parse(items["sentence"].tolist())
    columns = dict(zip(RIGHT_READING, (right for _, right in CONSTRUCTIONS.values()), strict=True))
    rows = []
    for item, (_, own) in zip(items.itertuples(), words.groupby("sentence_id"), strict=True):
        p = own[columns[item.ambiguity]].fillna(0).tolist()
        is_marked = item.critical_position is not pd.NA
        rows.append((p[-1], p[: item.critical_position + 2][-1] if is_marked else np.nan))
    return items.join(pd.DataFrame(rows, columns=["at_end", "three_words_in"]))


def ordinary_endings(treebanks: Path, every: int = 1) -> pd.DataFrame:
    sentences = list(ordinary_sentences(treebanks / "ud_ewt.conllu.xz"))[::every]
    return lexpect.parse(sentences).groupby("sentence_id").tail(1)


def calibration(treebanks: Path) -> pd.DataFrame:
    """At the treebank's choice points: how often RR, S and Z won, and how often they should."""
    points = lexpect.parse(choice_points(treebanks / "ud_ewt.conllu.xz"))
    rows = {}
    for key, own in points.groupby("ambiguity"):
        tracked = own[own[f"{key}_verb"] == own["verb"]]
        p = 1 / (1 + tracked[f"{key}_ratio"])
        rows[key] = len(tracked), tracked["is_second"].sum(), p.sum(), np.sqrt((p * (1 - p)).sum())
    return pd.DataFrame.from_dict(rows, "index", columns=["points", "won", "expected", "sd"])


def pado_correlation() -> tuple[float, int]:
    ratings = lexpect.datasets.load("pado")
    pairs = ratings.pivot_table("rating", ["verb", "noun"], "role")[["agent", "patient"]].dropna()
    fits = lexpect.lexicon.roles(pairs.reset_index())
    share = fits["agent"] / (fits["agent"] + fits["patient"])
    return fits["p_agent"].corr(share, method="spearman"), len(fits)


def main() -> None:
    warnings.simplefilter("ignore", lexpect.LexpectNotice)
    treebanks = Path(os.environ["LEXPECT_TREEBANKS"])
    for name in SUITES:
        holds = suite_passes(name)
        print(f"SyntaxGym {name}: {holds.sum()} of {len(holds)}")
    items = published_endings(Path(os.environ["LEXPECT_DATA"]))
    items["ends_right"] = items["at_end"] > 0.5
    for keys in (["source", "length"], []):
        groups = items.groupby(["is_held_out", "ambiguity", *keys])
        print(groups[["ends_right", "three_words_in"]].mean().assign(items=groups.size()).round(3))
    by_construction = sap_items().groupby("construction")
    print(
        by_construction.agg(
            items=("effect", "size"),
            mean_effect_bits=("effect", "mean"),
            positive=("effect", lambda effect: np.sum(effect > 0)),
            leads_two_on=("leads_two_on", "sum"),
            wins=("wins", "sum"),
        ).round(1)
    )
    verdicts = sap_verdicts().groupby(["condition", "construction"])
    print(verdicts[["garden_path", "found_word"]].sum())
    print("Padó's agent share: Spearman {:.3f} over {} pairs".format(*pado_correlation()))
    print(calibration(treebanks).round(1))
    endings = ordinary_endings(treebanks)
    print(
        f"Of {len(endings):,} ordinary sentences, {np.mean(endings['p_rr'] > 0.5):.1%} end "
        f"with p_rr and {np.mean(endings['p_mv'] > 0.5):.1%} with p_mv over .5"
    )


if __name__ == "__main__":
    main()
