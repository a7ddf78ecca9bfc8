"""The fast path: an ambiguity's network, edited or not, compiled for batches of words."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from pgmpy.models import DiscreteBayesianNetwork

from ...data.arrays import Floats
from ...data.errors import LexpectError, notice
from ...models.networks.ambiguities import Ambiguity, State
from ...models.networks.declaration import (
    ATTACHMENT,
    READING,
    SUPPORTED,
    Layout,
    declare_network,
    frame_node,
    varying_tables,
)
from ...models.networks.editing import edited, try_edit
from ...models.networks.noisy_and import YES
from ...models.networks.settings import Settings
from ...models.networks.supports import Supports
from .contraction import Contraction

_CHUNK = 1024  # rows whose tables fit in the processor's cache


class CompiledNetwork:
    """`lm` is the language model's support, [state, row]; without it that source has no say.

    An edit that reads the words' tables is run on each row's network, and any other edit once.
    """

    def __init__(self, ambiguity: Ambiguity, states: Sequence[State], settings: Settings) -> None:
        self.layout, self.settings = Layout.of(ambiguity, states), settings
        flat = Supports(*np.full((4, len(states)), 1 / len(states)))
        network = declare_network(self.layout, flat, flat.words, settings)
        declared = set(network)
        varying: set[str] | None = declared & varying_tables(self.layout, flat, flat.words).keys()
        if settings.edit_network is not None:
            network, varying = try_edit(network, self.layout, settings.edit_network, varying or ())
        self.added = [node for node in network if node not in declared]
        self._is_edited_by_row = varying is None
        self._structure = _structure(network)
        varying = set(network) if varying is None else varying
        self._contractions = {
            name: Contraction(network, frame_node(name), {READING: name, SUPPORTED: YES}, varying)
            for name in ambiguity.names
        }
        self._corners: dict[tuple[str, ...], list[CompiledNetwork]] = {}
        if idle := set(self.added) - network.get_ancestors([SUPPORTED]):
            notice(
                f"In {ambiguity.label}, nothing depends on {', '.join(sorted(map(str, idle)))}. "
                "To give a node's state as evidence, call lexpect.observe(network, node, state)."
            )
        self._is_apart = all(  # each reading's weight rests on its own varying tables alone
            node == ATTACHMENT or str(node).endswith(f"_{name}")
            for name, contraction in self._contractions.items()
            for node in varying.intersection(contraction.nodes)
        )
        if settings.draws and not self._is_apart:
            raise LexpectError(
                "Intervals cannot be drawn for an edit that reads the words' tables, or lets one "
                "reading's supports bear on another. Leave out draws."
            )

    def network(self, supports: Supports, lm: Floats | None, row: int) -> DiscreteBayesianNetwork:
        """The pgmpy network of one row."""
        one = Supports(*(part[:, row] for part in supports))
        network = declare_network(
            self.layout, one, None if lm is None else lm[:, row], self.settings
        )
        edit = self.settings.edit_network
        return network if edit is None else edited(network, self.layout, edit)

    def _tables(
        self, supports: Supports, lm: Floats | None, left_out: Collection[str]
    ) -> dict[str, Floats]:
        if lm is None and self.settings.lm is not None:
            lm = np.ones_like(supports.prior)
        if not self._is_edited_by_row:
            return varying_tables(self.layout, supports, lm, left_out if self._is_apart else ())
        rows = []
        for row in range(supports.prior.shape[1]):
            network = self.network(supports, lm, row)
            if _structure(network) != self._structure:
                raise LexpectError("edit_network must give every word the same nodes and parents.")
            rows.append({cpd.variable: cpd.values for cpd in network.get_cpds()})
        return {node: np.stack([row[node] for row in rows], axis=-1) for node in self._structure}

    def state_weights(
        self, supports: Supports, lm: Floats | None = None, left_out: Collection[str] = ()
    ) -> Floats:
        """[state, row]: P(Reading is the state's, its Frame is the state, Supported); or 0 for the
        readings that are `left_out`."""
        weights = np.zeros_like(supports.prior)
        for start in range(0, weights.shape[1], _CHUNK):
            rows = slice(start, start + _CHUNK)
            chunk = Supports(*(part[:, rows] for part in supports))
            tables = self._tables(chunk, None if lm is None else lm[:, rows], left_out)
            for name, members in self.layout.members.items():
                if name not in left_out:
                    weights[members, rows] = self._contractions[name](tables)
        return weights

    def corner_weights(
        self, sources: Sequence[str], supports: Supports, lm: Floats | None = None
    ) -> Floats:
        """State weights with each of `sources` in full force (0) or off (1): [2, ..., state, row].

        Weights are multilinear in the inhibitions, so interpolation between these is exact.
        """
        if (key := tuple(sources)) not in self._corners:
            own = {source: self.settings.inhibition_of(source) for source in self.settings.sources}
            self._corners[key] = [
                CompiledNetwork(
                    self.layout.ambiguity,
                    self.layout.states,
                    replace(self.settings, inhibition=own | dict(zip(key, corner, strict=True))),
                )
                for corner in product((0.0, 1.0), repeat=len(key))
            ]
        weights = np.array([each.state_weights(supports, lm) for each in self._corners[key]])
        return weights.reshape((2,) * len(key) + supports.prior.shape)

    def by_reading(self, weights: Floats) -> Floats:
        """[..., reading, row], from [..., state, row]."""
        members = self.layout.members.values()
        return np.stack([weights[..., each, :].sum(axis=-2) for each in members], axis=-2)

    def log2_ratio(self, weights: Floats) -> Floats:
        first, second, _ = (weights[each].sum(axis=0) for each in self.layout.members.values())
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.log2(first / second))


def _structure(network: DiscreteBayesianNetwork) -> dict[str, object]:
    return {cpd.variable: (cpd.variables, cpd.state_names) for cpd in network.get_cpds()}
