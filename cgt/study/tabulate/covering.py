"""Which cell's space to sweep, so that one sweep answers many cells of a group.

Take Chomp from 1×1 to 16×16. The space of 16×16 covers every start, but the first rows should not
wait for it. So sizes are tried in levels: a 10,000th of the largest, then a 100th, then all.
The cell 1×1 gets the largest board within the first level, and later cells use that sweep for as
long as it covers them. The small sweeps add a hundredth to the cost.
"""

from collections.abc import Callable, Sequence
from typing import Any

from cgt.model.job import Job

LEVEL = 100
SMALL = 100_000  # positions, below which there are no further levels


def covering(
    job: Job[Any], others: Sequence[Job[Any]], most: float, holds: Callable[[Job[Any], Any], bool]
) -> Job[Any] | None:
    """The one of `others` to sweep for `job`, of at most so many positions.

    `holds` tells whether a job's space has a start.
    None if it would serve no other cell. Then the job may need less than its whole space.
    """
    covers = [each for each in others if holds(each, job.position)]
    level: float = max(map(size_of, covers), default=0)
    while level / LEVEL >= max(size_of(job), SMALL):
        level /= LEVEL
    fitting = [each for each in covers if size_of(each) <= min(level, most)]
    chosen = max(fitting, key=size_of, default=None)
    if chosen and any(holds(chosen, each.position) for each in others if each is not chosen):
        return chosen
    return None


def size_of(job: Job[Any]) -> int:
    assert job.space is not None
    return min(job.space.size, 2**100)  # which a float can hold
