"""Run a tablebase's kernels, which know nothing of the rules, compiled or in Python.

They see an *arrangement* as one row of an array: a mask of cells for each symbol, in whole words.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias, get_type_hints

import numpy as np
from numpy.typing import NDArray

from cgt.compiler.library.protocols import IntArray
from cgt.protocol.boards.equipment import Equipment
from cgt.runtime.limits import Limits

if TYPE_CHECKING:
    from cgt.compiler.program import Program

Masks: TypeAlias = NDArray[np.uint64]  # a row for each arrangement
Kernel: TypeAlias = Callable[..., int]
Arguments: TypeAlias = tuple[NDArray[Any] | int, ...]

# A kernel's `IntArray` has 64 bits an entry. These have fewer.
Array8: TypeAlias = Annotated[IntArray, "b"]
Array16: TypeAlias = Annotated[IntArray, "h"]
Array32: TypeAlias = Annotated[IntArray, "u"]

WORD_BITS = 64
WORD = (1 << WORD_BITS) - 1

_KERNELS: list[Kernel] = []


@dataclass(frozen=True)
class Shape:
    """The layout of a row. A kernel is compiled for one, and takes it as its first argument."""

    symbols: int
    words: int  # of each mask: a power of two, as in compiled rules

    @classmethod
    def of(cls, equipment: Equipment) -> Self:
        words = -(-equipment.size // WORD_BITS)
        return cls(len(equipment.symbols), 1 << (words - 1).bit_length())

    def load(self, masks: IntArray, at: int) -> int:
        """Read the mask that has some index, counted through all the rows."""
        if self.words == 1:
            return masks[at]
        mask = 0
        for word in range(self.words):
            mask |= (masks[at * self.words + word] & WORD) << (WORD_BITS * word)
        return mask

    def store(self, masks: IntArray, at: int, mask: int) -> None:
        if self.words == 1:
            masks[at] = mask
        else:
            for word in range(self.words):
                masks[at * self.words + word] = (mask >> (WORD_BITS * word)) & WORD

    def rows(self, count: int) -> Masks:
        """Allocate room for some arrangements."""
        return np.empty((count, self.symbols * self.words), np.uint64)

    def to_words(self, masks: list[int] | tuple[int, ...]) -> Masks:
        content = b"".join([mask.to_bytes(8 * self.words, "little") for mask in masks])
        return np.frombuffer(content, np.uint64)

    def to_masks(self, row: Masks) -> tuple[int, ...]:
        content, size = row.tobytes(), 8 * self.words
        starts = range(0, len(content), size)
        return tuple([int.from_bytes(content[at : at + size], "little") for at in starts])


def letters_of(annotated: Callable[..., object]) -> str:
    """Return the letters that an `Entry` has for the parameters of a kernel, or for some fields."""
    hints = get_type_hints(annotated, include_extras=True)
    given = [hint for name, hint in hints.items() if name != "return" and hint is not Shape]
    return "".join({int: "i", IntArray: "a"}.get(hint) or hint.__metadata__[0] for hint in given)


def kernel(function: Kernel) -> Kernel:
    """Register a kernel, to be compiled with all the others."""
    _KERNELS.append(function)
    return function


class Kernels:
    """Runs the kernels for one shape: in Python, until `compile` makes one program of them all."""

    def __init__(self, shape: Shape, limits: Limits, may_compile: bool) -> None:
        self.shape, self.limits, self._may_compile = shape, limits, may_compile
        self._program: Program | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_program": None}

    @property
    def are_compiled(self) -> bool:
        return self._program is not None

    def compile(self) -> None:
        """Compile them, if that is allowed and possible."""
        if self._may_compile and self._program is None:
            with self.limits.compiling():
                self._program = self.limits.wait_for(lambda: _program_for(self.shape))
            self._may_compile = self.are_compiled

    def run(self, function: Kernel, *arguments: NDArray[Any] | int) -> int:
        if self._program is None:
            return function(self.shape, *map(_for_python, arguments))
        return self._program.call_kernel(function.__name__, *arguments)


def _for_python(argument: NDArray[Any] | int) -> object:
    """Return a flat view of an array, which Python reads faster, and as its own ints."""
    return argument.reshape(-1).data if isinstance(argument, np.ndarray) else argument


@functools.cache
def _program_for(shape: Shape) -> "Program | None":
    from cgt.compiler.front.state import Widths
    from cgt.compiler.front.translate import Entry
    from cgt.compiler.program import Program
    from cgt.compiler.source import NotCompiled

    entries = [Entry(function, (shape,), letters_of(function)) for function in _KERNELS]
    try:
        return Program(entries, Widths(WORD_BITS * shape.words), wraps=True, is_thorough=True)
    except NotCompiled:  # then the rules do not compile either, and a note says why
        return None
