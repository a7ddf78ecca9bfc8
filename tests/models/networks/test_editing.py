"""Edited networks: `parse`, `Reader` and `network` against pgmpy on a network edited by hand."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination

import lexpect
from lexpect._engines import engine_for
from lexpect.inference.reading.passages import Script, read_words
from lexpect.inference.reading.reader import WordReader
from lexpect.models.networks.editing import observe
from lexpect.models.networks.noisy_and import NoisyAndCPD

SENTENCE = "The tenant accepted the offer was fair."
COLUMNS = {"MV/RR": ["p_mv", "p_rr"], "NP/S": ["np_s_p_np", "np_s_p_s"]}
TRUTH = ["no", "yes"]


def readings(network):
    return network.get_cpds("Reading").state_names["Reading"]


def table(network, node, states, values, *parents):
    names = {parent: network.get_cpds(parent).state_names[parent] for parent in parents}
    network.add_node(node)
    network.add_edges_from([(parent, node) for parent in parents])
    cards = [len(each) for each in names.values()]
    network.add_cpds(TabularCPD(node, len(states), values, parents, cards, names | {node: states}))


def new_prior(network):
    table(network, "Reading", readings(network), [[0.05], [0.8], [0.15]])
    return network


def discourse(network):
    table(network, "Referents", ["one", "two"], [[0.3], [0.7]])
    for name, yes in zip(readings(network), ([0.9, 0.2], [0.1, 0.8], [0.5, 0.5]), strict=True):
        table(network, f"Discourse_{name}", TRUTH, [1 - np.array(yes), yes], "Referents")
        old = network.get_cpds(name)
        network.add_edge(f"Discourse_{name}", name)
        network.add_cpds(NoisyAndCPD(name, old.inhibition | {f"Discourse_{name}": 0.1}, old.leak))
    network.check_model()
    return network


def fixed_attachment_on_a_copy(network):
    network = network.copy()
    table(network, "Attachment", readings(network), [[0.5], [0.4], [0.1]])
    return network


def floored_in_place(network):
    """It changes nothing unless the words' own tables call for it."""
    for name in readings(network):
        values = network.get_cpds(f"Words_{name}").values
        values[1] = np.maximum(values[1], 0.01)
        values[0] = 1 - values[1]


def observed_child(network):
    table(network, "Pause", TRUTH, [[0.9, 0.2, 0.5], [0.1, 0.8, 0.5]], "Reading")
    observe(network, "Pause", "yes")


def parent_of_reading(network):
    table(network, "Genre", ["news", "talk"], [[0.25], [0.75]])
    table(network, "Reading", readings(network), [[0.2, 0.8], [0.7, 0.1], [0.1, 0.1]], "Genre")


def without_thematic_nodes(network):
    network.remove_nodes_from([f"Thematic_{name}" for name in readings(network)])


def exclusive(network):
    """The chosen reading must be the only true one."""
    alone = [t[i] and sum(t) == 1 for i in range(3) for t in product((0, 1), repeat=3)]
    values = np.array([np.logical_not(alone), alone], float)
    table(network, "Supported", TRUTH, values, "Reading", *readings(network))


def posterior(network, node="Reading", **evidence):
    evidence["Supported"] = "yes"
    return VariableElimination(network).query([node], evidence, show_progress=False).values


@pytest.mark.parametrize(
    "edit",
    [
        new_prior,
        discourse,
        fixed_attachment_on_a_copy,
        floored_in_place,
        observed_child,
        parent_of_reading,
        without_thematic_nodes,
        exclusive,
    ],
)
def test_an_edit_shows_everywhere_as_pgmpy_has_it(edit):
    options = {"inhibition": {"syntactic": 0.05}}
    result = lexpect.parse(SENTENCE, edit_network=edit, **options)
    plain, reader = lexpect.Reader(**options), lexpect.Reader(edit_network=edit, **options)
    for position, word in enumerate(SENTENCE.split()):
        plain.read(word), reader.read(word)
        for label, columns in COLUMNS.items() if position in (2, 4, 6) else ():
            by_hand = plain.network(label)
            expected = posterior(edit(by_hand) or by_hand)
            np.testing.assert_allclose(list(result.loc[position, columns]), expected[:2], rtol=1e-9)
            np.testing.assert_allclose(posterior(reader.network(label)), expected, rtol=1e-9)
    pd.testing.assert_frame_equal(reader.table(), result[reader.table().columns], check_dtype=False)
    assert not np.allclose(result["p_rr"], plain.table()["p_rr"], rtol=1e-3, atol=0)
    parts = result.filter(regex="^mv_rr_[a-z]+_bits$")
    np.testing.assert_allclose(parts.sum(axis=1), result["mv_rr_log2_ratio"], atol=1e-9)


