"""Sentences whose right reading is known, made from a parsed corpus.

A garden path is made by deleting its cue (`who was`, `that`, a comma), or by splicing two clauses
that share a noun. Untouched sentences stand for the other reading. The parses are spaCy's, so the
set is model-labelled.
"""

import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lexpect.data.treebanks.conllu import Node, read_trees
from lexpect.data.treebanks.frames import (
    CLAUSE_FRAMES,
    OBJECT_FRAMES,
    split_tag,
    verb_parts,
)
from lexpect.data.treebanks.lexicon_file import UNKNOWN
from lexpect.models.induction.derivations import Derivation
from lexpect.models.induction.tree_repairs import repair
from lexpect.models.networks.ambiguities import OTHER
from lexpect.models.syntax.lexicon import Lexicon
from lexpect.models.syntax.verb_frames import PARTICIPLE, PAST

LONGEST, _LONGEST_PART = 20, 8
_PER_KIND, _PER_VERB, _PER_CLAUSE_VERB = 2500, 12, 60
"""Experiments use each verb about once, so common verbs are capped. Few verbs take clauses."""
_PER_CONTROL = 5
_PLACE_PRIOR = 0.2
"""In tokens. It is small because words differ greatly in the places that they suit."""
_PERSON = "<person>"
_OPENERS = (
    *("While", "When", "After", "Before", "As", "Once", "Because", "Although", "If") * 2,
    *("Though", "Since", "Until", "Whenever", "Unless", "Even though", "As soon as", "In case"),
    *("Every time", "Now that", "The moment", "Hours after", "Days before"),
)
_LONG_SHARE = 0.5
"""Of spliced clauses, those whose subject is given a modifier."""
_TOKEN = re.compile(r"[^\W\d_][\w'-]*|'s|[,.]")
Words = tuple[str, ...]


class Labelled(NamedTuple):
    ambiguity: str
    reading: str
    origin: str
    verb: str
    tokens: Words
    position: int
    """The verb's."""
    deciding: int | None = None
    """The position of the word that rules out the other reading, in a garden path."""

    @property
    def kind(self) -> str:
        return f"{self.ambiguity} {self.reading} {self.origin}"

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.verb.encode()) % 4 == 0


class _Tagged:
    """A sentence with the grammar's tags."""

    def __init__(self, root: Node, derivation: Derivation) -> None:
        self.root, self.nodes = root, derivation.tokens
        self.words = tuple(node.form for node in self.nodes)
        self.tags = [tag for _, tag in derivation.tags]

    def use(self, verb: Node) -> tuple[str, str, str]:
        """Form, frame and attachment; the first two are empty for any other word."""
        tag = self.tags[verb.index - 1]
        return *(verb_parts(tag) or ("", "")), split_tag(tag)[1]

    def between(self, first: int, end: int) -> Words:
        """The words from one index to before another, if they are few and have no comma."""
        words = self.words[first - 1 : end - 1]
        return words if len(words) <= _LONGEST_PART and "," not in words else ()


def _sentences(paths: Iterable[Path]) -> Iterator[_Tagged]:
    for path in paths:
        for nodes in read_trees(path):
            is_short = 3 <= len(nodes) <= LONGEST + 4
            repaired = repair(nodes) if is_short and nodes[0].form[0] != "-" else None
            if repaired is None or repaired[0].child("nsubj", "nsubjpass") is None:
                continue
            root, tokens = repaired
            if tokens[-1].form == "." and all(_TOKEN.fullmatch(node.form) for node in tokens):
                derivation = Derivation(root, tokens)
                if derivation.is_sound:
                    yield _Tagged(root, derivation)


def _start(verb: Node) -> int:
    """The index of a verb's first auxiliary, or its own."""
    return (verb.child("aux", "auxpass") or verb).index


def _is_noun(node: Node | None) -> bool:
    return node is not None and node.tag in ("NN", "NNS")


