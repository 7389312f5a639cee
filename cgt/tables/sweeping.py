"""The shards of a sweep as tasks."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cgt.tables.files import ShardFiles, write_shard
from cgt.tables.manifest import Receipt
from cgt.tables.shards import InMemory, Sweep, Tally
from cgt.tables.tasks import Advance, Crew, Task
from cgt.tables.threads import Threads

if TYPE_CHECKING:
    from cgt.tables.table import Table


class Written(NamedTuple):
    shard: int
    receipt: Receipt
    compiled: bool = False


class Writer:
    """The bench of a sweep into a table. It keeps its note of the pages that it has checked."""

    def __init__(
        self, build: Callable[[], Sweep], tally: Tally, folder: Path, page_bytes: int, cores: int
    ) -> None:
        self._sweep, self._tally, self._cores = build(), tally, threading.Semaphore(cores)
        self._receipts: dict[int, Receipt] = {}
        self._files = ShardFiles(folder, self._receipts, page_bytes)

    def write(self, index: int, advance: Advance, reads: list[Written]) -> Written:
        sweep, files = self._sweep, self._files
        self._receipts.update((each.shard, each.receipt) for each in reads)
        with self._cores:
            words = sweep.solve(index, files.read, advance)
        receipt = write_shard(files.folder, index, words, files.page_bytes, self._tally(words))
        return Written(index, receipt, sweep.compiled)


def _write(
    index: int, before: list[Written], bench: Writer, advance: Advance, *since: Written
) -> Written:
    return bench.write(index, advance, [*before, *since])


def into_table(sweep: Sweep, table: "Table", crew: Crew, advance: Advance) -> bool:
    """Solve and record the missing shards, and say whether that ran compiled."""
    receipts, tasks, compiled = table.manifest.shards, {}, []
    for index in table.manifest.missing:
        reads = sweep.shards[index].reads
        before = [Written(each, receipt) for each in reads if (receipt := receipts[each])]
        tasks[index] = Task(partial(_write, index, before), [i for i in reads if not receipts[i]])

    def record(index: int, written: Written) -> None:
        table.record(index, written.receipt)
        compiled.append(written.compiled)

    crew.run(tasks, record, advance)
    return any(compiled)


def in_memory(sweep: Sweep, threads: int, advance: Advance) -> InMemory:
    memory = InMemory()

    def solve(index: int, _: None, advance: Advance, *__: None) -> None:
        memory.write(index, sweep.solve(index, memory.read, advance))

    tasks = {i: Task(partial(solve, i), shard.reads) for i, shard in enumerate(sweep.shards)}
    Threads(None, useful_threads(sweep, threads)).run(tasks, lambda *_: None, advance)
    return memory


def useful_threads(sweep: Sweep, threads: int) -> int:
    is_chain = all(index in shard.reads for index, shard in enumerate(sweep.shards[1:]))
    return 1 if is_chain else threads
