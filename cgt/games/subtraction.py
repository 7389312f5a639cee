"""Subtraction games."""

import dataclasses
from functools import cached_property

from cgt.games._pieces import require_count
from cgt.games.octal import LEAVE_NONE, LEAVE_ONE, TakeAndBreak


@dataclasses.dataclass(frozen=True)
class Subtraction(TakeAndBreak):
    """Take one of the allowed numbers of counters from a heap; the last move wins.

    A position lists its heaps: 5,3. The move "7 to 5" takes 2 counters from a heap of 7.
    """

    takes: tuple[int, ...] = (1, 2, 3)
    heap: int = 21
    _rules_version = 1

    def __post_init__(self) -> None:
        require_count("heap", self.heap, least=0)
        takes = tuple(self.takes)
        for take in takes:
            require_count("each of takes", take)
        object.__setattr__(self, "takes", tuple(sorted(set(takes))))

    @cached_property
    def digits(self) -> dict[int, int]:
        return dict.fromkeys(self.takes, LEAVE_NONE | LEAVE_ONE)
