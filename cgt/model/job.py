"""What a solver is asked to do."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

from cgt.errors import CycleError, InputError
from cgt.model.counted import REACHABLE, SPACE, TABLEBASE, UP_TO_SYMMETRY
from cgt.model.kinds import Kind, kind_of, rules_of
from cgt.model.probe import Probe
from cgt.model.rules import Rules
from cgt.model.symmetries import SymmetryTests
from cgt.model.theories import CanonicalForms, GrundyValues, MisereGrundyValues, Remoteness, Theory
from cgt.model.twins import TwinProof
from cgt.protocol import Game, P, Position
from cgt.protocol.game import symmetries_of
from cgt.protocol.overrides import is_built_in
from cgt.protocol.space import Space
from cgt.protocol.twins import Likeness
from cgt.runtime.limits import Limits
from cgt.runtime.notes import note

if TYPE_CHECKING:
    from cgt.solving.bulk.layout import Shape
    from cgt.solving.solution import Solution
    from cgt.tables.table import Table

T = TypeVar("T", bound=Theory[Any])
Q = TypeVar("Q", bound=Position)

KEPT = 8  # solutions of earlier jobs
EXACT_BUDGET = 2_000_000  # positions, past which a game of chance is estimated
SAMPLED_ROOTS = 500  # to which keys are fitted


class DroppedOnPickle(dict[str, Any]):
    """Holds what cannot be pickled, and comes back from a pickle empty."""

    def __reduce__(self) -> tuple[Any, ...]:
        return DroppedOnPickle, ()


class Endgames(Protocol):
    """A tablebase in memory. Compiled rules may hold it as a constant."""

    folder: Path

    def packed(self, position: Any) -> int:
        """Return a position's packed value in `Remoteness`, or UNKNOWN if it is not held."""


@dataclass
class History:
    """What a job has learnt of its game, shared with the jobs that follow from it."""

    compiled: bool = False
    machine_code: DroppedOnPickle = field(default_factory=DroppedOnPickle)  # for later jobs
    later_starts: Sequence[Any] = ()  # that later jobs will have, and that code should suit too
    seconds_in_python: float = 0.0  # of solves that could have been compiled
    cyclic: bool = False
    probe: Probe[Any] | None = None  # of a plugin's rules, once they have had their first test
    tested: set[Any] = field(default_factory=set)  # where `normalize` and `parts` were tested
    refutation: str | None = None  # the error that such a test has raised
    twin_proof: TwinProof[Any] | None = None  # once more is needed of twins than is promised
    symmetry_tests: SymmetryTests[Any] | None = None  # with what they have proven so far
    exact_solutions: "deque[Solution[Any]]" = field(default_factory=lambda: deque(maxlen=KEPT))
    noted: set[str] = field(default_factory=set)  # the topics of the notes given
    shortcuts: set[str] = field(default_factory=set)  # the names of those that a search has used
    has_used_endgames: bool = False
    features: "Shape | None" = None  # the layout of its positions as arrays

    def for_another_game(self) -> "History":
        """Start the history of a game that this one's answers will rest on."""
        return History(noted=self.noted, shortcuts=self.shortcuts)


