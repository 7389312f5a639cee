"""Constant folding: run a call in Python, at compile time, if all its arguments are constants.

The code that is run need not compile. It is run twice: if the results differ, the call is not
folded. A list that is a different object the second time is *fresh*, so the rules may go on to
change it (see `containers.refuse_change`). A call with side effects is undone, and is not folded.
"""

import ast
import copy
import operator
import sys
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from cgt.compiler.front import classes
from cgt.compiler.front.frames import LIBRARY, Closure, Method, is_foreign
from cgt.compiler.front.inference import Fallback, Site
from cgt.compiler.front.scopes import MUTATING_METHODS
from cgt.compiler.front.state import Arguments, PendingGenerator, State
from cgt.compiler.front.types import NONE, SIMPLE, Known, TypedValue, Union, known
from cgt.compiler.library import iterators, marks
from cgt.errors import Error
from cgt.model.job import Job
from cgt.protocol.boards import Layout, Pieces, Symmetry
from cgt.protocol.boards.equipment import Equipment
from cgt.protocol.boards.symmetries import Group
from cgt.runtime.codes import with_nested

UNSHARED = 2  # what `sys.getrefcount` gives for an object that only one variable holds
LONGEST_ITERATOR = 100_000
IMPURE = frozenset({"random", "time", "os", "posix", "nt", "io", "_io", "sys", "secrets", "uuid"})
NEVER_FOLDED: frozenset[object] = frozenset(
    {object.__setattr__, print, input, open, id, next, setattr, delattr, exec, eval}
)
CHANGING_OPERATORS: frozenset[object] = frozenset(
    {operator.setitem, operator.delitem, operator.iconcat, operator.iadd, operator.imul}
    | {operator.isub, operator.iand, operator.ior, operator.ixor}
)
FAILED = (ArithmeticError, LookupError, ValueError, AssertionError)

BOARDS = (Layout, Equipment, Pieces, Symmetry, Group)  # which never change, but to fill a cache


class Folded(NamedTuple):
    value: object = None
    is_iterator: bool = False  # if so, `value` is a tuple of its items
    exception: type | None = None


def is_constant(value: TypedValue) -> bool:
    type_ = value.type
    if isinstance(type_, Known):
        return not isinstance(type_.value, Iterator)
    if isinstance(type_.cls, PendingGenerator):
        function, *given = value.pieces()
        return function.type == Known(iterators.iterate) and all(map(is_constant, given))
    if isinstance(type_.cls, Closure):
        is_plain = not (type_.cls.routine.rebinds or type_.cls.source.is_library)
        return is_plain and all(map(is_constant, value.pieces()))
    if isinstance(type_.cls, Method):
        return _is_pure(type_.cls.function) and is_constant(value.pieces()[0])
    return False


def is_union_of_constants(value: TypedValue) -> bool:
    """Say whether a value is a union of constants, such as the members of an enum."""
    return isinstance(value.type, Union) and all(each.is_known for each in value.pieces())


def fold(state: State, callee: TypedValue, arguments: Arguments) -> TypedValue | None:
    """Return the constant result of a call, or None if the call cannot be folded."""
    values = [callee, *arguments.positional, *arguments.keywords.values()]
    if arguments.rest or not all(map(is_constant, values)) or not _may_run(callee, arguments):
        return None
    site = state.site("fold")
    if state.inference.uses_fallback(Fallback.UNFOLD, site):
        return None
    key = site, tuple(arguments.keywords), *map(_identity, values)
    if key not in state.inference.folded:
        state.inference.folded[key] = _run_twice(state, site, values, tuple(arguments.keywords))
    folded = state.inference.folded[key]
    if folded is None:
        return None
    for value in values:
        for part in value.type.walk():
            if isinstance(part.cls, PendingGenerator):
                state.consume(part.cls)
    if folded.exception:
        state.fail(folded.exception)
    if folded.is_iterator:
        return state.call(iterators.iterate, known(folded.value))
    return NONE if folded.value is None else known(folded.value)


def _identity(value: TypedValue) -> object:
    if value.is_known:
        return value.type
    synthetic = value.type.cls
    return PendingGenerator if isinstance(synthetic, PendingGenerator) else synthetic, *map(
        _identity, value.pieces()
    )


def _may_run(callee: TypedValue, arguments: Arguments) -> bool:
    if not callee.is_known:
        return True
    function = callee.constant
    if function is defaultdict and len(arguments.positional) < 2:
        return False
    if isinstance(function, type) and function in classes.MUTABLE:
        return bool(arguments.positional or arguments.keywords)  # if empty, it is to be filled
    return _is_pure(function)


def _is_pure(function: object) -> bool:
    """Rule out functions that are known to be impure. Running twice reveals most of the rest."""
    owner = getattr(function, "__self__", None)
    cls = getattr(function, "__objclass__", type(owner))
    if getattr(function, "__name__", "") in MUTATING_METHODS and cls in classes.MUTABLE:
        return False
    if str(getattr(function, "__module__", "")).startswith(LIBRARY):
        return function in marks.COMPILE_TIME
    modules = [getattr(function, "__module__", None) or "", type(owner).__module__]
    return not (
        any(function is each for each in NEVER_FOLDED)
        or any(module.partition(".")[0] in IMPURE or ".random" in module for module in modules)
        or isinstance(owner, Iterator)
    )


