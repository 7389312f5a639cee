"""What the rules tell a kernel about a position: a *stream* of records, and two further bits.

Each kind of stream is written twice. `write` is compiled with the rules, and just raises at a
mistake. `told` runs in Python, with every guard; it checks the other, and stands in after a trap.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeAlias

from cgt.compiler.library.marks import apart
from cgt.compiler.packing import pack, unpack
from cgt.model.cases import SLACK
from cgt.model.flags import (
    CERTAIN,
    CHANCE,
    FLAG_BITS,
    LAST,
    PASSES,
    SECOND,
    reply,
)
from cgt.model.job import Job
from cgt.model.keys import Ints, Packing
from cgt.model.walk import WATCHED
from cgt.protocol import P
from cgt.runtime.progress import Meter

ROUNDING = 1 << 16  # parts of CERTAIN

Told: TypeAlias = tuple[list[tuple[Any, int]], int]
"""Positions, or chances, with their flags; and the two bits."""


class Stream(Generic[P]):
    def __init__(self, job: Job[P]) -> None:
        self.job, self.game = job, job.game
        self.has_turns, self.merges_twins = job.rules.has_turns, job.merges_twins

    def write(self, packing: Packing, position: P, out: Ints, top: int) -> tuple[int, int]:
        """The new top, and the two bits."""
        raise NotImplementedError

    def told(self, position: P) -> Told:
        raise NotImplementedError

    def essence(self, numbers: Sequence[int]) -> object:
        """What is left of some records once their order is forgotten, which a set does not keep."""
        return set(numbers)

    def keys_of(self, position: P) -> list[P]:
        """What stands for a position in a stream."""
        return [self.job.key(position)]

    def watched(self, options: Iterable[P]) -> Iterator[P]:
        """The same options, with a look at the limits if there are very many."""
        meter = Meter(self.job.limits)
        for count, option in enumerate(options, 1):
            if count % WATCHED == 0:
                meter.limits.check_time()
                meter.watch_memory()
            yield option

    def turn(self, position: P) -> int:
        if not self.has_turns:
            return 0
        turn = self.game.turn(position)
        assert turn == 0 or turn == 1
        return int(turn)

    def passes(self, turn: int, option: P) -> int:
        return int(self.turn(option) != turn) if self.has_turns else PASSES

    def ending(self, position: P) -> int:
        """One more than the result."""
        result = self.game.result(position)
        assert not isinstance(result, bool)
        assert result in (-1, 0, 1)
        return 1 - int(result) if self.game.misere else 1 + int(result)

    @apart
    def push(self, packing: Packing, position: P, flags: int, out: Ints, top: int) -> int:
        """Past the end of `out`, records are only counted."""
        if top + packing.words <= len(out):
            pack(
                packing,
                self.game.normalize(position) if self.merges_twins else position,
                flags,
                out,
                top,
            )
        return top + packing.words


class Options(Stream[P]):
    """A record for each option. The two bits are the `ending`, if there is none."""

    def write(self, packing: Packing, position: P, out: Ints, top: int) -> tuple[int, int]:
        first, turn = top, self.turn(position)
        for option in self.game.options(position):
            top = self.push(packing, option, self.passes(turn, option), out, top)
        return top, self.ending(position) if top == first else 0

    def told(self, position: P) -> Told:
        job, rules = self.job, self.job.rules
        options = self.watched(rules.options(position))
        found = [(job.key(each), int(rules.passes_turn(position, each))) for each in options]
        return found, 0 if found else rules.result(position) + 1


class Parts(Stream[P]):
    """The parts of each option. A bit for each player says whether some option has no parts."""

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        self.has_parts, self.is_partizan = job.rules.has_parts, job.rules.cases.several

    def keys_of(self, position: P) -> list[P]:
        return list(map(self.job.key, self.job.rules.parts(position)))

    def write(self, packing: Packing, position: P, out: Ints, top: int) -> tuple[int, int]:
        game: Any = self.game
        if not self.is_partizan:
            return self._write_side(packing, game.options(position), 0, out, top)
        top, left = self._write_side(packing, game.left_options(position), 0, out, top)
        top, right = self._write_side(packing, game.right_options(position), SECOND, out, top)
        return top, left | right << 1

    def _write_side(
        self, packing: Packing, options: Any, side: int, out: Ints, top: int
    ) -> tuple[int, int]:
        has_bare = 0
        for option in options:
            before, top = top, self._write_option(packing, option, side, out, top)
            if top == before:
                has_bare = 1
            elif top <= len(out):
                out[top - packing.words] |= LAST
        return top, has_bare

    @apart
    def _write_option(self, packing: Packing, option: P, side: int, out: Ints, top: int) -> int:
        for part in self.game.parts(option) if self.has_parts else (option,):
            top = self.push(packing, part, side, out, top)
        return top

    def told(self, position: P) -> Told:
        rules, bare = self.job.rules, 0
        found: list[tuple[Any, int]] = []
        for side, case in enumerate(rules.cases_at(position)):
            for option in self.watched(rules.options(position, case)):
                keys = self.keys_of(option)
                bare |= (not keys) << side
                flags = [SECOND * side] * (len(keys) - 1) + [SECOND * side | LAST]
                found += zip(keys, flags, strict=False)
        return found, bare

    def essence(self, numbers: Sequence[int]) -> object:
        options, parts = set(), []
        for number in numbers:
            parts.append(number & ~LAST)
            if number & LAST:
                options.add(tuple(sorted(parts)))
                parts = []
        return options


class Throws(Stream[P]):
    """Each throw, and then its options. The two bits are the `ending`, if there is no throw."""

    def write(self, packing: Packing, position: P, out: Ints, top: int) -> tuple[int, int]:
        game: Any = self.game
        first, turn, total, has_throws = top, self.turn(position), 0.0, False
        for throw, given in game.throws(position) or ():
            chance, has_throws = float(given), True
            assert throw is not None
            assert 0 <= chance <= 1 + SLACK
            if chance:
                if top + packing.words <= len(out):
                    out[top] = int(chance * CERTAIN) << FLAG_BITS | CHANCE
                    for word in range(1, packing.words):
                        out[top + word] = 0
                before = top = top + packing.words
                for option in game.options(position, throw):
                    top = self.push(packing, option, self.passes(turn, option), out, top)
                assert top > before
                total += chance
        assert not has_throws or abs(total - 1) <= SLACK
        return top, self.ending(position) if top == first else 0

    def told(self, position: P) -> Told:
        job, rules = self.job, self.job.rules
        found: list[tuple[Any, int]] = []
        for case in rules.cases_at(position):
            found.append((int(case.probability * CERTAIN), CHANCE))
            for option in self.watched(rules.options(position, case)):
                found.append((job.key(option), int(rules.passes_turn(position, option))))
        return found, 0 if found else rules.result(position) + 1

    def essence(self, numbers: Sequence[int]) -> object:
        return Chances(numbers)


class Chances:
    """The chance of each set of options. Two are equal if they differ by no more than rounding."""

    def __init__(self, numbers: Sequence[int]) -> None:
        throws: list[tuple[int, set[int]]] = []
        for number in numbers:
            if number & CHANCE:
                throws.append((number >> FLAG_BITS, set()))
            else:
                throws[-1][1].add(number)
        total = sum(chance for chance, _ in throws)
        self.shares: Counter[frozenset[int]] = Counter()
        for chance, options in throws:
            self.shares[frozenset(options)] += chance * CERTAIN // total

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chances) or self.shares.keys() != other.shares.keys():
            return False
        return all(abs(self.shares[key] - other.shares[key]) < ROUNDING for key in self.shares)


def expand(stream: Stream[P], packing: Packing, records: Ints, at: int, out: Ints, top: int) -> int:
    """The entry that a kernel calls. If the top that it gives is past the end, call it again."""
    top, bits = stream.write(packing, unpack(packing, records, at), out, top)
    return reply(top, bits)
