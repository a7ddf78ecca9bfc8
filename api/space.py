"""Semantic spaces: building them, looking into them, and learning new words in them."""

from ._space_building import build, export, info
from ._space_queries import associates, learn, neighbours, similarity
from .data.spaces.space import Space
from .data.spaces.space import load_space as load

__all__ = [
    "Space",
    "associates",
    "build",
    "export",
    "info",
    "learn",
    "load",
    "neighbours",
    "similarity",
]
