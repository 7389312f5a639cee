"""The sum of positions of different games."""

import dataclasses
import re
from collections.abc import Collection, Iterable, Iterator, Sized
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from numbers import Integral
from typing import Any, TypeGuard

from cgt.errors import InputError
from cgt.games.negatives import Negative
from cgt.games.value_games import Operand, game_of
from cgt.protocol import ChanceGame, Game, P, PartizanGame, ScoringGame, defines, replace
from cgt.protocol.game import checked_moves, has_moves, match_move, named_options, owner
from cgt.protocol.kinds import names_of_move, parse_players_move
from cgt.protocol.overrides import (
    board_start,
    is_built_in,
    likeness,
    may_use,
    require_board_position,
)
from cgt.protocol.twins import Likeness

Terms = tuple[Any, ...]  # a position of each game

IN_GAME = re.compile(r"(.*\S)\s+in\s+game\s*([0-9]{1,9})", re.IGNORECASE | re.DOTALL)
CONFIRMED = 100_000  # with more options than this, a game's parse_move is taken at its word


@dataclasses.dataclass(frozen=True)
class Sum(Game[Terms]):
    """Games side by side. A move is made in any one, and a position has one of each.

    If one of them is partizan, so is the sum. A value, such as 1 or `cgt.values.parse("^")`, serves
    as a game. `G + H` is `Sum([G, H])`.

    >>> from cgt.games import Nim, Octal
    >>> cgt.solve(cgt.Sum([Nim((3,)), Octal("kayles", 5)])).grundy()
    7
    """

    games: tuple[Game[Any], ...]

    def __new__(cls, *arguments: object, **keywords: object) -> "Sum":
        games = arguments[0] if arguments else keywords.get("games")
        listed = games if isinstance(games, Collection) else ()  # an iterator must not be used up
        if cls is Sum and any(isinstance(term_of(each), PartizanGame) for each in listed):
            return super().__new__(PartizanSum)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        terms = map(term_of, self.games)
        nested = (game.games if is_just_a_sum(game) else [game] for game in terms)
        object.__setattr__(self, "games", tuple(game for games in nested for game in games))
        for game in self.games:
            self._require_addable(game)

    def _require_addable(self, game: Game[Any]) -> None:
        require_last_move_wins(game, "added")
        name = type(game).__name__
        if isinstance(game, PartizanGame) and not isinstance(self, PartizanGame):
            raise InputError(f"{name} is partizan, so give it to cgt.Sum itself, in a tuple.")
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
        return tuple(
            game.normalize(term) if has_twins and term is not None else term
            for game, term, has_twins in terms
        )

    @cached_property
    def _have_twins(self) -> list[bool]:
        """Whether each game's twins may be merged: in a sum they must have the same value."""
        return [likeness(game) >= Likeness.VALUE for game in self.games]

    def validate(self, position: Terms) -> Terms:
        self._require_each(position)
        for game, start, term in zip(self.games, self._board_starts, position, strict=True):
            if start is not None:
                require_board_position(game, start, term)
        return tuple(game.validate(term) for game, term in self._terms(position))

    @cached_property
    def _board_starts(self) -> list[Any]:
        """The start of each board game that has no `validate` of its own, and None for others."""
        return [None if defines(game, "validate") else board_start(game) for game in self.games]

    def _require_each(self, terms: Sized) -> None:
        if len(terms) != len(self.games):
            raise ValueError(f"give a position of each of the {len(self.games)} games")

    def parse(self, text: str) -> Terms:
        self._require_each(terms := tuple(text.split(" + ")))
        return tuple(game.parse(term) for game, term in self._terms(terms))

    def format(self, position: Terms) -> str:
        return " + ".join(game.format(term) for game, term in self._terms(position))

    def name_move(self, position: Terms, option: Terms) -> str:
        changed = [index for index, term in enumerate(position) if term != option[index]]
        terms = enumerate(self._terms(position))
        passes = (index for index, (game, term) in terms if term in _options(game, term))
        index = changed[0] if changed else next(passes)
        return _in_game(self.games[index].name_move(position[index], option[index]), index)

    def parse_move(self, position: Terms, text: str) -> Terms:
        if not has_moves_of_its_games(self):
            return super().parse_move(position, text)
        return _parse_in_its_game(self, position, text, None)


