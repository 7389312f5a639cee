"""Point out a user's position whose length play never seems to give, as it may be a slip."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from cgt.errors import Error
from cgt.model.probe import Playouts
from cgt.model.rules import Rules
from cgt.protocol import P, defines
from cgt.runtime.notes import note

MOST_SHAPES = 5
PLAYED = 3000  # moves that are seen in random games


def remark_on_each_shape(rules: Rules[P], positions: Iterable[P]) -> None:
    """Call `remark_on` for one position of each length, for the first few lengths."""
    by_length = {_length(position): position for position in positions}
    for position in islice(by_length.values(), MOST_SHAPES):
        remark_on(rules, position)


def remark_on(rules: Rules[P], position: P) -> None:
    """Give a note if a position's length differs from one that random play always keeps."""
    if defines(rules.game, "validate"):
        return
    with suppress(Error):  # the game may have no use for its start
        start = rules.start()
        length, usual = _length(position), _length(start)
        if length != usual and _keeps_its_length(rules, start):
            entries = f": it has {length} entries, not {usual}" if length and usual else ""
            note(
                f"Play of {rules.name} never seems to give the shape of {rules.show(position)}"
                f"{entries}. The start is {rules.show(start)}."
            )


def _keeps_its_length(rules: Rules[P], start: P) -> bool:
    for options in Playouts(rules, start, PLAYED).options.values():
        if any(_length(option) != _length(start) for option in options):
            return False
    return not rules.is_over(start)


def _length(position: object) -> int | None:
    return len(position) if isinstance(position, tuple | str) else None
