"""What is known of positions without a search: by the game's shortcuts, and from a tablebase.

A search stops where enough is known. So it lists too few positions for any count, and a job that
settles everything has no knowledge. Only `value` is not in the Python that compiles.
"""

from typing import Any, Generic

from cgt.errors import RulesError
from cgt.games.derived import LEFT, Alternating
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.model.packed_values import ENDING, OUTCOMES, ending_of, pack_signed
from cgt.model.theorems import UNBOUNDED, UNKNOWN, Theorem, theorems_of
from cgt.model.theories import CanonicalForms, GrundyValues, Outcomes, Remoteness, Scores, Theory
from cgt.protocol import Outcome, P
from cgt.values.loopy.values import AnyValue
from cgt.values.value import form_of


class Knowledge(Generic[P]):
    """A job's shortcuts and endgames. A subclass gives whole values, in one theory."""

    def __init__(self, job: Job[P], theory: Theory[Any], theorems: list[Theorem[Any]]) -> None:
        self.rules, self.game, self.theory = job.rules, job.game, theory
        self.theorems, self.endgames = tuple(theorems), job.endgames
        self.is_alternating = isinstance(job.game, Alternating)
        self.most = UNBOUNDED if job.rules.has_points else 1

    @property
    def basis(self) -> tuple[object, ...]:
        """What two must have in common, for the machine code of one to serve the other."""
        return type(self), [theorem.name for theorem in self.theorems], self.endgames

    def looked_up(self, position: P) -> int:
        """Return a position's packed remoteness from the endgames, or UNKNOWN."""
        return UNKNOWN if self.endgames is None else self.endgames.packed(position)

    def bounds(self, position: Any) -> tuple[int, int]:
        """Return the least and the most that the mover gets, in a position that has a move.

        Without points, a win is 1. The two are equal, or else within UNBOUNDED.
        """
        if (packed := self.looked_up(position)) != UNKNOWN:
            outcome = int(OUTCOMES[packed & ENDING])
            return outcome, outcome
        low, high = -self.most, self.most
        for theorem in self.theorems:
            if self.is_alternating:
                mover = "left" if position[1] == LEFT else "right"
                least, most = theorem.bounds(position[0], mover)
            else:
                least, most = theorem.bounds(position, None)
            if least == most:
                return least, most
            low, high = max(low, least), min(high, most)
        if low > high:
            raise RulesError(
                f"The shortcuts of {self.rules.name} contradict each other at position "
                f"{self.rules.show(position)}."
            )
        return low, high

    def has_move(self, position: P) -> bool:
        """A shortcut is never asked about a finished position."""
        for _ in self.game.options(position):
            return True
        return False

    def packed(self, position: P) -> int:
        """Return a position's value as a kernel holds it, or UNKNOWN."""
        raise NotImplementedError

    def value(self, position: P) -> Any:
        """Return a position's value, or None."""
        packed = self.packed(position)
        return None if packed == UNKNOWN else self.theory.unpack(packed)


class KnownScores(Knowledge[P]):
    def packed(self, position: P) -> int:
        if not self.has_move(position):
            return UNKNOWN
        low, high = self.bounds(position)
        return self._pack(low) if low == high else UNKNOWN

    def _pack(self, score: int) -> int:
        return pack_signed(score)


class KnownOutcomes(KnownScores[P]):
    def _pack(self, score: int) -> int:
        return ending_of(score)


class KnownRemoteness(Knowledge[P]):
    """Only a tablebase gives a remoteness. A shortcut's outcome is a bound on it."""

    def packed(self, position: P) -> int:
        return self.looked_up(position)


class KnownGrundyValues(Knowledge[P]):
    def packed(self, position: P) -> int:
        if not self.has_move(position):
            return UNKNOWN
        for theorem in self.theorems:
            if (value := theorem.grundy(position)) != UNKNOWN:
                return value
        packed = self.looked_up(position)
        return 0 if packed != UNKNOWN and OUTCOMES[packed & ENDING] is Outcome.LOSS else UNKNOWN

    def value(self, position: P) -> int | None:
        value = self.packed(position)
        return None if value == UNKNOWN else value


class KnownForms(Knowledge[P]):
    """Canonical forms from shortcuts. No form packs, so `packed` says only that there is one."""

    def packed(self, position: P) -> int:
        if not self.has_move(position):
            return UNKNOWN
        for theorem in self.theorems:
            if theorem.value(position) is not None:
                return 0
        return UNKNOWN

    def value(self, position: P) -> AnyValue | None:
        if not self.has_move(position):
            return None
        for theorem in self.theorems:
            if (value := theorem.value(position)) is not None:
                return form_of(value)
        return None


BY_THEORY: dict[type, type[Knowledge[Any]]] = {
    Outcomes: KnownOutcomes,
    Scores: KnownScores,
    Remoteness: KnownRemoteness,
    GrundyValues: KnownGrundyValues,
    CanonicalForms: KnownForms,
}


def knowledge_for(
    job: Job[P], theory: Theory[Any], takes_bounds: bool = False
) -> Knowledge[P] | None:
    """Return what may end a job's search for values in a theory, if anything may.

    A search that `takes_bounds` can use a shortcut that gives less than a whole value. The job's
    history records what is used, as its answers will rely on that.
    """
    if not may_know(job) or type(theory) not in BY_THEORY:
        return None
    theorems = theorems_in(job)
    if isinstance(theory, Remoteness) and not takes_bounds:
        theorems = []
    if isinstance(theory, CanonicalForms):
        theorems = [theorem for theorem in theorems if not theorem.takes_mover]
    if not (theorems or job.endgames):
        return None
    job.history.shortcuts.update(theorem.name for theorem in theorems)
    job.history.has_used_endgames |= job.endgames is not None
    return BY_THEORY[type(theory)](job, theory, theorems)


def may_know(job: Job[Any]) -> bool:
    """Return whether a job may leave out the positions beyond those that are known."""
    return not (job.all or job.table or job.cluster)


def theorems_in(job: Job[Any]) -> list[Theorem[Any]]:
    """Return the shortcuts that a job may use: of its game, or of the one that it is made from."""
    if not job.shortcuts:
        return []
    game = job.game
    return theorems_of(job, rules_of(game.original) if isinstance(game, Alternating) else job.rules)
