"""Quick tests for mistakes that a solver would turn into wrong answers without a word.

The rules may keep an iterator, which is used up after one pass, edit a position, or yield in the
middle of a move on a shared engine. Or their positions may be equal where they play differently, or
unequal where they are the same. Or a space may give two of them one rank.
"""

import copy
import gc
import io
import itertools
import threading
from collections.abc import Iterator
from itertools import islice, zip_longest
from random import Random
from typing import Generic

from cgt.errors import RulesError
from cgt.model.cases import Case
from cgt.model.reads import Reads, contents, is_cached
from cgt.model.rules import Rules, shorten
from cgt.model.snapshot import is_unchanged, snapshot
from cgt.model.twins import play_at
from cgt.protocol import P
from cgt.protocol.space import Space
from cgt.runtime.faults import IMMUTABLE
from cgt.runtime.recipes import Recipe, pointer_for, pointers

PROBED = 50  # options that are asked for twice
PLAYED = 300  # moves that are seen in random games
COMPARED = 20  # pairs of equal positions among those
INTERLEAVED = 5  # positions, and options of each, between which the rules are called again
LOCK = type(threading.Lock())
ENOUGH_RESULTS = 200  # results in a cache, after which it is not looked into again
USED_UP = "An iterator can be gone through only once: remove the cache, or keep a tuple."
BY_VALUE = "Positions must compare by value: use tuples, strings or frozen dataclasses."
ITERATOR_NAMES = frozenset({"next", "tee"})  # rules with these names know what an iterator is
NEVER_USED_UP = (itertools.count, itertools.cycle, itertools.repeat, io.IOBase)

# The bounds of random games.
OPTIONS_TAKEN = 100  # of one position
LONGEST = 200  # moves of one game
FRUITLESS = 3  # games in a row that meet nothing new, after which no more are played


class Playouts(Generic[P]):
    """Seeded random games from a root, played until about so many moves have been seen."""

    def __init__(self, rules: Rules[P], root: P, moves: int) -> None:
        self.games: list[list[P]] = []
        self.options: dict[P, list[P]] = {}  # of each position in them
        self._rules = rules
        self._random = Random(0)
        self._moves_left = moves
        fruitless = 0
        while self._moves_left > 0 and fruitless < FRUITLESS:
            known = len(self.options)
            self.games.append(self._play(root))
            fruitless = fruitless + 1 if len(self.options) == known else 0

    def from_the_end(self) -> list[P]:
        """List the positions: the last of each game, then the last but one of each, and so on."""
        rounds = zip_longest(*map(reversed, self.games))
        return list(dict.fromkeys(p for each in rounds for p in each if p is not None))

    def _play(self, position: P) -> list[P]:
        game: list[P] = []
        while self._moves_left > 0 and len(game) < LONGEST:
            game.append(position)
            if position not in self.options:
                self.options[position] = list(islice(self._rules.options(position), OPTIONS_TAKEN))
                self._moves_left -= len(self.options[position]) + 1
            if not self.options[position]:
                break
            position = self._random.choice(self.options[position])
        return game


