"""What every theory offers to the solvers, to the check and to the views."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from cgt.model.cases import Case
from cgt.model.rules import Rules
from cgt.protocol import Outcome, P, Position
from cgt.protocol.twins import Likeness

V = TypeVar("V")  # a value

Facts: TypeAlias = dict[str, Any]  # by their keys in JSON
Options: TypeAlias = Sequence[tuple[Case, Sequence[V]]]


class Theory(Generic[V]):
    """One kind of value, for the positions of one game.

    A value is for the player to move. Wherever options are weighed, their values are for the
    mover's opponent, who nearly always moves next; `for_opponent` sees to the other times.
    """

    noun: ClassVar[str]  # "a position has no ..."
    implies: ClassVar["type[Theory[Any]] | None"] = None  # a theory whose values these tell
    fallback: ClassVar["type[Theory[Any]] | None"] = None  # which serves where this one cannot
    twins_need = Likeness.PLAY  # what twins must have in common, to have the same value
    has_own_solvers = False  # whether `dfs` should leave it to them
    needs_an_end = False  # whether a game with cycles has no such value
    exact = True  # False for an estimate
    has_tolerance = False  # whether values are right only to a tolerance
    decisive: V | None = None  # an option with this very value makes the others of no account

    def __init__(self, rules: Rules[Any], tolerance: float = 0.0) -> None:
        self.rules, self.tolerance = rules, tolerance
        # Whether `for_opponent` can change a value. If not, hot loops leave it out.
        self.moves_matter = rules.has_turns or type(self).for_opponent is not Theory.for_opponent

    @classmethod
    def tells(cls, wanted: "Theory[Any]") -> bool:
        return issubclass(cls, type(wanted)) or cls.implies is type(wanted)

    def refusal(self) -> str | None:
        """Why the positions of this game have no such value, if they have none."""
        return None

    # Values

    def finished(self, position: Position) -> V:
        """The value of a position that has no option."""
        raise NotImplementedError

    def combine(self, options: Options[V]) -> V:
        """The value of any other, from those of its options, case by case."""
        raise NotImplementedError

    def negate(self, value: V) -> V:
        """The same value for the other player, in a theory that lets a player move again."""
        raise NotImplementedError

    def add(self, a: V, b: V) -> V:
        """The value of two independent parts together, where sums hold."""
        raise NotImplementedError

    def zero(self) -> V:
        """The value of no parts at all."""
        raise NotImplementedError

    def implied(self, value: V) -> Any:
        """The value in the theory that this one `implies`."""
        raise NotImplementedError

    def agree(self, a: V, b: V) -> bool:
        return a == b

    def working(self, check_limits: Callable[[], None]) -> AbstractContextManager[None]:
        """Surrounds a search, for a theory whose arithmetic can take long."""
        return nullcontext()

    def for_opponent(self, position: Position, option: Position, value: V) -> V:
        """An option's value as if the turn had passed, and the move had brought nothing else."""
        return value if self.rules.passes_turn(position, option) else self.negate(value)

    def expected(self, position: P, value_of: Callable[[P], V]) -> V:
        """What the rules make a position worth, given what each option is."""
        options = []
        for case in self.rules.cases_at(position):
            reached = self.rules.options(position, case)
            options.append(
                (case, [self.for_opponent(position, to, value_of(to)) for to in reached])
            )
        if any(values for _, values in options):
            return self.combine(options)
        return self.finished(position)

    # Moves

    rated_by: tuple[str, ...] = ()  # the fields of a `Move` that `rate` fills in
    best_rated_by: tuple[str, ...] = ()  # those of them that are worth giving for a best move

    def rate(self, position: Position, case: Case, option: Position, value: V) -> Facts:
        """What is said of a move to an option that has this value."""
        raise NotImplementedError

    def best(self, value: V, case: Case, options: Iterable[tuple[P, V]]) -> list[P]:
        """The best options of one case of a position that has `value`."""
        raise NotImplementedError

    # Facts

    # Of the facts that a table can ask for, the chief one first.
    keys: ClassVar[tuple[str, ...]] = ()
    labels: tuple[str, ...] = ()  # the classes by which positions are counted

    def label(self, value: V) -> str:
        raise NotImplementedError

    def outcome(self, value: V, player: str | None = None) -> Outcome:
        """For the player to move, or for a named one moving first. May raise InputError."""
        raise NotImplementedError

    def win_probability(self, value: V) -> float:
        return (self.outcome(value) + 1) / 2

    def facts(self, value: V) -> Facts:
        raise NotImplementedError

    def columns(self, value: V) -> Facts:
        """The few facts that go with each of many positions."""
        return self.facts(value)

    def totals(self, counts: Mapping[str, int], counted: str) -> Facts:
        """The facts of a whole game, from how many positions have each label."""
        counts = {label: counts.get(label, 0) for label in self.labels}
        return {"counted": counted, "positions": sum(counts.values()), "counts": counts}

    # A value in a message. Whole sentences are in views/wording.py.

    def brief(self, value: V) -> str:
        raise NotImplementedError

    def phrase(self, value: V) -> str:
        """What follows "the position is"."""
        return f"a {self.brief(value)}"