def _run_twice(
    state: State, site: Site, values: list[TypedValue], names: tuple[str, ...]
) -> Folded | None:
    constants = [part.value for v in values for part in v.type.walk() if isinstance(part, Known)]
    snapshot = Snapshot([] if _only_reads(values) else [*map(rebuild, values)])
    first, second = _run(values, names), _run(values, names)

    origins = state.inference.origins
    given = set(map(id, constants))
    changed = snapshot.undo(may_grow=lambda memo: id(memo) not in origins and id(memo) not in given)
    if fresh := [origins[id(each)][0] for each in changed if id(each) in origins]:
        state.fall_back(Fallback.UNFOLD, fresh[0])
    if changed or first is None or second is None or _is_no_constant(first, second, values):
        return None

    def note(made: object) -> None:
        origins[id(made)] = site, made

    return first if _are_alike(first.value, second.value, note) else None


def _only_reads(values: list[TypedValue]) -> bool:
    """Say whether a call is of a builtin that can have no side effects on these arguments."""
    if not all(each.is_known for each in values):
        return False
    function, *given = (each.constant for each in values)
    if any(callable(each) or hasattr(type(each), "__missing__") for each in given):
        return False  # reading a defaultdict may add a key
    module = getattr(function, "__module__", "")
    if module == "_operator":
        is_plain = all(type(each).__module__ in ("builtins", "numpy") for each in given)
        return is_plain and function not in CHANGING_OPERATORS
    return module in ("builtins", "math", "itertools")


def _run(values: list[TypedValue], names: tuple[str, ...]) -> Folded | None:
    function, *given = map(rebuild, values)
    positional = given[: len(given) - len(names)]
    try:
        result = function(*positional, **dict(zip(names, given[len(positional) :], strict=True)))
    except Exception as error:
        is_plain = isinstance(error, FAILED) and not isinstance(error, Error)
        return Folded(exception=type(error)) if is_plain else None
    if not isinstance(result, Iterator):
        return Folded(result)
    if sys.getrefcount(result) > UNSHARED:
        return None  # reading it would use it up for others
    try:
        items = tuple(islice(result, LONGEST_ITERATOR))
    except Exception:  # which its reader may never get as far as
        return None
    return Folded(items, is_iterator=True) if len(items) < LONGEST_ITERATOR else None


def _is_no_constant(first: Folded, second: Folded, values: list[TypedValue]) -> bool:
    if first.exception or second.exception:
        return first.exception is not second.exception
    result = first.value
    if result is None:
        return _is_written_in_python(values[0])  # then it is called for its side effects
    if isinstance(result, FunctionType):
        return result is not second.value and bool(result.__closure__)  # which it may change
    return isinstance(result, partial) and not all(each.is_known for each in values)


def _is_written_in_python(callee: TypedValue) -> bool:
    if not callee.is_known:
        return True
    if any(callee.constant is each for each in marks.COMPILE_TIME):
        return False
    return isinstance(getattr(callee.constant, "__func__", callee.constant), FunctionType)


def _are_alike(
    first: Any, second: Any, note_fresh: Callable[[object], None], depth: int = 0
) -> bool:
    """Say whether two results differ only in identity. Call `note_fresh` on each mutable part."""
    cls = type(first)
    if first is second:
        return True
    if cls is not type(second) or isinstance(first, Iterator):
        return False
    if isinstance(
        first,
        int | float | str | bytes | complex | range | frozenset | MethodType | BuiltinMethodType,
    ):
        return bool(first == second)
    if isinstance(first, BOARDS):
        return bool(first == second)
    if not (isinstance(first, tuple) or classes.is_frozen(cls) or cls in classes.VIEWS):
        note_fresh(first)
    if classes.is_array(cls):
        return bool(first.tolist() == second.tolist())
    if cls in classes.SETS:
        return bool(first == second)
    if isinstance(first, tuple) or cls in classes.CONTAINERS:
        ones, others = classes.items_of(first), classes.items_of(second)
    elif isinstance(first, FunctionType):
        ones, others = (_captured_by(each) for each in (first, second))
    elif isinstance(first, partial):
        ones, others = ([each.func, each.args, each.keywords] for each in (first, second))
    elif hasattr(first, "__dict__") or hasattr(cls, "__slots__"):
        ones, others = [*attributes_of(first).items()], [*attributes_of(second).items()]
    else:
        return classes.has_method_of(cls, "__eq__", object) or bool(first == second)
    return len(ones) == len(others) and (
        depth > 8  # it may refer to itself
        or all(_are_alike(*pair, note_fresh, depth + 1) for pair in zip(ones, others, strict=True))
    )


def _captured_by(function: FunctionType) -> list[object]:
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return [each for each in cells if not callable(each)]


