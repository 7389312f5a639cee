"""The search in Python."""

import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, Generic, Self, TypeAlias, cast

from cgt.errors import CycleError
from cgt.model.answers import Answers
from cgt.model.cases import PLAIN, Case
from cgt.model.job import Job
from cgt.model.theories import Theory, V
from cgt.model.walk import everything, first_keys
from cgt.protocol import Outcome, P
from cgt.protocol.scalars import plain_numbers
from cgt.runtime.progress import Meter
from cgt.runtime.units import format_count

BYTES_EACH = 100
WATCHED = 256  # options of one position between reports
NOTHING: Iterator[Any] = iter(())

# Work that yields each key whose worth it lacks, and resumes once that is stored.
Task: TypeAlias = Generator[P, None, V]


class Search(Answers[P, V]):
    """With `by_parts`, only parts are searched. `keeps_sums` is for theories that add slowly."""

    def __init__(
        self, job: Job[P], theory: Theory[V], by_parts: bool = False, keeps_sums: bool = False
    ) -> None:
        super().__init__(job, theory)
        self.whole, self.by_twins = job.all, job.merges_twins
        self.by_parts, self.keeps_sums = by_parts, keeps_sums
        assert by_parts or not job.rules.cases.several, "only the search by parts keeps cases apart"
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
        elif job.roots:
            self._settle(first_keys(job))
        else:
            self._settle([job.position])
            if not self.by_parts:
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
    """One run of a search. It may be stopped at any point, and leaves only finished worths."""

    def __init__(self, search: Search[P, V], meter: Meter) -> None:
        job = search.job
        self.search, self.job, self.meter = search, job, meter
        self.rules, self.theory, self.worths = job.rules, search.theory, search.worths
        self.options = job.rules.quick_options(job.position)
        self.normalize = job.game.normalize if job.merges_twins else None
        self.parts, self.add = job.rules.parts, search.theory.add
        self.work, self.reported = meter.stride, len(self.worths)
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
                        if key not in self.worths:
                            self.descend(key)
        except Exception as error:
            raise self.rules.diagnose(error, self.in_hand) from error
        self.meter.done += len(self.worths) - self.reported

    def descend(self, position: P) -> None:
        """Store the worth of a key, and of all that it needs, with no recursion.

        A position needs its options, whose worths are `found` here; or else the keys that
        `combine_parts` yields, which sees to the rest itself.
        """
        theory, by_parts, moves_matter = self.theory, self.search.by_parts, self.theory.moves_matter
        worths = cast(dict[P, V | None], self.worths)  # None while a key is open
        needs_of = self.combine_parts if by_parts else self.options
        normalize = None if by_parts else self.normalize
        decisive = None if self.job.all else theory.decisive
        look_up, work = worths.get, self.work
        stack: list[tuple[P, Iterator[P], int, P]] = []  # the open keys, each waiting at a need
        found: list[V] = []  # for all of them, one after another
        first, last = 0, None  # where those of `position` start, and the latest
        try:
            worths[position] = None
            needs = iter(needs_of(position, PLAIN))
            while True:
                for need in needs:
                    work -= 1
                    if work <= 0:
                        work = self.report()
                    key = normalize(need) if normalize else need
                    worth = look_up(key)
                    if worth is None:
                        stack.append((position, needs, first, need))
                        if key in worths:
                            raise cycle_error(self.job, [each for each, *_ in stack], key)
                        position = plain_numbers(key)
                        worths[position] = None
                        first, last = len(found), None
                        needs = iter(needs_of(position, PLAIN))
                        break
                    if moves_matter:
                        worth = theory.for_opponent(position, need, worth)
                    if worth is not last:  # a run of equal worths counts once
                        found.append(last := worth)
                        if worth is decisive:
                            needs = NOTHING
                            break
                else:
                    if by_parts:
                        worth = self.worths[position]
                    elif len(found) > first:
                        worth = worths[position] = theory.combine([(PLAIN, found[first:])])
                    else:
                        worth = worths[position] = theory.finished(position)
                    if not stack:
                        return
                    del found[first:]
                    position, needs, first, need = stack.pop()
                    if moves_matter:
                        worth = theory.for_opponent(position, need, worth)
                    found.append(last := worth)
                    if worth is decisive:
                        needs = NOTHING
        except BaseException:
            for unfinished in (position, *(each for each, *_ in stack)):
                worths.pop(unfinished, None)
            raise
        finally:
            self.in_hand, self.work = position, work

    def combine_parts(self, position: P, _: Case) -> Task[P, None]:
        """Store the worth of a key, from the parts of its options in every case."""
        worths, by_case, is_finished = self.worths, [], True
        for case in self.rules.cases.at(position):
            found = []
            for option in self.options(position, case):
                if (worth := worths.get(option)) is None:
                    worth = yield from self.add_up(option)
                found.append(worth)
                if not len(found) % WATCHED:  # options that need nothing never reach `descend`
                    self.report()
            by_case.append((case, found))
            is_finished = is_finished and not found
        theory = self.theory
        worths[position] = theory.finished(position) if is_finished else theory.combine(by_case)

    def add_up(self, position: P) -> Task[P, V]:
        """The worth of a position, from those of its parts."""
        worths, keeps_sums = self.worths, self.search.keeps_sums
        total = None
        for part in self.parts(position):
            if (worth := worths.get(part)) is None:
                key = self.rules.normalize(part) if self.normalize else part
                if worths.get(key) is None:
                    yield key
                worth = worths[key]
                if keeps_sums:
                    worths[part] = worth
            total = worth if total is None else self.add(total, worth)
        if total is None:
            total = self.theory.zero()
        if keeps_sums:
            worths[position] = total
        return total

    def report(self) -> int:
        """Tell the meter, and return how much work to do before the next time."""
        self.meter.advance(len(self.worths) - self.reported)
        self.reported = len(self.worths)
        self.check_limits()
        return self.meter.stride

    def check_limits(self) -> None:
        self.job.limits.check_time()
        self.meter.watch_memory(reserve=2 * sys.getsizeof(self.worths))


def cycle_error(job: Job[P], path: list[P], repeated: P) -> CycleError:
    return job.rules.cycle(path, repeated, consequence_of_a_cycle(job))


def consequence_of_a_cycle(job: Job[P]) -> str:
    if lacking := [theory.noun for theory in job.theories if theory.needs_an_end]:
        return f"so it has no {lacking[0]}"
    return "which only the solver graph can take"
