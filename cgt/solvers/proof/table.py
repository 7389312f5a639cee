"""Own the memory of a table of bounds. It grows while the limit allows, and then makes do."""

from contextlib import suppress
from typing import Any, Generic

import numpy as np

from cgt.compiler.front.translate import Entry
from cgt.compiler.program import kernels
from cgt.compiler.source import NotCompiled
from cgt.model.codecs import Misfit
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.protocol import P
from cgt.solvers.packed.budget import Budget
from cgt.solvers.packed.pages import Pages
from cgt.solvers.packed.table import TABLE
from cgt.solvers.proof import prover
from cgt.solvers.proof.buckets import INFINITE, WAYS, look_up, move_in, prove, shape_of

LOAD = 0.15  # at which it may grow; in a fuller one, some buckets overflow already
# Clearing and filling new memory takes time too. At this pace that is about a tenth of it.
BYTES_A_SECOND = 50 << 20
QUICK_BYTES = 1 << 25  # up to which it grows fourfold
LEAST_GROWTH = 0.2


class BoundsTable(Generic[P]):
    def __init__(self, job: Job[P], packing: Packing, method: type, bits: int) -> None:
        self.job, self.packing, self._budget = job, packing, Budget(job.limits)
        shape = self._shape = shape_of(packing)
        width = shape.width
        self.program = kernels(
            job.limits,
            Entry(prove, (method, shape, bits), TABLE + "aaaaaiiii"),
            Entry(look_up, (shape, bits), TABLE + "aa"),
            Entry(move_in, (shape, bits), TABLE + "a"),
        )
        self._pages = Pages(max(1, prover.LEAST_BYTES // (8 * width)), width)
        self._budget.taken, self._can_grow = self._pages.slots.nbytes, True

    def call(self, entry: str, *arguments: Any) -> int:
        pages = self._pages
        status = self.program.call(entry, None, pages.slots, pages.scale, pages.shift, *arguments)
        if status < 0:  # a kernel asserts nothing else
            raise NotCompiled("a position's value is too large for a compiled search.")
        return status

    def bounds(self, key: P) -> tuple[int, int]:
        found = np.array([-INFINITE, INFINITE])
        with suppress(Misfit):
            self.call("look_up", self.packing.pack([key]), found)
        low, high = found.tolist()
        return low, high

    def make_room(self, filled: int, seconds: float) -> None:
        """Given the entries filled and the time spent so far."""
        old, width = self._pages, self._shape.width
        if not self._can_grow or filled < LOAD * WAYS * len(old.slots) / width:
            return
        size = old.slots.nbytes
        if size > BYTES_A_SECOND * seconds:
            return
        more = self._budget.room(3 * size if size < QUICK_BYTES else size)
        if more < LEAST_GROWTH * size:
            self._can_grow = False
            return
        try:
            self._pages = Pages((size + more) // (8 * width), width)
        except MemoryError:
            self._can_grow = False
            return
        self._budget.taken += self._pages.slots.nbytes - size
        for run in old.drained():
            self.call("move_in", run)
            self.job.limits.check_time()
