"""Visit positions without solving them."""

import sys
from collections.abc import Iterator
from random import Random

from cgt.model.job import Job
from cgt.protocol import P
from cgt.runtime.limits import Meter
from cgt.spaces import Space

MOST_OPTIONS = 2000  # looked at in one sampled position
WANDERED = 10_000  # moves looked at in one sample
RANKS = 100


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


def wander(job: Job[P], space: Space[P] | None, random: Random | None = None) -> list[P]:
    """A seeded sample, from random games played to their end and from all over a space."""
    random, rules = random or Random(0), job.rules
    found = dict.fromkeys([job.position])
    if space is not None:
        found |= dict.fromkeys(space.unrank(random.randrange(space.size)) for _ in range(RANKS))
    moves, options = WANDERED, [job.position]
    while moves > 0:
        position = random.choice(options)
        found[position] = None
        options = rules.some_options(position, MOST_OPTIONS) or [job.position]
        moves -= len(options) + 2
        job.limits.check_time()
    return list(found)