def _as_they_stand(sentence: _Tagged) -> Iterator[Labelled]:
    """Sentences left whole, or with just their cue deleted."""
    words, root = sentence.words, sentence.root
    subject = root.child("nsubj", "nsubjpass")
    for verb in sentence.nodes[1:-1]:
        (form, frame, attachment), at = sentence.use(verb), verb.index - 1
        after, main = sentence.nodes[at + 1], _start(root) - 1

        def made(ambiguity, reading, cue=0, size=0, deciding=None, verb=verb, at=at):
            tokens, origin = words[:cue] + words[cue + size :], "deleted" if size else "untouched"
            place, deciding = at - size * (cue < at), deciding and deciding - size
            return Labelled(ambiguity, reading, origin, verb.lemma, tokens, place, deciding)

        is_bare = _start(verb) == verb.index and "," not in words[:at]
        if attachment == "main" and form == "past" and is_bare and _is_noun(subject):
            yield made("MV/RR", "MV")
        elif attachment == "relative" and form == "passive" and "," not in words[:main]:
            if is_bare:
                yield made("MV/RR", "RR", deciding=main)
            elif words[at - 2] in ("who", "that", "which"):
                yield made("MV/RR", "RR", at - 2, 2, main)
        has_noun_object = frame in OBJECT_FRAMES and _is_noun(verb.child("dobj"))
        if has_noun_object and attachment in ("main", "fronted") and after.dep != "prt":
            yield made("NP/S" if attachment == "main" else "NP/Z", "NP")
        if attachment == "fronted" and (frame in CLAUSE_FRAMES or form == "passive"):
            yield made("NP/Z", OTHER)
        clause = verb.child("ccomp")
        if attachment == "main" and clause and frame in ("that_clause", "bare_clause"):
            inner = clause.child("nsubj", "nsubjpass")
            cue = int(after.form == "that")
            if _is_noun(inner) and inner.first().index == verb.index + 1 + cue:
                yield made("NP/S", "S", at + 1, cue, _start(clause) - 1)
        comma = subject.first().index - 2
        if attachment == "fronted" and verb.head is root and comma > at and words[comma] == ",":
            if frame == "intransitive" and comma == at + 1 and subject.tag.startswith("NN"):
                yield made("NP/Z", "Z", comma, 1, main)
            elif has_noun_object and _last(verb.child("dobj")).index == comma:
                yield made("NP/Z", "NP", comma, 1)


