"""The model of counts: its likelihood against SciPy, and its posterior against known answers."""

from dataclasses import replace
from functools import partial

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpyro import handlers
from numpyro.infer import MCMC, NUTS, Predictive
from scipy import stats
from scipy.special import expit, logit, softmax

import lexpect
from lexpect.data.spaces.count_sample import sample_counts
from lexpect.data.spaces.text_sample import TextSample, choose_documents
from lexpect.inference.mcmc.sampler import Sampling
from lexpect.inference.results.fits import pooled
from lexpect.inference.text.calibration import invented_text
from lexpect.inference.text.count_checks import count_checks, simulate_counts
from lexpect.inference.text.counts import CountLikelihood
from lexpect.inference.text.posterior import TextPosterior
from lexpect.models.count_model import count_model, count_priors, padded
from lexpect.models.ice import ice_model


def exact_log_likelihood(text, axes):
    return CountLikelihood(text).on_grids(axes, np.zeros(0))


def scipy_log_likelihood(text, document, prior_weight, update_weight):
    m, total = text.prior, 0.0
    for word in range(*text.starts[document : document + 2]):
        counts = text.counts(word)
        total += stats.dirichlet_multinomial.logpmf(counts, prior_weight * m, counts.sum())
        m = (1 - update_weight) * m + update_weight * text.vectors[text.words[word]]
    return total


@given(st.floats(-2, 12), st.floats(-10, 3), st.integers(1, 80), st.integers(0, 99))
def test_the_fast_likelihood_is_scipys(log_weight, logit_update, counts, seed):
    text = invented_text(2, 6, counts, seed)
    fast = exact_log_likelihood(text, np.tile([log_weight, logit_update], (2, 1, 1)))
    slow = [scipy_log_likelihood(text, d, np.exp(log_weight), expit(logit_update)) for d in (0, 1)]
    assert fast.ravel() == pytest.approx(slow, abs=1e-6)


def test_the_numpyro_model_is_scipys_on_documents_of_unequal_length():
    text = replace(invented_text(2, 6, 20, 0), starts=np.array([0, 4, 12]))
    pairs = np.array([[4.0, -1.0], [6.0, -3.0]])

    def density():
        model = handlers.substitute(handlers.seed(count_model, 0), {"document": pairs})
        site = handlers.trace(model).get_trace(*padded(text))["counts"]
        return site["fn"].log_prob(site["value"])

    with jax.enable_x64(True):
        found = float(jax.jit(density)())
    expected = (
        scipy_log_likelihood(text, d, np.exp(a), expit(b)) for d, (a, b) in enumerate(pairs)
    )
    assert found == pytest.approx(sum(expected), abs=1e-8)


def test_simulated_counts_have_the_dirichlet_multinomials_moments():
    text = invented_text(3000, 1, 40, 0)
    drawn = simulate_counts(text, np.full(3000, 15.0), np.full(3000, 0.1), 1)
    counts = np.array([drawn.counts(word) for word in range(3000)])
    expected = stats.dirichlet_multinomial(15 * text.prior, 40)
    assert counts.mean(axis=0) == pytest.approx(expected.mean(), abs=0.2)
    assert counts.var(axis=0).sum() == pytest.approx(expected.var().sum(), rel=0.04)


def test_counts_are_subsampled_without_replacement():
    table = np.array([[3, 0, 2], [100, 900, 1], [0, 0, 0]])
    words = TextSample(np.array([0, 1, 2] + [1] * 50), np.array([0, 3, 53]))
    text = sample_counts(words, np.ones(3) / 3, lambda ids: table[ids], table.__getitem__, 50, 0)
    assert text.starts.tolist() == [0, 2, 52]  # the word without counts is passed over
    assert text.counts(0).tolist() == [3, 0, 2]
    frequent = np.array([text.counts(word) for word in range(1, 52)])
    assert (frequent.sum(axis=1) == 50).all() and frequent[:, 2].max() <= 1
    assert frequent[:, 1].mean() == pytest.approx(45, abs=1)


@pytest.fixture(scope="module")
def real_text():
    model = ice_model(preset="paper")
    long = [text for text in model.space.held_out if model.space.has_row(text.ids).sum() >= 100]
    text = TextSample.of(choose_documents(long, model.space.has_row, 20, 2000, 0))
    return sample_counts(text, model.prior, model.distributions, model.counts, 100, 0)


@pytest.fixture(scope="module")
def sample():
    """One compiled sampler serves every text of twenty documents."""
    posterior = TextPosterior(None, count_priors(None), Sampling(chains=2, warmup=150, draws=300))
    return lambda text, seed=0: posterior.sample(CountLikelihood(text), seed)[0].values


def test_known_weights_are_recovered_from_simulated_text(real_text, sample):
    generator = np.random.default_rng(0)
    log_weights, logits = generator.normal([6.0, -2.5], [0.2, 0.4], (20, 2)).T
    text = simulate_counts(real_text, np.exp(log_weights), expit(logits), 0)
    draws = sample(text)
    truths = {"prior_weight": np.exp(6.0), "update_weight": expit(-2.5), "sample_size": np.exp(3.5)}
    for name, truth in (truths | {"prior_weight_sd": 0.2, "update_weight_sd": 0.4}).items():
        lower, upper = np.quantile(draws[name], [0.005, 0.995])
        assert lower < truth < upper < 3 * lower, name
    each = np.median(logit(draws["document_update_weight"]), axis=(0, 1))
    assert np.corrcoef(each, logits)[0, 1] > 0.9

    def largest_misfit(text, draws):
        weights = (draws[f"document_{w}_weight"].reshape(-1, 20) for w in ("prior", "update"))
        checks = count_checks(text, *weights, 0).variables
        gaps = checks["observed"] - checks["replicated"].mean(axis=0)
        return np.abs(gaps / checks["replicated"].std(axis=0)).max()

    assert largest_misfit(text, draws) < 3 < largest_misfit(real_text, sample(real_text))


