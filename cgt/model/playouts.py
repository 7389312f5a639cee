"""A few seeded random games, on which a plugin is tested before it is solved."""

from itertools import islice, zip_longest
from random import Random
from typing import Generic

from cgt.model.rules import Rules
from cgt.protocol import P

OPTIONS_TAKEN = 100  # of one position
LONGEST = 200  # moves of one game
FRUITLESS = 3  # games in a row that meet nothing new, after which no more are played


class Playouts(Generic[P]):
    """Random games from a root, played until about so many moves have been seen."""

    def __init__(self, rules: Rules[P], root: P, moves: int) -> None:
        self.games: list[list[P]] = []
        self.options: dict[P, list[P]] = {}  # of each position in them
        self._rules, self._random, self._moves_left = rules, Random(0), moves
        fruitless = 0
        while self._moves_left > 0 and fruitless < FRUITLESS:
            known = len(self.options)
            self.games.append(self._play(root))
            fruitless = fruitless + 1 if len(self.options) == known else 0

    def from_the_end(self) -> list[P]:
        """List the positions: the last of each game, then the last but one of each, and so on."""
        rounds = zip_longest(*map(reversed, self.games))
        return list(dict.fromkeys(p for each in rounds for p in each if p is not None))

    def _play(self, position: P) -> list[P]:
        game: list[P] = []
        while self._moves_left > 0 and len(game) < LONGEST:
            game.append(position)
            if position not in self.options:
                self.options[position] = list(islice(self._rules.options(position), OPTIONS_TAKEN))
                self._moves_left -= len(self.options[position]) + 1
            if not self.options[position]:
                break
            position = self._random.choice(self.options[position])
        return game
