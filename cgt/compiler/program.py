"""Compile some functions, and call them on ints, floats and NumPy arrays."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cgt.compiler.back.machine import Context, Machine
from cgt.compiler.front.translate import Entry, translate
from cgt.compiler.source import NotCompiled
from cgt.runtime import compilers
from cgt.runtime.limits import Limits

Argument: TypeAlias = int | np.integer | NDArray[np.generic]
"""What an entry is called with. An array is passed as its address and its length."""

LETTERS = {np.dtype(kind): letter for kind, letter in zip("qIHB", "auhb", strict=True)}

_specialised: dict[Entry, "Program"] = {}
_SPECIALISING = threading.Lock()


class Program:
    """An entry returns a number, 0 or more; or, after a trap, a negative one."""

    def __init__(
        self,
        entries: Sequence[Entry],
        int_bits: int = 64,
        wraps: bool = False,
        is_thorough: bool = False,
    ) -> None:
        if reason := compilers.obstacle(compilers.LLVMLITE):
            raise NotCompiled(f"{reason}.")
        self._names, self.is_thorough = [entry.name for entry in entries], is_thorough
        try:
            self._module = translate(entries, int_bits, wraps)
            if os.environ.get("CGT_SHOW_IR"):
                print(self._module, file=sys.stderr)
            self._adopt(Machine(self._module, is_thorough))
        except (NotCompiled, MemoryError):
            raise
        except Exception as error:  # a fault of the compiler's need not stop the solve
            raise NotCompiled(f"the compiler has failed, with {error!r:.200}.") from error
        self.int_bits, self.asks_for_classes = self._module.int_bits, self._module.asks_for_classes
        self.has_blurred = self._module.has_blurred
        self.keeps_set_order = self._module.keeps_set_order

    def _adopt(self, machine: Machine) -> None:
        self._machine = machine
        self._functions = {name: machine.function(name) for name in self._names}

    def improve(self, limits: Limits) -> None:
        """Optimise it thoroughly, now that it has proved to run long. Its addresses change."""
        self.is_thorough = True
        self._spare = self._machine  # another thread may still be in it
        with limits.compiling(), suppress(RuntimeError):  # LLVM's; then the old code serves
            self._adopt(limits.wait_for(lambda: Machine(self._module, is_thorough=True)))

    def address(self, entry: str) -> int:
        return self._machine.address(entry)

    def call(self, entry: str, context: Context | None, *arguments: object) -> int:
        """Only an entry that makes no containers can do without a context."""
        words: list[object] = [(context or _no_arena()).address]
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                words += argument.ctypes.data, argument.size
            else:
                words.append(argument)
        return self._functions[entry](*words)

    def reason(self, status: int) -> str:
        """Why a call has trapped."""
        return self._machine.reasons[~status]


@functools.cache
def _no_arena() -> Context:
    return Context(0)


def compiled(limits: Limits, entries: Sequence[Entry], int_bits: int = 64) -> Program:
    """Some rules, or a kernel that has rules inside it. The wait can be interrupted."""
    with limits.compiling():
        return limits.wait_for(lambda: Program(entries, int_bits))


def kernels(limits: Limits, *entries: Entry) -> Program:
    """Kernels that know no game. Their ints wrap round, and each is compiled once in a process."""
    with limits.compiling():
        return limits.wait_for(lambda: _kernels(entries))


@functools.cache
def _kernels(entries: tuple[Entry, ...]) -> Program:
    return Program(entries, wraps=True)


def run_kernel(
    limits: Limits, function: Callable[..., int], fixed: object, *arguments: Argument
) -> int:
    """Call a kernel, compiled for its first argument and for the kinds of its arrays."""
    letters = "".join(
        [LETTERS[each.dtype] if type(each) is np.ndarray else "i" for each in arguments]
    )
    entry = Entry(function, (fixed,), letters)
    if entry not in _specialised:
        with _SPECIALISING:
            if entry not in _specialised:
                with limits.compiling():
                    made = limits.wait_for(lambda: Program([entry], wraps=True, is_thorough=True))
                _specialised[entry] = made
    status = _specialised[entry].call(entry.name, None, *arguments)
    assert status >= 0, _specialised[entry].reason(status)
    return status
