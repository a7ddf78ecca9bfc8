"""The figures for `--lm` in docs/networks.md: how often a sentence ends on the right reading.

LEXPECT_DATA and LEXPECT_TREEBANKS name the folders of published stimuli and of ud_ewt.conllu.xz.
"""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

import lexpect

from .ordinary_sentences import ordinary_sentences
from .peers import GPT2
from .published_items import published_items

_RIGHT = {"MV/RR": "p_rr", "NP/S": "np_s_p_s", "NP/Z": "np_z_p_z"}
_ORDINARY = 500


def endings(sentences: Iterable[str], lm: str | None) -> pd.DataFrame:
    return lexpect.parse(sentences, lm=lm).groupby("sentence_id").tail(1).reset_index(drop=True)


def main() -> None:
    warnings.simplefilter("ignore", lexpect.LexpectNotice)
    items = published_items(Path(os.environ["LEXPECT_DATA"])).query("is_held_out").reset_index()
    treebank = Path(os.environ["LEXPECT_TREEBANKS"]) / "ud_ewt.conllu.xz"
    ordinary = list(ordinary_sentences(treebank))
    ordinary = ordinary[:: len(ordinary) // _ORDINARY][:_ORDINARY]
    for name, lm in (("default", None), ("lm", GPT2)):
        last = endings(items["sentence"], lm)
        items[name] = [last[_RIGHT[each]][i] > 0.5 for i, each in enumerate(items["ambiguity"])]
        as_relative = (endings(ordinary, lm)["p_rr"] > 0.5).sum()
        print(f"{name}: {as_relative} of {len(ordinary)} ordinary sentences end as RR")
    for keys in (["ambiguity", "source"], ["ambiguity", "length"], ["ambiguity"]):
        print(items.assign(items=1).groupby(keys)[["items", "default", "lm"]].sum())


if __name__ == "__main__":
    main()
