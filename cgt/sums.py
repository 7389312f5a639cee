"""The sum of positions of different games."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from cgt.errors import InputError
from cgt.game import Game, defines, replace
from cgt.kinds import rules_of
from cgt.rules import Rules

Terms = tuple[Any, ...]  # a position of each game, or None where that one is set aside


@dataclasses.dataclass(frozen=True)
class Sum(Game[Terms]):
    """Impartial games side by side. A move is made in any one, and a position has one of each."""

    games: tuple[Game[Any], ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "games", tuple(self.games))
        for rules in map(rules_of, self.games):
            if type(rules) is not Rules or rules.has_turns or defines(rules.game, "result"):
                raise InputError(
                    f"{rules.name} cannot be added: a sum takes impartial games with no chance, "
                    "result() or turn(). For partizan games, add their values."
                )
            if rules.game.misere and not self.misere:
                raise InputError(
                    f"{rules.name} is set to misère play, which only a whole sum can be. "
                    "Give it misere=False, or the sum misere=True."
                )

    def _live(self, position: Terms) -> Iterator[tuple[int, Game[Any], Any]]:
        terms = enumerate(zip(self.games, position, strict=True))
        return ((index, game, term) for index, (game, term) in terms if term is not None)

    def start(self) -> Terms:
        return tuple(game.start() for game in self.games)

    def options(self, position: Terms) -> Iterator[Terms]:
        for index, game, term in self._live(position):
            for option in game.options(term):
                yield replace(position, index, option)

    def parts(self, position: Terms) -> Iterator[Terms]:
        for index, game, term in self._live(position):
            for part in game.parts(term):
                yield replace((None,) * len(position), index, part)

    def normalize(self, position: Terms) -> Terms:
        for index, game, term in self._live(position):
            position = replace(position, index, game.normalize(term))
        return position

    def validate(self, position: Terms) -> Terms:
        if len(position) != len(self.games):
            raise ValueError(f"give a position of each of the {len(self.games)} games")
        for index, game, term in self._live(position):
            position = replace(position, index, game.validate(term))
        return tuple(position)

    def parse(self, text: str) -> Terms:
        terms = zip(self.games, text.split(" + "), strict=True)
        return tuple(None if term == "-" else game.parse(term) for game, term in terms)

    def format(self, position: Terms) -> str:
        terms = zip(self.games, position, strict=True)
        return " + ".join("-" if term is None else game.format(term) for game, term in terms)

    def name_move(self, position: Terms, option: Terms) -> str:
        index, game, term = next(
            each for each in self._live(position) if each[2] != option[each[0]]
        )
        return f"{game.name_move(term, option[index])} in game {index + 1}"
