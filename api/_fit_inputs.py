"""What the arguments of `fit` become, for text and for trials alike."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .data.errors import LexpectError
from .data.spaces.space import Space, SpaceSource, load_space
from .models.ice import IceModel, ice_model

if TYPE_CHECKING:
    from xarray import DataTree

    from .inference.mcmc.sampler import BoundModel
    from .inference.results.fits import FitSource


class Inputs(NamedTuple):
    fit: Callable[..., "DataTree"]
    """Takes the sampler's settings and a progress callback."""
    exact_model: Callable[[], "BoundModel"]


def ice_of(options: Mapping[str, Any]) -> tuple[IceModel, dict[str, Any]]:
    """The ICE model that the options name, and the settings that a fit keeps of it."""
    model = ice_model(options["space"], options["preset"], dimensions=options["dimensions"])
    space = options["space"]
    settings = {
        "space": Path(space).name
        if isinstance(space, str | os.PathLike)
        else space and repr(space),
        "preset": str(options["preset"]),
        "dimensions": model.settings.dimensions,
    }
    return model, settings | _marks(model.space)


def _marks(space: Space) -> dict[str, Any]:
    size = int(space.vocabulary.corpus_size)
    return {"window": space.window, "corpus_size": size, "space_digest": space.digest()}


def is_space_of(settings: Mapping[str, Any], space: Space) -> bool:
    """Whether a fit with these settings could have been made with this space."""
    return all(settings.get(name) in (None, mark) for name, mark in _marks(space).items())


def space_of(fit: "FitSource", settings: Mapping[str, Any], given: SpaceSource) -> Space | None:
    """A fit's space: the one given, or the file of its name beside the fit or in this folder."""
    name = settings["space"]
    if given is not None:
        if not is_space_of(settings, space := load_space(given)):
            own = name or "the bundled one"
            raise LexpectError(f"That is not the space that the fit was made with ({own}).")
        return space
    if name is None:
        return None
    folders = [Path(fit).parent] if isinstance(fit, str | os.PathLike) else []
    for path in filter(os.path.isfile, (folder / name for folder in [*folders, Path()])):
        if is_space_of(settings, space := load_space(path)):
            return space
    raise LexpectError(
        f"That fit was made with the space {name}, which is neither beside it nor in this "
        "folder. Give it with --space."
    )
