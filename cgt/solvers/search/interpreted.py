"""Memoised depth-first search in Python, with a dict for its transposition table."""

import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Generic, Never, Self, TypeAlias, cast

from cgt.errors import Error, OutOfMemory
from cgt.model.cases import PLAIN, Case
from cgt.model.job import Job
from cgt.model.knowledge import knowledge_for
from cgt.model.theories import Theory, V
from cgt.model.walk import everything, first_keys
from cgt.protocol import Outcome, P
from cgt.protocol.scalars import plain_numbers
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count
from cgt.solvers.extension import Extension
from cgt.solving.solution import Solution

BYTES_EACH = 100
GLANCE = 200  # positions in Python, before even a search that must be compiled
WATCHED = 256  # options of one position between reports
NOTHING: Iterator[Never] = iter(())

# A generator that yields each key whose value it lacks, and resumes once that is stored.
Evaluation: TypeAlias = Generator[P, None, V]


class Search(Solution[P], Generic[P, V]):
    """A solution that is a dict of values, filled by depth-first search.

    With `by_parts`, only parts are searched, and a position's value is the sum of theirs.
    `keeps_sums` remembers those sums, for a theory in which adding is slow.
    """

    stored_theory: Theory[V]
    takes_cycles = False

    def __init__(
        self, job: Job[P], theory: Theory[V], by_parts: bool = False, keeps_sums: bool = False
    ) -> None:
        super().__init__(job, theory)
        self.stores_all, self.merges_twins = job.all, job.merges_twins
        self.by_parts, self.keeps_sums = by_parts, keeps_sums
        assert by_parts or not job.rules.cases.several, "only the search by parts keeps cases apart"
        self.knowledge = knowledge_for(job, theory)
        self.values: dict[P, V] = {}  # by key; budgets count these
        # By position as the rules give it, to save splitting and normalising it again.
        has_other_names = job.rules.has_parts or job.merges_twins
        self.known: dict[P, V] = {} if keeps_sums and has_other_names else self.values

    def build_on(self, values: dict[P, V]) -> None:
        """Go on from some other values of keys, in place of those found so far."""
        if self.known is self.values:
            self.known = values
        self.values = values

    def finish(self) -> Self:
        """Do the job, or what is left of it."""
        job = self.job
        if job.all and job.space is not None:
            size = job.space.size
            job.limits.require(size * BYTES_EACH, f"A search of {format_count(size)} positions")
            self.settle(everything(job, Meter(job.limits, size)), size)
        elif job.all and self.by_parts:
            self.settle(everything(job, Meter(job.limits)))
        else:
            self.settle_starts()
        return self

    def settle_starts(self) -> None:
        """Find the value of the job's position, and of each of its roots."""
        job = self.job
        self.settle(first_keys(job) if job.roots else [job.position])
        if not (self.by_parts or job.roots):
            # Whoever asks who wins will ask how: settle the moves within the same limits.
            self.settle(job.rules.options(job.position))

    def glance(self) -> None:
        """Search a few positions. That raises CycleError soon, if the game is full of cycles."""
        with suppress(OutOfMemory), self.job.limits.budget(GLANCE):
            if self.by_parts:
                self.settle_starts()
            else:
                self.finish()

    def store_also(self, position: P) -> None:
        # A search of all positions counts its dict, so nothing unreachable may be added to that.
        if self.by_parts or not self.stores_all:
            with self.job.limits.meter() as meter:
                Descent(self, meter).run([position])

    def settle(self, positions: Iterable[P], total: int | None = None) -> None:
        """Find the values of some positions, of which there may be a known `total`."""
        with self.job.limits.meter(total) as meter:
            meter.done = len(self.values)  # so that an interruption does not add to a budget
            Descent(self, meter).run(positions)

    def stored_value(self, position: P) -> V | None:
        if not self.by_parts:
            return self.values.get(self.job.key(position))
        if self.keeps_sums and (value := self.known.get(position)) is not None:
            return value
        terms = []
        for part in self.job.rules.parts(position):
            if (value := self.values.get(self.job.key(part))) is None:
                return None
            terms.append(value)
        return self.stored_theory.total(terms, self.job.limits)

    def stored_items(self) -> Iterator[tuple[P, V]]:
        return super().stored_items() if self.by_parts else iter(self.values.items())

    def stored_positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        if self.by_parts:
            return super().stored_positions(outcome)
        if outcome is None:
            return iter(self.values)
        outcome_of = self.stored_theory.outcome
        return (key for key, value in self.values.items() if outcome_of(value) is outcome)

    def stored_counts(self) -> Mapping[str, int]:
        if self.by_parts:
            return super().stored_counts()
        counts: Counter[str] = Counter()
        for value, count in Counter(self.values.values()).items():
            counts[self.stored_theory.label(value)] += count
        return counts


class ExtendedSearch(Extension[P]):
    """Settles new positions by a search, which stops at those that are already solved."""

    def settle(self, start: P) -> None:
        job = replace(self.job, all=False, stored_by_twins=self.merges_twins)
        search = Search(job, self.stored_theory)
        search.build_on(self._values)
        search.store_also(start)


