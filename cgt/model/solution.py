"""What every solver returns."""

import dataclasses
import functools
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Generic

from cgt.errors import InputError, LimitError
from cgt.model.job import Job
from cgt.model.walk import everything
from cgt.protocol import Game, Outcome, P
from cgt.runtime.faults import fault
from cgt.runtime.limits import Meter

if TYPE_CHECKING:
    from cgt.values import Value

MOST_MOVES = 1_000_000  # that `moves` will rate
KEPT = 8  # solutions made on demand


@dataclasses.dataclass(frozen=True)
class Move(Generic[P]):
    """A legal move. `outcome` and `win_probability` are its maker's; the rest is of `to`."""

    name: str
    to: P
    outcome: Outcome | None = None
    remoteness: int | None = None
    grundy: int | None = None
    player: str | None = None
    value: "Value | None" = None
    throw: Any = None
    win_probability: float | None = None

    def __repr__(self) -> str:
        known = [f"{key}={value!r}" for key, value in vars(self).items() if value is not None]
        return f"Move({', '.join(known)})"


class Solution(Generic[P]):
    """Answers questions about a solved game, by default at the position solved for.

    A position that is not yet settled is solved on demand, within the limits.

    A subclass need supply only `outcome(position)`, which is always given a position in stored
    form: the default and the validation are added around it.
    """

    solver = ""
    seconds = 0.0
    compiled = False
    exact = True  # False for an estimate by search

    _settled_all = False  # whether `counts` needs no more solving
    _lists_all_moves = True  # or only some, where the best moves are astronomically many
    _look_up: ClassVar[Callable[[Any, Any], Any]]
    _solve: Callable[[Job[P]], "Solution[P]"]  # set by `cgt.solve`

    def __init__(self, job: Job[P]) -> None:
        self.job = job
        self._others: deque[Solution[P]] = deque(maxlen=KEPT)

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if (look_up := vars(cls).get("outcome")) and vars(cls).get("_own_outcome"):
            cls._look_up = look_up  # it takes other arguments, or has no answer
        elif look_up:

            @functools.wraps(look_up)
            def outcome(self: Solution[P], position: P | None = None) -> Outcome:
                stored = self._admit(position)
                return self._ask(look_up, stored) if self._covers(stored) else self._outcome(stored)

            cls._look_up, cls.outcome = look_up, outcome  # type: ignore[method-assign]

    def __repr__(self) -> str:
        shown = self.job.rules.show(self.position)
        return f"<Solution of {self.game!r} by {self.solver}: {shown} is a {self.outcome()}>"

    @property
    def game(self) -> Game[P]:
        return self.job.game

    @property
    def position(self) -> P:
        """The position solved for."""
        return self.job.position

    def outcome(self, position: P | None = None) -> Outcome:
        """The outcome for the player to move."""
        raise NotImplementedError

    def remoteness(self, position: P | None = None) -> int | None:
        """Moves left if the winner hurries and the loser delays; None in an endless draw."""
        stored = self._admit(position)
        return self._holder(stored, remoteness=True)._remoteness(stored)

    def grundy(self, position: P | None = None) -> int:
        """The size of the Nim heap that an impartial position is worth, in normal play."""
        self.job.require_grundy()
        stored = self._admit(position)
        for holder in (self, *self._others):
            if isinstance(holder, GrundySolution) and holder._covers(stored):
                return holder._grundy(stored)
        self._others.appendleft(self._solve(self.job.aside(stored, False, grundy=True)))
        return self._others[0].grundy(stored)

    def value(self, position: P | None = None) -> "Value":
        """The canonical form; for an impartial game, the nimber of its Grundy value."""
        from cgt.values import parse

        return parse(f"*{self.grundy(position)}")

    def win_probability(self, position: P | None = None) -> float:
        """The chance that the player to move wins, a draw counting half."""
        return (self.outcome(position) + 1) / 2

    def moves(self, position: P | None = None) -> list[Move[P]]:
        """Every legal move, rated."""
        stored, rules = self._admit(position), self.job.rules
        if next(islice(rules.options(stored), MOST_MOVES, None), None) is not None:
            raise LimitError(f"{rules.show(stored)} has over {MOST_MOVES:,} moves to rate.")
        return self._holder(stored)._rated(stored, rules.options(stored), lambda _: True)

    def best_moves(self, position: P | None = None) -> list[Move[P]]:
        """All the winning moves, or all the drawing ones, or none in a lost position.

        If solved with `remoteness`, the fastest wins or the slowest losses.
        """
        stored = self._admit(position)
        holder, outcome = self._holder(stored), self._outcome(stored)
        if outcome is Outcome.LOSS and not self.job.remoteness:
            return []
        moves = holder._rated(stored, holder._candidates(stored), lambda found: found == outcome)
        if not self.job.remoteness or outcome is Outcome.DRAW:
            return moves
        left = self.remoteness(stored) or 0
        return [move for move in moves if move.remoteness == left - 1]

    @property
    def counted(self) -> str:
        """What `counts` and `positions` cover: `space`, `reachable` or `up-to-symmetry`."""
        return self.job.counted

    @functools.cached_property
    def counts(self) -> dict[str, int]:
        """How many positions are a `win`, a `loss` and a `draw`."""
        counts = self._whole()._count()
        return {str(kind): counts[kind] for kind in (Outcome.WIN, Outcome.LOSS, Outcome.DRAW)}

    def positions(self, outcome: Outcome | str | None = None) -> Iterator[P]:
        """All positions, or those with one outcome, in no promised order."""
        if outcome is None:
            return self._whole()._positions(None)
        for kind in Outcome:
            if outcome in (kind, str(kind)):
                return self._whole()._positions(kind)
        raise InputError(f"An outcome is win, loss or draw, not {outcome!r}.")

    def to_networkx(self, depth: int | None = None) -> Any:
        """The positions within `depth` moves, or all that are reachable, as a networkx digraph."""
        from cgt.views.graph import to_networkx

        return to_networkx(self, depth)

    def _repr_html_(self) -> str:
        from cgt.views.notebook import solution_html

        return solution_html(self)

    # The built-in solvers refine what follows.

    def _covers(self, position: P) -> bool:
        """Whether this solution can answer for a position without the help of another."""
        return True

    def _remoteness(self, position: P) -> int | None:
        raise NotImplementedError

    def _knows_remoteness(self) -> bool:
        return False

    def _candidates(self, position: P) -> Iterable[P]:
        """Options among which are all the best."""
        return self.job.rules.options(position)

    def _count(self) -> Counter[Outcome]:
        space = self.job.space
        with self.job.limits.meter(None if space is None else space.size) as meter:
            return Counter(map(self._outcome, everything(self.job, meter)))

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        for position in everything(self.job, Meter(self.job.limits, None)):
            if outcome is None or self._outcome(position) == outcome:
                yield position

    def _admit(self, position: P | None) -> P:
        return self.job.position if position is None else self.job.rules.admit(position)

    def _outcome(self, position: P) -> Outcome:
        holder = self._holder(position)
        return holder._ask(type(holder)._look_up, position)

    def _ask(self, look_up: Callable[[Any, P], Any], position: P) -> Outcome:
        """Call a subclass's own `outcome`, which may be a plugin's."""
        try:
            outcome = look_up(self, position)
            if isinstance(outcome, bool):
                raise TypeError(f"outcome() returns {outcome}, not a cgt.Outcome")
            return outcome if type(outcome) is Outcome else Outcome(outcome)
        except Exception as error:
            where = f"in the solver {self.solver} at position {self.job.rules.show(position)}"
            raise fault(error, where) from error

    def _holder(self, position: P, remoteness: bool = False) -> "Solution[P]":
        """This solution or, if it cannot answer, one made on demand."""
        for holder in (self, *self._others):
            if (not remoteness or holder._knows_remoteness()) and holder._covers(position):
                return holder
        remoteness = remoteness or self.job.remoteness
        job = self.job.aside(position, remoteness, self.job.grundy)
        self._others.appendleft(self._solve(job))
        return self._others[0]

    def _whole(self) -> "Solution[P]":
        """This solution if it has settled everything, or else one that has."""
        return self if self._settled_all or self.job.all else self._completed

    @functools.cached_property
    def _completed(self) -> "Solution[P]":
        return self._solve(dataclasses.replace(self.job, all=True))

    def _rated(
        self, position: P, options: Iterable[P], wanted: Callable[[Outcome], bool]
    ) -> list[Move[P]]:
        rules = self.job.rules
        moves: dict[P, Move[P]] = {}
        with self.job.limits.meter() as meter:
            for option in meter.each(options):
                outcome = self._outcome(option)
                if rules.passes_turn(position, option):
                    outcome = Outcome(-outcome)
                if wanted(outcome) and option not in moves:
                    left = self.remoteness(option) if self.job.remoteness else None
                    grundy = self.grundy(option) if self.job.grundy else None
                    name = rules.name_move(position, option)
                    moves[option] = Move(name, option, outcome, left, grundy)
        return list(moves.values())


class GrundySolution(Solution[P]):
    """A subclass supplies `_grundy`."""

    def _grundy(self, position: P) -> int:
        raise NotImplementedError

    def outcome(self, position: P) -> Outcome:  # type: ignore[override]
        return Outcome.WIN if self._grundy(position) else Outcome.LOSS
