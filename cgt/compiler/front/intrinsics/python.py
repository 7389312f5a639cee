"""Python's own builtins that depend on a value's type, and so are intrinsics."""

import dataclasses
import operator
from abc import ABCMeta
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from types import FunctionType, GeneratorType, GetSetDescriptorType, NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from cgt.compiler import ir
from cgt.compiler.front import (
    Obstacle,
    classes,
    comparisons,
    containers,
    members,
    memory,
    objects,
    operators,
)
from cgt.compiler.front.classes import MISSING
from cgt.compiler.front.frames import LIBRARY
from cgt.compiler.front.intrinsics.registry import emits
from cgt.compiler.front.lattice import may_hold
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import HELD_AS, INT, NONE, TypedValue, boolean, known, struct_of
from cgt.compiler.library import intrinsics as own
from cgt.compiler.library import marks

NAMED_TUPLE: Any = Arguments  # any named tuple will do: all share their methods' code
ALWAYS_THERE = (*members.BINDING, staticmethod, classmethod, GetSetDescriptorType)
# The classes of which `isinstance` says the same for a stand-in as for what it stands for.
PLAIN_CLASSES = frozenset(
    {NoneType, bool, int, float, str, bytes, tuple, list, set, frozenset, dict, Iterable, Iterator}
)
CUSTOM_ORDER = marks.classes_where(partial(comparisons.overrides, names=members.COMPARISONS))


@emits(len, splits=1)
def _len(state: State, value: TypedValue, /) -> TypedValue:
    if memory.has_items(value) and not comparisons.overrides(value.cls, ["__len__"]):
        return state.integer(memory.length_of(state, value))
    if value.is_known and hasattr(value.cls, "__len__") and value.cls is not range:
        return known(len(value.constant))
    if (method := members.special(value, "__len__")) is MISSING:
        state.trap_on_error(f"a {value.cls.__name__} has no length")
    length = state.word(operators.as_index(state, state.call(method, value)))
    state.guard(state.code.compare("sge", length, 0), ir.RAISED)
    return state.integer(length)


@emits(bool, operator.truth)
def _bool(state: State, value: TypedValue, /) -> TypedValue:
    return boolean(comparisons.truth(state, value))


def _refuse_stand_in(state: State, value: TypedValue, function: str) -> None:
    """Keep the rules from asking the class of a value that has another one in Python.

    A `map` is compiled as a generator, a `partial` as a closure, and a dict's view as a dataclass.
    """
    if value.is_known or state.frame.source.is_own:
        return
    if value.cls in (GeneratorType, FunctionType) or value.cls.__module__.startswith(LIBRARY):
        raise Obstacle(f"this {function}() does not compile for an iterator, a view or a function")


def _note_class_test(state: State, value: TypedValue, question: Callable[[type], object]) -> None:
    """Record a question about a class whose answer type coercion (True to 1) would change."""
    uncoerced = bool if value.cls is int else tuple if classes.is_named_tuple(value.cls) else None
    if value.cls in HELD_AS:
        uncoerced = HELD_AS[value.cls].cls
    is_own = state.frame.source.is_own
    if uncoerced and not is_own and question(uncoerced) != question(value.cls):
        state.inference.ask_for_class()


@emits(own.ask_for_class)
def _ask_for_class(state: State) -> None:
    state.inference.ask_for_class()


@emits(own.is_equal_item)
def _is_equal_item(state: State, one: TypedValue, other: TypedValue) -> TypedValue:
    return boolean(comparisons.equal(state, one, other))


@emits(own.has_custom_order)
def _has_custom_order(_: State, value: TypedValue) -> TypedValue:
    return known(may_hold(value.type, CUSTOM_ORDER))


@emits(own.stamp_of, splits=1)
def _stamp_of(state: State, container: TypedValue) -> TypedValue:
    if not memory.has_items(container):
        state.trap_on_error(f"a {container.cls.__name__} is no container")
    return state.integer(containers.stamp_of(state, container))


@emits(own.is_resumable)
def _is_resumable(state: State) -> TypedValue:
    # A library generator that is kept resumes those that are inlined in it, even after their end.
    frame = state.frame
    while frame.source.is_library and frame.caller and not frame.outline:
        frame = frame.caller
    return known(frame.source.is_library and frame.outline is not None)


def _classes_in(state: State, wanted: object) -> list[type]:
    """List the classes in the second argument of `isinstance`."""
    if isinstance(wanted, tuple | UnionType) or get_origin(wanted) is Union:
        listed = wanted if isinstance(wanted, tuple) else get_args(wanted)
        return [cls for each in listed for cls in _classes_in(state, each)]
    cls = get_origin(wanted) or wanted  # as for `typing.Iterable`
    if not isinstance(cls, type) or get_args(wanted):
        state.trap_on_error("isinstance() is given no class")
    return [cls]


def _goes_by_class(cls: type) -> bool:
    """Say whether an object's class alone decides if it is an instance of this one."""
    return members.owner_of(type(cls), "__instancecheck__") in (type, ABCMeta)


@emits(isinstance, splits=2)
def _isinstance(state: State, value: TypedValue, wanted: TypedValue, /) -> TypedValue:
    if not wanted.is_known:
        raise Obstacle("isinstance() compiles only with constant classes")
    listed = _classes_in(state, wanted.constant)
    if value.is_known and value.cls not in HELD_AS:
        return known(isinstance(value.constant, wanted.constant))
    if not all(map(_goes_by_class, listed)):
        raise Obstacle("isinstance() does not compile with a protocol, or a test of its own")
    if not PLAIN_CLASSES.issuperset(listed):
        _refuse_stand_in(state, value, "isinstance")
    _note_class_test(state, value, lambda cls: issubclass(cls, wanted.constant))
    return known(issubclass(value.cls, wanted.constant))


