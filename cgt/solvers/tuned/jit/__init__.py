"""What the compiled sweeps share. Its submodules import Numba, so import them late.

They keep to Numba's documented interface, so that a new release of it does not break them.
"""

from typing import Any, Protocol


class Buffer(Protocol):
    """Integers, in a function that runs both compiled and in Python.

    Compiled, it is given an array. In Python it is given a memoryview, which is quicker to index.
    """

    @property
    def shape(self) -> Any: ...  # a tuple, though the stubs of memoryview also allow None
    def __len__(self) -> int: ...
    def __getitem__(self, index: int | tuple[int, int], /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...
