"""Assignment: to names, items and attributes, and by unpacking."""

import ast

from cgt.compiler import ir
from cgt.compiler.front import iteration, members, memory, operators, variables
from cgt.compiler.front.signals import Obstacle
from cgt.compiler.front.state import State
from cgt.compiler.front.types import Value, known


def assign(state: State, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        variables.assign(state, target.id, value)
    elif isinstance(target, ast.Subscript):
        container, index = state.evaluate(target.value), state.evaluate(target.slice)
        state.frame.node = target
        operators.set_item(state, container, index, value)
    elif isinstance(target, ast.Attribute):
        set_attribute(state, state.evaluate(target.value), target.attr, value)
    elif isinstance(target, ast.Tuple | ast.List):
        state.split(
            iteration.as_sequence(state, value), lambda each: _unpack(state, target.elts, each)
        )
    else:
        raise Obstacle(f"assigning to `{ast.unparse(target)}` does not compile")


def set_attribute(state: State, owner: Value, name: str, value: Value) -> None:
    name = state.frame.source.mangled(name)
    state.split(owner, lambda each: members.set_attribute(state, each, name, value))


def _unpack(state: State, targets: list[ast.expr], sequence: Value) -> None:
    star = next((at for at, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
    state.require(has_length_for(state, sequence, len(targets), star), ValueError)
    for target, item in zip(targets, unpacked(state, sequence, len(targets), star), strict=True):
        assign(state, target.value if isinstance(target, ast.Starred) else target, item)


def has_length_for(state: State, sequence: Value, count: int, star: int | None) -> ir.Operand:
    length = memory.length_of(state, sequence)
    if star is None:
        return state.code.compare("eq", length, count)
    return state.code.compare("sge", length, count - 1)


def unpacked(state: State, sequence: Value, count: int, star: int | None) -> list[Value]:
    """A value for each of so many targets, of which one may have a star and take a list."""
    code, length = state.code, memory.length_of(state, sequence)
    constants = list(sequence.constant) if sequence.is_known else None
    values = []
    for at in range(count):
        if at == star:
            values.append(_middle(state, sequence, at, count - 1 - at))
            continue
        index = ir.word(at) if star is None or at < star else code.binary("sub", length, count - at)
        values.append(
            known(constants[index.value]) if constants else memory.item_at(state, sequence, index)
        )
    return values


def _middle(state: State, sequence: Value, before: int, after: int) -> Value:
    if memory.is_tuple_record(sequence):
        fields = sequence.pieces()
        return memory.assembled(state, list, fields[before : len(fields) - after])
    items = memory.items_of(state, sequence)
    length = state.code.binary("sub", items.length, before + after)
    pointer = memory.address(state, items, ir.word(before))
    return memory.assembled(state, list, [memory.Items(items.type, pointer, length)])
