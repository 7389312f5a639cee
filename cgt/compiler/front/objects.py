"""Construct instances of the rules' own classes: named tuples, dataclasses, enums and others."""

import dataclasses
import inspect
from collections.abc import Iterable
from enum import Enum, EnumType
from types import FunctionType, MemberDescriptorType

from cgt.compiler.front import Obstacle, boxes, classes, members
from cgt.compiler.front.functions import Signature, bind, generated_signature
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import TypedValue, known, struct_of
from cgt.compiler.library import sequences
from cgt.runtime import recipes

OBJECT_HOOKS = ("__getattribute__", "__del__")
TUPLE_HOOKS = (*OBJECT_HOOKS, "__iter__", "__len__", "__reversed__")


def construct(state: State, cls: type, arguments: Arguments) -> TypedValue:
    try:
        return _construct(state, cls, arguments)
    except Obstacle as obstacle:
        obstacle.recipe = obstacle.recipe or recipes.for_object(cls)
        raise


def _construct(state: State, cls: type, arguments: Arguments) -> TypedValue:
    if issubclass(cls, Enum):
        if not classes.has_method_of(type(cls), "__call__", EnumType):
            raise Obstacle(f"`{cls.__name__}(...)` does not compile")
        positional = [known(cls), *arguments.positional]
        return state.apply(
            known(sequences.enum_by_value), arguments._replace(positional=positional)
        )
    if type(cls).__call__ is not type.__call__ or inspect.isabstract(cls):
        raise Obstacle(f"`{cls.__name__}(...)` does not compile")
    if classes.is_named_tuple(cls) and classes.is_generated(cls.__new__):
        _refuse_own(cls, ("__init__", *TUPLE_HOOKS))
        bound = bind(state, generated_signature(cls.__new__), arguments)
        return struct_of(cls, [bound[name] for name in classes.attribute_names(cls)])
    return _construct_object(state, cls, arguments)


def _refuse_own(cls: type, names: tuple[str, ...]) -> None:
    """Refuse a class that has written any of these methods, which compiled code would not call."""
    for name in names:
        if isinstance(classes.member(cls, name), FunctionType):
            raise Obstacle(f"a {cls.__name__}, which has its own `{name}`, does not compile")


def _refuse_descriptors(cls: type) -> None:
    for name in classes.attribute_names(cls):
        found = classes.member(cls, name)
        if hasattr(type(found), "__set__") and not isinstance(found, MemberDescriptorType):
            raise Obstacle(f"a {cls.__name__}, whose `{name}` is a descriptor, does not compile")


def _construct_object(state: State, cls: type, arguments: Arguments) -> TypedValue:
    initialiser = classes.member(cls, "__init__")
    is_plain = classes.has_method_of(cls, "__new__", object)
    if not (is_plain and (isinstance(initialiser, FunctionType) or initialiser is object.__init__)):
        raise Obstacle(f"`{cls.__name__}(...)` does not compile")
    if not classes.is_frozen(cls) and not classes.has_method_of(cls, "__setattr__", object):
        raise Obstacle(f"a {cls.__name__}, which has its own `__setattr__`, does not compile")
    _refuse_own(cls, OBJECT_HOOKS)
    _refuse_descriptors(cls)
    if initialiser is object.__init__:
        bind(state, Signature([], [], {}), arguments)  # it takes none
    if not classes.is_generated(initialiser):
        made = _blank(state, cls)
        if initialiser is not object.__init__:
            positional = [made, *arguments.positional]
            state.apply(known(initialiser), arguments._replace(positional=positional))
        return _finished(state, made)

    fields = _dataclass_fields(state, cls, arguments)
    # An inherited `__init__` does not call a `__post_init__` that only the subclass has.
    has_finisher = "__post_init__" in initialiser.__code__.co_names
    if not has_finisher and tuple(fields) == classes.field_names(cls):
        return struct_of(cls, list(fields.values()))
    made = _blank(state, cls)
    for name, value in fields.items():
        members.set_attribute(state, made, name, value)
    if has_finisher:
        state.call(classes.member(cls, "__post_init__"), made)
    return _finished(state, made)


def _dataclass_fields(state: State, cls: type, arguments: Arguments) -> dict[str, TypedValue]:
    signature = generated_signature(classes.member(cls, "__init__"))
    bound, fields = bind(state, signature, arguments), {}
    for field in dataclasses.fields(cls):
        value = bound.pop(field.name, None)
        is_given = value is not None and value is not signature.defaults.get(field.name)
        if field.default_factory is not dataclasses.MISSING and not is_given:
            fields[field.name] = state.call(field.default_factory)
        elif value is not None:
            fields[field.name] = value
        elif field.default is not dataclasses.MISSING:
            fields[field.name] = known(field.default)
    if bound:
        raise Obstacle("a dataclass with an InitVar does not compile")
    return fields


def _blank(state: State, cls: type) -> TypedValue:
    return struct_of(cls, [boxes.new_variable(state) for _ in classes.attribute_names(cls)])


def _finished(state: State, made: TypedValue) -> TypedValue:
    if classes.is_frozen(made.cls):
        return struct_of(made.cls, members.fields_of(state, made))
    return made


def replace_in_dataclass(
    state: State, original: TypedValue, changes: dict[str, TypedValue]
) -> TypedValue:
    """Translate `dataclasses.replace`."""
    cls = original.cls
    if not dataclasses.is_dataclass(cls):
        state.trap_on_error(f"a {cls.__name__} is no dataclass")
    names = [field.name for field in dataclasses.fields(cls) if field.init]
    _check_names(state, cls, names, changes)
    fields = {name: changes.get(name) or members.attribute(state, original, name) for name in names}
    return construct(state, cls, Arguments([], fields))


def replace_in_named_tuple(
    state: State, original: TypedValue, changes: dict[str, TypedValue]
) -> TypedValue:
    """Translate a named tuple's `_replace`, which calls neither `__new__` nor `__init__`."""
    cls = original.cls
    if not classes.is_named_tuple(cls):
        state.trap_on_error(f"a {cls.__name__} is no named tuple")
    _refuse_own(cls, TUPLE_HOOKS)
    fields = dict(
        zip(classes.attribute_names(cls), members.fields_of(state, original), strict=True)
    )
    _check_names(state, cls, fields, changes)
    return struct_of(cls, list((fields | changes).values()))


def _check_names(
    state: State, cls: type, names: Iterable[str], changes: dict[str, TypedValue]
) -> None:
    if unknown := changes.keys() - names:
        state.trap_on_error(f"a {cls.__name__} has no field `{min(unknown)}`")
