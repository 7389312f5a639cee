"""Cut each phase into steps, have them run, and see that they fit the memory and the disk.

The code that calls on the foreman is the same when a solve is resumed. Whatever it decides or runs
is then read back from the journal, until that ends. An entry is known by its stage and its number,
so the calls must follow from the journal alone: all else that they depend on goes through `decide`.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from time import monotonic
from typing import Any, TypeVar

import numpy as np

from cgt.errors import Unsuited
from cgt.runtime import system
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_bytes, format_count
from cgt.solvers.buckets.bench import Bench
from cgt.solvers.buckets.step import Output, Run, Step, perform
from cgt.tables.journal import Journal
from cgt.tables.pieces import Array, Column, Piece, PieceFiles, bounds_of, bytes_of
from cgt.tables.tasks import Crew, Task
from cgt.tables.threads import Threads

T = TypeVar("T")

LEAST_ROOM, MOST_ROOM = 1 << 20, 1 << 27  # bytes of one step
SHARE_OF_STEPS = 0.6  # of the memory, when the pieces are on disk; the rest is for the allocator
SHARE_OF_STEPS_BESIDE_PIECES = 0.1
MOST_ROOM_BESIDE_PIECES = 1 << 26
SHARE_FREED = 0.1  # of the memory held, that may lie unused
SECONDS_A_BYTE = 0.5e-9  # that a step takes, roughly, if it does not run the rules
LONGEST_STEP = 1.0  # seconds
STEPS_EACH = 4  # of a phase, for each thread or worker, so that they end at about the same time
DURABLE_AFTER = 120.0  # seconds of work, which are worth guarding against a loss of power
DURABLE = "durable"  # the name of the entry that says so
MANY_PHASES, SHORT_PHASE = 400, 2e-3  # so many, of so few seconds on average, are mostly overhead


class Foreman:
    def __init__(
        self, bench: Bench[Any], crew: Crew, journal: Journal, meter: Meter, insists: bool
    ) -> None:
        self.bench, self.job, self.meter, self.insists = bench, bench.job, meter, insists
        self.stage = ""  # what is being done, for the user
        self.positions = 0  # that have been found
        self.foreseen = 0  # bytes of disk that some later phase is sure to hold
        self.is_on_disk = isinstance(bench.pieces, PieceFiles)
        self._crew, self._journal, self._started = crew, journal, monotonic()
        self._alone = Threads(bench, 1)
        self._live: dict[str, Piece] = {}
        self._held = self._peak = 0  # bytes of those: now, and at the most
        self._freed = 0  # bytes, since the system last had them back
        self._entries = self._phases = 0
        self._seconds = 0.0  # that the phases were expected to take
        self._is_replaying = len(journal.entries) > 1
        self._allowed = self.job.limits.allowance()
        share, most = SHARE_OF_STEPS, MOST_ROOM
        if not self.is_on_disk:
            share, most = SHARE_OF_STEPS_BESIDE_PIECES, MOST_ROOM_BESIDE_PIECES
        threads = 1 if self.job.cluster else crew.size
        self.room = min(most, max(LEAST_ROOM, int(share * self._allowed) // threads))
        meter.describe = self._status

    def _status(self, _: int) -> str:
        status = f"{format_count(self.positions)} positions, {self.stage}"
        if self.is_on_disk:
            needed = format_bytes(max(self._peak, self._held))
            status += f"; {format_bytes(self._held)} of disk in use, and at least {needed} needed"
        return status

    # Deciding

    def decide(self, choose: Callable[[], T]) -> T:
        """A choice that may differ from run to run, or that reads pieces. It must suit JSON."""
        name = self._next_name()
        if name in self._journal.entries:
            chosen: T = self._journal.entries[name]
            return chosen
        self._resume()
        self._journal.record(name, chosen := choose())
        return chosen

    def _next_name(self) -> str:
        self._entries += 1
        return f"{self._entries} {self.stage}"

    def cut(self, sizes: Array, seconds: float | None = None) -> list[range]:
        """Share some things among steps, each of which holds their `sizes` in bytes."""
        ends = bounds_of(sizes)
        total = int(ends[-1])
        expected = total * SECONDS_A_BYTE if seconds is None else seconds
        self._seconds += expected

        def choose() -> list[int]:
            count = self._count_steps(total, expected)
            if count == 1:
                return [0, len(sizes)]
            inner = np.searchsorted(ends, np.arange(1, count) * (total / count))
            return sorted({0, *inner.tolist(), len(sizes)})

        return [range(*pair) for pair in pairwise(self.decide(choose))]

    def _count_steps(self, size: int, seconds: float) -> int:
        hands = self._crew.size
        count = max(1, math.ceil(size / self.room), math.ceil(seconds / LONGEST_STEP))
        if hands > 1:
            count = max(count, min(STEPS_EACH * hands, int(seconds / self._crew.least_seconds)))
        return count if count <= hands else count + -count % hands

    # Running

    def run(self, steps: Sequence[Run], makes: int = 0, is_local: bool = False) -> Output:
        """One phase, which writes about so many bytes. A lone step is not worth sending away."""
        name, outputs = self._next_name(), {}
        for index in range(len(steps)):
            if (entry := self._journal.entries.get(f"{name}.{index}")) is not None:
                outputs[index] = self._admit(Output.from_json(entry))
        if left := [index for index in range(len(steps)) if index not in outputs]:
            self._resume()
            self._require_room(makes * len(left) // len(steps))
            is_durable = self._is_durable()

            def finished(index: int, output: Output) -> None:
                outputs[index] = self._admit(output)
                if self._journal.is_kept:
                    self._journal.record(f"{name}.{index}", output.to_json(), is_durable)
                self._require_memory(0)

            tasks = {i: Task(partial(perform, steps[i], self.room, is_durable)) for i in left}
            crew = self._alone if is_local or len(steps) == 1 else self._crew
            crew.run(tasks, finished, self.meter.advance)
        self._phases += 1
        if self._phases > MANY_PHASES and self._seconds < self._phases * SHORT_PHASE:
            self.give_way()
        combined = Output()
        for index in range(len(steps)):
            combined.extend(outputs[index])
        return combined

    def _is_durable(self) -> bool:
        """Once a solve has become worth guarding it stays so, in later runs too."""
        journal = self._journal
        if DURABLE not in journal.entries and monotonic() > self._started + DURABLE_AFTER:
            journal.record(DURABLE, True)
            journal.entries[DURABLE] = True
        return DURABLE in journal.entries

    def own_step(self) -> Step:
        """For reading a little, within `decide`."""
        return Step(self.bench, self.meter.advance, self.room, is_durable=False)

    def give_way(self) -> None:
        if not self.insists:
            raise Unsuited

    def _resume(self) -> None:
        """Call this before any new work. It removes what the last run left half done."""
        pieces = self.bench.pieces
        if self._is_replaying and isinstance(pieces, PieceFiles):
            self._is_replaying = False
            pieces.keep_only(self._live)

    # Pieces

    def _admit(self, output: Output) -> Output:
        self._live.update((piece.name, piece) for piece in output.pieces)
        self._held += bytes_of(output.pieces)
        return output

    def free(self, *columns: Column) -> None:
        for column in columns:
            for piece in column:
                if whole := self._live.pop(piece.name, None):
                    self._held -= bytes_of([whole])
                    self._freed += bytes_of([whole])
                    self.bench.pieces.drop(whole)
        if not self.is_on_disk and self._freed > SHARE_FREED * self._held + self.room:
            self._freed = 0
            system.trim_heap()

    def _require_room(self, more: int) -> None:
        self._require_memory(more)
        if table := self.job.table:
            self._peak = max(self._peak, self._held + more, self.foreseen)
            table.require_disk(max(more, self.foreseen - self._held))

    def _require_memory(self, more: int) -> None:
        if not self.is_on_disk and self._held + more + self.room * self._crew.size > self._allowed:
            self.meter.done = self.positions
            raise self.meter.out_of_memory(self._allowed)
