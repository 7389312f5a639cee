"""Translate binary and unary operators, subscripts and slices."""

from cgt.compiler import ir
from cgt.compiler.front import Obstacle, classes, containers, members, memory, numbers
from cgt.compiler.front.classes import MISSING
from cgt.compiler.front.comparisons import folded_operator, is_not_implemented
from cgt.compiler.front.folding import is_union_of_constants
from cgt.compiler.front.state import State
from cgt.compiler.front.types import INT, Array, TypedValue, known, struct_of
from cgt.compiler.ir import Operand
from cgt.compiler.library import sequences

LONGEST_JOINED_STRUCT = 8


def unary(state: State, operation: str, operand: TypedValue) -> TypedValue:
    def apply(value: TypedValue) -> TypedValue:
        if folded := folded_operator(state, operation, value):
            return folded
        if numbers.is_number(value):
            return numbers.unary(state, operation, value)
        if (method := members.special(value, f"__{operation}__")) is MISSING:
            state.trap_on_error(f"a {value.cls.__name__} has no sign and no bits")
        return state.call(method, value)

    return state.split(operand, apply)


def binary(state: State, operation: str, left: TypedValue, right: TypedValue) -> TypedValue:
    return state.split_both(left, right, lambda a, b: _binary(state, operation, a, b))


def in_place(state: State, operation: str, left: TypedValue, right: TypedValue) -> TypedValue:
    def apply(target: TypedValue, operand: TypedValue) -> TypedValue:
        if (method := members.special(target, f"__i{operation}__")) is not MISSING:
            if target.is_known:
                containers.refuse_change(state, target)
            if not is_not_implemented(result := state.call(method, target, operand)):
                return result
        return _binary(state, operation, target, operand)

    return state.split_both(left, right, apply)


def _binary(state: State, operation: str, left: TypedValue, right: TypedValue) -> TypedValue:
    if folded := folded_operator(state, operation, left, right):
        return folded
    if numbers.is_number(left) and numbers.is_number(right):
        return numbers.binary(state, operation, left, right)
    turns = [(operation, left, right), ("r" + operation, right, left)]
    reflected = [members.special(each, f"__r{operation}__") for each in (left, right)]
    is_overridden = issubclass(right.cls, left.cls) and reflected[0] is not reflected[1]
    for name, a, b in reversed(turns) if is_overridden else turns:
        method = members.special(a, f"__{name}__")
        if method is MISSING or numbers.is_number(a):
            continue
        if name == "add" and (cls := getattr(method, "__objclass__", None)) in (tuple, list, str):
            if issubclass(b.cls, cls):
                return concatenated(state, cls, [a, b])
        elif not is_not_implemented(result := state.call(method, a, b)):
            return result
    return state.trap_on_error(
        f"a {left.cls.__name__} and a {right.cls.__name__} have no such operator"
    )


def concatenated(state: State, cls: type, given: list[TypedValue]) -> TypedValue:
    are_fixed = all(
        memory.is_tuple_struct(each) or (each.is_known and each.cls is tuple) for each in given
    )
    if cls is tuple and are_fixed:
        fields = [field for each in given for field in members.fields_of(state, each)]
        if len(fields) <= LONGEST_JOINED_STRUCT:
            return struct_of(tuple, fields)
    if cls is str:
        given = [known(str.__str__(each.constant)) if each.is_known else each for each in given]
    pieces = [piece for each in given for piece in containers.pieces_of(state, each)]
    return containers.assembled(state, cls, pieces)


# Subscripts


def as_index(state: State, index: TypedValue) -> Operand:
    def whole(value: TypedValue) -> TypedValue:
        if not numbers.is_integer(value):
            if members.special(value, "__index__") is not MISSING:
                raise Obstacle(f"a {value.cls.__name__} does not compile as an index")
            state.trap_on_error(f"a {value.cls.__name__} is used as an int")
        return TypedValue(INT, (numbers.as_integer(state, value),))

    return state.split(index, whole).registers[0]


