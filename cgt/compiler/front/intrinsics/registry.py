"""The registry of intrinsics."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import BuiltinFunctionType, CodeType, FunctionType, WrapperDescriptorType
from typing import TypeVar

from cgt.compiler import ir
from cgt.compiler.front import (
    Obstacle,
    operators,
)
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import (
    NONE,
    TypedValue,
)
from cgt.compiler.ir import WORD
from cgt.compiler.library import intrinsics as own

Emitter = Callable[..., TypedValue | None]
"""Emits an intrinsic's IR. It takes the state, and then a value for each argument."""

E = TypeVar("E", bound=Emitter)


@dataclass
class Intrinsic:
    write: Emitter
    splits: int = 0  # how many leading arguments are split into the members of their unions
    is_eager: bool = False  # whether it is tried before constant folding

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.write)

    def __call__(self, state: State, arguments: Arguments) -> TypedValue:
        if arguments.rest:
            raise Obstacle("`*` arguments of an unknown number do not compile here")
        try:
            if not state.frame.source.is_library:
                self.signature.bind(state, *arguments.positional, **arguments.keywords)
        except TypeError:
            raise Obstacle("a builtin with these arguments does not compile") from None
        return self._split(state, list(arguments.positional), dict(arguments.keywords), 0)

    def _split(
        self, state: State, given: list[TypedValue], named: dict[str, TypedValue], at: int
    ) -> TypedValue:
        if at == min(self.splits, len(given)):
            return self.write(state, *given, **named) or NONE

        def with_one(value: TypedValue) -> TypedValue:
            return self._split(state, [*given[:at], value, *given[at + 1 :]], named, at + 1)

        return state.split(given[at], with_one)


INTRINSICS: dict[object, Intrinsic] = {}
PLAIN_CALLABLES = (type, FunctionType, BuiltinFunctionType, WrapperDescriptorType, CodeType)


def intrinsic_for(function: object) -> Intrinsic | None:
    # Each named tuple has its own `_replace` and `_make`, but all with the same code.
    key = function
    if isinstance(function, FunctionType) and function.__name__ in ("_replace", "_make"):
        key = function.__code__
    return INTRINSICS.get(key) if isinstance(key, PLAIN_CALLABLES) else None


def emits(*functions: object, splits: int = 0) -> Callable[[E], E]:
    """Register the decorated function as the emitter of IR for calls of these functions."""

    def register(write: E) -> E:
        for function in functions:
            is_own = getattr(function, "__module__", "") == own.__name__
            is_eager = is_own or function in (len, isinstance)
            INTRINSICS[function] = Intrinsic(write, splits, is_eager)
        return write

    return register


def as_word(state: State, number: TypedValue) -> ir.Operand:
    """Narrow an int to 64 bits with no check, where the library knows that it fits."""
    return state.code.resize(operators.as_index(state, number), WORD)
