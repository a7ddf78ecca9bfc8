"""What kind of clause a verb heads, and in which form, frame and roles it is used."""

from collections.abc import Iterator
from typing import NamedTuple

from ...data.treebanks.conllu import Node
from ...data.treebanks.frames import SUBJECT_ROLE
from .tree_repairs import INTERROGATIVES, SUBJECTS, auxiliaries, is_verb, starts_with_wh

FINITE_FORMS = ("past", "present_sg", "present_pl")
_AUXILIARIES = {"have": "Have", "'ve": "Have", "do": "Do"}
_FORMS = {"VBD": "past", "VBZ": "present_sg", "VBP": "present_pl", "MD": "past", "VBG": "ing"}
_ACTIVE = {
    "": "intransitive",
    "pp": "prepositional",
    "particle": "particle",
    "particle obj": "particle_object",
    "obj particle": "particle_object",
    "obj": "transitive",
    "iobj obj": "ditransitive",
    "that": "that_clause",
    "clause": "bare_clause",
    "particle that": "particle_clause",
    "particle clause": "particle_clause",
    "particle wh": "particle_clause",
    "wh": "wh_clause",
    "obj that": "object_clause",
    "obj clause": "object_clause",
    "obj wh": "object_clause",
    "to": "infinitive",
    "obj to": "object_infinitive",
    "obj ing": "object_participle",
    "obj verb": "object_participle",
    "ing": "gerund",
    "verb": "gerund",
    "pred": "predicative",
    "obj pred": "object_predicative",
}
_PASSIVE = {
    "": "passive",
    "obj": "passive_ditransitive",
    "that": "passive_clause",
    "clause": "passive_clause",
    "wh": "passive_clause",
    "to": "passive_infinitive",
    "pred": "passive_predicative",
    "ing": "passive_predicative",
}


class VerbUse(NamedTuple):
    node: Node
    chain: list[tuple[Node, str]]
    """The auxiliaries and the verb, each with its form."""
    frame: str
    """Empty for 'be', which the grammar treats as a function word."""
    complements: dict[int, str]
    """The kind of each complement, by its index."""
    is_sound: bool


def analyse_verb(node: Node) -> VerbUse:
    chain = _chain(node)
    is_passive = chain[-1][1] == "passive"
    complements = _complements(node, is_passive)
    kinds = [kind for kind in complements.values() if kind != "subj"]
    if node.missing == "dobj":
        kinds = ["iobj", "obj"] if kinds == ["iobj"] else ["obj", *kinds]
    elif node.missing in ("attr", "acomp"):
        kinds.append("pred")
    if kinds[:1] == ["iobj"] and kinds[1:] != ["obj"]:
        kinds[0] = "obj"
    if node.lemma == "be" or node.tag == "MD":
        return VerbUse(node, chain, "", complements, len(kinds) < 3 and "obj" not in kinds)
    quoted = node.child("ccomp")
    is_reporting = node.follows_its_report or (quoted is not None and quoted.index < node.index)
    if is_passive:
        frame = _PASSIVE.get(" ".join(kinds))
    elif is_reporting and kinds in ([], ["pp"]):
        frame = "reporting"
    else:
        frame = _ACTIVE.get(" ".join(kinds))
    fallback = "passive" if is_passive else "transitive"
    return VerbUse(node, chain, frame or fallback, complements, frame is not None)


def _chain(node: Node) -> list[tuple[Node, str]]:
    """Each form is read from the auxiliary before it, which taggers get right more often."""
    chain: list[tuple[Node, str]] = []
    before: Node | None = None
    for verb in [*auxiliaries(node), node]:
        is_past = verb.tag in ("VBN", "VBD")
        if verb.tag == "TO":
            form = "to"
        elif before is not None and is_past:
            is_perfect = before.dep == "aux" and before.lemma != "get"
            form = "perfect" if is_perfect or verb.lemma == "be" else "passive"
        elif before is not None:
            form = "ing" if verb.tag == "VBG" else "base"
        elif verb.tag == "VBN":
            form = "perfect" if verb.lemma == "be" else _bare_participle(node)
        else:
            form = _FORMS.get(verb.tag, "base")
        chain.append((verb, form))
        before = verb
    return chain


def _bare_participle(node: Node) -> str:
    if node.dep == "conj" and is_verb(node.head) and not node.child(*SUBJECTS):
        form = _chain(node.head)[-1][1]
        return form if form in ("past", "perfect") else "passive"
    return "past" if node.child("nsubj") and node.dep != "advcl" else "passive"


