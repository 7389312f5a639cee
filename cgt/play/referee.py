"""One game in progress, for any kind of game: whose move it is, what is legal, and who has won."""

from random import Random
from typing import Any, Generic, NamedTuple

from cgt.model.chance import ChanceSolution
from cgt.model.partizan import PartizanSolution, Player
from cgt.model.solution import Move, Solution
from cgt.play.opponent import Opponent
from cgt.protocol import Outcome, P


class Turn(NamedTuple):
    position: Any
    player: int  # 0 for the one who began
    throw: Any = None


class Referee(Generic[P]):
    def __init__(self, solution: Solution[P], random: Random) -> None:
        self.solution, self.rules, self.random = solution, solution.job.rules, random
        self._opponent = Opponent(solution)

    def begin(self, position: P, player: int = 0) -> Turn:
        return Turn(position, player)

    def after(self, turn: Turn, option: P) -> Turn:
        return self.begin(option, turn.player ^ self.rules.passes_turn(turn.position, option))

    def _given(self, turn: Turn) -> tuple[Any, ...]:
        """What the rules need to know beside the position."""
        return ()

    def options(self, turn: Turn, most: int) -> list[P]:
        return self.rules.some_options(turn.position, most, *self._given(turn))

    def name(self, turn: Turn, option: P) -> str:
        return self.rules.name_move(turn.position, option, *self._given(turn))

    def read(self, turn: Turn, text: str) -> P:
        return self.rules.read_move(turn.position, text, *self._given(turn))

    def is_over(self, turn: Turn) -> bool:
        return not self.options(turn, 1)

    def winner(self, turn: Turn) -> int | None:
        """The player who has won a finished game; None for a tie."""
        result = self.rules.result(turn.position)
        return None if result is Outcome.DRAW else turn.player ^ (result is Outcome.LOSS)

    def rated(self, turn: Turn) -> list[Move[P]]:
        return self.solution.moves(turn.position)

    def outcome(self, turn: Turn) -> Outcome | None:
        """For the player to move; None where chance has a say."""
        return self.solution.outcome(turn.position)

    def best(self, turn: Turn) -> P:
        return self._opponent.choose(turn.position)

    def is_lost_turn(self, turn: Turn) -> bool:
        return False

    def side(self, turn: Turn) -> str:
        """The mover's name, in a game whose players have different moves."""
        return ""


class ChanceReferee(Referee[P]):
    solution: ChanceSolution[P]

    def begin(self, position: P, player: int = 0) -> Turn:
        throws = dict(self.solution._rules.throws(position))
        if not throws:
            return Turn(position, player)
        return Turn(position, player, self.random.choices([*throws], [*throws.values()])[0])

    def _given(self, turn: Turn) -> tuple[Any, ...]:
        return (turn.throw,)

    def is_over(self, turn: Turn) -> bool:
        return self.rules.is_over(turn.position)

    def rated(self, turn: Turn) -> list[Move[P]]:
        return self.solution.moves(turn.position, turn.throw)

    def outcome(self, turn: Turn) -> None:
        return None

    def best(self, turn: Turn) -> P:
        options = self.options(turn, 2)
        return (
            self.solution.best_moves(turn.position, turn.throw)[0].to if options[1:] else options[0]
        )

    def is_lost_turn(self, turn: Turn) -> bool:
        return [self.name(turn, option) for option in self.options(turn, 2)] == ["pass"]


class PartizanReferee(Referee[P]):
    """Left begins."""

    solution: PartizanSolution[P]

    def side(self, turn: Turn) -> Player:
        return "right" if turn.player else "left"

    def _given(self, turn: Turn) -> tuple[Any, ...]:
        return (self.side(turn),)

    def winner(self, turn: Turn) -> int:
        return 1 - turn.player

    def rated(self, turn: Turn) -> list[Move[P]]:
        return self.solution.moves(turn.position, self.side(turn))

    def outcome(self, turn: Turn) -> Outcome:
        return self.solution.outcome(turn.position, self.side(turn))

    def best(self, turn: Turn) -> P:
        return max(self.rated(turn), key=lambda move: move.outcome or 0).to


def referee_for(solution: Solution[P], seed: int | None = None) -> Referee[P]:
    if isinstance(solution, PartizanSolution):
        return PartizanReferee(solution, Random(seed))
    kind = ChanceReferee if isinstance(solution, ChanceSolution) else Referee
    return kind(solution, Random(seed))
