"""The noisy-AND distribution (Pearl, 1988), which pgmpy lacks."""

from collections.abc import Mapping
from copy import deepcopy
from functools import reduce
from types import MappingProxyType
from typing import Self

import numpy as np
from pgmpy.factors.discrete import TabularCPD

from ...data.errors import LexpectError

NO, YES = "no", "yes"


class NoisyAndCPD(TabularCPD):
    """P(yes | parents) = leak + (1 - leak) * the product of the false parents' inhibitions.

    A parent's inhibition is the probability that its being false goes unheeded: with 0 the
    parent is required, and with 1 it is switched off. Each parent has the states no and yes.
    `inhibition` and `leak` are read-only, since the table is made from them once.
    """

    def __init__(self, variable: str, inhibition: Mapping[str, float], leak: float = 0.0) -> None:
        if not all(0 <= value <= 1 for value in (*inhibition.values(), leak)):
            raise LexpectError("An inhibition or a leak is a probability, from 0 to 1.")
        self._inhibition, self._leak = dict(inhibition), leak
        by_parent = [np.array([q, 1.0]) for q in inhibition.values()]
        yes = leak + (1 - leak) * reduce(np.multiply.outer, by_parent, np.ones(1)).ravel()
        super().__init__(
            variable,
            2,
            [1 - yes, yes],
            evidence=list(inhibition),
            evidence_card=[2] * len(inhibition),
            state_names={name: [NO, YES] for name in (variable, *inhibition)},
        )

    @property
    def inhibition(self) -> Mapping[str, float]:
        return MappingProxyType({parent: self._inhibition[parent] for parent in self.variables[1:]})

    @property
    def leak(self) -> float:
        return self._leak

    def copy(self) -> Self:
        return deepcopy(self)
