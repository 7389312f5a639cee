"""A move, with what is known of it."""

import dataclasses
from typing import Any, Generic

from cgt.protocol import Outcome, P
from cgt.values import Value


@dataclasses.dataclass(frozen=True)
class Move(Generic[P]):
    """A legal move. `outcome`, `win_probability` and `score` are its maker's; the rest, of `to`."""

    name: str
    to: P
    outcome: Outcome | None = None
    remoteness: int | None = None
    grundy: int | None = None
    player: str | None = None
    value: Value | None = None
    throw: Any = None
    win_probability: float | None = None
    score: int | None = None

    def __repr__(self) -> str:
        known = [f"{key}={value!r}" for key, value in vars(self).items() if value is not None]
        return f"Move({', '.join(known)})"
