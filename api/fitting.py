"""Fitting models to text or to behaviour.

The command line reads its options from the signature of `fit`, so this file imports little.
"""

from collections.abc import Mapping
from importlib.util import find_spec
from inspect import signature
from threading import RLock
from typing import TYPE_CHECKING, Annotated, Any

from .data.errors import LexpectError
from .data.limits import check_range

if TYPE_CHECKING:
    import pandas as pd
    from xarray import DataTree

    from ._fit_inputs import Inputs
    from ._text_inputs import Texts
    from .analysis.fits.findings import Findings
    from .data.files.atomic import PathLike
    from .data.files.tables import Columns, TableSource
    from .data.spaces.space import SpaceSource
    from .inference.mcmc.sampler import BoundModel
    from .inference.results.fits import FitSource
    from .models.priors import Priors

_ONE_AT_A_TIME = RLock()
"""NumPyro keeps one stack of handlers for all threads. One fit uses every core in any case."""
_TRIAL_OPTIONS = (
    *("response", "unit", "family", "formula", "item", "subject", "spillover", "following"),
    *("ice", "gain", "slopes", "group", "columns", "allow_gaps", "norms", "lexicon", "grammar"),
    "inhibitions",
)


def fit(
    data: Annotated["TableSource | None", "A table with one row a trial."] = None,
    *,
    text: "Texts" = None,
    output: "PathLike | None" = None,
    report: Annotated["PathLike | None", "Also write the report, as .html or .json."] = None,
    response: Annotated[str | None, "Trials: the column to be explained."] = None,
    unit: Annotated[str | None, "Its unit, such as ms, for the report."] = None,
    family: Annotated[
        str | None,
        "lognormal, shifted-lognormal, lognormal-mixture, normal, student-t or "
        "bernoulli. [default: as the values suggest]",
    ] = None,
    formula: Annotated[
        str | None,
        "As in lme4, such as 'x + (1 + x | subject)'. The ICE terms are added. "
        "[default: log_frequency + length + is_content]",
    ] = None,
    item: Annotated[str | None, "The column that names items."] = None,
    subject: Annotated[str | None, "The column that names subjects."] = None,
    spillover: Annotated[int, "Add terms for this many words before each row's."] = 0,
    following: Annotated[int, "The same for words after it, for a region's sum."] = 0,
    ice: Annotated[bool, "--no-ice fits exactly the formula."] = True,
    gain: Annotated[bool, "--no-gain fits the baseline without context."] = True,
    slopes: Annotated[bool, "Give subjects and items their own slopes."] = True,
    group: str | None = None,
    columns: "Columns" = None,
    allow_gaps: Annotated[bool, "Read a text although rows of its words are missing."] = False,
    norms: Annotated["TableSource | None", "For the term reanalysis: as in parse."] = None,
    lexicon: Annotated["PathLike | None", "For the term reanalysis: as in parse."] = None,
    grammar: Annotated["PathLike | None", "For the term reanalysis: as in parse."] = None,
    inhibitions: Annotated[
        bool, "For the term reanalysis: also fit the lexical and thematic inhibitions."
    ] = False,
    log_likelihood: Annotated[bool, "Store it for each trial and draw, for ArviZ."] = False,
    likelihood: Annotated[
        str | None, "Text: 'words' (which comes next; the default) or 'counts'."
    ] = None,
    by_group: Annotated[bool, "Text: also estimate each genre, file or folder."] = False,
    documents: Annotated[int, "Text: the most documents to use."] = 200,
    words: Annotated[int, "Text: the most content words to use, in all."] = 40_000,
    alternatives: Annotated[
        int | None, "Text: words sampled as rivals of each new word. [default: 32]"
    ] = None,
    counts: Annotated[
        int | None, "Text: the most context counts a word; implies --likelihood counts."
    ] = None,
    space: Annotated["SpaceSource", "A space of your own."] = None,
    preset: str = "default",
    dimensions: Annotated[int | None, "How many of its context words to use."] = None,
    priors: "Priors" = None,
    chains: Annotated[int, "They run side by side, one to a core."] = 4,
    warmup: Annotated[int, "Draws that tune each chain."] = 500,
    draws: Annotated[int, "Draws kept from each chain."] = 1000,
    target_accept: Annotated[float | None, "[default: 0.8, and higher if a draw diverges]"] = None,
    seed: int = 0,
) -> "DataTree":
    """Fit a mixed model to `data`, a table with one row a trial, or else ICE to text.

    With `data`, the posterior has `update_weight` and an `effect` for each term. Otherwise it
    has `prior_weight`, `sample_size` and `update_weight`, from the files in `text` or from the
    space's held-out documents. docs/fitting.md explains every argument.
    """
    return fit_findings(dict(locals())).fit


_FIT = signature(fit)


