"""The layout of a packed value: the int, 0 or more, in which kernels and tables hold a value.

    packed = | size | ending (two bits) |

The ending says who wins, so that a table can be counted and filtered in any theory. The size is the
theory's own: a remoteness, the magnitude of a score, or 0. A game without draws, solved only for
who wins, needs just the lowest bit, which is set for a loss. All of this compiles.
"""

from cgt.protocol import Outcome

WON, LOST, DRAWN, ENDLESS = range(4)  # the last is a draw that cannot be brought to an end
ENDING_BITS = 2
ENDING = (1 << ENDING_BITS) - 1
MOVE = 1 << ENDING_BITS  # one unit of the size
NO_MOVE = -1  # in a kernel, in place of the best packed value so far

OUTCOMES = (Outcome.WIN, Outcome.LOSS, Outcome.DRAW, Outcome.DRAW)  # by ending


def ending_of(score: int) -> int:
    """Return WON, DRAWN or LOST, by the sign of a score."""
    if score == 0:
        return DRAWN
    return WON if score > 0 else LOST


def outcome_of(score: int) -> Outcome:
    return OUTCOMES[ending_of(score)]


def pack_signed(number: int) -> int:
    """Pack an int whose sign says who wins: 5 gives 20, -5 gives 21, and 0 gives 2."""
    return MOVE * abs(number) + ending_of(number)


def unpack_signed(packed: int) -> int:
    size = packed >> ENDING_BITS
    return -size if packed & ENDING == LOST else size