class _Parts:
    """Clauses to be spliced, by the noun that they are about."""

    def __init__(self) -> None:
        self.predicates: dict[str, list[Words]] = defaultdict(list)
        self.passives: list[tuple[str, str, str, Words]] = []
        """Each with its origin, verb and noun."""
        self.intransitives: list[tuple[str, Words]] = []
        """Clauses that end with their verb."""
        self.reports: list[tuple[str, str]] = []
        """Verbs that have a clause with 'that', each with its past tense."""
        self.modifiers: dict[str, list[Words]] = defaultdict(list)
        self.objects: dict[str, list[str]] = defaultdict(list)
        self.persons: list[str] = []

    def add(self, sentence: _Tagged) -> None:
        root, end = sentence.root, len(sentence.words)
        subject = _noun(root.child("nsubj", "nsubjpass"))
        form, frame, _ = sentence.use(root)
        if subject and not root.child("conj", "ccomp", "advcl", "parataxis"):
            predicate, rest = sentence.between(_start(root), end), sentence.between(root.index, end)
            if predicate and (form in ("past", "present_sg") or predicate[0] in ("was", "were")):
                self.predicates[subject].append(predicate)
            if form == "passive" and len(rest) > 1:
                origin = "spliced ditransitive" if frame.endswith("ditransitive") else "spliced"
                self.passives.append((origin, root.lemma, subject, rest))
        for node in sentence.nodes:
            form, frame, _ = sentence.use(node)
            if node.form == "who" and node.head.dep == "relcl" and node.head.head.tag == "NN":
                self.persons.append(node.head.head.form.lower())
            if frame == "transitive" and _is_noun(thing := node.child("dobj")):
                self.objects[node.lemma].append(thing.form.lower())
            if frame == "ditransitive" and form in ("past", "perfect"):
                self._add_ditransitive(sentence, node)
            if (form, frame) == ("past", "that_clause"):
                self.reports.append((node.lemma, node.form.lower()))
            is_modifier = node.dep in ("relcl", "acl") or (node.dep == "prep" and node.form != "of")
            if is_modifier and _is_noun(node.head) and node.first().index == node.head.index + 1:
                words = sentence.between(node.first().index, _last(node).index + 1)
                self.modifiers[node.head.form.lower()] += [words] * (len(words) > 1)
            if frame == "intransitive" and not node.child("ccomp", "filler"):
                self._add_intransitive(sentence, node)

    def _add_intransitive(self, sentence: _Tagged, verb: Node) -> None:
        subject = verb.child("nsubj")
        if subject and _noun(subject) and verb.dep in ("ROOT", "advcl") and not verb.has_gap:
            first, *rest = sentence.between(subject.first().index, verb.index + 1) or [""]
            if rest and not verb.child("advmod"):
                self.intransitives.append((verb.lemma, (first.lower(), *rest)))

    def _add_ditransitive(self, sentence: _Tagged, verb: Node) -> None:
        """'Handed her the keys' says that a person can be 'handed the keys'."""
        thing = verb.child("dobj")
        if _is_noun(thing) and thing.index > verb.index:
            words = sentence.between(thing.first().index, _last(thing).index + 1)
            if words:
                passive = (verb.form.lower(), *words)
                self.passives.append(("spliced ditransitive", verb.lemma, _PERSON, passive))

    def spliced(self, draw: random.Random) -> Iterator[Labelled]:
        persons = [noun for noun, count in Counter(self.persons).items() if count > 2]
        persons = [noun for noun in persons if noun in self.predicates and "one" not in noun]

        def clause(noun: str) -> tuple[str, Words]:
            predicates = self.predicates[_PERSON if noun in persons else noun]
            return draw.choice(persons) if noun == _PERSON else noun, draw.choice(predicates)

        for origin, verb, about, passive in self.passives:
            if about in self.predicates:
                noun, predicate = clause(about)
                tokens = ("The", noun, *passive, *predicate, ".")
                if passive[0] not in predicate:
                    yield Labelled("MV/RR", "RR", origin, verb, tokens, 2, 2 + len(passive))

        def continued(
            ambiguity: str, reading: str, verb: str, opening: Words
        ) -> Iterator[Labelled]:
            """By a clause whose subject is something that the verb has had as its object."""
            if nouns := [noun for noun in self.objects[verb][:200] if noun in self.predicates]:
                noun, predicate = clause(draw.choice(nouns))
                modifiers = self.modifiers[noun] if draw.random() < _LONG_SHARE else []
                before = (*opening, "the", noun, *draw.choice(modifiers or [()]))
                tokens, at = (*before, *predicate, "."), len(opening) - 1
                yield Labelled(ambiguity, reading, "spliced", verb, tokens, at, len(before))

        for verb, (first, *rest) in self.intransitives:
            subject = ("the", draw.choice(persons)) if first in ("he", "she") else (first,)
            yield from continued(
                "NP/Z", "Z", verb, (*draw.choice(_OPENERS).split(), *subject, *rest)
            )
        for (verb, past), count in Counter(self.reports).items():
            for _ in range(_PER_VERB * (count > 2)):
                yield from continued("NP/S", "S", verb, ("The", draw.choice(persons), past))


def _noun(node: Node) -> str:
    is_person = node.form.lower() in ("he", "she")
    return (
        _PERSON if is_person else node.form.lower() if _is_noun(node) and node.child("det") else ""
    )


