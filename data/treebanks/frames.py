"""The categories that verbs are counted in, and how the grammar's symbols name them.

A verb's tag is `Verb.FORM.FRAME^ATTACHMENT`. Whatever follows `^` in any tag marks its place in
the sentence. Only the mark `modifier` and those of PLACES change which words it stands for.
"""

from collections.abc import Sequence

FORMS = ("past", "present_sg", "present_pl", "base", "ing", "perfect", "passive")

# Each frame, with the role it gives the verb's subject.
ACTIVE_FRAMES = {
    "intransitive": "sole",  # slept
    "prepositional": "sole",  # looked at it
    "particle": "sole",  # gave up
    "particle_object": "agent",  # picked it up
    "transitive": "agent",  # saw it
    "ditransitive": "agent",  # gave her a book
    "that_clause": "agent",  # said that it fell
    "bare_clause": "agent",  # said it fell
    "particle_clause": "agent",  # found out that it fell
    "wh_clause": "agent",  # asked who fell
    "object_clause": "agent",  # told her that it fell
    "infinitive": "sole",  # tried to go
    "object_infinitive": "agent",  # asked her to go
    "object_participle": "agent",  # saw her go, saw her going
    "gerund": "sole",  # stopped working
    "predicative": "sole",  # seemed happy
    "object_predicative": "agent",  # found it hard
    "reporting": "agent",  # It fell, she said
}
PASSIVE_FRAMES = {
    "passive": "patient",  # was seen
    "passive_ditransitive": "recipient",  # was given a book
    "passive_clause": "patient",  # was told that it fell
    "passive_infinitive": "patient",  # was asked to go
    "passive_predicative": "patient",  # was found guilty
}
SUBJECT_ROLE = ACTIVE_FRAMES | PASSIVE_FRAMES
FRAMES = tuple(SUBJECT_ROLE)
OBJECT_FRAMES = (
    "transitive",
    "ditransitive",
    *(frame for frame in ACTIVE_FRAMES if "object" in frame),
)
CLAUSE_FRAMES = ("that_clause", "bare_clause", "particle_clause")
CHAINING_FRAMES = ("infinitive", "gerund")
"""Their complement is a further verb, as in 'finished filming'."""
ROLES = ("agent", "sole", "patient", "recipient")

ATTACHMENTS = (
    "main",  # the main clause
    "relative",  # a passive relative, reduced or not, on the main clause's subject
    "subject",  # any other clause on that subject
    "fronted",  # a subordinate clause that stands before the clause it modifies
    "modifier",  # a passive relative on another noun
    "clause",  # any other
)
START = "Sentence"
MAIN_SUBJECT = "subject"
"""The mark on the head of the main clause's subject."""
PLACES = (
    "opening",  # an adverb before the main subject: 'then', but hardly 'before'
    "focus",  # a degree word in a noun phrase: 'only', but not 'as'
    "that",  # a noun with a clause as its complement: 'fact', but not 'song'
)
"""Marks on tags whose place suits only some words of the class."""
ANY_WORD = "Any"
"""The tag that stands for every word."""


def verb_tag(form: str, frame: str, attachment: str) -> str:
    return f"Verb.{form}.{frame}^{attachment}"


def word_tag(words: Sequence[str]) -> str:
    """The tag that stands for just these words, such as `"after|before"`."""
    return '"' + "|".join(words) + '"'


def listed_words(tag: str) -> list[str]:
    """The words of such a tag; none for any other."""
    return tag[1:-1].lower().split("|") if len(tag) > 2 and tag[0] == tag[-1] == '"' else []


def split_tag(tag: str) -> tuple[str, str]:
    """The class of words that a tag stands for, and its mark."""
    word_class, _, mark = tag.partition("^")
    return word_class, mark


def verb_parts(tag: str) -> tuple[str, str] | None:
    """The form and the frame of a verb's tag."""
    parts = split_tag(tag)[0].split(".")
    return (parts[1], parts[2]) if parts[0] == "Verb" and len(parts) == 3 else None
