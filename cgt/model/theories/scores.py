"""The mover's final lead under best play, counting only the points that are still to come."""

from cgt.model.cases import Case
from cgt.model.packed_values import pack_signed, unpack_signed
from cgt.model.theories.minimax import Minimax
from cgt.model.theories.theory import Facts
from cgt.protocol import Position


def signed(lead: int) -> str:
    return f"{lead:+}" if lead else "0"


class Scores(Minimax[int]):
    reads_points = True

    @staticmethod
    def finished(score: int) -> int:
        return score

    @staticmethod
    def after_move(lead: int, points: int, passes_turn: bool) -> int:
        return points - lead if passes_turn else points + lead

    @staticmethod
    def better(a: int, b: int) -> int:
        return a if a > b else b

    @staticmethod
    def before_move(lead: int, points: int, passes_turn: bool) -> int:
        """Invert `after_move`: return the option's value at which a move gives `lead`.

        Alpha-beta needs this to pass a goal down the tree.
        """
        return points - lead if passes_turn else lead - points

    pack, unpack = staticmethod(pack_signed), staticmethod(unpack_signed)

    noun = "score"
    keys = ("score", "outcome")
    rated_by = ("outcome", "score")

    def rate(self, position: Position, case: Case, option: Position, value: int) -> Facts:
        lead = self.move_value(position, option, value)
        return {"outcome": self.outcome(lead), "score": lead}

    def brief(self, value: int) -> str:
        return f"{self.label(value)}, score {signed(value)}"

    def phrase(self, value: int) -> str:
        return f"of score {signed(value)}"
