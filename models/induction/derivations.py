"""Reading phrase-structure rules, tags and verb uses off a dependency tree.

Each phrase is spelt out left to right in binary rules: `A -> Child Rest`, where the name of
`Rest` keeps only what matters for the remainder of the phrase. A parse that English does not
allow is a fault of the corpus parser, and its rules are not counted.
"""

from collections.abc import Sequence
from itertools import pairwise

from ...data.treebanks.conllu import Node
from ...data.treebanks.frames import MAIN_SUBJECT, START, verb_tag
from .clauses import FINITE_FORMS, VerbUse, analyse_verb, auxiliary_tag, clause_label
from .phrase_symbols import (
    agreement,
    heads_clause,
    kind_of,
    noun_number,
    noun_phrase,
    noun_tag,
    simple_tag,
)
from .tree_repairs import SUBJECTS, is_verb, starts_with_wh

Step = tuple[str, str]
"""The symbol for what remains of a phrase, and the child that comes next."""
_PAUSES = ("Comma", "Break")
_KEPT_AFTER_VERB = {*_PAUSES, "And", "Adverb", "PP", "Clause", "VP"}


class Derivation:
    """One sentence's rules, tags and verbs."""

    def __init__(self, root: Node, tokens: list[Node]) -> None:
        self.tokens = tokens
        self.rules: list[tuple[str, ...]] = []
        self.tags: list[tuple[Node, str]] = []
        self.verbs: list[VerbUse] = []
        self._faults = 0
        self._next = 0
        subject = root.child(*SUBJECTS) if is_verb(root) else root
        self._main_subject = subject if subject and subject.index <= root.index else None
        top = self._clause(root, START, "main") if is_verb(root) else self._fragment(root)
        self.rules.append((START, top))

    @property
    def is_sound(self) -> bool:
        """The parse obeys English grammar and the text is a whole sentence."""
        whole = self.tags[-1][1] == "Stop" and not self.tokens[0].form[0].islower()
        return whole and not self._faults and self._next == len(self.tokens)

    def _leaf(self, node: Node, tag: str) -> str:
        self._faults += node.index != self._next + 1  # crossing arcs
        self._next = node.index
        self.tags.append((node, tag))
        return tag

    def _punctuation(self, is_inside: object = True) -> list[str]:
        """Read the marks that come next. They join the lowest phrase that goes on after them."""
        marks = []
        while is_inside and self._next < len(self.tokens):
            node = self.tokens[self._next]
            if node.dep != "punct":
                break
            is_stop = not node.form.strip(".!?") and node.index == len(self.tokens)
            marks.append(
                self._leaf(node, "Comma" if node.form == "," else "Stop" if is_stop else "Break")
            )
        return marks

    def _chain(self, steps: Sequence[Step]) -> str:
        self.rules += [(state, child, rest) for (state, child), (rest, _) in pairwise(steps)]
        self.rules.append(steps[-1])
        return steps[0][0]

    def _sequence(self, nodes: Sequence[Node], opens: bool = False) -> list[str]:
        """The symbols of sister phrases and of the punctuation before each."""
        symbols: list[str] = []
        for node in nodes:
            symbols += [*self._punctuation(symbols or not opens), self._phrase(node)]
        return symbols

    def _fragment(self, root: Node) -> str:
        """A sentence with no verb. One with a relative clause is mostly a misread main clause."""
        self._faults += bool(_relatives(root))
        children = [*self._punctuation(), self._phrase(root), *self._punctuation()]
        return self._chain(_markov(f"{START}^fragment", "Fragment", children))

    def _phrase(self, node: Node) -> str:
        self._faults += node.dep in ("dep", "meta")
        if node.dep == "conj":
            before = self.tokens[node.first().index - 2]
            self._faults += before.dep not in ("cc", "punct") and before.tag != "RB"
        if heads_clause(node):
            label, attachment = clause_label(node, self._main_subject, self.tokens)
            self._faults += not label
            return self._clause(node, label or "Clause", attachment)
        tag = simple_tag(node)
        if tag is None:
            return self._nominal(node)
        if tag in ("Of", "By", "Preposition"):
            label = "PP" if tag == "Preposition" else f"PP.{tag.lower()}"
            if not node.child("pobj", "pcomp", "prep"):
                self._faults += not node.has_gap
                label = "PP.stranded"
            return self._headed(node, label + "-gap" * node.has_gap, tag)
        return self._headed(node, f"{tag}P", tag) if node.children else self._leaf(node, tag)

    def _headed(self, node: Node, label: str, tag: str) -> str:
        left, right = _sides(node)
        before = self._sequence(left, opens=True) + self._punctuation(left)
        steps = _markov(label, f"{label}-", [*before, self._leaf(node, tag)])
        family = "PP" if label in ("PP.of", "PP.by") else label
        return self._chain(steps + _markov(f"{family}/head", family, self._sequence(right)))

    def _nominal(self, node: Node) -> str:
        is_main = node is self._main_subject
        tag = noun_tag(node)
        if not node.children and tag.startswith(("Pronoun", "Wh", "Relativiser")):
            return self._leaf(node, tag + f"^{MAIN_SUBJECT}" * is_main)
        left, right = _sides(node)
        # Relatives on the main subject belong to the sentence, whose first rule foretells them.
        lifted = _relatives(node) if is_main and node.dep != "ROOT" else []
        label, family = noun_phrase(node, is_main)
        kind = "name" if tag == "Name" else noun_number(node)
        if left and starts_with_wh(node):
            label, kind = "WhP", "wh"
        steps: list[Step] = []
        if left:
            modifiers = self._sequence(left, opens=True) + self._punctuation()
            self._faults += ("Compound", "Participle") in pairwise(modifiers)
            name = f"Modifiers.{kind}"
            steps.append((label, self._chain(_markov(name, name, modifiers))))
            label = f"{label}/{name}"
        steps.append((label, self._leaf(node, tag + f"^{MAIN_SUBJECT}" * is_main)))
        after = self._sequence(right[: len(right) - len(lifted)])
        steps += _markov(f"{family}/head", family, after)
        if len(after) > 1 and after[-2] in _PAUSES and node.dep in SUBJECTS and not lifted:
            steps += [(f"{family}/aside", mark) for mark in self._punctuation()]
        return self._chain(steps)

    def _clause(self, node: Node, label: str, attachment: str) -> str:
        faults = self._faults
        use = analyse_verb(node)
        left, right = _sides(node)
        subject = next((child for child in left if child.dep in SUBJECTS), None)
        relatives = _relatives(subject) if subject and subject is self._main_subject else []
        relatives = [] if subject and is_verb(subject) else relatives
        # The lead is everything up to the subject, or else up to the first verb of the group.
        opening = [c for c in left if c.dep in (*SUBJECTS, "mark", "filler") or c.tag == "WRB"]
        if subject is None and label == START:
            opening += [child for child in left if child.index < use.chain[0][0].index]
        lead = [child for child in left if any(child.index <= o.index for o in opening)]
        if label == START:
            first = clause_label(relatives[0], subject, self.tokens)[1] if relatives else "main"
            label = f"{START}^{first}"
            is_inverted = any(child.dep in SUBJECTS for child in right)
            self._faults += not (
                subject or (is_inverted and lead) or use.chain[0][1] == "base" or not use.frame
            )
        awaited = dict(use.chain)
        steps = self._lead(lead, label, awaited, subject)
        if relatives:
            after = self._sequence(relatives) + self._punctuation()
            family = f"{label}.{agreement(subject)}"
            steps += _markov(f"{family}/Subject", family + "," * (after[0] == "Comma"), after)
            self._faults += len(awaited) < len(use.chain)
        group = self._verb_group(use, left[len(lead) :], awaited, subject, attachment, bool(steps))
        if not steps and label != "VP":
            self.rules.append((label, group[0][0]))
        self._faults += not use.is_sound
        if use.frame and self._faults == faults:
            self.verbs.append(use)
        top = self._chain(steps + group + self._complements(use, right, attachment))
        return top if label == "VP" else label

    def _lead(
        self, lead: list[Node], label: str, awaited: dict[Node, str], subject: Node | None
    ) -> list[Step]:
        """What precedes the verb group. An auxiliary before the subject leaves `awaited`."""
        steps: list[Step] = []
        state, pending, gap = label, "", ""
        for child in lead:
            symbols = self._punctuation(steps or label.startswith(START))
            if child in awaited:
                tag = auxiliary_tag(child, awaited.pop(child), agreement(subject))
                symbols.append(self._leaf(child, tag))
                pending = f"+{next(iter(awaited.values()))}"
            else:
                symbols.append(self._phrase(child))
                self._faults += symbols[-1] == "NP.other" or (
                    child.dep in SUBJECTS and child is not subject
                )
            symbols += self._punctuation(subject is None and child is lead[-1])
            gap = "-gap" if child.dep == "filler" else gap
            for symbol in symbols:
                steps.append((state, symbol))
                state = f"{label}/{kind_of(symbol)}{pending}{gap}"
                if state == "ThatClause/That":  # the same clause follows with or without 'that'
                    state = label = "BareClause"
        return steps

    def _verb_group(
        self,
        use: VerbUse,
        before: list[Node],
        awaited: dict[Node, str],
        subject: Node | None,
        attachment: str,
        is_inside: bool,
    ) -> list[Step]:
        """Auxiliaries, adverbs and the verb. Each state names the form of the next verb."""
        steps: list[Step] = []
        number = agreement(subject)
        is_inverted = "subj" in use.complements.values()
        for child in [*before, use.node]:
            form = next(iter(awaited.values()))
            form = "inverted" if is_inverted else number if form in FINITE_FORMS else form
            state = f"VP.{form}{'-gap' * use.node.has_gap}^{attachment}"
            for mark in self._punctuation(steps or is_inside):
                steps.append((state, mark))
                state = state.removesuffix("/pause") + "/pause"
            if child is use.node and use.frame:
                symbol = self._leaf(child, verb_tag(awaited[child], use.frame, attachment))
            elif child in awaited:
                symbol = self._leaf(child, auxiliary_tag(child, awaited.pop(child), number))
            else:
                symbol = self._phrase(child)
                is_adverb = kind_of(symbol) in ("Adverb", "Not", "Either")
                self._faults += not (is_adverb or state.endswith("/pause"))
            steps.append((state, symbol))
        return steps

    def _complements(self, use: VerbUse, right: list[Node], attachment: str) -> list[Step]:
        """What follows the verb. Each state lists the complements still to come."""
        family = {"main": "End", "clause": "Rest"}.get(attachment, "Inner")
        family = "Reduced" if use.chain[0][1] == "passive" and family != "End" else family
        kinds = [use.complements.get(child.index, "") for child in right]
        steps = []
        last = "passive" if use.chain[-1][1] == "passive" else "verb"
        for place, child in enumerate([*right, None] if attachment == "main" else right):
            awaited = "+".join(filter(None, kinds[place:]))
            owner = f"{family}[{awaited}]" if awaited else family
            for symbol in self._punctuation() + ([self._phrase(child)] if child else []):
                is_near = last in (*_PAUSES, "And") or not awaited
                steps.append((f"{owner}/{last}" if is_near else owner, symbol))
                last = kind_of(symbol) if kind_of(symbol) in _KEPT_AFTER_VERB else "phrase"
        return steps


def _markov(first: str, family: str, children: Sequence[str]) -> list[Step]:
    """Steps in which each child depends on the kind of the one before."""
    states = [first, *(f"{family}/{kind_of(child)}" for child in children)]
    return list(zip(states, children, strict=False))


def _sides(node: Node) -> tuple[list[Node], list[Node]]:
    left = [child for child in node.children if child.index < node.index]
    return left, node.children[len(left) :]


def _relatives(noun: Node) -> list[Node]:
    """A noun's first clausal modifier and all that follows it."""
    right = _sides(noun)[1]
    places = (
        i for i, child in enumerate(right) if child.dep in ("acl", "relcl") and is_verb(child)
    )
    return right[next(places, len(right)) :]
