"""The figures of 'How far verdicts can be trusted' in docs/garden-paths.md.

LEXPECT_DATA names the folder of published stimuli, and LEXPECT_TREEBANKS that of ud_ewt.conllu.xz.
The verdicts' cut-offs were chosen on the half of each set that is not held out.
"""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import lexpect

from .ordinary_sentences import ordinary_sentences
from .published_items import published_items


def garden_path_verdicts(items: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The items' verdicts with each kind of help, beside the `right` reading, and the controls'."""
    table = items[["sentence"]].assign(right=items["reading"])
    controls = table.assign(sentence=items["control"])
    paired = pd.concat(each.assign(item=np.arange(len(items))) for each in (table, controls))
    tables = {
        "garden paths alone": table,
        "with their controls": paired.reset_index(drop=True),
        "with a reading column": table.assign(reading=items["reading"]),
        "controls": controls[["sentence"]],
    }
    return {name: lexpect.parse(each, by="sentence")[: len(items)] for name, each in tables.items()}


def ordinary_verdicts(data: Path, treebanks: Path, is_held_out: bool) -> dict[str, pd.DataFrame]:
    trials = pd.read_csv(data / "brothers" / "brothers_2021.tsv", sep="\t")
    written = trials[(trials["ITEM"] % 2 == 0) == is_held_out]["FullSentence"].unique()
    web = list(ordinary_sentences(treebanks / "ud_ewt.conllu.xz"))[3 * is_held_out :: 6]
    texts = {"experimenters' sentences": list(written), "web sentences": web}
    return {name: lexpect.parse(each, by="sentence") for name, each in texts.items()}


def shares(verdicts: pd.DataFrame) -> dict[str, float]:
    answers = verdicts["garden_path"]
    is_cleared = answers.eq(False).fillna(False)
    is_wrong = verdicts["final_reading"] != verdicts.get("right", verdicts["final_reading"])
    return {
        "sentences": len(verdicts),
        "TRUE": answers.sum() / len(answers),
        "empty": answers.isna().mean(),
        "FALSE": is_cleared.mean(),
        "FALSE on a wrong reading": (is_cleared & is_wrong).mean()
        if "right" in verdicts
        else np.nan,
    }


def verdict_table(data: Path, treebanks: Path, is_held_out: bool) -> pd.DataFrame:
    items = published_items(data).drop_duplicates("sentence")
    verdicts = garden_path_verdicts(items[items["is_held_out"] == is_held_out])
    verdicts |= ordinary_verdicts(data, treebanks, is_held_out)
    return pd.DataFrame.from_dict({name: shares(each) for name, each in verdicts.items()}, "index")


def main() -> None:
    warnings.simplefilter("ignore", lexpect.LexpectNotice)
    folders = (Path(os.environ[name]) for name in ("LEXPECT_DATA", "LEXPECT_TREEBANKS"))
    print(verdict_table(*folders, is_held_out=True).round(3).to_string())


if __name__ == "__main__":
    main()
