"""Nim."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Self

from cgt.games._pieces import Rows, sizes
from cgt.protocol import Board, Game, replace, start_parameter
from cgt.protocol.board import MOST_DRAWN
from cgt.protocol.notation import parse_pair
from cgt.spaces import Box


@dataclasses.dataclass(frozen=True)
class Nim(Game[Rows]):
    """Take any number of counters from one heap; the last counter wins.

    The move "2 from 3" takes 2 counters from heap 3, and may be typed as 2 3.
    A position lists its heaps: 3,5,7.
    """

    heaps: tuple[int, ...] = start_parameter((3, 5, 7))
    _rules_version = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "heaps", sizes(self.heaps))

    def start(self) -> Rows:
        return self.heaps

    def options(self, position: Rows) -> Iterator[Rows]:
        for heap in range(len(position)):
            for left in range(position[heap]):
                yield replace(position, heap, left)

    def space(self, root: Rows) -> Box:
        return Box(root)

    def validate(self, position: Rows) -> Rows:
        return sizes(position)

    def fitted_to(self, position: Rows) -> Self:
        return dataclasses.replace(self, heaps=position)

    def name_move(self, position: Rows, option: Rows) -> str:
        heap = next(heap for heap, size in enumerate(option) if size != position[heap])
        return f"{position[heap] - option[heap]} from {heap + 1}"

    def parse_move(self, position: Rows, text: str) -> Rows:
        # Words in another order, as in "heap 3 take 2", are left in, and so refused.
        words = text.lower().strip().removeprefix("take")
        numbers = re.sub(r"(?<=\d)[\s,]*(from\s*heap|from|heap)", " ", words)
        taken, heap = parse_pair(numbers, '"2 from 3" for 2 counters from heap 3')
        if not 1 <= heap <= len(position):
            raise ValueError(f"there is no heap {heap}")
        if not 1 <= taken <= position[heap - 1]:
            raise ValueError(f"you cannot take {taken} from a heap of {position[heap - 1]}")
        return replace(position, heap - 1, position[heap - 1] - taken)

    def board(self, position: Rows) -> Board | None:
        if max((len(position), *position)) > MOST_DRAWN:
            return None
        labels = [f"heap {heap}" for heap in range(1, len(position) + 1)]
        return Board(["o" * size for size in position], row_labels=labels)
