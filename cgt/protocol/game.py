"""What a game is: a start, and the options of each position. All else is optional."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, Generic, Self, TypeAlias, TypeVar

from cgt.protocol import parameters, sources
from cgt.protocol.board import Board
from cgt.protocol.notation import Notation
from cgt.protocol.space import Space

Position: TypeAlias = Hashable
P = TypeVar("P", bound=Position)
T = TypeVar("T")


class Outcome(IntEnum):
    """How a position ends under best play, for the player to move."""

    LOSS = -1
    DRAW = 0
    WIN = 1

    def __str__(self) -> str:
        return self.name.lower()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"Outcome.{self.name}"


def replace(position: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    """The same tuple with one entry changed. Unlike slicing, this compiles."""
    entries = list(position)
    entries[index] = value
    return tuple(entries)


@dataclass(frozen=True)
class Game(Generic[P]):
    """The rules of a game for two players. Define `start` and `options`.

    Dataclass fields are the game's parameters. Rules describe normal play; under `misere` the
    framework swaps the wins and losses of finished positions.
    """

    misere: bool = field(default=False, kw_only=True)

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        sources.remember(cls)
        bases = filter(is_kind, cls.__mro__[1:])
        hooks = {name for base in bases for name, value in vars(base).items() if callable(value)}
        parameters.declare(cls, reserved=hooks)

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        parameters.fields(cls)  # finishes a class that needed no decorator
        return super().__new__(cls)

    def start(self) -> P:
        """The position in which play begins: any immutable, hashable value."""
        raise NotImplementedError

    def options(self, position: P) -> Iterable[P]:
        """Every position that one move reaches; none once the game is over."""
        raise NotImplementedError

    def result(self, position: P) -> Outcome:
        """The outcome for the player to move, asked only where no move is left."""
        return Outcome.LOSS

    def turn(self, position: P) -> int:
        """Whose move it is, 0 or 1. Unless a game defines this, the players alternate."""
        raise NotImplementedError

    def normalize(self, position: P) -> P:
        """One chosen twin of the position. Twins have the same value for the player to move."""
        return position

    def space(self, root: P) -> Space[P] | None:
        """A ranking that holds all that `root` can reach, in which every move lowers the rank."""
        return None

    def parts(self, position: P) -> Iterable[P]:
        """The independent components of a position: a move is made in just one of them."""
        return (position,)

    def validate(self, position: P) -> P:
        """The stored form of a position from outside. Raise ValueError if it is illegal."""
        return position

    def fitted_to(self, position: P) -> Self:
        """This game, with the parameters that only shape the start taken from a position."""
        return self

    def parse(self, text: str) -> P:
        """The position that some text stands for. Raise ValueError if there is none."""
        position: P = self._notation.parse(text)
        return position

    def format(self, position: P) -> str:
        """One line of text that `parse` reads back."""
        return self._notation.format(position)

    def name_move(self, position: P, option: P) -> str:
        """What players call the move from `position` to `option`."""
        return self.format(option)

    def parse_move(self, position: P, text: str) -> P:
        """The option that a player's words stand for. Raise ValueError if it is not legal."""
        named = {self.name_move(position, option): option for option in self.options(position)}
        return match_move(self, named, text)

    def board(self, position: P) -> Board | None:
        """A picture of the position, or None to show it as text."""
        return None

    @cached_property
    def _notation(self) -> Notation:
        return Notation(self.start(), type(self))


def is_kind(cls: type) -> bool:
    """Whether this is `Game`, or another of the base classes that the protocol offers."""
    return cls.__module__.startswith("cgt.protocol.")


def owner(game: Game[P], member: str) -> type:
    """The class from which a game has a member."""
    return next(cls for cls in type(game).__mro__ if member in vars(cls))


def match_move(game: Game[P], named: dict[str, P], text: str) -> P:
    """The option, among those named, that a player's words stand for."""
    for spell in (str.strip, _loosely):
        matches = [option for name, option in named.items() if spell(name) == spell(text)]
        if len(matches) == 1:
            return matches[0]
    if is_kind(owner(game, "name_move")):  # then a move is called by the position that it leaves
        option = game.validate(game.parse(text))
        if option in named.values():
            return option
    raise ValueError("it is not one of the legal moves")


def _loosely(text: str) -> list[str]:
    return text.casefold().replace(",", " ").split()
