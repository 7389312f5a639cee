"""A game as the framework uses it: with misère applied, and the plugin's mistakes named."""

import reprlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any, Generic

from cgt.errors import CycleError, Error, InputError, RulesError
from cgt.protocol import Board, Game, HeapGame, Outcome, P, defines
from cgt.protocol.notation import is_flat
from cgt.runtime.faults import IMMUTABLE, fault
from cgt.spaces import Space

CONFIRMED = 100_000  # with more options than this, parse_move is taken at its word
SHOWN_OF_CYCLE = 8  # positions
SHOWN = 200  # characters of a position in a message


def shorten(text: str) -> str:
    return text if len(text) <= SHOWN else text[:SHOWN] + "..."


def _least(position: object) -> int:
    entries: Any = position if isinstance(position, tuple) else (position,)
    return min(entries, default=0) if is_flat(entries) else 0


class Rules(Generic[P]):
    """Guarded access to a game. Hot loops call the game itself, and `blame` what it raises.

    `given` is what a kind of game needs to know beside the position: the throw, or the player.
    """

    required: tuple[str, ...] = ("options",)

    def __init__(self, game: Game[P]) -> None:
        if not isinstance(game, Game):
            hint = f", such as {game.__name__}()" if isinstance(game, type) else ""
            raise InputError(f"Expected an instance of cgt.Game{hint}, not {game!r}.")
        self.game = game
        self.name = type(game).__name__
        for method in ("start", *self.required, *["splits"] * isinstance(game, HeapGame)):
            if not defines(game, method):
                raise RulesError(f"{self.name} has no {method}() method. It needs one.")
        if game.misere not in (False, True):
            raise InputError(f"misere must be True or False, not {game.misere!r}.")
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

    def cycle(self, path: list[P], repeated: P, problem: str) -> CycleError:
        names = [self.show(position) for position in (*path[path.index(repeated) :], repeated)]
        if len(names) > SHOWN_OF_CYCLE:
            names[SHOWN_OF_CYCLE - 2 : -1] = ["..."]
        return CycleError(f"{self.name} has a cycle, {' -> '.join(names)}, {problem}.")

    def call(self, method: str, position: P, *more: Any) -> Any:
        try:
            return getattr(self.game, method)(position, *more)
        except Exception as error:
            raise self.blame(error, position) from error

    def start(self) -> P:
        try:
            start = self.game.start()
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
            if (least := _least(position)) < 0 and not self._allows_negatives:
                raise ValueError(f"{least} is negative, and the game has no validate() to allow it")
        except ValueError as error:
            raise InputError(f"Cannot read the position {shown!r}: {error}.") from error
        except Exception as error:
            raise fault(error, f"in {self.name} reading {shown!r}") from error
        return self.admit(position)

    @cached_property
    def _allows_negatives(self) -> bool:
        """Unless the game has its own say, whether some random play meets a negative number."""
        if defines(self.game, "validate") or defines(self.game, "parse"):
            return True
        random, start = Random(0), self.start()
        options = [start]
        for _ in range(5000):
            if any(_least(option) < 0 for option in options):
                return True
            options = self.some_options(random.choice(options), 100) or [start]
        return False

    def read_move(self, position: P, text: str, *given: Any) -> P:
        """The option that a player's words stand for."""
        try:
            option = self._parse_move(position, text.strip(), *given)
            legal = list(islice(self.options(position, *given), CONFIRMED))
            if len(legal) < CONFIRMED and option not in legal:
                raise ValueError("it is not one of the legal moves")
            return option
        except ValueError as error:
            raise InputError(f"Cannot play {shorten(text.strip())!r}: {error}.") from error
        except Exception as error:
            raise self.blame(error, position) from error

    def format(self, position: P) -> str:
        return str(self._answer("format", position))

    def name_move(self, position: P, option: P, *given: Any) -> str:
        return str(self._answer("name_move", position, option, *given))

    def normalize(self, position: P) -> P:
        twin: P = self._answer("normalize", position)
        self._require_hashable(twin, "normalize() returns")
        return twin

    def board(self, position: P) -> Board | None:
        board = self.call("board", position)
        if not isinstance(board, Board | None):
            raise RulesError(f"{self.name}.board() must return a cgt.Board or None.")
        return board

    def options(self, position: P, *given: Any) -> Iterator[P]:
        """The options as the game yields them, repeats included."""
        try:
            before = None if isinstance(position, int) else repr(position)
            options = self._options(position, *given)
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

    def _options(self, position: P, *given: Any) -> Iterable[P]:
        return self.game.options(position, *given)

    def _parse_move(self, position: P, text: str, *given: Any) -> P:
        return self.game.parse_move(position, text, *given)

    def cases(self, position: P) -> list[tuple[Any, ...]]:
        """Each value that `given` can have here."""
        return [()]

    def show_throw(self, throw: Any) -> str:
        return str(self._answer("show_throw", throw))

    def some_options(self, position: P, most: int, *given: Any) -> list[P]:
        """The distinct ones among the first options."""
        return list(dict.fromkeys(islice(self.options(position, *given), most)))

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

    def require_descent(
        self, space: Space[P], position: P, rank: int, options: Iterable[P]
    ) -> None:
        """Refuse, by name, a move that leaves the space or does not lower the rank."""
        for option in options:
            if option not in space:
                problem = "leaves the space"
            elif not 0 <= space.rank(option) < rank:
                problem = f"does not lower the rank ({rank} to {space.rank(option)})"
            else:
                continue
            raise RulesError(
                f"In {self.name}, the move from {self.show(position)} to {self.show(option)} "
                f"{problem}. Mend space(), or remove it."
            )

    def _answer(self, method: str, position: P, *more: Any) -> Any:
        if (answer := self.call(method, position, *more)) is None:
            raise RulesError(f"{self.name}.{method}() returns nothing at {self.show(position)}.")
        return answer

    def _require_hashable(self, position: object, source: str) -> None:
        if position is None:
            raise RulesError(f"{self.name}.{source} None, which is no position.")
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
