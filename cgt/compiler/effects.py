"""Refuse or trap the changes to lists that would show where the translation cuts a corner.

A generator expression becomes a list, worked out ahead of its consumer. A constant list becomes a
fresh copy at each use. The target of `a[i] += x` is worked out twice. None of this shows unless
something changes meanwhile.
"""

import ast
from collections.abc import Iterable

from cgt.compiler.scope import free_names, names_in
from cgt.compiler.source import NotCompiled, Place
from cgt.compiler.syntax import call

CHANGING_METHODS = ("append", "extend", "insert", "pop", "remove", "reverse", "sort")
DRAINING_FUNCTIONS = ("list", "sorted", "rt.least_of", "rt.most_of", "rt.to_tuple")
NEVER_STOP_EARLY = ("rt.all_of", "rt.any_of")


class Effects:
    """What is known of a program's translated functions. Callees come before their callers."""

    def __init__(self) -> None:
        self.early: set[ast.AST] = set()  # comprehensions that were generator expressions
        self.copies: set[ast.AST] = set()  # expressions that copy a constant
        self.changers: set[str] = set()  # functions that may change a list of their caller's
        self.lenders: set[str] = set()  # functions that may give back a copy of a constant

    def operands(self, node: ast.AST) -> list[ast.expr]:
        """What one operation may change in place, should it be a list."""
        match node:
            case ast.Subscript(owner, _, ast.Store()):
                return [owner]
            case ast.AugAssign(_, ast.Add(), ast.Constant()):
                return []
            case ast.AugAssign(ast.Name() as target, ast.Add() | ast.Mult()):
                return [target]
            case ast.Call(ast.Attribute(owner, method)) if method in CHANGING_METHODS:
                return [owner]
            case ast.Call(ast.Name(name), arguments) if name in self.changers:
                return arguments
        return []

    def changes(self, *trees: ast.AST) -> list[ast.AST]:
        return [node for tree in trees for node in ast.walk(tree) if self.operands(node)]


