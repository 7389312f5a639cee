"""Waldo's Nim, solved a word at a time. Importing this package does not import Numba.

Glossary:

    stack   Rows x1 ≥ x2 ≥ … in a box of width W are stacks of W tokens in all: d0 = W − x1,
            d1 = x1 − x2, and so on, up to the last row's length.
    top     The highest stack that holds a token. A move takes any number of tokens from the top
            and puts them on one lower stack.
    prefix  The lowest few stacks.
    box     The positions that share a prefix. They are a smaller game on the other stacks.
    inner   The lowest few stacks of a box. The rest are its upper stacks.
    block   The positions of a box that share their upper stacks.

`layout` says where each position's bit is. Three methods fill it in: `arrays` with NumPy on small
boards, `blocks` with Numba on large ones, and `sieve` on thin ones.
"""

from cgt.solvers.tuned.waldo.choice import footprint, seconds, sweep_for
from cgt.solvers.tuned.waldo.sweep import WaldoSweep

__all__ = ["WaldoSweep", "footprint", "seconds", "sweep_for"]
