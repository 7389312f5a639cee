"""Which parameters only shape the start, so that one solve serves all their values.

A mistake here would give wrong answers. So the code must show it, and sampled play must agree.
"""

import builtins
from collections.abc import Callable
from typing import Any

from cgt.errors import Error
from cgt.model.job import Job
from cgt.model.reads import Reads, is_users
from cgt.model.walk import lines_of_play
from cgt.protocol import Game, parameters
from cgt.protocol.game import is_kind
from cgt.protocol.overrides import is_built_in
from cgt.study.tabulate.family import Family

# With one of these, code can read a field without naming it.
REFLECTION = {
    *("getattr", "setattr", "vars", "eval", "exec", "globals", "locals", "repr", "hash"),
    *("__dict__", "__getattribute__", "attrgetter", "astuple", "asdict", "fields"),
}
FARTHEST = 20  # along a range, of the two values that are compared
COMPARED, WIDEST = 100, 200  # positions, and options of each


def start_only(family: Family, job_at: Callable[[int], Job[Any]], example: int) -> set[str]:
    """Of the parameters that range. `example` is a cell whose setting is valid."""
    names = _names_read(family.kind)
    if names & REFLECTION:
        return set()
    found = set()
    for name in family.ranges.keys() - names - {"misere"}:
        count, step = len(family.ranges[name]), family.step(name)
        first = example - example // step % count * step
        if count == 1:
            continue
        try:
            middle = min(count // 2, FARTHEST)
            jobs = [job_at(first + index * step) for index in (middle - 1, middle)]
            if _only_starts_differ(*jobs):
                found.add(name)
        except Error:  # which the cell reports, when its turn comes
            continue
    return found


def stored_as(job: Job[Any], start: Any) -> Any:
    """Another cell's start, as this cell has it: Chomp adds empty rows to a smaller board."""
    # A plugin's `validate` may go by the very parameters that differ.
    return job.rules.admit(start) if is_built_in(type(job.game)) else start


def holds(job: Job[Any], start: Any) -> bool:
    return job.space is not None and stored_as(job, start) in job.space


def _names_read(kind: type[Game[Any]]) -> set[str]:
    only_checks = all(_only_checks(base) for base in kind.__mro__ if is_users(base))
    unread = ["__post_init__"] if only_checks else []
    return Reads(kind, also=["estimate", "__getattr__"], apart_from=unread).names


def _only_checks(cls: type) -> bool:
    """Whether its `__post_init__` names nothing in which it could store a parameter."""
    if "__post_init__" not in vars(cls):
        return True
    code = getattr(vars(cls)["__post_init__"], "__code__", None)
    if code is None or code.co_freevars or not issubclass(cls, Game):
        return False
    harmless = {*parameters.fields(cls), *vars(builtins)} - REFLECTION
    return set(code.co_names) <= harmless and "self" not in code.co_cellvars


def _only_starts_differ(small: Job[Any], large: Job[Any]) -> bool:
    bases = [base for base in type(small.game).__mro__ if issubclass(base, Game)]
    if not all(is_kind(base) or is_users(base) for base in bases):
        # `Reads` does not look into built-in rules, so there `fitted_to` tells.
        refitted = [job.rules.call("fitted_to", large.position) for job in (small, large)]
        if refitted[0] != refitted[1]:
            return False
    samples = [lines_of_play(job, job.position) for job in (small, large)]
    both = samples[0] + samples[1]
    if not all(_plays_alike(small, large, each) for each in both[:: 1 + len(both) // COMPARED]):
        return False
    return _overlap(small, large, *samples)


def _plays_alike(a: Job[Any], b: Job[Any], position: Any) -> bool:
    options = a.rules.some_options(position, WIDEST)
    if options != b.rules.some_options(position, WIDEST):
        return False
    return bool(options) or a.theory.finished(position) == b.theory.finished(position)


def _overlap(a: Job[Any], b: Job[Any], from_a: list[Any], from_b: list[Any]) -> bool:
    """Cells that have no position in common are better solved side by side."""
    if a.space is not None and b.space is not None:
        return holds(a, b.position) or holds(b, a.position)
    return not set(from_a).isdisjoint(from_b)
