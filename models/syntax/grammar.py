"""A stochastic context-free grammar over tags: its text form, and its estimate from counts."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ...data.errors import LexpectError
from ...data.treebanks.frames import (
    ANY_WORD,
    CHAINING_FRAMES,
    START,
    listed_words,
    split_tag,
    verb_parts,
)
from ...data.treebanks.lexicon_file import LexiconCounts
from .openers import OPENER, opener_rules
from .smoothing import Smoothing

Rule = tuple[str, ...]
"""A parent and its children."""

_STUDIED = re.compile(r"\^relative|\^subject|[Ff]ronted|Reduced|Inner\[|VP\S*-gap\^clause")
_OPENING = re.compile(rf"{START}\^main(/\w+)?")
_MISCUT = re.compile(
    rf"""\S+/(phrase|verb|PP|Adverb)\ Clause\b  # a second main clause with no pause before it
    | {START}\S+\ Subordinator\  # a subordinate clause as a whole sentence,
    | {START}\S+/WhAdverb\ \S*[Ss]ubj  # or one that opens with 'when'
    | (?!PP/head)\S+/(head|NP|PP)\ NP\.(other|pobj)  # two noun phrases with nothing to join them
    | CompoundP\ (Article|Determiner)  # even as parts of a compound
    | .*pred\+pred  # or two predicates
    | (?!Compound|NamePart)\S+\ And(\ VP\S+main)?$  # a conjunction that joins nothing
    | \S+\ Pronoun\S+\ NP(\.subj)?/head  # 'they delivered by air', as a noun phrase""",
    re.VERBOSE,
)
"""Rules that a parser's mistakes give."""
_NOUN_CLAUSE, _WH_PP = ("NP/head", "ThatClause"), "PP.wh"
_PREPOSITIONS = {"PP": "Preposition", "PP.of": "Of", "PP.by": "By"}
LOST = "Lost"
_RECOVERY: dict[Rule, float] = {
    (LOST, ANY_WORD, LOST): 0.4,
    (LOST, "NP.obj", LOST): 0.2,
    (LOST, "VP.any^main"): 0.1,
    (LOST, "VP.passive^relative", LOST): 0.001,
    (LOST, "End/phrase"): 0.3,
    (LOST, ANY_WORD): 0.01,
}
MAX_SYMBOLS = 4000
_CORE_GROUP = re.compile(r"VP\.(sg|pl|any|passive)\^\w+")
_RULE = re.compile(r"(\S+)\s+->\s+([^\s].*?)\s+\[([^\[\]\s]+)\]")


