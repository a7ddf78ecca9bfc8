"""Factors as R has them: the order of their levels, and their contrasts."""

import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats

CONTRASTS = ("treatment", "SAS", "sum", "helmert", "diff", "sdif", "poly")
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


class Contrast(NamedTuple):
    kind: str = "treatment"
    base: str | None = None


class Factor(NamedTuple):
    values: pd.Categorical
    """Its levels are text."""
    contrast: Contrast = Contrast()

    @property
    def levels(self) -> list[str]:
        return list(self.values.categories)


def level_of(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _collation(label: str) -> tuple[Any, ...]:
    """Letters first, then accents, then lower case before upper, as in R's usual locales."""
    split = unicodedata.normalize("NFD", label.casefold())
    letters = [(_PUNCTUATION.find(c) % 99, c) for c in split if not unicodedata.combining(c)]
    return letters, split, label.swapcase()


def factor_of(values: Any) -> Factor:
    """Numbers in order of size, text in R's order, and a pandas category in its own."""
    if isinstance(values, Factor):
        return values
    found = pd.Categorical(values)
    is_text = not pd.api.types.is_numeric_dtype(found.categories)
    found = found.rename_categories([level_of(level) for level in found.categories.tolist()])
    if is_text and not isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        found = found.reorder_categories(sorted(found.categories, key=_collation))
    return Factor(found)


def orthogonal_polynomials(x: Floats, degree: int) -> Floats:
    """The coefficients, by rising power, of polynomials that are orthonormal over `x`."""
    triangle = np.linalg.qr(np.vander(x, degree + 1, increasing=True), mode="r")
    return (np.linalg.inv(triangle) * np.sign(np.diag(triangle)))[:, 1:]


def coding(levels: list[str], contrast: Contrast | None) -> tuple[list[str], Floats]:
    """The labels of the columns, and (levels, columns). With no contrast, a column a level."""
    count = len(levels)
    row, column = np.indices((count, count - 1))
    match contrast:
        case None:
            return levels, np.eye(count)
        case Contrast("sum"):
            return [f"S.{level}" for level in levels[:-1]], 1.0 * (row == column) - (
                row == count - 1
            )
        case Contrast("helmert"):
            matrix = (column + 1.0) * (row == column + 1) - (row <= column)
            return [f"H.{level}" for level in levels[1:]], matrix
        case Contrast("diff" | "sdif"):
            return [f"D.{level}" for level in levels[1:]], (column + 1) / count - (row <= column)
        case Contrast("poly"):
            x = np.linspace(-1, 1, count)
            labels = [".L", ".Q", ".C", *(f"^{k}" for k in range(4, count))][: count - 1]
            return labels, np.vander(x, increasing=True) @ orthogonal_polynomials(x, count - 1)
    base = contrast.base or levels[-1 if contrast.kind == "SAS" else 0]
    if base not in levels:
        raise ValueError(f"'{base}' is not among the levels {', '.join(levels[:12])}")
    others = [place for place, level in enumerate(levels) if level != base]
    return [f"T.{levels[place]}" for place in others], np.eye(count)[:, others]
