"""Compile some functions, and call them on ints and NumPy arrays."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.compiler.back.machine import Context, MachineCode
from cgt.compiler.front.state import Widths
from cgt.compiler.front.translate import NARROWEST, Entry, translate
from cgt.compiler.source import NotCompiled
from cgt.runtime import compilers
from cgt.runtime.limits import Limits

Argument: TypeAlias = int | np.integer | NDArray[np.generic]
"""What an entry is called with. An array is passed as its address and its length."""

LETTERS = {np.dtype(kind): letter for kind, letter in zip("qIHBd", "auhbf", strict=True)}

_specialised: dict[Entry, "Program"] = {}
_SPECIALISING = threading.Lock()


class Program:
    """Some entries, compiled together to machine code.

    Ints and masks have at least the given `widths`. With `wraps`, which is for kernels, ints wrap
    round and never trap. `is_thorough` selects LLVM's full optimisation. Raises NotCompiled on
    failure.
    """

    def __init__(
        self,
        entries: Sequence[Entry],
        widths: Widths = NARROWEST,
        wraps: bool = False,
        is_thorough: bool = False,
    ) -> None:
        if reason := compilers.obstacle(compilers.LLVMLITE):
            raise NotCompiled(f"{reason}.")
        self._names, self.is_thorough = [entry.name for entry in entries], is_thorough
        try:
            self._module = translate(entries, widths, wraps)
            if os.environ.get("CGT_SHOW_IR"):
                print(self._module, file=sys.stderr)
            self._adopt(MachineCode(self._module, is_thorough))
        except (NotCompiled, MemoryError):
            raise
        except Exception as error:  # a fault of the compiler's need not stop the solve
            raise NotCompiled(f"the compiler has failed, with {error!r:.200}.") from error
        self.widths = Widths(
            self._module.int_bits, self._module.mask_bits, widths.assumes_small_items
        )
        self.asks_for_classes = self._module.asks_for_classes
        self.has_coerced = self._module.has_coerced
        self.keeps_set_order = self._module.keeps_set_order

    def _adopt(self, machine: MachineCode) -> None:
        self._machine = machine
        self._functions = {name: machine.function(name) for name in self._names}

    def improve(self, limits: Limits) -> None:
        """Recompile with full optimisation, which changes the addresses of the entries."""
        self.is_thorough = True
        self._spare = self._machine  # another thread may still be running it
        with limits.compiling(), suppress(RuntimeError):  # if LLVM fails, keep the old code
            self._adopt(limits.wait_for(lambda: MachineCode(self._module, is_thorough=True)))

    def address(self, entry: str) -> int:
        return self._machine.address(entry)

    def call(self, entry: str, context: Context | None, *arguments: object) -> int:
        """Run an entry. Return its result, which is 0 or more, or a negative status for a trap.

        `context` may be None only if the entry allocates no containers.
        """
        words: list[object] = [(context or _no_arena()).address]
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                words += argument.ctypes.data, argument.size
            else:
                words.append(argument)
        return self._functions[entry](*words)

    def call_kernel(self, entry: str, *arguments: object) -> int:
        """Run an entry that allocates nothing and should never trap. If it does, fail an assert."""
        result = self.call(entry, None, *arguments)
        assert result >= 0, self.reason(result)
        return result

    def reason(self, status: int) -> str:
        """Describe the trap that a negative status stands for."""
        return self._machine.reasons[~status]


@functools.cache
def _no_arena() -> Context:
    return Context(0)


def compiled(limits: Limits, entries: Sequence[Entry], widths: Widths = NARROWEST) -> Program:
    """Compile some rules, or a kernel that inlines rules. The wait can be interrupted."""
    with limits.compiling():
        return limits.wait_for(lambda: Program(entries, widths))


def kernels(limits: Limits, *entries: Entry) -> Program:
    """Compile kernels that do not depend on a game, once per process. Their ints wrap round."""
    with limits.compiling():
        return limits.wait_for(lambda: _kernels(entries))


@functools.cache
def _kernels(entries: tuple[Entry, ...]) -> Program:
    return Program(entries, wraps=True)


def letters_for(arguments: Sequence[Argument]) -> str:
    """Return the `parameters` of an `Entry` that takes arguments like these."""
    return "".join([LETTERS[x.dtype] if isinstance(x, np.ndarray) else "i" for x in arguments])


def run_kernel(
    limits: Limits, function: Callable[..., int], fixed: object, *arguments: Argument
) -> int:
    """Call a kernel, specialised for the constant `fixed` and for the dtypes of its arrays."""
    entry = Entry(function, (fixed,), letters_for(arguments))
    if entry not in _specialised:
        with _SPECIALISING:
            if entry not in _specialised:
                with limits.compiling():
                    made = limits.wait_for(lambda: Program([entry], wraps=True, is_thorough=True))
                _specialised[entry] = made
    return _specialised[entry].call_kernel(entry.name, *arguments)