@dataclasses.dataclass(frozen=True)
class PartizanSum(Sum, PartizanGame[Terms]):
    """Games side by side, some of them partizan. In an impartial one, both have every move."""

    def left_options(self, position: Terms) -> Iterator[Terms]:
        return self._options_for(position, is_left=True)

    def right_options(self, position: Terms) -> Iterator[Terms]:
        return self._options_for(position, is_left=False)

    def _options_for(self, position: Terms, is_left: bool) -> Iterator[Terms]:
        for index, (game, term) in enumerate(self._terms(position)):
            if term is not None:
                for option in _options_of_player(game, term, is_left):
                    yield replace(position, index, option)

    def options(self, position: Terms) -> Iterator[Terms]:
        yield from self.left_options(position)
        yield from self.right_options(position)

    def parts(self, position: Terms) -> Iterator[Terms]:
        """Yield each part of each term, as a position with None for all the other games."""
        nothing = (None,) * len(position)
        for index, (game, term) in enumerate(self._terms(position)):
            if term is not None:
                for part in game.parts(term) if self._have_parts[index] else (term,):
                    yield replace(nothing, index, part)

    def format(self, position: Terms) -> str:
        terms = self._terms(position)
        return " + ".join(game.format(term) for game, term in terms if term is not None)

    @cached_property
    def _have_parts(self) -> list[bool]:
        return [may_use(game, "parts") for game in self.games]


def term_of(operand: object) -> Game[Any]:
    """Return a game as it is, and a value as a game."""
    if isinstance(operand, Game):
        return operand
    if isinstance(operand, Integral):
        return game_of(int(operand))
    if isinstance(operand, Operand):
        return game_of(operand)
    raise InputError(f"Expected an instance of cgt.Game or a value, not {operand!r}.")


def require_last_move_wins(game: Game[Any], done: str) -> None:
    """Refuse a game that has no place in a sum. `done` is "added", for instance."""
    has_own_ending = defines(game, "turn") or defines(game, "result")
    if has_own_ending or isinstance(game, ChanceGame | ScoringGame):
        raise InputError(
            f"{type(game).__name__} cannot be {done}: a sum takes games with no chance, points, "
            "result() or turn()."
        )


def is_just_a_sum(game: Game[Any]) -> TypeGuard[Sum]:
    """Whether a game is a sum, and no subclass with other moves or another start."""
    kind = PartizanSum if isinstance(game, PartizanGame) else Sum
    rules = ("start", "options", "left_options", "right_options", "result", "turn")
    return isinstance(game, Sum) and _inherits(game, kind, *rules)


def has_moves_of_its_games(total: Sum) -> bool:
    """Whether no subclass renames or adds moves."""
    return is_just_a_sum(total) and _inherits(total, Sum, "name_move")


def _inherits(total: Sum, kind: type[Sum], *methods: str) -> bool:
    """Whether a sum has some methods just as a class has them."""
    return all(getattr(type(total), name, None) is getattr(kind, name, None) for name in methods)


def has_plugin_member(game: Game[Any], member: str) -> bool:
    """Whether a plugin has written a member of a game, or of any game that this is made of."""
    if hasattr(type(game), member) and not is_built_in(owner(game, member)):
        return True
    if isinstance(game, Negative):
        return has_plugin_member(game.original, member)
    return isinstance(game, Sum) and any(has_plugin_member(each, member) for each in game.games)


def _options_of_player(game: Game[P], term: P, is_left: bool) -> Iterable[P]:
    if isinstance(game, PartizanGame):
        return game.left_options(term) if is_left else game.right_options(term)
    return _options(game, term)


