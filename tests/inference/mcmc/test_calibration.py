import numpy as np
import pandas as pd
import pytest

from lexpect.inference.mcmc.calibration import DRAWS, uniformity


@pytest.mark.parametrize(("shift", "sd", "uniform"), [(0, 1, True), (1, 1, False), (0, 0.3, False)])
def test_the_test_of_ranks_sees_a_shifted_or_narrow_posterior(shift, sd, uniform):
    generator = np.random.default_rng(0)
    below = generator.normal(shift, sd, (DRAWS, 30)) < generator.normal(size=30)
    assert uniformity(pd.DataFrame({"x": below.sum(axis=0)}), 0)["uniform"].item() == uniform
