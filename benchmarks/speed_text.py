"""Fits of text, and effective samples a second beside the textbook NumPyro model."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import lexpect

from .timing import Row, time_command, time_python

SAME_TEXT = {"documents": 20, "words": 4000, "preset": "paper", "likelihood": "counts"}
_QUANTITIES = ("prior_weight", "sample_size", "update_weight")
_TEXTBOOK_DRAWS = 100


def textbook(fit: Path, output: Path) -> Callable[[], None]:
    """NumPyro's NUTS on the exact model.

    Its warm-up would take most of the time, so it is let off: it gets its starting point and
    its mass matrix from our fit, free, and its imports too.
    """
    import jax
    import xarray as xr
    from numpyro.infer import MCMC, NUTS
    from scipy.special import logit

    posterior = xr.open_dataset(fit, group="posterior").stack(sample=("chain", "draw"))
    draws = {name: values.values.T.astype(float) for name, values in posterior.items()}
    pairs = [np.log(draws["document_prior_weight"]), logit(draws["document_update_weight"])]
    unconstrained = {  # in the order of their names, as NumPyro flattens them
        "correlation": logit((draws["correlation"] + 1) / 2),
        "document": np.stack(pairs, axis=-1),
        "prior_weight": np.log(draws["prior_weight"]),
        "prior_weight_sd": np.log(draws["prior_weight_sd"]),
        "update_weight": logit(draws["update_weight"]),
        "update_weight_sd": np.log(draws["update_weight_sd"]),
    }
    variances = np.concatenate([values.var(axis=0).ravel() for values in unconstrained.values()])
    start = {name: values[0] for name, values in unconstrained.items()}

    def work() -> None:
        with jax.enable_x64(True):
            model = lexpect.numpyro_model(**SAME_TEXT)
            kernel = NUTS(model, step_size=0.45, inverse_mass_matrix=variances)
            sampler = MCMC(kernel, num_warmup=0, num_samples=_TEXTBOOK_DRAWS, progress_bar=False)
            sampler.run(
                jax.random.key(0), init_params=start, extra_fields=("num_steps", "accept_prob")
            )
            np.savez(
                output, **sampler.get_samples(group_by_chain=True), **sampler.get_extra_fields()
            )

    return work


def _effective_samples(draws: object) -> float:
    """The least bulk ESS among the three population quantities."""
    from arviz_stats.base import array_stats

    return min(float(array_stats.ess(np.asarray(draws[name]))) for name in _QUANTITIES)


def against_textbook(scratch: Path) -> Row:
    import xarray as xr

    fit, plain = scratch / "small.nc", scratch / "textbook.npz"
    options = [part for name, value in SAME_TEXT.items() for part in (f"--{name}", value)]
    ours, theirs = time_command("fit", *options, "-o", fit), time_python(textbook, fit, plain)
    unit = "effective samples"
    peer = Row("textbook NumPyro, no warm-up", theirs, _effective_samples(np.load(plain)), unit)
    amount = _effective_samples(xr.open_dataset(fit, group="posterior"))
    return Row("`fit --likelihood counts`, 4,000 words", ours, amount, unit, peer)


def rows(corpus: Path, scratch: Path) -> Iterator[Row]:
    text, page = scratch / "text.nc", scratch / "report.html"
    yield Row("`fit --report`, the bundled text", time_command("fit", "-o", text, "--report", page))
    yield Row("`report`", time_command("report", text, "-o", page))
    yield against_textbook(scratch)
