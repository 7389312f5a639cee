"""Pieces of syntax that the translator builds."""

import ast
from collections.abc import Iterable
from typing import Any


def statement(text: str, origin: ast.AST, **parts: ast.expr) -> ast.stmt:
    """A statement on the line of `origin`, with some of its names replaced by expressions."""

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parts.get(node.id, node)

    tree = ast.parse(text).body[0]
    for node in ast.walk(tree):
        ast.copy_location(node, origin)
    filled: ast.stmt = Fill().visit(tree)
    return filled


def call(name: str, *arguments: ast.expr, keywords: Iterable[ast.keyword] = ()) -> ast.Call:
    return ast.Call(ast.parse(name, mode="eval").body, list(arguments), list(keywords))


def reduction(
    steps: tuple[str, str, str],
    parameters: list[str],
    clauses: list[ast.comprehension],
    entry: ast.expr,
    origin: ast.AST,
) -> ast.FunctionDef:
    """A function that takes one step before, one within and one after a comprehension's loops."""
    before, body, after = (statement(step, origin, ENTRY=entry) for step in steps)
    for clause in reversed(clauses):
        for test in reversed(clause.ifs):
            body = ast.copy_location(ast.If(test, [body], []), origin)
        body = ast.copy_location(ast.For(clause.target, clause.iter, [body], []), origin)
    tree = statement(f"def reduction({', '.join(parameters)}): pass", origin)
    assert isinstance(tree, ast.FunctionDef)
    tree.body = [before, body, after]
    return tree


def gathering(generator: ast.FunctionDef) -> list[ast.stmt]:
    """The body of a generator, changed to return a list."""

    class Gather(ast.NodeTransformer):
        def visit_Expr(self, node: ast.Expr) -> Any:
            if not (isinstance(node.value, ast.Yield) and node.value.value):
                return node
            return [
                statement("found__.append(ck.immutable(ENTRY))", node, ENTRY=node.value.value),
                statement("assert len(found__) < rt.LONGEST_LIST", node),  # it may have no end
            ]

        def visit_Return(self, node: ast.Return) -> Any:
            return statement("return found__", node)

    Gather().visit(generator)
    start, end = (statement(text, generator) for text in ("found__ = []", "return found__"))
    # Running ahead of the caller shows only if the two share something that can change.
    checks = [statement(f"ck.immutable({each.arg})", generator) for each in generator.args.args]
    return [*checks, start, *generator.body, end]


def hoist_assignment(node: ast.If) -> ast.stmt | None:
    """Take a leading `name := value` out of a test. Numba loses track of such values."""
    owner: Any = node
    while field := next(
        (f for f in ("test", "operand", "left", "values") if hasattr(owner, f)), ""
    ):
        first = owner.values[0] if field == "values" else getattr(owner, field)
        if isinstance(first, ast.NamedExpr):
            name = ast.Name(first.target.id, ast.Load())
            setattr(owner, field, [name, *owner.values[1:]] if field == "values" else name)
            return ast.copy_location(ast.Assign([first.target], first.value), node)
        owner = first
    return None
