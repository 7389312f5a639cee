"""The layout of a proof's stack, which both methods share.

A *node* is a position that is being asked about. `pending` holds the successors of each node on the
path from the root, and `frames` has a row for each:

    pending   | root | its successors ... | those of one option ... |
                ^ AT   ^ FIRST  ^ CURSOR   ^ END
"""

from typing import Any, Protocol

FRAME = 10  # words
(
    AT,
    FIRST,
    CURSOR,  # the option in hand
    END,  # UNWRITTEN until the rules have been asked
    GOAL,  # what is asked of the node
    LOW,  # the bounds on its value that are proven so far
    HIGH,
    BEFORE,  # how many nodes came before it
    SO_FAR,  # these two are the method's own
    STAGE,
) = range(FRAME)

STATE = 5  # words, that are kept between calls
DEPTH, NODES, REPLY, MARKED, FILLED = range(STATE)

PAUSED, DONE, STACK_FULL, TRAPPED = range(4)
NO_OPTION = -1


class Nodes(Protocol):
    """All that a search asks of the rules, the table and other threads. `at` indexes `pending`."""

    @property
    def pending(self) -> Any: ...

    @property
    def history(self) -> Any:
        """Two entries for each `change`, that say how well it has done."""

    @property
    def words(self) -> int:
        """Of a record. The flags are in the first."""

    @property
    def infinite(self) -> int:
        """A bound this large, or nearly, is no bound at all."""

    def expand(self, at: int, top: int) -> int:
        """Write a node's successor buffer from `top`, and give the rules' reply."""

    def merit(self, at: int, side: int, points: int) -> int:
        """See `Merits`."""

    def bounds(self, at: int) -> tuple[int, int]: ...

    def store(self, at: int, low: int, high: int, cost: int) -> None: ...

    def change(self, earlier: int, at: int) -> int:
        """A small number that is likely to be the same after the same moves elsewhere."""

    def mark(self, at: int, is_busy: bool) -> None: ...

    def is_busy(self, at: int) -> bool:
        """Whether some thread seems to be searching it. That is only a hint."""

    def is_stopped(self) -> bool: ...
