"""The support networks of an ambiguity and their noisy-AND combination, declared in pgmpy.

For each reading R (the two named ones, and `other`):

    Attachment ------------------> Syntactic_R --.
    Frame_R ---> Words_R --------'               |
    Frame_R ---------------------> Lexical_R ----+--> R  (noisy-AND)
    Frame_R ---------------------> Thematic_R ---|
    Frame_R ---------------------> LM_R ---------'  (with a language model)

`Reading` picks exactly one R, and `Supported` is true if that R is. The posterior is
P(Reading | Supported = yes).
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork

from ...data.arrays import Floats
from ...data.errors import LexpectError
from ...data.files.atomic import PathLike, atomic_path
from .ambiguities import Ambiguity, State
from .noisy_and import NO, YES, NoisyAndCPD
from .settings import LM, SOURCES, Settings
from .supports import Supports

ATTACHMENT, READING, SUPPORTED = "Attachment", "Reading", "Supported"


def frame_node(reading: str) -> str:
    return f"Frame_{reading}"


def source_node(source: str, reading: str) -> str:
    return f"{'LM' if source == LM else source.title()}_{reading}"


class Layout(NamedTuple):
    """An ambiguity's share-out of the model's states."""

    ambiguity: Ambiguity
    states: Sequence[State]
    members: Mapping[str, NDArray[np.intp]]
    """For each reading, the indices of its states."""

    @classmethod
    def of(cls, ambiguity: Ambiguity, states: Sequence[State]) -> Layout:
        reading = np.array([ambiguity.reading_of(state) for state in states])
        members = {name: np.flatnonzero(reading == i) for i, name in enumerate(ambiguity.names)}
        return cls(ambiguity, states, members)


def varying_tables(
    layout: Layout, supports: Supports, lm: Floats | None, left_out: Collection[str] = ()
) -> dict[str, Floats]:
    """The tables that depend on the sentence, by node: [state, parent's state, ...batch].

    The readings that are `left_out` get no tables of their own.
    """
    tables = {}
    masses = []
    given = {"Words": supports.words, "Lexical": supports.lexical, "Thematic": supports.thematic}
    if lm is not None:
        given["LM"] = lm
    for name, members in layout.members.items():
        prior = supports.prior[members]
        mass = prior.sum(axis=0)
        masses.append(mass)
        if name in left_out:
            continue
        is_impossible = mass == 0
        tables[frame_node(name)] = (prior + is_impossible) / (mass + is_impossible * len(members))
        for node, support in given.items():
            table = tables[f"{node}_{name}"] = np.empty((2, *prior.shape))
            np.take(support, members, axis=0, out=table[1], mode="clip")
            np.subtract(1, table[1], out=table[0])
    return {ATTACHMENT: np.array(masses), **tables}


class _Declaration:
    def __init__(self, layout: Layout, supports: Supports, lm: Floats | None) -> None:
        self.names = layout.ambiguity.names
        self.tables = varying_tables(layout, supports, lm)
        self.state_names = {ATTACHMENT: list(self.names), READING: list(self.names)} | {
            frame_node(name): ["_".join(layout.states[state]) for state in members]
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

    def reading(self, name: str, settings: Settings) -> list[TabularCPD]:
        frame, words = frame_node(name), f"Words_{name}"
        holds = [attached == name and fit for attached in self.names for fit in (False, True)]
        inhibition = {source_node(s, name): settings.inhibition_of(s) for s in settings.sources}
        return [
            self.cpd(frame),
            self.cpd(words, frame),
            self.truth_table(f"Syntactic_{name}", [ATTACHMENT, words], holds),
            *(self.cpd(node, frame) for node in list(inhibition)[1:]),
            NoisyAndCPD(name, inhibition, settings.leak),
        ]

    def whole(self, settings: Settings) -> list[TabularCPD]:
        chosen = [truth[i] for i in range(3) for truth in product((False, True), repeat=3)]
        return [
            self.cpd(ATTACHMENT),
            *(cpd for name in self.names for cpd in self.reading(name, settings)),
            self.cpd(READING, values=np.full(3, 1 / 3)),
            self.truth_table(SUPPORTED, [READING, *self.names], chosen),
        ]


def _network_of(cpds: Sequence[TabularCPD]) -> DiscreteBayesianNetwork:
    network = DiscreteBayesianNetwork()
    network.add_nodes_from([cpd.variable for cpd in cpds])
    network.add_edges_from([(p, cpd.variable) for cpd in cpds for p in cpd.variables[1:]])
    network.add_cpds(*cpds)
    return network


def declare_network(
    layout: Layout, supports: Supports, lm: Floats | None, settings: Settings
) -> DiscreteBayesianNetwork:
    """The network for one word of one sentence."""
    return _network_of(_Declaration(layout, supports, lm).whole(settings))


def source_network(
    network: DiscreteBayesianNetwork, layout: Layout, source: str
) -> DiscreteBayesianNetwork:
    """One source's nodes and their ancestors."""
    nodes = [node for name in layout.members if (node := source_node(source, name)) in network]
    if not nodes:
        raise LexpectError(f"{source!r} is no source here; try {', '.join(SOURCES)}.")
    kept = network.get_ancestors(nodes)
    return _network_of([cpd for cpd in network.get_cpds() if cpd.variable in kept])


def save_network(network: DiscreteBayesianNetwork, path: PathLike) -> None:
    from pgmpy.readwrite import BIFWriter

    if not str(path).lower().endswith(".bif"):
        raise LexpectError(f"Cannot tell the format of {path}; use .bif.")
    with atomic_path(path) as temporary:
        temporary.write_text(str(BIFWriter(network)), encoding="ascii")
