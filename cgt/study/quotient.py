"""The misère quotient of a heap game, for use from Python."""

from collections.abc import Iterable
from typing import Any

from cgt.errors import InputError, LimitError
from cgt.model.job import Job
from cgt.protocol import Game, Outcome
from cgt.runtime.limits import Limits
from cgt.runtime.units import require_count
from cgt.solving.entry import new_job

UP_TO, UP_TO_FOR_PROOF = 30, 1000  # the last heap, by default
MOST_UNASKED = 3_000_000  # positions, if neither a heap nor a time limit is given


class Quotient:
    """What `cgt.quotient` returns: the classes of positions that are alike in every misère sum.

    Each class is an *element*, and is given as a word in the generators, such as "ab^2".

    Attributes:
        order: How many elements there are.
        generators: The letters that the words are made of.
        relations: The equations between words that define the quotient.
        losses: The elements whose positions are lost for the player to move.
        elements: The element of each heap that was computed, from 0 on.
        period: The period of those, or None unless it is proven.
        preperiod: The heap at which that period starts.
        up_to: The last heap that the quotient holds for, unless it has a period.
    """

    def __init__(self, job: Job[Any], up_to: int | None) -> None:
        """Find as much of the quotient as the limits allow. If they stop it, `stopped` says how."""
        # These are imported late, as `import cgt` loads no solver.
        from cgt.solvers.tuned.heaps.rules import heap_rules, no_single_heaps
        from cgt.solvers.tuned.quotients import presentation, quotient

        if reason := no_single_heaps(job):
            raise InputError(f"{job.rules.name} has no quotient of heaps: {reason}.")
        limits, budget = job.limits, None
        self._rules, self.proves_periods = job.rules, heap_rules(job).proves_periods
        if up_to is None:
            up_to = UP_TO_FOR_PROOF if self.proves_periods else UP_TO
            budget = None if limits.time_limit else MOST_UNASKED
        self._found = found = quotient.Quotient(job)
        self.stopped: LimitError | None = None
        try:
            with limits.clock(), limits.budget(budget):
                found.reach(up_to)
            if not found.knows(up_to):
                raise LimitError(
                    f"The work stops after {MOST_UNASKED:,} positions, as the quotient may be "
                    "infinite. To go further, give --up-to or --time-limit."
                )
        except LimitError as error:
            self.stopped = LimitError(f"Heap {found.last:,} is the last that was finished. {error}")
        self._written = presentation.Presentation(found.monoid)
        self.up_to = found.last if self.stopped else up_to
        self.order: int = found.monoid.order
        self.period = found.period.length if found.period else None
        self.preperiod = found.period.start if found.period else None
        self.generators, self.relations = self._written.generators, self._written.relations()
        self.losses = self._written.losses()
        self.elements = [self.element(heap) for heap in range(found.last + 1)]

    def __repr__(self) -> str:
        extent = "all heaps" if self.period else f"the heaps up to {self.up_to:,}"
        return f"<Quotient of {self._rules.name} for {extent}, of order {self.order:,}>"

    def element(self, heaps: int | Iterable[int]) -> str:
        """Return the element of one heap, or of a position of several."""
        return self._written.word(self._number(heaps))

    def outcome(self, heaps: int | Iterable[int]) -> Outcome:
        """Return the outcome of a position in misère play, for the player to move."""
        return Outcome.LOSS if self._found.is_loss(self._number(heaps)) else Outcome.WIN

    def _number(self, heaps: int | Iterable[int]) -> int:
        listed = list(heaps) if isinstance(heaps, Iterable) else [heaps]
        for heap in listed:
            require_count("A heap", heap)
            if not self._found.knows(heap):
                raise InputError(f"This quotient is for the heaps up to {self.up_to}, not {heap}.")
        return self._found.element(map(int, listed))


def quotient(
    game: Game[Any],
    up_to: int | None = None,
    *,
    memory: int | str | None = None,
    time_limit: float | None = None,
) -> Quotient:
    """Find and verify the misère quotient of a heap game, for the heaps up to some size.

    `up_to` is by default 1,000 where a period can be proven, and else 30. With a proven period, the
    quotient holds for all heaps. It may be infinite: one that cannot be finished raises
    `LimitError`. The limits are those of `solve`.

    >>> found = cgt.quotient(cgt.games.Octal("0.123"))
    >>> found.order, found.period, found.generators
    (20, 5, ['a', 'b', 'c', 'd'])
    >>> found.element([1, 1003]), found.outcome([1, 1003])
    ('ac', Outcome.LOSS)
    """
    if up_to is not None:
        require_count("up_to", up_to)
    found = Quotient(new_job(game, None, limits=Limits(memory, time_limit)), up_to)
    if found.stopped:
        raise found.stopped
    return found
