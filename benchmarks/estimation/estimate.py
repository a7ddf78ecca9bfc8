"""Estimate the bundled lexicon's `Smoothing`, and store it there.

python -m benchmarks.estimation.estimate PARSES_FOLDER
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from lexpect.data.arrays import Floats
from lexpect.data.treebanks.frames import split_tag
from lexpect.data.treebanks.lexicon_file import (
    BUNDLED_LEXICON,
    LexiconCounts,
    load_lexicon,
    save_lexicon,
)
from lexpect.inference.reading.engine import Engine
from lexpect.inference.reading.passages import read_passages
from lexpect.inference.reading.token_columns import probability_column
from lexpect.models.networks.ambiguities import AMBIGUITIES, OTHER
from lexpect.models.networks.settings import Settings
from lexpect.models.networks.supports import SupportModel
from lexpect.models.syntax.lexicon import Lexicon
from lexpect.models.syntax.norms import Norms
from lexpect.models.syntax.roles import RoleModel
from lexpect.models.syntax.smoothing import Smoothing

from .labelled import Labelled, labelled_sentences, place_factors
from .odds import Cases
from .parameters import DEFAULT, Parameters

SHARDS, ITERATIONS = 5, 300
COUNTED_SENTENCES = 2500
"""The counts of rules and of function words weigh as much as this many sentences."""
GARDEN_PATH_WEIGHT = 8.0
"""Against 1 for a sentence with the usual reading."""
MISLABELLED = 0.02
"""The share of labels that are taken to be spaCy's errors."""
ANCHOR_SD = 0.7
"""The labelled set has far more garden paths than text does, so it must not set the odds while a
sentence is still ambiguous. Those stay within about this many nats of what the counts give."""
CONSTANT_SD, FACTOR_SD = 1.0, 0.5
"""Of the normal priors."""
_USUAL = {ambiguity.first.name for ambiguity in AMBIGUITIES}
_NUDGE, _LONGEST_STEP = 0.05, 1.0
"""For finite differences, and for a constant, whose effect is taken to be linear."""


def engine_with(smoothing: Smoothing, counts: LexiconCounts) -> Engine:
    return Engine(smoothing.stored_with(counts), None, Norms(), Settings())


