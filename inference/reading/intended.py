"""What the user says a text is about: its ambiguity, and the `reading` that it is meant to have."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...data.errors import LexpectError
from ...data.files.headers import column_key
from ...data.files.tables import MISSING_NUMBERS
from ...data.stimuli.experiments import CRITICAL_POSITION, marked_words
from ...data.stimuli.shapes import Stimuli
from ...models.networks.ambiguities import Ambiguity
from ...models.networks.settings import Settings

READING = "reading"


class Intention(NamedTuple):
    ambiguity: Ambiguity
    reading: int
    """An index into the ambiguity's names."""
    origin: str
    """'column' or 'control'."""
    verb: int | None = None
    """The word that it is about, where a control shows that."""

    @property
    def name(self) -> str:
        return self.ambiguity.names[self.reading]


def named_ambiguity(name: str | None, settings: Settings) -> Ambiguity | None:
    """'NP/S' may be spelt 'np_s' or 'NPS'."""
    if name is None:
        return None
    for ambiguity in settings.ambiguities:
        if column_key(ambiguity.label) == column_key(name):
            return ambiguity
    labels = ", ".join(each.label for each in settings.ambiguities)
    raise LexpectError(f"There is no ambiguity {name[:40]!r}; they are {labels}.")


def given_needs(stimuli: Stimuli, settings: Settings) -> list[tuple[int, str] | None]:
    """For each passage that has both, its `critical_position` (from 0) and its `reading`."""
    words = marked_words(stimuli, CRITICAL_POSITION)
    stated = stated_readings(stimuli, settings) if any(word is not None for word in words) else {}
    return [
        (word, stated[passage][0].name) if word is not None and passage in stated else None
        for passage, word in enumerate(words)
    ]


def cells_by_passage(stimuli: Stimuli, role: str) -> Iterator[tuple[int, str, int]]:
    """Each passage with each of its cells in a column, and the first data row that has it."""
    if stimuli.table.find(role) is not None:
        texts, seen = stimuli.table.texts(role), set()
        pairs = zip(stimuli.passage_of_rows().tolist(), stimuli.rows.tolist(), strict=True)
        for passage, row in pairs:
            if (passage, texts[row]) not in seen and texts[row].lower() not in MISSING_NUMBERS:
                seen.add((passage, texts[row]))
                yield passage, texts[row], row + 1


def stated_readings(stimuli: Stimuli, settings: Settings) -> dict[int, list[Intention]]:
    """By passage, what its `reading` can mean: 'NP' is a reading of two ambiguities."""
    meanings = defaultdict(list)
    for ambiguity in settings.ambiguities:
        # An ambiguity's own name, as in a column of constructions, stands for its garden path.
        for name, reading in zip((*ambiguity.names[:2], ambiguity.label), (0, 1, 1), strict=True):
            meanings[column_key(name)].append(Intention(ambiguity, reading, "column"))
    cells = list(cells_by_passage(stimuli, READING))
    if not any(letter.isalpha() for _, text, _ in cells for letter in text):
        return {}  # reading times or scores
    stated: dict[int, list[Intention]] = {}
    for passage, text, row in cells:
        where, meant = f"{stimuli.table.name}, data row {row}", meanings.get(column_key(text))
        if meant is None:
            names = dict.fromkeys(name for each in settings.ambiguities for name in each.names[:2])
            raise LexpectError(
                f"{where}: {text[:40]!r} is no reading. Write {', '.join(names)} or nothing, or "
                f"rename the column '{stimuli.table.label(READING)}' if it holds something else."
            )
        if stated.setdefault(passage, meant) != meant:
            raise LexpectError(f"{where}: an earlier row gives the same text another reading.")
    return stated
