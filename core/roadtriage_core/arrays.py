"""Short names for array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV and FAISS return loosely typed arrays, so the aliases document intent more than they enforce it.
Pixels = NDArray[Any]
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[np.bool_]
