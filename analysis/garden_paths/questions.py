"""Which reading of which verb a sentence's verdict is about."""

from collections.abc import Sequence
from typing import NamedTuple

from ...inference.reading.intended import Intention
from ...models.networks.ambiguities import Ambiguity
from .courses import NEITHER, Case, Course


class Question(NamedTuple):
    span: range
    asked: Ambiguity | None
    """The ambiguity that the user names or the intended reading belongs to."""
    intention: Intention | None
    followed: Sequence[Course]
    won: Sequence[Case]
    """The named readings that the model ends on."""
    case: Case | None
    """The reading that is intended, or else wins the ambiguity asked about, or else misled most."""

    @classmethod
    def of(
        cls,
        span: range,
        followed: Sequence[Course],
        intention: Intention | None,
        only: Ambiguity | None,
    ) -> Question:
        asked = intention.ambiguity if intention else only
        won = [course.case(course.ending) for course in followed if course.ending != NEITHER]
        own = next((course for course in followed if course.ambiguity == asked), None)
        case = None
        if asked is None:
            case = max(
                won, key=lambda c: (c.has_misled, c.reading, max(c.behind_bits, 0)), default=None
            )
        elif own and intention and intention.verb in (None, own.verb):
            case = own.case(intention.reading, always=True)
        elif own and not intention and own.ending != NEITHER:
            case = own.case(own.ending, always=True)
        return cls(span, asked, intention, followed, won, case)

    @property
    def ambiguity(self) -> Ambiguity | None:
        return self.case.course.ambiguity if self.case else self.asked

    @property
    def studied(self) -> Ambiguity | None:
        """The ambiguity that the sentence seems to be written for. An ordinary one has none."""
        is_marked = self.case and (self.case.reading or self.case.has_misled)
        return self.ambiguity if self.asked or is_marked else None
