"""Functions written in Python: binding their arguments, and inlining their bodies."""

import ast
import inspect
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from types import FunctionType
from typing import NamedTuple

from cgt.compiler import ir
from cgt.compiler.front import BadArguments, Obstacle, Unreachable, memory, operators, variables
from cgt.compiler.front.frames import (
    LIBRARY,
    Closure,
    Consumer,
    Frame,
    FunctionSource,
    library_source,
)
from cgt.compiler.front.scopes import Routine, Scoped
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import KEYWORDS, TypedValue, known, struct_of

MOST_INLINED = 150  # the depth to which calls may be inlined


class Signature(NamedTuple):
    positional: list[str]
    keyword_only: list[str]
    defaults: Mapping[str, TypedValue]
    rest: str | None = None
    keywords: str | None = None
    unnamed: int = 0  # how many of the first cannot be given by name


def definition_of(state: State, function: TypedValue) -> tuple[FunctionSource, Routine]:
    if isinstance(function.type.cls, Closure):
        return function.type.cls.source, function.type.cls.routine
    real: FunctionType = function.constant
    if real not in state.inference.sources:
        is_library = str(real.__globals__.get("__name__")).startswith(LIBRARY)
        state.inference.sources[real] = library_source(real) if is_library else FunctionSource(real)
    source = state.inference.sources[real]
    return source, source.routine


def closure(state: State, node: Scoped) -> TypedValue:
    """Make the closure for a `def`, a lambda or a comprehension."""
    outer = state.frame.routine
    routine = outer.inner[node]
    is_recursive = routine.name in routine.free and outer.names_only(routine)
    captured = [
        name
        for name in routine.free
        if variables.is_local(state, name) and not (is_recursive and name == routine.name)
    ]
    defaults = _default_nodes(routine.arguments)
    fields = [state.evaluate(default) for default in defaults.values()]
    fields[:0] = [variables.slot(state, name) for name in captured]
    synthetic = Closure(state.frame.source, routine, tuple(captured), tuple(defaults), is_recursive)
    return struct_of(synthetic, fields)


def _default_nodes(arguments: ast.arguments) -> dict[str, ast.expr]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaulted = positional[len(positional) - len(arguments.defaults) :]
    pairs = [
        *zip(defaulted, arguments.defaults, strict=True),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {parameter.arg: default for parameter, default in pairs if default}


def signature_of(function: TypedValue, routine: Routine) -> Signature:
    given, synthetic = routine.arguments, function.type.cls
    positional = [each.arg for each in (*given.posonlyargs, *given.args)]
    if isinstance(synthetic, Closure):
        defaults = dict(
            zip(synthetic.defaulted, function.pieces()[len(synthetic.captured) :], strict=True)
        )
    else:
        real = function.constant
        listed = zip(reversed(positional), reversed(real.__defaults__ or ()), strict=False)
        defaults = {name: known(v) for name, v in (*listed, *(real.__kwdefaults__ or {}).items())}
    rest, keywords = (each.arg if each else None for each in (given.vararg, given.kwarg))
    keyword_only = [each.arg for each in given.kwonlyargs]
    return Signature(positional, keyword_only, defaults, rest, keywords, len(given.posonlyargs))


def generated_signature(function: Callable[..., object]) -> Signature:
    """Read the signature of a generated `__init__` or `__new__`, less its first parameter."""
    _, *parameters = inspect.signature(function).parameters.values()
    return Signature(
        [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY],
        [each.name for each in parameters if each.kind is each.KEYWORD_ONLY],
        {each.name: known(each.default) for each in parameters if each.default is not each.empty},
    )


def bind(state: State, signature: Signature, arguments: Arguments) -> dict[str, TypedValue]:
    """Match the arguments of a call to the parameters, and return each parameter's value."""
    given, rest = list(arguments.positional), arguments.rest
    if rest:
        wanted = [name for name in signature.positional if name not in arguments.keywords]
        taken = max(len(wanted) - len(given), 0)
        length = memory.length_of(state, rest)
        state.guard(
            state.code.compare("sge" if signature.rest else "eq", length, taken), ir.INEXACT
        )
        given += [memory.item_at(state, rest, ir.word(index)) for index in range(taken)]
        rest = operators.subscript(state, rest, known(slice(taken, None)))
    bound = dict(zip(signature.positional, given, strict=False))
    extra = struct_of(tuple, given[len(signature.positional) :])
    if signature.rest:
        bound[signature.rest] = (
            operators.concatenated(state, tuple, [extra, rest]) if rest else extra
        )
    elif len(given) > len(signature.positional):
        raise BadArguments("a call with so many arguments does not compile")
    others = []
    for name, value in arguments.keywords.items():
        if name in (*signature.positional[signature.unnamed :], *signature.keyword_only):
            if name in bound:
                state.trap_on_error(f"the argument `{name}` is given twice")
            bound[name] = value
        elif signature.keywords:
            others.append(struct_of(tuple, [known(name), value]))
        else:
            raise BadArguments(f"the argument `{name}` does not compile here")
    if signature.keywords:
        bound[signature.keywords] = struct_of(KEYWORDS, others)
    for name in (*signature.positional, *signature.keyword_only):
        if name not in bound:
            if name not in signature.defaults:
                state.trap_on_error(f"the argument `{name}` is missing")
            bound[name] = signature.defaults[name]
    return bound


def check_keywords_are_passed_on(routine: Routine) -> None:
    """Refuse a function that reads its `**keywords`, which compiled code does not make a dict."""
    if not (parameter := routine.arguments.kwarg):
        return
    nodes = list(ast.walk(routine.node))
    passed_on = [each.value for each in nodes if isinstance(each, ast.keyword) and not each.arg]
    for node in nodes:
        if isinstance(node, ast.Name) and node.id == parameter.arg and node not in passed_on:
            raise Obstacle(f"`**{parameter.arg}` compiles only if it is just passed on, with `**`")


def active_frame(state: State, routine: Routine) -> Frame | None:
    """Find the frame in which a routine is already being translated, if there is one."""
    frame: Frame | None = state.frame
    while frame and frame.routine is not routine:
        frame = frame.caller
    return frame


def inline(
    state: State,
    function: TypedValue,
    parameters: list[TypedValue],
    consumer: Consumer | None = None,
    outline: Hashable = None,
) -> TypedValue:
    """Inline a function's body. `parameters` are in the order of `Routine.parameters`."""
    source, routine = definition_of(state, function)
    caller = state.frame
    site = state.site(routine)
    end = state.label()
    end.is_return = True
    if caller.depth == MOST_INLINED:
        raise Obstacle("calls nest too deeply here")
    state.frames += 1
    frame = Frame(
        state.frames, site, source, routine, caller, end, consumer, outline, caller.depth + 1
    )
    given = dict(zip(routine.parameters(), parameters, strict=True))
    if isinstance(synthetic := function.type.cls, Closure):
        given.update(zip(synthetic.captured, function.pieces(), strict=False))
        if synthetic.is_recursive:
            given[routine.name] = function
    state.frame = frame
    try:
        with suppress(Unreachable):
            variables.declare(state, given)
            state.run(routine.body)
            state.arrive(end)
    finally:
        state.frame = caller
    if frame.is_poisoned:
        raise Obstacle
    return state.land(end)
