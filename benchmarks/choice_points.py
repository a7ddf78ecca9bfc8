"""Places in a treebank where both readings of an ambiguity are open, with the one that won."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from lexpect.data.treebanks.conllu import Node, read_trees
from lexpect.models.induction.tree_repairs import SUBJECTS

_MODIFIERS = ("det", "poss", "amod", "compound", "nummod")
_OBJECTS = ("dobj", "dative")


def choice_points(treebank: Path) -> pd.DataFrame:
    """`sentence` stops at the choice, and `is_second` says whether RR, S or Z was right."""
    rows = [
        (key, verb.form, " ".join(node.form for node in nodes[:end]), end, is_second)
        for nodes in read_trees(treebank)
        for verb in nodes[1:-1]
        if verb.tag.startswith("VB") and verb.lemma not in ("be", "have", "do")
        for key, end, is_second in _choices(verb, nodes[verb.index - 2], nodes[verb.index])
        if end <= 30 and all(node.tag != "." for node in nodes[:end])
    ]
    return pd.DataFrame(rows, columns=["ambiguity", "verb", "sentence", "position", "is_second"])


def _choices(verb: Node, before: Node, after: Node) -> Iterator[tuple[str, int, bool]]:
    is_subject = before.dep in SUBJECTS and before.head.dep == "ROOT"
    is_bare_past = verb.tag in ("VBD", "VBN") and before.tag.startswith("NN")
    if is_subject and is_bare_past and (verb is before.head or verb.head is before):
        yield "mv_rr", verb.index, verb.head is before
    noun = after
    while noun.dep in _MODIFIERS:
        noun = noun.head
    if not (noun.tag.startswith("NN") and noun.first() is after and verb.child("nsubj")):
        return
    is_object = noun.head is verb and noun.dep in _OBJECTS
    clause = noun.head if noun.dep in SUBJECTS else None
    is_fronted = verb.dep == "advcl" and verb.head.dep == "ROOT" and verb.index < verb.head.index
    if verb.dep == "ROOT":
        if is_object or (clause and clause.head is verb and clause.dep == "ccomp"):
            yield "np_s", noun.index, not is_object
    elif is_fronted and (is_object or clause is verb.head):
        yield "np_z", noun.index, not is_object
