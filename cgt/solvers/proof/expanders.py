"""The compiled expanders of a proof.

Each asks for an option's bucket as soon as it has the key, and goes on with the other options while
that comes from memory.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import prefetch
from cgt.compiler.packing import unpack
from cgt.compiler.successors import BareRules, Expander, Parts, within_range
from cgt.model.flags import LAST, Successors, reply
from cgt.model.job import Job
from cgt.model.keys import Ints, Packing
from cgt.protocol import P
from cgt.solvers.packed.probing import Shape, Table
from cgt.solvers.packed.table import TABLE
from cgt.solvers.proof.buckets import shape_of
from cgt.solvers.proof.in_python import NimbersInPython, WindowsInPython
from cgt.solvers.proof.outlook import Outlook, Splitter
from cgt.solvers.proof.windows import MERIT_BITS


class Prefetching(Expander[P]):
    further_arguments = np.zeros(1, np.int64), 0, 0

    def entry(self, packing: Packing) -> Entry:
        return Entry(expand, (self, packing, shape_of(packing)), "aiai" + TABLE)

    def write_for(
        self, table: Table, packing: Packing, position: P, out: Ints, top: int
    ) -> tuple[int, int]:
        raise NotImplementedError

    def push_for(
        self, table: Table, packing: Packing, position: P, flags: int, out: Ints, top: int
    ) -> int:
        following = self.push(packing, position, flags, out, top)
        if following <= len(out):
            prefetch(table.slots, table.home(out, top))
        return following


def expand(
    expander: Prefetching[Any],
    packing: Packing,
    shape: Shape,
    records: Ints,
    at: int,
    out: Ints,
    top: int,
    slots: Ints,
    scale: int,
    shift: int,
) -> int:
    table = Table(shape, slots, scale, shift)
    return reply(*expander.write_for(table, packing, unpack(packing, records, at), out, top))


class Prospects(Prefetching[P]):
    """For `Windows`. A bit says whether there is a floor."""

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        self.outlook, self._expand = Outlook(job, BareRules(job)), WindowsInPython(job)

    def write_for(
        self, table: Table, packing: Packing, position: P, out: Ints, top: int
    ) -> tuple[int, int]:
        floor, prospects = self.outlook.at(position)
        top = self.push_number(packing, 0 if floor is None else floor, out, top)
        for option, passes_turn, points in prospects:
            top = self.push_for(table, packing, option, int(passes_turn), out, top)
            top = self.push_number(packing, points << MERIT_BITS, out, top)
        return top, int(floor is not None)

    def in_python(self, position: P) -> Successors:
        found, has_floor = self._expand(position)
        within_range(found[0][0])
        for note, _ in found[2::2]:
            within_range(note >> MERIT_BITS)
        return found, has_floor

    def essence(self, numbers: Sequence[int]) -> object:
        return numbers[0], set(zip(numbers[1::2], numbers[2::2], strict=True))


class Splittings(Prefetching[P], Parts[P]):
    """For `Nimbers`. A bit says whether some option has no parts."""

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        self.splitter, self._expand = Splitter(job, BareRules(job)), NimbersInPython(job)

    def write_for(
        self, table: Table, packing: Packing, position: P, out: Ints, top: int
    ) -> tuple[int, int]:
        has_bare, options = self.splitter.at(position)
        for parts in options:
            for index, (_, part) in enumerate(parts, 1):
                flags = LAST if index == len(parts) else 0
                top = self.push_for(table, packing, part, flags, out, top)
        return top, int(has_bare)

    def in_python(self, position: P) -> Successors:
        return self._expand(position)
