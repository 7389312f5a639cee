"""Run in Python, once, whatever depends only on constants. That code may use anything.

It is run twice, in fact. Results that differ are no constant; and a list that is another object
the second time is *fresh*, so the rules may go on to change it (see `memory.refuse_change`).
A call that changes something is undone, and not folded.
"""

import operator
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any, NamedTuple

from cgt.compiler.front import classes
from cgt.compiler.front.effects import Watch, attributes_of
from cgt.compiler.front.facts import Choice, Site
from cgt.compiler.front.frames import LIBRARY, Closure, Method
from cgt.compiler.front.rebuilding import in_python
from cgt.compiler.front.scopes import CHANGING
from cgt.compiler.front.state import Arguments, Lazy, State
from cgt.compiler.front.types import NONE, Known, Union, Value, known
from cgt.compiler.library import iterators, marks
from cgt.errors import Error

UNSHARED = 2  # references to an object that only one variable holds, as they are counted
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


class Folded(NamedTuple):
    value: object = None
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
    folded = state.facts.folded[key]
    if folded is None:
        return None
    for value in values:
        for part in value.type.walk():
            if isinstance(part.cls, Lazy):
                state.use_up(part.cls)
    if folded.exception:
        state.fail(folded.exception)
    if folded.is_iterator:
        return state.call(iterators.iterate, known(folded.value))
    return NONE if folded.value is None else known(folded.value)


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


def _is_pure(function: object) -> bool:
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
    constants = [part.value for v in values for part in v.type.walk() if isinstance(part, Known)]
    watch = Watch([] if _only_reads(values) else [*map(in_python, values)])
    first, second = _run(values, names), _run(values, names)

    origins = state.facts.origins
    given = set(map(id, constants))
    changed = watch.undo(may_grow=lambda memo: id(memo) not in origins and id(memo) not in given)
    if fresh := [origins[id(each)][0] for each in changed if id(each) in origins]:
        state.choose(Choice.UNFOLD, fresh[0])
    if changed or first is None or second is None or _is_no_constant(first, second, values):
        return None

    def note(made: object) -> None:
        origins[id(made)] = site, made

    return first if _are_alike(first.value, second.value, note) else None


def _only_reads(values: list[Value]) -> bool:
    """Whether this is a builtin that calls nothing of the rules' own, which needs no watching."""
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


def _run(values: list[Value], names: tuple[str, ...]) -> Folded | None:
    function, *given = map(in_python, values)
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


def _is_no_constant(first: Folded, second: Folded, values: list[Value]) -> bool:
    if first.exception or second.exception:
        return first.exception is not second.exception
    result = first.value
    if result is None:
        return _is_written_in_python(values[0])  # then it is called for what it does
    if isinstance(result, FunctionType):
        return result is not second.value and bool(result.__closure__)  # which it may change
    return isinstance(result, partial) and not all(each.is_known for each in values)


def _is_written_in_python(callee: Value) -> bool:
    if not callee.is_known:
        return True
    if any(callee.constant is each for each in marks.EARLY):
        return False
    return isinstance(getattr(callee.constant, "__func__", callee.constant), FunctionType)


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
    elif hasattr(first, "__dict__") or hasattr(cls, "__slots__"):
        ones, others = [*attributes_of(first).items()], [*attributes_of(second).items()]
    else:
        return classes.has_method_of(cls, "__eq__", object) or bool(first == second)
    return len(ones) == len(others) and (
        depth > 8  # it may refer to itself
        or all(_are_alike(*pair, note_fresh, depth + 1) for pair in zip(ones, others, strict=True))
    )


def _enclosed(function: FunctionType) -> list[object]:
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return [each for each in cells if not callable(each)]
