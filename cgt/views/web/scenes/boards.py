"""Scenes for the built-in games that need more than the general one can work out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cgt.games import senet
from cgt.games.kalah import Pits
from cgt.games.senet import Pieces
from cgt.model.theories import Facts
from cgt.play.referee import Turn
from cgt.protocol import Board, Position
from cgt.views.web.scenes.scene import Scene, Way


class Dominoes(Scene[Position]):
    look = "dominoes"

    def colours(self, turn: Turn[Position]) -> Sequence[str]:
        return ("blue", "red")


class Chocolate(Scene[Position]):
    look = "chocolate"


class Toads(Scene[Position]):
    look = "toads"


class Boxes(Scene[Position]):
    look = "boxes"

    def colours(self, turn: Turn[Position]) -> Sequence[str]:
        return ("blue", "red")


class Noughts(Scene[Position]):
    """x moves first, so the pieces on the board tell whose move it is."""

    look, paints = "noughts", ("X", "O")

    def board(self, turn: Turn[Position]) -> Board | None:
        board = super().board(turn)
        return board and replace(board, caption="", row_labels=())

    def colours(self, turn: Turn[Position]) -> Sequence[str]:
        pieces = sum(map(self.rules.format(turn.position).count, "xo"))
        return self.paints if pieces % 2 == turn.player else self.paints[::-1]


class Discs(Noughts):
    look, paints = "discs", ("red", "yellow")


class Sowing(Scene[Pits]):
    look = "pits"

    def ways(self, turn: Turn[Pits], options: list[Pits]) -> Iterator[Way]:
        """A move is made by the pit that it empties, whatever else it changes."""
        board = self.board(turn)
        assert board
        for move, option in enumerate(options):
            pit = int(self.referee.name(turn, option))
            cell = (0, len(board.cells[0]) - pit) if turn.position.player else (1, pit - 1)
            yield Way(move, self.change(turn, option, board), [cell])

    def colours(self, turn: Turn[Pits]) -> Sequence[str]:
        return ("South", "North") if turn.position.player == turn.player else ("North", "South")


class Race(Scene[Pieces]):
    look = "senet"

    def board(self, turn: Turn[Pieces]) -> Board | None:
        board = super().board(turn)
        return board and replace(board, caption=senet.LEGEND, row_labels=())

    def remark(self, turn: Turn[Pieces], option: Pieces) -> str:
        (mine, theirs), throw = turn.position, turn.case.throw
        assert isinstance(throw, int)
        for square in senet.squares(mine & ~option[1]):
            if square + throw == senet.TRAP:
                return f"falls into the trap at {senet.TRAP}, and goes back to {senet.REBIRTH}"
            if square + throw == senet.OFF:
                return "bears a piece off"
            return f"swaps with the enemy, who goes back to {square}" if option[0] != theirs else ""
        return super().remark(turn, option)

    def extras(self, turn: Turn[Pieces]) -> Facts:
        return {"numbers": senet.TRACK, "sticks": 4}
