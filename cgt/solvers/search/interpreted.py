"""The search in Python."""

import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from functools import reduce
from typing import Generic, Self, TypeAlias

from cgt.errors import CycleError
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.theories import Theory, V
from cgt.model.walk import everything
from cgt.protocol import Outcome, P
from cgt.runtime.limits import Meter
from cgt.runtime.units import format_count

BYTES_EACH = 100

# Work towards a worth. It yields each key whose worth it lacks, and resumes once that is stored.
Task: TypeAlias = Generator[P, None, V]


class Search(Answers[P, V]):
    """With `by_parts`, only parts are searched. `keeps_sums` is for theories that add slowly."""

    def __init__(
        self, job: Job[P], theory: Theory[V], by_parts: bool = False, keeps_sums: bool = False
    ) -> None:
        super().__init__(job, theory)
        self.whole, self.by_twins = job.all, job.merges_twins
        self.by_parts, self.keeps_sums = by_parts, keeps_sums
        self.worths: dict[P, V] = {}

    def finish(self) -> Self:
        """Do the job, or what is left of it."""
        job = self.job
        if job.all and job.space is not None:
            size = job.space.size
            job.limits.require(size * BYTES_EACH, f"A search of {format_count(size)} positions")
            self._settle(everything(job, Meter(job.limits, size)), size)
        elif job.all and self.by_parts:
            self._settle(everything(job, Meter(job.limits)))
        else:
            self._settle([job.position])
            if not job.all and self.theory.decisive is not None:
                # Whoever asks who wins will ask how: settle the moves within the same limits.
                self._settle(job.rules.options(job.position))
        return self

    def extend(self, position: P) -> None:
        # Searching on from elsewhere would add strangers to the positions counted.
        if self.by_parts or not self.whole:
            self._settle([position])

    def _settle(self, positions: Iterable[P], total: int | None = None) -> None:
        with self.job.limits.meter(total) as meter:
            Descent(self, meter).run(positions)

    def get(self, position: P) -> V | None:
        if not self.by_parts:
            return self.worths.get(self.job.key(position))
        if self.keeps_sums and position in self.worths:
            return self.worths[position]
        keys = list(map(self.job.key, self.job.rules.parts(position)))
        if not all(key in self.worths for key in keys):
            return None
        return reduce(self.theory.add, (self.worths[key] for key in keys), self.theory.zero())

    def items(self) -> Iterator[tuple[P, V]]:
        return super().items() if self.by_parts else iter(self.worths.items())

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        if self.by_parts:
            return super().positions(outcome)
        if outcome is None:
            return iter(self.worths)
        outcome_of = self.theory.outcome
        return (key for key, worth in self.worths.items() if outcome_of(worth) is outcome)

    def counts(self) -> Mapping[str, int]:
        if self.by_parts:
            return super().counts()
        counts: Counter[str] = Counter()
        for worth, count in Counter(self.worths.values()).items():
            counts[self.theory.label(worth)] += count
        return counts


class Descent(Generic[P, V]):
    """One run of a search. It stores only finished worths, so it may be stopped at any point."""

    def __init__(self, search: Search[P, V], meter: Meter) -> None:
        job = search.job
        self.search, self.job, self.meter = search, job, meter
        self.rules, self.theory, self.worths = job.rules, search.theory, search.worths
        self.options = job.rules.quick_options(job.position)
        self.normalize = job.game.normalize if job.merges_twins else None
        self.decisive = None if job.all else search.theory.decisive
        self.work, self.reported = meter.stride, len(self.worths)
        self.in_hand = job.position  # the position to blame if the game raises

    def run(self, positions: Iterable[P]) -> None:
        try:
            with self.theory.working(self.check_limits):
                self.descend(self.settle_each(positions))
        except Exception as error:
            raise self.rules.diagnose(error, self.in_hand) from error
        self.meter.done += len(self.worths) - self.reported

    def descend(self, task: Task[P, None]) -> None:
        """Run a task, and the tasks that it waits for, with no recursion."""
        waiting: dict[P, Task[P, None]] = {}  # by each open key, the task that needs it
        while True:
            for key in task:
                if key in waiting:
                    raise cycle_error(self.job, list(waiting), key)
                waiting[key], task = task, self.combine(key)
                break
            else:
                if not waiting:
                    return
                _, task = waiting.popitem()

    def settle_each(self, positions: Iterable[P]) -> Task[P, None]:
        for position in positions:
            self.tick()
            if self.search.by_parts:
                yield from self.add_up(position)
            elif (key := self.job.key(position)) not in self.worths:
                yield key

    def combine(self, position: P) -> Task[P, None]:
        """Store the worth of one key."""
        worths, theory = self.worths, self.theory
        self.in_hand = position
        by_case, is_finished = [], True
        for case in self.rules.cases.at(position):
            found = []
            for option in self.options(position, case):
                self.work -= 1
                if not self.work:
                    self.report()
                if self.search.by_parts:
                    if (worth := worths.get(option)) is None:
                        worth = yield from self.add_up(option)
                        self.in_hand = position
                else:
                    key = self.normalize(option) if self.normalize else option
                    if (worth := worths.get(key)) is None:
                        yield key
                        worth, self.in_hand = worths[key], position
                if self.rules.has_turns:
                    worth = theory.for_opponent(position, option, worth)
                found.append(worth)
                if worth is self.decisive:
                    break
            if found:
                is_finished = False
            by_case.append((case, found))
        worths[position] = theory.finished(position) if is_finished else theory.combine(by_case)

    def add_up(self, position: P) -> Task[P, V]:
        """The worth of a position, from those of its parts."""
        worths, keeps_sums = self.worths, self.search.keeps_sums
        total = None
        for part in self.rules.parts(position):
            if (worth := worths.get(part)) is None:
                if (key := self.job.key(part)) not in worths:
                    yield key
                worth = worths[key]
                if keeps_sums:
                    worths[part] = worth
            total = worth if total is None else self.theory.add(total, worth)
        if total is None:
            total = self.theory.zero()
        if keeps_sums:
            worths[position] = total
        return total

    def tick(self) -> None:
        self.work -= 1
        if not self.work:
            self.report()

    def report(self) -> None:
        self.meter.advance(len(self.worths) - self.reported)
        self.work, self.reported = self.meter.stride, len(self.worths)
        self.check_limits()

    def check_limits(self) -> None:
        self.job.limits.check_time()
        self.meter.watch_memory(reserve=2 * sys.getsizeof(self.worths))


def cycle_error(job: Job[P], path: list[P], repeated: P) -> CycleError:
    if lacking := [theory.noun for theory in job.theories if theory.needs_an_end]:
        return job.rules.cycle(path, repeated, f"so it has no {lacking[0]}")
    return job.rules.cycle(path, repeated, "which only the solver graph can take")