def test_an_added_source_has_the_edits_bits_and_leaves_the_others_alone():
    plain, result = lexpect.parse(SENTENCE), lexpect.parse(SENTENCE, edit_network=discourse)
    first, second = 0.1 + 0.9 * np.array([[0.9, 0.2], [0.1, 0.8]]) @ [0.3, 0.7]
    np.testing.assert_allclose(result["mv_rr_edit_bits"], np.log2(first / second))
    shared = plain.filter(regex="^mv_rr.*_bits$").columns
    np.testing.assert_allclose(result[shared], plain[shared], atol=1e-9)
    source = lexpect.network("The tenant accepted", edit_network=discourse, source="discourse")
    assert set(source) == {"Referents", "Discourse_MV", "Discourse_RR", "Discourse_other"}


def test_observing_a_node_is_giving_it_as_evidence():
    network = lexpect.network("The tenant accepted", edit_network=discourse)
    expected = posterior(network, Referents="two")
    observe(network, "Referents", "two")
    np.testing.assert_allclose(posterior(network), expected, rtol=1e-12)


def test_only_an_edit_that_reads_the_words_tables_runs_at_every_word():
    calls = []
    lexpect.parse(SENTENCE, edit_network=lambda each: calls.append(0) or discourse(each.copy()))
    assert len(calls) == 3


def test_the_same_function_may_edit_differently_next_time():
    prior = [[0.5], [0.25], [0.25]]

    def edit(network):
        table(network, "Reading", readings(network), prior)

    before = lexpect.parse(SENTENCE, edit_network=edit)["mv_rr_ratio"]
    prior[:2] = prior[1], prior[0]
    np.testing.assert_allclose(
        lexpect.parse(SENTENCE, edit_network=edit)["mv_rr_ratio"], before / 4
    )


def test_intervals_follow_an_edit():
    plain = lexpect.parse(SENTENCE, draws=50)
    result = lexpect.parse(SENTENCE, draws=50, edit_network=new_prior)
    np.testing.assert_allclose(result["mv_rr_ratio_low"], plain["mv_rr_ratio_low"] / 16)
    for edit in (floored_in_place, exclusive):
        with pytest.raises(lexpect.LexpectError, match="Leave out draws"):
            lexpect.parse(SENTENCE, draws=50, edit_network=edit)


def only_sometimes(network):
    if network.get_cpds("Words_other").values[1].max() > 0.9:
        observed_child(network)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("Reading", "is a function"),
        (lambda n: n.get_cpds("Reading"), "returned a TabularCPD"),
        (lambda n: n.remove_node("Reading"), "Reading must stay"),
        (lambda n: n.add_cpds(TabularCPD("Reading", 3, [[1], [0], [0]])), "state_names of MV, RR"),
        (lambda n: table(n, "Reading", readings(n), [[0.333]] * 3), "sum to 1"),
        (lambda n: n.add_edge("Attachment", "Reading"), "proper parents"),
        (lambda n: n.add_node("Mood"), "No CPD associated with Mood"),
        (lambda n: n.get_cpds("RR") and n, "NP/S network.*each ambiguity's network in turn"),
        (only_sometimes, "same nodes and parents"),
    ],
)
def test_an_edit_that_cannot_be_honoured_is_refused(edit, message):
    with pytest.raises(lexpect.LexpectError, match=message):
        lexpect.parse(SENTENCE, edit_network=edit)


def test_a_node_that_changes_nothing_gets_a_notice():
    with pytest.warns(lexpect.LexpectNotice, match="nothing depends on Mood"):
        lexpect.parse(SENTENCE, edit_network=lambda n: table(n, "Mood", TRUTH, [[0.5], [0.5]]))


def test_a_copy_keeps_its_noisy_and():
    network = lexpect.network("The tenant accepted", inhibition={"lexical": 0.25}, leak=0.5)
    cpd = network.copy().get_cpds("RR")
    assert isinstance(cpd, NoisyAndCPD) and cpd.values is not network.get_cpds("RR").values
    assert (cpd.inhibition["Lexical_RR"], cpd.leak) == (0.25, 0.5)
    with pytest.raises(TypeError):
        cpd.inhibition["Lexical_RR"] = 1


def test_interpolating_the_corners_is_exact():
    inhibition = {"syntactic": 0.01, "lexical": 0.3, "thematic": 0.6}
    options = {"leak": 0.001, "edit_network": discourse}
    expected = lexpect.parse(SENTENCE, inhibition=inhibition, **options)[["p_mv", "p_rr"]]
    engine = engine_for(**options)
    columns = read_words(engine, Script([SENTENCE.split()], [None]), list(inhibition))
    ends = [[1 - q, q] for q in inhibition.values()]
    weights = np.einsum("wabcr,a,b,c->wr", columns["mv_rr_corners"], *ends)
    np.testing.assert_allclose((weights.T / weights.sum(axis=1)).T[:, :2], expected, rtol=1e-9)
    reader = WordReader(engine)
    for word in SENTENCE.split():
        reader.read(word)
    corners = columns["mv_rr_corners"][-1].reshape(8, 3)
    np.testing.assert_allclose(reader.corners(0).sum(axis=1), corners.sum(axis=1), rtol=1e-9)
    referents = reader.added(0)[0]
    assert referents.children == ["Discourse_MV", "Discourse_RR", "Discourse_other"]
    expected = posterior(reader.network("MV/RR"), "Referents")
    np.testing.assert_allclose(list(referents.posterior.values()), expected)
