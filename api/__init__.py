"""Bayesian models of what readers expect, word by word."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .data.errors import LexpectError as LexpectError
    from .data.errors import LexpectNotice as LexpectNotice

# Names load on first use, since every import of a lexpect module runs this file.
_HOMES = {
    "LexpectError": ".data.errors",
    "LexpectNotice": ".data.errors",
    "Reader": ".parsing",
    "calibrate": ".fitting",
    "numpyro_model": ".fitting",
    "priors": ".fitting",
    "Ambiguity": ".models.networks.ambiguities",
    "Reading": ".models.networks.ambiguities",
    "NoisyAndCPD": ".models.networks.noisy_and",
    "observe": ".models.networks.editing",
    "compare": ".reporting",
    "design": ".designing",
    "fit": ".fitting",
    "ice": ".expectation",
    "network": ".parsing",
    "parse": ".parsing",
    "predict": ".predicting",
    "replicate": ".replication",
    "report": ".reporting",
}
_MODULES = ("datasets", "lexicon", "space")
__all__ = sorted([*_HOMES, *_MODULES])


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
