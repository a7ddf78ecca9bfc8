"""What all plots share: the style, labels that stay text, and saving."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from ..data.errors import LexpectError
from ..data.files.atomic import PathLike, atomic_path

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""
PLOT_FORMATS = (".png", ".pdf", ".svg")
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
}
_DRAWING = threading.RLock()  # matplotlib's settings are the whole process's


@contextmanager
def plot_style() -> Iterator[None]:
    """Draw inside this. A dollar sign in a stimulus is then text, not mathematics."""
    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="arviz_")
        yield


def plot_format(path: PathLike) -> str:
    kind = Path(path).suffix.lower()
    if kind not in PLOT_FORMATS:
        raise LexpectError(f"Cannot tell the format of {path}; use {', '.join(PLOT_FORMATS)}.")
    return kind[1:]


def save_figure(figure: Figure, path: PathLike) -> None:
    kind = plot_format(path)
    with plot_style(), atomic_path(path) as temporary:
        figure.savefig(temporary, format=kind, dpi=150)


def png_bytes(figure: Figure, dpi: int = 110) -> bytes:
    image = io.BytesIO()
    with plot_style():
        figure.savefig(image, format="png", dpi=dpi)
    return image.getvalue()
