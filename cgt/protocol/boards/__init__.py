"""Boards: a layout of cells, the pieces that stand on it, and its symmetries."""

from cgt.protocol.boards.layouts import Grid, HexGrid, Layout
from cgt.protocol.boards.pieces import Pieces
from cgt.protocol.boards.symmetries import SWAP, Symmetry

__all__ = ["SWAP", "Grid", "HexGrid", "Layout", "Pieces", "Symmetry"]
