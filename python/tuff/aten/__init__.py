"""Lowers ATen's ops. Those that the table lacks are decomposed first, or left to PyTorch."""

from . import indexing, pointwise, products, reductions, scatters, sorting, views, windows
from .table import LOWERINGS, SCALARS

__all__ = [
    "LOWERINGS",
    "SCALARS",
    "indexing",
    "pointwise",
    "products",
    "reductions",
    "scatters",
    "sorting",
    "views",
    "windows",
]