@dataclass(frozen=True, eq=False)
class Grammar:
    """Rules with probabilities that sum to 1 for each parent. The first parent is the start.

    A symbol that is no rule's parent is a tag, whose words the lexicon gives.
    """

    rules: Mapping[Rule, float]

    @classmethod
    def from_weights(cls, weights: Mapping[Rule, float]) -> Grammar:
        totals: dict[str, float] = defaultdict(float)
        for rule, weight in weights.items():
            totals[rule[0]] += weight
        return cls({rule: weight / totals[rule[0]] for rule, weight in weights.items()})

    @classmethod
    def from_text(cls, text: str, name: str = "the grammar") -> Grammar:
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

    def binarised(self) -> Grammar:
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
    """Relative frequencies, without rare rules and with the leak for words that fit no rule."""
    smoothing = Smoothing.of(counts)
    seen = _with_shared_past(_corrected(counts, smoothing))
    parents = {rule[0] for rule in seen}
    classes = set(counts.classes)
    sentences = sum(count for rule, count in seen.items() if rule[0] == START)
    borrowed = _borrowed_openings(seen, smoothing)
    smoothed = {
        rule: seen.get(rule, 0) + borrowed.get(rule, 0)
        for rule in seen | borrowed
        if not _MISCUT.match(" ".join(rule))
    }
    kept = {
        rule: probability
        for rule, probability in Grammar.from_weights(smoothed).rules.items()
        if probability >= smoothing.usual_probability
        or (
            probability >= smoothing.least_probability
            and smoothed[rule] >= _least_rate(rule, smoothing) * sentences
        )
        or rule in borrowed
        or _is_core_verb_rule(rule)
    }
    kept = _with_finer_tags(_with_fronted_chains(kept)) | _openers(counts, smoothing)
    parents |= {OPENER, _WH_PP, *(rule[-1] for rule in borrowed)}
    symbols = {symbol for rule in kept for symbol in rule} - parents
    tags = {
        tag
        for tag in symbols
        if verb_parts(tag) or listed_words(tag) or split_tag(tag)[0] in classes
    }
    complete = productive(kept, tags)
    by_parent = defaultdict(list)
    for rule in sorted(kept, key=lambda rule: -kept[rule]):
        if complete.issuperset(rule):
            by_parent[rule[0]].append(rule)
    if START not in by_parent:
        raise LexpectError("The text is too short to give a grammar.")
    weights = {
        rule: kept[rule] * smoothing.rule_factors.get(" ".join(rule), 1.0)
        for parent in _reachable(by_parent)
        for rule in by_parent[parent]
    }
    phrases = dict.fromkeys(rule[0] for rule in weights)
    inner = followed(weights) | {START}
    weights |= {(p, ANY_WORD, LOST): smoothing.skip_probability for p in phrases if p not in inner}
    known = {*phrases, ANY_WORD, LOST}
    weights |= {rule: weight for rule, weight in _RECOVERY.items() if known.issuperset(rule)}
    return Grammar.from_weights(weights)


def _corrected(counts: LexiconCounts, smoothing: Smoothing) -> dict[Rule, float]:
    return {
        tuple(rule.split()): count
        * (smoothing.bare_clause_weight if ".bare_clause^" in rule else 1)
        for rule, count in zip(counts.rules, counts.rule_counts.tolist(), strict=True)
    }


def _with_shared_past(counts: Mapping[Rule, float]) -> dict[Rule, float]:
    """A past tense does not agree, so its frames are pooled over the subject's number. Counted
    apart, the plural's would be those of 'I' and 'you', and so of another genre."""
    by_parent: dict[str, float] = defaultdict(float)
    pooled: dict[Rule, float] = defaultdict(float)
    shared = dict(counts)
    for rule, count in counts.items():
        if _CORE_GROUP.fullmatch(rule[0]) and rule[1].startswith("Verb.past."):
            by_parent[rule[0]] += count
            pooled[split_tag(rule[0])[1], *rule[1:]] += count
    for (attachment, *children), share in Grammar.from_weights(pooled).rules.items():
        for parent, count in by_parent.items():
            if split_tag(parent)[1] == attachment:
                shared[parent, *children] = count * share
    return shared


def _with_fronted_chains(rules: Mapping[Rule, float]) -> dict[Rule, float]:
    """In 'After she finished filming', the last verb is the opening clause's too: it is the one
    that may have an object."""
    chains = {"Inner[to]": "VP.to^fronted", "Inner[ing]": "VP.ing^fronted"}
    linked: dict[Rule, float] = {("VP.to^fronted", "To", "VP.base^fronted"): 1.0}
    for rule, probability in rules.items():
        frame = (verb_parts(rule[1]) or ("", ""))[1]
        is_chain = rule[1].endswith("^fronted") and frame in CHAINING_FRAMES
        linked[(*rule[:2], chains[rule[2]]) if is_chain and rule[-1] in chains else rule] = (
            probability
        )
    return linked


def _openers(counts: LexiconCounts, smoothing: Smoothing) -> dict[Rule, float]:
    """Each can stand where a subordinator does."""
    rules = dict(opener_rules(set(counts.words)))
    share = smoothing.opener_share * sum(rules.values())
    return rules | {(c, OPENER, f"{c}/Subordinator"): share for c in ("Fronted", "Subordinate")}


