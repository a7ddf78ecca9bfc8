"""Fits of format 1 are brought up to date as they load."""

from pathlib import Path

import numpy as np
import numpyro.distributions as dist
import pytest
import xarray as xr
from scipy import special, stats

from lexpect.inference.results.fits import FORMAT, load_fit, save_fit, set_settings, settings_of

FOLDER = Path(__file__).parents[2] / "released" / "format_1"


def test_the_log_prior_is_the_stated_priors_density():
    fit = load_fit(FOLDER / "text.nc")
    draws, found = fit["posterior"], fit["log_prior"]
    weight = draws["update_weight"].values
    expected = {
        "prior_weight": stats.lognorm(2, scale=np.exp(7)).logpdf(draws["prior_weight"]),
        "update_weight": stats.norm(-2, 1.5).logpdf(special.logit(weight))
        - np.log(weight * (1 - weight)),
        "update_weight_sd": stats.halfnorm.logpdf(draws["update_weight_sd"]),
    }
    for name, density in expected.items():
        assert found[name].values == pytest.approx(density, abs=1e-6), name


@pytest.mark.parametrize(
    ("name", "written", "prior"),
    [
        ("sigma", " uniform( 0.1 , 4 )", dist.Uniform(0.1, 4)),
        ("sigma", "Half_Cauchy(2)", dist.HalfCauchy(2)),
        ("update_weight", "Beta(2, 10)", dist.Beta(2, 10)),
        ("intercept", "student_t(3, 0, 1)", dist.StudentT(3, 0, 1)),
    ],
)
def test_a_users_own_prior_loses_its_jacobian_too(name, written, prior):
    old = xr.open_datatree(FOLDER / "behaviour.nc").load()
    values, to = old["posterior"][name], dist.biject_to(prior.support)
    density = np.array(prior.log_prob(values.values))
    jacobian = np.array(to.log_abs_det_jacobian(to.inv(values.values), values.values))
    old["log_prior"][name] = values.copy(data=density + jacobian)
    set_settings(old, priors=settings_of(old)["priors"] | {name: written})
    assert load_fit(old)["log_prior"][name].values == pytest.approx(density, abs=1e-3)
    assert old.attrs["lexpect_format"] == 1
    assert old["log_prior"][name].values == pytest.approx(density + jacobian)


@pytest.mark.parametrize("name", ["text", "behaviour", "baseline"])
def test_a_migrated_fit_is_saved_and_opened_unchanged(name, tmp_path):
    fit = load_fit(FOLDER / f"{name}.nc")
    save_fit(fit, tmp_path / "again.nc")
    again = load_fit(tmp_path / "again.nc")
    assert again.attrs["lexpect_format"] == FORMAT
    xr.testing.assert_equal(again, fit)


def test_only_the_name_of_the_datas_file_is_kept():
    old = xr.open_datatree(FOLDER / "text.nc").load()
    set_settings(old, source=r"/home/someone/one.txt, C:\lab\two.txt", space="/home/me/my.space")
    assert settings_of(load_fit(old))["source"] == "one.txt, two.txt"
    assert settings_of(load_fit(old))["space"] == "my.space"
