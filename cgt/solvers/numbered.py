"""A game's graph, as numbered positions and arrays of moves.

It is found here in Python, and in `packed/explore.py` with the rules compiled.
"""

import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

import numpy as np

from cgt.model.arrays import Ints, Numbers
from cgt.model.flags import FLAG_BITS, NUMBER
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.model.theories import Theory
from cgt.protocol import P
from cgt.protocol.scalars import plain_numbers

if TYPE_CHECKING:
    from cgt.solving.bulk.chunks import Chunk

UNPACKED = 1 << 10  # records at a time


class Adjacency(NamedTuple):
    """A game's graph: position n has `links[starts[n]:starts[n + 1]]`, and the two `bits[n]`.

    A link is a record of its successor buffer, with a position's number in place of the code.
    """

    starts: Numbers
    bits: Numbers
    links: Numbers


def without_known(adjacency: Adjacency) -> tuple[Adjacency, Ints, Ints]:
    """Take out the links that hold known values. Return the rest, their positions and the values.

    Such a link is flagged NUMBER, and is the only one of its position.
    """
    starts, bits, links = adjacency
    (places,) = np.nonzero(links & NUMBER)
    numbers = np.searchsorted(starts, places, side="right") - 1
    bits = bits.copy()
    bits[numbers] = 0
    rest = Adjacency(starts - np.searchsorted(places, starts), bits, np.delete(links, places))
    return rest, numbers, links[places] >> FLAG_BITS


class Numbering(Generic[P]):
    """A two-way map between keys and their numbers."""

    def __init__(self, positions: list[P], numbers: dict[P, int]) -> None:
        self._positions, self._numbers = positions, numbers

    def number(self, key: P) -> int | None:
        return self._numbers.get(key)

    def positions(self, numbers: Sequence[int] | Ints) -> Iterator[P]:
        return map(self._positions.__getitem__, numbers)

    def chunks(self, theory: Theory[Any], values: Numbers) -> "Iterator[Chunk[P]]":
        """Yield all the positions in chunks. `values` has theirs by number, and can be sliced."""
        from cgt.solving.bulk.chunks import FEW, OBJECTS, Chunk

        for at in range(0, len(values), FEW):
            some = values[at : at + FEW]
            positions = np.fromiter(self.positions(range(at, at + len(some))), object)
            yield Chunk(OBJECTS, positions, theory, some)


class PackedNumbering(Numbering[P]):
    """A numbering that holds its keys as records. It is unpickled as one in Python."""

    packing: Packing
    records: Ints  # by number

    def __reduce__(self) -> tuple[object, ...]:
        positions = self.packing.unpack(self.records)
        return Numbering, (positions, {key: number for number, key in enumerate(positions)})

    def positions(self, numbers: Sequence[int] | Ints) -> Iterator[P]:
        for at in range(0, len(numbers), UNPACKED):
            yield from self.packing.unpack(self.records[np.asarray(numbers[at : at + UNPACKED])])

    def chunks(self, theory: Theory[Any], values: Numbers) -> "Iterator[Chunk[P]]":
        from cgt.solving.bulk.chunks import LENGTH, Chunk, Records

        reader: Records[P] = Records(self.packing)
        for at in range(0, len(values), LENGTH):
            rows = slice(at, at + LENGTH)
            yield Chunk(reader, self.records[rows], theory, values[rows])


def explore_in_python(
    job: Job[P],
    seeds: Iterable[P],
    successors_of: Callable[[P], Iterable[tuple[Any, int]]],
    result_of: Callable[[P], int] | None = None,
) -> tuple[Numbering[P], Adjacency]:
    """Number all that some seeds reach, and return that numbering with the graph.

    The two bits of a position that has no successors are one more than its result.
    """
    result_of = result_of or job.rules.result
    starts, bits, links = array("q", [0]), array("B"), array("q")
    with job.limits.meter() as meter:
        numbers = {seed: number for number, seed in enumerate(dict.fromkeys(meter.each(seeds)))}
        positions, work = list(numbers), meter.stride
        meter.done = 0  # the seeds are counted again below, with all the rest
        for position in positions:
            try:
                for key, flags in successors_of(position):
                    number = key if flags == NUMBER else numbers.setdefault(key, len(positions))
                    if number == len(positions) and flags != NUMBER:
                        positions.append(plain_numbers(key))
                    links.append(number << FLAG_BITS | flags)
                    work -= 1
                    if not work:
                        meter.advance(len(positions) - meter.done)
                        meter.watch_memory(reserve=3 * sys.getsizeof(numbers))
                        work = meter.stride
            except Exception as error:
                raise job.rules.diagnose(error, position) from error
            bits.append(0 if len(links) > starts[-1] else result_of(position) + 1)
            starts.append(len(links))
        meter.done = len(positions)  # all of them, however seldom it has reported
    arrays = (np.frombuffer(each, each.typecode) for each in (starts, bits, links))
    return Numbering(positions, numbers), Adjacency(*arrays)
