"""A stochastic context-free grammar over tags: its text form, and its estimate from counts."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ..data.errors import LexpectError
from ..data.frames import ANY_WORD, START, verb_parts
from ..data.lexicon_file import LexiconCounts

Rule = tuple[str, ...]
"""A parent and its children."""

LEAST_PROBABILITY, LEAST_RATE = 1e-3, 2e-5
"""Rules that are rarer, for their parent or per sentence, are mostly the corpus parser's errors."""
SKIP_PROBABILITY = 1e-9
"""That the main clause passes over a word, which keeps every prefix possible."""
MAX_SYMBOLS = 4000
_CORE_GROUP = re.compile(r"VP\.(sg|pl|passive)\^\w+")
_RULE = re.compile(r"(\S+)\s+->\s+([^\s].*?)\s+\[([^\[\]\s]+)\]")


@dataclass(frozen=True, eq=False)
class Grammar:
    """Rules with probabilities that sum to 1 for each parent. The first parent is the start.

    A symbol that is no rule's parent is a tag, whose words the lexicon gives.
    """

    rules: Mapping[Rule, float]

    @classmethod
    def from_weights(cls, weights: Mapping[Rule, float]) -> "Grammar":
        totals: dict[str, float] = defaultdict(float)
        for rule, weight in weights.items():
            totals[rule[0]] += weight
        return cls({rule: weight / totals[rule[0]] for rule, weight in weights.items()})

    @classmethod
    def from_text(cls, text: str, name: str = "the grammar") -> "Grammar":
        """Read lines such as `NP -> Article Noun [0.6]`. Weights are normalised by parent."""
        weights: dict[Rule, float] = defaultdict(float)
        for number, line in enumerate(text.splitlines(), 1):
            line = line.partition("#")[0].strip()
            if not line:
                continue
            match = _RULE.fullmatch(" ".join(line.split())) if len(line) < 2000 else None
            try:
                weight = float(match.group(3)) if match else math.nan
            except ValueError:
                weight = math.nan
            if match is None or not 0 <= weight < 1e100 or "->" in match.group(2).split():
                raise LexpectError(
                    f"{name}, line {number}: expected a rule like 'NP -> Article Noun [0.6]'."
                )
            if weight:
                weights[match.group(1), *match.group(2).split()] += weight
        if not weights:
            raise LexpectError(f"{name} has no rules.")
        return cls.from_weights(weights)

    def to_text(self) -> str:
        return "".join(
            f"{parent} -> {' '.join(children)} [{probability!r}]\n"
            for (parent, *children), probability in self.rules.items()
        )

    @cached_property
    def phrases(self) -> list[str]:
        return list(dict.fromkeys(rule[0] for rule in self.rules))

    @cached_property
    def tags(self) -> list[str]:
        return sorted({symbol for rule in self.rules for symbol in rule} - set(self.phrases))

    def binarised(self) -> "Grammar":
        """The same distribution with at most two children a rule."""
        rules: dict[Rule, float] = {}
        for rule, probability in self.rules.items():
            while len(rule) > 3:
                rest = " ".join(rule[2:])  # no user's symbol has a space
                rules[*rule[:2], rest] = probability
                rule, probability = (rest, *rule[2:]), 1.0
            rules[rule] = probability
        return Grammar(rules)


def estimate_grammar(counts: LexiconCounts) -> Grammar:
    """Relative frequencies, without rare rules and with the leak that skips a word."""
    seen = {
        tuple(rule.split()): count
        for rule, count in zip(counts.rules, counts.rule_counts.tolist(), strict=True)
    }
    parents = {rule[0] for rule in seen}
    classes = set(counts.classes)
    least = LEAST_RATE * sum(count for rule, count in seen.items() if rule[0] == START)
    kept = {
        rule: probability
        for rule, probability in Grammar.from_weights(
            _with_passive_frames_restored(seen)
        ).rules.items()
        if (probability >= LEAST_PROBABILITY and seen[rule] >= least) or _is_core_verb_rule(rule)
    }
    symbols = {symbol for rule in kept for symbol in rule} - parents
    tags = {tag for tag in symbols if verb_parts(tag) or tag.partition("^")[0] in classes}
    complete = productive(kept, tags)
    by_parent = defaultdict(list)
    for rule in sorted(kept, key=lambda rule: -kept[rule]):
        if complete.issuperset(rule):
            by_parent[rule[0]].append(rule)
    if START not in by_parent:
        raise LexpectError("The text is too short to give a grammar.")
    weights = {rule: kept[rule] for parent in _below(by_parent, 1) for rule in by_parent[parent]}
    for parent in _below(by_parent, -1):
        if parent != START:
            weights[parent, ANY_WORD, parent] = SKIP_PROBABILITY
    return Grammar.from_weights(weights)


def _is_core_verb_rule(rule: Rule) -> bool:
    """These are kept however rare, since the lexicon decides which verbs have a frame."""
    return bool(_CORE_GROUP.fullmatch(rule[0]) and verb_parts(rule[1]) and "]/" not in rule[-1])


def _with_passive_frames_restored(counts: Mapping[Rule, float]) -> dict[Rule, float]:
    """Give a relative on the subject the frame shares of main-clause passives.

    The corpus parser takes the garden path too: it reads 'the boy fed a cake' as a main clause.
    """
    main, relative = "VP.passive^main", "VP.passive^relative"
    totals: dict[str, Counter[str]] = {main: Counter(), relative: Counter()}
    frames = {r: parts[1] for r in counts if r[0] in totals and (parts := verb_parts(r[1]))}
    for rule, frame in frames.items():
        totals[rule[0]][frame] += counts[rule]  # type: ignore[assignment]
    restored = dict(counts)
    for rule, frame in frames.items():
        if rule[0] == relative and totals[main][frame]:
            wanted = totals[main][frame] / totals[main].total()
            restored[rule] *= wanted * totals[relative].total() / totals[relative][frame]
    return restored


def productive(rules: Iterable[Rule], tags: Iterable[str]) -> set[str]:
    """The symbols that can be rewritten to the end."""
    found, waiting = set(tags), list(rules)
    while ready := {rule[0] for rule in waiting if found.issuperset(rule[1:])}:
        found |= ready
        waiting = [rule for rule in waiting if rule[0] not in found]
    return found


def _below(by_parent: Mapping[str, list[Rule]], first_child: int) -> Iterator[str]:
    """The phrases reached from the start through each rule's children from `first_child` on."""
    queue, seen = [START], {START}
    for parent in queue:
        yield parent
        for rule in by_parent[parent]:
            for child in rule[first_child:]:
                if child in by_parent and child not in seen:
                    seen.add(child)
                    queue.append(child)