class Probe(Generic[P]):
    """Tests a plugin's rules for those mistakes. Each test raises RulesError if it finds one."""

    def __init__(self, rules: Rules[P]) -> None:
        self.rules, self._reads = rules, Reads(type(rules.game))
        self._watched = list(self._reads.values)

    def __reduce__(self) -> tuple[object, ...]:
        return Probe, (self.rules,)

    def test_at(self, position: P) -> None:
        """Test that a position's options are repeatable, and that the rules do not edit it.

        Call this before anything else has asked the rules about the position.
        """
        rules = self.rules
        once, again = (list(islice(rules.options(position), PROBED)) for _ in range(2))
        if len(again) < len(once):
            raise RulesError(
                f"The options of {rules.name} differ from one call to the next at position "
                f"{rules.show(position)}. Are they cached? {USED_UP}"
            )
        # Of many options, the first few might differ by their order alone.
        is_whole = len(once) < PROBED
        if set(once) != set(again) and (is_whole or not _equals_its_copy(once[0])):
            raise RulesError(
                f"The options of {rules.name} differ from one call to the next at position "
                f"{rules.show(position)}. {BY_VALUE}{pointer_for(position)}"
            )
        if rules.cases.has_moves and again:
            self._require_move_and_option(position, again[0])
        for each in (position, *again):
            if before := snapshot(each):
                for method in ("normalize", "parts"):
                    rules.call(method, each)
                    if not is_unchanged(each, before):
                        raise RulesError(
                            f"{rules.name}.{method}() changes its position in place. {IMMUTABLE}"
                            + pointer_for(each)
                        )

    def test_in_play(self, root: P, space: Space[P] | None) -> None:
        """Test the positions of a few random games."""
        playouts = Playouts(self.rules, root, PLAYED)
        self._test_equality(playouts)
        self._test_independence(playouts)
        if space is None:
            return
        for position in playouts.options:
            try:
                if position in space:  # a solver names the move that leaves it
                    self.rules.checked_rank(space, position)
            except Exception as error:
                raise self.rules.blame(error, position) from error

    def _test_independence(self, playouts: Playouts[P]) -> None:
        """Test that a generator of options may be left waiting, or be dropped, as in a search."""
        rules = self.rules
        if self._has_lock():  # a generator that waits with it held would stop the next for ever
            return
        for position in islice(playouts.options, INTERLEAVED):
            for case in rules.cases_at(position)[:2]:
                if self._is_disturbed(position, case):
                    self.test_caches()  # a used-up iterator would look the same
                    raise RulesError(
                        f"{rules.name}.{rules.cases.method(case)}() gives other options at "
                        f"position {rules.show(position)} once another call has been left "
                        "unfinished. Does it yield in the middle of a change to something that "
                        "calls share? Return a list, or work on a copy." + pointers(Recipe.ENGINE)
                    )

    def _is_disturbed(self, position: P, case: Case) -> bool:
        """Begin on the options of each option, and see whether the position's own are the same."""
        rules = self.rules

        def first_options() -> list[P]:
            return list(islice(rules.options(position, case), PROBED))

        expected = first_options()
        if len(expected) == PROBED and expected != first_options():
            return False  # they come in no fixed order, so the first few tell nothing
        try:
            for option in expected[:INTERLEAVED]:
                rules.is_over(option)
        except RulesError:
            return False  # a fault of another kind, which a solver names if it comes there
        try:
            found = []
            for option in islice(rules.cases.options(position, case), PROBED):
                found.append(option)
                if len(found) <= INTERLEAVED:
                    self._begin_and_drop(option)
            after = first_options()
            return not set(expected) == set(found) == set(after)
        except Exception:  # the same calls have just worked, one at a time
            return True

    def _begin_and_drop(self, position: P) -> None:
        cases = self.rules.cases
        for case in cases.at(position)[:2]:
            next(iter(cases.options(position, case)), None)

    def _has_lock(self) -> bool:
        values = [*vars(self.rules.game).values(), *(value for _, value in self._reads.values)]
        return any(isinstance(each, LOCK) for value in values for each in (value, *contents(value)))

    def _test_equality(self, playouts: Playouts[P]) -> None:
        """Test that positions which are equal play alike, as a search keeps only one of them."""
        firsts: dict[P, P] = {}
        compared = 0
        for options in playouts.options.values():
            for option in options:
                first = firsts.setdefault(option, option)
                if compared < COMPARED and first is not option and repr(first) != repr(option):
                    self._require_alike(first, option)
                    compared += 1

    def _require_alike(self, one: P, other: P) -> None:
        rules = self.rules
        if any(rules.has_more_options(each, OPTIONS_TAKEN) for each in (one, other)):
            return
        if play_at(rules, one) != play_at(rules, other):
            raise RulesError(
                f"In {rules.name}, {shorten(repr(one))} and {shorten(repr(other))} are equal in "
                "Python, but play differently. Positions that the rules tell apart must not be "
                "equal, as True and 1 are."
            )

    def _require_move_and_option(self, position: P, option: P) -> None:
        """Catch a `moves` that yields a position of two entries in place of (move, option)."""
        if isinstance(position, tuple) and len(position) == 2 and not isinstance(option, tuple):
            try:
                self.rules.some_options(option, 1)
            except RulesError as error:
                raise RulesError(
                    f"{error}\nDoes {self.rules.name}.moves() yield a position alone at "
                    f"{self.rules.show(position)}? Yield pairs: (move, option)."
                ) from error

    def test_caches(self) -> None:
        """Test that no cache keeps an iterator. Call this after the rules have run."""
        for name, value in vars(self.rules.game).items():  # which has its cached properties
            if name in self._reads.names:
                self._require_no_iterator(name, [value, *contents(value)])
        for name, value in self._watched:
            kept = _kept_by(value)
            self._require_no_iterator(name, kept)
            if len(kept) >= ENOUGH_RESULTS:
                self._watched = [pair for pair in self._watched if pair[1] is not value]

    def _require_no_iterator(self, name: str, kept: list[object]) -> None:
        if any(map(self._gets_used_up, kept)):
            raise RulesError(f"In {self.rules.name}, {name} keeps an iterator. {USED_UP}")

    def _gets_used_up(self, value: object) -> bool:
        if not isinstance(value, Iterator) or isinstance(value, NEVER_USED_UP):
            return False
        return ITERATOR_NAMES.isdisjoint(self._reads.names)


def _kept_by(value: object) -> list[object]:
    """List what a container or a cached function holds."""
    if isinstance(value, staticmethod | classmethod):
        value = value.__func__
    if not is_cached(value):
        return contents(value)  # one that stands alone may be read just once
    # A cache has no method that lists its results, but the collector can see them.
    held = gc.get_referents(value)
    return [*held, *(result for each in held if type(each) is dict for result in contents(each))]


def _equals_its_copy(position: object) -> bool:
    try:
        return copy.deepcopy(position) == position
    except Exception:  # another library's object may refuse to be copied
        return False