class Audit:
    """Goes through one function, before its arithmetic is checked."""

    def __init__(self, effects: Effects, function: ast.FunctionDef, file: str) -> None:
        self.effects, self.function, self.file = effects, function, file
        self.parents = {n: up for up in ast.walk(function) for n in ast.iter_child_nodes(up)}
        self.parameters = {argument.arg for argument in function.args.args}
        self.variables = self.parameters | _stored(function)
        self.holders: set[str] = set()  # variables that may hold a copy of a constant
        while more := self._more_holders():
            self.holders |= more

    def refuse(self, node: ast.AST, reason: str) -> NotCompiled:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return NotCompiled(reason, Place(self.file, node.lineno))

    def changes_arguments(self) -> bool:
        own = self.variables - self.parameters
        for node in self.parents:
            if isinstance(node, ast.Name) and _is_store(node):
                binding = self.parents[node]
                is_new = isinstance(binding, ast.Assign) and _is_new(binding.value)
                if not (is_new or isinstance(binding, ast.AugAssign)):
                    own.discard(node.id)
        return any(
            _callee(node) in self.effects.changers or getattr(operand, "id", "") not in own
            for node in self.parents
            for operand in self.effects.operands(node)
        )

    def lends_constant(self) -> bool:
        results = (node for node in self.parents if isinstance(node, ast.Return | ast.Yield))
        return any(self._is_copy(node.value) for node in results)

    def guard(self) -> None:
        watched: dict[ast.AST, set[str]] = {}  # for each change, the lists that it must not hit
        for node in self.parents:
            if any(map(self._is_copy, self.effects.operands(node))):
                raise self.refuse(node, "rules that change a table outside them do not compile.")
            during, read = self._hazard(node)
            for change in self.effects.changes(*during):
                watched.setdefault(change, set()).update(read & self.variables)
        for change, names in watched.items():
            self._keep_apart(change, sorted(names))

    def _hazard(self, node: ast.AST) -> tuple[list[ast.AST], set[str]]:
        """The code during which some lists must not change, and their names."""
        match node:
            case ast.ListComp() if node in self.effects.early:
                return self._early_hazard(node)
            case ast.Call(_, [ast.Call() as entries]) if _callee(node) in NEVER_STOP_EARLY:
                return [entries], free_names(entries)
            case ast.AugAssign(ast.Subscript(owner, index), _, value):
                read = set() if isinstance(owner, ast.Name) else free_names(owner)
                return [owner, index, value], read | free_names(index)
        return [], set()

    def _early_hazard(self, node: ast.ListComp) -> tuple[list[ast.AST], set[str]]:
        consumer = self.parents[node]
        if _callee(consumer) in DRAINING_FUNCTIONS and not getattr(consumer, "keywords", ()):
            return [], set()
        while (
            _callee(consumer) in ("enumerate", "zip")
            or isinstance(consumer, ast.comprehension)
            or consumer in self.effects.early
        ):
            consumer = self.parents[consumer]
        if isinstance(consumer, ast.Return):  # the caller can change only what it has passed
            self._require_immutable(node, self.parameters)
            return [], set()

        # Python, too, works the first iterable out at once, but reads a list as it goes.
        first, *others = node.generators
        rest = [ast.comprehension(first.target, ast.Constant(0), first.ifs, 0), *others]
        late = free_names(ast.ListComp(node.elt, rest))
        if changed := late & _stored(consumer):
            reason = f"{min(changed)} changes while a generator expression reads it. Use a loop."
            raise self.refuse(node, reason)
        source = set() if _callee(first.iter) == "range" else free_names(first.iter)
        self._require_immutable(node, source & _stored(consumer))
        return [consumer], late | (source - _stored(consumer))

    def _require_immutable(self, node: ast.ListComp, names: Iterable[str]) -> None:
        first = node.generators[0]
        for name in sorted(names):
            first.iter = _after(call("ck.immutable", _load(name)), first.iter)

    def _keep_apart(self, change: ast.AST, names: list[str]) -> None:
        def checked(operand: ast.expr) -> ast.expr:
            for name in names:
                operand = call("ck.apart", operand, _load(name))
            return operand

        match change:
            case ast.Subscript(ast.Name(name)) | ast.Call(ast.Attribute(ast.Name(name))) if (
                name in names
            ):
                raise self.refuse(change, f"{name} changes while it is being read. Use a loop.")
            case ast.Subscript(owner):
                change.value = checked(owner)
            case ast.AugAssign(ast.Name(name), _, value):
                change.value = _after(checked(_load(name)), value)
            case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "insert")):
                # Numba learns the type of an empty list from these, so they must stay as they are.
                self._put(_after(checked(_load(name)), change), instead_of=change)
            case ast.Call(ast.Attribute(owner) as method):
                method.value = checked(owner)
            case ast.Call(_, arguments):
                change.args = list(map(checked, arguments))

    def _put(self, new: ast.expr, instead_of: ast.AST) -> None:
        class Swap(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                return new if node is instead_of else self.generic_visit(node)

        Swap().visit(self.function)

    def _more_holders(self) -> set[str]:
        found: set[str] = set()
        for node in self.parents:
            match node:
                case ast.Assign([ast.Tuple()], value) if value in self.effects.copies:
                    pass  # its entries are no lists
                case ast.Assign(targets, value) if self._is_copy(value):
                    found.update(*map(_stored, targets))
                case ast.For(ast.Tuple(), entries) if _callee(entries) == "rt.each_row":
                    pass
                case ast.For(target, entries) | ast.comprehension(target, entries):
                    callees = set(map(_callee, ast.walk(entries)))
                    if callees & {"rt.each_row", *self.effects.lenders}:
                        found |= _stored(target)
        return found - self.holders

    def _is_copy(self, node: ast.AST | None) -> bool:
        match node:
            case ast.Name(name):
                return name in self.holders
            case ast.IfExp(_, one, other):
                return self._is_copy(one) or self._is_copy(other)
            case ast.BoolOp(_, entries) | ast.Tuple(entries):
                return any(map(self._is_copy, entries))
            case ast.Call():
                return node in self.effects.copies or _callee(node) in self.effects.lenders
        return False


def _is_new(value: ast.expr) -> bool:
    """Whether this cannot be a list that has another name already."""
    if isinstance(value, ast.Subscript):
        return isinstance(value.slice, ast.Slice)
    if isinstance(value, ast.Call):
        return _callee(value) in ("len", "list", "sorted") or _callee(value).endswith(".copy")
    return isinstance(value, ast.BinOp | ast.Constant | ast.List | ast.ListComp | ast.UnaryOp)


def _callee(node: ast.AST) -> str:
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def _is_store(name: ast.Name) -> bool:
    return isinstance(getattr(name, "ctx", None), ast.Store)


def _stored(tree: ast.AST) -> set[str]:
    return {name.id for name in names_in(tree) if _is_store(name)}


def _load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _after(check: ast.expr, value: ast.expr) -> ast.expr:
    """`(check, value)[1]`"""
    return ast.Subscript(ast.Tuple([check, value], ast.Load()), ast.Constant(1), ast.Load())
