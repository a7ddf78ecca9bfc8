"""The arithmetic of the model of behaviour, on NumPy's arrays or JAX's."""

from typing import Any

import numpy as np

from ..data.design import Design, Scale


def standardised_gain(gain: Any, trials_in_cell: Any) -> tuple[Any, Any]:
    """The gain with mean 0 and SD 1 over trials, and its SD in bits. Cells are axis -2."""
    share = (trials_in_cell / trials_in_cell.sum())[:, None]
    centred = gain - (share * gain).sum(axis=-2, keepdims=True)
    sd = (share * centred**2).sum(axis=-2, keepdims=True) ** 0.5
    return centred / sd, sd[..., 0, :]


def linear_predictor(design: Design, gain: Any, values: dict[str, Any]) -> Any:
    """The mean of each trial's standardised f(response). Draws may lead every array of values."""
    fixed = design.covariates.shape[1]
    beta = values["beta"]
    mean = values["intercept"][..., None] + beta[..., :fixed] @ design.covariates.T
    if len(design.gain_of_column):
        columns = gain[..., design.gain_of_column] * design.moderators
        mean = mean + (columns @ beta[..., fixed:, None])[..., design.cells, 0]
    items = None if design.items is None else design.items[design.cells]
    for unit, index in (("item", items), ("subject", design.subjects)):
        if f"{unit}_intercept" in values:
            mean = mean + values[f"{unit}_intercept"][..., index]
        if f"{unit}_slope" in values:
            mean = mean + values[f"{unit}_slope"][..., index] * gain[..., design.cells, 0]
    return mean


def linked(response: Any, family: str, scale: Scale, shift_share: Any, xp: Any = np) -> Any:
    """The standardised f(response), and the log of its derivative."""
    if family == "normal":
        return (response - scale.centre) / scale.sd, -xp.log(scale.sd) * xp.ones_like(response)
    logs = xp.log(response - shift_share * scale.smallest)
    return (logs - scale.centre) / scale.sd, -xp.log(scale.sd) - logs


def unlinked(standardised: Any, family: str, scale: Scale, shift_share: Any) -> Any:
    value = scale.centre + scale.sd * standardised
    return value if family == "normal" else np.exp(value) + shift_share * scale.smallest
