"""The built-in games: rules only, written as any plugin would be."""

from cgt.games.chomp import Chomp
from cgt.games.nim import Nim
from cgt.games.waldo import Waldo

__all__ = ["Chomp", "Nim", "Waldo"]
