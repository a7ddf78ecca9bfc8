"""Invented garden paths on which to calibrate the term `reanalysis` and the slow trials."""

from functools import partial

import numpy as np

from ...data.trials.design import Design, Scale, Structure, Term, Varying
from ...models.families import FAMILIES
from ...models.networks.reanalysis import REANALYSIS_PRIORS, TERM, Tracks
from ...models.priors import Priors
from ..mcmc.calibration import Study
from ..reading.reanalysis import Followed
from .calibration import study
from .reanalysis_table import ReanalysisTable, tabulate

_ITEMS, _SUBJECTS = 16, 8
_VARIABLES = [TERM, f"{TERM}_lag1"]


def _invented_table(generator: np.random.Generator) -> ReanalysisTable:
    """Each item has a verb, a word that overturns its first reading, and a word after that."""
    syntactic, lexical, thematic = 2 ** -generator.uniform(0, 3, (3, _ITEMS))
    ones = np.ones(_ITEMS)
    corners = np.zeros((_ITEMS, 2, 2, 2, 3))
    corners[:, 0, ..., 0] = 1
    second = np.einsum("i,li,ti->ilt", syntactic, [lexical, ones], [thematic, ones])
    corners[..., 1] = second[:, None]
    item, place = np.divmod(np.arange(2 * _ITEMS), 2)
    untold = np.zeros((len(item), 2), bool)
    tracks = Tracks(place == 0, place >= 0, untold[:, 0], untold)
    words = np.arange(3 * _ITEMS)
    return tabulate(
        Followed(tracks, 3 * item + place, 0 * item, item),
        corners.reshape(-1, 2, 2, 3),
        np.column_stack([words, words - 1]),
        words // 3,
    )


def _study(family: str, priors: Priors, seed: int) -> Study:
    subject, cells = np.divmod(np.arange(_SUBJECTS * 3 * _ITEMS), 3 * _ITEMS)
    taken = _VARIABLES if FAMILIES[family].takes else []
    terms = tuple(Term(name, name) for name in _VARIABLES if name not in taken)
    none = np.zeros((0, len(cells)))
    design = Design(
        none,
        np.ones((len(terms), len(cells))),
        {"subject": none},
        {"subject": subject},
        {TERM: cells},
    )
    varying = (Varying("subject", _SUBJECTS, True, (), (1,)),)
    scale = Scale(6.0, 0.3, 100.0)
    structure = Structure(family, True, scale, terms, varying, {TERM: _VARIABLES}, tuple(taken))
    tables = {TERM: _invented_table(np.random.default_rng(seed))}
    return study(structure, design, tables, REANALYSIS_PRIORS, priors)


STUDIES = {
    TERM: partial(_study, "lognormal"),
    "lognormal-mixture": partial(_study, "lognormal-mixture"),
}
