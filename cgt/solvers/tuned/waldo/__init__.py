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
boards, `lanes` with Numba on large ones, and `sieve` on thin ones.
"""

from cgt.solvers.tuned.waldo.choice import footprint, layout_for, seconds, sweep_for
from cgt.solvers.tuned.waldo.layout import Layout
from cgt.solvers.tuned.waldo.sweep import WaldoSweep

__all__ = ["Layout", "WaldoSweep", "footprint", "layout_for", "seconds", "sweep_for"]
