"""A user's edit of a network: applying it, checking it, and seeing which tables it leaves alone."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, NamedTuple, Self

import numpy as np
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork

from ...data.errors import LexpectError
from .declaration import READING, SUPPORTED, Layout, frame_node
from .noisy_and import NO, YES

Edit = Callable[[DiscreteBayesianNetwork], DiscreteBayesianNetwork | None]
MAX_NODES = 50
"""np.einsum has 52 letters."""
_TOLERANCE = 1e-10


def observe(network: DiscreteBayesianNetwork, node: str, state: Any) -> None:
    """Take `node` to be in `state`: `Supported`, which is all that is observed, then needs it."""
    states = network.get_cpds(node).state_names[node]
    if state not in states:
        raise LexpectError(f"The states of {node} are {', '.join(map(str, states))}.")
    old = network.get_cpds(SUPPORTED)
    yes = np.multiply.outer(old.values[1], [each == state for each in states]).ravel()
    network.add_edge(node, SUPPORTED)
    network.remove_cpds(old)
    network.add_cpds(
        TabularCPD(
            SUPPORTED,
            2,
            [1 - yes, yes],
            evidence=[*old.variables[1:], node],
            evidence_card=[*old.cardinality[1:], len(states)],
            state_names=old.state_names | {node: states},
        )
    )


def edited(network: DiscreteBayesianNetwork, layout: Layout, edit: Edit) -> DiscreteBayesianNetwork:
    """An edit may change the network in place, and then need not return it."""
    ambiguity = layout.ambiguity
    needed = {
        node: list(network.get_cpds(node).state_names[node])
        for node in (READING, *map(frame_node, ambiguity.names))
    }
    try:
        result = edit(network)
        result = network if result is None else result
        _check(result, needed | {SUPPORTED: [NO, YES]})
    except Exception as error:
        hint = (
            " It is given each ambiguity's network in turn. To edit one, start with a test such "
            "as `if 'RR' not in network: return network`."
        )
        raise LexpectError(
            f"edit_network failed on the {ambiguity.label} network: {str(error).rstrip('.')}."
            + hint * (layout.ambiguity.first.name != "MV")
        ) from error
    return result


def _check(network: Any, needed: dict[str, list[str]]) -> None:
    if not isinstance(network, DiscreteBayesianNetwork):
        raise TypeError(f"it returned a {type(network).__name__}, and not the network")
    if len(network) > MAX_NODES:
        raise ValueError(f"it has {len(network)} nodes, over the limit of {MAX_NODES}")
    for node, states in needed.items():
        cpd = network.get_cpds(node) if node in network else None
        if cpd is None or list(cpd.state_names[node]) != states:
            shown = ", ".join(states[:3]) + ", ..." * (len(states) > 3)
            raise ValueError(f"{node} must stay, with state_names of {shown}")
    for cpd in network.get_cpds():
        # pgmpy passes a sum of 1.009, and its answer then depends on how it is asked.
        values = vars(cpd)["values"]
        if not (np.all(values >= 0) and np.all(abs(values.sum(axis=0) - 1) < _TOLERANCE)):
            raise ValueError(f"the table of {cpd.variable} needs probabilities that sum to 1")
    network.check_model()


class Trial(NamedTuple):
    network: DiscreteBayesianNetwork
    untouched: set[str] | None
    """The watched nodes whose tables are still there. None if the edit looked at one of those
    tables, since what it does may then depend on the words."""


def try_edit(
    network: DiscreteBayesianNetwork, layout: Layout, edit: Edit, watched: Iterable[str]
) -> Trial:
    """Edit a network whose `watched` tables stand for any words' tables."""
    uses: list[str] = []

    class Watched(TabularCPD):
        @property
        def values(self) -> Any:
            uses.append(self.variable)
            return vars(self)["values"]

        @values.setter
        def values(self, values: Any) -> None:
            uses.append(self.variable)
            self.__dict__["values"] = values

        def copy(self) -> Self:
            return deepcopy(self)

        def is_valid_cpd(self) -> bool:
            return True

    scopes = []
    for cpd in map(network.get_cpds, watched):
        cpd.__class__ = Watched
        scopes.append(list(cpd.variables))
    result = edited(network, layout, edit)
    left = [cpd for cpd in result.get_cpds() if isinstance(cpd, Watched)]
    is_blind = not uses and all(cpd.variables in scopes for cpd in left)
    return Trial(result, {cpd.variable for cpd in left} if is_blind else None)
