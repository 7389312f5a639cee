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
from cgt.study.tabulate.family import Family

# With one of these, code can read a field without naming it.
REFLECTION = {
    *("getattr", "setattr", "vars", "eval", "exec", "globals", "locals", "repr", "hash"),
    *("__dict__", "__getattribute__", "attrgetter", "astuple", "asdict", "fields"),
}
WIDEST = 2000  # options of a position that are compared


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
            jobs = [job_at(first + index * step) for index in (count // 2 - 1, count // 2)]
            if _only_starts_differ(*jobs):
                found.add(name)
        except Error:  # which the cell reports, when its turn comes
            continue
    return found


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
    if not all(_plays_alike(small, large, position) for position in samples[0] + samples[1]):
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
        return a.position in b.space or b.position in a.space
    return not set(from_a).isdisjoint(from_b)
