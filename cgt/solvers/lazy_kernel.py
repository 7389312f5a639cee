"""Call one kernel, either compiled or as plain Python. Importing this loads no compiler."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from cgt.runtime.limits import Limits

if TYPE_CHECKING:
    from cgt.compiler.program import Argument, Program


class LazyKernel:
    """A kernel that is compiled at its first call, for the dtypes of the arrays in that call.

    It takes arrays and ints, and returns an int, 0 or more. Compiled, its ints wrap round.
    """

    def __init__(
        self, limits: Limits, compiled: bool, function: Callable[..., int], *constants: object
    ) -> None:
        """Wrap a function, with constants for its first arguments, to run `compiled` or not."""
        self._limits, self._compiled = limits, compiled
        self._function, self._constants = function, constants
        self._program: Program | None = None

    def prepare(self, *arguments: "Argument") -> None:
        """Compile now for arguments like these, so that no later call has to."""
        if self._compiled and self._program is None:
            from cgt.compiler.front.translate import Entry
            from cgt.compiler.program import kernels, letters_for

            entry = Entry(self._function, self._constants, letters_for(arguments))
            self._program = kernels(self._limits, entry)

    def __call__(self, *arguments: "Argument") -> int:
        self.prepare(*arguments)
        if self._program is not None:
            return self._program.call_kernel(self._function.__name__, *arguments)
        views = [getattr(each, "data", each) for each in arguments]  # which Python reads faster
        return self._function(*self._constants, *views)
