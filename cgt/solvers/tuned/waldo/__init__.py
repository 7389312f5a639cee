"""Waldo's Nim, solved many positions at a time. Importing this package does not import Numba.

Glossary:

    stack   Rows x1 ≥ x2 ≥ … in a box of width W are stacks of W tokens in all: d0 = W − x1,
            d1 = x1 − x2, and so on, up to the last row's length.
    top     The highest stack that holds a token. A move takes any number of tokens from the top
            and puts them on one lower stack.
    prefix  The lowest few stacks.
    box     The positions that share a prefix. They are a smaller game on the other stacks.
    inner   The lowest few stacks of a box. The rest are its upper stacks.
    block   The positions of a box that share their upper stacks.
    way     One filling of some stacks with tokens.
    run     Ways that differ only in the lowest two stacks. Their ranks are consecutive.
    level   The boxes with equal tokens. They have one shape, and no moves between them.
    batch   Some boxes of a level, which are solved side by side.
    lanes   A batch with each position's bits together, one for each box. A move within the boxes
            is then an OR of whole bytes, which any processor does a vector at a time.

`layout` says where each position's bit is. Three methods fill it in: `arrays` with NumPy on small
boards, `lanes` with Numba on large ones, and `sieve` on thin ones. This module chooses among
them, and estimates their cost.
"""

from math import comb, inf

from cgt.solvers.tuned.waldo.arrays import ArraySweep
from cgt.solvers.tuned.waldo.lanes import LaneSweep
from cgt.solvers.tuned.waldo.layout import MOST_POSITIONS, Layout
from cgt.solvers.tuned.waldo.sieve import CompiledSieveSweep, SieveSweep
from cgt.solvers.tuned.waldo.sweep import WaldoSweep

__all__ = ["Layout", "WaldoSweep", "footprint", "layout_for", "seconds", "sweep_for"]

NUMBA_SECONDS = 0.5  # to import it and load cached kernels
LONGEST_INTERPRETED = 0.6  # seconds; NumPy reports no progress, and takes bytes a position
SECONDS_A_POSITION = {
    ArraySweep: 25e-9,
    LaneSweep: 0.4e-9,
    SieveSweep: 3e-6,
    CompiledSieveSweep: 20e-9,
}
SLACK = 2**22  # bytes, for thread stacks and small objects


def layout_for(rows: int, width: int) -> Layout:
    if rows < 1 or width < 1:
        raise ValueError(f"a board needs rows and a width of at least 1, not {rows}×{width}")
    if _positions(rows, width) > MOST_POSITIONS:
        raise ValueError(f"a {rows}×{width} board has too many positions to number")
    return Layout.of(rows, width)


def sweep_for(layout: Layout, misere: bool, compiled: bool | None = None) -> WaldoSweep:
    """Return a sweep that is compiled or not or, by default, the one that should end sooner."""
    interpreted: WaldoSweep = ArraySweep(layout, misere)
    is_thin = layout.rows > 32 or layout.width > 24 * layout.rows  # for rows of matrices
    if is_thin and not layout.prefix:
        interpreted = SieveSweep(layout, misere)
    native = (LaneSweep if layout.prefix else CompiledSieveSweep)(layout, misere)
    if compiled is None:
        is_long = _seconds(interpreted) > min(_seconds(native), LONGEST_INTERPRETED)
        compiled = is_long or layout.prefix > 0
    return native if compiled else interpreted


def footprint(rows: int, width: int, threads: int) -> int:
    """Estimate the peak bytes of a solve in memory, beyond the interpreter and Numba.

    For a board that no machine could hold it is a lower bound.
    """
    positions = _positions(rows, width)
    if positions > MOST_POSITIONS:
        return positions // 8
    layout = Layout.of(rows, width)
    sweep = sweep_for(layout, misere=True)
    if not layout.prefix:
        return positions // 8 + sweep.tables + sweep.scratch + SLACK
    words = sum(len(prefixes) * layout.box_words(tokens) for tokens, prefixes in layout.shards)
    return 8 * words + sweep.tables + min(threads, len(layout.shards)) * (sweep.scratch + SLACK)


def seconds(rows: int, width: int) -> float:
    """Estimate how long a solve takes on one thread."""
    if _positions(rows, width) > MOST_POSITIONS:
        return inf
    return _seconds(sweep_for(Layout.of(rows, width), misere=True))


def _seconds(sweep: WaldoSweep) -> float:
    positions = _positions(sweep.layout.rows, sweep.layout.width)
    return NUMBA_SECONDS * sweep.compiled + positions * SECONDS_A_POSITION[type(sweep)]


def _positions(rows: int, width: int) -> int:
    """Count a board's positions: exactly, unless both sides are over 1,000 and that is slow."""
    return comb(rows + width, min(rows, width, 1000))
