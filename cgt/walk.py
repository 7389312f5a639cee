"""Visit positions without solving them."""

import sys
from collections.abc import Iterator

from cgt.game import P
from cgt.job import Job
from cgt.limits import Meter


def reachable(job: Job[P], meter: Meter) -> Iterator[P]:
    """The keys of all that the job's position can reach, nearest first."""
    queue = [job.key(job.position)]
    seen = set(queue)
    yield queue[0]
    for position in queue:
        for option in meter.each(job.rules.options(position)):
            if (key := job.key(option)) not in seen:
                seen.add(key)
                queue.append(key)
                if len(queue) % 4096 == 0:
                    meter.watch_memory(reserve=2 * sys.getsizeof(seen))
                yield key
        meter.limits.check_time()


def everything(job: Job[P], meter: Meter) -> Iterator[P]:
    """The whole space or, without one, all that is reachable."""
    if job.space is None:
        return reachable(job, meter)
    return meter.each(map(job.space.unrank, range(job.space.size)))
