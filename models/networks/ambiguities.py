"""The ambiguities that are tracked. Each is two readings of one verb."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...data.errors import LexpectError
from ...data.treebanks.frames import ATTACHMENTS, CLAUSE_FRAMES, FRAMES, OBJECT_FRAMES

OTHER = "other"
State = tuple[str, str]
"""An attachment and a frame of the tracked verb."""
OTHER_VERB: State = (OTHER, "verb")
NOT_A_VERB: State = (OTHER, "not_a_verb")
AS_WRITTEN = "{}"


@dataclass(frozen=True)
class Reading:
    """The analyses in which the verb has this attachment and one of these frames."""

    name: str
    attachment: str
    frames: tuple[str, ...] = FRAMES
    meaning: str = ""
    """A few words for the HTML page."""
    wordings: Mapping[str, str] = field(default_factory=dict, hash=False)
    """For a language model, by frame: words around the verb, {}, that force this reading."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "frames", tuple(self.frames))
        if not (self.name.isascii() and self.name.isalpha()) or self.name.lower() == OTHER:
            raise LexpectError(f"A reading's name is letters A to Z, and not {self.name!r}.")
        if self.attachment not in ATTACHMENTS:
            raise LexpectError(f"A reading's attachment is one of {', '.join(ATTACHMENTS)}.")
        if not self.frames or set(self.frames) - set(FRAMES):
            raise LexpectError(f"A reading's frames are among {', '.join(FRAMES)}.")

    def covers(self, state: State) -> bool:
        return state[0] == self.attachment and state[1] in self.frames


@dataclass(frozen=True)
class Ambiguity:
    """Follows the first verb that is likely to have either reading's attachment."""

    first: Reading
    second: Reading
    also_follows: tuple[str, ...] = ()
    """Further attachments that make a verb the tracked one."""
    if_named: Mapping[str, str] = field(default_factory=dict, hash=False)
    """For a verb that the user names: attachments that count as the readings' own."""

    def __post_init__(self) -> None:
        shared = any(self.first.covers((self.second.attachment, f)) for f in self.second.frames)
        if shared or self.first.name.lower() == self.second.name.lower():
            raise LexpectError("An ambiguity's readings need different names and analyses.")

    @cached_property
    def label(self) -> str:
        return f"{self.first.name}/{self.second.name}"

    @cached_property
    def key(self) -> str:
        """The prefix of its columns."""
        return self.label.lower().replace("/", "_")

    @property
    def names(self) -> tuple[str, str, str]:
        return self.first.name, self.second.name, OTHER

    @property
    def attachments(self) -> tuple[str, str]:
        return self.first.attachment, self.second.attachment

    @property
    def is_about_attachment(self) -> bool:
        """Such readings differ in probability even before the verb."""
        return self.first.frames == self.second.frames == FRAMES

    def wording(self, state: State) -> str:
        reading = self.first if self.first.covers(state) else self.second
        return reading.wordings.get(state[1], AS_WRITTEN) if reading.covers(state) else AS_WRITTEN

    def reading_of(self, state: State) -> int:
        """An index into `names`."""
        return 0 if self.first.covers(state) else 1 if self.second.covers(state) else 2


_ANY_CLAUSE = {"clause": "main", "subject": "main", "fronted": "main", "modifier": "relative"}

MV_RR = Ambiguity(
    Reading("MV", "main", FRAMES, "the verb is the main verb", dict.fromkeys(FRAMES, "had {}")),
    Reading(
        "RR",
        "relative",
        FRAMES,
        "it opens a passive relative clause",
        dict.fromkeys(FRAMES, "that had been {}"),
    ),
    also_follows=("subject",),
    if_named=_ANY_CLAUSE,
)
NP_S = Ambiguity(
    Reading("NP", "main", OBJECT_FRAMES, "the main verb has an object"),
    Reading(
        "S", "main", CLAUSE_FRAMES, "a clause follows the main verb", {"bare_clause": "{} that"}
    ),
    if_named=_ANY_CLAUSE,
)
NP_Z = Ambiguity(
    Reading("NP", "fronted", OBJECT_FRAMES, "the opening clause's verb has an object"),
    Reading(
        "Z",
        "fronted",
        ("intransitive", "prepositional", "particle"),
        "it has none",
        {"intransitive": "{},"},
    ),
)
AMBIGUITIES = (MV_RR, NP_S, NP_Z)
