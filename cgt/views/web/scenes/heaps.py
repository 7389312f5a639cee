"""Heap games, whose counters stand in a row for each heap."""

from collections.abc import Iterator

from cgt.games.octal import LEAVE_TWO, TakeAndBreak
from cgt.model.theories import Facts
from cgt.play.referee import Turn
from cgt.protocol import Board, HeapGame
from cgt.views.web.scenes.scene import GONE, Change, Scene, Square, Stage, Way

Heaps = tuple[int, ...]

MOST_RESERVED = 5  # rows, for the heaps that are yet to be broken off


class HeapScene(Scene[Heaps]):
    def ways(self, turn: Turn[Heaps], board: Board, options: list[Heaps]) -> Iterator[Way]:
        """Yield a way for each end of a heap at which a move could take its counters."""
        position, moves = turn.position, {option: move for move, option in enumerate(options)}
        breaks = self._breaks(position)
        for row, heap in enumerate(position):
            for pieces in dict.fromkeys(self._splits(heap)):
                move = moves.get((*position[:row], *pieces, *position[row + 1 :]))
                if move is None:  # it is past those that are listed
                    continue
                lefts = [pieces[0] if pieces else 0]
                if breaks:
                    lefts.append(pieces[-1] if len(pieces) > 1 else 0)
                for left in dict.fromkeys(lefts):
                    yield Way(move, _gap(row, heap, left, taken=heap - sum(pieces)))

    def extras(self, turn: Turn[Heaps], board: Board) -> Facts:
        if not self._breaks(turn.position):
            return {}
        return {"room": min(MOST_RESERVED, sum(turn.position) // 2)}

    def _splits(self, heap: int) -> Iterator[Heaps]:
        assert isinstance(self.rules.game, HeapGame)
        return (tuple(filter(None, split)) for split in self.rules.game.splits(heap))

    def _breaks(self, position: Heaps) -> bool:
        game = self.rules.game
        if isinstance(game, TakeAndBreak) and max(game.digits.values(), default=0) >= LEAVE_TWO:
            return True  # though these heaps may be too small
        return any(len(pieces) > 1 for heap in set(position) for pieces in self._splits(heap))


class MiddleScene(HeapScene):
    """A move takes a counter with its neighbours, and is made by that counter."""

    def ways(self, turn: Turn[Heaps], board: Board, options: list[Heaps]) -> Iterator[Way]:
        for way in super().ways(turn, board, options):
            taken = set(way.change)
            chosen = [(r, c) for r, c in way.change if taken == _with_neighbours(board, r, c)]
            yield way._replace(path=[Stage(chosen)])


def _with_neighbours(board: Board, row: int, column: int) -> set[Square]:
    heap = len(board.cells[row])
    return {(row, each) for each in (column - 1, column, column + 1) if 0 <= each < heap}


def _gap(row: int, heap: int, left: int, taken: int) -> Change:
    """Mark the counters that go, after the first `left`. If none goes, mark the next one."""
    if taken <= 0:
        return {(row, min(left, heap - 1)): "o"}
    return {(row, column): GONE for column in range(left, left + taken)}
