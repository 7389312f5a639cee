"""Write a combinatorial game's rules in plain Python; get it solved, checked and playable.

The public names are those below, and those in `cgt.games` and `cgt.spaces`. All else is internal.
"""

from cgt import games, spaces
from cgt.check import check_game
from cgt.errors import Error, InputError, LimitError, RulesError, TableError
from cgt.game import Board, Game, Outcome, Position, replace
from cgt.job import Job
from cgt.registry import solve
from cgt.solution import Move, Solution
from cgt.solvers.solver import Solver

__all__ = [
    "Board",
    "Error",
    "Game",
    "InputError",
    "Job",
    "LimitError",
    "Move",
    "Outcome",
    "Position",
    "RulesError",
    "Solution",
    "Solver",
    "TableError",
    "check_game",
    "games",
    "replace",
    "solve",
    "spaces",
]
