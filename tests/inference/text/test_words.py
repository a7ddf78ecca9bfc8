"""The model of words: its equations, its fast paths, and its posterior against known answers."""

from dataclasses import replace
from functools import partial

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpyro import handlers
from numpyro.distributions import DirichletMultinomial
from numpyro.infer import Predictive
from scipy.special import expit, logit, logsumexp

import lexpect
from lexpect.data.spaces.text_sample import TextSample, choose_documents
from lexpect.inference.mcmc.sampler import Sampling
from lexpect.inference.text import words as word_module
from lexpect.inference.text.calibration import invented_lexis
from lexpect.inference.text.choices import candidates_of, draw_alternatives, sample_sizes
from lexpect.inference.text.fit import word_likelihood
from lexpect.inference.text.held_out import Estimate, context_nats, held_out_bits, repeat_nats
from lexpect.inference.text.posterior import TextPosterior
from lexpect.inference.text.reweighting import HOPELESS, NEGLIGIBLE, gap_spread
from lexpect.inference.text.word_checks import word_checks
from lexpect.models.ice import ice_model
from lexpect.models.text_model import text_model, word_priors
from lexpect.models.word_terms import CHOICE_TERMS, Lexis

LEXIS = invented_lexis(600, 0)
TRUTH = Estimate(
    3.0,
    0.15,
    np.r_[
        [-0.8, -1, 0.5, 1, -1.1, -0.1, -0.2, -1.8, 0.6, 2, 0.4, 0.1, 0.03],
        [-0.3, 0.2, 0.4, -0.2, -0.3, -0.2, 0.2],
    ],
    np.array([0.3, 0.2, -0.2, 0.1, 0, -0.2, -0.1, -0.3, 0.5, -0.3]),
)
DOCUMENTS, LENGTH = 40, 120


def sites(estimate, documents):
    pair = [np.log(estimate.sample_size) - logit(estimate.update_weight)]
    pair.append(logit(estimate.update_weight))
    weights = {"prior_weight": np.exp(pair[0]), "update_weight": estimate.update_weight}
    return weights | {"document": np.tile(pair, (documents, 1))} | estimate._asdict()


@pytest.fixture(scope="module")
def generated():
    model = partial(text_model, LEXIS, np.full(DOCUMENTS, LENGTH))
    model = handlers.substitute(model, sites(TRUTH, DOCUMENTS))
    with jax.enable_x64(True):
        words = jax.jit(Predictive(model, num_samples=1).__call__)(jax.random.key(0))["words"]
    return TextSample(np.array(words[0]).T.ravel(), np.arange(DOCUMENTS + 1) * LENGTH)


def first_documents(text, number):
    return TextSample(text.words[: text.starts[number]], text.starts[: number + 1])


def model_log_probabilities(text, estimate):
    """(places, vocabulary), from the NumPyro model."""

    def logits():
        model = handlers.substitute(handlers.seed(text_model, 0), sites(estimate, len(text)))
        words = text.words.reshape(len(text), -1).T
        site = handlers.trace(model).get_trace(LEXIS, np.diff(text.starts), words=words)["words"]
        return site["fn"].base_dist.base_dist.logits

    with jax.enable_x64(True):
        return np.array(jax.jit(logits)()).swapaxes(0, 1).reshape(len(text.words), -1)


def test_every_fast_path_agrees_with_the_numpyro_model(generated):
    text = first_documents(generated, 2)
    exact, places = model_log_probabilities(text, TRUTH), np.arange(len(text.words))
    assert logsumexp(exact, axis=1) == pytest.approx(0, abs=1e-9)
    likelihood, candidates, repeats = word_likelihood(LEXIS, text, 10, 0)
    nats = repeat_nats(LEXIS, text, places, TRUTH.repeat)
    nats[candidates.places] += context_nats(LEXIS, text, candidates.places, TRUTH)
    log_frequency = np.log(LEXIS.frequency)
    assert nats + log_frequency[text.words] == pytest.approx(exact[places, text.words], abs=1e-4)
    looking_back = repeats.log_probabilities(places, TRUTH.repeat).sum()
    assert likelihood.repeats.log_likelihood(TRUTH.repeat, np) == pytest.approx(looking_back)

    odds = (exact - log_frequency)[candidates.places[:, None], candidates.words]
    conditional = np.bincount(candidates.choices.documents, odds[:, 0] - logsumexp(odds, axis=1))
    pairs = sites(TRUTH, 2)["document"] @ likelihood.axes
    on_grid = likelihood.on_grids(pairs[:, None], TRUTH.choice)[..., 0, 0]
    assert on_grid == pytest.approx(conditional, abs=0.01)
    with jax.enable_x64(True):
        direct = partial(jax.device_put(candidates.choices).log_likelihood, pairs)
        assert direct(TRUTH.choice) == pytest.approx(conditional, abs=0.01)
        slopes = jax.jit(jax.jacobian(direct))(TRUTH.choice)
        hessians = jax.jit(jax.hessian(direct))(TRUTH.choice)
    derivatives = likelihood.derivatives(pairs[:, None], TRUTH.choice)[..., 0, 0]
    assert derivatives[:, 0] == pytest.approx(np.array(slopes), abs=0.01)
    assert derivatives[:, 1] == pytest.approx(-np.array(hessians).diagonal(0, 1, 2), rel=1e-3)
    assert likelihood.curvatures(pairs, TRUTH.choice) == pytest.approx(
        -np.array(hessians), rel=1e-3
    )


