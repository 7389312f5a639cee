"""The functions that are written straight into the IR, since Python cannot express them."""

import dataclasses
import operator
from collections import deque
from collections.abc import Callable
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, WrapperDescriptorType
from typing import Any, NamedTuple

from cgt.compiler import ir
from cgt.compiler.front import (
    classes,
    comparisons,
    members,
    memory,
    numbers,
    objects,
    operators,
    searching,
)
from cgt.compiler.front.classes import MISSING
from cgt.compiler.front.lattice import widen
from cgt.compiler.front.signals import Obstacle
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import (
    CHAR,
    FLOAT,
    INT,
    NEVER,
    NONE,
    Array,
    Reference,
    Tree,
    Type,
    Union,
    Value,
    Vector,
    boolean,
    class_of,
    known,
    record,
)
from cgt.compiler.ir import POINTER, REAL, SHORT, WORD
from cgt.compiler.library import primitives as own


class Primitive(NamedTuple):
    write: Callable[..., Value | None]
    splits: int = 0  # how many of its first arguments it takes one type at a time
    is_eager: bool = False  # whether it is as good as folding for constants

    def __call__(self, state: State, arguments: Arguments) -> Value:
        if arguments.rest:
            raise Obstacle("`*` arguments of an unknown number do not compile here")
        return self._split(state, list(arguments.positional), dict(arguments.keywords), 0)

    def _split(self, state: State, given: list[Value], named: dict[str, Value], at: int) -> Value:
        if at == min(self.splits, len(given)):
            return self.write(state, *given, **named) or NONE

        def with_one(value: Value) -> Value:
            return self._split(state, [*given[:at], value, *given[at + 1 :]], named, at + 1)

        return state.split(given[at], with_one)


PRIMITIVES: dict[Any, Primitive] = {}
PLAIN_CALLABLES = (type, FunctionType, BuiltinFunctionType, WrapperDescriptorType, CodeType)
NAMED_TUPLE: Any = ir.Instruction  # or any other


def primitive_for(function: Any) -> Primitive | None:
    # Each named tuple has its own `_replace` and `_make`, but all with the same code.
    is_shared = isinstance(function, FunctionType) and function.__name__ in ("_replace", "_make")
    key = function.__code__ if is_shared else function
    return PRIMITIVES.get(key) if isinstance(key, PLAIN_CALLABLES) else None


def writes(*functions: Any, splits: int = 0) -> Callable[[Callable[..., Any]], None]:
    def register(write: Callable[..., Any]) -> None:
        for function in functions:
            is_eager = (
                function in (len, isinstance) or getattr(function, "__module__", "") == own.__name__
            )
            PRIMITIVES[function] = Primitive(write, splits, is_eager)

    return register


def _index(state: State, number: Value) -> ir.Operand:
    return state.code.resize(operators.as_index(state, number), WORD)


def _items(state: State, container: Value) -> Value:
    if not memory.has_items(container):
        state.mistake(f"a {container.cls.__name__} is no sequence")
    return container


# Containers


@writes(own.size, splits=1)
def _size(state: State, container: Value) -> Value:
    return state.integer(memory.length_of(state, _items(state, container)))


@writes(own.at, splits=1)
def _at(state: State, container: Value, index: Value) -> Value:
    if container.is_known and index.is_known and memory.has_items(container):
        items = classes.items_of(container.constant)
        if 0 <= index.constant < len(items):
            return known(items[index.constant])
    return memory.item_at(state, _items(state, container), _index(state, index))


@writes(own.put, splits=1)
def _put(state: State, container: Value, index: Value, value: Value) -> None:
    memory.put(state, container, _index(state, index), value)


@writes(own.push, splits=1)
def _push(state: State, container: Value, value: Value) -> None:
    memory.push(state, container, value)


@writes(own.push_all, splits=2)
def _push_all(state: State, container: Value, sequence: Value) -> None:
    if not isinstance(container.type, Reference):
        memory.refuse_change(state, container)
    for piece in memory.pieces_of(state, _items(state, sequence)):
        if isinstance(piece, Value):
            memory.push(state, container, piece)
        else:
            memory.push_all(state, container, piece)


