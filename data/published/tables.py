"""Each published data set as one tidy table, with the column names that the commands read."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..errors import LexpectError
from ..files.frames import read_rds
from ..files.tables import read_table
from ..progress import Progress, silent
from ..stimuli.experiments import read_experiment
from .sources import ORIGINS, fetch

_SPP_PRIMES = {
    ("first", "related"): ("prime_1st_assoc", "1st_rel"),
    ("first", "unrelated"): ("prime_1st_unrelated", "1st_un"),
    ("other", "related"): ("prime_other_related", "other_rel"),
    ("other", "unrelated"): ("prime_other_unrelated", "other_un"),
}
_SPP_RELATIONS = {"first": "firstassoc_relationtype", "other": "otherassoc_relation"}
_SPP_SPELLINGS = {"antonymn": "antonym", "supraordinate": "superordinate"} | dict.fromkeys(
    ("", "unclassifed", "unclassfied"), "unclassified"
)


def _spp(path: Path) -> pd.DataFrame:
    wide = read_table(path, [("target",)]).frame
    texts = wide.select_dtypes(exclude="number").map(lambda cell: str(cell).strip().lower())
    # The file joins two lists that sort apostrophes differently, so that eight targets, from
    # "can't" on, stand beside a neighbour's primes. VAR00001 is the target of the primes.
    words = texts.set_index("VAR00001").loc[texts["target"]].reset_index()

    parts = [
        pd.DataFrame(
            {
                "target": texts["target"],
                "prime": words[prime],
                "associate": associate,
                "relatedness": relatedness,
                "relation": words[_SPP_RELATIONS[associate]].replace(_SPP_SPELLINGS),
                "delay": delay,
                "z_rt": wide[f"{delay}_{times}"].astype(float),
                "error_rate": wide[f"{delay}_{times}_err"].astype(float),
            }
        )
        for (associate, relatedness), (prime, times) in _SPP_PRIMES.items()
        for delay in ("short", "long")
    ]
    return pd.concat(parts).sort_index(kind="stable")


def _brothers(path: Path) -> pd.DataFrame:
    names = {
        "SUB": "subject",
        "ITEM": "item",
        "condition": "constraint",
        "FullSentence": "sentence",
        "position": "position",
        "critical_word": "target",
        "SUM_3RT_trimmed": "rt",
    }
    trials = pd.read_csv(path, sep="\t")[list(names)].rename(columns=names)
    return trials.replace({"constraint": {"HC": "high", "MC": "medium", "LC": "low"}})


def _peelle(path: Path) -> pd.DataFrame:
    wide = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    answers, shares = (
        wide.filter(regex=f"^{name}_").to_numpy() for name in ("Answer", "Percent_of_Responses")
    )
    rows, ranks = ((answers != "") & (answers != "No Response")).nonzero()
    contexts = wide["Question"].str.replace(r"\s*_{2,}.*", "", regex=True).to_numpy()
    return pd.DataFrame(
        {
            "item": rows + 1,
            "context": contexts[rows],
            "target": answers[rows, ranks],
            "cloze": shares[rows, ranks].astype(float),
        }
    )


def _chimeras(path: Path) -> pd.DataFrame:
    lines = (line.split("\t") for line in path.read_text("utf-8").strip().split("\n"))
    rows = [
        (int(item), int(path.name.split(".")[1][1:]), passage.strip(), probe, float(rating))
        for item, passage, probes, ratings in lines
        for probe, rating in zip(probes.split(","), ratings.split(","), strict=True)
    ]
    return pd.DataFrame(rows, columns=["item", "sentences", "passage", "probe", "rating"])


def _men(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep=" ", names=["word1", "word2", "rating"], keep_default_na=False)


def _sap(path: Path) -> pd.DataFrame:
    wide = pd.read_csv(path)
    construction = wide["condition"].str.partition("_")[0]
    parts = [
        pd.DataFrame(
            {
                "item": construction + "_" + wide["item"].astype(str),
                "construction": construction,
                "condition": condition,
                "sentence": wide[condition],
                "critical_position": wide[f"disambPosition{short}"],
                "reading": construction.map({"MVRR": "RR", "NPS": "S", "NPZ": "Z"}),
            }
        )
        for condition, short in (("ambiguous", "Amb"), ("unambiguous", "Unamb"))
    ]
    return pd.concat(parts).sort_index(kind="stable")


def _sap_trials(path: Path) -> pd.DataFrame:
    rows = read_rds(path)
    # Fifteen rows lack their sentence, and their words are not those at their positions.
    rows = rows[(rows["CONSTRUCTION"] == "NPZ") & rows["Sentence"].notna()]
    numbers = rows[["ROI", "WordPosition", "trialnumber", "RT", "correct"]].astype(int)
    return pd.DataFrame(
        {
            "subject": pd.factorize(rows["participant"])[0] + 1,
            "item": "NPZ_" + rows["item"].astype(str),
            "condition": rows["AMBIG"].map({"Amb": "ambiguous", "Unamb": "unambiguous"}),
            "sentence": rows["Sentence"].astype(str),
            "position": numbers["WordPosition"],
            "word": rows["EachWord"].astype(str),
            "region": numbers["ROI"].map({0: "critical", 1: "critical+1", 2: "critical+2"}),
            "critical_position": numbers["WordPosition"] - numbers["ROI"],
            "reading": "Z",
            "trial_number": numbers["trialnumber"],
            "rt": numbers["RT"],
            "correct": numbers["correct"],
        }
    )


def _sap_fillers(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, usecols=["item", "Sentence"]).rename(columns=str.lower)


def _syntaxgym(path: Path) -> pd.DataFrame:
    regions = read_experiment(path, None, None).stimuli.table.frame
    return regions.assign(suite=path.stem, item=f"{path.stem}_" + regions["item"].astype(str))


def _pado(path: Path) -> pd.DataFrame:
    ratings = pd.read_csv(path).rename(columns={"score": "rating"})
    return ratings.replace({"role": {"A0": "agent", "A1": "patient", "A2": "recipient"}})


def _dtfit(path: Path) -> pd.DataFrame:
    triples = pd.read_csv(path, sep="\t").rename(columns=str.lower)
    return triples.rename(columns={"mean_rat": "rating", "std_rat": "rating_sd"}).assign(
        varied="agent" if path.stem.endswith("SBJ") else "patient"
    )


SAP_MEAN_EFFECTS = {"MVRR": 375.0, "NPS": 134.0, "NPZ": 336.0}
"""Ambiguous less unambiguous, in ms over the disambiguating word and the next two: the mean of
each construction's 24 items (Huang et al. 2024)."""


