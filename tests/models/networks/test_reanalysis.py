"""The arithmetic of reanalysis, against a loop over words and against pgmpy."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pgmpy.inference import VariableElimination
from scipy.stats import logistic

import lexpect
from lexpect._engines import engine_for
from lexpect.data.stimuli.shapes import read_stimuli
from lexpect.inference.reading.stimulus_steps import stimulus_steps
from lexpect.models.networks import reanalysis as model

VALUES = {"threshold": 7.0, "threshold_spread": 1.3}


def untold(starts, commits):
    return model.Tracks(starts, commits, np.zeros_like(starts), np.zeros((len(starts), 2), bool))


def by_loop(verb, commits_at_verb):
    """One verb's p_reanalysis, as the manual words it."""
    shares = np.zeros(len(verb))
    for reading in (0, 1):
        odds = np.log2(verb[:, 1 - reading] / verb[:, reading])
        standing = np.minimum(1, verb[:, reading] / (verb[:, 1 - reading] + verb[:, 2] / 100))
        first = 0 if commits_at_verb else 1
        for word in range(first + 1, len(verb)):
            at_peak = first + odds[first:word].argmax()
            need = max(0, standing[word] - standing[at_peak:word].max())
            shares[word] += need * logistic.cdf(odds[at_peak], np.log2(7), 1.3)
    return shares


@given(st.lists(st.tuples(st.integers(1, 40), st.booleans()), min_size=1, max_size=4), st.randoms())
def test_a_batch_of_verbs_equals_a_loop_over_each_ones_words(verbs, random):
    generator = np.random.default_rng(random.getrandbits(32))
    weights = [np.exp(generator.normal(0, 2.5, (length, 3))) for length, _ in verbs]
    starts = np.concatenate([np.arange(length) == 0 for length, _ in verbs])
    commits = np.concatenate([(np.arange(length) > 0) | at_verb for length, at_verb in verbs])
    found = model.reanalysed(model.demand(np.vstack(weights), untold(starts, commits)), VALUES)
    expected = [by_loop(each, at_verb) for each, (_, at_verb) in zip(weights, verbs, strict=True)]
    np.testing.assert_allclose(found, np.concatenate(expected), atol=1e-9)


def test_a_sentences_shares_stop_at_one():
    shares, firsts = np.array([0.25, 0.5, 0.5, 0.5, 0.75, 0.125]), np.array([0, 0, 0, 0, 4, 4])
    assert model.once_a_sentence(shares, firsts).tolist() == [0.25, 0.5, 0.25, 0, 0.75, 0.125]


def test_with_no_spread_it_is_the_papers_pruning():
    """Odds of 4 to 1 and of 6 to 1, overturned at the third word."""
    weights = np.array([[1, 1, 0], [4, 1, 0], [0, 1, 0], [1, 1, 0], [6, 1, 0], [0, 1, 0]], float)
    tracks = untold(np.arange(6) % 3 == 0, np.ones(6, bool))
    paper = {"threshold": 5, "threshold_spread": 1e-3}
    found = model.reanalysed(model.demand(weights, tracks), paper)
    np.testing.assert_allclose(found, [0, 0, 0, 0, 0, 5 / 6], atol=1e-9)


@pytest.mark.parametrize(
    ("sentence", "label"),
    [
        ("The tenant handed the keys", "MV/RR"),
        ("The judge heard the witness lied", "NP/S"),
        ("While the cook washed the pan", "NP/Z"),
    ],
)
@pytest.mark.parametrize(("lexical", "thematic"), [(0, 0), (0.03, 0.6), (0.85, 0.2), (1, 1)])
def test_the_odds_inside_the_model_are_pgmpys_at_any_inhibitions(
    sentence, label, lexical, thematic
):
    engine = engine_for()
    followed, corners = stimulus_steps(engine, read_stimuli(sentence), at_corners=True)
    number = [each.label for each in engine.settings.ambiguities].index(label)
    step = np.flatnonzero(followed.ambiguities == number)[-1]
    with jax.enable_x64(True):
        values = {"lexical_inhibition": 1.0 * lexical, "thematic_inhibition": 1.0 * thematic}
        weights = model.at_inhibitions(jnp.asarray(corners), values, jnp)
        odds = float(model.log2_odds_against(weights, jnp)[step, 1])
    inhibition = {"lexical": lexical, "thematic": thematic}
    network = lexpect.network(sentence, ambiguity=label, inhibition=inhibition)
    exact = VariableElimination(network).query(["Reading"], {"Supported": "yes"}).values
    assert odds == pytest.approx(np.log2(exact[0] / exact[1]), abs=1e-8)


def test_jax_gives_numpys_values_and_their_gradient():
    texts = ["The tenant handed the keys disappeared.", "While the cook washed the pan fell."]
    followed, corners = stimulus_steps(engine_for(), read_stimuli(texts), at_corners=True)
    names = [*VALUES, *model.INHIBITIONS.values()]

    def total(point, xp):
        values = dict(zip(names, point, strict=True))
        weights = model.at_inhibitions(corners, values, xp)
        return model.reanalysed(model.demand(weights, followed.tracks, xp), values, xp).sum()

    point = np.array([20, 1.3, 0.1, 0.4])
    with jax.enable_x64(True):
        value, gradient = jax.jit(jax.value_and_grad(lambda at: total(at, jnp)))(point)
    slopes = [(total(point + h, np) - total(point - h, np)) / 2e-6 for h in 1e-6 * np.eye(4)]
    assert float(value) == pytest.approx(total(point, np), rel=1e-10)
    assert np.all(np.abs(slopes) > 1e-4)
    np.testing.assert_allclose(gradient, slopes, rtol=1e-4)
