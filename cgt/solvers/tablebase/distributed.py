"""Solve a tablebase on Dask. A task is a component, which one worker solves with all its cores."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Generic

from cgt.compiler.source import NotCompiled
from cgt.protocol import P
from cgt.runtime import machine
from cgt.runtime.progress import Meter
from cgt.solvers.tablebase.generator import Generator
from cgt.solvers.tablebase.planning import Plan
from cgt.solvers.tablebase.saved import Record, SavedTiers, TableTiers, records_in
from cgt.solvers.tablebase.tiers import Tiers
from cgt.tables import cluster
from cgt.tables.shipping import PortableJob
from cgt.tables.table import Table
from cgt.tables.tasks import Advance, Task


class Worker(Generic[P]):
    """The worker context: the rules, compiled once for each task that runs here at one time."""

    def __init__(
        self, job: PortableJob[P], folder: Path, may_compile: bool, threads: int | None
    ) -> None:
        self._job, self._folder, self._may_compile = job, folder, may_compile
        self._threads = threads or machine.cores()
        self._idle: list[tuple[SavedTiers[P], Generator[P]]] = []

    def _take_generator(self) -> tuple[SavedTiers[P], Generator[P]]:
        try:
            return self._idle.pop()
        except IndexError:
            wanted = {"compile": None if self._may_compile else False, "threads": self._threads}
            job = replace(self._job.open(), tablebase=True, quiet=True, **wanted)  # type: ignore[arg-type]
            store = SavedTiers(Tiers(job), self._folder)
            return store, Generator(store)

    def solve(self, texts: list[str], known: list[Record], advance: Advance) -> list[Record]:
        """Solve the tiers of some positions. Return those, and any other that they needed."""
        store, generator = self._take_generator()
        job = generator.job
        job.limits.progress = lambda done, total: advance(0)  # which raises if the solve has ended
        saved = records_in(Table(self._folder).manifest)
        store.include([*saved, *known])
        starts = list(map(job.rules.read, texts))
        try:
            plan = generator.plan(starts, self._may_compile)
        except NotCompiled:
            self._may_compile = False
            plan = generator.plan(starts, compiled=False)
        with job.limits.meter() as meter:
            generator.follow(plan, meter)
        in_manifest = {record.number for record in saved if record.receipt}
        records = [store.records[tier] for tier in store.solved]
        self._idle.append((store, generator))
        return [record for record in records if record.number not in in_manifest]


def _solve(
    texts: list[str], worker: Worker[P], advance: Advance, *needed: list[Record]
) -> list[Record]:
    return worker.solve(texts, [record for records in needed for record in records], advance)


def follow_on_cluster(
    generator: Generator[P], store: TableTiers[P], plan: Plan, meter: Meter
) -> None:
    """Have a job's cluster solve the components of a plan, and record them in the table."""
    job, examples = generator.job, generator.rules.examples
    assert job.cluster
    numbers = {tier: at for at, component in enumerate(plan.components) for tier in component}
    tasks = {}
    for at, component in enumerate(plan.components):
        texts = [store.tiers.recorded(examples[tier]) for tier in component]
        needs = {numbers[tier] for tier in plan.needs(component) if tier in numbers}
        tasks[at] = Task(partial(_solve, texts), sorted(needs))

    def record(at: int, records: list[Record]) -> None:
        store.include(records)
        store.save_if_due()
        meter.advance(sum(plan.sizes[tier] for tier in plan.components[at]))

    threads = job.threads if job.cluster == "local" else None
    set_up = partial(
        Worker, PortableJob(job), store.table.folder, job.compile is not False, threads
    )
    with (
        cluster.connect(job.cluster, job.threads) as client,
        cluster.workers(client, store.table.folder, set_up) as executor,
    ):
        executor.run(tasks, record, meter.advance)
