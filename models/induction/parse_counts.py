"""Counting rules, tags, verb frames and role fillers in parsed text."""

import gc
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...data.errors import LexpectError
from ...data.progress import Progress, silent
from ...data.treebanks.conllu import UNIVERSAL, Node, read_trees
from ...data.treebanks.frames import split_tag, verb_parts
from ...data.treebanks.lexicon_file import REDUCED
from .clauses import VerbUse, role_fillers
from .derivations import Derivation
from .tree_repairs import repair

Tallies = dict[str, Counter[Any]]
"""Counts of rules, (word, class), (word, class, lemma), (verb, frame), (verb, role, noun), and
tokens by whether their tree is gold."""
_REDUCED_WEIGHT = 2
"""spaCy takes the garden path too: it finds 13 reduced relatives on a main subject in the text
of the English Web Treebank, whose gold trees have 27."""
_KINDS = ("rules", "words", "lemmas", "frames", "roles", "is_gold")


def count_trees(trees: Iterable[list[Node]]) -> Tallies:
    tallies: Tallies = {kind: Counter() for kind in _KINDS}
    for nodes in trees:
        repaired = repair(nodes)
        if repaired is None:
            continue
        try:
            derivation = Derivation(*repaired)
        except RecursionError:  # a list of hundreds of items, or a cycle of heads
            continue
        is_gold = repaired[0].head.dep == UNIVERSAL
        tallies["is_gold"][is_gold] += len(nodes)
        if derivation.is_sound:
            is_missed = not is_gold and any(
                rule[0].endswith("/Subject") and rule[1] == "VP.passive^relative"
                for rule in derivation.rules
            )
            tallies["rules"].update(derivation.rules * (_REDUCED_WEIGHT if is_missed else 1))
        for node, tag in derivation.tags:
            word, word_class = node.form.lower(), _word_class(node, tag)
            tallies["words"][word, word_class] += 1
            if word_class.startswith(("Verb", "Noun")):
                tallies["lemmas"][word, word_class, node.lemma] += 1
        for use in derivation.verbs:
            _count_verb(use, tallies)
    return tallies


def _word_class(node: Node, tag: str) -> str:
    parts = verb_parts(tag)
    if parts is None:
        return split_tag(tag)[0]
    if parts[0] == "passive":
        auxiliary = node.child("auxpass")
        if auxiliary is None or auxiliary.form == "'s":  # he's arrived
            return REDUCED
    return f"Verb.{parts[0]}"


def _count_verb(use: VerbUse, tallies: Tallies) -> None:
    node = use.node
    after = next((child for child in node.children if child.index > node.index), None)
    shares_object = after is not None and after.dep == "cc" and after.index == node.index + 1
    hides_object = use.chain[0][1] == "to" and node.dep in ("relcl", "acl")  # a book to read
    if not (node.is_doubtful or shares_object or hides_object):
        tallies["frames"][node.lemma, use.frame] += 1
    for role, noun in role_fillers(use):
        if noun.tag in ("NN", "NNS"):
            tallies["roles"][node.lemma, role, noun.lemma] += 1


def _count_file(path: Path) -> Tallies:
    usual = gc.get_threshold()
    gc.set_threshold(200_000)  # trees are full of cycles, and frequent sweeps slow the count
    try:
        return count_trees(read_trees(path))
    finally:
        gc.set_threshold(*usual)


def check_weights(weights: Mapping[str, float], paths: Sequence[Path]) -> None:
    for name, weight in weights.items():
        if not 0 < weight < 1e6:
            raise LexpectError(f"The weight of {name} must be a positive number.")
        if not any(path.name.startswith(name) for path in paths):
            raise LexpectError(f"There is a weight for {name!r}, but no file's name starts so.")


def count_files(
    paths: Sequence[Path], weights: Mapping[str, float], workers: int, progress: Progress = silent
) -> Tallies:
    """The sum over CoNLL-U files, each weighted by the first key that its name starts with."""
    from joblib import Parallel, delayed

    total: Tallies = {kind: Counter() for kind in _KINDS}
    counted = Parallel(min(workers, len(paths)), return_as="generator")(
        map(delayed(_count_file), paths)
    )
    for done, (path, tallies) in enumerate(zip(paths, counted, strict=True), 1):
        weight = next((w for name, w in weights.items() if path.name.startswith(name)), 1.0)
        for kind, counts in tallies.items():
            total[kind].update({key: count * weight for key, count in counts.items()})
        progress("Counting files", done, len(paths))
    return total
