"""What `cgt.grade` returns."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple

from cgt.model.job import Job
from cgt.model.theories import Facts
from cgt.protocol import Outcome, P
from cgt.runtime.units import plural
from cgt.solving.moves import Move

# By media type. The views stand above this module, so `cgt/__init__.py` enters them here.
GRADE_VIEWS: dict[str, Callable[["Grade[Any]"], str]] = {}

SORTS = {
    (Outcome.WIN, Outcome.DRAW): "win_to_draw",
    (Outcome.WIN, Outcome.LOSS): "win_to_loss",
    (Outcome.DRAW, Outcome.LOSS): "draw_to_loss",
}


class Mistake(NamedTuple, Generic[P]):
    """A blunder. Its `loss` is in points, in probability, or in steps from win to draw to loss."""

    position: P
    played: Move[P]
    best: Move[P]
    loss: float


class BlunderCount(NamedTuple, Generic[P]):
    """How a policy has done on many positions."""

    positions: int
    moves: int
    blunders: int
    by_sort: dict[str, int] | None
    total_loss: float | None
    mistakes: list[Mistake[P]]


class LineMove(NamedTuple, Generic[P]):
    """A move of a line, with what it loses if it is a blunder of the policy's."""

    move: Move[P]
    by_policy: bool
    loss: float


class WorstCase(NamedTuple, Generic[P]):
    """How a policy fares against the best reply. Values are the policy's own."""

    second: bool
    player: str | None
    budget: int | None
    best_play: float  # an outcome, a score or a probability
    value: float | None = None  # the same, or None if the budget was too small
    steps: list[LineMove[P]] | None = None
    repeats: bool = False  # whether the line ends where it has been before
    is_best_reply: bool = True  # False for a line that wins, but perhaps not soonest


class Grade(Generic[P]):
    """What `cgt.grade` returns: a policy's blunders, and how it fares against the best reply.

    Printed, it is the report of `cgt grade`. What does not apply to the kind of game, or was not
    determined, is None.

    Attributes:
        positions: How many the policy was tried on.
        moves: How many it made there: one for each position, and each player or throw.
        blunders: How many of those worsen the result.
        by_sort: How many of those are "win_to_draw", "win_to_loss" and "draw_to_loss".
        total_loss: The points or the probability that they lose in all.
        mistakes: The worst of them. Each has its `position`, the `Move` that was `played`, a
            `best` one, and the `loss`.
        best_play: The outcome, score or probability that perfect play gets in the policy's place.
    """

    def __init__(
        self, job: Job[P], name: str, counted: BlunderCount[P], worst: WorstCase[P]
    ) -> None:
        self.job, self.name, self.worst = job, name, worst
        self.positions = counted.positions
        self.moves = counted.moves
        self.blunders = counted.blunders
        self.by_sort = counted.by_sort
        self.total_loss = counted.total_loss
        self.mistakes = counted.mistakes
        self.best_play = worst.best_play

    @property
    def blunder_rate(self) -> float:
        """The share of the policy's moves that are blunders."""
        return self.blunders / max(self.moves, 1)

    @property
    def mean_loss(self) -> float | None:
        """The points or the probability lost, for each move."""
        return None if self.total_loss is None else self.total_loss / max(self.moves, 1)

    @property
    def worst_case(self) -> Outcome | None:
        """The policy's outcome from the start, against the best reply to it."""
        value = self.worst.value
        if value is None or self.job.theory.has_tolerance:
            return None
        return Outcome((value > 0) - (value < 0))

    @property
    def worst_case_score(self) -> int | None:
        """The policy's final lead against the best reply, in a scoring game."""
        value = self.worst.value
        return int(value) if value is not None and self.job.rules.has_points else None

    @property
    def worst_case_probability(self) -> float | None:
        """The policy's chance to win against the best reply, in a game of chance."""
        return self.worst.value if self.job.theory.has_tolerance else None

    @property
    def line(self) -> list[Move[P]] | None:
        """The game that ends in the worst case: both players' moves, rated for their makers."""
        steps = self.worst.steps
        return None if steps is None else [step.move for step in steps]

    def as_json(self) -> Facts:
        """Return as a dict what `cgt grade --json` prints of the policy."""
        record: Facts = {"positions": self.positions, "moves": self.moves}
        record |= {"blunders": self.blunders, "blunder_rate": self.blunder_rate}
        if self.by_sort is None:
            record |= {"total_loss": self.total_loss, "mean_loss": self.mean_loss}
        else:
            record["by_sort"] = self.by_sort
        record["mistakes"] = list(map(self._mistake_in_json, self.mistakes))
        record |= {"best_play": _in_json(self.best_play), "worst_case": _in_json(self.worst_case)}
        if self.job.rules.has_points:
            record["worst_case_score"] = self.worst_case_score
        if self.job.theory.has_tolerance:
            record["worst_case_probability"] = self.worst_case_probability
        if (line := self.line) is None:
            return record | {"line": None}
        return record | {
            "line": [self._move_in_json(move, "score") for move in line],
            "line_repeats": self.worst.repeats,
            "line_is_best_reply": self.worst.is_best_reply,
        }

    def _mistake_in_json(self, mistake: Mistake[P]) -> Facts:
        ratings = ("outcome", "score", "win_probability")
        return {
            "position": self.job.rules.format(mistake.position),
            "played": self._move_in_json(mistake.played, *ratings),
            "best": self._move_in_json(mistake.best, *ratings),
            "loss": mistake.loss,
        }

    def _move_in_json(self, move: Move[P], *ratings: str) -> Facts:
        facts = {"player": move.player, "throw": move.throw, "move": move.name}
        facts["to"] = self.job.rules.format(move.to)
        facts |= {rating: _in_json(getattr(move, rating)) for rating in ratings}
        return {key: fact for key, fact in facts.items() if fact is not None}

    def __repr__(self) -> str:
        value = self.worst.value
        if value is None:
            worst = "not determined"
        elif isinstance(value, Outcome):
            worst = str(value)
        else:
            worst = self.job.outcome_theory.brief(value)
        found = f"{plural(self.blunders, 'blunder')} in {plural(self.positions, 'position')}"
        return f"<Grade of {self.name}: {found}; worst case {worst}>"

    def __str__(self) -> str:
        return GRADE_VIEWS["text/plain"](self)

    def _repr_html_(self) -> str:
        return GRADE_VIEWS["text/html"](self)


def _in_json(fact: object) -> object:
    return str(fact) if isinstance(fact, Outcome) else fact
