"""The type of a kernel's arrays. It stands alone, so that naming it does not load the codecs."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
