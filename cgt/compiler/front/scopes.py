"""Scope analysis: which variables of a function are local, free, or shared with its closures."""

import ast
from collections.abc import Iterable, Iterator
from typing import TypeAlias

Comprehension: TypeAlias = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Scoped: TypeAlias = ast.FunctionDef | ast.Lambda | Comprehension

SOURCE = ".0"  # the parameter by which a comprehension is given its first iterable
EAGER = frozenset(
    {"all", "any", "dict", "frozenset", "list", "max", "min", "next", "set", "sorted", "sum"}
    | {"tuple"}
)
"""The builtins that keep no reference to an iterable once they have returned."""

MUTATING_METHODS = frozenset(
    {"append", "appendleft", "extend", "extendleft", "insert", "reverse", "rotate", "sort"}
    | {"add", "difference_update", "intersection_update", "symmetric_difference_update"}
    | {"move_to_end", "setdefault", "subtract", "update"}
    | {"clear", "discard", "pop", "popitem", "popleft", "remove", "__setitem__", "__delitem__"}
    | {"__iadd__", "__imul__", "__ior__", "__iand__", "__isub__", "__ixor__"}
)
"""The methods that change a list, a set or a dict."""


class Routine:
    """The scope of a function, a lambda or a comprehension.

    `shadowed` holds the names that may hide builtins.
    """

    def __init__(self, node: Scoped, shadowed: frozenset[str]) -> None:
        self.node, self._shadowed = node, shadowed
        self.name: str = getattr(node, "name", "<expression>")
        self.arguments, self.body = _as_function(node)
        self.is_comprehension = isinstance(node, Comprehension)
        self.is_cached = any(map(is_cache, getattr(node, "decorator_list", ())))
        self.is_generator = self.calls_itself = False
        self.inner: dict[ast.AST, Routine] = {}
        self.changed: set[str] = set()  # names whose list or dict is visibly changed
        self.outer: set[str] = set()  # declared `nonlocal`, or bound by `:=` in a comprehension
        self.globals: set[str] = set()
        self._used: set[str] = set()
        self._clock = 0  # counts the bindings visited so far, to put them in order
        self._loop: int | None = None  # when the outermost loop around this point began
        self._bound: dict[str, list[int]] = {name: [0] for name in self.parameters()}
        self.kept: list[tuple[int, Routine]] = []  # inner routines that may be run later
        self._visit_all(self.body)

        self.locals = set(self._bound) - self.outer - self.globals
        inherited = {name for each in self.inner.values() for name in each.free}
        self.free: list[str] = sorted(
            (self._used | self.outer | inherited) - self.locals - self.globals
        )
        rebound = {name for each in self.inner.values() for name in each.rebinds}
        self.rebinds: set[str] = (rebound | self.outer) - self.locals
        # A closure captures by value. A variable that may be rebound afterwards must be boxed.
        self.shared = self.locals & (rebound | self._bound_after_capture())

    def parameters(self) -> list[str]:
        given = self.arguments
        listed = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
        return [each.arg for each in listed if each]

    def names_only(self, inner: "Routine") -> bool:
        """Say whether an inner function's name is never bound to anything else."""
        is_bound_once = inner.name in self.locals and len(self._bound[inner.name]) == 1
        return is_bound_once and all(map(is_cache, getattr(inner.node, "decorator_list", ())))

    def _bound_after_capture(self) -> set[str]:
        late = set()
        for since, inner in self.kept:
            for name in inner.free:
                is_own_name = name == inner.name and self.names_only(inner)
                if max(self._bound.get(name, [0])) > since and not is_own_name:
                    late.add(name)
        return late

    def _bind(self, name: str) -> None:
        self._clock += 1
        self._bound.setdefault(name, []).append(self._clock)

    def _visit_all(self, nodes: Iterable[ast.AST]) -> None:
        for node in nodes:
            self._visit(node)

    def _visit(self, node: ast.AST, used_at_once: bool = False) -> None:
        """Visit a node's bindings and uses, in the order in which Python runs them."""
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                self._used.add(node.id)
            else:
                self._bind(node.id)
        elif isinstance(node, Scoped):
            self._visit_inner(node, used_at_once)
        elif isinstance(node, ast.Call):
            self._visit_call(node)
        elif isinstance(node, ast.Assign):
            self._visit_all([node.value, *node.targets])
        elif isinstance(node, ast.AnnAssign):
            self._visit_all([node.value, node.target] if node.value else [])
        elif isinstance(node, ast.AugAssign | ast.NamedExpr):
            self._visit_all([node.value, node.target])
            if self.is_comprehension and isinstance(node.target, ast.Name):
                self.outer.add(node.target.id)
        elif isinstance(node, ast.For | ast.While):
            self._visit_loop(node)
        elif isinstance(node, ast.Yield | ast.YieldFrom):
            self.is_generator = True
            if node.value:
                self._visit(node.value, isinstance(node, ast.YieldFrom))
        elif isinstance(node, ast.Nonlocal):
            self.outer.update(node.names)
        elif isinstance(node, ast.Global):
            self.globals.update(node.names)
        else:
            if isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
                self.changed.add(getattr(node.value, "id", ""))
            for name in _named_by(node):
                self._bind(name)
            self._visit_all(ast.iter_child_nodes(node))

    def _visit_loop(self, node: ast.For | ast.While) -> None:
        if isinstance(node, ast.For):
            self._visit(node.iter)
        outer = self._loop
        if outer is None:
            self._loop = self._clock
        self._visit_all([node.target if isinstance(node, ast.For) else node.test, *node.body])
        self._loop = outer
        self._visit_all(node.orelse)

    def _visit_call(self, node: ast.Call) -> None:
        callee, is_eager = node.func, False
        if isinstance(callee, ast.Name):
            is_eager = callee.id in EAGER and callee.id not in self._shadowed
            self.calls_itself |= callee.id == self.name and self.name not in EAGER
            if callee.id == "super":
                self._used.add("__class__")
        elif isinstance(callee, ast.Attribute):
            is_eager = isinstance(callee.value, ast.Constant)
            owner = getattr(callee.value, "id", "")
            self.calls_itself |= callee.attr == self.name and owner == "self"
            if callee.attr in MUTATING_METHODS:
                self.changed.add(owner)
        self._visit(callee)
        is_alone = len(node.args) == 1 or getattr(callee, "id", "") in ("next", "sum")
        for index, argument in enumerate(node.args):
            self._visit(argument, is_eager and is_alone and index == 0)
        for keyword in node.keywords:
            self._visit(keyword.value, is_eager and keyword.arg == "key" and _takes_a_key(callee))

    def _visit_inner(self, node: Scoped, used_at_once: bool) -> None:
        self._visit_all(evaluated_outside(node))
        inner = self.inner[node] = Routine(node, self._shadowed)
        is_over_at_once = used_at_once or isinstance(
            node, ast.ListComp | ast.SetComp | ast.DictComp
        )
        since = self._clock if self._loop is None else self._loop
        kept = [each for _, each in inner.kept] if is_over_at_once else [inner]
        self.kept += [(since, each) for each in kept]
        if inner.is_comprehension:
            for name in inner.outer:
                self._bind(name)
                if self.is_comprehension:
                    self.outer.add(name)
        if isinstance(node, ast.FunctionDef):
            self._bind(node.name)


