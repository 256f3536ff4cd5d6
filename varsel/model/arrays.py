"""Names for the kinds of array that pass between layers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Bits: TypeAlias = NDArray[np.uint64]

Subsets: TypeAlias = NDArray[np.int32]
"""One subset a row: variable numbers in rising order, then -1 to fill the row."""

Genomes: TypeAlias = NDArray[Any]
"""One genome a row, in whatever form its encoding likes."""
