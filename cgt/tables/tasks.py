"""Work that can be done side by side, by the threads of this process or by Dask's workers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

Advance: TypeAlias = Callable[[int], None]
"""Reports so many more positions done. It raises if the work must stop, so call it often."""

Finished: TypeAlias = Callable[[int, Any], None]


class Task(NamedTuple):
    """`work(bench, advance, *results)` is given the results of the tasks that it `needs`.

    A *bench* is what a process sets up once for all its tasks, such as compiled rules. On a cluster
    a task may be run twice, so it must be a pure function of files.
    """

    work: Callable[..., Any]
    needs: Sequence[int] = ()


class Crew(Protocol):
    """Whoever runs the tasks."""

    size: int  # how many at once
    least_seconds: float  # of a task that is worth handing out

    def run(self, tasks: Mapping[int, Task], finished: Finished, advance: Advance) -> None:
        """Each task comes after those that it needs. The callbacks run on the calling thread."""