def fit_findings(options: dict[str, Any]) -> "Findings":
    """`fit`, with the verdict that the command line prints."""
    from ._output import check_outputs, shown_progress
    from .reporting import check_fit_outputs, deliver_fit

    output, page = options["output"], options["report"]
    read = [options[name] for name in ("data", "text", "space", "norms", "lexicon", "grammar")]
    check_outputs(read, others=[output, page])
    check_fit_outputs(output, page)
    _check_jax()
    from .inference.mcmc.sampler import Sampling

    sampling = Sampling(**{name: options[name] for name in Sampling.__dataclass_fields__})
    with _ONE_AT_A_TIME:
        inputs = _read_inputs(options)
        with shown_progress() as progress:
            fitted = inputs.fit(sampling, progress)
        return deliver_fit(fitted, output, page)


def _check_jax() -> None:
    if not (find_spec("jax") and find_spec("numpyro")):
        raise LexpectError(
            "Fitting needs JAX and NumPyro, which are not installed. On an Intel Mac, where pip "
            "has no JAX, get them with: conda install -c conda-forge jax numpyro"
        )


def _read_inputs(options: Mapping[str, Any]) -> "Inputs":
    if options["data"] is not None:
        if any(options[name] for name in ("text", "by_group", "likelihood", "alternatives")):
            raise LexpectError(
                "--text, --by-group, --likelihood and --alternatives are for fits of text; "
                "leave out --data."
            )
        from ._trial_inputs import trial_inputs

        return trial_inputs(options)
    defaults = {name: entry.default for name, entry in _FIT.parameters.items()}
    if any(options[name] is not defaults[name] and options[name] != {} for name in _TRIAL_OPTIONS):
        hint = " To fit text by group, give --by-group." if options["group"] else ""
        raise LexpectError(f"Those options describe a table of trials: give it as --data.{hint}")
    from ._text_inputs import text_inputs

    return text_inputs(options)


def priors(*, output: "PathLike | None" = None) -> "pd.DataFrame":
    """The default prior of each parameter, which `fit(priors={name: text})` replaces."""
    import pandas as pd

    from ._output import check_outputs, deliver

    check_outputs([], [output])
    _check_jax()
    from .models.behaviour_model import default_priors
    from .models.count_model import COUNT_PRIORS
    from .models.text_model import TEXT_PRIORS

    models = {"text": TEXT_PRIORS, "counts": COUNT_PRIORS, "behaviour": default_priors()}
    rows = [
        {"model": model, "parameter": name, "prior": default.prior, "meaning": default.meaning}
        for model, defaults in models.items()
        for name, default in defaults.items()
    ]
    return deliver(pd.DataFrame(rows), output)


def calibrate(
    model: str,
    *,
    output: "PathLike | None" = None,
    plot: "PathLike | None" = None,
    simulations: int = 500,
    priors: "Priors" = None,
    seed: int = 0,
) -> "pd.DataFrame":
    """Simulation-based calibration of 'text', 'counts', 'behaviour', 'reanalysis' or a family."""
    from ._output import check_outputs, deliver, shown_progress

    check_outputs([], [output], [plot])
    check_range("seed", seed, 0)
    _check_jax()
    from .inference.behaviour import calibration as behaviour
    from .inference.behaviour import reanalysis_calibration as reanalysis
    from .inference.mcmc.calibration import DRAWS, calibration_ranks, uniformity
    from .inference.text import calibration as text

    studies = text.STUDIES | behaviour.STUDIES | reanalysis.STUDIES
    if model not in studies:
        raise LexpectError(f"There is no model {model!r}; use {', '.join(studies)}.")
    with _ONE_AT_A_TIME, shown_progress() as progress:
        ranks = calibration_ranks(studies[model], simulations, priors, seed, progress)
    if plot is not None:
        from .analysis.figures import plot_style, save_figure
        from .analysis.fits.plots import calibration_plot

        with plot_style():
            save_figure(calibration_plot(ranks, DRAWS), plot)
    return deliver(uniformity(ranks, seed), output)


def numpyro_model(
    data: "TableSource | None" = None, *, fit: "FitSource | None" = None, **options: Any
) -> "BoundModel":
    """The NumPyro model that `lexpect.fit` would sample, given the same arguments.

    `model()` conditions on the observations, and `model(observed=False)` simulates them.
    With `fit`, it is that fit's model on the rows of `data`, coded and scaled as in the fit,
    so that the fit's draws mean the same in it.
    """
    _check_jax()
    arguments = _FIT.bind(data, **options)
    arguments.apply_defaults()
    with _ONE_AT_A_TIME:
        if fit is None:
            return _read_inputs(arguments.arguments).exact_model()
        from ._trial_inputs import model_as_fitted

        return model_as_fitted(fit, arguments.arguments)