def _with_finer_tags(rules: Mapping[Rule, float]) -> dict[Rule, float]:
    """The counted symbols do not mark PLACES. Nor do they say that 'in which' opens a relative
    where 'in town' cannot, or that the second of two subjects can be 'I'."""
    finer: dict[Rule, float] = defaultdict(float)
    with_clause = rules.get(_NOUN_CLAUSE, 0)
    for (parent, first, *rest), probability in rules.items():
        if first == "Adverb" and parent.startswith(START):
            first += "^opening"
        elif first == "Degree" and parent.startswith("Modifiers"):
            first += "^focus"
        elif first.startswith("Noun.sg") and rest == ["NP/head"] and with_clause:
            finer[parent, f"{first}^that", "ThatClause"] = probability * with_clause
        elif first in _PREPOSITIONS and parent.startswith("Relative^"):
            finer[_WH_PP, _PREPOSITIONS[first], "Wh"] += probability
            first = _WH_PP
        elif first == "Pronoun.obj" and parent.endswith(".and/And"):
            finer[parent, "Pronoun.subj.pl", *rest] += probability
        finer[parent, first, *rest] += probability
    finer.pop(_NOUN_CLAUSE, None)
    return finer


def _least_rate(rule: Rule, smoothing: Smoothing) -> float:
    return smoothing.least_studied_rate if _STUDIED.search(rule[0]) else smoothing.least_rate


def _is_core_verb_rule(rule: Rule) -> bool:
    """These are kept however rare, since the lexicon decides which verbs have a frame."""
    return bool(_CORE_GROUP.fullmatch(rule[0]) and verb_parts(rule[1]) and "]/" not in rule[-1])


def _borrowed_openings(counts: Mapping[Rule, float], smoothing: Smoothing) -> dict[Rule, float]:
    """Sentences with a relative on the subject are few, but can open as any main clause can."""
    main = f"{START}^main"
    shares = Grammar.from_weights({r: n for r, n in counts.items() if _OPENING.fullmatch(r[0])})
    borrowed: dict[Rule, float] = defaultdict(float)
    for marked in (f"{START}^relative", f"{START}^subject"):
        rate = counts.get((START, marked), 0) / counts.get((START, main), 1)
        weight = smoothing.borrowed_share * rate
        for rule, share in shares.rules.items():
            is_subject = "Subject" in rule[1]
            least = (
                smoothing.least_borrowed_subject if is_subject else smoothing.least_borrowed_opening
            )
            if weight and len(rule) == 3 and share >= least:
                parent, child, rest = (symbol.replace(main, marked) for symbol in rule)
                if is_subject and rest in ("VP.sg^main", "VP.pl^main"):
                    borrowed[parent, child, f"{marked}.{rest[3:5]}/Subject"] += (
                        weight * counts[rule]
                    )
                elif "ubj" not in child and _OPENING.fullmatch(rule[2]):
                    borrowed[parent, child, rest] += weight * counts[rule]
    return borrowed


def productive(rules: Iterable[Rule], tags: Iterable[str]) -> set[str]:
    """The symbols that can be rewritten to the end."""
    found, waiting = set(tags), list(rules)
    while ready := {rule[0] for rule in waiting if found.issuperset(rule[1:])}:
        found |= ready
        waiting = [rule for rule in waiting if rule[0] not in found]
    return found


def followed(rules: Iterable[Rule]) -> set[str]:
    """The symbols after which a sentence can go on. The rest lie on its right edge."""
    children = defaultdict(set)
    found: set[str] = set()
    for rule in rules:
        children[rule[0]].add(rule[-1])
        found.update(rule[1:-1])
    new = found
    while new := {child for parent in new for child in children[parent]} - found:
        found |= new
    return found


def _reachable(by_parent: Mapping[str, list[Rule]]) -> Iterator[str]:
    queue, seen = [START], {START}
    for parent in queue:
        yield parent
        for rule in by_parent[parent]:
            for child in rule[1:]:
                if child in by_parent and child not in seen:
                    seen.add(child)
                    queue.append(child)
