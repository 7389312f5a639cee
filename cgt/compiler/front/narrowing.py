"""What a test tells of a variable: past `if x is not None`, the type of `x` has no None in it."""

import ast
from collections.abc import Callable
from typing import TypeAlias

from cgt.compiler.front.frames import Key
from cgt.compiler.front.lattice import widen
from cgt.compiler.front.state import State
from cgt.compiler.front.types import Known, Union, Value

Verdict: TypeAlias = Callable[[Value], bool | None]
"""What the test gives for one member of a union, if its type alone settles that."""


def narrowed(state: State, test: ast.expr) -> tuple[dict[Key, Value], dict[Key, Value]]:
    """The variables as they are if a test, just made, was true; and if it was false."""
    subject = _subject(test)
    if isinstance(subject, ast.NamedExpr):
        subject = subject.target
    key = state.frame.number, getattr(subject, "id", "")
    value = state.variables.get(key)
    if value is None or not isinstance(value.type, Union) or not (verdict := _verdict(state, test)):
        return {}, {}
    verdicts = [(piece, verdict(piece)) for piece in value.pieces()]
    yes = [piece for piece, is_true in verdicts if is_true is not False]
    no = [piece for piece, is_true in verdicts if is_true is not True]
    return {key: only(value, yes)}, {key: only(value, no)}


def only(union: Value, pieces: list[Value]) -> Value:
    """A union that is known to be one of these of its members."""
    if len(pieces) in (0, len(union.type.parts)):
        return union
    if len(pieces) == 1:
        return pieces[0]
    registers = [register for piece in pieces for register in piece.registers]
    return Value(Union(tuple(piece.type for piece in pieces)), (union.registers[0], *registers))


def _subject(test: ast.expr) -> ast.expr:
    if isinstance(test, ast.Compare):
        return test.left
    return test.args[0] if isinstance(test, ast.Call) and test.args else test


def _verdict(state: State, test: ast.expr) -> Verdict | None:
    if isinstance(test, ast.Name | ast.NamedExpr):
        return lambda piece: False if piece.cls is type(None) else None
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Is | ast.IsNot):
        marker = _constant(state, test.comparators[0])
        if len(test.ops) == 1 and marker and isinstance(widen(marker.type), Known):
            is_wanted = isinstance(test.ops[0], ast.Is)
            return lambda piece: (piece.type == marker.type) == is_wanted
    if isinstance(test, ast.Call) and len(test.args) == 2:
        function, classes = _constant(state, test.func), _constant(state, test.args[1])
        if function and function.constant is isinstance and classes:
            return lambda piece: issubclass(piece.cls, classes.constant)
    return None


def _constant(state: State, node: ast.expr) -> Value | None:
    """Its value, if that is known and it can safely be evaluated again."""
    plain = (ast.Name, ast.Constant, ast.Tuple, ast.BinOp, ast.BitOr, ast.Load)
    if not all(isinstance(each, plain) for each in ast.walk(node)):
        return None
    value = state.evaluate(node)
    return value if value.is_known else None