@emits(type, splits=1)
def _type(state: State, value: TypedValue, /) -> TypedValue:
    _refuse_stand_in(state, value, "type")
    _note_class_test(state, value, lambda cls: cls)
    return known(value.cls)


@emits(callable, splits=1)
def _callable(_: State, value: TypedValue, /) -> TypedValue:
    return known(classes.member(value.cls, "__call__") is not MISSING)


@emits(hasattr, splits=2)
def _hasattr(state: State, value: TypedValue, name: TypedValue, /) -> TypedValue:
    if not issubclass(name.cls, str):
        state.trap_on_error("the name of an attribute is no string")
    _refuse_stand_in(state, value, "hasattr")
    _note_class_test(state, value, lambda cls: cls)
    if value.is_known and name.is_known:
        return known(hasattr(value.constant, name.constant))
    if not name.is_known or (
        classes.field_names(value.cls) is None and classes.attribute_names(value.cls)
    ):
        raise Obstacle("this hasattr() does not compile")
    if name.constant in classes.attribute_names(value.cls):
        return known(True)
    found = classes.member(value.cls, name.constant)
    if found is MISSING:
        is_computed = classes.member(value.cls, "__getattr__") is not MISSING
    else:
        is_computed = hasattr(type(found), "__get__") and not isinstance(found, ALWAYS_THERE)
    if is_computed:  # Python would run that code, to see if it raises
        raise Obstacle("hasattr() does not compile for a property, or with `__getattr__`")
    return known(found is not MISSING)


@emits(getattr, splits=2)
def _getattr(
    state: State, value: TypedValue, name: TypedValue, default: TypedValue | None = None, /
) -> TypedValue:
    if not issubclass(name.cls, str):
        state.trap_on_error("the name of an attribute is no string")
    if name.is_known:
        if default and not state.call(hasattr, value, name).constant:
            return default
        return members.attribute(state, value, name.constant)
    names = classes.attribute_names(value.cls)
    return comparisons.specialise_on_name(
        state, name, names, partial(members.attribute, state, value)
    )


@emits(setattr, object.__setattr__, splits=2)
def _setattr(state: State, owner: TypedValue, name: TypedValue, value: TypedValue, /) -> TypedValue:
    def assign(constant: str) -> TypedValue:
        members.set_attribute(state, owner, constant, value)
        return NONE

    return comparisons.specialise_on_name(state, name, classes.attribute_names(owner.cls), assign)


@emits(own.make_struct)
def _make(_: State, cls: TypedValue, *fields: TypedValue) -> TypedValue:
    return struct_of(cls.constant, list(fields))


@emits(range)
def _range(state: State, *bounds: TypedValue) -> TypedValue:
    if not 1 <= len(bounds) <= 3:
        state.trap_on_error("range() takes one to three arguments")
    padded = [known(0), *bounds, known(1)] if len(bounds) == 1 else [*bounds, known(1)]
    fields = [
        each
        if each.is_known and each.cls is int
        else TypedValue(INT, (operators.as_index(state, each),))
        for each in padded[:3]
    ]
    state.require(comparisons.truth(state, fields[2]), ValueError)
    return struct_of(range, fields)


@emits(slice)
def _slice(state: State, *bounds: TypedValue) -> TypedValue:
    if not 1 <= len(bounds) <= 3:
        state.trap_on_error("slice() takes one to three arguments")
    padded = [NONE, *bounds, NONE] if len(bounds) == 1 else [*bounds, NONE]
    return struct_of(slice, padded[:3])


@emits(super, splits=2)
def _super(state: State, cls: TypedValue, receiver: TypedValue, /) -> TypedValue:
    if not cls.is_known or cls.constant not in receiver.cls.__mro__:
        state.trap_on_error(
            f"super() is given a class that a {receiver.cls.__name__} does not inherit"
        )
    return struct_of(members.SUPER, [cls, receiver])


@emits(NAMED_TUPLE._make.__func__.__code__)
def _make_named_tuple(state: State, cls: TypedValue, items: TypedValue) -> TypedValue:
    return state.apply(cls, Arguments([], rest=state.call(tuple, items)))


@emits(NAMED_TUPLE._replace.__code__, splits=1)
def _replace_in_named_tuple(
    state: State, original: TypedValue, /, **changes: TypedValue
) -> TypedValue:
    return objects.replace_in_named_tuple(state, original, changes)


@emits(dataclasses.replace, splits=1)
def _replace_in_dataclass(
    state: State, original: TypedValue, /, **changes: TypedValue
) -> TypedValue:
    return objects.replace_in_dataclass(state, original, changes)


def _writes_operator(
    function: Callable[..., object],
    write: Callable[[State, str, TypedValue, TypedValue], TypedValue],
) -> None:
    name = function.__name__.rstrip("_")
    emits(function)(lambda state, a, b, /: write(state, name, a, b))


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod"):
    _writes_operator(getattr(operator, _name), operators.binary)
for _name in ("and_", "or_", "xor", "lshift", "rshift"):
    _writes_operator(getattr(operator, _name), operators.binary)
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    _writes_operator(getattr(operator, _name), comparisons.compare)
