"""Openers of a subordinate clause that are several words, such as 'in case' and 'hours after'.

Dependency parsers read these as phrases with a relative clause, or as prepositions, so the counts
do not show them.
"""

from collections.abc import Container, Iterator

from ...data.treebanks.frames import word_tag

OPENER = "Opener"
_SPAN = "second|minute|moment|hour|day|night|morning|week|month|year|decade|century|while|time"
_SPANS = "seconds|minutes|moments|hours|days|nights|weeks|months|years|decades|centuries"
# A word in capitals is a symbol of the grammar, and one that ends in ? may be left out.
_PATTERNS = (
    "in case",
    "in the event that?",
    "on condition that",
    "in order that",
    "now|given|seeing|granted that",
    "provided|providing|assuming|supposing|considering that?",
    "every|each|any|next time that?",
    "the first|second|last|next time that?",
    "by the time that?",
    "the moment|minute|instant|second|day that?",
    "as|so soon|long as",
    "as if|though",
    "no matter how|when|where",
    f"Degree? Modifiers.pl? {_SPANS} after|before",
    f"Degree? Modifiers.sg {_SPAN} after|before",
)


def opener_rules(words: Container[str]) -> Iterator[tuple[tuple[str, ...], float]]:
    """The patterns that can be spelt with these words, each with a weight of 1 in all."""
    for pattern in _PATTERNS:
        rules: list[tuple[str, ...]] = [(OPENER,)]
        for part in pattern.split():
            name = part.removesuffix("?")
            known = [word for word in name.split("|") if word in words]
            symbols = [name] if name[0].isupper() else [word_tag(known)] * bool(known)
            longer = [(*rule, symbol) for rule in rules for symbol in symbols]
            rules = longer + rules * part.endswith("?")
        yield from ((rule, 1 / len(rules)) for rule in rules)
