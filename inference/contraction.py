"""Exact queries on a pgmpy network, for a batch of different tables at once."""

from collections.abc import Collection, Mapping
from string import ascii_letters
from typing import TYPE_CHECKING

import numpy as np

from ..data.arrays import Floats

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

_BATCH = "Z"
_TYPICAL_BATCH = 256


class Contraction:
    """P(`kept`, `node` = `state`), as a fixed sequence of tensor products.

    Only the node's ancestors matter. The tables of the `varying` nodes are given at each call,
    with a last axis for the batch; the others are read from the network.
    """

    def __init__(
        self,
        network: "DiscreteBayesianNetwork",
        node: str,
        state: str,
        kept: str,
        varying: Collection[str],
    ) -> None:
        nodes = sorted(network.get_ancestors([node]))
        letter = dict(zip(nodes, ascii_letters, strict=False))
        self._operands: list[str | Floats] = []
        subscripts, samples = [], []
        for name in nodes:
            cpd = network.get_cpds(name)
            axes, values = "".join(letter[v] for v in cpd.variables), cpd.values
            if name == node:
                axes, values = axes[1:], values[cpd.state_names[node].index(state)]
            self._operands.append(name if name in varying else values)
            subscripts.append(axes + _BATCH * (name in varying))
            samples.append(np.empty(values.shape + (_TYPICAL_BATCH,) * (name in varying)))
        result = letter[kept] + _BATCH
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
        """[state of `kept`, batch]"""
        operands = [tables[each] if isinstance(each, str) else each for each in self._operands]
        for places, formula in self._steps:
            operands.append(np.einsum(formula, *[operands.pop(place) for place in places]))
        return operands[0]
