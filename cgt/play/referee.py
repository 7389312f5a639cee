"""One game in progress, of any kind: whose move it is, what is legal, and who has won."""

from random import Random
from typing import Generic, NamedTuple

from cgt.model.cases import PLAIN, Case
from cgt.model.rules import Rules
from cgt.protocol import P


class Turn(NamedTuple, Generic[P]):
    position: P
    player: int  # 0 for the first, who is Left where the players have names
    case: Case = PLAIN
    lead: int = 0  # in points so far, of the player to move


class Referee(Generic[P]):
    """Knows the rules, and throws the dice. It solves nothing."""

    def __init__(self, rules: Rules[P], seed: int | None = None) -> None:
        self.rules, self.random = rules, Random(seed)

    def open_cases(self, position: P, player: int) -> list[Case]:
        """Return the cases, such as throws, that a player may have at a position."""
        names = self.rules.cases.players
        name = names[player] if names else None
        return [case for case in self.rules.cases_at(position) if case.player == name]

    def begin(self, position: P, player: int = 0, lead: int = 0) -> Turn[P]:
        """Start a player's turn, throwing the dice if the game has any."""
        if not (cases := self.open_cases(position, player)):
            return Turn(position, player, lead=lead)
        (case,) = self.random.choices(cases, [case.probability for case in cases])
        return Turn(position, player, case, lead)

    def after(self, turn: Turn[P], option: P) -> Turn[P]:
        """Return the turn that follows a move."""
        lead = turn.lead + self.rules.points(turn.position, option)
        if self.rules.passes_turn(turn.position, option):
            return self.begin(option, 1 - turn.player, -lead)
        return self.begin(option, turn.player, lead)

    def options(self, turn: Turn[P], most: int) -> list[P]:
        if turn.case not in self.rules.cases_at(turn.position):  # there is nothing left to throw
            return []
        return self.rules.some_options(turn.position, most, turn.case)

    def name(self, turn: Turn[P], option: P) -> str:
        return self.rules.name_move(turn.position, option, turn.case)

    def read(self, turn: Turn[P], text: str) -> P:
        return self.rules.read_move(turn.position, text, turn.case)

    def is_over(self, turn: Turn[P]) -> bool:
        return not self.options(turn, 1)

    def is_lost_turn(self, turn: Turn[P]) -> bool:
        """Whether the throw leaves nothing but to pass."""
        if turn.case.throw is None:
            return False
        return [self.name(turn, option) for option in self.options(turn, 2)] == ["pass"]

    def final_lead(self, turn: Turn[P]) -> int:
        """Return the mover's lead in a finished game. In one without points, 1 is a win."""
        return turn.lead + self.rules.score(turn.position)

    def winner(self, turn: Turn[P]) -> int | None:
        """Return the player who has won a finished game; None for a tie."""
        if (lead := self.final_lead(turn)) == 0:
            return None
        return turn.player if lead > 0 else 1 - turn.player