@writes(own.shorten, splits=1)
def _shorten(state: State, container: Value, length: Value) -> None:
    memory.set_length(state, container, _index(state, length))


@writes(own.drop_first, splits=1)
def _drop_first(state: State, container: Value) -> None:
    memory.drop_first(state, container)


@writes(own.new)
def _new(state: State, cls: Value, factory: Value | None = None) -> Value:
    if factory and factory.type.layout:
        raise Obstacle("a defaultdict compiles only if its factory is a constant")
    return memory.empty(state, cls.constant, factory.type if factory else None)


@writes(own.factory_of, splits=1)
def _factory_of(state: State, container: Value) -> Value:
    if not isinstance(container.type, Reference):
        state.trap(ir.INEXACT)  # Python would add a key to a constant
    return Value(container.type.factory) if container.type.factory else NONE


@writes(own.copied, splits=2)
def _copied(state: State, container: Value, cls: Value) -> Value:
    return memory.assembled(state, cls.constant, memory.pieces_of(state, _items(state, container)))


@writes(own.frozen, splits=2)
def _frozen(state: State, container: Value, cls: Value) -> Value:
    if cls.constant is container.cls:
        return container
    items = memory.items_of(state, _items(state, container))
    if cls.constant is str and items.type is not CHAR:
        if items.type is not NEVER:
            raise Obstacle("a string is made of what may be no characters")
        items = items._replace(type=CHAR)
    return memory.vector(cls.constant, items)


@writes(own.section, splits=1)
def _section(state: State, container: Value, start: Value, stop: Value) -> Value:
    items, first = memory.items_of(state, _items(state, container)), _index(state, start)
    length = state.code.binary("sub", _index(state, stop), first)
    part = memory.Items(items.type, memory.address(state, items, first), length)
    return memory.vector(str if container.cls is str else tuple, part)


@writes(own.expect, splits=1)
def _expect(state: State, container: Value, item: Value) -> None:
    if isinstance(container.type, Reference):
        container.type.cell.admit(state.lasting(item.type))


@writes(own.index_of, splits=1)
def _index_of(state: State, container: Value, key: Value) -> Value:
    return searching.index_of(state, _items(state, container), key)


@writes(own.index_of_key, splits=1)
def _index_of_key(state: State, container: Value, key: Value) -> Value:
    is_probe = key.cls is set and container.cls in classes.SETS  # which Python takes as frozen
    if _holds(key.type, (list, set, dict, deque, bytearray)) and not is_probe:
        state.trap(ir.INEXACT)
    return searching.index_of(state, container, key)


# What is known while compiling


@writes(own.is_flat, splits=1)
def _is_flat(_: State, value: Value) -> Value:
    return known(memory.has_items(value) and value.cls not in classes.DICTS)


@writes(own.is_known)
def _is_known(_: State, value: Value) -> Value:
    return known(value.is_known)


@writes(own.is_char)
def _is_char(_: State, value: Value) -> Value:
    return known(value.cls is str and widen(value.type) is CHAR)


@writes(own.holds_chars)
def _holds_chars(state: State, value: Value) -> Value:
    is_flat = value.cls is not None and memory.has_items(value)
    return known(is_flat and _item_types(value.type) == {CHAR})


def _item_types(type_: Type) -> set[Type]:
    if isinstance(type_, Reference):
        return {type_.cell.read()}
    if isinstance(type_, Vector):
        return {type_.item}
    return {CHAR} if widen(type_) is CHAR else set(widen(type_).parts)


@writes(own.may_hold)
def _may_hold(_: State, value: Value, wanted: Value) -> Value:
    return known(_holds(value.type, wanted.constant))


def _holds(type_: Type, wanted: Any) -> bool:
    within = [widen(type_)]
    for each in within:
        parts = [each.cell.read()] if isinstance(each, Reference | Tree) else each.parts
        within += [part for part in parts if part not in within]
    return any(each.cls is not None and issubclass(class_of(each), wanted) for each in within)


