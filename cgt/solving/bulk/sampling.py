"""Draw positions at random, by their numbers in an order."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

from cgt.errors import InputError, OutOfMemory
from cgt.model.counted import UNFINISHED
from cgt.protocol import P
from cgt.runtime.units import format_bytes, format_count, plural, require_count
from cgt.solving import census
from cgt.solving.bulk.chunks import LENGTH
from cgt.solving.bulk.listing import Played, label_of, noted_listing, require_label
from cgt.solving.bulk.orders import Order

if TYPE_CHECKING:
    from cgt.solving.solution import Solution

BYTES_EACH, BYTES_EACH_DRAW = 150, 100  # roughly


def sample(solution: "Solution[P]", n: int, seed: int = 0, label: str | None = None) -> list[P]:
    """Return n different positions, in random order; or n of those that have a label."""
    job = solution.job
    require_count("The size of a sample", n)
    require_count("The seed", seed)
    require_label(solution, label)
    with solution.on_demand.lock, job.limits.clock():
        listing = noted_listing(solution)

        def is_wanted(position: P) -> bool:
            if label is not None:
                return label_of(solution, position) == label
            return job.kind.counted != UNFINISHED or not job.rules.is_over(position)

        if isinstance(listing, Played):
            available = sum(map(is_wanted, listing.positions()))
        elif label is None:
            available = listing.size if job.space is not None else solution.size or 0
        else:  # a table that holds more than the job may count too many
            available = census.counts(solution).get(label, 0)
        if n <= available:
            order = listing.order()
            # Each draw is remembered, and where few positions are wanted most draws are in vain.
            needed = int(n) * (BYTES_EACH + BYTES_EACH_DRAW * order.size // max(available, 1))
            if not job.limits.is_negligible(needed) and needed > job.limits.allowance():
                raise OutOfMemory(
                    f"A sample of {format_count(n)} positions needs about {format_bytes(needed)}"
                    " of memory. Take a smaller one."
                )
            with job.limits.meter() as meter:
                drawn = _shuffled(order, Random(int(seed)), int(n), job.limits.check_time)
                found = list(islice(filter(is_wanted, meter.each(drawn)), int(n)))
            if (available := len(found)) == n:
                return found
    which = "" if label is None else f" with the outcome {label}"
    raise InputError(
        f"A sample of {n:,} is too large: there are only {plural(available, 'position')}{which}."
    )


def _shuffled(
    order: Order[P], random: Random, batch: int, check_time: Callable[[], None]
) -> Iterator[P]:
    """Yield all the positions of an order at random, fetching about `batch` at a time."""
    numbers = _shuffled_numbers(order.size, random)
    while drawn := list(islice(numbers, min(batch, LENGTH))):
        rising = sorted(drawn)
        by_number = dict(zip(rising, order.at(rising), strict=True))
        yield from (each for each in map(by_number.get, drawn) if each is not None)
        check_time()
        batch += 1 + batch // 2  # if more are needed, many may be unwanted


def _shuffled_numbers(size: int, random: Random) -> Iterator[int]:
    """Yield a Fisher–Yates shuffle of `range(size)`, storing only the entries that have moved."""
    moved: dict[int, int] = {}
    for place in range(size):
        other = random.randrange(place, size)
        yield moved.get(other, other)
        moved[other] = moved.pop(place, place)