class Dataset(NamedTuple):
    description: str
    read: Callable[[Path], pd.DataFrame]
    """The rows of one file."""
    folder: str
    prefix: str = ""
    """How its files' names start, where the folder holds several data sets."""

    @property
    def files(self) -> list[str]:
        return [file for file in ORIGINS[self.folder].hashes if file.startswith(self.prefix)]

    def table(self, paths: list[Path]) -> pd.DataFrame:
        return pd.concat(map(self.read, paths), ignore_index=True)


DATASETS = {
    "spp": Dataset(
        "Semantic Priming Project (Hutchison et al. 2013): lexical decision, item means",
        _spp,
        "spp",
    ),
    "brothers": Dataset(
        "Brothers & Kuperberg (2021): self-paced reading at three levels of constraint",
        _brothers,
        "brothers",
    ),
    "peelle": Dataset("Peelle et al. (2020): cloze answers", _peelle, "peelle"),
    "chimeras": Dataset(
        "Chimeras (Lazaridou et al. 2017), training split: new words in passages",
        _chimeras,
        "chimeras",
    ),
    "men": Dataset("MEN: relatedness of word pairs, 0 to 50", _men, "men"),
    "sap": Dataset(
        "SAP Benchmark (Huang et al. 2024): garden paths and controls", _sap, "sap", "items_Classic"
    ),
    "sap_trials": Dataset(
        "SAP Benchmark (Huang et al. 2024): self-paced reading of 18 NP/Z items and controls",
        _sap_trials,
        "sap",
        "agreement",
    ),
    "sap_fillers": Dataset(
        "SAP Benchmark (Huang et al. 2024): ordinary sentences", _sap_fillers, "sap", "items_filler"
    ),
    "syntaxgym": Dataset(
        "SyntaxGym (Hu et al. 2020): three garden-path suites", _syntaxgym, "syntaxgym"
    ),
    "pado": Dataset(
        "Padó (2007): nouns rated 1 to 7 in a verb's roles; for non-commercial use", _pado, "pado"
    ),
    "dtfit": Dataset("DTFit: typicality of agents and patients, 1 to 7", _dtfit, "dtfit"),
}


def dataset_files(name: str, download: bool = True, progress: Progress = silent) -> list[Path]:
    if name not in DATASETS:
        raise LexpectError(f"There is no data set {name[:40]!r}; use {', '.join(DATASETS)}.")
    dataset = DATASETS[name]
    return [fetch(dataset.folder, file, download, progress) for file in dataset.files]
