"""The types of a kernel's arrays. They stand alone, so that naming them does not load codecs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Numbers: TypeAlias = Any  # an array of any dtype; or a memoryview, which Python reads faster
