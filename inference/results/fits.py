"""A fit as a DataTree and as a netCDF file. Nothing here needs JAX."""

import json
import os
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
import xarray as xr
from arviz_base import dict_to_dataset
from numpy.typing import NDArray

from ...data import limits
from ...data.errors import LexpectError
from ...data.files.atomic import PathLike, atomic_path
from .migration import from_format_1

FitSource = xr.DataTree | PathLike
FORMAT = 2
_PACKAGES = ("lexpect", "numpyro", "jax", "arviz-stats", "numpy")
_GROUPS = {"posterior", "sample_stats", "prior", "log_prior", "observed_data", "checks"}


def make_group(
    group: str,
    variables: Mapping[str, Any],
    dims: Mapping[str, tuple[str, ...]],
    coords: Mapping[str, Any],
) -> xr.Dataset:
    """`dims` names each variable's axes after chain and draw, which the data's groups lack."""
    dataset: xr.Dataset = dict_to_dataset(
        variables,
        dims={name: list(axes) for name, axes in dims.items()},
        coords={dim: np.asarray(labels) for dim, labels in coords.items()},
        sample_dims=[] if group.endswith("_data") or group == "checks" else ["chain", "draw"],
        check_conventions=False,
    )
    return dataset.drop_attrs()


def make_fit(
    groups: Mapping[str, Mapping[str, Any]],
    dims: Mapping[str, tuple[str, ...]],
    coords: Mapping[str, Any],
    settings: dict[str, Any],
) -> xr.DataTree:
    fit = xr.DataTree.from_dict({g: make_group(g, groups[g], dims, coords) for g in groups})
    versions = {package: version(package) for package in _PACKAGES}
    fit.attrs = {"lexpect_format": FORMAT, "lexpect_settings": "{}"}
    set_settings(fit, **settings, versions=versions)
    return fit


def settings_of(fit: xr.DataTree) -> dict[str, Any]:
    return dict(json.loads(fit.attrs["lexpect_settings"]))


def set_settings(fit: xr.DataTree, /, **settings: Any) -> None:
    fit.attrs["lexpect_settings"] = json.dumps(settings_of(fit) | settings)


def pooled(variable: Any) -> NDArray[Any]:
    """The draws of all chains along one axis."""
    return np.asarray(variable).reshape(-1, *variable.shape[2:])


def save_fit(fit: xr.DataTree, path: PathLike) -> None:
    """Arrays of numbers get a checksum, so that damage is noticed."""
    encoding = {
        node.path: {
            name: {"fletcher32": True}
            for name, values in node.data_vars.items()
            if values.size > 1 and values.dtype.kind in "bif"
        }
        for node in fit.children.values()
    }
    content = fit.to_netcdf(engine="h5netcdf", encoding=encoding)
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)


def load_fit(source: FitSource) -> xr.DataTree:
    if isinstance(source, xr.DataTree):
        return _checked(source, "This DataTree")
    if not isinstance(source, str | os.PathLike):
        raise LexpectError(f"Expected a fit or its file's name, not {type(source).__name__}.")
    try:
        with open(source, "rb") as file, xr.open_datatree(file, engine="h5netcdf") as fit:
            return _checked(fit, source).load()
    except LexpectError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise LexpectError(f"Cannot read {source}: {error.strerror}.") from error
    except (OSError, ValueError, LookupError, RuntimeError, TypeError, AttributeError) as error:
        raise LexpectError(f"{source} is damaged, or is not a lexpect fit.") from error


def _checked(fit: xr.DataTree, name: object) -> xr.DataTree:
    if fit.attrs.get("lexpect_format", 0) > FORMAT:
        raise LexpectError(f"{name} was saved by a newer lexpect; upgrade to open it.")
    if not ("lexpect_settings" in fit.attrs and fit.children.keys() >= _GROUPS):
        raise LexpectError(f"{name} is damaged, or is not a lexpect fit.")
    if fit.nbytes > limits.ARCHIVE_BYTES:
        raise LexpectError(f"{name} is over the limit of {limits.ARCHIVE_BYTES:,} bytes.")
    settings_of(fit)
    if fit.attrs["lexpect_format"] == 1:
        fit = from_format_1(fit.load())
        fit.attrs["lexpect_format"] = FORMAT
    return fit


def read_update_weights(source: FitSource) -> tuple[NDArray[np.float64], dict[str, Any]]:
    """The draws of `update_weight`, and the fit's settings, with any `caveat` on the draws."""
    fit = load_fit(source)
    settings = settings_of(fit)
    if "update_weight" in fit["posterior"]:
        return pooled(fit["posterior"]["update_weight"]), settings
    if "update_weight" in settings.get("fixed", {}):
        return np.array([settings["fixed"]["update_weight"]]), settings
    raise LexpectError("That fit has no context gain, and so no update_weight.")
