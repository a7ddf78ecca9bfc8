"""The fit to garden-path effects that gives the bundled posterior."""

import numpy as np
import pandas as pd
import pytest

import lexpect
from lexpect.inference.behaviour.item_effects import measured_effects
from lexpect.inference.reading.reanalysis_posterior import load_posterior


def test_effects_are_measured_within_readers_with_errors_of_the_right_size():
    generator = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([range(300), range(60), range(3)])
    trials = index.to_frame(index=False, name=["subject", "item", "word"])
    trials = trials[(trials["subject"] + trials["item"]) % 7 < 2]
    # Slow readers get more of the ambiguous versions, which would bias a difference of means.
    speed = generator.normal(0, 100, 300)
    chance = generator.random((300, 60)) < 0.5 + 0.2 * np.sign(speed)[:, None]
    is_ambiguous, truth = chance[trials["subject"], trials["item"]], generator.uniform(0, 400, 60)
    noise = generator.normal(0, np.where(is_ambiguous, 120, 50))
    trials["rt"] = 400 + speed[trials["subject"]] + is_ambiguous * truth[trials["item"]] / 3 + noise
    trials["condition"] = np.where(is_ambiguous, "ambiguous", "unambiguous")
    measured = measured_effects(trials.iloc[1:])
    z = (measured["effect"] - truth) / measured["error"]
    assert abs(z.mean()) < 0.4 and z.std() == pytest.approx(1, abs=0.25)


@pytest.mark.slow
def test_replicate_makes_the_bundled_posterior(human_data, tmp_path):
    findings = lexpect.replicate(study="reanalysis", output=tmp_path)
    means = findings.query("verdict == 'by construction'")["ours"]
    assert means.tolist() == pytest.approx([375, 134, 336], abs=20)
    draws = pd.read_csv(tmp_path / "reanalysis_draws.csv")
    assert set(draws) == set(load_posterior(None))
    for name, bundled in load_posterior(None).items():
        assert np.median(draws[name]) == pytest.approx(np.median(bundled), rel=0.25), name