def test_shuffling_words_across_documents_lowers_the_update_weight(real_text, sample):
    order = np.random.default_rng(0).permutation(len(real_text.words))
    parts = np.split(real_text.contexts, real_text.bounds[1:-1])
    shuffled = replace(
        real_text,
        words=real_text.words[order],
        contexts=np.concatenate([parts[word] for word in order]),
        bounds=np.cumsum([0, *np.diff(real_text.bounds)[order]]),
    )
    low, high = (sample(text)["update_weight"] for text in (shuffled, real_text))
    assert np.quantile(low, 0.99) < np.quantile(high, 0.01)


def test_the_seed_decides_the_draws(real_text, sample):
    first, again, other = (sample(real_text, seed)["update_weight"] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert not np.array_equal(*first)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("truth", "priors", "densities"),
    [
        ((3.0, 0.8), {}, (stats.norm(7, 2).logpdf, stats.norm(-2, 1.5).logpdf)),
        (
            (300.0, 0.1),
            {"prior_weight": "LogNormal(12, 0.2)", "update_weight": "LogitNormal(-9, 0.3)"},
            (stats.norm(12, 0.2).logpdf, stats.norm(-9, 0.3).logpdf),
        ),
    ],
)
def test_one_documents_posterior_matches_quadrature_far_from_the_usual(truth, priors, densities):
    text = simulate_counts(invented_text(1, 30, 50, 0), *np.array(truth)[:, None], 0)
    draws = (
        TextPosterior(None, count_priors(priors), Sampling())
        .sample(CountLikelihood(text))[0]
        .values
    )
    pairs = np.c_[np.log(draws["prior_weight"].ravel()), logit(draws["update_weight"].ravel())]
    axes = pairs.mean(axis=0) + np.linspace(-7, 7, 60)[:, None] * pairs.std(axis=0)
    prior = densities[0](axes[:, :1]) + densities[1](axes[:, 1])
    mass = softmax(exact_log_likelihood(text, axes[None])[0] + prior)
    for k, margin in enumerate((mass.sum(axis=1), mass.sum(axis=0))):
        mean = margin @ axes[:, k]
        sd = (margin @ (axes[:, k] - mean) ** 2) ** 0.5
        assert pairs[:, k].mean() == pytest.approx(mean, abs=0.08 * sd)
        assert pairs[:, k].std() == pytest.approx(sd, rel=0.08)


def test_the_public_model_simulates_counts_with_predictive():
    model = lexpect.numpyro_model(documents=2, words=8, counts=20, dimensions=30)
    with jax.enable_x64(True):
        simulate = jax.jit(lambda key: Predictive(model, num_samples=3)(key, observed=False))
        drawn = jax.device_get(simulate(jax.random.key(0)))
    assert drawn["counts"].shape == (3, 2, 4, 30)
    assert drawn["counts"].sum(axis=-1).max() == 20
    assert not np.array_equal(*drawn["counts"][:2])
    weights = drawn["sample_size"] / (drawn["sample_size"] + drawn["prior_weight"])
    assert drawn["update_weight"] == pytest.approx(weights)


def test_ranks_are_uniform():
    # Firm priors keep every simulated text within the smallest table, which is compiled once.
    firm = {"prior_weight": "LogNormal(2.5, 0.4)", "update_weight": "LogitNormal(-1, 0.4)"}
    firm |= {f"{name}{level}_sd": "HalfNormal(0.2)" for name in firm for level in ("", "_group")}
    table = lexpect.calibrate("counts", simulations=30, priors=firm, seed=1)
    assert "update_weight" in table["parameter"].tolist()
    assert table["uniform"].all(), table.to_string()


def unbounded(name, draws):
    if name.endswith("update_weight"):
        return logit(draws)
    return draws if name == "correlation" else np.log(draws)


def assert_plain_nuts_agrees(fast, model):
    """Each parameter's mean and variance, within four Monte Carlo errors (by batch means)."""
    with jax.enable_x64(True):
        kernel = NUTS(model, target_accept_prob=0.9)
        plain = MCMC(kernel, num_warmup=400, num_samples=1500, progress_bar=False)
        plain.run(jax.random.key(0))
        exact = jax.device_get(plain.get_samples(group_by_chain=True))
    shared = fast.keys() & exact.keys()
    assert "update_weight" in shared and len(shared) > 6
    for name in shared:
        both = [unbounded(name, pooled(draws[name])) for draws in (fast, exact)]
        for power in (1, 2):
            batches = [np.array_split((x - both[0].mean(axis=0)) ** power, 25) for x in both]
            means = [[batch.mean(axis=0) for batch in each] for each in batches]
            assert (np.abs(stats.ttest_ind(*means, equal_var=False).statistic) < 4).all(), name


@pytest.mark.slow
def test_the_posterior_under_unusual_priors_is_the_exact_models():
    text = replace(invented_text(6, 10, 30, 0), groups=np.arange(6) // 3)
    text = simulate_counts(text, np.geomspace(2, 200, 6), np.linspace(0.2, 0.9, 6), 0)
    priors = {"prior_weight": "Gamma(2, 1)", "update_weight": "Uniform(0.6, 0.99)"}
    priors |= {
        f"{w}_weight{s}_sd": "Gamma(8, 8)" for w in ("prior", "update") for s in ("", "_group")
    }
    posterior = TextPosterior(text.groups, count_priors(priors), Sampling())
    fast = posterior.sample(CountLikelihood(text))[0].values
    assert_plain_nuts_agrees(fast, partial(count_model, *padded(text), priors))
