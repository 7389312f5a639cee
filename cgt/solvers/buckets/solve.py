"""A solve by buckets from end to end: its keys, its crew, and its stages in order."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple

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
from cgt.solvers.buckets.answers import Bucketed, Tally, tally
from cgt.solvers.buckets.bench import Bench, Recipe
from cgt.solvers.buckets.countdown import Countdown
from cgt.solvers.buckets.expanding import Stray
from cgt.solvers.buckets.foreman import Foreman
from cgt.solvers.buckets.levels import solve_by_levels
from cgt.solvers.buckets.listing import Lister, Listing
from cgt.solvers.buckets.routes import UNSETTLED
from cgt.solvers.buckets.saving import Saving
from cgt.solvers.buckets.turning import Links, turn_round
from cgt.solvers.keyed.codes import described, read_codec
from cgt.solvers.packed_solution import PackedSolution, fold_of
from cgt.tables.journal import FIRST_ENTRY, Journal
from cgt.tables.pieces import Column, DamagedScratch, HeldPieces, PieceFiles
from cgt.tables.tasks import Crew
from cgt.tables.threads import Threads

METHOD = 1  # raise this whenever the phases change, as an older journal would then mislead
OPENING = FIRST_ENTRY
STEPS_TO_NAME_A_CYCLE = 10_000
SECONDS_WORTH_A_NOTE = 5.0  # of work that is thrown away


class Opening(NamedTuple):
    """The first entry of a journal: what must stay the same when the solve is resumed."""

    method: int
    codec: dict[str, Any]
    sample: list[int]  # codes
    overflows: int
    may_cycle: bool
    is_distrusted: bool  # whether the compiled rules have been given up


class Solve(Generic[P]):
    """It `may_cycle` if it stands in for `graph`. If not, a cycle is an error.

    The work that `dfs` kept before it met one is taken over by `graph`. That run may cycle, but
    must replay a journal that did not *expect* cycles.
    """

    def __init__(
        self, job: Job[P], name: str, may_cycle: bool, insists: bool, compiled: bool
    ) -> None:
        self.job, self.table, self.expander = job, job.table, expander_for(job)
        self._name, self._may_cycle = name, may_cycle
        self._insists, self._compiled = insists, compiled
        self._expects_cycles = may_cycle
        self._is_distrusted = not compiled and job.compile is not False
        self._sample: list[P] = []
        self._overflows = 0

    def run(self) -> PackedSolution[P]:
        with self.job.limits.compiling():
            if reason := compilers.obstacle(compilers.LLVMLITE):
                raise self._unsuited(f"{reason}.")
        if self.table:
            self.table.reserve(self._name, self._is_timed)
        with self._connection() as client:
            packing, journal = self._resumed() or self._begun([])
            started, was_damaged = self.job.limits.now(), False
            while True:
                rules = None
                try:
                    rules = self._rules(packing)
                    return self._attempt(rules, journal, client)
                except DamagedScratch as error:
                    if was_damaged:  # so the disk is not to be trusted
                        raise
                    note(f"The work that was kept has been damaged: {error} Starting again.")
                    strays, was_damaged = [], True
                except KeyOverflow as overflow:
                    if self.job.limits.now() > started + SECONDS_WORTH_A_NOTE:
                        note("A position is larger than any before. Starting again, with room.")
                    strays, self._overflows = overflow.args[0], self._overflows + 1
                except (NotCompiled, Unsuited) as error:
                    if self.table and rules:  # or else they have not compiled, and spoilt nothing
                        self.table.scratch.clear()
                    if self._compiled or isinstance(error, Unsuited):
                        raise
                    raise self._unsuited(error) from None
                packing, journal = self._begun(strays)

    def _unsuited(self, reason: object) -> Unsuited:
        return Unsuited(f"{self.job.rules.name} can be solved only in memory: {reason}")

    @property
    def _is_timed(self) -> bool:
        return self._may_cycle or self.job.remoteness

    # The journal

    def _resumed(self) -> tuple[Packing, Journal] | None:
        journal = Journal(self.table.journal if self.table else None)
        if journal.entries.get(OPENING, [None])[0] != METHOD:
            if self.table and self.table.scratch.is_in_use:
                note("The work that was kept is damaged, or is another release's. Starting again.")
            return None
        opening = Opening(*journal.entries[OPENING])
        if opening.is_distrusted and self._compiled:
            raise NotCompiled("they were given up earlier in this solve.")
        codec = read_codec(self.job, opening.codec)
        self._sample, self._overflows = list(map(codec.decode, opening.sample)), opening.overflows
        self._expects_cycles = opening.may_cycle
        self._insists = True  # to give way would throw the work away
        note(f"Going on with the work that is kept in {self.table and self.table.folder}.")
        return Packing(codec, FLAG_BITS), journal

    def _begun(self, strays: list[P]) -> tuple[Packing, Journal]:
        table = self.table
        if table:
            table.scratch.clear()
        packing = self._packing(strays)
        self._expects_cycles = self._may_cycle
        if table is None:
            return packing, Journal(None)
        table.scratch.create()
        journal, codes = (
            Journal(table.journal),
            list(map(packing.codec.encode, self._sample)),
        )
        settings = self._overflows, self._may_cycle, self._is_distrusted
        journal.record(OPENING, Opening(METHOD, described(packing.codec), codes, *settings))
        return packing, journal

    def _packing(self, strays: list[P]) -> Packing:
        """An attempt alone may have fitted keys already, and compiled the rules for them."""
        if not (self._sample or strays) and (rules := kept_rules(self.expander)):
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
                strays or self.job.some_starts,
                self._overflows,
            )
        except NotCompiled as error:
            raise self._unsuited(error) from None
        return packing

    # The crew

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        if self.job.cluster is None:
            yield None
            return
        from cgt.tables import cluster

        with cluster.connect(self.job.cluster, self.job.threads) as client:
            yield client

    @contextmanager
    def _crew(self, bench: Bench[P], client: Any) -> Iterator[Crew]:
        if client is None:
            yield Threads(bench, self.job.threads)
            return
        from cgt.tables import cluster

        assert self.table
        with cluster.workers(
            client, self.table.folder, Recipe(bench, self.table.scratch.folder)
        ) as crew:
            yield crew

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

    def _attempt(self, rules: PackedRules[P], journal: Journal, client: Any) -> PackedSolution[P]:
        job, table = self.job, self.table
        bench = Bench(job, rules, PieceFiles(table.scratch.folder) if table else HeldPieces())
        with self._crew(bench, client) as crew, job.limits.meter() as meter:
            foreman = Foreman(bench, crew, journal, meter, self._insists)
            try:
                listing = Lister(foreman, shuns_width=not self._expects_cycles).finish()
            except Stray as stray:
                rules.in_python(
                    rules.packing.rows_of(stray.args)
                )  # raises KeyOverflow, with the positions
                raise NotCompiled(
                    "they give other options each time that they are asked."
                ) from None
            values, counted = self._evaluated(foreman, listing)
            if any(counted.endings[DRAWN:]) and self._may_cycle:
                job.require_real_cycles()
            solution: PackedSolution[P]
            if table:
                try:
                    Saving(foreman, listing, values, counted.highest).into(table)
                except Unpackable as error:
                    raise keyed.unstorable(job, error) from None
                table.scratch.clear()
                solution = keyed.opened(job, table)
            else:
                solution = Bucketed(bench, listing.keys, values, counted.endings, self._is_timed)
        solution.compiled = self._compiled
        return solution

    def _evaluated(self, foreman: Foreman, listing: Listing) -> tuple[Column, Tally]:
        timed = Remoteness.packed_fold  # the only fold that can settle a game with cycles
        fold = timed if self._expects_cycles else fold_of(self.job)
        if listing.is_layered:
            values = solve_by_levels(foreman, listing, fold)
            return values, tally(foreman, values)
        links = Links(int(listing.counts.max()).bit_length(), fold.reads_points)
        districts = turn_round(foreman, listing, links)
        values = Countdown(foreman, districts, fold, links).values(self._expects_cycles)
        counted = tally(foreman, values)
        if counted.endings[UNSETTLED] and not self._expects_cycles:
            cycle = foreman.decide(lambda: str(self._cycle(foreman.bench, listing.keys, values)))
            if not self._may_cycle:
                raise CycleError(cycle)  # `graph` may take the journal over, and go on from here
            foreman.free(values)
            values = Countdown(foreman, districts, timed, links).values(may_cycle=True)
            counted = tally(foreman, values)
        foreman.free(*([each.degrees, each.firsts, each.links] for each in districts))
        return values, counted

    def _cycle(self, bench: Bench[P], keys: Column, values: Column) -> CycleError:
        """From a position that is unsettled, some move leads to another."""
        job = self.job

        def is_unsettled(key: P) -> bool:
            meter.advance(1)
            return Bucketed(bench, keys, values, [], False).packed_value(key) == UNSETTLED

        with job.limits.budget(STEPS_TO_NAME_A_CYCLE), job.limits.meter() as meter:
            path = dict.fromkeys([position := next(filter(is_unsettled, first_keys(job)))])
            while True:
                options = list(map(job.key, job.rules.options(position)))
                if repeated := [option for option in options if option in path]:
                    return job.cycle_error(list(path), repeated[0])
                path[position := next(filter(is_unsettled, options))] = None
        return CycleError(f"{job.rules.name} has a cycle, {job.consequence_of_a_cycle}.")
