"""Chomp, solved by shadows. Importing this package does not import Numba.

Glossary:

    shape   Row lengths, longest first. Its rank is its place in lexicographic order.
    level   How many rows lie under a row. The last row is at level 0.
    tail    The shape of the rows under a row.
    shadow  A bit for each tail of a row, set where a bite in that row leaves a loss.
    shade   A row's shadow together with those of all the rows above it.

`layout` says where each loss is kept, `kernels` finds them, and `sweep` deals out the work.
"""

from cgt.solvers.tuned.chomp.sweep import ChompSweep

__all__ = ["ChompSweep"]
