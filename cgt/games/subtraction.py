"""Subtraction games."""

import dataclasses
from functools import cached_property

from cgt.games._pieces import require_count, store_count
from cgt.games.octal import LEAVE_NONE, LEAVE_ONE, TakeAndBreak
from cgt.protocol import start_parameter


@dataclasses.dataclass(frozen=True)
class Subtraction(TakeAndBreak):
    """Take one of the allowed numbers of counters from a heap; the last move wins.

    A position lists its heaps: 5,3. The move "7 to 5" takes 2 counters from a heap of 7.
    """

    takes: tuple[int, ...] = (1, 2, 3)
    heap: int = start_parameter(21)
    _rules_version = 1

    def __post_init__(self) -> None:
        store_count(self, "heap", least=0)
        takes = {require_count("each of takes", take) for take in self.takes}
        object.__setattr__(self, "takes", tuple(sorted(takes)))

    @cached_property
    def digits(self) -> dict[int, int]:
        return dict.fromkeys(self.takes, LEAVE_NONE | LEAVE_ONE)
