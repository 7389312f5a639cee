"""Evaluate a position from the values of lower ranks. The same code runs in Python and compiled.

Each rank has a *cell* of 1, 2 or 32 bits, which holds its packed value (model/packed_values.py).
The cells are those of tables/cells.py, but read as 32-bit words, so that no shift overflows a
signed int. With two bits to a cell:

    bits     31, 30           5, 4      3, 2      1, 0
           ┌─────────┬─────┬─────────┬─────────┬─────────┐
    word 0 │ rank 15 │ ... │ rank 2  │ rank 1  │ rank 0  │
           ├─────────┼─────┼─────────┼─────────┼─────────┤
    word 1 │ rank 31 │ ... │ rank 18 │ rank 17 │ rank 16 │
           └─────────┴─────┴─────────┴─────────┴─────────┘

What a cell holds depends on its size:

    1 bit    | lost |                  who wins, in a game without draws
    2 bits   | ending |                won, lost or drawn
    32 bits  | remoteness | ending |
"""

from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar

from cgt.compiler.library.protocols import IntArray
from cgt.compiler.spaces import Ranking
from cgt.model.packed_values import NO_MOVE, WON
from cgt.model.theories import Outcomes, PackedFold, Remoteness
from cgt.protocol import P

P_contra = TypeVar("P_contra", contravariant=True)

WIN_BITS, DRAW_BITS, REMOTENESS_BITS = 1, 2, 32  # of a cell
WORD_SHIFT, BIT_IN_WORD = 5, 31  # split the index of a bit into a word and a place in it
AUDITED = 1 << 12  # below this rank every move is looked at, even after a winning one
ASCENT = -2  # in place of a packed value, where some move does not lower the rank
LOW_30_BITS, LOW_31_BITS = (1 << 30) - 1, (1 << 31) - 1


class Moves(Protocol[P]):
    """A game, or rules that guard it."""

    def options(self, position: P, /) -> Iterable[P]: ...


class TurnsAndResults(Protocol[P_contra]):
    """The rest of what an evaluator asks of the rules."""

    def passes_turn(self, position: P_contra, option: P_contra, /) -> bool: ...
    def result(self, position: P_contra, /) -> int: ...


def read_cell(cells: IntArray, bits: int, rank: int) -> int:
    """Return the packed value of a rank."""
    start, mask = rank * bits, (1 << bits) - 1
    word = cells[start >> WORD_SHIFT]
    return (word >> (start & BIT_IN_WORD)) & mask


def write_cell(cells: IntArray, bits: int, rank: int, packed: int) -> None:
    """Store the packed value of a rank, whose cell must still hold zero."""
    start = rank * bits
    cells[start >> WORD_SHIFT] |= packed << (start & BIT_IN_WORD)


def fold_for(bits: int) -> PackedFold:
    """Return the fold whose values fill cells of so many bits."""
    return Remoteness.packed_fold if bits == REMOTENESS_BITS else Outcomes.packed_fold


def hash_of_move(option_rank: int, passes_turn: bool) -> int:
    """Hash a move to 31 bits. Every step fits 64, so compiled code and Python agree."""
    move = 2 * (option_rank & LOW_30_BITS) + passes_turn
    nonzero = move + 1  # so that a move to rank 0 counts too
    square = nonzero * nonzero  # so that moves to ranks 1 and 4 do not add up as 2 and 3 do
    return square & LOW_31_BITS


class Evaluator(Generic[P]):
    """Applies the fold to the options of a position, whose values it reads from the cells."""

    def __init__(
        self, rules: TurnsAndResults[P], moves: Moves[P], ranking: Ranking[P], bits: int
    ) -> None:
        self.rules, self.moves, self.ranking, self.bits = rules, moves, ranking, bits
        self.fold = fold_for(bits)

    def evaluate(self, cells: IntArray, position: P, rank: int, is_audit: bool) -> tuple[int, int]:
        """Return the packed value of a position, or ASCENT, and a digest of its moves.

        Only an audit looks past a move that cannot be bettered, and only its digest is not 0. That
        is a sum of hashes, so the order of the moves does not matter.
        """
        fold = self.fold
        best, digest = NO_MOVE, 0
        for option in self.moves.options(position):
            option_rank = self.ranking.rank(option)
            if not 0 <= option_rank < rank:
                return ASCENT, 0
            passes_turn = self.rules.passes_turn(position, option)
            move_value = fold.after_move(read_cell(cells, self.bits, option_rank), 0, passes_turn)
            best = move_value if best == NO_MOVE else fold.better(best, move_value)
            if is_audit:
                digest += hash_of_move(option_rank, passes_turn)
            elif best == WON:
                break
        if best == NO_MOVE:
            best = fold.finished(self.rules.result(position))
        return best, digest
