"""The ICE simulations on the published stand-ins, against the paper's own figures."""

import pytest

import lexpect


@pytest.mark.slow
def test_the_papers_effects_come_out_near_their_published_sizes(human_data):
    findings = lexpect.replicate(study=["priming", "two-primes", "constraint"])
    assert "not run" not in set(findings["verdict"])
    paper = findings.query("settings == 'paper'").set_index("claim")
    assert 0.058 < paper.loc["Related primes lower ICE", "ours"] < 0.097
    published = {
        "Facilitation in RR": 0.110,
        "Facilitation in RU": 0.079,
        "Additivity: RR is about the sum of RU and UR": 0.110 / 0.120,
        "One word of context: a constraint effect": 0.021,
    }
    assert paper["ours"][list(published)].to_dict() == pytest.approx(published, rel=0.3)
    orders = [
        "RU above UR, unlike people",
        "UR above RU, like people, with the order counterbalanced",
    ]
    assert paper["verdict"][orders].tolist() == ["holds", "not in the paper"]
    assert paper["low"][orders[1]] > 0
