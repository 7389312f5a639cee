"""List or sample the positions that play reaches, without solving them."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from random import Random

from cgt.model.job import Job
from cgt.protocol import P
from cgt.protocol.space import Space
from cgt.protocol.twins import Likeness
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter

MOST_OPTIONS = 2000  # looked at in one sampled position
MOVES_IN_SAMPLE = 10_000  # that `wander` looks at
MOVES_IN_LINES = 2400  # that `lines_of_play` looks at
FEW = 8  # options of each position that `lines_of_play` keeps
RANKS = 100  # sampled from a space
WATCHED = 4096  # positions between looks at the memory
MOST_TWINS = 250_000  # that are visited in search of the ones that `normalize` chooses


def breadth_first(
    roots: Iterable[P], options: Callable[[P], Iterable[P]], meter: Meter
) -> Iterator[P]:
    """Yield all that some positions can reach, nearest first, each as soon as it is found."""
    queue = list(dict.fromkeys(roots))
    seen = set(queue)
    yield from queue
    for position in queue:
        for option in meter.each(options(position)):
            if option not in seen:
                seen.add(option)
                queue.append(option)
                if len(queue) % WATCHED == 0:
                    meter.watch_memory(reserve=2 * sys.getsizeof(seen))
                yield option
        meter.limits.check_time()


def all_reached(job: Job[P], roots: Iterable[P], most: int) -> list[P] | None:
    """List all that play can reach, twins apart. Return None if that is more than `most`."""
    with job.limits.meter() as meter:
        found = list(islice(breadth_first(roots, job.rules.options, meter), most + 1))
    return found if len(found) <= most else None


def watched(options: Iterable[P], limits: Limits) -> Iterator[P]:
    """Yield the options, checking the limits now and then if there are very many."""
    meter = None
    for number, option in enumerate(options, 1):
        if number % WATCHED == 0:
            meter = meter or Meter(limits)
            meter.check_limits()
        yield option


def everything(job: Job[P], meter: Meter) -> Iterator[P]:
    """Yield the positions that a job counts: its space, or else the keys of all it reaches."""
    if job.space is not None:
        return meter.each(map(job.space.unrank, range(job.space.size)))

    def keys(position: P) -> Iterable[P]:
        return map(job.key, job.rules.options(position))

    return breadth_first(map(job.key, job.starts), keys, meter)


def first_keys(job: Job[P]) -> Iterator[P]:
    """Yield the keys from which a search starts: the whole space, or that of each start.

    A start may be a twin with other moves than its key, and then their keys are yielded too.
    """
    if job.all and job.space is not None:
        yield from map(job.space.unrank, range(job.space.size))
        return
    for start in job.starts:
        yield (key := job.key(start))
        if key != start and job.rules.likeness < Likeness.PLAY:
            usual = set(map(job.key, job.rules.options(key)))
            yield from (
                each for each in map(job.key, job.rules.options(start)) if each not in usual
            )


def played(job: Job[P], meter: Meter) -> Iterator[P]:
    """Yield one position that play reaches for each key: the key itself, where it can be."""
    if not job.merges_twins:
        yield from breadth_first(job.starts, job.rules.options, meter)
        return
    first_met: dict[P, P] = {job.key(start): start for start in reversed(job.starts)}
    reached: set[P] = set()  # the keys that are yielded
    visited = 0

    def to_visit(position: P) -> Iterator[P]:
        nonlocal visited
        visited += 1
        for option in job.rules.options(position):
            key = job.key(option)
            if key not in first_met or option == key or visited < MOST_TWINS:
                first_met.setdefault(key, option)
                yield option

    for position in breadth_first(job.starts, to_visit, meter):
        if position in first_met:
            reached.add(position)
            yield position
    yield from (twin for key, twin in first_met.items() if key not in reached)


def wander(job: Job[P], space: Space[P] | None, random: Random | None = None) -> list[P]:
    """Return a seeded sample of positions, from random games and from all over a space."""
    random = random or Random(0)
    found = dict.fromkeys([job.position])
    if space is not None:
        found |= dict.fromkeys(space.unrank(random.randrange(space.size)) for _ in range(RANKS))
    moves = MOVES_IN_SAMPLE
    for position, options in job.rules.random_play(job.position, random, MOST_OPTIONS):
        found[position] = None
        moves -= len(options) + 2  # a position costs something itself
        if moves <= 0:
            break
        job.limits.check_time()
    return list(found)


def lines_of_play(job: Job[P], root: P, space: Space[P] | None = None) -> list[P]:
    """Return a small seeded sample that reaches far: whole games, and options along them.

    The first two games always take the first and the last option, as a search does.
    """
    random, found = Random(0), {root: None}
    if space is not None:
        ranks = [space.size - 1, *(random.randrange(space.size) for _ in range(RANKS))]
        found |= dict.fromkeys(map(space.unrank, ranks))
    moves = MOVES_IN_LINES
    for game in count():
        position, seen, before = root, {root}, moves
        while before - moves < MOVES_IN_LINES // 4:
            options = job.rules.some_options(position, MOST_OPTIONS)
            step = max(1, len(options) // FEW)
            found |= dict.fromkeys(options[::step])
            moves -= min(len(options), 4 * FEW) + 2
            if not (fresh := [option for option in options if option not in seen]):
                break
            if game == 0:
                position = fresh[0]
            elif game == 1:
                position = fresh[-1]
            else:
                position = random.choice(fresh)
            seen.add(position)
            found[position] = None
            job.limits.check_time()
        if moves <= 0:
            break
    return list(found)
