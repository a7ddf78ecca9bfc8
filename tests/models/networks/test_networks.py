"""The fast path against pgmpy and pyAgrum."""

from itertools import product

import numpy as np
import pytest
from pgmpy.inference import VariableElimination

import lexpect
from lexpect.models.networks.noisy_and import NoisyAndCPD
from lexpect.models.networks.supports import SupportModel

COLUMNS = {
    "MV/RR": ("p_mv", "p_rr"),
    "NP/S": ("np_s_p_np", "np_s_p_s"),
    "NP/Z": ("np_z_p_np", "np_z_p_z"),
}
WEAKENED = {"inhibition": {"lexical": 0.3, "thematic": 0.6, "syntactic": 0.01}, "leak": 0.02}


def posterior(network):
    query = VariableElimination(network).query(
        ["Reading"], {"Supported": "yes"}, show_progress=False
    )
    return query.values


@pytest.mark.parametrize("options", [{}, WEAKENED, {"preset": "paper", "prune": False}])
@pytest.mark.parametrize(
    ("ambiguity", "sentence", "first"),
    [
        ("MV/RR", "The tenant handed the keys left early.", 0),
        ("NP/S", "The tenant accepted the offer was fair.", 2),
        ("NP/Z", "While the tenant cooked the rice burned.", 3),
    ],
)
def test_fast_path_equals_variable_elimination(ambiguity, sentence, first, options):
    table, reader = lexpect.parse(sentence, **options), lexpect.Reader(**options)
    for position, word in enumerate(sentence.split()):
        reader.read(word)
        if position >= first:
            network = reader.network(ambiguity)
            for cpd in network.get_cpds():  # check_model would pass a sum of 1.009
                np.testing.assert_allclose(cpd.get_values().sum(axis=0), 1, atol=1e-12)
            fast = table.loc[position, list(COLUMNS[ambiguity])].to_numpy(float)
            np.testing.assert_allclose(fast, posterior(network)[:2], rtol=1e-9, atol=1e-300)


def test_noisy_and_follows_its_definition():
    inhibition, leak = {"A": 0.2, "B": 0.5, "C": 0.0}, 0.1
    cpd = NoisyAndCPD("All", inhibition, leak)
    for states in product(("no", "yes"), repeat=3):
        parents = dict(zip(inhibition, states, strict=True))
        passed = np.prod([inhibition[name] for name in parents if parents[name] == "no"])
        assert cpd.get_value(All="yes", **parents) == pytest.approx(leak + (1 - leak) * passed)


def test_changing_a_network_is_the_same_as_the_option():
    words = "The evidence examined"
    network = lexpect.network(words)
    for reading in ("MV", "RR", "other"):
        inhibition = network.get_cpds(reading).inhibition | {f"Thematic_{reading}": 1}
        network.remove_cpds(network.get_cpds(reading))
        network.add_cpds(NoisyAndCPD(reading, inhibition))
    row = lexpect.parse(words, inhibition={"thematic": 1}).iloc[-1]
    np.testing.assert_allclose(posterior(network)[:2], [row.p_mv, row.p_rr], rtol=1e-9)


@pytest.mark.parametrize("source", ["syntactic", "lexical", "thematic"])
def test_each_source_has_a_network_of_its_own(source):
    network = lexpect.network("The witness examined", source=source)
    assert network.check_model()
    supports = {node for node in network if node.startswith(("Syntactic", "Lexical", "Thematic"))}
    assert supports == {f"{source.title()}_{reading}" for reading in ("MV", "RR", "other")}


@pytest.mark.parametrize(
    "words", ["The café owner “served”", "The horse raced past the barn fell."]
)
def test_pyagrum_opens_the_export_with_the_same_posterior(words, tmp_path):
    import pyagrum

    network = lexpect.network(words, output=tmp_path / "words.bif")
    engine = pyagrum.LazyPropagation(pyagrum.loadBN(str(tmp_path / "words.bif")))
    engine.setEvidence({"Supported": "yes"})
    # pyAgrum reads a file's numbers in single precision.
    np.testing.assert_allclose(engine.posterior("Reading").toarray(), posterior(network), atol=1e-6)


def test_with_no_spread_in_the_draws_an_interval_is_the_ratio(monkeypatch):
    def ones(model, arguments, is_normed, draws, seed):
        return np.ones((2, len(model.states), draws))

    monkeypatch.setattr(SupportModel, "draw_factors", ones)
    table = lexpect.parse("The evidence handed the keys smiled and wept.", draws=3, **WEAKENED)
    assert table["mv_rr_thematic_change_bits"][5:].any()
    np.testing.assert_allclose(table["mv_rr_ratio_low"], table["mv_rr_ratio"], rtol=1e-8)
