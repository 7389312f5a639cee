"""What a function's names stand for, where that is known before it runs."""

import ast
import builtins
import operator
from collections.abc import Mapping
from types import FunctionType
from typing import Any

from cgt.compiler.constants import is_scalar

UNKNOWN: Any = object()
COMPARISONS: dict[type, Any] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
}


class Scope:
    def __init__(self, function: FunctionType, tree: ast.FunctionDef, fixed: Mapping[str, Any]):
        self.fixed = fixed
        self.assigned = {name.id for name in names_in(tree) if not isinstance(name.ctx, ast.Load)}
        parameters = {node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg)}
        self.variables = (self.assigned | parameters) - set(fixed)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        closure = {name: cell.cell_contents for name, cell in cells}
        self._known = {**vars(builtins), **function.__globals__, **closure, **fixed}

    def value(self, node: ast.AST) -> Any:
        """The value of an expression, or UNKNOWN if only running it can tell."""
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name not in self.variables:
                if name not in self._known:
                    raise NameError(f"{name} is not defined")
                return self._known[name]
            case ast.Attribute(owner, name) if (value := self.value(owner)) is not UNKNOWN:
                return getattr(value, name)  # a property runs now, in Python
            case ast.Call(ast.Name("super"), []):
                return super(self._known["__class__"], next(iter(self.fixed.values())))
            case ast.Call(name, [entries]) if self.value(name) is len:
                return UNKNOWN if (value := self.value(entries)) is UNKNOWN else len(value)
            case ast.UnaryOp(ast.Not(), operand) if (value := self.value(operand)) is not UNKNOWN:
                return not value
            case ast.Compare(left, [sign], [right]) if type(sign) in COMPARISONS:
                a, b = self.value(left), self.value(right)
                if a is not UNKNOWN and b is not UNKNOWN and (is_scalar(a) or is_scalar(b)):
                    return COMPARISONS[type(sign)](a, b)
        return UNKNOWN


def names_in(tree: ast.AST) -> list[ast.Name]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Name)]


def free_names(tree: ast.AST) -> set[str]:
    """The names that code reads, other than the variables of its own comprehensions."""
    if isinstance(tree, ast.Name):
        return set() if isinstance(getattr(tree, "ctx", None), ast.Store) else {tree.id}
    names = {name for child in ast.iter_child_nodes(tree) for name in free_names(child)}
    if isinstance(tree, ast.ListComp):
        own = {name.id for clause in tree.generators for name in names_in(clause.target)}
        return (names - own) | free_names(tree.generators[0].iter)
    return names
