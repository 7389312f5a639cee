"""Solve a tablebase on Dask. A task is a component, which one worker solves with all its cores."""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Generic

from cgt.compiler.source import NotCompiled
from cgt.protocol import P
from cgt.runtime import machine
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter
from cgt.solvers.tablebase.generator import TablebaseGenerator
from cgt.solvers.tablebase.planning import Plan
from cgt.solvers.tablebase.saved import Record, SavedTiers, TableTiers, records_in
from cgt.solvers.tablebase.tiers import Tiers
from cgt.tables import cluster
from cgt.tables.shipping import PortableJob
from cgt.tables.table import Table
from cgt.tables.tasks import Advance, Task


class Worker(Generic[P]):
    """The worker context. It solves one component at a time, so that each has all the memory."""

    def __init__(
        self,
        portable: PortableJob[P],
        folder: Path,
        may_compile: bool,
        threads: int | None,
        memory: int | None,
    ) -> None:
        job = replace(
            portable.open(),
            tablebase=True,
            quiet=True,
            compile=may_compile,
            threads=threads or machine.cores(),
            limits=Limits(memory),
        )
        self._folder = folder
        self._may_compile = may_compile
        self._lock = threading.Lock()
        self._store = SavedTiers(Tiers(job), folder)
        self._generator = TablebaseGenerator(self._store)

    def solve(self, texts: list[str], known: list[Record], advance: Advance) -> list[Record]:
        """Solve the tiers of some positions. Return the records that the manifest lacks."""
        store, job = self._store, self._generator.job
        with self._lock:
            job.limits.progress = lambda *_: advance(0)  # which raises if the solve has ended
            saved = records_in(Table(self._folder).manifest)
            store.include([*saved, *known])
            plan = self._plan(list(map(job.rules.read, texts)))
            with job.limits.meter() as meter:
                self._generator.follow(plan, meter)
            records = [store.records[tier] for tier in store.solved]
        in_manifest = {record.number for record in saved if record.receipt}
        return [record for record in records if record.number not in in_manifest]

    def _plan(self, starts: list[P]) -> Plan:
        if self._may_compile:
            with suppress(NotCompiled):
                return self._generator.plan(starts, compiled=True)
        self._may_compile = False
        return self._generator.plan(starts, compiled=False)


def _solve(
    texts: list[str], worker: Worker[P], advance: Advance, *needed: list[Record]
) -> list[Record]:
    return worker.solve(texts, [record for records in needed for record in records], advance)


def follow_on_cluster(
    generator: TablebaseGenerator[P], store: TableTiers[P], plan: Plan, meter: Meter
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

    def advance(entries: int) -> None:
        store.save_if_due()
        meter.advance(entries)

    def record(at: int, records: list[Record]) -> None:
        store.include(records)
        advance(sum(plan.sizes[tier] for tier in plan.components[at]))

    # On this machine, compiled rules do best as the threads of one worker, and Python as many.
    is_compiled, folder = generator.rules.are_compiled, store.table.folder
    local_workers = 1 if is_compiled else job.threads
    threads = job.threads // local_workers if job.cluster == "local" else None
    set_up = partial(Worker, PortableJob(job), folder, is_compiled, threads, job.limits.memory)
    with (
        cluster.connect(job.cluster, local_workers) as client,
        cluster.workers(client, folder, set_up) as executor,
    ):
        executor.run(tasks, record, advance)
