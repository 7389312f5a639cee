"""What a proof wants to know of a position's options. This runs in Python, and compiled too.

The rules that it is given are guarded in Python, and bare when compiled.
"""

from itertools import islice
from random import Random
from typing import Any, NamedTuple

from cgt.model.job import Job
from cgt.model.theories import Scores

MOST_REPLIES = 255  # that are counted
WIDE = 128  # options of the root, past which counting the replies to each costs too much
NARROW = 10  # options, up to which it pays to look at every reply to each
MOST_SORTED = 256  # options; a longer list would take a compiled sort too long
SAMPLED = 16  # positions, by which it is chosen how to look at a game


def families(job: Job[Any]) -> list[list[Any]]:
    """The first options of some positions of random play."""
    games = job.rules.random_play(job.position, Random(0), NARROW + 1)
    return [options for _, options in islice(games, SAMPLED)]


def highest_score(job: Job[Any]) -> int | None:
    """Return the score that nothing beats, if the job's theory has one. A win scores 1."""
    best = job.theory.best_possible
    return None if best is None else int(best)


def most_replies(job: Job[Any]) -> int:
    return 1 if job.rules.has_more_options(job.position, WIDE) else MOST_REPLIES


def replies(rules: Any, position: Any, most: int) -> int:
    count = 0
    for _ in rules.options(position):
        count += 1
        if count == most:
            break
    return count


class Prospect(NamedTuple):
    option: Any
    passes_turn: bool
    points: int


class Outlook:
    """For `Windows`. It looks one move ahead for the end; in a narrow game of patterns, two."""

    def __init__(self, job: Job[Any], rules: Any) -> None:
        self.rules, self.highest = rules, highest_score(job)
        self.sees_threats = job.rules.has_results and max(map(len, families(job))) <= NARROW

    def at(self, position: Any) -> tuple[int | None, list[Prospect]]:
        """The floor, if the end is in sight here or after some move; and the other options."""
        rules = self.rules
        floor: int | None = None
        prospects: list[Prospect] = []
        for option in rules.options(position):
            passes_turn = rules.passes_turn(position, option)
            points = rules.points(position, option)
            if not replies(rules, option, 1):
                score = rules.score(option)
            elif self.sees_threats and self._is_won_at_once(option):
                score = 1
            else:
                prospects.append(Prospect(option, passes_turn, points))
                continue
            gain = Scores.after_move(score, points, passes_turn)
            floor = gain if floor is None else max(floor, gain)
            if gain == self.highest:
                prospects.clear()
                break
        if floor is None and not prospects:
            floor = rules.score(position)
        return floor, prospects

    def _is_won_at_once(self, position: Any) -> bool:
        rules = self.rules
        for option in rules.options(position):
            winning = -1 if rules.passes_turn(position, option) else 1
            if not replies(rules, option, 1) and rules.score(option) == winning:
                return True
        return False


class Splitter:
    """For `Nimbers`. The size of a part is how many moves it has."""

    def __init__(self, job: Job[Any], rules: Any) -> None:
        self.rules, self.most = rules, most_replies(job)

    def by_size(self, position: Any) -> list[tuple[int, Any]]:
        """The parts that have moves, each after its size. The largest is last."""
        rules = self.rules
        sized = [(replies(rules, part, self.most), part) for part in rules.parts(position)]
        sized = [pair for pair in sized if pair[0]]
        if len(sized) > 1:
            sized.sort(key=lambda pair: pair[0])
        return sized

    def at(self, position: Any) -> tuple[bool, list[list[tuple[int, Any]]]]:
        """Whether some option has no parts; and those of the others, the easiest option first."""
        has_bare, options = False, []
        for option in self.rules.options(position):
            if parts := self.by_size(option):
                options.append(parts)
            else:
                has_bare = True
        if len(options) <= MOST_SORTED:
            options.sort(key=lambda parts: parts[-1][0])
        return has_bare, options
