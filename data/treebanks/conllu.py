"""Dependency trees from CoNLL-U, in spaCy's English scheme whichever scheme the file uses."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..errors import LexpectError
from ..files.atomic import PathLike
from ..files.text import normalise, open_text
from .lemmas import lemma_of

_UNSPECIFIED = "_"
UNIVERSAL = "universal"
"""Marks the top of a tree that came in Universal Dependencies, and so not from spaCy."""


@dataclass(slots=True, eq=False)
class Node:
    """A token with its Penn tag and its dependents, in the order of the sentence."""

    index: int
    form: str
    lemma: str = ""
    tag: str = ""
    dep: str = ""
    joined: bool = False
    """No space follows it."""
    head: Node = field(default=None, repr=False)  # type: ignore[assignment]
    children: list[Node] = field(default_factory=list, repr=False)
    missing: str = ""
    """The relation of a complement that was moved away, as in 'the book she read'."""
    has_gap: bool = False
    """It, or a phrase inside it, lacks a complement."""
    follows_its_report: bool = False
    """As 'said' does in 'It fell, she said'."""
    is_doubtful: bool = False
    """Its complements were guessed, so they say nothing about the verb."""

    def child(self, *deps: str) -> Node | None:
        for child in self.children:
            if child.dep in deps:
                return child
        return None

    def move(self, head: Node, dep: str) -> None:
        self.head.children.remove(self)
        self.head, self.dep = head, dep
        head.children.append(self)
        head.children.sort(key=lambda node: node.index)

    def promote(self, dep: str) -> None:
        """Take the head's place, and make the head a dependent with relation `dep`."""
        old = self.head
        self.move(old.head, old.dep)
        old.move(self, dep)

    def first(self) -> Node:
        """The leftmost token of the phrase."""
        node = self
        while node.children and node.children[0].index < node.index:
            node = node.children[0]
        return node


def read_trees(path: PathLike) -> Iterator[list[Node]]:
    """Each sentence's tokens. The root's head is a node with index 0 that is not in the list."""
    rows: list[list[str]] = []
    number = 0
    try:
        with open_text(path) as lines:
            for number, line in enumerate(lines, 1):  # noqa: B007
                if line.isspace():
                    if rows:
                        yield _tree(rows)
                    rows = []
                elif line[0] != "#":
                    fields = line.split("\t")
                    if fields[0].isdigit():
                        rows.append(fields)
                    elif len(fields) != 10:
                        raise ValueError
        if rows:
            yield _tree(rows)
    except LexpectError:
        raise
    except (ValueError, IndexError) as error:
        raise LexpectError(
            f"{path}, near line {number}: expected CoNLL-U with ten tab-separated fields, "
            "Penn tags in the fifth and a head in the seventh."
        ) from error


def _tree(rows: list[list[str]]) -> list[Node]:
    nodes = [Node(0, "")]
    for row in rows:
        form, joined = normalise(row[1]), "SpaceAfter=No" in row[9]
        lemma = lemma_of(form.lower(), row[4]) if row[2] == _UNSPECIFIED else row[2].lower()
        nodes.append(Node(len(nodes), form, lemma, row[4], row[7], joined))
    for node, row in zip(nodes[1:], rows, strict=True):
        node.head = nodes[int(row[6])]
        node.head.children.append(node)
    if nodes[0].children[0].dep == "root":
        nodes[0].dep = UNIVERSAL
        _from_universal(nodes[1:])
    return nodes[1:]


_UNIVERSAL = {
    "root": "ROOT",
    "obj": "dobj",
    "iobj": "dative",
    "nsubj:pass": "nsubjpass",
    "aux:pass": "auxpass",
    "acl:relcl": "relcl",
    "nmod:poss": "poss",
    "compound:prt": "prt",
    "det:predet": "predet",
    "cc:preconj": "preconj",
    "obl:agent": "agent",
    "obl": "npadvmod",
    "nmod": "npadvmod",
    "flat": "compound",
    "fixed": "advmod",
    "vocative": "npadvmod",
    "discourse": "intj",
}
_CLAUSE_DEPS = {"nsubj", "csubj", "aux", "mark", "advcl", "punct", "expl", "parataxis", "intj"}


def _from_universal(nodes: list[Node]) -> None:
    """Universal Dependencies hang function words on content words; turn those arcs round."""
    for node in nodes:
        base = node.dep.partition(":")[0]
        is_flat = base == "flat"
        node.dep = _UNIVERSAL.get(node.dep) or _UNIVERSAL.get(base, base)
        if is_flat:
            _behead(node, "compound", keep=())
    for node in nodes:
        old = node.head
        if node.dep == "cop":
            node.promote("acomp" if old.tag.startswith(("JJ", "RB")) else "attr")
            for child in list(old.children):
                is_clause = child.dep == "conj" and child.tag.startswith("VB")
                if child.index < node.index or child.dep in _CLAUSE_DEPS or is_clause:
                    child.move(node, child.dep)
    for node in nodes:
        old = node.head
        if node.dep == "case" and node.tag != "POS" and old.head is not None:
            old.dep = old.dep if old.dep in ("agent", "conj", "ROOT") else "prep"
            _behead(node, "pobj", keep=("det", "amod", "compound", "poss", "nummod"))
        elif node.dep == "mark" and node.tag == "TO":
            node.dep = "aux"
        elif node.dep == "mark" and old.tag == "VBG" and old.child("aux", "nsubj") is None:
            old.dep = "prep"
            node.promote("pcomp")
        elif node.dep == "xcomp" and not node.tag.startswith("VB"):
            node.dep = "oprd"
    for node in nodes:
        if node.dep == "cc" and node.head.dep == "conj":
            node.move(node.head.head, "cc")


def _behead(node: Node, dep: str, keep: tuple[str, ...]) -> None:
    """Promote `node`, which takes over the dependents that lie beyond it."""
    old = node.head
    if old.head is None:
        return
    node.promote(dep)
    for child in list(old.children):
        beyond = (child.index < node.index) == (node.index < old.index)
        if beyond and child.dep not in keep:
            child.move(node, child.dep)
