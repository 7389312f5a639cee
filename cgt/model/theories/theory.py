"""What every theory offers to the solvers, to the check and to the views."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from cgt.model.cases import Case
from cgt.model.rules import Rules
from cgt.protocol import Outcome, P, Position
from cgt.protocol.twins import Likeness
from cgt.runtime.units import plural

V = TypeVar("V")  # a worth

Facts: TypeAlias = dict[str, Any]  # by their keys in JSON
Options: TypeAlias = Sequence[tuple[Case, Sequence[V]]]

EXTENTS = {
    "space": "in all",
    "reachable": "reachable",
    "up-to-symmetry": "reachable, up to symmetry",
}


class Theory(Generic[V]):
    """One kind of worth, for the positions of one game.

    A worth is for the player to move. Wherever options are weighed, their worths are for the
    mover's opponent, who nearly always moves next; `for_opponent` sees to the other times.
    """

    noun: ClassVar[str]  # "a position has no ..."
    implies: ClassVar["type[Theory[Any]] | None"] = None  # a theory whose worths these tell
    fallback: ClassVar["type[Theory[Any]] | None"] = None  # which serves where this one cannot
    twins_need = Likeness.PLAY  # what twins must have in common, to have the same worth
    has_own_solvers = False  # whether `dfs` should leave it to them
    needs_an_end = False  # whether a game with cycles has no such worth
    exact = True  # False for an estimate
    has_tolerance = False  # whether worths are right only to a tolerance
    decisive: V | None = None  # an option with this very worth makes the others of no account

    def __init__(self, rules: Rules[Any], tolerance: float = 0.0) -> None:
        self.rules, self.tolerance = rules, tolerance
        # Whether `for_opponent` can change a worth. If not, hot loops leave it out.
        self.moves_matter = rules.has_turns or type(self).for_opponent is not Theory.for_opponent

    @classmethod
    def tells(cls, wanted: "Theory[Any]") -> bool:
        return issubclass(cls, type(wanted)) or cls.implies is type(wanted)

    def refusal(self) -> str | None:
        """Why the positions of this game have no such worth, if they have none."""
        return None

    # Worths

    def finished(self, position: Position) -> V:
        """The worth of a position that has no option."""
        raise NotImplementedError

    def combine(self, options: Options[V]) -> V:
        """The worth of any other, from those of its options, case by case."""
        raise NotImplementedError

    def negate(self, worth: V) -> V:
        """The same worth for the other player, in a theory that lets a player move again."""
        raise NotImplementedError

    def add(self, a: V, b: V) -> V:
        """The worth of two independent parts together, where sums hold."""
        raise NotImplementedError

    def zero(self) -> V:
        """The worth of no parts at all."""
        raise NotImplementedError

    def implied(self, worth: V) -> Any:
        """The worth in the theory that this one `implies`."""
        raise NotImplementedError

    def agree(self, a: V, b: V) -> bool:
        return a == b

    def working(self, check_limits: Callable[[], None]) -> AbstractContextManager[None]:
        """Surrounds a search, for a theory whose arithmetic can take long."""
        return nullcontext()

    def for_opponent(self, position: Position, option: Position, worth: V) -> V:
        """An option's worth as if the turn had passed, and the move had brought nothing else."""
        return worth if self.rules.passes_turn(position, option) else self.negate(worth)

    def expected(self, position: P, worth_of: Callable[[P], V]) -> V:
        """What the rules make a position worth, given what each option is."""
        options = []
        for case in self.rules.cases_at(position):
            reached = self.rules.options(position, case)
            options.append(
                (case, [self.for_opponent(position, to, worth_of(to)) for to in reached])
            )
        if any(worths for _, worths in options):
            return self.combine(options)
        return self.finished(position)

    # Moves

    rated_by: tuple[str, ...] = ()  # the fields of a `Move` that `rate` fills in
    best_rated_by: tuple[str, ...] = ()  # those of them that are worth giving for a best move

    def rate(self, position: Position, case: Case, option: Position, worth: V) -> Facts:
        """What is said of a move to an option that has this worth."""
        raise NotImplementedError

    def best(self, worth: V, case: Case, options: Iterable[tuple[P, V]]) -> list[P]:
        """The best options of one case of a position that has `worth`."""
        raise NotImplementedError

    # Facts

    # Of the facts that a table can ask for, the chief one first.
    keys: ClassVar[tuple[str, ...]] = ()
    labels: tuple[str, ...] = ()  # the classes by which positions are counted

    def label(self, worth: V) -> str:
        raise NotImplementedError

    def outcome(self, worth: V, player: str | None = None) -> Outcome:
        """For the player to move, or for a named one moving first. May raise InputError."""
        raise NotImplementedError

    def win_probability(self, worth: V) -> float:
        return (self.outcome(worth) + 1) / 2

    def facts(self, worth: V) -> Facts:
        raise NotImplementedError

    def columns(self, worth: V) -> Facts:
        """The few facts that go with each of many positions."""
        return self.facts(worth)

    def totals(self, counts: Mapping[str, int], counted: str) -> Facts:
        """The facts of a whole game, from how many positions have each label."""
        counts = {label: counts.get(label, 0) for label in self.labels}
        return {"counted": counted, "positions": sum(counts.values()), "counts": counts}

    # Words

    def brief(self, worth: V) -> str:
        raise NotImplementedError

    def phrase(self, worth: V) -> str:
        """What follows "the position is"."""
        return f"a {self.brief(worth)}"

    def sentence(self, worth: V) -> str:
        raise NotImplementedError

    def remark(self, worth: V) -> str | None:
        """A note on what its words and facts leave out."""
        return None

    def ending(self, worth: V) -> str:
        """The `sentence` for a position that has no move."""
        raise NotImplementedError

    def heading(self, worth: V, count: int) -> str:
        """What stands above so many best moves."""
        return f"{plural(count, 'winning move')}:" if count else "There is no winning move."

    def census(self, totals: Facts) -> str:
        extent = f"{plural(totals['positions'], 'position')} {EXTENTS[totals['counted']]}"
        return f"{extent}{self.tally(totals['counts'])}."

    def tally(self, counts: Mapping[str, int]) -> str:
        raise NotImplementedError
