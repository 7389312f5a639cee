"""Expand a node of a proof, looking ahead for the end of the game or for independent parts.

`Lookahead` and `Splitter` run in Python with guarded rules, and compiled with bare ones.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random
from typing import Generic, NamedTuple, Protocol, TypeAlias

from cgt.model.flags import LAST, NUMBER, Successors
from cgt.model.job import Job
from cgt.model.theories import Scores
from cgt.model.walk import watched
from cgt.protocol import P
from cgt.solvers.proof.alphabeta import PRIORITY_BITS

MOST_REPLIES = 255  # that are counted
WIDE = 128  # options of the root, past which counting the replies to each costs too much
NARROW = 10  # options, up to which it pays to look at every reply to each
MOST_SORTED = 256  # options; a longer list would take a compiled sort too long
SAMPLED = 16  # positions, which decide how far to look ahead and how to order moves

SizedParts: TypeAlias = list[tuple[int, P]]
"""The parts of a position, each after its number of moves. The largest is last."""


class MoveRules(Protocol[P]):
    """The methods that `Rules` and the compiler's `BareRules` have in common."""

    def options(self, position: P) -> Iterable[P]: ...

    def parts(self, position: P) -> Iterable[P]: ...

    def passes_turn(self, position: P, option: P) -> bool: ...

    def points(self, position: P, option: P) -> int: ...

    def score(self, position: P) -> int: ...


class WatchedRules(Generic[P]):
    """A job's `Rules`, with a check of the limits where a position has very many options."""

    def __init__(self, job: Job[P]) -> None:
        self._rules, self._limits = job.rules, job.limits
        self.parts, self.passes_turn = job.rules.parts, job.rules.passes_turn
        self.points, self.score = job.rules.points, job.rules.score

    def options(self, position: P) -> Iterator[P]:
        return watched(self._rules.options(position), self._limits)


def sampled_options(job: Job[P]) -> list[list[P]]:
    """Return the first options of some positions of random play. They are the same every time."""
    games = job.rules.random_play(job.position, Random(0), NARROW + 1)
    return [options for _, options in islice(games, SAMPLED)]


def highest_score(job: Job[P]) -> int | None:
    """Return the score that nothing beats, if the job's theory has one. A win scores 1."""
    best = job.theory.cutoff_value
    return None if best is None else int(best)


def most_replies(job: Job[P]) -> int:
    """Return how far it pays to count a position's options, in this game."""
    return 1 if job.rules.has_more_options(job.position, WIDE) else MOST_REPLIES


def count_options(rules: MoveRules[P], position: P, most: int) -> int:
    """Count a position's options, up to `most`."""
    count = 0
    for _ in rules.options(position):
        count += 1
        if count == most:
            break
    return count


class OpenMove(NamedTuple, Generic[P]):
    """A move whose value the lookahead has not settled."""

    option: P
    passes_turn: bool
    points: int


class Lookahead(Generic[P]):
    """Expands a node for alpha-beta, and settles at once the moves that end the game.

    In a game with `result` and few moves, it also settles those that allow a win in one.
    """

    def __init__(self, job: Job[P], rules: MoveRules[P]) -> None:
        self.job, self.rules, self.highest = job, rules, highest_score(job)
        self.sees_threats = job.rules.has_results and max(map(len, sampled_options(job))) <= NARROW

    def expand(self, position: P) -> tuple[int | None, list[OpenMove[P]]]:
        """Return the floor, which is the best value among the settled moves, and the open moves.

        The floor of a finished position is its score. If no move is settled, it is None.
        """
        rules = self.rules
        floor: int | None = None
        moves: list[OpenMove[P]] = []
        for option in rules.options(position):
            passes_turn = rules.passes_turn(position, option)
            points = rules.points(position, option)
            if not count_options(rules, option, 1):
                score = rules.score(option)
            elif self.sees_threats and self._has_win_in_one(option):
                score = 1
            else:
                moves.append(OpenMove(option, passes_turn, points))
                continue
            gain = Scores.after_move(score, points, passes_turn)
            floor = gain if floor is None else max(floor, gain)
            if gain == self.highest:
                moves.clear()
                break
        if floor is None and not moves:
            floor = rules.score(position)
        return floor, moves

    def successors(self, position: P) -> Successors:
        """Return, in Python, the successor buffer that alphabeta.py draws."""
        floor, moves = self.expand(position)
        found: list[tuple[P | int, int]] = [(floor or 0, NUMBER)]
        for move in moves:
            found.append((self.job.key(move.option), int(move.passes_turn)))
            found.append((move.points << PRIORITY_BITS, NUMBER))
        return found, int(floor is not None)

    def _has_win_in_one(self, position: P) -> bool:
        rules = self.rules
        for option in rules.options(position):
            winning = -1 if rules.passes_turn(position, option) else 1
            if not count_options(rules, option, 1) and rules.score(option) == winning:
                return True
        return False


class Splitter(Generic[P]):
    """Expands a node for the search by nimbers, splitting each option into its parts."""

    def __init__(self, job: Job[P], rules: MoveRules[P]) -> None:
        self.job, self.rules, self.most = job, rules, most_replies(job)

    def by_size(self, position: P) -> SizedParts[P]:
        """Return those of a position's parts that have moves."""
        rules = self.rules
        sized = [(count_options(rules, part, self.most), part) for part in rules.parts(position)]
        sized = [pair for pair in sized if pair[0]]
        if len(sized) > 1:
            sized.sort(key=lambda pair: pair[0])
        return sized

    def expand(self, position: P) -> tuple[bool, list[SizedParts[P]]]:
        """Return whether some option has no parts, and the parts of each other option.

        The options whose largest part is smallest come first, as they are the quickest to search.
        """
        has_bare, options = False, []
        for option in self.rules.options(position):
            if parts := self.by_size(option):
                options.append(parts)
            else:
                has_bare = True
        if len(options) <= MOST_SORTED:
            options.sort(key=lambda parts: parts[-1][0])
        return has_bare, options

    def successors(self, position: P) -> Successors:
        """Return, in Python, the successor buffer that nimbers.py draws."""
        has_bare, options = self.expand(position)
        found: list[tuple[P, int]] = []
        for *smaller, (_, largest) in options:
            found += [(self.job.key(part), 0) for _, part in smaller]
            found.append((self.job.key(largest), LAST))
        return found, int(has_bare)
