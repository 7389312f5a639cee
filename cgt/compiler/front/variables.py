"""Reading and assigning names."""

import builtins

from cgt.compiler import ir
from cgt.compiler.front import memory
from cgt.compiler.front.facts import Choice
from cgt.compiler.front.frames import Key
from cgt.compiler.front.narrowing import only
from cgt.compiler.front.signals import Obstacle
from cgt.compiler.front.state import SPOILED, State
from cgt.compiler.front.types import Known, Union, Value, Variable, known

UNBOUND = known(object())


def declare(state: State, given: dict[str, Value]) -> None:
    """Start the variables of a new frame."""
    frame, routine = state.frame, state.frame.routine
    for name in sorted(routine.locals):
        if name in routine.shared:
            state.variables[frame.number, name] = memory.new_variable(state)
        elif state.facts.has_chosen(Choice.TRACK, (routine, name)):
            state.variables[frame.number, name] = UNBOUND
    for name, value in given.items():
        if name in routine.shared:
            assign(state, name, value)
        else:
            state.variables[frame.number, name] = value


def keys_of(state: State, names: list[str]) -> list[Key]:
    routine = state.frame.routine
    own = [name for name in names if name in routine.locals and name not in routine.shared]
    return [(state.frame.number, name) for name in own]


def is_local(state: State, name: str) -> bool:
    return name in state.frame.routine.locals or (state.frame.number, name) in state.variables


def slot(state: State, name: str) -> Value:
    """What a closure captures for a local name."""
    state.sets.note_read((state.frame.number, name))
    value = state.variables.get((state.frame.number, name))
    if value is None:
        if state.frame.is_spoiled:
            raise Obstacle
        state.choose(Choice.TRACK, (state.frame.routine, name))
    if value is SPOILED:
        raise Obstacle
    return value


def read(state: State, name: str) -> Value:
    if not is_local(state, name):
        return _outside(state, name)
    value = slot(state, name)
    if value.type.cls is Variable:
        return memory.read_variable(state, value)
    if value.type.cls is object and value.type == UNBOUND.type:
        state.trap(ir.RAISED)
    if isinstance(value.type, Union) and UNBOUND.type in value.type.members:
        state.guard(state.code.negate(state.holds(value, UNBOUND.type)), ir.RAISED)
        return only(value, [piece for piece in value.pieces() if piece.type != UNBOUND.type])
    return value


def _outside(state: State, name: str) -> Value:
    source = state.frame.source
    try:
        if name in source.enclosing:
            return constant_named(state, source.enclosing[name].cell_contents)
        return constant_named(state, source.globals[name])
    except (KeyError, ValueError):
        if not hasattr(builtins, name):
            state.mistake(f"`{name}` is not defined")
        return known(getattr(builtins, name))


def constant_named(state: State, value: object) -> Value:
    return Value(state.facts.globals.setdefault(id(value), Known(value)))


def assign(state: State, name: str, value: Value) -> None:
    frame = state.frame
    key = frame.number, name
    if name in frame.routine.globals or (
        name in frame.routine.outer and key not in state.variables
    ):
        raise Obstacle(f"this changes `{name}`, which outlasts the call")
    if name in frame.routine.shared or name in frame.routine.outer:
        memory.write_variable(state, slot(state, name), value)
    else:
        state.sets.note_assignment(key, value, frame, state.variables)
        state.variables[key] = value
