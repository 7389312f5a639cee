"""Translate set displays, such as `{a, *b}`, by CPython's steps, which decide their order."""

import ast
import sys

from cgt.compiler.front import classes, iteration
from cgt.compiler.front.folding import fold
from cgt.compiler.front.state import Arguments, State
from cgt.compiler.front.types import TypedValue, known, struct_of
from cgt.compiler.library import sets
from cgt.runtime.codes import with_nested

LEAST_PREBUILT = 3  # literals, from which CPython makes a frozenset when it compiles a display
LITERAL = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.Subscript)

Part = tuple[bool, TypedValue]
"""An element of a display: whether it is starred, and its value."""


def evaluate(state: State, node: ast.Set) -> TypedValue:
    if len(node.elts) >= LEAST_PREBUILT and (prebuilt := _prebuilt(state, node)):
        state.frame.node = node
        return _of_constants(state, [(True, known(prebuilt))])
    elements, constants = list(node.elts), []
    while elements:
        part = _part(state, node, elements.pop(0))
        if not part[1].is_known:
            break
        constants.append(part)
    else:
        return _of_constants(state, constants)
    result = _made(state, [*constants, part])
    for element in elements:
        _include(state, result, _part(state, node, element))
    return result


def evaluate_iterable(state: State, node: ast.expr) -> TypedValue:
    """Evaluate what a loop runs over. For a display of literals, that is CPython's frozenset."""
    if isinstance(node, ast.Set) and (prebuilt := _prebuilt(state, node)):
        return known(prebuilt)
    return state.evaluate(node)


def evaluate_first_iterable(state: State, node: ast.expr) -> TypedValue:
    """Evaluate a comprehension's first iterable. Until Python 3.15 it is treated as a loop's."""
    if sys.version_info >= (3, 15):
        return state.evaluate(node)
    return evaluate_iterable(state, node)


def _part(state: State, node: ast.Set, element: ast.expr) -> Part:
    value = state.evaluate(element.value if isinstance(element, ast.Starred) else element)
    state.frame.node = node
    if not isinstance(element, ast.Starred):
        return False, value
    if value.is_known and value.cls not in (*classes.SETS, dict):
        value = iteration.as_sequence(state, value)
    return True, value


def _of_constants(state: State, parts: list[Part]) -> TypedValue:
    pairs = [struct_of(tuple, [known(is_starred), value]) for is_starred, value in parts]
    return fold(state, known(sets.displayed), Arguments(pairs)) or _made(state, parts)


def _made(state: State, parts: list[Part]) -> TypedValue:
    result = state.call(sets.new_set)
    for part in parts:
        _include(state, result, part)
    return result


def _include(state: State, result: TypedValue, part: Part) -> None:
    is_starred, value = part
    state.call(sets.Set.update if is_starred else sets.Set.add, result, value)


def _prebuilt(state: State, node: ast.Set) -> frozenset[object] | None:
    """Find the frozenset that CPython has put in the function's code for a display, if any."""
    parts = [each for item in node.elts for each in ast.walk(item) if isinstance(each, ast.expr)]
    if not all(isinstance(each, LITERAL) for each in parts):
        return None
    values = [state.evaluate(item) for item in node.elts]
    if not all(value.is_known for value in values):
        return None
    wanted = sorted(map(repr, {value.constant for value in values}))
    for code in with_nested(state.frame.source.code):
        for constant in code.co_consts:
            if type(constant) is frozenset and sorted(map(repr, constant)) == wanted:
                return constant
    return None
