"""Translate reads and assignments of variables, and narrow their types after a test."""

import ast
import builtins
from collections.abc import Callable
from typing import TypeAlias

from cgt.compiler import ir
from cgt.compiler.front import Obstacle, boxes
from cgt.compiler.front.frames import VariableKey
from cgt.compiler.front.inference import Fallback
from cgt.compiler.front.lattice import widen
from cgt.compiler.front.state import POISON, State
from cgt.compiler.front.types import BoxedVariable, Known, TypedValue, Union, known
from cgt.runtime.recipes import Recipe

UNBOUND = known(object())


def declare(state: State, given: dict[str, TypedValue]) -> None:
    """Initialise the variables of a new frame from its arguments."""
    frame, routine = state.frame, state.frame.routine
    for name in sorted(routine.locals):
        if name in routine.shared:
            state.variables[frame.number, name] = boxes.new_variable(state)
        elif state.inference.uses_fallback(Fallback.TRACK, (routine, name)):
            state.variables[frame.number, name] = UNBOUND
    for name, value in given.items():
        if name in routine.shared:
            assign(state, name, value)
        else:
            state.variables[frame.number, name] = value


def keys_of(state: State, names: list[str]) -> list[VariableKey]:
    routine = state.frame.routine
    own = [name for name in names if name in routine.locals and name not in routine.shared]
    return [(state.frame.number, name) for name in own]


def is_local(state: State, name: str) -> bool:
    return name in state.frame.routine.locals or (state.frame.number, name) in state.variables


def slot(state: State, name: str) -> TypedValue:
    """Return what a local name is bound to, which for a shared variable is its box."""
    state.sets.note_read((state.frame.number, name))
    value = state.variables.get((state.frame.number, name))
    if value is None:
        if state.frame.is_poisoned:
            raise Obstacle
        state.fall_back(Fallback.TRACK, (state.frame.routine, name))
    if value is POISON:
        raise Obstacle
    return value


def read(state: State, name: str) -> TypedValue:
    if not is_local(state, name):
        return _outside(state, name)
    value = slot(state, name)
    if value.type.cls is BoxedVariable:
        return boxes.read_variable(state, value)
    if value.type.cls is object and value.type == UNBOUND.type:
        state.trap(ir.RAISED)
    if isinstance(value.type, Union) and UNBOUND.type in value.type.members:
        state.guard(state.code.negate(state.has_member(value, UNBOUND.type)), ir.RAISED)
        return only(value, [piece for piece in value.pieces() if piece.type != UNBOUND.type])
    return value


def _outside(state: State, name: str) -> TypedValue:
    source = state.frame.source
    try:
        if name in source.enclosing:
            return constant_named(state, source.enclosing[name].cell_contents)
        return constant_named(state, source.globals[name])
    except (KeyError, ValueError):
        if not hasattr(builtins, name):
            state.trap_on_error(f"`{name}` is not defined")
        return known(getattr(builtins, name))


def constant_named(state: State, value: object) -> TypedValue:
    return TypedValue(state.inference.globals.setdefault(id(value), Known(value)))


def assign(state: State, name: str, value: TypedValue) -> None:
    frame = state.frame
    key = frame.number, name
    is_from_outside = name in frame.routine.outer and key not in state.variables
    if name in frame.routine.globals or is_from_outside:
        raise Obstacle(f"this changes `{name}`, which outlasts the call", recipe=Recipe.ENGINE)
    if name in frame.routine.shared or name in frame.routine.outer:
        boxes.write_variable(state, slot(state, name), value)
    else:
        state.sets.note_assignment(key, value, frame, state.variables)
        state.variables[key] = value


# Type narrowing


Verdict: TypeAlias = Callable[[TypedValue], bool | None]
"""Gives a test's result for one member of a union, or None if the type does not decide it."""


def narrowed(
    state: State, test: ast.expr
) -> tuple[dict[VariableKey, TypedValue], dict[VariableKey, TypedValue]]:
    """Narrow types by a test: after `if x is not None`, the type of `x` excludes None.

    Return the variables that change if the test was true, and those that change if it was false.
    """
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


def only(union: TypedValue, pieces: list[TypedValue]) -> TypedValue:
    """Narrow a union to some of its members."""
    if len(pieces) in (0, len(union.type.parts)):
        return union
    if len(pieces) == 1:
        return pieces[0]
    registers = [register for piece in pieces for register in piece.registers]
    return TypedValue(
        Union(tuple(piece.type for piece in pieces)), (union.registers[0], *registers)
    )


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


def _constant(state: State, node: ast.expr) -> TypedValue | None:
    """Evaluate an expression again if that is safe, and return its value if it is a constant."""
    plain = (ast.Name, ast.Constant, ast.Tuple, ast.BinOp, ast.BitOr, ast.Load)
    if not all(isinstance(each, plain) for each in ast.walk(node)):
        return None
    value = state.evaluate(node)
    return value if value.is_known else None