def checked_index(state: State, container: TypedValue, index: TypedValue) -> Operand:
    """Normalise a negative index, and check it against the container's bounds."""
    code, number = state.code, state.word(as_index(state, index))
    if isinstance(container.type, Array):
        return number
    length = memory.length_of(state, container)
    number = code.select(code.compare("slt", number, 0), code.binary("add", number, length), number)
    state.require(code.compare("ult", number, length), IndexError)
    return number


def _is_sequence(container: TypedValue, method: object) -> bool:
    return isinstance(container.type, Array) or getattr(method, "__objclass__", None) in (
        tuple,
        list,
        str,
    )


def subscript(state: State, container: TypedValue, index: TypedValue) -> TypedValue:
    return state.split(container, lambda each: _subscript(state, each, index))


def _subscript(state: State, container: TypedValue, index: TypedValue) -> TypedValue:
    if folded := folded_operator(state, "getitem", container, index):
        return folded
    if container.is_known and is_union_of_constants(index):
        return state.split(index, lambda each: _subscript(state, container, each))
    method = members.special(container, "__getitem__")
    if classes.is_array(container.cls):
        return state.call(sequences.array_item, container, index)
    if not _is_sequence(container, method):
        if container.is_known and isinstance(container.constant, type):
            return state.call(sequences.enum_by_name, container, index)
        if method is MISSING:
            state.trap_on_error(f"a {container.cls.__name__} has no items")
        return state.call(method, container, index)
    if index.type.cls is slice:
        return _slice(state, container, index)
    return memory.item_at(state, container, checked_index(state, container, index))


def _slice(state: State, container: TypedValue, bounds: TypedValue) -> TypedValue:
    if memory.is_tuple_struct(container) and bounds.is_known:
        return struct_of(tuple, container.pieces()[bounds.constant])
    start, stop, step = members.fields_of(state, bounds)
    cls = next(each for each in (tuple, list, str) if issubclass(container.cls, each))
    if not (step.is_known and step.constant in (None, 1)):
        return state.call(sequences.extended_slice, container, bounds, known(cls))
    code, items = state.code, memory.items_of(state, container)
    first = _clamped(state, start, ir.word(0), items.length)
    last = _clamped(state, stop, items.length, items.length)
    length = code.binary("sub", last, first)
    if first.value != 0 and last is not items.length:
        length = code.select(code.compare("slt", length, 0), ir.word(0), length)
    section = memory.Items(items.type, memory.address(state, items, first), length)
    if cls is list:
        return containers.assembled(state, list, [section])
    return memory.vector(cls, section)


def _clamped(state: State, bound: TypedValue, default: Operand, length: Operand) -> Operand:
    if bound.is_known and bound.constant is None:
        return default

    def given(value: TypedValue) -> TypedValue:
        return state.integer(default) if value.cls is type(None) else value

    code, number = state.code, state.word(as_index(state, state.split(bound, given)))
    from_end = code.binary("add", number, length)
    from_end = code.select(code.compare("slt", from_end, 0), ir.word(0), from_end)
    from_start = code.select(code.compare("slt", number, length), number, length)
    return code.select(code.compare("slt", number, 0), from_end, from_start)


def set_item(state: State, container: TypedValue, index: TypedValue, value: TypedValue) -> None:
    def assign(target: TypedValue) -> None:
        method = members.special(target, "__setitem__")
        if target.is_known and method is not MISSING:
            containers.refuse_change(state, target)
        if not _is_sequence(target, method):
            if method is MISSING:
                state.trap_on_error(f"the items of a {target.cls.__name__} cannot be set")
            state.call(method, target, index, value)
        elif index.type.cls is slice:
            state.call(sequences.set_slice, target, index, value)
        else:
            containers.put(state, target, checked_index(state, target, index), value)

    state.split(container, assign)
