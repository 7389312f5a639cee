"""Expand a proof's positions in Python: into positions and numbers, each with its flags."""

from collections.abc import Iterator
from typing import Any

from cgt.model.flags import LAST, NUMBER, Successors
from cgt.model.job import Job
from cgt.model.walk import watched
from cgt.solvers.proof.outlook import Outlook, Splitter
from cgt.solvers.proof.windows import MERIT_BITS


class WatchedRules:
    """`Rules`, with a look at the limits where a position has very many options."""

    def __init__(self, job: Job[Any]) -> None:
        self._job = job

    def __getattr__(self, name: str) -> Any:
        member = vars(self)[name] = getattr(self._job.rules, name)
        return member

    def options(self, position: Any) -> Iterator[Any]:
        return watched(self._job.rules.options(position), self._job.limits)


class WindowsInPython:
    def __init__(self, job: Job[Any]) -> None:
        self.job, self.outlook = job, Outlook(job, WatchedRules(job))

    def __call__(self, position: Any) -> Successors:
        floor, prospects = self.outlook.at(position)
        found: list[tuple[Any, int]] = [(floor or 0, NUMBER)]
        for prospect in prospects:
            found.append((self.job.key(prospect.option), int(prospect.passes_turn)))
            found.append((prospect.points << MERIT_BITS, NUMBER))
        return found, int(floor is not None)


class NimbersInPython:
    def __init__(self, job: Job[Any]) -> None:
        self.job, self.splitter = job, Splitter(job, WatchedRules(job))

    def __call__(self, position: Any) -> Successors:
        has_bare, options = self.splitter.at(position)
        found: list[tuple[Any, int]] = []
        for *smaller, (_, largest) in options:
            found += [(self.job.key(part), 0) for _, part in smaller]
            found.append((self.job.key(largest), LAST))
        return found, int(has_bare)
