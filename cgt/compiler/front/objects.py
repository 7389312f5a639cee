"""Make objects of the rules' own classes: named tuples, dataclasses, enums and plain classes."""

import dataclasses
from enum import Enum
from types import FunctionType

from cgt.compiler.front import classes, members, memory
from cgt.compiler.front.functions import bind, generated_signature
from cgt.compiler.front.signals import Obstacle
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import Value, known, record
from cgt.compiler.library import sequences


def construct(state: State, cls: type, arguments: Arguments) -> Value:
    if issubclass(cls, Enum):
        return state.call(sequences.member_valued, known(cls), *arguments.positional)
    if classes.is_named_tuple(cls) and classes.is_generated(cls.__new__):
        bound = bind(state, generated_signature(cls.__new__), arguments)
        return record(cls, [bound[name] for name in classes.attribute_names(cls)])
    initialiser = classes.member(cls, "__init__")
    is_plain = cls.__new__ is object.__new__ and type(cls).__call__ is type.__call__
    if not (is_plain and (isinstance(initialiser, FunctionType) or initialiser is object.__init__)):
        raise Obstacle(f"`{cls.__name__}(...)` does not compile")
    if not classes.is_frozen(cls) and cls.__setattr__ is not object.__setattr__:
        raise Obstacle(f"a {cls.__name__}, which has its own `__setattr__`, does not compile")
    if not classes.is_generated(initialiser):
        made = _blank(state, cls)
        if initialiser is not object.__init__:
            positional = [made, *arguments.positional]
            state.apply(known(initialiser), arguments._replace(positional=positional))
        return _finished(state, made)

    fields = _dataclass_fields(state, cls, arguments)
    finisher = classes.member(cls, "__post_init__")
    if classes.is_frozen(cls) and finisher is classes.MISSING:
        return record(cls, list(fields.values()))
    made = _blank(state, cls)
    for name, value in fields.items():
        members.set_attribute(state, made, name, value)
    if finisher is not classes.MISSING:
        state.call(finisher, made)
    return _finished(state, made)


def _dataclass_fields(state: State, cls: type, arguments: Arguments) -> dict[str, Value]:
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


def _blank(state: State, cls: type) -> Value:
    return record(cls, [memory.new_variable(state) for _ in classes.attribute_names(cls)])


def _finished(state: State, made: Value) -> Value:
    if classes.is_frozen(made.cls):
        return record(made.cls, members.fields_of(state, made))
    return made


def replace(state: State, original: Value, changes: dict[str, Value]) -> Value:
    """As `dataclasses.replace`, and as a named tuple's `_replace`."""
    cls = original.cls
    if classes.is_named_tuple(cls):
        names = list(classes.attribute_names(cls))
    elif dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls) if field.init]
    else:
        state.mistake(f"a {cls.__name__} has no fields to replace")
    if unknown := changes.keys() - names:
        state.mistake(f"a {cls.__name__} has no field `{min(unknown)}`")
    fields = {name: changes.get(name) or members.attribute(state, original, name) for name in names}
    if classes.is_named_tuple(cls):
        return record(cls, list(fields.values()))
    return construct(state, cls, Arguments([], fields))