@writes(own.holds_alike, splits=2)
def _holds_alike(_: State, one: Value, other: Value) -> Value:
    types = {*_item_types(one.type), *_item_types(other.type)} - {NEVER}
    return known(len(types) < 2 and not any(isinstance(p, Union) for t in types for p in t.walk()))


@writes(own.fields, splits=1)
def _fields(state: State, value: Value) -> Value:
    return record(tuple, members.fields_of(state, value))


@writes(own.each_case, splits=2)
def _each_case(state: State, function: Value, value: Value, *others: Value) -> Value:
    return state.apply(function, Arguments([value, *others]))


# Giving up


@writes(own.give_up)
def _give_up(state: State) -> None:
    state.trap(ir.INEXACT)


@writes(own.refuse)
def _refuse(_: State, message: Value) -> None:
    raise Obstacle(message.constant)


@writes(own.spend)
def _spend(state: State, steps: Value) -> None:
    state.code.do("spend", _index(state, steps))


# For kernels


@writes(own.restart)
def _restart(state: State) -> None:
    state.code.do("restart")


@writes(own.prefetch)
def _prefetch(state: State, array: Value, index: Value) -> None:
    state.code.do("prefetch", memory.place_in(state, array, _index(state, index)))


@writes(own.enter)
def _enter(state: State, address: Value, *given: Value) -> Value:
    words: list[ir.Operand] = []
    for value in given:
        words += value.registers if isinstance(value.type, Array) else [_index(state, value)]
    function = state.code.compute("cast", POINTER, _index(state, address), detail="inttoptr")
    return state.integer(state.code.compute("enter", WORD, function, *words))


# Numbers


@writes(own.as_int, splits=1)
def _as_int(state: State, value: Value) -> Value:
    if value.is_known and numbers.is_whole(value):
        return known(int(value.constant))
    if issubclass(value.cls, float):
        return numbers.truncated(state, numbers.real(state, value))
    return Value(INT, (operators.as_index(state, value),))


@writes(own.as_count)
def _as_count(state: State, value: Value) -> Value:
    return state.integer(state.word(operators.as_index(state, value)))


@writes(own.as_float, splits=1)
def _as_float(state: State, value: Value) -> Value:
    if not numbers.is_comparable(value):
        state.mistake(f"a {value.cls.__name__} is used as a float")
    return Value(FLOAT, (numbers.real(state, value),))


@writes(own.ones_in)
def _ones_in(state: State, value: Value) -> Value:
    number = operators.as_index(state, value)
    return Value(INT, (state.code.compute("math", number.kind, number, detail="ctpop"),))


@writes(own.bits_in)
def _bits_in(state: State, value: Value) -> Value:
    code, number = state.code, operators.as_index(state, value)
    zeros = code.compute("math", number.kind, number, ir.FALSE, detail="ctlz")
    return Value(
        INT, (code.binary("sub", ir.constant(number.kind, ir.bits_of(number.kind)), zeros),)
    )


@writes(own.rounded)
def _rounded(state: State, how: Value, value: Value) -> Value:
    number = state.code.compute("math", REAL, numbers.real(state, value), detail=how.constant)
    return numbers.checked_float(state, number)


@writes(own.from_c, splits=3)
def _from_c(state: State, name: Value, *given: Value) -> Value:
    floats = [state.call(own.as_float, value).registers[0] for value in given]
    return numbers.checked_float(
        state, state.code.compute("c", REAL, *floats, detail=name.constant)
    )


@writes(ord, splits=1)
def _ord(state: State, text: Value) -> Value:
    if text.cls is not str:
        state.mistake("ord() is given no string")
    state.guard(state.code.compare("eq", memory.length_of(state, text), 1), ir.RAISED)
    return state.integer(memory.item_at(state, text, ir.word(0)).registers[0])


@writes(chr)
def _chr(state: State, value: Value) -> Value:
    number = operators.as_index(state, value)
    state.guard(state.code.compare("ult", number, 0x110000), ir.RAISED)
    return Value(CHAR, (state.code.resize(number, SHORT),))


# Python's own


