"""Kalah and Senet, whose positions are counts and places along a track, and not `Pieces`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cgt.games import kalah, senet
from cgt.games.kalah import Pits
from cgt.games.senet import Pieces
from cgt.model.theories import Facts
from cgt.play.referee import Turn
from cgt.protocol import Board
from cgt.runtime.units import plural
from cgt.views.web.scenes.scene import Scene, Square, Stage, Way, step

SQUARES = {
    number: (row, column)
    for row, numbers in enumerate(senet.TRACK)
    for column, number in enumerate(numbers)
}


class KalahScene(Scene[Pits]):
    """The position leaves out the stores, so the page fills them with each player's points."""

    def board(self, turn: Turn[Pits]) -> Board:
        board = super().board(turn)
        assert board
        if not self.rules.is_over(turn.position):
            return Board(board.cells, caption=board.caption)
        sweeps = [
            f"The last sweep gives {side} {plural(seeds, 'seed')}."
            for side, seeds in zip(kalah.SIDES, self._swept(turn.position), strict=True)
            if seeds
        ]
        return Board(["0" * len(row) for row in board.cells], caption=" ".join(sweeps))

    def ways(self, turn: Turn[Pits], board: Board, options: list[Pits]) -> Iterator[Way]:
        """A move is made by the pit that it empties, whatever else it changes."""
        for move, option in enumerate(options):
            pit = int(self.referee.name(turn, option))
            cell = (0, len(board.cells[0]) - pit) if turn.position.player else (1, pit - 1)
            yield Way(move, self.change(turn, option, board), [Stage([cell])])

    def colours(self, turn: Turn[Pits], board: Board) -> Sequence[str]:
        return kalah.SIDES if turn.position.player == turn.player else kalah.SIDES[::-1]

    def extras(self, turn: Turn[Pits], board: Board) -> Facts:
        players, swept = self.colours(turn, board), self._swept(turn.position)
        gains = [self._gains(turn.position, to) for to in self.rules.options(turn.position)]
        stores = [
            {
                "name": name,
                "player": players.index(name),
                "swept": swept[side],
                "gains": [each[side] for each in gains],
            }
            for side, name in enumerate(kalah.SIDES)
        ]
        return {"stores": stores[::-1]}  # from the left

    def _swept(self, position: Pits) -> list[int]:
        """Count the seeds that South and North keep from their own pits, once the game is over."""
        game = self.rules.game
        assert isinstance(game, kalah.Kalah)
        return [sum(side) if self.rules.is_over(position) else 0 for side in game.sides(position)]

    def _gains(self, position: Pits, option: Pits) -> list[int]:
        """Count the seeds that a move brings to South's store and to North's."""
        gains = self._swept(option)
        gains[position.player] += sum(position.seeds) - sum(option.seeds)
        return gains


class SenetScene(Scene[Pieces]):
    def board(self, turn: Turn[Pieces]) -> Board | None:
        board = super().board(turn)
        return board and replace(board, caption=senet.LEGEND, row_labels=())

    def ways(self, turn: Turn[Pieces], board: Board, options: list[Pieces]) -> Iterator[Way]:
        for move, option in enumerate(options):
            before, after = turn.position[0], option[1]
            origin, target = _squares(before & ~after), _squares(after & ~before)
            path = step(origin, target) if target else [Stage(origin)]
            yield Way(move, self.change(turn, option, board), path)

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

    def extras(self, turn: Turn[Pieces], board: Board) -> Facts:
        return {"numbers": senet.TRACK, "sticks": 4}


def _squares(side: int) -> list[Square]:
    return [SQUARES[number] for number in senet.squares(side)]
