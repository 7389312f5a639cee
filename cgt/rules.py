"""A game as the framework uses it: with misère applied, and the plugin's mistakes named."""

import reprlib
from collections.abc import Iterator
from itertools import islice
from typing import Any, Generic

from cgt.errors import Error, InputError, RulesError
from cgt.faults import IMMUTABLE, fault
from cgt.game import Game, Outcome, P, defines
from cgt.spaces import Space

SHOWN = 200  # characters of a position in a message


def shorten(text: str) -> str:
    return text if len(text) <= SHOWN else text[:SHOWN] + "..."


class Rules(Generic[P]):
    """Guarded access to a game. Hot loops call the game itself, and `blame` what it raises."""

    def __init__(self, game: Game[P]) -> None:
        if not isinstance(game, Game):
            hint = f", such as {game.__name__}()" if isinstance(game, type) else ""
            raise InputError(f"Expected an instance of cgt.Game{hint}, not {game!r}.")
        self.game = game
        self.name = type(game).__name__
        for method in ("start", "options"):
            if not defines(game, method):
                raise RulesError(f"{self.name} has no {method}() method. Every game needs one.")
        self.has_turns = defines(game, "turn")

    def show(self, position: P) -> str:
        """A position for a message, even if the game cannot format it."""
        try:
            return shorten(str(self.game.format(position)))
        except Exception:
            return reprlib.repr(position)

    def blame(self, error: Exception, position: P) -> Error:
        return fault(error, f"in {self.name} at position {self.show(position)}")

    def diagnose(self, error: Exception, position: P) -> Error:
        """Like `blame`, for a hot loop: the guards that it skipped may have better words."""
        if not isinstance(error, Error | MemoryError):
            try:
                self.some_options(position, 1000)
            except RulesError as named:
                return named
        return self.blame(error, position)

    def call(self, method: str, position: P, *more: Any) -> Any:
        try:
            return getattr(self.game, method)(position, *more)
        except Exception as error:
            raise self.blame(error, position) from error

    def start(self) -> P:
        try:
            start = self.game.start()
            if start is None:
                raise RulesError(f"{self.name}.start() returns nothing. Return a position.")
            self._require_hashable(start, "start() returns")
        except Exception as error:
            raise fault(error, f"in {self.name}.start()") from error
        return self.admit(start)

    def admit(self, position: P) -> P:
        """The stored form of a position that comes from outside."""
        try:
            stored = self.game.validate(position)
        except ValueError as error:
            shown = shorten(repr(position))
            raise InputError(f"{shown} is not a position of {self.name}: {error}.") from error
        except Exception as error:
            raise self.blame(error, position) from error
        if stored is None:
            raise RulesError(f"{self.name}.validate() returns nothing. Return the position.")
        try:
            hash(stored)
        except TypeError:
            raise InputError(f"{shorten(repr(stored))} is not a position. {IMMUTABLE}") from None
        return stored

    def read(self, text: str) -> P:
        """The position that a user's text stands for."""
        shown = shorten(text.strip())
        try:
            position = self.game.validate(self.game.parse(text.strip()))
        except ValueError as error:
            raise InputError(f"Cannot read the position {shown!r}: {error}.") from error
        except Exception as error:
            raise fault(error, f"in {self.name} reading {shown!r}") from error
        return self.admit(position)

    def read_move(self, position: P, text: str) -> P:
        """The option that a player's words stand for."""
        try:
            return self.game.parse_move(position, text.strip())
        except ValueError as error:
            raise InputError(f"Cannot play {shorten(text.strip())!r}: {error}.") from error
        except Exception as error:
            raise self.blame(error, position) from error

    def format(self, position: P) -> str:
        return str(self.call("format", position))

    def name_move(self, position: P, option: P) -> str:
        return str(self.call("name_move", position, option))

    def options(self, position: P) -> Iterator[P]:
        """The options as the game yields them, repeats included."""
        try:
            before = None if isinstance(position, int) else repr(position)
            options = self.game.options(position)
            if options is None:
                raise RulesError(f"{self.name}.options() returns nothing. Yield the options.")
            for count, option in enumerate(options):
                self._require_hashable(option, "options() yields")
                if count == 0:  # a game that makes and unmakes its moves shows it here
                    self._require_unchanged(position, before)
                yield option
            self._require_unchanged(position, before)
        except Exception as error:
            raise self.blame(error, position) from error

    def some_options(self, position: P, most: int) -> list[P]:
        """The distinct ones among the first options."""
        return list(dict.fromkeys(islice(self.options(position), most)))

    def is_over(self, position: P) -> bool:
        return not self.some_options(position, 1)

    def result(self, position: P) -> Outcome:
        """The outcome of a finished position, misère included."""
        result = self.call("result", position)
        if isinstance(result, bool) or result not in (-1, 0, 1):
            raise RulesError(
                f"{self.name}.result() returns {result!r} at position {self.show(position)}. "
                "Return cgt.Outcome.WIN, DRAW or LOSS."
            )
        return Outcome(-result if self.game.misere else result)

    def turn(self, position: P) -> int:
        turn = self.call("turn", position)
        if turn not in (0, 1):
            raise RulesError(
                f"{self.name}.turn() returns {turn!r} at position {self.show(position)}. "
                "Return 0 or 1."
            )
        return int(turn)

    def passes_turn(self, position: P, option: P) -> bool:
        """Whether the other player moves next."""
        return not self.has_turns or self.turn(position) != self.turn(option)

    def space(self, root: P) -> Space[P] | None:
        space: Space[P] | None = self.call("space", root)
        if space is None:
            return None
        needs = ("rank", "unrank", "__contains__")
        if not (isinstance(getattr(space, "size", None), int) and set(needs) <= set(dir(space))):
            raise RulesError(
                f"{self.name}.space() must return an object with an int size, "
                "and the methods rank, unrank and __contains__."
            )
        try:
            if root not in space:
                raise RulesError(f"{self.name}.space() does not hold its root, {self.show(root)}.")
        except Exception as error:
            raise self.blame(error, root) from error
        return space

    def _require_hashable(self, position: object, source: str) -> None:
        try:
            hash(position)
        except TypeError as error:
            raise RulesError(
                f"{self.name}.{source} {reprlib.repr(position)}: {error}. {IMMUTABLE}"
            ) from None

    def _require_unchanged(self, position: P, before: str | None) -> None:
        if before is not None and repr(position) != before:
            raise RulesError(
                f"{self.name}.options() changes its position, {shorten(before)}. {IMMUTABLE}"
            )
