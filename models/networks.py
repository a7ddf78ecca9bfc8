"""The support networks of an ambiguity and their noisy-AND combination, declared in pgmpy.

For each reading R (the two named ones, and `other`):

    Attachment ------------------> Syntactic_R --.
    Frame_R ---> Words_R --------'               |
    Frame_R ---------------------> Lexical_R ----+--> R  (noisy-AND)
    Frame_R ---------------------> Thematic_R ---'

`Reading` picks exactly one R, and `Supported` is true if that R is. The posterior is
P(Reading | Supported = yes).
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork

from ..data.arrays import Floats
from ..data.atomic import PathLike, atomic_path
from ..data.errors import LexpectError
from .ambiguities import Ambiguity, State
from .noisy_and import NO, YES, NoisyAndCPD
from .settings import SOURCES, Settings
from .supports import Supports

ATTACHMENT, READING, SUPPORTED = "Attachment", "Reading", "Supported"


class Layout(NamedTuple):
    """An ambiguity's share-out of the model's states."""

    ambiguity: Ambiguity
    states: Sequence[State]
    members: Mapping[str, NDArray[np.intp]]
    """For each reading, the indices of its states."""

    @classmethod
    def of(cls, ambiguity: Ambiguity, states: Sequence[State]) -> "Layout":
        reading = np.array([ambiguity.reading_of(state) for state in states])
        members = {name: np.flatnonzero(reading == i) for i, name in enumerate(ambiguity.names)}
        return cls(ambiguity, states, members)


def varying_tables(layout: Layout, supports: Supports) -> dict[str, Floats]:
    """The tables that depend on the sentence, by node: [state, parent's state, ...batch]."""
    tables = {}
    masses = []
    for name, members in layout.members.items():
        prior = supports.prior[members]
        mass = prior.sum(axis=0)
        masses.append(mass)
        is_impossible = mass == 0
        tables[f"Frame_{name}"] = (prior + is_impossible) / (mass + is_impossible * len(members))
        for node in ("Words", "Lexical", "Thematic"):
            table = tables[f"{node}_{name}"] = np.empty((2, *prior.shape))
            np.take(getattr(supports, node.lower()), members, axis=0, out=table[1], mode="clip")
            np.subtract(1, table[1], out=table[0])
    return {ATTACHMENT: np.array(masses), **tables}


class _Declaration:
    def __init__(self, layout: Layout, supports: Supports) -> None:
        self.names = layout.ambiguity.names
        self.tables = varying_tables(layout, supports)
        self.state_names = {ATTACHMENT: list(self.names), READING: list(self.names)} | {
            f"Frame_{name}": ["_".join(layout.states[state]) for state in members]
            for name, members in layout.members.items()
        }

    def cpd(self, node: str, *parents: str, values: Floats | None = None) -> TabularCPD:
        states = {name: self.state_names.get(name, [NO, YES]) for name in (node, *parents)}
        table = self.tables[node] if values is None else values
        return TabularCPD(
            node,
            len(states[node]),
            table.reshape(len(states[node]), -1),
            evidence=list(parents),
            evidence_card=[len(states[parent]) for parent in parents],
            state_names=states,
        )

    def truth_table(self, node: str, parents: Sequence[str], holds: Sequence[bool]) -> TabularCPD:
        return self.cpd(node, *parents, values=np.array([np.logical_not(holds), holds], float))

    def support(self, source: str) -> list[TabularCPD]:
        cpds = [self.cpd(ATTACHMENT)] if source == "syntactic" else []
        for name in self.names:
            frame, words, node = f"Frame_{name}", f"Words_{name}", f"{source.title()}_{name}"
            cpds.append(self.cpd(frame))
            if source == "syntactic":
                holds = [
                    attached == name and fit for attached in self.names for fit in (False, True)
                ]
                cpds += [self.cpd(words, frame), self.truth_table(node, [ATTACHMENT, words], holds)]
            else:
                cpds.append(self.cpd(node, frame))
        return cpds

    def combination(self, settings: Settings) -> list[TabularCPD]:
        cpds = [cpd for source in SOURCES for cpd in self.support(source)]
        for name in self.names:
            inhibition = {f"{s.title()}_{name}": settings.inhibition.get(s, 0.0) for s in SOURCES}
            cpds.append(NoisyAndCPD(name, inhibition, settings.leak))
        chosen = [truth[i] for i in range(3) for truth in product((False, True), repeat=3)]
        cpds.append(self.cpd(READING, values=np.full(3, 1 / 3)))
        return [*cpds, self.truth_table(SUPPORTED, [READING, *self.names], chosen)]


def declare_network(
    layout: Layout, supports: Supports, settings: Settings, source: str | None = None
) -> DiscreteBayesianNetwork:
    """The whole network for one word of one sentence, or the network of one source."""
    declaration = _Declaration(layout, supports)
    cpds = declaration.combination(settings) if source is None else declaration.support(source)
    by_node = {cpd.variable: cpd for cpd in cpds}
    network = DiscreteBayesianNetwork()
    network.add_nodes_from(by_node)
    network.add_edges_from([(p, node) for node, cpd in by_node.items() for p in cpd.variables[1:]])
    network.add_cpds(*by_node.values())
    return network


def save_network(network: DiscreteBayesianNetwork, path: PathLike) -> None:
    from pgmpy.readwrite import BIFWriter

    if not str(path).lower().endswith(".bif"):
        raise LexpectError(f"Cannot tell the format of {path}; use .bif.")
    with atomic_path(path) as temporary:
        temporary.write_text(str(BIFWriter(network)), encoding="ascii")
