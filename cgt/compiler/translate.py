"""Rewrite one Python function as one that Numba compiles to the same effect.

`self` and the other objects known in advance disappear: their attributes become constants, and
their methods functions. A plugin's code also gets the checks of `effects` and `guards`.
"""

import ast
import copy
import functools
import inspect
from collections.abc import Mapping
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, cast

from cgt.compiler import constants, subset
from cgt.compiler.scope import UNKNOWN, Scope, names_in
from cgt.compiler.source import NotCompiled, Place, definition
from cgt.compiler.syntax import call, gathering, hoist_assignment, reduction, statement
from cgt.runtime.faults import is_plugin_file

if TYPE_CHECKING:
    from cgt.compiler.program import Program


class Translator(ast.NodeTransformer):
    def __init__(self, program: "Program", function: FunctionType, fixed: Mapping[str, Any]):
        self.program, self.function = program, function
        self.tree = cast(ast.FunctionDef, copy.deepcopy(definition(function)))
        self.scope = Scope(function, self.tree, fixed)
        file = function.__code__.co_filename
        self.plugin_file = file if is_plugin_file(file) else None
        self.place = Place(file, self.tree.lineno)
        self.consumed: ast.expr | None = None  # the expression that `iterable` is at

    def refuse(self, reason: str) -> NotCompiled:
        return NotCompiled(reason, self.place)

    def translate(self) -> str:
        """Add the function to the program, and return its name there."""
        tree, fixed = self.tree, self.scope.fixed
        if tree.args.vararg or tree.args.kwarg:
            raise self.refuse("*args and **kwargs do not compile. Name each argument.")
        if clash := (self.scope.assigned & set(fixed)) | (self.scope.variables & {"ck", "rt"}):
            raise self.refuse(f"the variable {clash.pop()} needs another name.")
        names = inspect.signature(self.function, follow_wrapped=False).parameters
        header = ", ".join(name for name in names if name not in fixed)
        result = statement(f"def {tree.name}({header}): pass", tree)
        assert isinstance(result, ast.FunctionDef)

        allocated, self.program.allocates = self.program.allocates, False
        result.body = self.block(tree.body[1:] if ast.get_docstring(tree) else tree.body)
        name = self.program.add(result, self.plugin_file)
        # Leaving a generator early leaks what it has allocated, so such a one returns a list.
        if self.program.allocates and inspect.isgeneratorfunction(self.function):
            result.body = gathering(result)
        self.program.allocates |= allocated
        return name

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        for each in statements:
            new = self.visit(each)
            result += new if isinstance(new, list) else [new]
            if isinstance(result[-1], ast.Return | ast.Raise):  # the rest may not compile
                break
        return result or [ast.Pass()]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            self.place = self.place._replace(line=node.lineno)
        try:
            if isinstance(node, ast.expr) and (value := self.scope.value(node)) is not UNKNOWN:
                if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                    raise self.refuse("rules that change the game's attributes do not compile.")
                if self.plugin_file and type(value) in (list, range):
                    # Out in the open, it must not pass for a tuple.
                    return self.copy(self.program.constant(value))
                return self.program.constant(value)
            new = super().visit(node)
            return ast.copy_location(new, node) if isinstance(new, ast.stmt) else new
        except constants.Unwritable as error:
            raise self.refuse(str(error)) from None
        except (NotCompiled, RecursionError):
            raise
        except Exception as error:  # from looking up a name, or from a property
            raise self.refuse(f"{type(error).__name__}: {error}.") from error

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, subset.PLAIN_SYNTAX):
            otherwise = f"this {type(node).__name__} does not compile. Use ints, tuples and loops."
            raise self.refuse(subset.REFUSALS.get(type(node), otherwise))
        self.program.allocates |= isinstance(node, ast.List | ast.ListComp)
        self.program.has_floats |= isinstance(node, ast.Div)
        return super().generic_visit(node)

    # Statements

    def visit_If(self, node: ast.If) -> Any:
        if (test := self.scope.value(node.test)) is not UNKNOWN:
            return self.block(node.body if test else node.orelse)
        if assignment := hoist_assignment(node):
            return self.block([assignment, node])
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> Any:
        # Python takes over on any exception, and raises the real one.
        return statement("raise RuntimeError", node)

    def visit_Assert(self, node: ast.Assert) -> Any:
        return ast.Assert(self.visit(node.test))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return ast.Pass()
        return ast.Assign([self.visit(node.target)], self.visit(node.value))

    def visit_Expr(self, node: ast.Expr) -> Any:
        if isinstance(node.value, ast.YieldFrom):
            loop = statement("for each__ in (): yield each__", node)
            assert isinstance(loop, ast.For)
            loop.iter = self.iterable(node.value.value)
            return loop
        return self.generic_visit(node)

    def visit_Return(self, node: ast.Return) -> Any:
        if self.tree.name in subset.ITERABLE_RULES:  # whose callers go through the result once
            self.consumed = node.value
        return self.generic_visit(node)

    def visit_For(self, node: ast.For) -> Any:
        target, entries = self.visit(node.target), self.iterable(node.iter)
        return ast.For(
            target, entries, self.block(node.body), node.orelse and self.block(node.orelse)
        )

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        tests = [self.visit(test) for test in node.ifs]
        return ast.comprehension(self.visit(node.target), self.iterable(node.iter), tests, 0)

    # Expressions

    def iterable(self, node: ast.expr) -> Any:
        """Something that is gone through once, here and now. Its exact type does not matter."""
        value = self.scope.value(node)
        if type(value) in (set, frozenset):
            return self.program.constant(tuple(value))
        if constants.is_rows(value):
            self.program.allocates = True
            return call("rt.each_row", self.program.rows(value))
        if isinstance(node, ast.List) and node.elts:
            return self.visit(ast.Tuple(node.elts, ast.Load()))
        self.consumed = node
        return self.view(node)

    def view(self, node: ast.expr) -> Any:
        """Something that is only read from, so that a constant need not be copied."""
        if type(value := self.scope.value(node)) in (list, range):
            return self.program.constant(value)
        return self.row(node) or self.visit(node)

    def row(self, node: ast.expr) -> Any:
        """A view of one row of a constant table, if that is what this is. It is an array."""
        if isinstance(node, ast.Subscript) and constants.is_rows(
            rows := self.scope.value(node.value)
        ):
            return call("rt.row", self.program.rows(rows), self.visit(node.slice))
        return None

    def copy(self, constant: ast.expr) -> ast.expr:
        self.program.allocates = True
        node = call("list", constant)
        self.program.effects.copies.add(node)
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        return node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        raise self.refuse(f"the attribute .{node.attr} does not compile. Use a plain tuple.")

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        if (test := self.scope.value(node.test)) is not UNKNOWN:
            return self.visit(node.body if test else node.orelse)
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        match node:
            case ast.Compare(entry, [ast.In() | ast.NotIn() as sign], [entries]):
                if isinstance(entries, ast.Set):
                    entries = ast.Tuple(entries.elts, ast.Load())
                owner = self.scope.value(entries)
                if owner is UNKNOWN or constants.is_data(owner):
                    return ast.Compare(self.visit(entry), [sign], [self.iterable(entries)])
                found = self.call_python(owner.__contains__, [entry], [])
                return found if isinstance(sign, ast.In) else ast.UnaryOp(ast.Not(), found)
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        index = node.slice
        if isinstance(index, ast.Slice | ast.Tuple) or not isinstance(node.ctx, ast.Load):
            if self.scope.value(node.value) is not UNKNOWN and isinstance(node.ctx, ast.Store):
                raise self.refuse("rules that change a table outside them do not compile.")
            return self.generic_visit(node)
        if row := self.row(node):  # as an array it would add and multiply in other ways
            return self.copy(row)
        entries = self.view(node.value)
        known = self.scope.value(node.value) is not UNKNOWN
        literal = isinstance(getattr(index, "operand", index), ast.Constant)
        if known or (self.plugin_file and not literal):
            return call("rt.item", entries, self.visit(index))
        return ast.Subscript(entries, self.visit(index), ast.Load())

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        if node is not self.consumed:
            raise self.refuse(subset.ONE_SHOT)
        entries = self.visit(ast.ListComp(node.elt, node.generators))
        self.program.effects.early.add(entries)
        return entries

    def visit_Call(self, node: ast.Call) -> Any:
        consumed = node is self.consumed
        if isinstance(node.func, ast.Attribute):
            owner = self.scope.value(node.func.value)
            if owner is UNKNOWN or constants.is_data(owner):
                return self.call_method(node.func, node)
        function = self.scope.value(node.func)
        if function is UNKNOWN:
            raise self.refuse("a function held in a variable does not compile. Call it by name.")
        if not consumed and subset.is_one_shot(function):
            raise self.refuse(subset.ONE_SHOT)
        if function in subset.REDUCTIONS and [type(a) for a in node.args] == [ast.GeneratorExp]:
            return self.reduce(function, node.args[0])
        if function not in subset.FUNCTIONS:
            return self.call_python(function, node.args, node.keywords)
        self.program.allocates |= function in subset.ALLOCATING
        self.program.has_floats |= function is float
        keywords = [self.visit(keyword) for keyword in node.keywords]
        if function in (min, max) and len(node.args) > 1 and not keywords:
            pick = functools.partial(call, subset.FUNCTIONS[function].removesuffix("_of"))
            return functools.reduce(pick, map(self.visit, node.args))
        arguments = list(
            map(self.iterable if function in subset.CONSUMERS else self.visit, node.args)
        )
        if function is tuple:
            arguments.insert(0, self.program.constant(self.program.example))
        return call(subset.FUNCTIONS[function], *arguments, keywords=keywords)

    def call_method(self, method: ast.Attribute, node: ast.Call) -> Any:
        owner = self.visit(method.value)
        arguments = list(map(self.iterable if method.attr == "extend" else self.visit, node.args))
        if method.attr in subset.OWN_METHODS:
            return call(f"rt.{method.attr}", owner, *arguments)
        if method.attr not in subset.LIST_METHODS:
            raise self.refuse(f"the method .{method.attr}() does not compile. Write it as a loop.")
        keywords = [self.visit(keyword) for keyword in node.keywords]
        return ast.Call(ast.Attribute(owner, method.attr), arguments, keywords)

    def call_python(self, function: Any, nodes: list[ast.expr], named: list[ast.keyword]) -> Any:
        """Call a function of the plugin's own, which is translated in its turn."""
        given: list[Any] = list(nodes)
        if isinstance(function, MethodType):
            function, given = function.__func__, [ast.Constant(function.__self__), *given]
        if hasattr(function, "cache_info") or hasattr(function, "py_func"):  # functools or Numba
            function = function.__wrapped__
        if not isinstance(function, FunctionType) or not _is_translatable(function):
            name = getattr(function, "__name__", type(function).__name__)
            raise self.refuse(f"{name}() does not compile. Write it with ints, tuples and loops.")
        signature = inspect.signature(function, follow_wrapped=False)
        bound = signature.bind(*given, **{str(keyword.arg): keyword.value for keyword in named})
        fixed, arguments = {}, []
        for name, parameter in signature.parameters.items():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                raise self.refuse("a function with *args does not compile. Name each argument.")
            node = bound.arguments.get(name, ast.Constant(parameter.default))
            value = self.scope.value(node)
            if value is UNKNOWN or constants.is_data(value):
                arguments.append(self.visit(node))
            else:
                fixed[name] = value
        written = [keyword.arg for keyword in named]
        in_order = written == [name for name in signature.parameters if name in written]
        if not in_order and self.program.effects.changes(*arguments):
            raise self.refuse("an argument that changes a list needs a line of its own.")
        return call(self.program.function(function, fixed, self.place), *arguments)

    def reduce(self, function: Any, node: Any) -> Any:
        """`any(x for ...)` and its like, as a function with the loops written out."""
        own = {name.id for clause in node.generators for name in names_in(clause.target)}
        outer = {name.id for name in names_in(node.generators[0].iter)}
        free = sorted(({n.id for n in names_in(node)} - own | outer) & self.scope.variables)
        clauses, entry = [self.visit(each) for each in node.generators], self.visit(node.elt)
        tree = reduction(subset.REDUCTIONS[function], free, clauses, entry, node)
        return call(
            self.program.add(tree, self.plugin_file), *(ast.Name(name, ast.Load()) for name in free)
        )


def _is_translatable(function: FunctionType) -> bool:
    """Libraries written in Python lean on much that does not compile."""
    package = (function.__module__ or "").partition(".")[0]
    own = package == "cgt" or is_plugin_file(function.__code__.co_filename)
    return own and package not in ("numpy", "networkx")
