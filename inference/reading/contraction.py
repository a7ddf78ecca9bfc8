"""Exact queries on a pgmpy network, for a batch of different tables at once."""

from collections.abc import Collection, Mapping
from string import ascii_letters
from typing import TYPE_CHECKING, Any

import numpy as np

from ...data.arrays import Floats

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

_BATCH = "Z"
_TYPICAL_BATCH = 256


class Contraction:
    """P(`kept`, `evidence`), as a fixed sequence of tensor products.

    The tables of the `varying` nodes are given at each call, with a last axis for the batch; the
    others are read from the network. Only ancestors of these nodes matter, and of those only the
    parents that make a difference under the evidence.
    """

    def __init__(
        self,
        network: "DiscreteBayesianNetwork",
        kept: str,
        evidence: Mapping[str, str],
        varying: Collection[str],
    ) -> None:
        letter = dict(zip(network, ascii_letters, strict=False))
        self.nodes = [kept, *evidence]
        """Those whose tables are used."""
        self._operands: list[tuple[str, tuple[Any, ...]] | Floats] = []
        subscripts, samples = [], []
        for name in self.nodes:  # which grows as parents are found
            cpd = network.get_cpds(name)
            index = tuple(
                cpd.state_names[v].index(evidence[v]) if v in evidence else slice(None)
                for v in cpd.variables
            )
            values, axes = cpd.values[index], [v for v in cpd.variables if v not in evidence]
            if name not in varying:
                values, axes = _without_idle_parents(name, values, axes)
            self.nodes += [v for v in axes if v not in self.nodes]
            self._operands.append((name, index) if name in varying else values)
            subscripts.append("".join(map(letter.__getitem__, axes)) + _BATCH * (name in varying))
            samples.append(np.empty(values.shape + (_TYPICAL_BATCH,) * (name in varying)))
        result = letter[kept] + _BATCH * (_BATCH in "".join(subscripts))
        formula = f"{','.join(subscripts)}->{result}"
        path = np.einsum_path(formula, *samples, optimize=("greedy", 10**9))[0][1:]
        # np.einsum would work these steps out again at every call.
        self._steps = []
        for places in path:
            places = sorted(places, reverse=True)
            taken = [subscripts.pop(place) for place in places]
            needed = set("".join(taken)) & set(result + "".join(subscripts))
            subscripts.append(
                "".join(sorted(needed, key=ascii_letters.index)) if subscripts else result
            )
            self._steps.append((places, f"{','.join(taken)}->{subscripts[-1]}"))

    def __call__(self, tables: Mapping[str, Floats]) -> Floats:
        """[state of `kept`, batch]; the batch is of one if no table varies."""
        operands = [
            tables[each[0]][each[1]] if isinstance(each, tuple) else each for each in self._operands
        ]
        for places, formula in self._steps:
            operands.append(np.einsum(formula, *[operands.pop(place) for place in places]))
        return operands[0].reshape(len(operands[0]), -1)


def _without_idle_parents(node: str, values: Floats, axes: list[str]) -> tuple[Floats, list[str]]:
    for axis in reversed(range(len(axes))):
        if axes[axis] != node and not np.diff(values, axis=axis).any():
            values, axes = np.asarray(values.take(0, axis)), axes[:axis] + axes[axis + 1 :]
    return values, axes
