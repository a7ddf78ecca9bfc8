"""Norms that replace the corpus's values for the verbs and nouns they name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...data.arrays import Floats
from ...data.errors import LexpectError, notice
from ...data.files.tables import Table, TableSource, read_table
from ...data.files.text import normalise
from ...data.treebanks.frames import ACTIVE_FRAMES, CLAUSE_FRAMES, OBJECT_FRAMES
from .verb_frames import ACTIVE, PASSIVE, implied_passives

_LEAST = 1e-6
"""A norm of zero means 'not seen', not 'impossible'."""
_FRAME_COLUMNS = ("clause", *ACTIVE_FRAMES)
_COLUMNS = ("past", "participle", *_FRAME_COLUMNS, "agent", "patient")


@dataclass(frozen=True)
class VerbNorm:
    past: float | None = None
    """P(past tense | past tense or passive participle)."""
    frame_shares: Mapping[str, float] = field(default_factory=dict)
    """Shares among themselves of active frames, or of their families (see `_column_of`)."""
    origin: str = "norms"

    def _column_of(self, frame: str) -> str | None:
        """A frame that is not named goes with 'clause', 'transitive' or else 'intransitive'."""
        family = "transitive" if frame in OBJECT_FRAMES else "intransitive"
        choices = (frame, "clause" if frame in CLAUSE_FRAMES else frame, family)
        return next((name for name in choices if name in self.frame_shares), None)

    def frames(self, counted: Floats) -> Floats:
        """The norm divides its frames' joint probability; within a family the corpus does."""
        frames = counted.copy()
        if self.frame_shares:
            columns = np.array([self._column_of(frame) or "" for frame in ACTIVE_FRAMES])
            joint = counted[ACTIVE][columns != ""].sum()
            for name, share in self.frame_shares.items():
                members = np.flatnonzero(columns == name)
                frames[members] *= joint * share / max(counted[members].sum(), 1e-30)
            frames[ACTIVE] /= frames[ACTIVE].sum()
            passives = counted[PASSIVE] * implied_passives(frames[ACTIVE])
            passives /= implied_passives(counted[ACTIVE])
            frames[PASSIVE] = passives / passives.sum()
        return frames


@dataclass(frozen=True)
class Norms:
    verbs: Mapping[str, VerbNorm] = field(default_factory=dict)
    agent_shares: Mapping[tuple[str, str], tuple[float, str]] = field(default_factory=dict)
    """P(agent | verb, noun), and its origin."""

    def overridden(self, other: Norms) -> Norms:
        """Where both name a verb or a pair, the other's values come later and so hold."""
        return Norms({**self.verbs, **other.verbs}, {**self.agent_shares, **other.agent_shares})


PAPER_NORMS = Norms(
    verbs={"examined": VerbNorm(0.39, {"transitive": 0.94, "intransitive": 0.06}, "published")},
    agent_shares={
        ("examined", "witness"): (0.642, "published"),
        ("examined", "evidence"): (0.18, "published"),
    },
)
"""Table 1 of Narayanan and Jurafsky (1998)."""


def read_norms(source: TableSource) -> Norms:
    """A table with a `verb` column and any of: `past` and `participle`; two or more frames;
    `noun`, `agent` and `patient`. Each group is counts, ratings or shares, and is normalised."""
    table = read_table(source, [("verb",)])
    verbs = _words(table, "verb")
    values = {name: table.numbers(name) for name in _COLUMNS if table.find(name) is not None}
    nouns = _words(table, "noun") if values.keys() & {"agent", "patient"} else [""] * len(table)
    pasts: dict[str, float] = {}
    frames: dict[str, dict[str, float]] = {}
    agents: dict[tuple[str, str], tuple[float, str]] = {}
    for row, verb in enumerate(verbs):
        given = {name: column[row] for name, column in values.items() if column[row] == column[row]}
        if tense := _shares(table, row, given, ("past", "participle")):
            _record(table, row, pasts, verb, tense["past"])
        if shares := _shares(table, row, given, _FRAME_COLUMNS):
            _record(table, row, frames, verb, shares)
        if roles := _shares(table, row, given, ("agent", "patient")):
            if not nouns[row]:
                raise LexpectError(f"{table.name}, data row {row + 1}: the ratings have no noun.")
            _record(table, row, agents, (verb, nouns[row]), (roles["agent"], "norms"))
    if not (pasts or frames or agents):
        raise table.lacks(
            "values for 'past' and 'participle', two frames, or 'agent' and 'patient'"
        )
    used = {table.find(name) for name in ("verb", "noun", *_COLUMNS)}
    if unused := [str(label)[:40] for label in table.frame.columns if label not in used]:
        notice(
            f"In {table.name}, these columns are not used: {', '.join(unused[:20])}. "
            f"The norms' columns are verb, noun, {', '.join(_COLUMNS)}."
        )
    named = dict.fromkeys([*pasts, *frames])
    return Norms({verb: VerbNorm(pasts.get(verb), frames.get(verb, {})) for verb in named}, agents)


def _words(table: Table, role: str) -> list[str]:
    """The word that counts in each cell: 'guest' in 'The guest', and 'picked' in 'picked up'."""
    cells = [re.findall(r"[\w'-]+", normalise(cell).lower()) or [""] for cell in table.texts(role)]
    return [words[-1 if role == "noun" else 0] for words in cells]


def _shares(
    table: Table, row: int, given: Mapping[str, float], group: tuple[str, ...]
) -> dict[str, float]:
    values = {name: float(given[name]) for name in group if name in given}
    if values and (len(values) < 2 or min(values.values()) < 0 or not sum(values.values())):
        raise LexpectError(
            f"{table.name}, data row {row + 1}: {next(iter(values))} needs a value to be compared "
            f"with ({', '.join([name for name in group if name not in values][:3] or group)}); "
            "none may be negative, and not all zero."
        )
    total = sum(values.values())
    return {name: min(max(value / total, _LEAST), 1 - _LEAST) for name, value in values.items()}


def _record(table: Table, row: int, found: dict, key: object, value: object) -> None:
    if found.setdefault(key, value) != value:
        raise LexpectError(
            f"{table.name}, data row {row + 1}: an earlier row gives {key} other values. "
            "Average the ratings into one row."
        )
