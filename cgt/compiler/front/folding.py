"""Run in Python, once, whatever depends only on constants. That code may use anything.

It is run twice, in fact. Results that differ are no constant; and a list that is another object
the second time is *fresh*, so the rules may go on to change it (see `memory.refuse_change`).
"""

import ast
import copy
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any, NamedTuple

from cgt.compiler.front import classes
from cgt.compiler.front.facts import Choice, Site
from cgt.compiler.front.frames import LIBRARY, Closure, Method
from cgt.compiler.front.scopes import CHANGING
from cgt.compiler.front.state import Arguments, Lazy, State
from cgt.compiler.front.types import NONE, SIMPLE, Known, Union, Value, known
from cgt.compiler.library import iterators, marks
from cgt.errors import Error

LONGEST_ITERATOR = 100_000
IMPURE = frozenset({"random", "time", "os", "posix", "nt", "io", "_io", "sys", "secrets", "uuid"})
NEVER_FOLDED: frozenset[Any] = frozenset(
    {object.__setattr__, print, input, open, id, next, setattr, delattr, exec, eval}
)
FAILED = (ArithmeticError, LookupError, ValueError, AssertionError)


class Folded(NamedTuple):
    value: Any = None
    is_iterator: bool = False  # whose items are the value
    exception: type | None = None


def is_constant(value: Value) -> bool:
    type_ = value.type
    if isinstance(type_, Known):
        return not isinstance(type_.value, Iterator)
    if isinstance(type_.cls, Lazy):
        function, *given = value.pieces()
        return function.type == Known(iterators.iterate) and all(map(is_constant, given))
    if isinstance(type_.cls, Closure):
        is_plain = not (type_.cls.routine.rebinds or type_.cls.source.is_library)
        return is_plain and all(map(is_constant, value.pieces()))
    if isinstance(type_.cls, Method):
        return _is_pure(type_.cls.function) and is_constant(value.pieces()[0])
    return False


def is_one_of_few(value: Value) -> bool:
    """Whether it is a union of constants, such as the members of an enum."""
    return isinstance(value.type, Union) and all(each.is_known for each in value.pieces())


def fold(state: State, callee: Value, arguments: Arguments) -> Value | None:
    """What a call gives, if that is a constant."""
    values = [callee, *arguments.positional, *arguments.keywords.values()]
    if arguments.rest or not all(map(is_constant, values)) or not _may_run(callee, arguments):
        return None
    site = state.site("fold")
    if state.facts.has_chosen(Choice.UNFOLD, site):
        return None
    key = site, tuple(arguments.keywords), *map(_identity, values)
    if key not in state.facts.folded:
        state.facts.folded[key] = _run_twice(state, site, values, tuple(arguments.keywords))
    folded: Folded | None = state.facts.folded[key]
    if folded is None:
        return None
    for value in values:
        for part in value.type.walk():
            if isinstance(part.cls, Lazy):
                use_up(state, part.cls)
    if folded.exception:
        state.fail(folded.exception)
    if folded.is_iterator:
        return state.call(iterators.iterate, known(folded.value))
    return NONE if folded.value is None else known(folded.value)


def use_up(state: State, generator: Lazy) -> None:
    """A generator can be inlined at its one use, if that runs once for each time it is made."""
    if generator.is_used or generator.loops[: len(state.loops)] != state.loops:
        state.choose(Choice.BOX, generator.site)
    generator.is_used = True


def _identity(value: Value) -> object:
    if value.is_known:
        return value.type
    maker = value.type.cls
    return Lazy if isinstance(maker, Lazy) else maker, *map(_identity, value.pieces())


def _may_run(callee: Value, arguments: Arguments) -> bool:
    if not callee.is_known:
        return True
    function = callee.constant
    if function is defaultdict and len(arguments.positional) < 2:
        return False
    if isinstance(function, type) and function in classes.MUTABLE:
        return bool(arguments.positional or arguments.keywords)  # if empty, it is to be filled
    return _is_pure(function)


