"""Solve the shards of a sweep, each as one task, into a table or into memory."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cgt.tables.files import ShardFiles, write_shard
from cgt.tables.manifest import Receipt
from cgt.tables.shards import HeldShards, Sweep, Tally
from cgt.tables.tasks import Advance, Executor, Task, Threads

if TYPE_CHECKING:
    from cgt.tables.table import Table


class WrittenShard(NamedTuple):
    """The result of a task that writes a shard."""

    shard: int
    receipt: Receipt
    compiled: bool = False


class Writer:
    """The worker context of a sweep into a table. It solves at most `cores` shards at once."""

    def __init__(
        self, build: Callable[[], Sweep], tally: Tally, folder: Path, page_bytes: int, cores: int
    ) -> None:
        self._sweep = build()
        self._tally = tally
        self._cores = threading.Semaphore(cores)
        self._receipts: dict[int, Receipt] = {}
        self._files = ShardFiles(folder, self._receipts, page_bytes)

    def write(self, index: int, advance: Advance, reads: list[WrittenShard]) -> WrittenShard:
        sweep, files = self._sweep, self._files
        self._receipts.update((each.shard, each.receipt) for each in reads)
        with self._cores:
            words = sweep.solve(index, files.read, advance)
        receipt = write_shard(files.folder, index, words, files.page_bytes, self._tally(words))
        return WrittenShard(index, receipt, sweep.compiled)


def _write(
    index: int, before: list[WrittenShard], writer: Writer, advance: Advance, *since: WrittenShard
) -> WrittenShard:
    """Solve a shard. Those that it reads were written `before` this run, or `since` it began."""
    return writer.write(index, advance, [*before, *since])


def into_table(sweep: Sweep, table: "Table", executor: Executor, advance: Advance) -> bool:
    """Solve and record the missing shards, and say whether that ran compiled."""
    receipts, tasks, compiled = table.manifest.shards, {}, []
    for index in table.manifest.missing:
        reads = sweep.shards[index].reads
        before = [WrittenShard(each, receipt) for each in reads if (receipt := receipts[each])]
        tasks[index] = Task(partial(_write, index, before), [i for i in reads if not receipts[i]])

    def record(index: int, written: WrittenShard) -> None:
        table.record(index, written.receipt)
        compiled.append(written.compiled)

    executor.run(tasks, record, advance)
    return any(compiled)


def in_memory(sweep: Sweep, threads: int, advance: Advance) -> HeldShards:
    """Solve all the shards, and keep them in memory."""
    memory = HeldShards()

    def solve(index: int, _: None, advance: Advance, *__: None) -> None:
        memory.write(index, sweep.solve(index, memory.read, advance))

    tasks = {i: Task(partial(solve, i), shard.reads) for i, shard in enumerate(sweep.shards)}
    Threads(None, useful_threads(sweep, threads)).run(tasks, lambda *_: None, advance)
    return memory


def useful_threads(sweep: Sweep, threads: int) -> int:
    """Return 1 if each shard reads the one before, and otherwise all the threads."""
    is_chain = all(index in shard.reads for index, shard in enumerate(sweep.shards[1:]))
    return 1 if is_chain else threads
