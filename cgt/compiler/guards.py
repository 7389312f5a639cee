"""Put a check on each operation of a plugin that Numba might carry out differently from Python."""

import ast
import copy
from typing import Any

from cgt.compiler import subset
from cgt.compiler.scope import free_names, names_in
from cgt.compiler.source import NotCompiled, Place
from cgt.compiler.syntax import call, statement


def guard(function: ast.FunctionDef, file: str) -> None:
    Operations(file).visit(function)
    Bindings(function).guard()


class Operations(ast.NodeTransformer):
    def __init__(self, file: str) -> None:
        self.place = Place(file, 0)

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt) and hasattr(node, "lineno"):
            self.place = self.place._replace(line=node.lineno)
        place = self.place
        self.generic_visit(node)
        if isinstance(node, ast.If | ast.IfExp | ast.While):
            node.test = _truth(node.test)
        try:
            new = self.checked(node)
        except NotCompiled as reason:
            raise NotCompiled(str(reason), place) from None
        return ast.copy_location(new, node)

    def checked(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.UnaryOp(ast.USub(), ast.Constant()):
                pass
            case ast.UnaryOp(ast.Not(), operand):
                node.operand = _truth(operand)
            case ast.UnaryOp(sign, operand) if type(sign) in subset.OPERATORS:
                return call(f"ck.{subset.OPERATORS[type(sign)]}", operand)
            case ast.BinOp(left, sign, right) if type(sign) in subset.OPERATORS:
                return call(f"ck.{subset.OPERATORS[type(sign)]}", left, right)
            case ast.AugAssign(target, sign, value) if type(sign) in subset.IN_PLACE:
                if any(getattr(each, "attr", "") == "pop" for each in ast.walk(target)):
                    raise NotCompiled("pop() inside an index needs a line of its own.")
                old = copy.deepcopy(target)
                old.ctx = ast.Load()
                return ast.Assign([target], call(f"ck.{subset.IN_PLACE[type(sign)]}", old, value))
            case ast.Subscript(_, ast.Slice(), ast.Store()):
                raise NotCompiled("assigning to a slice does not compile. Use a loop.")
            case ast.Compare():
                return self.comparison(node)
            case ast.Call(ast.Name("range"), bounds):
                node.args = [call("ck.bound", each) for each in bounds]
            case ast.Call(ast.Attribute(ast.Name("rt"), "least" | "most"), [_, _] as pair):
                node.args = [call("comparable__", each) for each in pair]
            case ast.Call(ast.Name("sorted"), [entries]):
                node.args = [call("ck.unrounded", entries)]
            case ast.Call(ast.Attribute(owner, "index" | "remove" | "sort") as method, arguments):
                method.value = call("ck.unrounded", owner)
                node.args = [call("ck.unrounded", each) for each in arguments]
        return node

    def comparison(self, node: ast.Compare) -> ast.AST:
        for sign, right in zip(node.ops, node.comparators, strict=True):
            if isinstance(sign, ast.Is | ast.IsNot):
                if len(node.ops) > 1 or getattr(right, "value", 0) is not None:
                    raise NotCompiled("`is` compiles only before None. Use ==.")
                return node
        node.left = call("comparable__", node.left)
        node.comparators = [
            call("ck.unrounded" if isinstance(sign, ast.In | ast.NotIn) else "comparable__", right)
            for sign, right in zip(node.ops, node.comparators, strict=True)
        ]
        match node.ops:
            case [ast.Eq()]:
                return call("ck.equal", node.left, *node.comparators)
            case [ast.NotEq()]:
                return ast.UnaryOp(ast.Not(), call("ck.equal", node.left, *node.comparators))
        return node


def _truth(test: ast.expr) -> ast.expr:
    if isinstance(test, ast.BoolOp):
        return ast.BoolOp(test.op, [_truth(each) for each in test.values])
    is_bool = isinstance(test, ast.Compare | ast.UnaryOp | ast.Constant)
    return test if is_bool else call("ck.truth", test)


class Bindings:
    """A variable that was never assigned reads as 0 under Numba. Flag those that might be."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self.function = function
        self.parameters = {argument.arg for argument in function.args.args}
        self.variables = _stored(function) - self.parameters
        self.doubtful: set[str] = set()

    def guard(self) -> None:
        body = self.function.body
        self.follow(body, self.parameters)
        if self.doubtful:
            self.flag(body)
            body[:0] = [
                statement(f"{name}__set = False", body[0]) for name in sorted(self.doubtful)
            ]

    def follow(self, block: list[ast.stmt], bound: set[str]) -> set[str]:
        """Check each doubtful read, and return what is sure to be assigned after the block."""
        for node in list(block):
            head = getattr(node, "test", None) or getattr(node, "iter", node)
            read = free_names(head)
            if isinstance(node, ast.AugAssign):
                read |= _stored(node.target)
            for name in sorted(read & self.variables - bound):
                self.doubtful.add(name)
                block.insert(block.index(node), statement(f"assert {name}__set", node))
            if isinstance(node, ast.If):
                bound = self.follow(node.body, bound) & self.follow(node.orelse, bound)
            elif isinstance(node, ast.For | ast.While):
                self.follow(node.body, bound | _stored(getattr(node, "target", head)))
                self.follow(node.orelse, bound)
            elif isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
                return self.variables | bound
            else:
                bound = bound | _stored(node)
        return bound

    def flag(self, block: list[ast.stmt]) -> None:
        for node in list(block):
            if isinstance(node, ast.If | ast.For | ast.While):
                self.flag(node.body)
                self.flag(node.orelse)
            if isinstance(node, ast.For):
                node.body[:0] = self._flags(node.target, node)
            elif isinstance(node, ast.Assign):
                after = block.index(node) + 1
                block[after:after] = self._flags(node, node)

    def _flags(self, target: ast.AST, origin: ast.stmt) -> list[ast.stmt]:
        names = sorted(_stored(target) & self.doubtful)
        return [statement(f"{name}__set = True", origin) for name in names]


def _targets(tree: ast.AST) -> list[ast.Name]:
    clauses = [node for node in ast.walk(tree) if isinstance(node, ast.comprehension)]
    return [name for clause in clauses for name in names_in(clause.target)]


def _stored(tree: ast.AST) -> set[str]:
    stores = (n for n in names_in(tree) if isinstance(getattr(n, "ctx", None), ast.Store))
    return {name.id for name in set(stores) - set(_targets(tree))}
