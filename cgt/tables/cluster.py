"""Run the shards of a sweep on Dask. Workers read and write the table's folder themselves."""

import functools
import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from cgt.errors import InputError, LimitError, TableError
from cgt.runtime.extras import require
from cgt.runtime.progress import STEP, Meter
from cgt.tables.files import UNFINISHED, ShardFiles, write_shard, write_whole
from cgt.tables.manifest import Receipt
from cgt.tables.shards import Sweep, Tally
from cgt.tables.table import Table

CONNECT_SECONDS = 3
WORKER_SECONDS = 10  # to wait for a first worker
DESERTED_SECONDS = 60  # to wait once the last has gone


@dataclass(frozen=True)
class Assignment:
    """What every task of one solve is given."""

    token: str
    folder: Path
    page_bytes: int
    build: Callable[[], Sweep] = field(compare=False)
    tally: Tally = field(compare=False)


@functools.lru_cache(1)
def _workbench(assignment: Assignment) -> tuple[Sweep, ShardFiles]:
    """A worker keeps its compiled sweep, and its note of the pages checked, from task to task."""
    return assignment.build(), ShardFiles(assignment.folder, {}, assignment.page_bytes)


def _solve_shard(
    assignment: Assignment, index: int, *reads: tuple[int, Receipt]
) -> tuple[int, Receipt]:
    folder = assignment.folder
    if not (folder / assignment.token).exists():
        raise TableError(_unshared("A worker", folder))
    sweep, files = _workbench(assignment)
    assert isinstance(files.receipts, dict)
    files.receipts.update(reads)
    words = sweep.solve(index, files.read, lambda positions: None)
    return index, write_shard(folder, index, words, assignment.page_bytes, assignment.tally(words))


def _ran_compiled(assignment: Assignment) -> bool:
    return _workbench(assignment)[0].compiled


def _unshared(worker: str, folder: Path) -> str:
    return f"{worker} cannot see {folder}. Share the folder, under the same path on every machine."


@contextmanager
def connect(address: str, threads: int) -> Iterator[Any]:
    """A client of the scheduler at an address, or of a new cluster on loopback for `local`."""
    distributed = require("distributed", extra="cluster")
    with ExitStack() as stack:
        target: Any = address
        if address == "local":
            target = distributed.LocalCluster(
                n_workers=threads,
                threads_per_worker=1,
                host="127.0.0.1",
                # Dask serves HTTP even with no dashboard, by default on every interface.
                dashboard_address="127.0.0.1:0",
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,  # mapped shards would look like a leak
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(target)
        try:
            client = distributed.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address}. Give tcp://HOST:PORT, or local."
            ) from error
        stack.callback(client.close)
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"The scheduler at {address} has no workers. Start some.") from None
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)  # it would print a traceback for each lost connection
        try:
            with client.as_current():
                yield client
        except (OSError, distributed.CancelledError) as error:
            raise InputError("The scheduler was lost. Run this again to resume.") from error
        except RuntimeError as error:
            if "deserialization" not in str(error):
                raise
            raise InputError(
                "The cluster cannot import the game. Install the same cgt, and the game's package, "
                "for the scheduler and every worker."
            ) from error


def run(
    client: Any, sweep: Sweep, build: Callable[[], Sweep], tally: Tally, table: Table, meter: Meter
) -> bool:
    """Solve and record the missing shards, and say whether that ran compiled.

    Dask puts them in order, and reruns those of a worker that dies.
    """
    manifest, token = table.manifest, secrets.token_hex(8) + UNFINISHED
    assignment = Assignment(token, table.folder, manifest.page_bytes, build, tally)
    write_whole(table.folder / token, [])
    try:
        for worker, sees in client.run(Path.exists, table.folder / token).items():
            if not sees:
                raise TableError(_unshared(f"The worker at {worker}", table.folder))
        results: list[Any] = list(enumerate(manifest.shards))
        for index in manifest.missing:
            reads = [results[earlier] for earlier in sweep.shards[index].reads]
            task = functools.partial(_solve_shard, assignment, index)
            results[index] = client.submit(task, *reads, key=f"shard-{token}-{index}")
        for index, receipt in _finished(client, {results[i] for i in manifest.missing}, meter):
            table.record(index, receipt)
            meter.advance(sweep.shards[index].positions)
        return True in client.run(_ran_compiled, assignment, on_error="ignore").values()
    finally:
        (table.folder / token).unlink(missing_ok=True)


def _finished(client: Any, futures: set[Any], meter: Meter) -> Iterator[tuple[int, Receipt]]:
    import distributed

    last_seen = monotonic()
    while futures:
        with suppress(TimeoutError):
            distributed.wait(futures, timeout=2 * STEP, return_when="FIRST_COMPLETED")
        for future in [each for each in futures if each.done()]:
            try:
                yield future.result(timeout=1)
            except TimeoutError:  # the result went with its worker, and is being made again
                continue
            except distributed.KilledWorker as error:
                raise LimitError("One shard killed every worker that tried it.") from error
            futures.remove(future)
        meter.advance(0)
        if client.status == "running" and client.nthreads():
            last_seen = monotonic()
        elif monotonic() - last_seen > DESERTED_SECONDS:
            raise InputError("The cluster has no workers left. Run this again to resume.")
