"""Reshaping a dependency tree so that a context-free grammar can be read off it."""

from ...data.treebanks.conllu import Node

SUBJECTS = ("nsubj", "nsubjpass", "expl", "csubj", "csubjpass")
WH_TAGS = ("WP", "WDT", "WP$", "WRB")
INTERROGATIVES = ("if", "whether")
_FINITE_TAGS = ("VBD", "VBZ", "VBP", "MD")
_QUOTES = {'"', "'", "''", "``", "`"}
_GAP_PATH = ("xcomp", "prep", "ccomp", "pcomp", "agent", "dative", "acomp")


def is_verb(node: Node) -> bool:
    return node.tag.startswith("VB") or node.tag == "MD"


def auxiliaries(node: Node) -> list[Node]:
    return [c for c in node.children if c.dep in ("aux", "auxpass") and c.index < node.index]


def is_finite(node: Node) -> bool:
    return (auxiliaries(node) or [node])[0].tag in _FINITE_TAGS


def starts_with_wh(node: Node) -> bool:
    """Whether a phrase is one like 'who', 'which book' or 'in which'."""
    if node.tag in WH_TAGS or node.first().tag in WH_TAGS:
        return True
    inner = node.child("pobj") if node.dep == "prep" else None
    return inner is not None and starts_with_wh(inner)


def repair(nodes: list[Node]) -> tuple[Node, list[Node]] | None:
    """The root and the tokens that the grammar sees. Punctuation is taken out of the tree."""
    top = next((node.head for node in nodes if node.head.index == 0), None)
    if top is None:
        return None
    tokens: list[Node] = []
    for node in _without_hyphens(nodes):
        is_quote = node.form in _QUOTES and node.tag != "POS"
        if is_quote or node.dep == "punct" or node.tag in (",", ".", ":", "-LRB-", "-RRB-"):
            _detach(node, node.head)
            node.dep = "punct"
        if not is_quote:
            node.index = len(tokens) + 1
            tokens.append(node)
    if len(top.children) != 1:
        return None
    for node in tokens:
        if node.dep == "ccomp":
            _raise_small_clause_subject(node)
        elif node.dep == "advcl":
            _join_complex_subordinator(node)
        elif node.dep in ("dobj", "pobj", "attr", "acomp") and node.index < node.head.index:
            _lift_filler(node)
    for node in tokens:
        if node.dep == "relcl":
            _find_unmarked_gap(node)
    while first := _opening_clause(top.children[0]):
        first.head.follows_its_report = first.dep == "ccomp"
        _make_main(first)
    if subject := top.children[0].child(*SUBJECTS):
        _raise_shared_relative(subject)
    return top.children[0], tokens


def _opening_clause(root: Node) -> Node | None:
    """In 'It fell; we ran' parsers make the last clause the main one, and a reader the first."""
    for child in root.children:
        if child.index < root.index and child.dep in ("ccomp", "parataxis") and is_verb(child):
            return None if child.child("mark") else child
        if child.dep not in ("cc", "intj", "advmod"):
            break
    return None


def _make_main(clause: Node) -> None:
    old = clause.head
    for child in [child for child in old.children if child.index < clause.index]:
        child.move(clause, child.dep)
    clause.promote("parataxis")


def _raise_shared_relative(subject: Node) -> None:
    """In 'the boxes and bags sent by post' the relative is on the whole subject."""
    last = subject
    while last.children and last.children[-1].dep == "conj":
        last = last.children[-1]
    if last is not subject and last.children and last.children[-1].dep in ("acl", "relcl"):
        last.children[-1].move(subject, last.children[-1].dep)


def _detach(node: Node, heir: Node) -> None:
    for child in list(node.children):
        child.move(heir, child.dep)
    node.head.children.remove(node)


def _without_hyphens(nodes: list[Node]) -> list[Node]:
    """Parsers split 'well-known'; a reader sees one word."""
    kept: list[Node] = []
    start = 0
    while start < len(nodes):
        end = start
        while end + 2 < len(nodes) and nodes[end + 1].form == "-" and nodes[end].joined:
            if not nodes[end + 1].joined:
                break
            end += 2
        whole = nodes[start]
        if end > start:
            parts = nodes[start : end + 1]
            whole = next((p for p in reversed(parts[::2]) if p.head not in parts), parts[-1])
            for part in parts:
                if part is not whole:
                    _detach(part, part.head)
            whole.form = "".join(part.form for part in parts)
            whole.lemma = whole.lemma if parts[-1] is whole else parts[-1].form.lower()
        kept.append(whole)
        start = end + 1
    return kept


def _raise_small_clause_subject(clause: Node) -> None:
    """In 'saw her leave' and 'made it clear' the noun is the first verb's object."""
    subject = clause.child("nsubj", "nsubjpass")
    if subject is None or clause.child("mark") or clause.index < clause.head.index:
        return
    if not is_finite(clause) and subject is clause.children[0]:
        subject.move(clause.head, "dobj")
        clause.dep = "xcomp" if is_verb(clause) else "oprd"


def _join_complex_subordinator(clause: Node) -> None:
    """'As soon as' and its like open a clause, as 'when' does."""
    adverb = clause.head
    if adverb.dep == "advmod" and adverb.index < clause.index and clause.child("mark"):
        adverb.dep = "advcl"
        clause.promote("advmod")


def _lift_filler(filler: Node) -> None:
    """Attach a fronted wh-phrase to its clause, and mark the way down to its gap."""
    if not starts_with_wh(filler):
        return
    node = filler.head
    node.missing, node.has_gap = filler.dep, True
    while node.dep in _GAP_PATH and node.head.index > filler.index:
        node = node.head
        node.has_gap = True
    filler.move(node, "filler")


def _find_unmarked_gap(clause: Node) -> None:
    """In 'the book she read' nothing stands for the object, so it is sought at the right edge."""
    if (
        clause.has_gap
        or not is_finite(clause)
        or starts_with_wh(clause.children[0] if clause.children else clause)
    ):
        return
    path = [clause]
    while (inner := path[-1].child("xcomp")) is not None:
        path.append(inner)
    stranded = [c for c in path[-1].children if c.dep == "prep" and not c.children]
    path += stranded[:1]
    if stranded or not path[-1].child("dobj", "ccomp", "attr", "acomp", "auxpass"):
        path[-1].missing = "pobj" if stranded else "dobj"
        for node in path:
            node.has_gap = node.is_doubtful = True
