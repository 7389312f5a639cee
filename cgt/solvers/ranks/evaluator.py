"""Evaluate a position from those of lower rank. The same code runs in Python and compiled."""

from typing import Any

from cgt.model.packed_values import NO_MOVE, WON
from cgt.model.theories import Outcomes, PackedFold, Remoteness
from cgt.solvers.numbered import Numbers

AUDITED = 1 << 12  # below this rank every move is looked at, even after a winning one
WIN_BITS, DRAW_BITS, REMOTENESS_BITS = 1, 2, 32  # of a cell
ASCENT = -2  # in place of a packed value, where some move does not lower the rank
DIGESTS = (1 << 31) - 1


def read_cell(cells: Numbers, bits: int, rank: int) -> int:
    """The cells are those of tables/cells.py, seen as half words so that no shift overflows."""
    at = rank * bits
    return int(cells[at >> 5] >> (at & 31) & (1 << bits) - 1)


def write_cell(cells: Numbers, bits: int, rank: int, packed: int) -> None:
    """Fill a cell that holds zero."""
    at = rank * bits
    cells[at >> 5] |= packed << (at & 31)


def fold_for(bits: int) -> PackedFold:
    """Return the fold whose values fill cells of so many bits."""
    return Remoteness.packed_fold if bits == REMOTENESS_BITS else Outcomes.packed_fold


class Evaluator:
    def __init__(self, rules: Any, game: Any, space: Any, bits: int) -> None:
        self.rules, self.game, self.space, self.bits = rules, game, space, bits
        self.fold = fold_for(bits)

    def evaluate(self, cells: Numbers, position: Any, rank: int, is_audit: bool) -> tuple[int, int]:
        """The best that a move offers. In an audit, a digest of all the moves too."""
        fold = self.fold
        best, digest = NO_MOVE, 0
        for option in self.game.options(position):
            lower = self.space.rank(option)
            if not 0 <= lower < rank:
                return ASCENT, 0
            passes_turn = self.rules.passes_turn(position, option)
            offered = fold.after_move(read_cell(cells, self.bits, lower), 0, passes_turn)
            best = offered if best == NO_MOVE else fold.better(best, offered)
            if is_audit:
                move = 2 * (lower & (DIGESTS >> 1)) + passes_turn
                digest += (move + 1) ** 2 & DIGESTS  # a sum, so that their order does not matter
            elif best == WON:
                break
        if best == NO_MOVE:
            best = fold.finished(self.rules.result(position))
        return best, digest