class Descent(Generic[P, V]):
    """One run of a search. It may be stopped at any point, and leaves only finished values."""

    def __init__(self, search: Search[P, V], meter: Meter) -> None:
        job = search.job
        self.search, self.job, self.meter = search, job, meter
        self.rules, self.theory, self.values = job.rules, search.stored_theory, search.values
        self.known, self.knowledge = search.known, search.knowledge
        self.options = job.rules.quick_options(job.position)
        self.normalize = job.game.normalize if job.merges_twins else None
        self.parts, self.add = job.rules.parts, search.stored_theory.add
        self.work, self.reported = meter.stride, len(self.values)
        self.in_hand = job.position  # the position to blame if the game raises

    def run(self, positions: Iterable[P]) -> None:
        try:
            with self.theory.working(self.check_limits):
                for position in positions:
                    self.work -= 1
                    if self.work <= 0:
                        self.work = self.report()
                    keys = (
                        self.add_up(position) if self.search.by_parts else [self.job.key(position)]
                    )
                    for key in keys:
                        if self.look_up(key) is None:
                            self.descend(key)
        except Error:
            raise
        except Exception as error:
            raise self.rules.diagnose(error, self.in_hand) from error
        self.meter.done += len(self.values) - self.reported

    def look_up(self, key: P) -> V | None:
        """Return a key's value if it is stored, or is known without a search."""
        value = self.values.get(key)
        if value is None and self.knowledge:
            self.in_hand = key
            value = self.knowledge.value(plain_numbers(key))
            if value is not None:
                self.values[plain_numbers(key)] = value
        return value

    def descend(self, position: P) -> None:
        """Store the value of a key, and of all that it needs, with no recursion.

        A position's *needs* are its options, and `found` collects their values; or the values of
        the moves to them, where moves matter to the theory. In a search by parts, its needs are the
        keys that `combine_parts` yields, and that generator stores the value itself.
        """
        theory, by_parts, moves_matter = self.theory, self.search.by_parts, self.theory.moves_matter
        values = cast(dict[P, V | None], self.values)  # None while a key is open
        needs_of = self.combine_parts if by_parts else self.options
        normalize = None if by_parts else self.normalize
        cutoff_option = theory.cutoff_value if moves_matter else theory.cutoff_option
        if self.job.all:
            cutoff_option = None
        look_up, work = self.look_up if self.knowledge else values.get, self.work
        stack: list[tuple[P, Iterator[P], int, P]] = []  # the open keys, each waiting at a need
        found: list[V] = []  # for all of them, one after another
        first = 0  # where those of `position` start
        last = None  # the latest of them
        try:
            values[position] = None
            needs = iter(needs_of(position, PLAIN))
            while True:
                for need in needs:
                    work -= 1
                    if work <= 0:
                        work = self.report()
                    key = normalize(need) if normalize else need
                    value = look_up(key)
                    if value is None:
                        stack.append((position, needs, first, need))
                        if key in values:
                            raise self.job.cycle_error([each for each, *_ in stack], key)
                        position = plain_numbers(key)
                        values[position] = None
                        first, last = len(found), None
                        needs = iter(needs_of(position, PLAIN))
                        break
                    if moves_matter:
                        value = theory.move_value(position, need, value)
                    if value is not last:  # a run of equal values counts once
                        found.append(last := value)
                        if value is cutoff_option:
                            needs = NOTHING
                            break
                else:
                    if by_parts:
                        value = self.values[position]
                    elif len(found) == first:
                        value = values[position] = theory.at_end(position)
                    elif moves_matter:
                        value = values[position] = theory.combine([(PLAIN, found[first:])])
                    else:
                        value = values[position] = theory.from_options(found[first:])
                    if not stack:
                        return
                    del found[first:]
                    position, needs, first, need = stack.pop()
                    if moves_matter:
                        value = theory.move_value(position, need, value)
                    found.append(last := value)
                    if value is cutoff_option:
                        needs = NOTHING
        except BaseException:
            for unfinished in (position, *(each for each, *_ in stack)):
                values.pop(unfinished, None)
            raise
        finally:
            self.in_hand, self.work = position, work

    def combine_parts(self, position: P, _: Case) -> Evaluation[P, None]:
        """Store the value of a key, from the parts of its options in every case."""
        known, by_case, is_finished = self.known, [], True
        for case in self.rules.cases.at(position):
            found = []
            for option in self.options(position, case):
                if (value := known.get(option)) is None:
                    value = yield from self.add_up(option)
                found.append(value)
                if not len(found) % WATCHED:  # options that need nothing never reach `descend`
                    self.report()
            by_case.append((case, found))
            is_finished = is_finished and not found
        theory = self.theory
        value = theory.at_end(position) if is_finished else theory.combine(by_case)
        self.values[position] = known[position] = value

    def add_up(self, position: P) -> Evaluation[P, V]:
        """Return the value of a position, from those of its parts."""
        values, known, keeps_sums = self.values, self.known, self.search.keeps_sums
        total = None
        for part in self.parts(position):
            if (value := known.get(part)) is None:
                key = self.rules.normalize(part) if self.normalize else part
                if (value := values.get(key)) is None:
                    yield key
                    value = values[key]
                if keeps_sums:
                    known[part] = value
            total = value if total is None else self.add(total, value)
        if total is None:
            total = self.theory.zero()
        if keeps_sums:
            known[position] = total
        return total

    def report(self) -> int:
        """Report progress, and return how much work to do before the next report."""
        self.meter.advance(len(self.values) - self.reported)
        self.reported = len(self.values)
        self.check_limits()
        return self.meter.stride

    def check_limits(self) -> None:
        self.job.limits.check_time()
        self.meter.watch_memory(reserve=2 * sys.getsizeof(self.known))
