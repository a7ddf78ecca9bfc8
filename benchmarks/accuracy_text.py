"""The results of docs/fitting-text.md: fits of the bundled text.

python -m benchmarks.accuracy_text [NAME ...]

The names are those of FITS and of STUDIES.
"""

import sys
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import log_softmax

import lexpect
from lexpect.data.spaces.space import Space, load_space
from lexpect.data.spaces.text_sample import TextSample, choose_documents
from lexpect.inference.mcmc.calibration import calibration_ranks, uniformity
from lexpect.inference.results.checks import checked_values
from lexpect.inference.results.fits import settings_of
from lexpect.inference.text.calibration import word_study
from lexpect.inference.text.choices import candidates_of
from lexpect.models.ice import ice_model, updated
from lexpect.models.word_terms import Lexis

from .accuracy_fitting import show

FITS: dict[str, dict[str, Any]] = {
    "default": {},
    "seed-4": {"seed": 4},
    "seed-5": {"seed": 5},
    "paper": {"preset": "paper"},
    "2000": {"dimensions": 2000},
    "8-alternatives": {"alternatives": 8},
    "128-alternatives": {"alternatives": 128},
    "groups": {"by_group": True},
    "gain-alone": {"priors": {"choice": "Normal(0, 0.0001)"}},
    "shuffled": {},
    "counts": {"likelihood": "counts"},
    "50-counts": {"counts": 50},
}


def shuffled(space: Space) -> Space:
    """The same held-out words, dealt at random to documents of the same lengths."""
    ids = np.random.default_rng(0).permutation(
        np.concatenate([text.ids for text in space.held_out])
    )
    parts = np.split(ids, np.cumsum([len(text.ids) for text in space.held_out]))
    dealt = (text._replace(ids=part) for text, part in zip(space.held_out, parts, strict=False))
    return replace(space, held_out=tuple(dealt))


def fit(name: str, **sampling: Any) -> None:
    space = shuffled(load_space()) if name == "shuffled" else None
    found = lexpect.fit(space=space, **FITS[name], **sampling)
    show(name, found, "prior_weight|sample_size|(group_)?update_weight")
    settings, checks = settings_of(found), checked_values(found)
    print({key: settings.get(key) for key in ("held_out", "gain_alone")})
    worst = checks.loc[checks["z"].abs().idxmax()]
    print(f"{checks['missed'].sum()} missed; furthest: {worst['statistic']}, z = {worst['z']:.1f}")


def repeated_draws() -> None:
    """The score, against the Dirichlet-multinomial's exact mean log ratio, as the only term.

    A context word's draw number j + 1 adds ln((prior_weight m + j) / (prior_weight null + j)).
    """
    model = ice_model()
    lexis, null = Lexis.of(model), model.null_context
    text = TextSample.of(choose_documents(model.space.held_out, lexis.has, 30, 3000, 0))
    places, words, *_ = candidates_of(lexis, text, 16, 0)
    table, sizes = lexis.vectors.matrix(lexis.vectors.p, len(null)), np.arange(2, 6)
    candidates, bits = dict(zip(places.tolist(), words, strict=True)), {}
    for weight in (0.1, 0.2):
        for place, word in enumerate(text.words):
            if text.positions[place] == 0:
                m = null
            if place in candidates:
                cells = table[candidates[place]]
                now, at_first = m[cells.indices], null[cells.indices]
                shares, where = np.unique(cells.data, return_inverse=True)
                for size, is_exact in product(sizes, (False, True)):
                    j, total = np.arange(size)[:, None], size * (1 - weight) / weight
                    terms = size * cells.data * np.log(now / at_first)
                    if is_exact:
                        ratios = np.log((total * now + j) / (total * at_first + j))
                        terms = (stats.binom.sf(j, size, shares)[:, where] * ratios).sum(axis=0)
                    chance = log_softmax(np.add.reduceat(terms, cells.indptr[:-1]))[0]
                    gained = (chance + np.log(words.shape[1])) / np.log(2)
                    bits.setdefault((is_exact, weight, int(size)), []).append(gained)
            entering = (1 - lexis.background) * table[[word]].toarray()[0] + lexis.background * null
            m = updated(m, entering, weight)
    is_test, tested = text.documents[places] % 2 == 1, []
    for is_exact in (False, True):
        own = {key: np.array(found) for key, found in bits.items() if key[0] == is_exact}
        best = max(own, key=lambda key: own[key][~is_test].mean())
        tested.append(own[best][is_test])
        print(f"exact, weight, size = {best}: {tested[-1].mean():.3f} bits a held-out new word")
    print(f"The exact score gains {np.diff(tested, axis=0).mean():.4f}", end=" ")
    print(f"(SE {stats.sem(tested[1] - tested[0]):.4f}) on {is_test.sum():,} words")


def calibration(simulations: int = 50) -> None:
    """Ranks for texts long enough to be tabulated, under priors that give text like the real."""
    priors = {"prior_weight": "LogNormal(3, 0.5)", "update_weight": "LogitNormal(-2, 0.7)"}
    priors |= {
        f"{name}{level}_sd": "HalfNormal(0.3)" for name in priors for level in ("", "_group")
    }
    priors |= {"choice": "Normal(0, 0.2)", "repeat": "Normal(0, 0.5)"}
    study = partial(word_study, length=80, documents=60)
    print(uniformity(calibration_ranks(study, simulations, priors, 0), 0).to_string())


STUDIES: dict[str, Any] = {"draws": repeated_draws, "calibration": calibration}

if __name__ == "__main__":
    for name in sys.argv[1:] or [*FITS, *STUDIES]:
        STUDIES[name]() if name in STUDIES else fit(name)