class Posterior:
    """The log posterior, near the smoothing of an engine."""

    def __init__(self, engine: Engine, labelled: Sequence[Labelled]) -> None:
        self.space = space = Parameters(engine)
        self.cases, counts = Cases(engine, labelled), engine.lexicon.counts
        odds, _ = self.cases.log_odds(space.log_rules(np.zeros(space.size)), self.cases.log_leaves)
        self._anchors = np.where([case.is_anchor for case in self.cases.cases], odds, np.nan)
        leaves, tags = self.cases.leaves, engine.grammar.tags
        codes, self._pair = np.unique(leaves.word * len(tags) + leaves.tag, return_inverse=True)
        word, tag = np.divmod(codes, len(tags))
        words, row = np.unique(word, return_inverse=True)

        def log_emissions(stored: LexiconCounts) -> Floats:
            return np.log(Lexicon(stored, tags, Norms()).emissions(words)[row, tag] + 1e-300)

        def log_fits(stored: LexiconCounts) -> Floats:
            roles = RoleModel(stored)
            return leaves.log_fits(SupportModel(engine.states, engine.lexicon, roles, Norms()))

        def slopes(logs, places: slice) -> Floats:
            steps = _NUDGE * np.eye(places.stop, space.size)[places]
            base, *nudged = (
                logs(space.smoothing(step).stored_with(counts)) for step in (0 * steps[0], *steps)
            )
            # A word that crosses a threshold has no slope.
            return np.where(np.abs(nudged - base) < 1, (nudged - base) / _NUDGE, 0).T

        column = {pair: number for number, pair in enumerate(space.word_classes)}
        cells = np.array(
            [
                (i, column[w, name])
                for i, (w, t) in enumerate(zip(word.tolist(), tag.tolist(), strict=True))
                for name in split_tag(tags[t])
                if (w, name) in column
            ]
        ).T
        self._by_word = sparse.csr_array(
            (np.ones(cells.shape[1]), cells), (len(codes), len(column))
        )
        self._lexical = slopes(log_emissions, space.lexical)
        self._thematic = slopes(log_fits, space.thematic)

    def loss(self, vector: Floats, weights: Floats, sds: Floats) -> tuple[float, Floats]:
        space = self.space
        by_pair = self._lexical @ vector[space.lexical] + self._by_word @ vector[space.by_word]
        log_leaves = self.cases.log_leaves + by_pair[self._pair]
        log_leaves += self._thematic @ vector[space.thematic]
        log_rules, counted = space.log_rules(vector), COUNTED_SENTENCES * space.rule_rates
        odds, back = self.cases.log_odds(log_rules, log_leaves)
        p, drift = expit(odds), np.nan_to_num(odds - self._anchors) / ANCHOR_SD
        seen = MISLABELLED + (1 - 2 * MISLABELLED) * p
        value = weights @ np.log(seen) - 0.5 * drift @ drift
        slopes = weights * (1 - 2 * MISLABELLED) * p * (1 - p) / seen - drift / ANCHOR_SD
        by_rule, by_leaf = back(slopes)
        by_pair = np.bincount(self._pair, by_leaf)
        words, kept = COUNTED_SENTENCES * space.word_rates, np.exp(vector[space.by_word])
        value += words @ (vector[space.by_word] - kept)  # Poisson
        gradient = np.concatenate(
            [
                by_pair @ self._lexical,
                by_leaf @ self._thematic,
                by_pair @ self._by_word + words * (1 - kept),
                space.rule_gradient(log_rules, by_rule + counted),
            ]
        )
        value += counted @ log_rules - 0.5 * np.sum((vector / sds) ** 2)
        return -value, vector / sds**2 - gradient

    def mode(self) -> Smoothing:
        space = self.space
        constants = slice(space.thematic.stop)
        sds = np.full(space.size, FACTOR_SD)
        sds[constants] = CONSTANT_SD
        bounds = np.tile([-np.inf, np.inf], (space.size, 1))
        bounds[constants] = -_LONGEST_STEP, _LONGEST_STEP
        bounds[space.by_word, 1] = 0  # a tagger's errors only add to a rarer class
        is_rare = [case.labelled.reading not in _USUAL for case in self.cases.cases]
        arguments = np.where(is_rare, GARDEN_PATH_WEIGHT, 1) * np.isnan(self._anchors), sds
        options = {"maxiter": ITERATIONS}
        start = np.zeros(space.size)
        best = minimize(self.loss, start, arguments, jac=True, bounds=bounds, options=options)
        return space.smoothing(best.x)


def endings(engine: Engine, labelled: Sequence[Labelled]) -> pd.Series:
    """By kind, the share of sentences in which the right reading ends over .5."""
    labelled = [each for each in labelled if each.reading != OTHER]
    columns = read_passages(engine, [each.tokens for each in labelled], [None] * len(labelled))
    ambiguities = {ambiguity.label: ambiguity for ambiguity in AMBIGUITIES}
    ends = np.cumsum([len(each.tokens) for each in labelled]) - 1
    is_right = [
        columns[probability_column(ambiguities[each.ambiguity], each.reading)][end] > 0.5
        for each, end in zip(labelled, ends, strict=True)
    ]
    return pd.Series(is_right).groupby([each.kind for each in labelled]).mean()


def main() -> None:
    counts = load_lexicon()
    shards = sorted(Path(sys.argv[1]).glob(f"*.000[0-{SHARDS - 1}]-*.conllu.gz"))
    before = engine_with(replace(DEFAULT, word_factors=place_factors(shards)), counts)
    labelled = labelled_sentences(shards, before.lexicon)
    held_out = [each for each in labelled if each.is_held_out]
    smoothing = Posterior(before, [each for each in labelled if not each.is_held_out]).mode()
    save_lexicon(smoothing.stored_with(counts), BUNDLED_LEXICON)
    table = {
        "sentences": pd.Series([each.kind for each in labelled]).value_counts(),
        "held out, defaults": endings(before, held_out),
        "held out, estimates": endings(engine_with(smoothing, counts), held_out),
    }
    print(pd.DataFrame(table).round(3))


if __name__ == "__main__":
    main()
