"""Compile a solver's kernels around a game's rules, and test the result before it is trusted."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, Generic

from cgt.compiler import spaces
from cgt.compiler.constants import LONGEST_TUPLE, fits
from cgt.compiler.primitives import entries_of, from_entries, shaped_like
from cgt.compiler.program import Program
from cgt.compiler.source import NotCompiled
from cgt.model.job import Job
from cgt.model.walk import MOST_OPTIONS, wander
from cgt.protocol import ChanceGame, P

COMPILE_SECONDS = 2.0  # roughly, with a cold cache
DIGESTS = 2**41 - 21

Kernel = tuple[Callable[..., Any], dict[str, Any], Sequence[Any]]
"""A function, the arguments to fix, and examples of the others."""


def shape_fault(position: Any, example: Any) -> str | None:
    """Why a position cannot be held in machine words, if it cannot."""
    entries = entries_of(position)
    whole = (int,) if position is example else (int, bool)
    if type(position) not in (tuple, *whole) or any(type(e) not in whole for e in entries):
        return f"a position must be an int or a plain tuple of ints, unlike {position!r:.60}."
    if isinstance(example, tuple) != isinstance(position, tuple) or len(entries) != len(
        entries_of(example)
    ):
        return f"positions differ in length, as {example} and {position} do. Pad them with zeros."
    if not 1 <= len(entries) <= LONGEST_TUPLE:
        return f"a position must have from 1 to {LONGEST_TUPLE} entries."
    if not all(map(fits, entries)):
        return "a position does not fit in 64 bits. Split it over a tuple."
    return None


def stopped(error: Exception) -> NotCompiled:
    """Compiled rules raise wherever they might otherwise differ from Python's."""
    reasons = {
        OverflowError: "a number outgrew 64 bits. Keep all arithmetic within them.",
        LookupError: "tuple() must give a tuple as long as a position. Use a list.",
        IndexError: "an index was out of range.",
    }
    return NotCompiled(reasons.get(type(error), f"compiled, they raise {type(error).__name__}."))


def note_fallback(job: Job[P], reason: object) -> None:
    job.note("compiling", f"The rules of {job.rules.name} run in Python, which is slower: {reason}")


class CompilableRules:
    """`Rules` for kernels. Where that would name a fault, this just raises."""

    def __init__(self, job: Job[P]) -> None:
        self.game: Any = job.game
        self.has_parts = False
        self.has_throws = isinstance(job.game, ChanceGame)
        self.example = from_entries(job.position, (0,) * len(entries_of(job.position)))
        self.has_turns, self.merges_twins = job.rules.has_turns, job.merges_twins

    def turn(self, position: Any) -> int:
        turn = self.game.turn(position)
        assert turn == 0 or turn == 1
        return int(turn)

    def passes_turn(self, position: Any, option: Any) -> bool:
        return self.turn(position) != self.turn(option) if self.has_turns else True

    def result(self, position: Any) -> int:
        result = shaped_like(0, self.game.result(position))
        assert -1 <= result <= 1
        return int(-result if self.game.misere else result)

    def options(self, position: Any) -> Any:
        """In a game of chance, those of every throw."""
        if self.has_throws:
            for throw, _ in self.game.throws(position):
                yield from self.game.options(position, throw)
        else:
            yield from self.game.options(position)

    def parts(self, position: Any) -> Any:
        if self.has_parts:
            yield from self.game.parts(position)
        else:
            yield position

    def key(self, position: Any) -> Any:
        if self.merges_twins:
            return shaped_like(self.example, self.game.normalize(position))
        return position


def describe(rules: Any, space: Any, position: Any, out: Any) -> int:
    """Write all that the rules say of a position as a row of numbers, and return their count."""
    count = moves = 0
    for found in rules.options(position):
        option = shaped_like(rules.example, found)
        for entry in entries_of(rules.key(option)):
            out[count] = entry
            count += 1
        if rules.has_parts:
            digest = 0  # one number for them all, as there may be any number
            for part in rules.parts(option):
                for entry in entries_of(rules.key(shaped_like(rules.example, part))):
                    digest = (digest * 1_000_003 + entry % DIGESTS) % DIGESTS
            out[count] = digest
            count += 1
        out[count] = rules.passes_turn(position, option)
        count += 1
        if space is not None:
            out[count] = space.rank(option) if option in space else -1
            count += 1
        moves += 1
        if moves == MOST_OPTIONS:
            break
    if rules.has_throws:
        for row, (_, chance) in enumerate(rules.game.throws(position)):
            if row < MOST_OPTIONS:
                out[count] = int(chance * 2**50)
                count += 1
    if moves == 0:
        out[count] = rules.result(position)
        count += 1
    if space is not None:
        for entry in entries_of(shaped_like(rules.example, space.unrank(space.rank(position)))):
            out[count] = entry
            count += 1
    return count


class Compiler(Generic[P]):
    """Raises NotCompiled, with the reason, if the job must stay in Python."""

    def __init__(self, job: Job[P], ranked: bool = False, parts: bool = False) -> None:
        self.job = job
        if job.rules.cases.of_heaps:
            raise NotCompiled(
                "heaps come and go, so only the Grundy sequence of a heap game compiles."
            )
        self._require_shapes([job.position])
        self._space = job.space if ranked else None
        self.rules = CompilableRules(job)
        self.rules.merges_twins &= not ranked
        self.rules.has_parts = parts and job.rules.has_parts
        self.space = self._space and spaces.compilable(self._space)
        with job.limits.compiling():
            self.sample = wander(job, self._space)
        self._require_shapes(self.sample)

    def _require_shapes(self, positions: Iterable[P]) -> None:
        for position in positions:
            if fault := shape_fault(position, self.job.position):
                raise NotCompiled(fault)

    def compile(self, *kernels: Kernel) -> list[Any]:
        import numpy as np

        example = self.rules.example
        out = np.zeros((MOST_OPTIONS + 1) * (len(entries_of(example)) + 4), np.int64)
        probe: Kernel = (describe, {"rules": self.rules, "space": self.space}, (example, out))
        with self.job.limits.compiling():
            program = Program(example)
            for function, fixed, _ in (probe, *kernels):
                program.entry(function, **fixed)

            def load() -> list[Any]:
                from cgt.compiler import loader

                return loader.load(program, [examples for *_, examples in (probe, *kernels)])

            described, *compiled = self.job.limits.wait_for(load)
            for position in self.sample:
                self._compare(position, described, out)
        self.job.history.compiled = True
        return compiled

    def _compare(self, position: P, described: Any, out: Any) -> None:
        rules = self.job.rules
        self._require_shapes(islice(rules.options(position), 3))
        expected: dict[int, Any] = {}
        try:
            describe(self.rules, self._space, position, expected)
        except Exception as error:
            raise NotCompiled(f"the rules fail at position {rules.show(position)}.") from error
        plain = from_entries(position, [int(entry) for entry in entries_of(position)])
        try:
            count = described(plain, out)
        except Exception as error:
            raise stopped(error) from error
        if out[:count].tolist() != list(expected.values()):
            raise NotCompiled(
                f"compiled, the rules give another result at position {rules.show(position)}. "
                "They must depend on the position and the parameters alone."
            )
