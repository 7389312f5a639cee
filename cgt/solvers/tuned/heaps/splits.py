"""Any heap game, through its own `splits`: checked in Python, or compiled."""

from contextlib import suppress
from typing import Any

from cgt.compiler.library.intrinsics import restart
from cgt.compiler.source import NotCompiled
from cgt.errors import RulesError
from cgt.model.theories.grundy import mex
from cgt.protocol import HeapGame
from cgt.solvers.tuned.heaps.method import Method, Settle
from cgt.solvers.tuned.heaps.periods import Values
from cgt.solvers.tuned.heaps.rules import HeapRules
from cgt.solving.solver import COMPILE_SECONDS

AUDITED = 64  # heaps, at the least, on which compiled rules must agree with Python's


def settle_heaps(
    game: HeapGame, values: Any, seen: Any, reached: Any, bound: int, first: int, last: int
) -> int:
    """G(heap) = mex of the splits' XORs. Stops at a faulty split, or at the value `bound`."""
    for heap in range(first, last):
        restart()
        for split in game.splits(heap):
            total = 0
            for left in split:
                assert 0 <= left < heap
                total ^= values[left]
            seen[total] = heap
        value = 0
        while seen[value] == heap:
            value += 1
        assert value < bound
        values[heap], reached[0] = value, heap + 1
    return 0


class Splits(Method):
    compile_seconds = COMPILE_SECONDS

    def __init__(self, rules: HeapRules) -> None:
        self.rules, self.game = rules, rules.game

    def options(self, values: Values, heap: int) -> set[int]:
        found = set()
        for split in self.rules.splits(heap):
            value = 0
            for left in split:
                value ^= values[left]
            found.add(value)
        return found

    def compile(self, values: Values, known: int) -> Settle:
        settle = CompiledSplits(self.game).settle
        expected = values[:known]
        with suppress(RulesError):  # these heaps may never be asked for
            for heap in range(known, AUDITED + 1):
                expected.append(mex(self.options(expected, heap)))
        found, heap = expected[:], 1
        while heap < len(found):
            heap = settle(found, heap, len(found)) + 1
        if found != expected:
            raise NotCompiled(
                "compiled, splits() gives other values. "
                "It must depend on the heap and the parameters alone."
            )
        return settle


class CompiledSplits:
    def __init__(self, game: HeapGame) -> None:
        from cgt.compiler.back.machine import Context
        from cgt.compiler.front.translate import Entry
        from cgt.compiler.program import Program

        self._program = Program([Entry(settle_heaps, (game,), "uaaiii")])
        self._context = Context()
        self._largest = self._scanned = 0

    def settle(self, values: Values, first: int, last: int) -> int:
        import numpy as np

        view = np.frombuffer(values, np.uint32)
        self._largest = int(view[self._scanned : first].max(initial=self._largest))
        self._scanned = first
        bound = 1 << self._largest.bit_length()  # above every XOR of known values
        seen, reached = np.zeros(bound + 1, np.int64), np.array([first])
        self._program.call("settle_heaps", self._context, view, seen, reached, bound, first, last)
        return int(reached[0])