@pytest.fixture(scope="module", params=["default", "paper"])
def real(request):
    model = ice_model(preset=request.param)
    return model, Lexis.of(model)


def test_the_gains_and_links_are_those_of_ice(real):
    model, lexis = real
    text = TextSample.of(choose_documents(model.space.held_out, lexis.has, 3, 300, 0))
    places, words, links, choices = candidates_of(lexis, text, 2, 0)
    weights = np.array([1e-4, 0.003, 0.05, 0.4, 0.9])
    every = np.ones(len(text.words), bool)
    read = model._read_ids(text.words, every, text.starts, weights, every, lambda *_: None)
    for weight, bits in zip(weights, read.gain, strict=True):
        gains = choices.gains(np.full(len(places), logit(weight)))
        assert gains[:, 0] == pytest.approx(bits[places] * np.log(2), abs=2e-3)
    primed = model.single_prime_gains(words[5], text.words[places[5] - np.arange(1, 4)])
    unrelated = np.log2(model.lift_after(np.zeros(1)))
    assert links[5, :, :3] == pytest.approx((primed - unrelated) * np.log(2), abs=1e-5)


@pytest.mark.parametrize("draws", [1, 4])
def test_the_score_is_the_dirichlet_multinomials_mean_log_ratio_while_no_draw_repeats(draws):
    generator = np.random.default_rng(draws)
    null, p, before = generator.dirichlet(np.full(400, 2.0), 3)
    m, counts = 0.4 * null + 0.6 * (before + 3 * p) / 4, generator.multinomial(draws, p, 4000)

    def log_ratios(counts):
        now, at_first = (DirichletMultinomial(50 * x, draws).log_prob(counts) for x in (m, null))
        return now - at_first

    with jax.enable_x64(True):
        ratios = np.array(jax.jit(log_ratios)(counts))
    once = counts.max(axis=1) == 1
    assert ratios[once] == pytest.approx(counts[once] @ np.log(m / null), abs=1e-9)
    assert ratios.mean() == pytest.approx(draws * p @ np.log(m / null), rel=0.1)


@given(st.integers(0, 99))
def test_alternatives_are_unused_words_drawn_by_frequency(seed):
    generator = np.random.default_rng(seed)
    frequency = np.append(generator.dirichlet(np.full(6, 5)), 0)
    used = generator.permutation(6)[: 1 + seed % 6]
    for number, drawn in enumerate(draw_alternatives(frequency, used, 4000, generator)):
        left = np.where(np.isin(np.arange(7), used[:number]), 0, frequency)
        assert left[drawn].all()
        assert np.bincount(drawn, minlength=7) / 4000 == pytest.approx(left / left.sum(), abs=0.04)


@pytest.mark.parametrize("alternatives", [2, 64])
def test_sampled_alternatives_prefer_the_weights_that_the_whole_vocabulary_does(
    generated, alternatives
):
    """Each log-likelihood's peak along a parameter, from a parabola through three points.

    One text serves four draws of the alternatives, whose noise is not what is tested.
    """
    drawn = [word_likelihood(LEXIS, generated, alternatives, seed) for seed in range(4)]
    likelihood, candidates, _ = drawn[0]
    middle, steps = sites(TRUTH, 1)["document"][0] @ likelihood.axes, np.array([-0.2, 0, 0.2])
    for axis in np.eye(2):
        pairs = middle + steps[:, None] * axis
        estimates = (Estimate(sample_sizes(a, b), expit(b), *TRUTH[2:]) for a, b in pairs)
        whole = [context_nats(LEXIS, generated, candidates.places, x).sum() for x in estimates]
        values = np.tile(pairs, (DOCUMENTS, 1, 1))
        grids = np.mean([each.on_grids(values, TRUTH.choice) for each, *_ in drawn], axis=0)
        sampled = grids.sum(axis=0).diagonal()
        (a, b, _), (c, d, _) = (np.polyfit(steps, y, 2) for y in (whole, sampled))
        assert d / (2 * c) == pytest.approx(b / (2 * a), abs=3 / np.sqrt(-2 * c))
        assert -2 * c > 1 / 0.1**2


@pytest.fixture(scope="module")
def posterior():
    return TextPosterior(None, word_priors(None), Sampling(chains=1, warmup=200, draws=400))


def largest_misfit(posterior, text, lexis=LEXIS):
    likelihood, candidates, repeats = word_likelihood(lexis, text, 16, 0)
    chains, error = posterior.sample(likelihood)
    draws = {name: values[0] for name, values in chains.values.items()}
    draws["pairs"] = (
        np.stack(
            [np.log(draws["document_prior_weight"]), logit(draws["document_update_weight"])],
            axis=-1,
        )
        @ likelihood.axes
    )
    checks = word_checks(candidates, repeats, np.log10(lexis.frequency), draws, 0).variables
    z = (checks["y_observed"] - checks["y_replicated"].mean(0)) / checks["y_replicated"].std(0)
    return draws, error, np.nanmax(np.abs(z))


