"""Which functions are primitives, and how one is called."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import BuiltinFunctionType, CodeType, FunctionType, WrapperDescriptorType

from cgt.compiler import ir
from cgt.compiler.front import (
    operators,
)
from cgt.compiler.front.signals import Obstacle
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import (
    NONE,
    Value,
)
from cgt.compiler.ir import WORD
from cgt.compiler.library import primitives as own

Writer = Callable[..., Value | None]
"""Emits an intrinsic's IR. It takes the state, and then a value for each argument."""


@dataclass
class Primitive:
    write: Writer
    splits: int = 0  # how many of its first arguments it takes one type at a time
    is_eager: bool = False  # whether it is as good as folding for constants

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.write)

    def __call__(self, state: State, arguments: Arguments) -> Value:
        if arguments.rest:
            raise Obstacle("`*` arguments of an unknown number do not compile here")
        try:
            if not state.frame.source.is_library:
                self.signature.bind(state, *arguments.positional, **arguments.keywords)
        except TypeError:
            raise Obstacle("a builtin with these arguments does not compile") from None
        return self._split(state, list(arguments.positional), dict(arguments.keywords), 0)

    def _split(self, state: State, given: list[Value], named: dict[str, Value], at: int) -> Value:
        if at == min(self.splits, len(given)):
            return self.write(state, *given, **named) or NONE

        def with_one(value: Value) -> Value:
            return self._split(state, [*given[:at], value, *given[at + 1 :]], named, at + 1)

        return state.split(given[at], with_one)


PRIMITIVES: dict[object, Primitive] = {}
PLAIN_CALLABLES = (type, FunctionType, BuiltinFunctionType, WrapperDescriptorType, CodeType)


def primitive_for(function: object) -> Primitive | None:
    # Each named tuple has its own `_replace` and `_make`, but all with the same code.
    key = function
    if isinstance(function, FunctionType) and function.__name__ in ("_replace", "_make"):
        key = function.__code__
    return PRIMITIVES.get(key) if isinstance(key, PLAIN_CALLABLES) else None


def writes(*functions: object, splits: int = 0) -> Callable[[Writer], None]:
    def register(write: Writer) -> None:
        for function in functions:
            is_eager = (
                function in (len, isinstance) or getattr(function, "__module__", "") == own.__name__
            )
            PRIMITIVES[function] = Primitive(write, splits, is_eager)

    return register


def as_word(state: State, number: Value) -> ir.Operand:
    """An int that the library knows to be in range, as a word."""
    return state.code.resize(operators.as_index(state, number), WORD)
