"""The built-in games: rules only, written as any plugin would be."""

from cgt.games.chomp import Chomp
from cgt.games.connect_four import ConnectFour
from cgt.games.nim import Nim
from cgt.games.senet import Senet
from cgt.games.tic_tac_toe import TicTacToe
from cgt.games.waldo import Waldo

__all__ = ["Chomp", "ConnectFour", "Nim", "Senet", "TicTacToe", "Waldo"]
