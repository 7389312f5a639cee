"""Test whether twins play alike: to refute `cgt.symmetric`, or to prove what is not declared.

Twins *play alike* if they end alike and have the same options, up to twins. If that is so all
through play, it is a bisimulation: they then have the same remoteness, score and cycles.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Generic, TypeAlias

from cgt.errors import RulesError
from cgt.model.cases import Case
from cgt.model.rules import Rules
from cgt.protocol import P
from cgt.protocol.game import symmetries_of
from cgt.runtime.limits import Limits

MOST_MOVES = 50_000  # that are tested, in all the jobs of one solution
WIDEST = 2000  # options of a position that is compared by itself
CHANCE_STEPS = 1 << 30  # to which a probability is rounded, as the order of a sum may change it
HOW_TO_DECLARE = (
    "If twins are one position seen two ways, such as mirror images, say so by adding this line "
    "above `def normalize`:\n    @cgt.symmetric"
)


Move: TypeAlias = tuple[P, bool, int]  # an option, whether the turn passes, and the points
Play: TypeAlias = Counter[object] | int


def moves_at(rules: Rules[P], position: P, most: int | None = None) -> dict[Case, list[Move[P]]]:
    """List a position's moves in each of its cases: all, or the first `most`."""
    return {
        case: [
            (option, rules.passes_turn(position, option), rules.points(position, option))
            for option in islice(rules.options(position, case), most)
        ]
        for case in rules.cases_at(position)
    }


def play_of(
    rules: Rules[P], position: P, moves: dict[Case, list[Move[P]]], key: Callable[[P], P]
) -> Play:
    """Describe a position's moves or its ending, as `play_at` does, from a list of them."""
    cases: Counter[object] = Counter()
    for case, listed in moves.items():
        if listed:
            keyed = frozenset([(key(option), passes, points) for option, passes, points in listed])
            cases[case.player, round(case.probability * CHANCE_STEPS), keyed] += 1
    return cases or rules.score(position)


def play_at(rules: Rules[P], position: P, key: Callable[[P], P] = lambda each: each) -> Play:
    """Describe the moves of a position, or its ending. Twins that play alike give equal results."""
    return play_of(rules, position, moves_at(rules, position), key)


def differs_from_twin(rules: Rules[P], position: P) -> bool:
    """Return whether a position and its twin have different moves, or end differently.

    Positions with very many options are not compared.
    """
    twin = rules.normalize(position)
    if twin == position or any(rules.has_more_options(each, WIDEST) for each in (position, twin)):
        return False
    return play_at(rules, position, rules.normalize) != play_at(rules, twin, rules.normalize)


def require_symmetry(rules: Rules[P], position: P) -> None:
    """Raise RulesError if a position refutes the declaration `cgt.symmetric`."""
    if differs_from_twin(rules, position):
        raise RulesError(
            f"{rules.name}.normalize() is declared symmetric, but {rules.show(position)} and its "
            f"twin {rules.show(rules.normalize(position))} differ in their moves or in how they "
            "end. Twins must be one position seen two ways, and normalize() must give the same "
            "one for all of them."
        )


class TwinProof(Generic[P]):
    """Proves that twins play alike, by testing every position that play reaches.

    It gives up for good once it finds a difference, or has looked at `MOST_MOVES` moves.
    """

    def __init__(self, rules: Rules[P]) -> None:
        self.rules = rules
        self.differing: P | None = None  # a position that plays otherwise than its twin
        self._moves_left = MOST_MOVES
        self._proven: set[P] = set()

    def covers(self, roots: Iterable[P], limits: Limits) -> bool:
        """Return whether twins play alike in all the play from some positions."""
        return all(root in self._proven or self._prove(root, limits) for root in roots)

    def why_apart(self) -> str:
        """Tell the user why twins are not merged, after `covers` has said no."""
        if self.differing is not None:
            twin = self.rules.normalize(self.differing)
            shown = f"{self.rules.show(self.differing)} and {self.rules.show(twin)}"
            return f"Twins are kept apart, as {shown} do not play alike."
        return (
            "Twins are kept apart, as normalize() does not promise enough for this question. "
            f"{HOW_TO_DECLARE}"
        )

    def _prove(self, root: P, limits: Limits) -> bool:
        if self._moves_left <= 0 or self.differing is not None:
            return False
        reached = self._reached(root, limits)
        if reached is None:
            return False
        keys: dict[P, P] = {}

        def key_of(position: P) -> P:
            if position not in keys:
                keys[position] = self.rules.normalize(position)
            return keys[position]

        plays: dict[P, object] = {}
        for position in reached:
            limits.check_time()
            key = key_of(position)
            if key == position:
                continue
            if key not in plays and not self.rules.has_more_options(key, MOST_MOVES):
                plays[key] = play_at(self.rules, key, key_of)
            if play_at(self.rules, position, key_of) != plays.get(key):
                self.differing = position
                return False
        self._proven.update(reached)
        return True

    def _reached(self, root: P, limits: Limits) -> list[P] | None:
        """List the unproven positions that a search may meet, or None if they are too many."""
        queue, seen = [root], {root}
        for position in queue:
            limits.check_time()
            options = list(islice(self.rules.options(position), self._moves_left + 1))
            self._moves_left -= len(options)
            if self._moves_left < 0:
                return None
            for each in (*options, *self.rules.parts(position)):
                if each not in seen and each not in self._proven:
                    seen.add(each)
                    queue.append(each)
        return queue


def valid_twin(rules: Rules[P], key: P) -> P:
    """Return a stored position or, if `validate` refuses that, an image that it accepts."""
    if rules.accepts(key):
        return key
    declared = symmetries_of(rules.game)
    return next(filter(rules.accepts, declared.images(key) if declared else ()), key)
