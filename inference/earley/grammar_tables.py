"""A grammar as the sparse arrays that the prefix parser runs on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from ...data.arrays import Floats
from ...data.errors import LexpectError
from ...models.syntax.grammar import MAX_SYMBOLS, Grammar, followed, productive


class Rows(NamedTuple):
    """Row r of a sparse matrix is columns[starts[r]:starts[r + 1]], with these weights."""

    starts: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    weights: Floats


class GrammarTables(NamedTuple):
    """Symbols are numbered phrases first, then tags. A pair is a parent with a second child."""

    phrases: int
    first_phrases: Rows
    """[phrase, phrase]: the probability of that first child."""
    left_corners: Rows
    """[phrase, phrase]: the same through any number of first children, none included."""
    tag_parents: Rows
    """[tag, phrase]: the probability that the phrase's first child is the tag."""
    unary_parents: Rows
    """[symbol, symbol]: the probability of a chain of only children down to the row's symbol."""
    continuations: Rows
    """[symbol, pair]: the probability of the pair's rule with this first child."""
    pair_parent: NDArray[np.uint32]
    pair_second: NDArray[np.uint32]
    can_begin: NDArray[np.bool_]
    """[tag, symbol]"""
    is_followed: NDArray[np.bool_]
    """[symbol]: something can come after it. The others need never be completed."""


def _rows(matrix: sparse.sparray) -> Rows:
    matrix = sparse.csr_array(matrix)
    return Rows(matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data)


def _closure(step: sparse.csr_array) -> sparse.csr_array:
    """I + step + step² + ..., by an inverse. Unreachable entries are exactly zero."""
    identity = sparse.eye_array(step.shape[0], format="csr")
    inner = np.unique(step.indices)
    core = step[inner][:, inner]
    inverse = np.linalg.inv(np.eye(len(inner)) - core.toarray())
    inverse[np.isinf(csgraph.shortest_path(core, unweighted=True))] = 0
    return identity + step[:, inner] @ sparse.csr_array(inverse) @ identity[inner]


def _check_ends(grammar: Grammar, children: sparse.csr_array) -> None:
    """Prefix probabilities are right only if every derivation ends."""
    endless = set(grammar.phrases) - productive(grammar.rules, grammar.tags)
    if endless:
        raise LexpectError(f"In the grammar, {min(endless)} can never be rewritten to the end.")
    # The expected sizes solve x = 1 + children x, and are positive only if they are finite.
    from scipy.sparse.linalg import splu

    try:
        solver = splu(sparse.csc_array(sparse.eye_array(children.shape[0]) - children))
        sizes = solver.solve(np.ones(children.shape[0]))
    except RuntimeError:
        sizes = np.zeros(1)
    if not np.all((sizes > 0) & (sizes < 1e9)):
        raise LexpectError(
            "The grammar's recursive rules are so likely that sentences need not end; "
            "lower their weights."
        )


def compile_grammar(grammar: Grammar) -> GrammarTables:
    """Tables for a grammar whose rules have one or two children."""
    symbols = {name: number for number, name in enumerate([*grammar.phrases, *grammar.tags])}
    if len(symbols) > MAX_SYMBOLS:
        raise LexpectError(f"The grammar is over the limit of {MAX_SYMBOLS:,} symbols.")
    size, phrases = len(symbols), len(grammar.phrases)
    numbered = [[*map(symbols.__getitem__, rule), -1][:3] for rule in grammar.rules]
    parent, first, second = np.array(numbered).T
    probability = np.array(list(grammar.rules.values()))
    is_binary = second >= 0

    def matrix(child: NDArray[np.intp], chosen: NDArray[np.bool_] | slice) -> sparse.csr_array:
        cells = (parent[chosen], child[chosen])
        return sparse.csr_array((probability[chosen], cells), shape=(size, size))

    firsts = matrix(first, slice(None))
    _check_ends(grammar, (firsts + matrix(second, is_binary))[:phrases, :phrases])
    unary = matrix(first, ~is_binary)
    chains = sparse.block_diag([_closure(unary[:phrases, :phrases]), sparse.eye(size - phrases)])
    onto_tags = sparse.diags_array((np.arange(size) >= phrases).astype(float))
    pairs, pair = np.unique((parent * size + second)[is_binary], return_inverse=True)
    cells = (first[is_binary], pair)
    left_corners = _closure(firsts[:phrases, :phrases])
    begins = (left_corners @ firsts[:phrases, phrases:]).toarray().T > 0
    inner = followed(grammar.rules)
    is_followed = np.array([name in inner for name in symbols])
    completed = sparse.diags_array(is_followed.astype(float))
    return GrammarTables(
        phrases=phrases,
        first_phrases=_rows(firsts[:phrases, :phrases]),
        left_corners=_rows(left_corners),
        tag_parents=_rows(firsts[:phrases, phrases:].T),
        unary_parents=_rows((completed @ (chains + chains @ unary @ onto_tags)).T),
        continuations=_rows(
            sparse.csr_array((probability[is_binary], cells), shape=(size, len(pairs)))
        ),
        pair_parent=(pairs // size).astype(np.uint32),
        pair_second=(pairs % size).astype(np.uint32),
        can_begin=np.ascontiguousarray(np.hstack([begins, np.eye(size - phrases, dtype=bool)])),
        is_followed=is_followed,
    )
