"""Published garden paths and their controls, as one table.

The sets are read from the folder that LEXPECT_DATA names. The even-numbered items of amouyal,
digging_in and jurayj are held out: no choice in the model was made with them in view.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

RIGHT_READING = {"MV/RR": "RR", "NP/S": "S", "NP/Z": "Z"}
_HALVED = ("amouyal", "digging_in", "jurayj")


class Item(NamedTuple):
    source: str
    ambiguity: str
    item: int
    """Counted from 1, in the order of its file."""
    length: str
    """'long' if a modifier lengthens the ambiguous region, else 'short'."""
    sentence: str
    control: str
    critical_position: int | None
    """The disambiguating word (in amouyal, the second verb), counted from 1, if it is marked."""


def published_items(folder: Path) -> pd.DataFrame:
    """The fields of `Item`, the right `reading` and `is_held_out`, for each garden path."""
    readers = (_sap, _syntaxgym, _amouyal, _digging_in, _jurayj)
    items = pd.DataFrame([item for read in readers for item in read(folder)])
    return items.astype({"critical_position": "Int64"}).assign(
        reading=items["ambiguity"].map(RIGHT_READING),
        is_held_out=items["source"].isin(_HALVED) & (items["item"] % 2 == 0),
    )


def _sap(folder: Path) -> Iterator[Item]:
    labels = {"MVRR": "MV/RR", "NPS": "NP/S", "NPZ": "NP/Z"}
    for row in pd.read_csv(folder / "sap" / "items_ClassicGP.csv").itertuples():
        ambiguity = labels[row.condition.partition("_")[0]]
        yield Item(
            "sap",
            ambiguity,
            row.item,
            "short",
            row.ambiguous,
            row.unambiguous,
            row.disambPositionAmb,
        )


def _syntaxgym(folder: Path) -> Iterator[Item]:
    suites = (
        ("mvrr", "MV/RR", "reduced_ambig", "unreduced_ambig"),
        ("npz_ambig", "NP/Z", "ambig_nocomma", "ambig_comma"),
    )
    for name, ambiguity, *conditions in suites:
        suite = json.loads((folder / "syntaxgym" / f"{name}.json").read_text(encoding="utf-8"))
        for number, item in enumerate(suite["items"], 1):
            regions = {
                each["condition_name"]: [region["content"] for region in each["regions"]]
                for each in item["conditions"]
            }
            ambiguous, control = (regions[condition] for condition in conditions)
            yield _from_regions("syntaxgym", ambiguity, number, "short", ambiguous, control)


def _amouyal(folder: Path) -> Iterator[Item]:
    for name, ambiguity in (
        ("reduced_relative_human_base_data", "MV/RR"),
        ("nps_human_base_data", "NP/S"),
        ("extended_gardenpath_experiments", "NP/Z"),
    ):
        table = pd.read_csv(folder / "amouyal" / f"{name}.csv").drop_duplicates("sentence")
        is_control = table["sent_type"].str.contains("nongp", case=False)
        pairs = zip(table[~is_control].itertuples(), table[is_control]["sentence"], strict=True)
        for number, (row, control) in enumerate(pairs, 1):
            words, verb = re.findall(r"[^\s.,]+", row.sentence), getattr(row, "reduced_verb", "")
            critical = words.index(verb) + 1 if verb in words else None
            yield Item("amouyal", ambiguity, number, "short", row.sentence, control, critical)


def _digging_in(folder: Path) -> Iterator[Item]:
    table = pd.read_csv(folder / "digging_in" / "stimuli.csv").query("item_category == 'critical'")
    table["item"] = pd.factorize(table["item"])[0] + 1
    controls = table.query("resolution == 'comma'").set_index(["item", "length", "finality"])
    for row in table.query("ambiguity == 'ambiguous'").itertuples():
        control = controls["sentence"][row.item, row.length, row.finality]
        critical = row.critical_word_index + 1
        yield Item("digging_in", "NP/Z", row.item, row.length, row.sentence, control, critical)


def _jurayj(folder: Path) -> Iterator[Item]:
    """Each file's regions in order. `?` marks the control's own, and `+` the long version's."""
    layouts = (
        (
            "vawip",
            "MV/RR",
            "Start,Noun,?Unreduced content,Ambiguous verb,RC contents,+Intervener,"
            "Disambiguator,End",
        ),
        ("nps", "NP/S", "Subject,Ambiguous Verb,?That,NP/S,+Extension,Disambiguator,Rest"),
        ("npz", "NP/Z", "Start,Transitive Verb,?Comma,NP/Z,+Extension,Verb,Rest"),
    )
    for name, ambiguity, layout in layouts:
        table = pd.read_csv(folder / "jurayj" / f"{name}.tsv", sep="\t", keep_default_na=False)
        for number, row in enumerate(table.to_dict("records"), 1):
            for length, left_out in (("short", "+"), ("long", "")):
                ambiguous, control = (
                    [row[part.lstrip("?+")] for part in layout.split(",") if part[0] not in marks]
                    for marks in (left_out + "?", left_out)
                )
                yield _from_regions("jurayj", ambiguity, number, length, ambiguous, control)


def _from_regions(
    source: str, ambiguity: str, item: int, length: str, regions: list[str], control: list[str]
) -> Item:
    """The last region but one disambiguates."""

    def sentence(parts: list[str]) -> str:
        return re.sub(r" (?=[,.])", "", " ".join(" ".join(parts).split())).rstrip(".") + "."

    critical = len(" ".join(regions[:-2]).split()) + 1
    return Item(source, ambiguity, item, length, sentence(regions), sentence(control), critical)
