"""What a model says of each of its parameters before it sees data."""

from typing import NamedTuple


class Default(NamedTuple):
    prior: str
    values: str
    """'real', 'positive', 'unit' (between 0 and 1) or 'correlations'."""
    meaning: str


UPDATE_WEIGHT = Default("LogitNormal(-2, 1.5)", "unit", "the share of m that each word replaces")