def _complements(node: Node, is_passive: bool) -> dict[int, str]:
    found: dict[int, str] = {}
    right = [child for child in node.children if child.index > node.index]
    for child in right:
        kind = ""
        if child.dep in SUBJECTS:
            kind = "subj"
        elif child.dep == "dobj":
            kind = "obj"
        elif child.dep == "dative" and child.tag not in ("IN", "TO"):
            kind = "iobj"
        elif child.dep in ("attr", "acomp", "oprd"):
            kind = _clause_kind(child) if child.child("aux") else "pred"
        elif child.dep == "prt" and not is_passive:
            kind = "particle"
        elif child.dep in ("ccomp", "xcomp"):
            kind = _clause_kind(child)
        if kind:
            found[child.index] = kind
    first = next((child for child in right if child.dep not in ("advmod", "neg")), None)
    if not found and not is_passive and not node.missing and first and first.dep == "prep":
        found[first.index] = "pp"
    return found


def _clause_kind(node: Node) -> str:
    if not is_verb(node):
        return "pred"
    marker = node.child("mark")
    if node.children and node.children[0].index < node.index and starts_with_wh(node.children[0]):
        return "wh"
    form = _chain(node)[0][1]
    if form in FINITE_FORMS:
        return "clause" if marker is None else "that" if marker.lemma == "that" else "wh"
    return {"to": "to", "ing": "ing", "passive": "pred"}.get(form, "verb")


def auxiliary_tag(node: Node, form: str, number: str) -> str:
    if node.tag in ("MD", "TO"):
        return "Modal" if node.tag == "MD" else "To"
    return f"{_AUXILIARIES.get(node.lemma, 'Be')}.{number if form in FINITE_FORMS else form}"


def clause_label(node: Node, main_subject: Node | None, tokens: list[Node]) -> tuple[str, str]:
    """The symbol and attachment of a clause. The symbol is empty where English allows no such."""
    chain = _chain(node)
    kind = _clause_kind(node)
    subject = node.child(*SUBJECTS)
    finite = chain[0][1] in FINITE_FORMS
    first = node.first().index
    is_set_off = first > 1 and tokens[first - 2].dep in ("punct", "cc")
    if node.dep in ("acl", "relcl"):
        on_subject = node.head is main_subject
        is_subject_gap = subject is None or starts_with_wh(subject)
        if chain[-1][1] == "passive" and is_subject_gap and chain[0][1] != "to":
            attachment = "relative" if on_subject else "modifier"
        else:
            attachment = "subject" if on_subject else "clause"
        if not finite:
            return ("VP" if subject is None else ""), attachment
        if kind == "clause":  # 'the book she read'
            return (
                f"Relative.bare-gap^{attachment}" if subject and node.has_gap else ""
            ), attachment
        if kind == "that" and not on_subject and not node.has_gap:
            return ("ThatClause" if subject else ""), attachment
        return (f"Relative^{attachment}" if subject else ""), attachment
    gap = "-gap" * (node.has_gap and not node.child("filler"))
    if not finite:
        if kind == "wh":
            return "WhClause", "clause"
        if subject or node.child("mark"):
            return "Absolute", "clause"
        is_adjunct = chain[0][1] == "passive" and node.dep == "advcl"
        return ("" if is_adjunct and not (is_set_off or first == 1) else "VP"), "clause"
    if subject is None:
        return ("VP" if node.dep == "conj" and kind != "that" else ""), "clause"
    if node.dep == "advcl" and kind in ("wh", "that"):
        if node.index < node.head.index:
            return "Fronted", "fronted"
        return "Subordinate", "clause"
    if kind == "wh" and (marker := node.child("mark")) and marker.lemma not in INTERROGATIVES:
        return "", "clause"  # 'after he left' is neither a subject nor an object
    if kind != "clause":
        return ("WhClause" if kind == "wh" else "ThatClause") + gap, "clause"
    if node.dep == "ccomp" and node.index > node.head.index:
        return ("" if is_set_off else "BareClause" + gap), "clause"
    if node.index < node.head.index:
        last = node
        while last.children and last.children[-1].index > last.index:
            last = last.children[-1]
        is_set_off = last.index < len(tokens) and tokens[last.index].dep == "punct"
    return ("Clause" if is_set_off else ""), "clause"


def role_fillers(use: VerbUse) -> Iterator[tuple[str, Node]]:
    """The verb's arguments, each with its role."""
    node = use.node
    clause = node
    while clause.dep == "conj" and is_verb(clause.head) and not clause.child(*SUBJECTS):
        clause = clause.head
    subject = clause.child("nsubj", "nsubjpass")
    if clause.dep in ("acl", "relcl") and use.chain[0][1] != "to":
        subject = clause.head if subject is None or subject.tag in ("WP", "WDT") else subject
    if subject is not None:
        yield SUBJECT_ROLE[use.frame], subject
    if node.missing == "dobj" and node.dep == "relcl":
        yield "patient", node.head
    for child in node.children:
        kind = use.complements.get(child.index)
        if kind in ("obj", "iobj"):
            yield ("patient" if kind == "obj" else "recipient"), child
        elif child.dep in ("agent", "dative") and (noun := child.child("pobj")):
            yield ("agent" if child.dep == "agent" else "recipient"), noun
