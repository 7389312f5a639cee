"""Octal games: take counters from a heap, and perhaps break the rest in two or three."""

import dataclasses
import functools
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Self

from cgt.games._pieces import Rows, store_count
from cgt.protocol import HeapGame, start_parameter
from cgt.protocol.notation import plain

LEAVE_NONE, LEAVE_ONE, LEAVE_TWO, LEAVE_THREE = 1, 2, 4, 8  # the bits of a digit

NAMED = {
    "kayles": "0.77",
    "dawsons-chess": "0.137",
    "dawsons-kayles": "0.07",
    "treblecross": "0.007",
    "officers": "0.6",
}
MOVE = re.compile(r"(\d+)(?:\s*to\s*|\s+)(\d+(?:[+,\s]+\d+){0,2})(?:\s*\(?heap\s*(\d+)\)?)?")
CODE = re.compile(r"([048C]|(?=\.[0-9A-F[]))(?:\.([0-9A-F]*)(?:\[([0-9A-F]+)])?)?")


class TakeAndBreak(HeapGame):
    """A game whose `digits` say how many heaps may be left after each take."""

    @cached_property
    def digits(self) -> dict[int, int]:
        """The digit of each number that may be taken, in rising order."""
        raise NotImplementedError

    def splits(self, heap: int) -> Iterator[tuple[int, ...]]:
        for take, digit in _takes_from(self, heap):
            rest = heap - take
            if digit & LEAVE_NONE and rest == 0:
                yield 0, 0
            if digit & LEAVE_ONE and rest > 0:
                yield rest, 0
            if digit & LEAVE_TWO:
                for small in range(1, rest // 2 + 1):
                    yield rest - small, small
            if digit & LEAVE_THREE:
                for small in range(1, rest // 3 + 1):
                    for middle in range(small, (rest - small) // 2 + 1):
                        yield rest - small - middle, middle, small

    def fitted_to(self, position: Rows) -> Self:
        if len(position) > 1:
            return self
        return dataclasses.replace(self, heap=sum(position))  # type: ignore[call-arg]

    def name_move(self, position: Rows, option: Rows) -> str:
        index = next(i for i, heap in enumerate(position) if option[i : i + 1] != (heap,))
        heap, left = position[index], option[index : index + 1 + len(option) - len(position)]
        name = f"{heap} to {'+'.join(map(str, left)) or 0}"
        return name if position.count(heap) == 1 else f"{name} (heap {index + 1})"

    def parse_move(self, position: Rows, text: str) -> Rows:
        if (type(self).splits, type(self).options) != (TakeAndBreak.splits, HeapGame.options):
            return super().parse_move(position, text)  # the digits no longer tell what is legal
        if not (move := MOVE.fullmatch(plain(text).strip().lower())):
            raise ValueError(
                'a move is a heap and what is left of it, as in "7 to 5" or "7 to 4+1"'
            )
        heap, split = int(move[1]), map(int, re.findall(r"\d+", move[2]))
        if heap not in position:
            raise ValueError(f"there is no heap of {heap}")
        index = int(move[3]) - 1 if move[3] else position.index(heap)
        if not (0 <= index < len(position) and position[index] == heap):
            raise ValueError(f"heap {index + 1} is not a heap of {heap}")
        left = sorted(filter(None, split), reverse=True)
        take = heap - sum(left)
        if take < 0:
            raise ValueError("a heap cannot grow")
        if not _digit(self, take) & (1 << len(left)):
            leaving = ("nothing", "one heap", "two heaps", "three heaps")[len(left)]
            raise ValueError(f"you cannot take {take} and leave {leaving}")
        return (*position[:index], *left, *position[index + 1 :])


# These are functions, as methods could clash with the members of a user's subclass.


@functools.lru_cache(64)
def _repeating(code: str) -> tuple[int, tuple[int, ...]]:
    """Return the place at which a code's digits start to repeat, and the repeating digits."""
    written, _, repeated = code.replace(".", "").removesuffix("]").partition("[")
    return len(written), tuple(int(digit, 16) for digit in repeated)


def _cycle_of(game: object) -> tuple[int, tuple[int, ...]]:
    """Return `_repeating` of a game's code. A game without a code has no repeating digits."""
    return _repeating(game.code) if isinstance(game, Octal) else (0, ())


def repeats(game: object) -> bool:
    """Whether a game's digits go on for ever, so that a move may take any number of counters."""
    return bool(_cycle_of(game)[1])


def _digit(game: TakeAndBreak, take: int) -> int:
    """Return the digit for taking so many counters, which is 0 if that is never legal."""
    first, repeated = _cycle_of(game)
    if repeated and take >= first:
        return repeated[(take - first) % len(repeated)]
    return game.digits.get(take, 0)


def _takes_from(game: TakeAndBreak, heap: int) -> Iterator[tuple[int, int]]:
    """Yield each number of counters that might be taken from a heap, with its digit."""
    yield from game.digits.items()
    first, repeated = _cycle_of(game)
    if repeated:
        for take in range(first, heap + 1):
            yield take, repeated[(take - first) % len(repeated)]


@dataclasses.dataclass(frozen=True)
class Octal(TakeAndBreak):
    """Take counters from a heap and perhaps break it in two, as an octal code allows.

    Digit k after the point is for taking k counters. It adds up 1 if that may leave nothing,
    2 if one heap, 4 if two and 8 if three, with A to F for 10 to 15. A 4, 8 or C before the point
    allows a break that takes nothing. Digits in brackets repeat for ever: 0.[3] is Nim.
    A position lists its heaps: 5,3. The move "7 to 4+1" leaves heaps of 4 and 1 from one of 7.
    """

    code: str = "0.77"
    heap: int = start_parameter(10)
    _rules_version = 1

    def __post_init__(self) -> None:
        store_count(self, "heap", least=0)
        typed = plain(str(self.code)).strip().replace("·", ".")
        if not (parts := CODE.fullmatch(NAMED.get(typed.lower(), typed.upper()))):
            raise ValueError(
                "code must be 0., 4., 8. or C. and then digits from 0 to F, the last ones in "
                f"brackets if they repeat; or one of {', '.join(NAMED)}; not {self.code!r}"
            )
        whole, digits, repeated = parts.groups("")
        digits = f"{digits}[{repeated}]" if repeated.strip("0") else digits.rstrip("0")
        object.__setattr__(self, "code", f"{whole or 0}.{digits}")

    @cached_property
    def digits(self) -> dict[int, int]:
        written = self.code.replace(".", "").partition("[")[0]
        return {take: int(digit, 16) for take, digit in enumerate(written) if digit != "0"}


class Kayles(Octal):
    """Knock down one pin, or two that stand together; the last pin wins.

    A position lists its rows: 5,3. The move "7 to 4+1" leaves rows of 4 and 1 from one of 7.
    """

    code = NAMED["kayles"]


class DawsonsChess(Octal):
    """Take one counter from a row, together with its neighbours; the last counter wins.

    A position lists its rows: 5,3. The move "8 to 4+1" leaves rows of 4 and 1 from one of 8.
    """

    code = NAMED["dawsons-chess"]


class DawsonsKayles(Octal):
    """Knock down two pins that stand together; the last move wins.

    A position lists its rows: 5,3. The move "7 to 4+1" leaves rows of 4 and 1 from one of 7.
    """

    code = NAMED["dawsons-kayles"]


class Treblecross(Octal):
    """Take three counters that stand together in a row; the last move wins.

    This is the octal form of the game of three crosses: a strip of n squares is a row of n + 2.
    A position lists its rows: 5,3. The move "8 to 4+1" leaves rows of 4 and 1 from one of 8.
    """

    code = NAMED["treblecross"]


class Officers(Octal):
    """Take one counter from a heap, and leave the rest as one heap or two; the last move wins.

    A position lists its heaps: 5,3. The move "6 to 4+1" leaves heaps of 4 and 1 from one of 6.
    """

    code = NAMED["officers"]
