"""Cut each phase into tasks, have them run, and see that they fit the memory and the disk.

A resumed solve makes the same calls on the scheduler as the first run did. Whatever they decide or
run is read back from the journal, until that ends. An entry is known by its stage and its number,
so the calls must follow from the journal alone: all else that they depend on goes through `decide`.

Estimates of time set only the size of a task. A position's number, and so all that follows from
it, is the same however a phase is cut.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from time import monotonic
from typing import Any, TypeVar

import numpy as np

from cgt.compiler.rules import CompiledRules
from cgt.errors import Unsuited
from cgt.runtime import system
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_bytes, format_count
from cgt.solvers.buckets.context import WorkerContext
from cgt.solvers.buckets.workspace import Output, TaskBody, Workspace, perform
from cgt.tables.journal import Journal
from cgt.tables.pieces import Array, Column, Piece, PieceFiles, bounds_of, bytes_of
from cgt.tables.tasks import Executor, Task, Threads

T = TypeVar("T")

LEAST_ROOM, MOST_ROOM = 1 << 20, 1 << 27  # bytes of one task
SHARE_OF_TASKS = 0.6  # of the memory, when the pieces are on disk; the rest is for the allocator
SHARE_OF_TASKS_BESIDE_PIECES = 0.1  # when they are in memory
MOST_ROOM_BESIDE_PIECES = 1 << 26
SHARE_FREED = 0.1  # of the memory held, that may lie unused
SECONDS_A_BYTE = 0.5e-9  # that a task takes, roughly, if it does not run the rules
LONGEST_TASK = 1.0  # seconds
TASKS_EACH = 4  # of a phase, for each thread or worker, so that they end at about the same time
DURABLE_AFTER = 120.0  # seconds of work, which are worth guarding against a loss of power
DURABLE = "durable"  # the name of the entry that says so
DEEP = 200  # levels and rounds, past which their fixed cost is held against the moves
COMPILED_MOVES_A_LEVEL, INTERPRETED_MOVES_A_LEVEL = 30_000, 1000  # that outweigh that cost


class Scheduler:
    """Runs the phases of one solve. If it `may_give_way`, a search in memory can take over."""

    def __init__(
        self,
        context: WorkerContext[Any],
        executor: Executor,
        journal: Journal,
        meter: Meter,
        may_give_way: bool,
    ) -> None:
        self.context, self.job, self.meter = context, context.job, meter
        self._stage = self._journal_stage = ""
        self.remark = ""  # that ends the progress line
        self.positions = self.moves = 0  # that have been found
        self.foreseen = 0  # bytes of disk that some later phase is sure to hold
        self.is_on_disk = isinstance(context.pieces, PieceFiles)
        self.is_compiled = isinstance(context.rules, CompiledRules)
        self._executor, self._this_thread = executor, Threads(context, 1)
        self._journal, self._started = journal, monotonic()
        self._may_give_way = may_give_way
        self._live: dict[str, Piece] = {}
        self._held = self._peak = 0  # bytes of those: now, and at the most
        self._freed = 0  # bytes, since the system last had them back
        self._entries = self._depth = 0
        self._is_replaying = len(journal.entries) > 1
        self._allowed = self.job.limits.allowance()
        self._room = self._room_for_a_task()
        meter.describe = self._status

    def _room_for_a_task(self) -> int:
        share, most = SHARE_OF_TASKS, MOST_ROOM
        if not self.is_on_disk:
            share, most = SHARE_OF_TASKS_BESIDE_PIECES, MOST_ROOM_BESIDE_PIECES
        threads = 1 if self.job.cluster else self._executor.size
        return min(most, max(LEAST_ROOM, int(share * self._allowed) // threads))

    def _status(self, _: int) -> str:
        status = f"{format_count(self.positions)} positions, {self._stage}"
        if self.is_on_disk:
            needed = format_bytes(max(self._peak, self._held))
            status += f"; {format_bytes(self._held)} of disk in use, and at least {needed} needed"
        return status + self.remark

    def begin(self, stage: str, in_journal: str | None = None) -> None:
        """Say what is being done, in the progress line and in the names of the journal's entries.

        Saved journals hold those names. To reword a stage, keep the old words `in_journal`.
        """
        self._stage, self._journal_stage = stage, in_journal or stage

    # Deciding

    def decide(self, choose: Callable[[], T]) -> T:
        """Make a choice, or read it from the journal. It must suit JSON.

        Use this for whatever may differ from run to run, or reads pieces.
        """
        name = self._next_name()
        if name in self._journal.entries:
            chosen: T = self._journal.entries[name]
            return chosen
        self._end_replay()
        chosen = choose()
        self._journal.record(name, chosen)
        return chosen

    def _next_name(self) -> str:
        self._entries += 1
        return f"{self._entries} {self._journal_stage}"

    def cut(self, sizes: Array, seconds: float | None = None) -> list[range]:
        """Share things of some `sizes`, in bytes, among tasks. Return each task's indices."""
        ends = bounds_of(sizes)
        total = int(ends[-1])
        expected = total * SECONDS_A_BYTE if seconds is None else seconds

        def choose() -> list[int]:
            count = self._count_tasks(total, expected)
            if count == 1:
                return [0, len(sizes)]
            inner = np.searchsorted(ends, np.arange(1, count) * (total / count))
            return sorted({0, *inner.tolist(), len(sizes)})

        return [range(*pair) for pair in pairwise(self.decide(choose))]

    def _count_tasks(self, size: int, seconds: float) -> int:
        workers = self._executor.size
        count = max(1, math.ceil(size / self._room), math.ceil(seconds / LONGEST_TASK))
        if workers > 1:
            worth_sending = int(seconds / self._executor.least_seconds)
            count = max(count, min(TASKS_EACH * workers, worth_sending))
        return count if count <= workers else workers * math.ceil(count / workers)

    def go_deeper(self) -> None:
        """Count one more level or round. Give way if they are many, and have few moves each."""
        self._depth += 1
        enough = COMPILED_MOVES_A_LEVEL if self.is_compiled else INTERPRETED_MOVES_A_LEVEL
        if self._depth > DEEP and self.moves < enough * self._depth:
            self.give_way()

    def give_way(self) -> None:
        """Leave the job to a search in memory, by raising Unsuited, if that is allowed."""
        if self._may_give_way:
            raise Unsuited

    # Running

    def run(self, bodies: Sequence[TaskBody], writes: int = 0, is_local: bool = False) -> Output:
        """Run one phase, which `writes` about so many bytes. Return its tasks' output, in order."""
        name, outputs = self._next_name(), {}
        for index in range(len(bodies)):
            if (entry := self._journal.entries.get(f"{name}.{index}")) is not None:
                outputs[index] = self._admit(Output.from_json(entry))
        if left := [index for index in range(len(bodies)) if index not in outputs]:
            self._end_replay()
            self._require_room(writes * len(left) // len(bodies))
            is_durable = self._is_durable()

            def finished(index: int, output: Output) -> None:
                outputs[index] = self._admit(output)
                if self._journal.is_kept:
                    self._journal.record(f"{name}.{index}", output.to_json(), is_durable)
                self._require_memory(0)

            tasks = {i: Task(partial(perform, bodies[i], self._room, is_durable)) for i in left}
            # A lone task is not worth sending away.
            executor = self._this_thread if is_local or len(bodies) == 1 else self._executor
            executor.run(tasks, finished, self.meter.advance)
        combined = Output()
        for index in range(len(bodies)):
            combined.extend(outputs[index])
        return combined

    def _is_durable(self) -> bool:
        """Say whether writes are to be synced. Once they are, they stay so, in later runs too."""
        journal = self._journal
        if DURABLE not in journal.entries and monotonic() > self._started + DURABLE_AFTER:
            journal.record(DURABLE, True)
            journal.entries[DURABLE] = True
        return DURABLE in journal.entries

    def workspace(self) -> Workspace:
        """Return a workspace in which to read a little, within `decide`."""
        return Workspace(self.context, self.meter.advance, self._room, is_durable=False)

    def _end_replay(self) -> None:
        """Remove what the last run left half done. Call this before any new work."""
        pieces = self.context.pieces
        if self._is_replaying and isinstance(pieces, PieceFiles):
            self._is_replaying = False
            pieces.keep_only(self._live)

    # Pieces

    def _admit(self, output: Output) -> Output:
        self._live.update((piece.name, piece) for piece in output.pieces)
        self._held += bytes_of(output.pieces)
        return output

    def free(self, *columns: Column) -> None:
        """Drop the whole of each piece of some columns."""
        for column in columns:
            for piece in column:
                if whole := self._live.pop(piece.name, None):
                    self._held -= bytes_of([whole])
                    self._freed += bytes_of([whole])
                    self.context.pieces.drop(whole)
        if not self.is_on_disk and self._freed > SHARE_FREED * self._held + self._room:
            self._freed = 0
            system.trim_heap()

    def _require_room(self, more: int) -> None:
        self._require_memory(more)
        if table := self.job.table:
            self._peak = max(self._peak, self._held + more, self.foreseen)
            table.require_disk(max(more, self.foreseen - self._held))

    def _require_memory(self, more: int) -> None:
        needed = self._held + more + self._room * self._executor.size
        if not self.is_on_disk and needed > self._allowed:
            self.meter.done = self.positions
            raise self.meter.out_of_memory(self._allowed)
