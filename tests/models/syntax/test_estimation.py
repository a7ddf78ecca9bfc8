"""The machinery that estimates a `Smoothing`, against the parser and finite differences."""

import numpy as np
import pytest

from benchmarks.estimation.estimate import Posterior, engine_with
from benchmarks.estimation.forests import Rules, expectations, forest
from benchmarks.estimation.labelled import Labelled, labelled_sentences, place_factors
from benchmarks.estimation.parameters import DEFAULT
from lexpect.data.treebanks.lexicon_file import load_lexicon
from lexpect.inference.earley.chart import Chart
from lexpect.inference.reading.tracking import Sentence

pytestmark = pytest.mark.slow
RELATIVE = ("The", "tenant", "handed", "the", "keys", "moved", "to", "the", "coast", ".")


@pytest.fixture(scope="module")
def engine():
    return engine_with(DEFAULT, load_lexicon())


@pytest.mark.parametrize("tokens", [6, 8, len(RELATIVE)])
def test_a_forest_sums_to_the_parsers_probability(engine, tokens):
    sentence, rules = Sentence(engine), Rules.of(engine.grammar)
    sentence.extend(RELATIVE)
    chart = Chart(engine.tables, engine.start, engine.features)
    chart.extend(sentence.emissions, tokens)
    edges = forest(rules, sentence.emissions, tokens, tokens < len(RELATIVE), 1e-5)
    weights = np.append(rules.probabilities, sentence.emissions.probabilities)
    [total], _ = expectations(edges, np.array([0, len(edges)]), weights)
    assert total == pytest.approx(chart.steps.prod(), rel=0.03, abs=0)


def test_the_gradient_is_the_losss(engine):
    labelled = [Labelled("MV/RR", "RR", "spliced", "hand", RELATIVE, 2, 5)]
    fit = Posterior(engine, labelled)
    space, random = fit.space, np.random.default_rng(0)
    at, direction = random.normal(0, 0.1, (2, space.size))
    rest = np.array([0, 0, 50.0, 50.0]), np.full(space.size, 30.0)
    up, down = (fit.loss(at + step * direction, *rest)[0] for step in (1e-5, -1e-5))
    assert (up - down) / 2e-5 == pytest.approx(fit.loss(at, *rest)[1] @ direction, rel=1e-5)


def treebank(folder, texts):
    row = "{}\t{}\t_\t_\t{}\t_\t{}\t{}\t_\t_\n".format
    trees = ("".join(row(i, *t.split("/")) for i, t in enumerate(s.split(), 1)) for s in texts)
    (folder / "few.conllu").write_text("\n".join(trees))
    return [folder / "few.conllu"]


def test_a_place_factor_is_the_count_there_over_that_expected(tmp_path):
    first = "Then/RB/3/advmod we/PRP/3/nsubj ate/VBD/0/ROOT ././3/punct"
    last = "We/PRP/2/nsubj ate/VBD/0/ROOT before/RB/2/advmod ././2/punct"
    factors = place_factors(treebank(tmp_path, [first, last] * 50))
    # Half of the adverbs open their sentence, so 25 of each word are expected to.
    assert factors["then opening"] == 2 and factors["before opening"] < 1 / 25


def test_deleting_a_cue_labels_the_verb_and_the_deciding_word(engine, tmp_path):
    texts = (
        "The/DT/2/det man/NN/7/nsubj who/WP/5/nsubjpass was/VBD/5/auxpass called/VBN/2/relcl "
        "twice/RB/5/advmod left/VBD/0/ROOT ././7/punct",
        "She/PRP/2/nsubj knew/VBD/0/ROOT that/IN/5/mark cats/NNS/5/nsubj bit/VBD/2/ccomp "
        "././2/punct",
        "As/IN/3/mark we/PRP/3/nsubj ate/VBD/6/advcl ,/,/6/punct dogs/NNS/6/nsubj "
        "barked/VBD/0/ROOT ././6/punct",
    )
    found = {
        (
            each.reading,
            " ".join(each.tokens),
            each.tokens[each.position],
            each.tokens[each.deciding],
        )
        for each in labelled_sentences(treebank(tmp_path, texts), engine.lexicon)
        if each.origin == "deleted"
    }
    assert found == {
        ("RR", "The man called twice left .", "called", "left"),
        ("S", "She knew cats bit .", "knew", "bit"),
        ("Z", "As we ate dogs barked .", "ate", "barked"),
    }
