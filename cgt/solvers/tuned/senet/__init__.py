"""Senet's tuned sweep: value iteration by blocks of positions with the same occupied squares."""

from cgt.solvers.tuned.senet.solver import Blocks

__all__ = ["Blocks"]
