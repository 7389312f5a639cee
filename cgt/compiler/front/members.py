"""Translate attribute access and method lookup, on constants, structs and builtin classes."""

import functools
import types
from enum import Enum

from cgt.compiler.front import Obstacle, boxes, classes, containers
from cgt.compiler.front.classes import MISSING
from cgt.compiler.front.folding import fold
from cgt.compiler.front.frames import Method
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import SIMPLE, BoxedVariable, Struct, TypedValue, known, struct_of
from cgt.compiler.library.marks import SyntheticClass
from cgt.compiler.library.stand_ins import METHODS
from cgt.runtime import recipes

COMPARISONS = {"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"}
CACHED = type(functools.cache(len))
DESCRIPTORS = (types.MethodDescriptorType, types.WrapperDescriptorType)
BINDING = (types.FunctionType, CACHED, *DESCRIPTORS)  # which take their owner as first argument


class _Super(SyntheticClass):
    """The class of `super()`'s result: a struct of the calling class and the receiver."""

    __name__ = "super"
    imitates = super


SUPER = _Super()


def find(cls: type, name: str, after: type | None = None) -> object:
    """Look a member up along a class's MRO, preferring the library's stand-ins for builtins."""
    bases = cls.__mro__
    for base in bases[bases.index(after) + 1 if after else 0 :]:
        for stand_in in METHODS[base].__mro__[:-1] if base in METHODS else ():
            if name in vars(stand_in):
                return vars(stand_in)[name]
        if name in vars(base):
            return vars(base)[name]
    return MISSING


def owner_of(cls: type, name: str) -> type:
    """Find the class in an MRO that defines a member."""
    return next(base for base in cls.__mro__ if name in vars(base))


def special(value: TypedValue, name: str) -> object:
    """Find the special method that Python would call for an operator, or return MISSING."""
    if value.cls is type(None) and name in COMPARISONS:
        return MISSING  # from Python 3.12 it has its own, which do as those of `object`
    found = find(value.cls, name)
    return MISSING if found is None or found is vars(object).get(name) else found


def attribute(state: State, owner: TypedValue, name: str) -> TypedValue:
    return state.split(owner, lambda each: _attribute(state, each, name))


def _attribute(state: State, owner: TypedValue, name: str) -> TypedValue:
    if owner.is_known:
        return _of_constant(state, owner, name)
    cls, after = owner.cls, None
    if owner.type.cls is SUPER:
        asker, owner = owner.pieces()
        cls, after = owner.cls, asker.constant
    elif isinstance(owner.type, Struct) and _is_field(cls, name):
        field = owner.pieces()[classes.attribute_names(cls).index(name)]
        return boxes.read_variable(state, field) if field.type.cls is BoxedVariable else field
    if name == "__class__":
        return state.call(type, owner)
    found = find(cls, name, after)
    if found is MISSING:
        if classes.member(cls, "__getattr__") is not MISSING or isinstance(
            owner.type.cls, SyntheticClass
        ):
            raise Obstacle(f"the attribute `{name}` of a {cls.__name__} does not compile")
        state.trap_on_error(f"a {cls.__name__} has no `{name}`")
    return _bound(state, found, owner, name)


def _is_field(cls: type, name: str) -> bool:
    """Say whether an attribute is a struct's field. A named tuple's subclass may hide one."""
    if name not in classes.attribute_names(cls):
        return False
    if classes.is_named_tuple(cls):
        return "_fields" in vars(owner_of(cls, name))
    return True


def _bound(state: State, found: object, owner: TypedValue, name: str) -> TypedValue:
    if isinstance(found, property):
        return state.call(found.fget, owner)
    if isinstance(found, functools.cached_property):
        if classes.field_names(owner.cls) is None:
            raise Obstacle("a cached property compiles only on a frozen dataclass")
        return state.call(found.func, owner)
    if isinstance(found, staticmethod | classmethod):
        return known(found.__get__(None, owner.cls))
    if isinstance(found, functools.partialmethod) and isinstance(found.func, types.FunctionType):
        given = [known(found.func), owner, *map(known, found.args)]
        keywords = {key: known(value) for key, value in found.keywords.items()}
        return state.apply(known(functools.partial), Arguments(given, keywords))
    if not hasattr(type(found), "__get__"):
        return known(found)
    if not isinstance(found, BINDING):
        raise Obstacle(f"the attribute `{name}` of a {owner.cls.__name__} does not compile")
    return struct_of(Method(found), [owner])


def _of_constant(state: State, owner: TypedValue, name: str) -> TypedValue:
    constant = owner.constant
    if type(constant) in classes.CONTAINERS or type(constant) in SIMPLE:
        found = classes.member(type(constant), name)
        if isinstance(found, DESCRIPTORS):
            return struct_of(Method(found), [owner])
    elif isinstance(constant, types.ModuleType | Enum) and hasattr(constant, name):
        if isinstance(constant, types.ModuleType) or name in ("name", "value"):
            return known(getattr(constant, name))
    elif name in getattr(constant, "__dict__", ()) and not isinstance(constant, type):
        if classes.member(type(constant), name).__class__ is not property:
            return known(getattr(constant, name))
    elif isinstance(classes.member(type(constant), name), types.FunctionType):
        return known(getattr(constant, name))
    if folded := fold(state, known(getattr), Arguments([owner, known(name)])):
        return folded
    found = classes.member(type(constant), name)
    if isinstance(found, property):
        return state.call(found.fget, owner)
    if not hasattr(constant, name):
        state.trap_on_error(f"a {owner.cls.__name__} has no `{name}`")
    raise Obstacle(
        f"`{name}` is not the same each time that it is read", recipe=recipes.for_object(constant)
    )


def set_attribute(state: State, owner: TypedValue, name: str, value: TypedValue) -> None:
    if owner.is_known:
        containers.refuse_change(state, owner)
    found = classes.member(owner.cls, name)
    if isinstance(found, property):
        state.call(found.fset, owner, value)
        return
    names = classes.attribute_names(owner.cls) if isinstance(owner.type, Struct) else ()
    field = owner.pieces()[names.index(name)] if name in names else None
    if field is None or field.type.cls is not BoxedVariable:
        raise Obstacle(f"setting `{name}` of a {owner.cls.__name__} does not compile")
    boxes.write_variable(state, field, value)


def fields_of(state: State, value: TypedValue) -> list[TypedValue]:
    """List the fields of a dataclass, or the items of a tuple whose length is a constant."""
    if issubclass(value.cls, tuple) or isinstance(value.type.cls, SyntheticClass):
        return list(map(known, value.constant)) if value.is_known else value.pieces()
    return [attribute(state, value, name) for name in classes.attribute_names(value.cls)]


def standard_owner(function: types.FunctionType) -> type | None:
    """Find the class, such as Counter, that owns this method, if the method has a stand-in."""
    for cls, stand_in in METHODS.items():
        if vars(cls).get(function.__name__) is function and function.__name__ in dir(stand_in):
            return cls if find(cls, function.__name__) is not function else None
    return None
