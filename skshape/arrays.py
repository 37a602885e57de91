"""Names for the array types in signatures."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray: TypeAlias = NDArray[np.floating[Any]]
IntArray: TypeAlias = NDArray[np.integer[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]
Curves: TypeAlias = Iterable[ArrayLike]
"""A list, object array, Series or 3-D array of curves, each (n_vertices, 2 or 3)."""
Seed: TypeAlias = int | np.random.RandomState | None
