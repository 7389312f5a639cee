"""Run tasks on Dask. Workers read and write the table's folder themselves."""

import functools
import logging
import queue
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING, TypeAlias

from xxhash import xxh3_64_hexdigest

from cgt.errors import InputError, LimitError, TableError
from cgt.runtime import system
from cgt.runtime.extras import require
from cgt.runtime.progress import STEP
from cgt.runtime.units import format_bytes
from cgt.tables.files import UNFINISHED, unique_name, write_whole
from cgt.tables.tasks import Advance, Finished, R, Task

if TYPE_CHECKING:
    import distributed

Client: TypeAlias = "distributed.Client"

CONNECT_SECONDS = 3
WORKER_SECONDS = 10  # to wait for a first worker
DESERTED_SECONDS = 60  # to wait once the last has gone
PAUSED_SECONDS = 8  # to wait for workers that Dask has paused
WATCH_SECONDS = 1  # between looks at the workers
# A terminal sends it to the workers too. They end when this process does.
IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"

_SETTING_UP = threading.Lock()


@dataclass(frozen=True)
class Assignment:
    """What every task of one solve is given. The file `token` shows that a folder is shared."""

    token: Path
    release: str
    set_up: Callable[[], object] = field(compare=False)


@functools.lru_cache(1)
def _worker_context(assignment: Assignment) -> object:
    """Set up this worker's context, once for each solve, if the worker is fit to take part."""
    if not assignment.token.exists():
        raise TableError(
            f"A worker cannot see {assignment.token.parent}. "
            "Share the folder, under the same path on every machine."
        )
    if assignment.release != _release():
        raise TableError("A worker has another version of cgt. Install the same on every machine.")
    return assignment.set_up()


@functools.cache
def _release() -> str:
    """Return a digest of cgt's source, whatever its line endings."""
    paths = Path(__file__).parents[1].rglob("*.py")
    return xxh3_64_hexdigest("".join(sorted(path.read_text("utf-8") for path in paths)).encode())


def _perform(assignment: Assignment, work: Callable[..., R], needed: list[R]) -> tuple[R, int]:
    """Run a task on a worker. Return its result, and how many positions it has reported."""
    with _SETTING_UP:
        context = _worker_context(assignment)
    reported, watched = 0, monotonic()

    def advance(positions: int) -> None:
        nonlocal reported, watched
        reported += positions
        if monotonic() > watched + WATCH_SECONDS:
            watched = monotonic()
            if not assignment.token.exists():  # Dask cannot stop a task that has begun
                raise TableError("The solve that this task was for has ended.")

    result = work(context, advance, *needed)
    return result, reported


@contextmanager
def connect(address: str, threads: int) -> Iterator[Client]:
    """Connect to Dask's scheduler at an address or, for `local`, to a new cluster on loopback."""
    distributed = require("distributed", extra="cluster")
    with ExitStack() as stack:
        target = address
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
                preload=[IGNORE_CTRL_C],
            )
            stack.enter_context(target)
        try:
            client = distributed.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address}. Give tcp://HOST:PORT, or local."
            ) from error
        stack.callback(client.close)
        deadline = monotonic() + WORKER_SECONDS
        while not client.nthreads():  # `wait_for_workers` would not count one that is paused
            if monotonic() > deadline:
                raise InputError(f"The scheduler at {address} has no workers. Start some.")
            sleep(STEP)
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)  # it would print a traceback for each lost connection
        try:
            with client.as_current():
                yield client
        except (OSError, distributed.CancelledError) as error:
            raise InputError(
                f"The scheduler was lost ({error}). Run this again to resume."
            ) from error
        except RuntimeError as error:
            if "deserialization" not in str(error):
                raise
            raise InputError(
                "The cluster cannot import the game. Install the same cgt, and the game's package, "
                "for the scheduler and every worker."
            ) from error


@contextmanager
def workers(client: Client, folder: Path, set_up: Callable[[], object]) -> Iterator["Workers"]:
    """Yield an executor on a client's workers. Each calls `set_up` for its worker context."""
    token = folder / unique_name(UNFINISHED)
    write_whole(token, [])
    try:
        yield Workers(client, Assignment(token, _release(), set_up))
    finally:
        system.patiently(lambda: token.unlink(missing_ok=True))


class Workers:
    """An executor on Dask. A task is sent with the results of those that it needs.

    No future is kept once its result is here, so Dask runs again only what a dead worker had begun.
    """

    least_seconds = 0.06

    def __init__(self, client: Client, assignment: Assignment) -> None:
        self._client, self._assignment = client, assignment
        self._watched = self._populated = self._unpaused = monotonic()
        self._patience = 2 * STEP
        self.size = max(1, sum(client.nthreads().values()))

    def run(self, tasks: Mapping[int, Task[R]], finished: Finished[R], advance: Advance) -> None:
        order = TopologicalSorter({index: task.needs for index, task in tasks.items()})
        order.prepare()
        results: dict[int, R] = {}
        running: dict[int, distributed.Future] = {}
        ended: queue.SimpleQueue[int] = queue.SimpleQueue()

        def submit_ready() -> None:
            for index in order.get_ready():
                work = tasks[index].work
                needed = [results[each] for each in tasks[index].needs]
                perform = functools.partial(_perform, self._assignment, work, needed)
                running[index] = self._client.submit(perform, key=f"cgt-{secrets.token_hex(8)}")
                running[index].add_done_callback(lambda _, index=index: ended.put(index))

        try:
            submit_ready()
            while running:
                with suppress(queue.Empty):
                    index = ended.get(timeout=2 * STEP)
                    done: tuple[R, int] | None = self._fetched(running[index])
                    if done:
                        results[index], positions = done
                        running.pop(index).release()
                        order.done(index)
                        submit_ready()
                        finished(index, results[index])
                        advance(positions)
                    else:
                        ended.put(index)
                advance(0)
                self._watch()
        finally:
            for future in running.values():
                future.release()

    def _fetched(self, future: "distributed.Future") -> tuple[R, int] | None:
        """Return a result, or None if it was lost with its worker, and is being made again."""
        import distributed

        try:
            result: tuple[R, int] = future.result(timeout=self._patience)
        except TimeoutError:
            self._patience *= 2  # or a result that is slow to send would never arrive
            return None
        except distributed.KilledWorker as error:
            raise LimitError(
                "One task killed every worker that tried it. If they ran out of memory, start them "
                "with a higher --memory-limit; the same command resumes."
            ) from error
        self._patience = max(2 * STEP, self._patience * 0.9)
        return result

    def _watch(self) -> None:
        """Raise if no worker is left, or all are paused, as Dask would then wait for ever."""
        if (now := monotonic()) < self._watched + WATCH_SECONDS:
            return
        self._watched, found = now, []
        if self._client.status == "running":
            found = list(self._client.scheduler_info(n_workers=-1)["workers"].values())
        if found:
            self._populated, self.size = now, sum(each["nthreads"] for each in found)
        elif now - self._populated > DESERTED_SECONDS:
            raise InputError("The cluster has no workers left. Run this again to resume.")
        paused = [each for each in found if each["status"] == "paused"]
        if not paused or any(each["metrics"]["task_counts"].get("executing") for each in found):
            self._unpaused = now
        elif now - self._unpaused > PAUSED_SECONDS:
            taken, most = paused[0]["metrics"]["memory"], paused[0]["memory_limit"]
            raise LimitError(
                f"Dask has paused the workers for lack of memory: one holds {format_bytes(taken)}, "
                f"and its --memory-limit is {format_bytes(most)}. Start them with a higher one, or "
                "with 0; the same command resumes."
            )