def test_weights_are_recovered_from_generated_text_and_only_other_text_misfits(
    posterior, generated
):
    draws, error, misfit = largest_misfit(posterior, generated)
    assert error > 0, "The tables were not used."
    for name in ("sample_size", "update_weight"):
        lower, upper = np.quantile(draws[name], [0.005, 0.995])
        assert lower < getattr(TRUTH, name) < upper < 2 * lower, name
    for name in ("repeat", "choice"):
        assert (np.abs(draws[name].mean(0) - getattr(TRUTH, name)) < 3.5 * draws[name].std(0)).all()
    words = generated.words.reshape(DOCUMENTS, LENGTH).copy()
    words[:, 32:64] = np.random.default_rng(0).choice(600, (DOCUMENTS, 32), p=LEXIS.frequency)
    assert misfit < 3.5 < largest_misfit(posterior, replace(generated, words=words.ravel()))[2]


def test_held_out_bits_are_the_models_mean_log_ratio_to_frequency(generated):
    text = first_documents(generated, 12)
    places = np.flatnonzero(text.positions >= 20)
    exact = model_log_probabilities(text, TRUTH)[places, text.words[places]]
    bits = (exact - np.log(LEXIS.frequency[text.words[places]])).mean() / np.log(2)
    found = held_out_bits(LEXIS, text, places, TRUTH, 0)
    assert found["bits"] == pytest.approx(bits, abs=found["se"])
    assert 0 < found["from_repeats"] < found["bits"] and found["se"] < bits / 5


@pytest.mark.slow
def test_shuffled_text_gains_nothing(generated):
    posterior = TextPosterior(None, word_priors(None), Sampling(chains=1, warmup=150, draws=200))
    generator = np.random.default_rng(0)
    fitted, tested = (
        replace(generated, words=generator.choice(600, len(generated.words), p=LEXIS.frequency))
        for _ in range(2)
    )
    draws = largest_misfit(posterior, first_documents(fitted, 4))[0]
    typical = Estimate(*(np.median(draws[name], axis=0) for name in Estimate._fields))
    found = held_out_bits(LEXIS, tested, np.arange(len(tested.words)), typical, 0)
    assert -0.1 < found["bits"] < 0.01  # fitting 24 numbers to 480 words costs a little


def test_a_draw_that_takes_all_the_weight_is_hopeless_but_one_that_takes_none_is_not():
    gaps = 100 + np.linspace(-0.5, 0.5, 24)
    assert gap_spread(gaps) == pytest.approx(gaps.std())
    assert NEGLIGIBLE < gap_spread(np.append(gaps, 80)) < HOPELESS
    assert gap_spread(np.append(gaps, 120)) > HOPELESS


@pytest.mark.slow
def test_the_tables_give_the_posterior_of_the_likelihood_itself(generated, monkeypatch):
    # An SD rests on about a quarter of the draws, and 32 of them are compared.
    posterior = TextPosterior(None, word_priors(None), Sampling(chains=1, warmup=200, draws=1200))
    likelihood = word_likelihood(LEXIS, generated, 4, 0)[0]
    monkeypatch.setattr(word_module, "_LONG", 0)  # so that the tables are never given up
    tabulated, error = posterior.sample(likelihood)
    monkeypatch.setattr(word_module, "_SHORT", np.inf)
    direct, none = posterior.sample(likelihood, seed=1)
    assert error > none == 0
    for name in ("sample_size", "update_weight", "choice", "repeat"):
        one, other = tabulated.values[name][0], direct.values[name][0]
        assert (np.abs(one.mean(0) - other.mean(0)) < 0.35 * other.std(0)).all(), name
        assert one.std(0) == pytest.approx(other.std(0), rel=0.3), name


@pytest.mark.slow
def test_ranks_are_uniform():
    # Firm priors keep out texts so predictable that they are slow to sample.
    firm = {"prior_weight": "LogNormal(2.5, 0.4)", "update_weight": "LogitNormal(-1.5, 0.4)"}
    firm |= {f"{name}{level}_sd": "HalfNormal(0.2)" for name in firm for level in ("", "_group")}
    firm |= {"choice": "Normal(0, 0.2)", "repeat": "Normal(0, 0.5)"}
    table = lexpect.calibrate("text", simulations=20, priors=firm, seed=1)
    assert {"update_weight", "sample_size"} <= set(table["parameter"])
    assert table["uniform"].all(), table.to_string()


def test_the_public_model_generates_content_words():
    model, space = lexpect.numpyro_model(documents=2, words=10), lexpect.space.load()
    with jax.enable_x64(True):
        drawn = Predictive(model, num_samples=2)(jax.random.key(0), observed=False)
    assert drawn["words"].shape == (2, 5, 2) and drawn["choice"].shape == (2, len(CHOICE_TERMS))
    assert space.content_rows(0)[drawn["words"]].all()
    assert not np.array_equal(*drawn["words"])