def _is_pure(function: Any) -> bool:
    """False for what is known not to be. Running twice shows up most of the rest."""
    owner = getattr(function, "__self__", None)
    cls = getattr(function, "__objclass__", type(owner))
    if getattr(function, "__name__", "") in CHANGING and cls in classes.MUTABLE:
        return False
    if str(getattr(function, "__module__", "")).startswith(LIBRARY):
        return function in marks.EARLY
    modules = [getattr(function, "__module__", None) or "", type(owner).__module__]
    return not (
        any(function is each for each in NEVER_FOLDED)
        or any(module.partition(".")[0] in IMPURE or ".random" in module for module in modules)
        or isinstance(owner, Iterator)
    )


def _run_twice(
    state: State, site: Site, values: list[Value], names: tuple[str, ...]
) -> Folded | None:
    def run() -> Any:
        function, *given = map(_in_python, values)
        keywords = dict(zip(names, given[len(given) - len(names) :], strict=True))
        return function(*given[: len(given) - len(names)], **keywords)

    fresh = list(_fresh_within(state, values))
    try:
        before = copy.deepcopy([each for _, each in fresh])
    except Exception:  # then a change could not be seen
        return None
    try:
        first, second = run(), run()
        is_iterator = isinstance(first, Iterator)
        if is_iterator:
            if first is second:
                return None
            first, second = (tuple(islice(each, LONGEST_ITERATOR)) for each in (first, second))
            if len(first) == LONGEST_ITERATOR:
                return None
    except Error:
        return None
    except Exception as error:
        return Folded(exception=type(error)) if isinstance(error, FAILED) else None
    finally:
        for (origin, now), was in zip(fresh, before, strict=True):
            if not _are_alike(now, was, lambda _: None):
                state.facts.folded.clear()
                state.choose(Choice.UNFOLD, origin)
    if isinstance(first, FunctionType) and first is not second and first.__closure__:
        return None  # it may go on to change what it has captured
    if isinstance(first, partial) and not all(each.is_known for each in values):
        return None  # it holds a closure that has no source
    if first is None and _is_written_in_python(values[0]):
        return None  # it is called for what it does

    def note(made: object) -> None:
        state.facts.origins[id(made)] = site, made

    return Folded(first, is_iterator) if _are_alike(first, second, note) else None


def _is_written_in_python(callee: Value) -> bool:
    if not callee.is_known:
        return True
    if any(callee.constant is each for each in marks.EARLY):
        return False
    return isinstance(getattr(callee.constant, "__func__", callee.constant), FunctionType)


def _fresh_within(state: State, values: list[Value]) -> Iterator[tuple[Site, object]]:
    waiting = [part.value for v in values for part in v.type.walk() if isinstance(part, Known)]
    for each in waiting:
        if type(each) in SIMPLE:
            continue
        if id(each) in state.facts.origins:
            yield state.facts.origins[id(each)]
        elif isinstance(each, tuple) and len(each) < 100:
            waiting += each
        elif hasattr(type(each), "__self__"):
            waiting.append(each.__self__)


def _are_alike(
    first: Any, second: Any, note_fresh: Callable[[object], None], depth: int = 0
) -> bool:
    """Whether two results are the same in all but identity."""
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
    if not (isinstance(first, tuple) or classes.is_frozen(cls) or cls in classes.VIEWS):
        note_fresh(first)
    if classes.is_array(cls):
        return bool(first.tolist() == second.tolist())
    if cls in classes.SETS:
        return bool(first == second)
    if isinstance(first, tuple) or cls in classes.CONTAINERS:
        ones, others = classes.items_of(first), classes.items_of(second)
    elif isinstance(first, FunctionType):
        ones, others = (_enclosed(each) for each in (first, second))
    elif isinstance(first, partial):
        ones, others = ([each.func, each.args, each.keywords] for each in (first, second))
    elif hasattr(first, "__dict__"):
        ones, others = list(vars(first).items()), list(vars(second).items())
    else:
        return classes.has_method_of(cls, "__eq__", object) or bool(first == second)
    return len(ones) == len(others) and (
        depth > 8  # it may refer to itself
        or all(_are_alike(*pair, note_fresh, depth + 1) for pair in zip(ones, others, strict=True))
    )


def _enclosed(function: FunctionType) -> list[object]:
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return [each for each in cells if not callable(each)]


def _in_python(value: Value) -> Any:
    if value.is_known:
        return value.constant
    maker, given = value.type.cls, list(map(_in_python, value.pieces()))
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
    made: dict[str, Any] = {}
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
