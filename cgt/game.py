"""What a game is: a start, and the options of each position. All else is optional."""

import reprlib
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, Generic, Self, TypeAlias, TypeVar

from cgt import parameters, sources
from cgt.board import MOST_DRAWN, Board
from cgt.errors import RulesError
from cgt.notation import Notation, format_ints, parse_ints
from cgt.spaces import Space

__all__ = [
    "Board",
    "ChanceGame",
    "Game",
    "HeapGame",
    "Outcome",
    "PartizanGame",
    "Position",
    "replace",
]

Position: TypeAlias = Hashable
P = TypeVar("P", bound=Position)
T = TypeVar("T")

PRESENTATION = ("start", "fitted_to", "parse", "format", "name_move", "parse_move", "board")
PRESENTATION_OF_CHANCE = ("show_throw", "estimate")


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
        bases = [base for base in cls.__mro__[1:] if base.__module__ == __name__]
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
        return self._match_move(named, text)

    def _match_move(self, named: dict[str, P], text: str) -> P:
        for spell in (str.strip, _loosely):
            matches = [option for name, option in named.items() if spell(name) == spell(text)]
            if len(matches) == 1:
                return matches[0]
        if not defines(self, "name_move"):
            option = self.validate(self.parse(text))
            if option in named.values():
                return option
        raise ValueError("it is not one of the legal moves")

    def board(self, position: P) -> Board | None:
        """A picture of the position, or None to show it as text."""
        return None

    @cached_property
    def _notation(self) -> Notation:
        return Notation(self.start())


class HeapGame(Game[tuple[int, ...]]):
    """A move replaces one heap by at most two smaller ones. Define `splits`, and a field `heap`."""

    def splits(self, heap: int) -> Iterable[tuple[int, int]]:
        """Each pair of heaps that a move can leave, with 0 for none."""
        raise NotImplementedError

    def start(self) -> tuple[int, ...]:
        return (getattr(self, "heap", 10),)

    def options(self, position: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
        for index, heap in enumerate(position):
            for pair in self.splits(heap):
                left = filter(None, self._checked(pair, heap))
                yield (*position[:index], *left, *position[index + 1 :])

    def _checked(self, pair: Any, heap: int) -> tuple[int, int]:
        with suppress(TypeError, ValueError):
            left, right = pair
            if left | right >= 0 and left < heap and right < heap:  # `|` refuses a float
                return left, right
        raise RulesError(
            f"{type(self).__name__}.splits({heap}) yields {reprlib.repr(pair)}. Yield pairs of "
            f"whole numbers from 0 to {heap - 1}, with 0 for no heap."
        )

    @property
    def _independent(self) -> bool:
        """Whether the heaps are known to be. A game's own `options` may move in several at once."""
        return type(self).options is HeapGame.options

    def parts(self, position: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
        return [(heap,) for heap in position] if self._independent else [position]

    def normalize(self, position: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(position)) if self._independent else position

    def validate(self, position: tuple[int, ...]) -> tuple[int, ...]:
        heaps = [position] if isinstance(position, int) else list(position)
        if wrong := [heap for heap in heaps if not isinstance(heap, int) or heap < 0]:
            raise ValueError(f"{wrong[0]!r} is negative, or no whole number")
        return tuple(filter(None, heaps))

    def parse(self, text: str) -> tuple[int, ...]:
        return parse_ints(text)

    def format(self, position: tuple[int, ...]) -> str:
        return format_ints(position or (0,))

    def board(self, position: tuple[int, ...]) -> Board | None:
        if max((len(position), *position)) > MOST_DRAWN:
            return None
        return Board(["o" * heap for heap in position], row_labels=position)


class PartizanGame(Game[P]):
    """A game without cycles in which the players have different moves. The last move wins."""

    def left_options(self, position: P) -> Iterable[P]:
        raise NotImplementedError

    def right_options(self, position: P) -> Iterable[P]:
        raise NotImplementedError

    def options(self, position: P) -> Iterable[P]:
        """Those of both players."""
        return (*self.left_options(position), *self.right_options(position))


class ChanceGame(Game[P]):
    """A game in which each turn starts with a throw. Define `start`, `throws` and `options`."""

    def throws(self, position: P) -> Iterable[tuple[Any, float]]:
        """Each throw with its probability; none once the game is over."""
        raise NotImplementedError

    def options(self, position: P, throw: Any) -> Iterable[P]:  # type: ignore[override]
        """At least one position: a lost turn is a move too. Name that one "pass"."""
        raise NotImplementedError

    def name_move(self, position: P, option: P, throw: Any) -> str:  # type: ignore[override]
        return self.format(option)

    def parse_move(self, position: P, text: str, throw: Any) -> P:  # type: ignore[override]
        options = self.options(position, throw)
        return self._match_move({self.name_move(position, to, throw): to for to in options}, text)

    def show_throw(self, throw: Any) -> str:
        return str(throw)

    def estimate(self, position: P) -> float:
        """A guess at the mover's chance to win, for a search that cannot see to the end."""
        return 0.5


def _loosely(text: str) -> list[str]:
    return text.casefold().replace(",", " ").split()


def defines(game: Game[Any], method: str) -> bool:
    """Whether a game has its own version of an optional method."""
    owner = next(kind for kind in type(game).__mro__ if method in vars(kind))
    if isinstance(game, HeapGame) and owner is HeapGame:
        independent = game._independent and method in ("parts", "normalize")
        return independent or method in ("start", "options", "validate")
    return owner.__module__ != __name__


def has_rules_of(game: Game[Any], original: type[Game[Any]]) -> bool:
    """Whether a game is `original`, or a subclass that changes only its defaults and looks."""
    harmless = {
        *PRESENTATION,
        *PRESENTATION_OF_CHANCE,
        *parameters.fields(original),
        "_needs_decorator",
    }
    return isinstance(game, original) and all(
        getattr(type(game), name) is getattr(original, name)
        for name in dir(original)
        if name not in harmless and not name.startswith("__")
    )