def _last(node: Node) -> Node:
    while node.children and node.children[-1].index > node.index:
        node = node.children[-1]
    return node


def _places(node: Node, tag: str, root: Node) -> Iterator[tuple[str, bool]]:
    """Any of PLACES that a word of this class can be in, and whether it is."""
    after = [child for child in node.children if child.index > node.index]
    if tag == "Adverb":
        yield "opening", node.head is root and node.index < root.child("nsubj", "nsubjpass").index
    elif tag == "Degree":
        yield "focus", node.head.tag.startswith("NN")
    elif tag.startswith("Noun.sg"):
        marker = after[0].child("mark") if after and after[0].dep == "acl" else None
        yield "that", marker is not None and marker.form == "that"


def place_factors(parses: Iterable[Path]) -> dict[str, float]:
    """For PLACES, each word's count there over the count that its whole class predicts."""
    there: dict[str, Counter[str]] = defaultdict(Counter)
    anywhere: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in _sentences(parses):
        for node, tag in zip(sentence.nodes, sentence.tags, strict=True):
            for place, is_there in _places(node, tag, sentence.root):
                there[place][node.form.lower()] += is_there
                anywhere[place][node.form.lower()] += 1
    factors = {}
    for place, counts in anywhere.items():
        share = there[place].total() / counts.total()
        seen, expected = Counter(), Counter()
        for word, count in counts.items():
            name = word if max(there[place][word], share * count) >= 2 else UNKNOWN
            seen[name] += there[place][word]
            expected[name] += share * count
        for name in seen:
            factor = (seen[name] + _PLACE_PRIOR) / (expected[name] + _PLACE_PRIOR)
            factors[f"{name} {place}"] = float(f"{factor:.2g}")
    return factors


def labelled_sentences(parses: Iterable[Path], lexicon: Lexicon) -> list[Labelled]:
    """From CoNLL-U files as `lexpect lexicon build --parses` writes them."""
    draw, parts, found = random.Random(0), _Parts(), []
    for sentence in _sentences(parses):
        found += _as_they_stand(sentence)
        parts.add(sentence)
    found = list(dict.fromkeys([*found, *parts.spliced(draw)]))
    draw.shuffle(found)
    # Many of spaCy's bare clauses are its errors, unless the verb is also seen with 'that'.
    with_that = {each.verb for each in found if each.kind == "NP/S S deleted"}
    found = [each for each in found if each.reading != "S" or each.verb in with_that]
    kept, by_kind, by_verb = [], Counter(), Counter()
    for each in found:
        word = lexicon.word_ids.get(each.tokens[each.position], 0)
        is_past, is_participle = lexicon.forms[word, [PAST, PARTICIPLE]] > 0
        if each.reading == "RR" and not is_past:  # 'the tenant given the keys' is no garden path
            each = each._replace(deciding=each.position)
        is_open = each.ambiguity != "MV/RR" or is_participle
        is_open &= not lexicon.entry(each.tokens[each.position], ()).is_auxiliary  # never tracked
        has_few_verbs = each.reading == "S" or "ditransitive" in each.origin
        most = _PER_CLAUSE_VERB if has_few_verbs else _PER_VERB
        has_room = by_kind[each.kind] < _PER_KIND and by_verb[each.kind, each.verb] < most
        if is_open and has_room and len(each.tokens) <= LONGEST:
            kept.append(each)
            by_kind[each.kind] += 1
            by_verb[each.kind, each.verb] += 1
    return kept + list(_controls(kept[::_PER_CONTROL]))


def _controls(labelled: Iterable[Labelled]) -> Iterator[Labelled]:
    """NP/S and NP/Z garden paths with their cue put in."""
    for each in labelled:
        if cue := {"S": "that", "Z": ","}.get(each.reading):
            at = each.position + 1
            tokens = (*each.tokens[:at], cue, *each.tokens[at:])
            yield each._replace(origin="control", tokens=tokens, deciding=at + 1)
