"""Which method suits a board, and what it will cost."""

from math import comb, inf

from cgt.solvers.tuned.waldo.arrays import ArraySweep
from cgt.solvers.tuned.waldo.lanes import LaneSweep
from cgt.solvers.tuned.waldo.layout import MOST_POSITIONS, Layout
from cgt.solvers.tuned.waldo.sieve import CompiledSieveSweep, SieveSweep
from cgt.solvers.tuned.waldo.sweep import WaldoSweep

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
    """Compiled or not, or by default whichever ends sooner."""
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
    """The peak bytes of a solve in memory, beyond the interpreter and Numba.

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
    """Roughly how long a solve takes on one thread."""
    if _positions(rows, width) > MOST_POSITIONS:
        return inf
    return _seconds(sweep_for(Layout.of(rows, width), misere=True))


def _seconds(sweep: WaldoSweep) -> float:
    positions = _positions(sweep.layout.rows, sweep.layout.width)
    return NUMBA_SECONDS * sweep.compiled + positions * SECONDS_A_POSITION[type(sweep)]


def _positions(rows: int, width: int) -> int:
    """Exact unless both sides are over 1,000, where even counting can take too long."""
    return comb(rows + width, min(rows, width, 1000))