@writes(len, splits=1)
def _len(state: State, value: Value) -> Value:
    if memory.has_items(value):
        return state.integer(memory.length_of(state, value))
    if value.is_known and hasattr(value.cls, "__len__") and value.cls is not range:
        return known(len(value.constant))
    if (method := members.special(value, "__len__")) is MISSING:
        state.mistake(f"a {value.cls.__name__} has no length")
    return state.call(own.as_count, state.call(method, value))


@writes(bool, operator.truth)
def _bool(state: State, value: Value) -> Value:
    return boolean(comparisons.truth(state, value))


@writes(isinstance, splits=2)
def _isinstance(_: State, value: Value, wanted: Value) -> Value:
    if not wanted.is_known:
        raise Obstacle("isinstance() compiles only with constant classes")
    if value.is_known:
        return known(isinstance(value.constant, wanted.constant))
    return known(issubclass(value.cls, wanted.constant))


@writes(type, splits=1)
def _type(_: State, value: Value) -> Value:
    return known(value.cls)


@writes(callable, splits=1)
def _callable(_: State, value: Value) -> Value:
    return known(classes.member(value.cls, "__call__") is not MISSING)


@writes(hasattr, splits=2)
def _hasattr(_: State, value: Value, name: Value) -> Value:
    if value.is_known and name.is_known:
        return known(hasattr(value.constant, name.constant))
    if not name.is_known or (
        classes.field_names(value.cls) is None and classes.attribute_names(value.cls)
    ):
        raise Obstacle("this hasattr() does not compile")
    return known(
        name.constant in classes.attribute_names(value.cls) or hasattr(value.cls, name.constant)
    )


@writes(getattr, splits=2)
def _getattr(state: State, value: Value, name: Value, default: Value | None = None) -> Value:
    if name.is_known:
        if default and not state.call(hasattr, value, name).constant:
            return default
        return members.attribute(state, value, name.constant)
    names = classes.attribute_names(value.cls)
    return comparisons.one_of(state, name, names, partial(members.attribute, state, value))


@writes(setattr, object.__setattr__, splits=2)
def _setattr(state: State, owner: Value, name: Value, value: Value) -> Value:
    def assign(constant: str) -> Value:
        members.set_attribute(state, owner, constant, value)
        return NONE

    return comparisons.one_of(state, name, classes.attribute_names(owner.cls), assign)


@writes(own.make)
def _make(_: State, cls: Value, *fields: Value) -> Value:
    return record(cls.constant, list(fields))


@writes(range)
def _range(state: State, *bounds: Value) -> Value:
    if not 1 <= len(bounds) <= 3:
        state.mistake("range() takes one to three arguments")
    padded = [known(0), *bounds, known(1)] if len(bounds) == 1 else [*bounds, known(1)]
    fields = [
        each
        if each.is_known and each.cls is int
        else Value(INT, (operators.as_index(state, each),))
        for each in padded[:3]
    ]
    state.require(comparisons.truth(state, fields[2]), ValueError)
    return record(range, fields)


@writes(slice)
def _slice(_: State, *bounds: Value) -> Value:
    padded = [NONE, *bounds, NONE] if len(bounds) == 1 else [*bounds, NONE]
    return record(slice, padded[:3])


@writes(super, splits=2)
def _super(_: State, cls: Value, receiver: Value) -> Value:
    return record(members.SUPER, [cls, receiver])


@writes(NAMED_TUPLE._make.__func__.__code__)
def _make_named_tuple(state: State, cls: Value, items: Value) -> Value:
    return state.apply(cls, Arguments([], rest=state.call(tuple, items)))


@writes(dataclasses.replace, NAMED_TUPLE._replace.__code__, splits=1)
def _replace(state: State, original: Value, /, **changes: Value) -> Value:
    return objects.replace(state, original, changes)


for _name in (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "and_",
    "or_",
    "xor",
    "lshift",
    "rshift",
):
    PRIMITIVES[getattr(operator, _name)] = Primitive(
        partial(lambda name, state, a, b: operators.binary(state, name, a, b), _name.rstrip("_"))
    )
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    PRIMITIVES[getattr(operator, _name)] = Primitive(
        partial(lambda name, state, a, b: comparisons.compare(state, name, a, b), _name)
    )
