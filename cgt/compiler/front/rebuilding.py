"""Turn a constant closure, method or iterator back into Python's own object, to be folded."""

import ast
import copy
from types import FunctionType
from typing import Any

from cgt.compiler.front.frames import Method
from cgt.compiler.front.state import Lazy
from cgt.compiler.front.types import Value


def in_python(value: Value) -> Any:
    if value.is_known:
        return value.constant
    maker, given = value.type.cls, list(map(in_python, value.pieces()))
    if isinstance(maker, Lazy):
        return iter(given[1])
    if isinstance(maker, Method):
        return maker.function.__get__(given[0])
    routine, source = maker.routine, maker.source
    names = dict(source.globals)
    for name in routine.free:
        if name in source.enclosing:
            names[name] = source.enclosing[name].cell_contents
    names.update(zip(maker.captured, given, strict=False))
    defaults = dict(zip(maker.defaulted, given[len(maker.captured) :], strict=True))

    arguments = copy.copy(routine.arguments)
    arguments.defaults, arguments.kw_defaults = [], [None] * len(arguments.kwonlyargs)
    node = ast.parse("def function(): pass").body[0]
    assert isinstance(node, ast.FunctionDef)
    node.args, node.body = _unannotated(arguments), routine.body
    made: dict[str, FunctionType] = {}
    exec(
        compile(ast.fix_missing_locations(ast.Module([node], [])), source.file, "exec"), names, made
    )
    function = made["function"]
    keyword_only = {each.arg for each in arguments.kwonlyargs}
    function.__defaults__ = tuple(v for name, v in defaults.items() if name not in keyword_only)
    function.__kwdefaults__ = {name: v for name, v in defaults.items() if name in keyword_only}
    if maker.knows_itself:
        names[routine.name] = function
    return function


def _unannotated(arguments: ast.arguments) -> ast.arguments:
    arguments = copy.deepcopy(arguments)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return arguments
