"""What a solver returns: the worths of some positions, in a dict, a table, files or a formula."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Generic, NamedTuple

from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import Theory, V
from cgt.model.walk import everything
from cgt.protocol import Outcome, P
from cgt.runtime.progress import Meter


class Candidates(NamedTuple, Generic[P]):
    """Options among which are the best, where looking at all would take too long."""

    options: Iterable[P]
    complete: bool = True  # False if even the best are too many, and these are some of them


class Answers(Generic[P, V]):
    """A subclass need supply only `get`. One thread at a time calls it."""

    whole = False  # whether it holds all the positions that its job counts
    by_twins = False  # whether it keeps one worth for a position and all its twins
    checked_by: "Answers[P, Any] | None" = None  # a solve with twins apart, which agrees with it
    compiled = False
    is_past_search = False  # whether it is used only where a search has proved too long

    # The planner fills these in.
    solver = ""
    seconds = 0.0
    bytes = 0  # that it keeps, if there is a limit of memory
    could_compile = False  # whether a new solve might be compiled where this was not
    seconds_anew = 0.0  # that a new solve is expected to take, where that is known
    seconds_extended = 0.0  # that it has spent on growing since it was made

    def __init__(self, job: Job[P], theory: Theory[V]) -> None:
        self.job, self.theory, self.exact = job, theory, theory.exact

    def solved_by(self, solver: str, seconds: float) -> None:
        self.solver, self.seconds = solver, seconds

    def get(self, position: P) -> V | None:
        """The worth of a position, or None if it is not held."""
        raise NotImplementedError

    def held(self, position: P) -> V:
        """The worth of a position that must be held."""
        worth = self.get(position)
        assert worth is not None, position
        return worth

    def extend(self, position: P) -> None:
        """Settle one more position, if what is held makes that cheaper than a new solve."""

    def after_move(self, option: P) -> V | None:
        """The worth of an option of a position that is held, if that is known."""
        return self.get(option)

    def candidates(self, position: P, case: Case) -> Candidates[P] | None:
        return None

    # The rest is asked only if it is whole.

    def positions(self, outcome: Outcome | None = None) -> Iterator[P]:
        """All the positions, or those with one outcome for the player to move."""
        for position in everything(self.job, Meter(self.job.limits)):
            if outcome is None or self.theory.outcome(self.held(position)) is outcome:
                yield position

    def items(self) -> Iterator[tuple[P, V]]:
        return ((position, self.held(position)) for position in self.positions())

    def spread(self) -> dict[V, tuple[int, P]]:
        """For each worth, how many positions have it, and one of them."""
        found: dict[V, tuple[int, P]] = {}
        with self.job.limits.meter() as meter:
            for position, worth in meter.each(self.items()):
                count, example = found.get(worth, (0, position))
                found[worth] = count + 1, example
        return found

    def counts(self) -> Mapping[str, int]:
        """How many positions have each of the theory's labels."""
        space = self.job.space
        with self.job.limits.meter(None if space is None else space.size) as meter:
            worths = map(self.held, everything(self.job, meter))
            return Counter(map(self.theory.label, worths))