def _takes_a_key(callee: ast.expr) -> bool:
    return getattr(callee, "id", "") in ("min", "max", "sorted")


def is_cache(decorator: ast.expr) -> bool:
    return ast.unparse(decorator).partition("(")[0].rpartition(".")[2] in ("cache", "lru_cache")


def evaluated_outside(node: Scoped) -> list[ast.expr]:
    """List the parts of a routine that its enclosing scope evaluates, such as its defaults."""
    if isinstance(node, Comprehension):
        return [node.generators[0].iter]
    defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    return [*getattr(node, "decorator_list", ()), *defaults]


def _named_by(node: ast.AST) -> list[str]:
    """List the names that a node binds other than through an `ast.Name`."""
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, ast.MatchAs | ast.MatchStar | ast.ExceptHandler | ast.ClassDef):
        return [node.name] if node.name else []
    return [node.rest] if isinstance(node, ast.MatchMapping) and node.rest else []


def _as_function(node: Scoped) -> tuple[ast.arguments, list[ast.stmt]]:
    """Return a routine's parameters and body. A comprehension is desugared to a generator."""
    if isinstance(node, ast.FunctionDef):
        return node.args, node.body
    if isinstance(node, ast.Lambda):
        return node.args, [ast.copy_location(ast.Return(node.body), node)]
    item = (
        ast.Tuple([node.key, node.value], ast.Load())
        if isinstance(node, ast.DictComp)
        else node.elt
    )
    body: ast.stmt = ast.Expr(ast.Yield(item))
    for clause in reversed(node.generators):
        for condition in reversed(clause.ifs):
            body = ast.If(condition, [body], [])
        source = ast.Name(SOURCE, ast.Load()) if clause is node.generators[0] else clause.iter
        body = ast.For(clause.target, source, [body], [], None)
    arguments = ast.arguments([], [ast.arg(SOURCE)], None, [], [], None, [])
    return arguments, [ast.fix_missing_locations(ast.copy_location(body, node))]


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk these nodes, without entering the bodies of inner routines."""
    waiting = list(nodes)
    while waiting:
        node = waiting.pop()
        yield node
        waiting += (
            evaluated_outside(node) if isinstance(node, Scoped) else ast.iter_child_nodes(node)
        )


def effects_of(nodes: Iterable[ast.AST]) -> tuple[list[str], bool]:
    """Return the names that some code binds, and whether it yields."""
    names: dict[str, None] = {}
    yields = False
    for node in own_nodes(nodes):
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                names[node.id] = None
        elif isinstance(node, ast.FunctionDef):
            names[node.name] = None
        elif isinstance(node, ast.Yield | ast.YieldFrom):
            yields = True
        else:
            names.update(dict.fromkeys(_named_by(node)))
    return list(names), yields
