"""The sum of positions of different games."""

import dataclasses
from collections.abc import Iterable, Iterator, Sized
from functools import cached_property
from typing import Any

from cgt.errors import InputError
from cgt.protocol import ChanceGame, Game, PartizanGame, ScoringGame, defines, replace
from cgt.protocol.game import checked_moves, has_moves, named_options
from cgt.protocol.overrides import has_shortcut

Terms = tuple[Any, ...]  # a position of each game


@dataclasses.dataclass(frozen=True)
class Sum(Game[Terms]):
    """Impartial games side by side. A move is made in any one, and a position has one of each."""

    games: tuple[Game[Any], ...]

    def __post_init__(self) -> None:
        nested = (game.games if isinstance(game, Sum) else [game] for game in self.games)
        object.__setattr__(self, "games", tuple(game for games in nested for game in games))
        for game in self.games:
            self._require_addable(game)

    def _require_addable(self, game: object) -> None:
        if not isinstance(game, Game):
            raise InputError(f"Expected an instance of cgt.Game, not {game!r}.")
        name = type(game).__name__
        if (
            isinstance(game, ChanceGame | PartizanGame | ScoringGame)
            or defines(game, "turn")
            or defines(game, "result")
        ):
            raise InputError(
                f"{name} cannot be added: a sum takes impartial games with no chance, "
                "result() or turn(). For partizan games, add their values."
            )
        if game.misere and not self.misere:
            raise InputError(
                f"{name} is set to misère play, which only a whole sum can be. "
                "Give it misere=False, or the sum misere=True."
            )

    def start(self) -> Terms:
        return tuple(game.start() for game in self.games)

    def _terms(self, position: Terms) -> Iterator[tuple[Game[Any], Any]]:
        return zip(self.games, position, strict=True)

    def options(self, position: Terms) -> Iterator[Terms]:
        for index, (game, term) in enumerate(self._terms(position)):
            for option in _options(game, term):
                yield replace(position, index, option)

    def normalize(self, position: Terms) -> Terms:
        terms = zip(self.games, position, self._have_twins, strict=True)
        return tuple(game.normalize(term) if has_twins else term for game, term, has_twins in terms)

    @cached_property
    def _have_twins(self) -> list[bool]:
        return [has_shortcut(game, "normalize") for game in self.games]

    def validate(self, position: Terms) -> Terms:
        self._require_each(position)
        return tuple(game.validate(term) for game, term in self._terms(position))

    def _require_each(self, terms: Sized) -> None:
        if len(terms) != len(self.games):
            raise ValueError(f"give a position of each of the {len(self.games)} games")

    def parse(self, text: str) -> Terms:
        self._require_each(terms := tuple(text.split(" + ")))
        return tuple(game.parse(term) for game, term in self._terms(terms))

    def format(self, position: Terms) -> str:
        return " + ".join(game.format(term) for game, term in self._terms(position))

    def name_move(self, position: Terms, option: Terms) -> str:
        index = next(index for index, term in enumerate(position) if term != option[index])
        return _in_game(self.games[index].name_move(position[index], option[index]), index)


def _options(game: Game[Any], term: Any) -> Iterable[Any]:
    """The guards on a sum see only its options, so the pairs of a term are checked here."""
    if has_moves(type(game)):
        return (option for _, option in checked_moves(game, term))
    return game.options(term)


def _in_game(name: str, index: int) -> str:
    return f"{name} in game {index + 1}"


@named_options.register(Sum)
def _named_options(total: Sum, position: Terms) -> Iterator[tuple[str, Terms]]:
    """Every name that a move has in its own game, unless a subclass has other moves or names."""
    if (type(total).options, type(total).name_move) != (Sum.options, Sum.name_move):
        yield from named_options.dispatch(Game)(total, position)
        return
    for index, (game, term) in enumerate(zip(total.games, position, strict=True)):
        for name, option in named_options(game, term):
            yield _in_game(name, index), replace(position, index, option)
