"""What the tables and the sampler need of a model of text."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...data.arrays import Floats
from ...data.progress import Progress, silent
from ...data.spaces.text_sample import TextSample
from ...data.workers import local_workers
from .laplace import Frame, Normal, Quadratic


class Start(NamedTuple):
    """Where the posterior is thought to lie."""

    low: Floats
    high: Floats
    """The corners of a box for each document's pair, or of one for all."""
    pairs: Normal
    frames: dict[str, Frame]
    """Of the coefficients that documents share: `repeat` and `choice`, or none."""
    repeats: Quadratic | None = None

    @property
    def choice(self) -> Floats:
        return np.asarray(self.frames["choice"].centre if self.frames else np.zeros(0))


def by_document(
    on_grid: Callable[..., Floats], values: Floats, choice: Floats, progress: Progress = silent
) -> Floats:
    def one(document: int) -> Floats:
        progress("Tabulating documents", document + 1, len(values))
        return on_grid(document, values[document], choice)

    with local_workers(None) as workers:
        return np.array(list(workers.executor.map(one, range(len(values)))))


class Likelihood:
    text: TextSample
    axes: Floats = np.eye(2)
    """From (log prior_weight, logit update_weight) to the pair in which it is best tabulated."""

    def start(self, priors: dict[str, Normal]) -> Start:
        """`priors` has a normal like each prior, and "pair" for the population's two weights."""
        raise NotImplementedError

    def on_grid(self, document: int, values: Floats, choice: Floats) -> Floats:
        """(n, n): the log-likelihood at every combination of the n values of both parameters."""
        raise NotImplementedError

    def on_grids(self, values: Floats, choice: Floats, progress: Progress = silent) -> Floats:
        """`on_grid` for each document, at its own values, (documents, n, 2)."""
        return by_document(self.on_grid, values, choice, progress)

    def derivatives(self, values: Floats, choice: Floats) -> Floats:
        """(documents, 2, terms, n, n): the slope in each of `choice` on each document's grid,
        and minus the second derivative."""
        return np.zeros((len(values), 2, 0, *values.shape[1:2] * 2))

    def curvatures(self, pairs: Floats, choice: Floats) -> Floats:
        """(documents, terms, terms): minus the Hessian in `choice`, at one pair each."""
        return np.zeros((len(pairs), 0, 0))

    def is_short(self) -> bool:
        """Whether the text says too little of the shared coefficients for the tables to hold."""
        return False

    def is_long(self) -> bool:
        """Whether sampling without the tables is out of the question."""
        return True

    def untabulated(self) -> dict[str, Any]:
        """What the sampler evaluates in their place: see `posterior.Data`."""
        raise NotImplementedError
