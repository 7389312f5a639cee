"""How promising a move looks. That only orders a search, so nothing here can change an answer."""

import math
from contextlib import suppress
from numbers import Real
from typing import Any

from cgt.model.job import Job
from cgt.solvers.proof.outlook import families, most_replies, replies
from cgt.solvers.proof.windows import MIDDLE

SPREAD = 1 << 20  # of merits, over which the sampled estimates are spread
POINT = 512  # replies that a point outweighs


class Merits:
    """`of` runs in Python, and compiled too. It gives from 1 to twice MIDDLE."""

    def of(self, option: Any, side: int, points: int) -> int:
        """`side` is -1 if the turn passes, and otherwise 1."""
        raise NotImplementedError


class ByHint(Merits):
    def __init__(self, job: Job[Any], largest: float) -> None:
        self.game: Any = job.game
        self.sign, self.scale = -1 if job.game.misere else 1, SPREAD / (largest or 1)

    def of(self, option: Any, side: int, points: int) -> int:
        guess = (points + side * self.sign * float(self.game.estimate(option))) * self.scale
        return MIDDLE + int(max(1.0 - MIDDLE, min(guess, 1.0 * MIDDLE)))


class ByReplies(Merits):
    """Take points, and leave the opponent few moves."""

    def __init__(self, rules: Any, most: int) -> None:
        self.rules, self.most = rules, most

    def of(self, option: Any, side: int, points: int) -> int:
        merit = POINT * points + side * replies(self.rules, option, self.most)
        return MIDDLE + max(1 - MIDDLE, min(merit, MIDDLE))


def hinted(job: Job[Any]) -> Merits | None:
    """None if the game has no `estimate`, or one that does not fit and so is its own affair."""
    game: Any = job.game
    if not callable(getattr(type(game), "estimate", None)):
        return None
    sample = [option for options in families(job) for option in options]
    with suppress(Exception):
        estimates = [game.estimate(option) for option in sample]
        if all(isinstance(each, Real) for each in estimates):
            sizes = [abs(each) for each in estimates if math.isfinite(each)]
            return ByHint(job, float(max(sizes, default=0)))
    return None


def unhinted(job: Job[Any], rules: Any) -> Merits | None:
    """None where all moves seem to leave as many replies, and to score alike."""
    most = most_replies(job)
    for options in families(job):
        if len({replies(job.rules, option, most) for option in options} - {0}) > 1:
            return ByReplies(rules, most)
    return ByReplies(rules, 1) if job.theory.moves_matter else None