@dataclass(frozen=True)
class Job(Generic[P]):
    """What a `Solver` is asked to do. It may gain fields.

    It has a game, a position that has passed `Game.validate`, and what is wanted.
    """

    game: Game[P]
    position: P
    all: bool = field(default=False, kw_only=True)
    remoteness: bool = field(default=False, kw_only=True)
    grundy: bool = field(default=False, kw_only=True)
    winner: bool = field(default=False, kw_only=True)  # whether one best move is enough
    tablebase: bool = field(default=False, kw_only=True)  # with `all` and `remoteness`
    within: int | None = field(default=None, kw_only=True)  # moves; with `winner` and `remoteness`
    shortcuts: bool = field(default=True, kw_only=True)
    endgames: Endgames | None = field(default=None, kw_only=True, repr=False)
    symmetry: bool = field(default=True, kw_only=True)
    compile: bool | None = field(default=None, kw_only=True)
    table: "Table | None" = field(default=None, kw_only=True)
    cluster: str | None = field(default=None, kw_only=True)
    tolerance: float = field(default=1e-6, kw_only=True)
    exact_budget: int = field(default=EXACT_BUDGET, kw_only=True, repr=False)
    roots: Sequence[P] = field(default=(), kw_only=True, repr=False)  # further starts
    threads: int = field(default=1, kw_only=True)
    limits: Limits = field(default_factory=Limits, kw_only=True, repr=False)
    history: History = field(default_factory=History, kw_only=True, repr=False, compare=False)
    quiet: bool = field(default=False, kw_only=True, repr=False)  # whether to give no notes
    stored_by_twins: bool | None = field(default=None, kw_only=True, repr=False)  # as a table is
    has_no_value: bool = field(default=False, kw_only=True, repr=False)  # see `without_value`

    @cached_property
    def rules(self) -> Rules[P]:
        return rules_of(self.game)

    @property
    def kind(self) -> Kind:
        return kind_of(type(self.game))

    @cached_property
    def space(self) -> Space[P] | None:
        """The game's ranking of all that the position can reach, if it has one."""
        if self.roots or self.tablebase or not self.kind.uses_space:
            return None
        return self.rules.space(self.position)

    @property
    def spaced(self) -> bool:
        return self.space is not None

    @property
    def size(self) -> int | None:
        """How many positions it will settle, where that is known."""
        return self.space.size if self.all and self.space is not None else None

    @property
    def starts(self) -> list[P]:
        return [self.position, *self.roots]

    @property
    def some_starts(self) -> list[P]:
        """A sample of this job's starts and of later jobs', which ends with the position."""
        others = [*self.history.later_starts, *self.roots]
        return [*others[:: 1 + len(others) // SAMPLED_ROOTS], self.position]

    def about(self, position: P, theory: Theory[Any]) -> "Job[P]":
        """A job for one more question, to be answered in memory."""
        job = replace(
            self,
            position=position,
            roots=(),
            all=False,
            tablebase=False,
            within=None,
            table=None,
            cluster=None,
            stored_by_twins=None,
        )
        if isinstance(theory, GrundyValues | MisereGrundyValues):
            return replace(job, remoteness=False, grundy=True)
        if isinstance(theory, Remoteness):
            return replace(job, remoteness=True, winner=self.winner and self.remoteness)
        if isinstance(theory, CanonicalForms):
            return replace(job, winner=False, has_no_value=False)
        return job

    def about_term(self, game: Game[Q], term: Q, theory: Theory[Any]) -> "Job[Q]":
        """A job for the value of one term of this job's sum, which is a position of `game`."""
        job: Job[Any] = self.about(self.position, theory)
        return replace(job, game=game, position=term, history=self.history.for_another_game())

    def without_value(self) -> "Job[P]":
        """A copy that asks only who wins, by the `fallback` of its kind's first theory."""
        return replace(self, has_no_value=True)

    def derived(self, game: Game[Q], **changes: Any) -> "Job[Q]":
        """A copy for a game that a solver has made out of this one, from that game's start."""
        job: Job[Any] = self
        history = replace(self.history.for_another_game(), cyclic=self.history.cyclic)
        return replace(job, game=game, position=game.start(), history=history, **changes)

    def for_all(self) -> "Job[P]":
        return replace(self, all=True)

    def with_twins_apart(self) -> "Job[P]":
        return replace(self, symmetry=False, stored_by_twins=None)

    def shown_game(self, position: P) -> Game[P]:
        """The game whose parameters an answer about a position is reported with."""
        game: Game[P] = self.game if self.table else self.rules.call("fitted_to", position)
        return game

    def note(self, topic: str, message: str) -> None:
        """Give a note, unless this job or an earlier one has given one on the topic."""
        if not self.quiet and topic not in self.history.noted:
            self.history.noted.add(topic)
            note(message)

    def probe_once(self) -> None:
        """Give a plugin's rules their first test. That must come before they are asked anything."""
        if self.history.probe is None and not is_built_in(type(self.game)):
            probe = Probe(self.rules)
            probe.test_at(self.position)
            probe.test_in_play(self.position, self.space)
            self.history.probe = probe

    # What is wanted

    @cached_property
    def theory(self) -> Theory[Any]:
        """The theory that the solver's answers must tell."""
        return self.require(Remoteness) if self.remoteness else self.outcome_theory

    @cached_property
    def theories(self) -> list[Theory[Any]]:
        """Every theory whose facts are wanted: `theory`, and any that another solver may give."""
        return [self.theory, self.grundy_theory] if self.grundy else [self.theory]

    @property
    def grundy_theory(self) -> Theory[Any]:
        """The Grundy values of the game's convention of play."""
        return self.require(MisereGrundyValues) if self.game.misere else self.require(GrundyValues)

    @cached_property
    def outcome_theory(self) -> Theory[Any]:
        """The theory that says who wins, with no remoteness."""
        first = self.kind.theories[0]
        if first.fallback and (self.winner or self.has_no_value or self.lacks(first)):
            return self.require(first.fallback)
        return self.require(first)

    @property
    def needs_an_end(self) -> bool:
        """Whether some value that is wanted is undefined in a game with cycles."""
        return any(theory.needs_an_end for theory in self.theories)

    def cycle_error(self, path: list[P], repeated: P) -> CycleError:
        """Return the error for a search whose path has come to a position for the second time."""
        return self.rules.cycle(path, repeated, self.consequence_of_a_cycle)

    @property
    def consequence_of_a_cycle(self) -> str:
        if lacking := [theory.noun for theory in self.theories if theory.needs_an_end]:
            return f"so it has no {lacking[0]}"
        return f"which only the solver {'smith' if self.grundy else 'graph'} can take"

    def lacks(self, theory: type[Theory[Any]]) -> str | None:
        """Why the game's positions have no such value. Cycles show only in a search."""
        if theory not in self.kind.theories:
            return f"it is {self.kind.description}"
        return theory(self.rules).refusal()

    def require(self, theory: type[T]) -> T:
        if theory not in self._made:
            if reason := self.lacks(theory):
                raise InputError(f"{self.rules.name} has no {theory.noun}: {reason}.")
            self._made[theory] = theory(self.rules, self.tolerance)
        return cast(T, self._made[theory])

    @cached_property
    def _made(self) -> dict[type, object]:
        return {}

    # Twins

    @property
    def symmetry_tests(self) -> SymmetryTests[P]:
        """The tests of any declared `symmetries`."""
        if self.history.symmetry_tests is None:
            self.history.symmetry_tests = SymmetryTests(self.game)
        return self.history.symmetry_tests

    @cached_property
    def merges_twins(self) -> bool:
        """Whether a search stores one position for all its twins. A whole space keeps them."""
        if self.stored_by_twins is not None:
            return self.stored_by_twins
        if self.tablebase:  # whose index knows symmetries, but no other twins
            return self.symmetry and symmetries_of(self.game) is not None
        if not (self.symmetry and self.rules.has_twins) or (self.all and self.spaced):
            return False
        need = max(theory.twins_need for theory in self.theories)
        return self._may_merge(need)

    @property
    def cycles_are_real(self) -> bool:
        """Twins that share only their value can make a cycle of keys where play has none."""
        return not self.merges_twins or self._may_merge(Likeness.PLAY)

    def require_real_cycles(self) -> None:
        """Raise CycleError if twins may have made a draw that play has not."""
        if not self.cycles_are_real:
            raise self.cycle_of_twins()

    def cycle_of_twins(self) -> CycleError:
        """Return the error for a cycle that may come only from merging twins."""
        return CycleError(f"The twins of {self.rules.name} may make cycles that play has not.")

    def twins_agree(self, need: Likeness, *positions: P) -> bool:
        """Whether twins are declared or proven to be so alike, in all play from some positions."""
        if self.rules.likeness >= need:
            return True
        if self.history.twin_proof is None:
            self.probe_once()
            self.history.twin_proof = TwinProof(self.rules)
        return self.history.twin_proof.covers(positions, self.limits)

    def _may_merge(self, need: Likeness) -> bool:
        """Whether twins agree from every start. If not, a note says what would merge them."""
        if self.rules.likeness >= need or self.twins_agree(need, *self.starts):
            return True
        self.note_unlike_twins()
        return False

    def note_unlike_twins(self) -> None:
        """Say why twins are kept apart, if they have been tested and found wanting."""
        if self.history.twin_proof is not None:
            self.note("twins", self.history.twin_proof.why_apart())

    def key(self, position: P) -> P:
        """The twin under which a search stores a position."""
        return self.rules.normalize(position) if self.merges_twins else position

    @property
    def counted(self) -> str:
        """What "all positions" means for this job, whichever solver takes it."""
        if self.kind.counted:
            return self.kind.counted
        if self.tablebase:
            return TABLEBASE
        if self.spaced:
            return SPACE
        return UP_TO_SYMMETRY if self.merges_twins else REACHABLE
