"""Which parameters only shape the start, so that one solve serves all their values.

A mistake here would give wrong answers. So the rules must not name the parameter, all their code
must be open to that test, and a sample of play must go the same without the parameter.
"""

import builtins
import dis
from collections.abc import Callable
from dataclasses import replace
from types import CodeType, MemberDescriptorType
from typing import Any, NoReturn

from cgt.errors import Error
from cgt.model.job import Job
from cgt.model.reads import Reads, function_in, is_users
from cgt.model.walk import lines_of_play
from cgt.protocol import Game, parameters
from cgt.protocol.game import is_kind
from cgt.protocol.overrides import is_built_in
from cgt.runtime.codes import with_nested
from cgt.study.tabulate.family import Family

# With one of these, code can read a field without naming it.
REFLECTION = {
    *("getattr", "setattr", "vars", "eval", "exec", "globals", "locals", "repr", "hash"),
    *("__dict__", "__getattribute__", "attrgetter", "astuple", "asdict", "fields"),
}
FARTHEST = 20  # along a range, of the cell whose play is sampled
COMPARED, WIDEST = 100, 200  # positions, and options of each


def start_only(family: Family, job_at: Callable[[int], Job[Any]], example: int) -> frozenset[str]:
    """Of the parameters that range. `example` is a cell whose setting is valid."""
    names = _names_read(family.kind)
    if names is None:
        return frozenset()
    found = set()
    for name in family.ranges.keys() - names - {"misere"}:
        count, step = len(family.ranges[name]), family.step(name)
        first = example - example // step % count * step
        middle = first + min(count // 2, FARTHEST) * step
        try:
            if count > 1 and _only_starts_differ(job_at(middle - step), job_at(middle), name):
                found.add(name)
        except Error:  # the parameter was used, or a cell has an error of its own to report
            continue
    return frozenset(found)


def stored_as(job: Job[Any], start: Any) -> Any:
    """Another cell's start, as this cell has it: Chomp adds empty rows to a smaller board."""
    # A plugin's `validate` may go by the very parameters that differ.
    return job.rules.admit(start) if is_built_in(type(job.game)) else start


def holds(job: Job[Any], start: Any) -> bool:
    return job.space is not None and stored_as(job, start) in job.space


# By the code


def _names_read(kind: type[Game[Any]]) -> set[str] | None:
    """None if the rules may read more than their code shows."""
    only_checks = all(_only_checks(base) for base in kind.__mro__ if is_users(base))
    unread = ["__post_init__"] if only_checks else []
    reads = Reads(kind, also=["estimate", "__getattr__"], apart_from=unread)
    if reads.names & REFLECTION or any(_hides_code(value) for _, value in reads.values):
        return None
    return reads.names


def _only_checks(cls: type) -> bool:
    """Whether its `__post_init__` names nothing in which it could store a parameter."""
    if "__post_init__" not in vars(cls):
        return True
    code = getattr(vars(cls)["__post_init__"], "__code__", None)
    if code is None or code.co_freevars or not issubclass(cls, Game):
        return False
    harmless = {*parameters.fields(cls), *vars(builtins)} - REFLECTION
    return set(code.co_names) <= harmless and "self" not in code.co_cellvars


def _hides_code(value: object) -> bool:
    """Whether it is a function that imports or dispatches, or a descriptor of an unknown kind."""
    if function := function_in(value):
        return hasattr(function, "registry") or _imports(function.__code__)
    is_plain_field = hasattr(type(value), "__set__") and type(value).__module__ == "collections"
    is_descriptor = hasattr(type(value), "__get__") and not isinstance(value, MemberDescriptorType)
    return is_descriptor and not is_plain_field


def _imports(code: CodeType) -> bool:
    steps = (step for each in with_nested(code) for step in dis.get_instructions(each))
    return any(step.opname == "IMPORT_NAME" for step in steps)


# By a sample


class Withheld:
    """Stands in for a parameter's value. Any use of it is an error."""

    def __eq__(self, *other: object) -> NoReturn:
        raise TypeError("the parameter is withheld")

    __ne__ = __bool__ = __hash__ = __repr__ = __eq__


def _only_starts_differ(small: Job[Any], large: Job[Any], name: str) -> bool:
    bases = [base for base in type(small.game).__mro__ if issubclass(base, Game)]
    if not all(is_kind(base) or is_users(base) for base in bases):
        # `Reads` does not look into built-in rules, so there `fitted_to` tells.
        refitted = [job.rules.call("fitted_to", large.position) for job in (small, large)]
        if refitted[0] != refitted[1]:
            return False
    without = replace(small, game=replace(small.game))
    object.__setattr__(without.game, name, Withheld())
    from_small, from_large = (lines_of_play(job, job.position) for job in (small, large))
    for position in from_large[:: 1 + len(from_large) // COMPARED]:
        if _play_at(without, position) != _play_at(large, position):
            return False
    # Cells that have no position in common are better solved side by side.
    if small.spaced:
        return holds(small, large.position) or holds(large, small.position)
    return not set(from_small).isdisjoint(from_large)


def _play_at(job: Job[Any], position: Any) -> object:
    options = job.rules.some_options(position, WIDEST)
    if not options:
        return job.theory.finished(position)
    return options, job.rules.has_twins and job.rules.normalize(position)
