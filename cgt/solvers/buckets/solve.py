"""A solve by buckets from end to end: its keys, its executor, and its stages in order."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Generic, NamedTuple

from cgt.compiler.rules import (
    MOST_OVERFLOWS,
    OUTGROWN,
    CompiledRules,
    PackedRules,
    fitted,
    kept_rules,
)
from cgt.compiler.source import KeyOverflow, NotCompiled
from cgt.compiler.successors import expander_for
from cgt.errors import CycleError, Unsuited
from cgt.model.fitting import Unpackable
from cgt.model.flags import FLAG_BITS
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.model.packed_values import DRAWN
from cgt.model.theories import Remoteness
from cgt.model.walk import first_keys
from cgt.protocol import P
from cgt.runtime import compilers
from cgt.runtime.notes import note
from cgt.solvers import keyed
from cgt.solvers.buckets.context import PortableContext, WorkerContext
from cgt.solvers.buckets.countdown import Countdown
from cgt.solvers.buckets.expanding import OverflowAt
from cgt.solvers.buckets.forward import ForwardPass, Listing
from cgt.solvers.buckets.levels import solve_by_levels
from cgt.solvers.buckets.reversing import EdgeLayout, reverse_moves
from cgt.solvers.buckets.routes import UNSETTLED
from cgt.solvers.buckets.saving import Saving
from cgt.solvers.buckets.scheduler import Scheduler
from cgt.solvers.buckets.solution import BucketSolution, ValueCounts, count_values
from cgt.solvers.keyed.codes import Description, described, read_codec
from cgt.solvers.packed_solution import PackedSolution, fold_of
from cgt.tables.journal import FIRST_ENTRY, Journal
from cgt.tables.pieces import Column, DamagedScratch, HeldPieces, PieceFiles
from cgt.tables.tasks import Executor, Threads

if TYPE_CHECKING:
    from cgt.tables.cluster import Client

METHOD = 1  # raise this whenever the phases change, as an older journal would then mislead
MOVES_TO_NAME_A_CYCLE = 10_000


class Opening(NamedTuple):
    """The first entry of a journal: what must stay the same when the solve is resumed."""

    method: int
    codec: Description
    sample: list[int]  # codes
    overflows: int
    may_cycle: bool
    is_distrusted: bool  # whether the compiled rules have been given up


class BucketSolve(Generic[P]):
    """One job, solved by buckets for the solver of some name.

    Play `may_cycle` if that is `graph`; for `dfs`, a cycle is an error. `graph` takes over the work
    that `dfs` kept before it met one, and so may replay a journal that did not *expect* cycles.

    If it `may_give_way`, `run` raises Unsuited for a game that is better solved in memory.
    """

    def __init__(
        self, job: Job[P], name: str, may_cycle: bool, may_give_way: bool, compiled: bool
    ) -> None:
        self.job = job
        self.table = job.table
        self.expander = expander_for(job)
        self._name, self._may_cycle = name, may_cycle
        self._may_give_way, self._compiled = may_give_way, compiled
        self._expects_cycles = may_cycle
        self._is_distrusted = not compiled and job.compile is not False
        self._sample: list[P] = []
        self._overflows = 0

    def run(self) -> PackedSolution[P]:
        """Solve the job. Start again after a key overflow, or if the scratch proves damaged."""
        with self.job.limits.compiling():
            if reason := compilers.obstacle(compilers.LLVMLITE):
                raise self._unsuited(f"{reason}.")
        if self.table:
            self.table.reserve(self._name, self._has_remoteness)
        with self._connection() as client:
            packing, journal = self._resumed() or self._begun([])
            was_damaged = False
            while True:
                rules = None
                try:
                    rules = self._rules(packing)
                    return self._attempt(rules, journal, client)
                except DamagedScratch as error:
                    if was_damaged:  # so the disk is not to be trusted
                        raise
                    note(f"The work that was kept has been damaged: {error} Starting again.")
                    misfits, was_damaged = [], True
                except KeyOverflow as overflow:
                    misfits = overflow.args[0]
                    self._overflows += 1
                except (NotCompiled, Unsuited) as error:
                    if self.table and rules:  # or else they have not compiled, and spoilt nothing
                        self.table.scratch.clear()
                    if self._compiled or isinstance(error, Unsuited):
                        raise
                    raise self._unsuited(error) from None
                packing, journal = self._begun(misfits)

    def _unsuited(self, reason: object) -> Unsuited:
        return Unsuited(f"{self.job.rules.name} can be solved only in memory: {reason}")

    @property
    def _has_remoteness(self) -> bool:
        return self._may_cycle or self.job.remoteness

    # The journal

    def _resumed(self) -> tuple[Packing, Journal] | None:
        """Take up the journal that an earlier run has left, if there is one that can be used."""
        journal = Journal(self.table.journal if self.table else None)
        if journal.entries.get(FIRST_ENTRY, [None])[0] != METHOD:
            if self.table and self.table.scratch.is_in_use:
                note("The work that was kept is damaged, or is another release's. Starting again.")
            return None
        opening = Opening(*journal.entries[FIRST_ENTRY])
        if opening.is_distrusted and self._compiled:
            raise NotCompiled("they were given up earlier in this solve.")
        codec = read_codec(self.job, opening.codec)
        self._sample, self._overflows = list(map(codec.decode, opening.sample)), opening.overflows
        self._expects_cycles = opening.may_cycle
        self._may_give_way = False  # that would throw the work away
        note(f"Going on with the work that is kept in {self.table and self.table.folder}.")
        return Packing(codec, FLAG_BITS), journal

    def _begun(self, misfits: list[P]) -> tuple[Packing, Journal]:
        """Start a new journal, with keys wide enough for some positions that did not fit."""
        table = self.table
        if table:
            table.scratch.clear()
        packing = self._packing(misfits)
        self._expects_cycles = self._may_cycle
        if table is None:
            return packing, Journal(None)
        table.scratch.create()
        journal = Journal(table.journal)
        codes = list(map(packing.codec.encode, self._sample))
        settings = self._overflows, self._may_cycle, self._is_distrusted
        journal.record(FIRST_ENTRY, Opening(METHOD, described(packing.codec), codes, *settings))
        return packing, journal

    def _packing(self, misfits: list[P]) -> Packing:
        """Fit the keys, unless a search in memory has done so, and compiled the rules for them."""
        if not (self._sample or misfits) and (rules := kept_rules(self.expander)):
            self._sample = rules.sample
            if rules.packing.tag_bits == FLAG_BITS:
                return rules.packing
        if self._overflows == MOST_OVERFLOWS:
            raise self._unsuited(OUTGROWN)
        try:
            packing, self._sample = fitted(
                self.expander,
                FLAG_BITS,
                self._sample,
                misfits or self.job.some_starts,
                self._overflows,
            )
        except NotCompiled as error:
            raise self._unsuited(error) from None
        return packing

    # The executor

    @contextmanager
    def _connection(self) -> Iterator["Client | None"]:
        if self.job.cluster is None:
            yield None
            return
        from cgt.tables import cluster

        with cluster.connect(self.job.cluster, self.job.threads) as client:
            yield client

    @contextmanager
    def _executor(self, context: WorkerContext[P], client: "Client | None") -> Iterator[Executor]:
        if client is None:
            yield Threads(context, self.job.threads)
            return
        from cgt.tables import cluster

        assert self.table
        portable = PortableContext(context, self.table.scratch.folder)
        with cluster.workers(client, self.table.folder, portable.open) as executor:
            yield executor

    def _rules(self, packing: Packing) -> PackedRules[P]:
        if not self._compiled:
            return PackedRules(self.expander, packing)
        rules = kept_rules(self.expander)
        if rules is None or rules.packing is not packing:
            rules = CompiledRules(self.expander, packing, self._sample)
        rules.improve()
        self.job.history.compiled = True
        return rules

    # The stages

    def _attempt(
        self, rules: PackedRules[P], journal: Journal, client: "Client | None"
    ) -> PackedSolution[P]:
        job, table = self.job, self.table
        pieces = PieceFiles(table.scratch.folder) if table else HeldPieces()
        context = WorkerContext(job, rules, pieces)
        with self._executor(context, client) as executor, job.limits.meter() as meter:
            scheduler = Scheduler(context, executor, journal, meter, self._may_give_way)
            if self._overflows:
                scheduler.remark = "; started again, with room for larger positions"
            try:
                listing = ForwardPass(scheduler, self._expects_cycles).finish()
            except OverflowAt as overflow:
                # Meet it again here, as a KeyOverflow that holds the positions.
                rules.in_python(rules.packing.rows_of(overflow.args))
                raise NotCompiled(
                    "they give other options each time that they are asked."
                ) from None
            values, counted = self._evaluated(scheduler, listing)
            if any(counted.endings[DRAWN:]) and self._may_cycle:
                job.require_real_cycles()
            solution: PackedSolution[P]
            if table:
                try:
                    Saving(scheduler, listing, values, counted.highest).into(table)
                except Unpackable as error:
                    raise keyed.unstorable(job, error) from None
                table.scratch.clear()
                solution = keyed.opened(job, table)
            else:
                solution = BucketSolution(
                    context, listing.keys, values, counted.endings, self._has_remoteness
                )
        solution.compiled = self._compiled
        return solution

    def _evaluated(self, scheduler: Scheduler, listing: Listing) -> tuple[Column, ValueCounts]:
        """Return the packed values of the listed positions, and a summary of those."""
        with_remoteness = Remoteness.packed_fold  # the only fold that can settle a game with cycles
        fold = with_remoteness if self._expects_cycles else fold_of(self.job)
        if listing.is_layered:
            values = solve_by_levels(scheduler, listing, fold)
            return values, count_values(scheduler, values)
        layout = EdgeLayout(int(listing.counts.max()).bit_length(), fold.reads_points)
        partitions = reverse_moves(scheduler, listing, layout)
        values = Countdown(scheduler, partitions, fold, layout).values(self._expects_cycles)
        counted = count_values(scheduler, values)
        if counted.endings[UNSETTLED] and not self._expects_cycles:
            cycle = scheduler.decide(
                lambda: str(self._cycle(scheduler.context, listing.keys, values))
            )
            if not self._may_cycle:
                raise CycleError(cycle)  # `graph` may take the journal over, and go on from here
            scheduler.free(values)
            countdown = Countdown(scheduler, partitions, with_remoteness, layout)
            values = countdown.values(may_cycle=True)
            counted = count_values(scheduler, values)
        scheduler.free(*([each.degrees, each.firsts, each.edges] for each in partitions))
        return values, counted

    def _cycle(self, context: WorkerContext[P], keys: Column, values: Column) -> CycleError:
        """Name a cycle, by following moves from one unsettled position to another."""
        job = self.job

        def is_unsettled(key: P) -> bool:
            meter.advance(1)
            return BucketSolution(context, keys, values, [], False).packed_value(key) == UNSETTLED

        with job.limits.budget(MOVES_TO_NAME_A_CYCLE), job.limits.meter() as meter:
            position = next(filter(is_unsettled, first_keys(job)))
            path = {position: None}
            while True:
                options = list(map(job.key, job.rules.options(position)))
                if repeated := [option for option in options if option in path]:
                    return job.cycle_error(list(path), repeated[0])
                position = next(filter(is_unsettled, options))
                path[position] = None
        return CycleError(f"{job.rules.name} has a cycle, {job.consequence_of_a_cycle}.")
