"""The stimuli of the replications: the user's own, or stand-ins from published data."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from ..errors import LexpectError
from ..files.archive import BUNDLED
from ..files.tables import Columns, Table, TableSource, read_table
from ..files.text import normalise

RARE_WORDS = BUNDLED / "rare_words.csv"
"""Twenty nouns and twenty verbs, each with two plausible meanings. Model-written.

The closer meaning is A and B by turns, as the paper assigned its own at random.
"""
PRIMES = ("related1", "related2", "unrelated1", "unrelated2")
MEANINGS, PASSAGES = ("meaning_a", "meaning_b"), ("passage_a", "passage_b")
_ROLES = {
    "pairs": (("prime", "target"), ("relation",)),
    "triples": (("target", *PRIMES), ("type",)),
    "contexts": (("context", "target", "constraint"), ("item", "frequency")),
    "rare_words": (("word", *MEANINGS), PASSAGES),
}
"""For each kind of stimuli: the columns that it needs, and those that it may have."""

_CONCEPTUAL = (
    "script",
    "action",
    "instrument",
    "perceptual property",
    "functional property",
    "associated property",
)
_HODGSON_RELATIONS = {
    "antonym": "antonym",
    "synonym": "synonym",
    **dict.fromkeys(_CONCEPTUAL, "conceptual"),
    **dict.fromkeys(("fpa", "bpa"), "phrasal"),
    "category": "coordinate",
    "superordinate": "superordinate",
}


def stand_in(kind: str, dataset: Callable[[str], pd.DataFrame]) -> tuple[pd.DataFrame, str]:
    """The stimuli that replace a paper's, and a sentence that says so."""
    if kind == "pairs":
        return spp_pairs(dataset("spp"), "first"), (
            "The Semantic Priming Project's first associates in six relations stand in for "
            "Hodgson's pairs, and its other associates for footnote 6's."
        )
    if kind == "triples":
        return spp_triples(dataset("spp")), (
            "Each Semantic Priming Project target's two related and two unrelated primes stand in "
            "for Balota and Paul's, with the first associate first, and for footnote 8's."
        )
    if kind == "contexts":
        return brothers_contexts(dataset("brothers")), (
            "Brothers and Kuperberg's sentences stand in for those of Altarriba and colleagues."
        )
    return _read(kind, RARE_WORDS, {}), (
        "A model-written list of rare nouns and verbs, with two meanings each, stands in for the "
        "paper's. Which meaning is called A is arbitrary, so main effects say little."
    )


def spp_pairs(spp: pd.DataFrame, associate: str) -> pd.DataFrame:
    """Each target with its first or its other associate, in Hodgson's six lexical relations."""
    pairs = spp[(spp["associate"] == associate) & (spp["relatedness"] == "related")]
    pairs = pairs.assign(relation=pairs["relation"].map(_HODGSON_RELATIONS))
    return pairs[["prime", "target", "relation"]].dropna().drop_duplicates()


def spp_triples(spp: pd.DataFrame) -> pd.DataFrame:
    """Each target's four primes. The first associate, the stronger, is `related1`."""
    slot = spp["relatedness"] + spp["associate"].map({"first": "1", "other": "2"})
    primes = spp.assign(slot=slot).groupby(["target", "slot"])["prime"].first().unstack()
    return primes[list(PRIMES)].reset_index().rename_axis(columns=None)


def brothers_contexts(trials: pd.DataFrame) -> pd.DataFrame:
    """The words before each target. A sentence that was published cut short is left out."""
    sentences = trials.drop_duplicates(["item", "constraint"])
    sentences = sentences[sentences["sentence"].str.split().str.len() == sentences["position"]]
    contexts = sentences.assign(context=sentences["sentence"].str.rpartition(" ")[0])
    return contexts[["item", "constraint", "context", "target"]].sort_values("item", kind="stable")


def read_own(
    sources: Mapping[str, TableSource | None], columns: Columns
) -> dict[str, pd.DataFrame]:
    """The user's tables, by kind. A name in `columns` holds for each table that has the role."""
    given = {kind: source for kind, source in sources.items() if source is not None}
    roles = {role for kind in given for group in _ROLES[kind] for role in group}
    for role in (columns or {}).keys() - roles:
        raise LexpectError(f"--column names the role {role[:40]!r}, which no table given has.")
    return {kind: _read(kind, source, columns or {}) for kind, source in given.items()}


def _read(kind: str, source: TableSource, columns: Mapping[str, str]) -> pd.DataFrame:
    """The roles' columns as text, in lower case but for the passages. No cell may be empty."""
    needed, optional = _ROLES[kind]
    own = {role: name for role, name in columns.items() if role in (*needed, *optional)}
    table = read_table(source, [needed], own)
    frame = pd.DataFrame(index=range(len(table)))
    for role in [*needed, *(role for role in optional if table.find(role) is not None)]:
        cells = table.texts(role)
        labels = [normalise(cell).lower().rstrip(".") for cell in cells]
        frame[role] = cells if role in PASSAGES else labels
        _check(table, role, frame[role] != "", "is empty")
    if sum(passage in frame for passage in PASSAGES) == 1:
        raise table.lacks("both 'passage_a' and 'passage_b', or neither")
    if kind == "pairs" and "relation" not in frame:
        return frame.assign(relation="all")
    return _checked_design(table, frame) if kind == "contexts" else frame


def _check(table: Table, role: str, is_right: pd.Series, fault: str) -> None:
    if not is_right.all():
        row = int(np.argmin(is_right)) + 1
        raise LexpectError(f"{table.name}, data row {row}: '{table.label(role)}' {fault}.")


def _checked_design(table: Table, contexts: pd.DataFrame) -> pd.DataFrame:
    """Without a column of items, each target is an item."""
    is_level = contexts["constraint"].isin(["high", "medium", "low"])
    _check(table, "constraint", is_level, "must be high, medium or low")
    if "frequency" in contexts:
        is_group = contexts["frequency"].isin(["high", "low"])
        _check(table, "frequency", is_group, "must be high or low; without it the corpus decides")
    contexts = contexts if "item" in contexts else contexts.assign(item=contexts["target"])
    is_new = ~contexts.duplicated(["item", "constraint"])
    _check(table, "constraint", is_new, "repeats for one item; tell items apart in a column 'item'")
    return contexts
