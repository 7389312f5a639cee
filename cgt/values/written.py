"""Games in the form that their text gives them, before they are simplified.

`{-1|1}` and `0` have one value but different options. That matters to an ordinal sum, and in
misère play. Each game here knows its value, and makes its options only when they are asked for.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cgt.errors import InputError, ValueTooLarge
from cgt.values import operations
from cgt.values.arithmetic import add, build, negate
from cgt.values.forms import ZERO, Form, Options
from cgt.values.operations import LEFT, RIGHT, OutcomeClass

MOST_MOVES = 50_000  # that misère play will try, outside canonical forms


@dataclass(frozen=True)
class Written(ABC):
    """A game with the options that its text gives it. `value` is its canonical form."""

    value: Form

    @abstractmethod
    def _make_options(self, side: int) -> Sequence["Written"]: ...

    @cached_property
    def _options(self) -> dict[int, Sequence["Written"]]:
        return {}

    def options(self, side: int) -> Sequence["Written"]:
        # They are kept, or each level of a nested base would make those below it again.
        if side not in self._options:
            self._options[side] = self._make_options(side)
        return self._options[side]

    def option_values(self, side: int) -> Options:
        return _values(self.options(side))


@dataclass(frozen=True)
class Canonical(Written):
    """A game in canonical form: a name such as `3/4` or `^*`, or a function's result."""

    def _make_options(self, side: int) -> Sequence[Written]:
        return [Canonical(option) for option in operations.options(self.value, side)]


@dataclass(frozen=True)
class Braces(Written):
    left: tuple[Written, ...] = field(hash=False)
    right: tuple[Written, ...] = field(hash=False)

    def _make_options(self, side: int) -> Sequence[Written]:
        return self.right if side == RIGHT else self.left


@dataclass(frozen=True)
class Negative(Written):
    game: Written

    def _make_options(self, side: int) -> Sequence[Written]:
        return [negative(option) for option in self.game.options(1 - side)]


@dataclass(frozen=True)
class Sum(Written):
    first: Written
    second: Written

    def _make_options(self, side: int) -> Sequence[Written]:
        in_first = [plus(option, self.second) for option in self.first.options(side)]
        in_second = [plus(self.first, option) for option in self.second.options(side)]
        return in_first + in_second


@dataclass(frozen=True)
class Multiple(Written):
    """The sum of two or more copies of a game."""

    game: Written
    count: int

    def _make_options(self, side: int) -> Sequence[Written]:
        others = multiple(self.game, self.count - 1)
        return [plus(others, option) for option in self.game.options(side)]


@dataclass(frozen=True)
class OrdinalSum(Written):
    base: Written
    branch: Written

    def _make_options(self, side: int) -> Sequence[Written]:
        in_branch = [ordinal_sum(self.base, option) for option in self.branch.options(side)]
        return [*self.base.options(side), *in_branch]


EMPTY = Canonical(ZERO)


def braces(left: Sequence[Written], right: Sequence[Written]) -> Written:
    return Braces(build(_values(left), _values(right)), tuple(left), tuple(right))


def negative(game: Written) -> Written:
    value = negate(game.value)
    return Canonical(value) if isinstance(game, Canonical) else Negative(value, game)


def plus(first: Written, second: Written) -> Written:
    if first == EMPTY:
        return second
    if second == EMPTY:
        return first
    return Sum(add(first.value, second.value), first, second)


def multiple(game: Written, count: int) -> Written:
    if count < 0:
        return negative(multiple(game, -count))
    if count < 2:
        return game if count else EMPTY
    return Multiple(operations.multiple(game.value, count), game, count)


def times(count: Written, game: Written) -> Written:
    """Return a multiple of a game. The integer may come second, unless both are integers."""
    for factor, other in ((count, game), (game, count)):
        if (integer := operations.as_integer(factor.value)) is not None:
            return multiple(other, integer)
    raise InputError("A multiple needs an integer. For any other factor, there is norton(G, U).")


def ordinal_sum(base: Written, branch: Written) -> Written:
    if isinstance(base, Canonical):
        value = operations.ordinal_sum(base.value, branch.value)
    else:
        left, right = base.option_values(LEFT), base.option_values(RIGHT)
        value = operations.ordinal_sum_of_options(left, right, branch.value)
    return OrdinalSum(value, base, branch)


def incentives(game: Written, side: int) -> list[Form]:
    """Return the greatest incentives of a game as it is written."""
    return operations.greatest_gains(game.value, game.option_values(side), side)


def misere_outcome_class(game: Written) -> OutcomeClass:
    """Return who wins a game as it is written, if the player who cannot move wins."""
    known: dict[tuple[Written, int], bool] = {}
    moves = 0

    def wins(position: Written, side: int) -> bool:
        nonlocal moves
        if isinstance(position, Canonical):
            return operations.wins_in_misere(position.value, side)
        if (position, side) not in known:
            options = position.options(side)
            moves += len(options)
            if moves > MOST_MOVES:
                raise ValueTooLarge(
                    f"Misère play of a game as it is written may try at most {MOST_MOVES:,} moves."
                )
            known[position, side] = not options or not all(wins(to, 1 - side) for to in options)
        return known[position, side]

    return operations.class_by_winners(wins(game, LEFT), wins(game, RIGHT))


def _values(games: Sequence[Written]) -> Options:
    return tuple(game.value for game in games)