def _options(game: Game[P], term: P) -> Iterable[P]:
    """Return a term's options, checking the pairs from its `moves`, which no one else sees."""
    if has_moves(type(game)):
        return (option for _, option in checked_moves(game, term))
    return game.options(term)


def _in_game(name: str, index: int) -> str:
    return f"{name} in game {index + 1}"


def _parse_in_its_game(total: Sum, position: Terms, text: str, player: object) -> Terms:
    """Read `MOVE in game N`, or a MOVE that is legal in only one game."""
    if found := IN_GAME.fullmatch(text.strip()):
        index = int(found[2]) - 1
        if not 0 <= index < len(total.games):
            raise ValueError(f"the games are numbered from 1 to {len(total.games)}")
        option = _legal_move(total.games[index], position[index], found[1], player)
        return replace(position, index, option)
    options = {}
    for index, (game, term) in enumerate(zip(total.games, position, strict=True)):
        with suppress(ValueError):
            options[index] = replace(position, index, _legal_move(game, term, text, player))
    if len(options) > 1:
        choices = " or ".join(repr(_in_game(text.strip(), index)) for index in islice(options, 3))
        raise ValueError(f"it is a move in several games. Say which, as in {choices}")
    if not options:
        raise ValueError("it is not one of the legal moves")
    return options.popitem()[1]


def _legal_move(game: Game[P], term: P, text: str, player: object) -> P:
    """Return the option of one game that a player's words stand for. None is either player."""
    option: P
    if isinstance(game, PartizanGame) and player is not None:
        option = parse_players_move(game, term, text, player)
        options = _options_of_player(game, term, player == "left")
    else:
        option, options = game.parse_move(term, text), _options(game, term)
    legal = list(islice(options, CONFIRMED))
    if len(legal) < CONFIRMED and option not in legal:
        raise ValueError("it is not one of the legal moves")
    return option


@parse_players_move.register
def _parse_players_move(total: PartizanSum, position: Terms, text: str, player: object) -> Any:
    if not _inherits(total, Sum, "parse_move"):
        return total.parse_move(position, text)
    if not has_moves_of_its_games(total):
        options = _options_of_player(total, position, player == "left")
        return match_move(total, {total.name_move(position, to): to for to in options}, text)
    return _parse_in_its_game(total, position, text, player)


@names_of_move.register
def _names_of_move(total: PartizanSum, position: Terms, option: Terms, player: object) -> list[str]:
    """List the names that a player's move has in the game where it is made."""
    if not has_moves_of_its_games(total):
        return [total.name_move(position, option)]
    changed = (index for index, term in enumerate(position) if term != option[index])
    passes = (
        index
        for index, (game, term) in enumerate(zip(total.games, position, strict=True))
        if term is not None and term in _options_of_player(game, term, player == "left")
    )
    index = next(chain(changed, passes))
    game, before, after = total.games[index], position[index], option[index]
    if isinstance(game, PartizanGame):
        return [_in_game(name, index) for name in names_of_move(game, before, after, player)]
    return [_in_game(game.name_move(before, after), index)]


@named_options.register(Sum)
def _named_options(total: Sum, position: Terms) -> Iterator[tuple[str, Terms]]:
    """Yield every name that a move has in its own game, unless a subclass renames or adds moves."""
    if not _inherits(total, Sum, "options", "name_move"):
        yield from named_options.dispatch(Game)(total, position)
        return
    for index, (game, term) in enumerate(zip(total.games, position, strict=True)):
        for name, option in named_options(game, term):
            yield _in_game(name, index), replace(position, index, option)


@likeness.register
def _likeness(total: Sum) -> Likeness:
    """Return the weakest promise among the games whose twins the sum merges."""
    if owner(total, "normalize") is not Sum or not may_use(total, "normalize"):
        return likeness.dispatch(Game)(total)
    if Likeness.VALUE not in map(likeness, total.games):
        return Likeness.PLAY
    return Likeness.NOTHING if total.misere else Likeness.VALUE
