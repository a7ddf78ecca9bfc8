"""Draws of the parameters of reanalysis, bundled or from a user's fit. Nothing here needs JAX."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ...data.arrays import Floats
from ...data.errors import LexpectError, notice
from ...data.files.archive import BUNDLED, open_archive, save_archive
from ...data.files.atomic import PathLike
from ...models.networks.reanalysis import INHIBITIONS

if TYPE_CHECKING:
    from ..results.fits import FitSource

DEFAULT_PATH = BUNDLED / "reanalysis.posterior"
DRAWS = 400
_KIND, _FORMAT = "posterior of reanalysis", 1
_PARAMETERS = ("threshold", "threshold_spread", "cost", *INHIBITIONS.values())


class Posterior(dict[str, Floats]):
    """Draws of `threshold`, `threshold_spread` and `cost`. There may also be both inhibitions, and
    an ambiguity's own cost, such as `cost[NP/S]`."""


def cost_name(ambiguity_label: str) -> str:
    return f"cost[{ambiguity_label}]"


def cost_of(posterior: Posterior, ambiguity_label: str) -> Floats:
    return posterior.get(cost_name(ambiguity_label), posterior["cost"])


def thinned(draws: Mapping[str, Any]) -> Posterior:
    """At most DRAWS of each parameter, evenly spaced. One that was fixed is repeated."""
    arrays = np.broadcast_arrays(*(np.ravel(values).astype(float) for values in draws.values()))
    kept = np.unique(np.linspace(0, len(arrays[0]) - 1, DRAWS).astype(int))
    return Posterior(zip(draws, np.array(arrays)[:, kept], strict=True))


def save_posterior(path: PathLike, posterior: Posterior) -> None:
    draws = np.array(list(posterior.values()), np.float32)
    save_archive(path, _KIND, _FORMAT, {"parameters": list(posterior)}, {"draws": draws})


@cache
def _bundled() -> Posterior:
    with open_archive(DEFAULT_PATH, _KIND, _FORMAT) as (header, arrays):
        return Posterior(zip(header["parameters"], arrays["draws"].astype(float), strict=True))


def load_posterior(source: "FitSource | dict[str, Any] | None") -> Posterior:
    """The bundled one, that of a fit with the term `reanalysis`, or the user's own values."""
    if source is None:
        return _bundled()
    if isinstance(source, Posterior):
        return source
    if isinstance(source, dict):
        return _checked(source)
    from ..results.fits import load_fit, settings_of  # xarray is slow to import

    fit = load_fit(source)
    settings, draws = settings_of(fit), fit["posterior"]
    if "cost" not in draws:
        raise LexpectError("That fit has no term 'reanalysis'. Put it in the fit's formula.")
    if settings["family"] == "bernoulli" or (settings["unit"] or "ms") != "ms":
        notice(
            f"reanalysis_ms is in the units of that fit's {settings['response']}, and not in ms."
        )
    if not settings["converged"]:
        notice("That fit has not converged, so p_reanalysis and reanalysis_ms cannot be trusted.")
    for option, file in settings["parser_files"].items():
        notice(f"That fit was made with --{option} ({file}), and its threshold suits the same.")
    values = settings["fixed"] | {name: values.values for name, values in draws.data_vars.items()}
    return _checked({name: values[name] for name in _PARAMETERS if name in values})


def _checked(given: Mapping[str, Any]) -> Posterior:
    needed, inhibitions = _PARAMETERS[:3], list(INHIBITIONS.values())
    names = {name for name in given if not str(name).startswith("cost[")}
    if not set(needed) <= names <= set(_PARAMETERS):
        raise LexpectError(
            f"Give {', '.join(needed)}, and optionally {' and '.join(inhibitions)}; "
            f"not {', '.join(map(str, given)) or 'nothing'}."
        )
    unnamed = dict.fromkeys(inhibitions, 0.0) if names.intersection(inhibitions) else {}
    try:
        posterior = thinned(unnamed | dict(given))
    except ValueError, TypeError, IndexError:
        raise LexpectError("Each parameter of reanalysis is a number, or as many draws.") from None
    for name, values in posterior.items():
        low, high = (0, 1) if name in inhibitions else (-np.inf, np.inf)
        if not (np.isfinite(values) & (low <= values) & (values <= high)).all():
            raise LexpectError(f"{name} must be {'from 0 to 1' if high == 1 else 'finite'}.")
        if name.startswith("threshold") and values.min() <= 0:
            raise LexpectError(f"{name} must be above 0.")
    return posterior