# Rebuilding the arguments as Python objects


def rebuild(value: TypedValue) -> Any:
    """Rebuild the Python object for a constant value, even a closure, method or iterator."""
    if value.is_known:
        return value.constant
    synthetic, given = value.type.cls, list(map(rebuild, value.pieces()))
    if isinstance(synthetic, PendingGenerator):
        return iter(given[1])
    if isinstance(synthetic, Method):
        return synthetic.function.__get__(given[0])
    routine, source = synthetic.routine, synthetic.source
    names = dict(source.globals)
    for name in routine.free:
        if name in source.enclosing:
            names[name] = source.enclosing[name].cell_contents
    names.update(zip(synthetic.captured, given, strict=False))
    defaults = dict(zip(synthetic.defaulted, given[len(synthetic.captured) :], strict=True))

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
    if synthetic.is_recursive:
        names[routine.name] = function
    return function


def _unannotated(arguments: ast.arguments) -> ast.arguments:
    arguments = copy.deepcopy(arguments)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return arguments


# Detecting side effects, and undoing them


INERT = SIMPLE | {float, bytes, range}
CONTAINERS = (list, set, dict, deque, bytearray)


def attributes_of(value: object) -> dict[str, object]:
    names = [name for cls in type(value).__mro__ for name in _slots(cls)]
    slotted = {name: getattr(value, name) for name in names if hasattr(value, name)}
    own = getattr(value, "__dict__", None)  # a `__getattr__` may answer with anything
    return {**slotted, **own} if isinstance(own, Mapping) else slotted


def _slots(cls: type) -> list[str]:
    if "__slots__" not in vars(cls):  # a builtin class has members too, which cannot change
        return []
    return [name for name, each in vars(cls).items() if type(each).__name__ == "member_descriptor"]


def _content(value: object) -> Any:
    """Take a shallow copy of an object's mutable state. Return None if it has none."""
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, CONTAINERS):
        return list(value)
    if type(value) is np.ndarray:
        return value.copy()
    if isinstance(value, tuple | frozenset | type | ModuleType | FunctionType | MethodType):
        return None
    if isinstance(value, (*BOARDS, marks.Unchanging)):
        return None
    if isinstance(value, Job):  # which the rules cannot reach, and which holds all that is solved
        return None
    return attributes_of(value)


def _referents(value: object, content: object) -> Iterable[object]:
    """List the objects that a call could reach directly through this one."""
    if isinstance(value, MethodType):
        return value.__self__, value.__func__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, FunctionType):
        return () if is_foreign(value) else _named_by(value)
    if isinstance(content, dict):
        own = [] if isinstance(value, dict) else vars(type(value)).values()
        return [*content.values(), *own]
    return value if isinstance(value, (tuple, frozenset, *CONTAINERS)) else ()


def _named_by(function: FunctionType) -> list[object]:
    codes = with_nested(function.__code__)
    named = [function.__globals__.get(name) for code in codes for name in code.co_names]
    for cell in function.__closure__ or ():
        try:
            named.append(cell.cell_contents)
        except ValueError:  # it is still empty
            continue
    return [*named, *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]


class Snapshot:
    """The mutable state that is reachable from some objects, saved before a call is folded."""

    def __init__(self, roots: Iterable[object]) -> None:
        self._before: list[tuple[object, object]] = []
        waiting, seen = list(roots), set()
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen.add(id(value))
                if (content := _content(value)) is not None:
                    self._before.append((value, content))
                waiting += [each for each in _referents(value, content) if type(each) not in INERT]

    def undo(self, may_grow: Callable[[object], bool]) -> list[object]:
        """Restore the objects that have changed, and return them.

        A dict for which `may_grow` is true is taken for a memo, and may keep its new keys.
        """
        changed = [pair for pair in self._before if _has_changed(*pair, may_grow)]
        for value, content in changed:
            _restore(value, content)
        return [value for value, _ in changed]


def _has_changed(value: Any, before: Any, may_grow: Callable[[object], bool]) -> bool:
    now = _content(value)
    if classes.is_array(type(value)):
        return bool(now.tobytes() != before.tobytes())
    if isinstance(before, dict):
        if len(now) > len(before) and isinstance(value, dict) and not may_grow(value):
            return True
        if isinstance(value, dict) and list(now)[: len(before)] != list(before):
            return True  # its keys are in another order
        return any(now.get(key, now) is not was for key, was in before.items())
    return len(now) != len(before) or any(a is not b for a, b in zip(now, before, strict=True))


def _restore(value: Any, content: Any) -> None:
    if isinstance(value, CONTAINERS):
        value.clear()
        if isinstance(value, dict):
            set_item = (
                OrderedDict.__setitem__ if isinstance(value, OrderedDict) else dict.__setitem__
            )
            for key, was in content.items():
                set_item(value, key, was)
        else:
            (value.update if isinstance(value, set) else value.extend)(content)
    elif classes.is_array(type(value)):
        value[...] = content
    else:
        for name, was in content.items():
            object.__setattr__(value, name, was)
