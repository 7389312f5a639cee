"""Write a combinatorial game's rules in plain Python; get it solved, checked and playable.

The public names are those below, and those in `cgt.games`, `cgt.spaces` and `cgt.values`. All else
is internal.
"""

from cgt import games, spaces, values
from cgt.check import check_game
from cgt.digraph import DigraphGame
from cgt.errors import Error, InputError, LimitError, RulesError, TableError
from cgt.game import Board, ChanceGame, Game, HeapGame, Outcome, PartizanGame, Position, replace
from cgt.job import Job
from cgt.registry import solve
from cgt.solution import Move, Solution
from cgt.solvers.solver import Solver
from cgt.sums import Sum

__all__ = [
    "Board",
    "ChanceGame",
    "DigraphGame",
    "Error",
    "Game",
    "HeapGame",
    "InputError",
    "Job",
    "LimitError",
    "Move",
    "Outcome",
    "PartizanGame",
    "Position",
    "RulesError",
    "Solution",
    "Solver",
    "Sum",
    "TableError",
    "check_game",
    "games",
    "replace",
    "solve",
    "spaces",
    "values",
]
