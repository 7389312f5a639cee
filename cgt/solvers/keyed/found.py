"""What a finished search has found, some positions at a time, in the forms that a layout needs."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cgt.model.answers import Answers
from cgt.model.codecs import Codec
from cgt.model.grades import grade_of
from cgt.model.keys import Ints, Packing
from cgt.solvers.graded import Graded
from cgt.solvers.keyed.codes import Codes
from cgt.solvers.keyed.columns import NotFlat, entries_of, is_like

if TYPE_CHECKING:
    from cgt.compiler.program import Program

CHUNK = 1 << 16


def found_by(answers: Answers[Any, Any]) -> "Found":
    if isinstance(answers, Graded) and answers.packing:
        return Packed(answers, answers.packing, answers.runs)
    return Found(answers)


class Found:
    """Positions as Python's objects."""

    def __init__(self, answers: Answers[Any, Any]) -> None:
        self.answers, self.job = answers, answers.job

    def _runs(self) -> Iterator[tuple[list[Any], Ints]]:
        items = self.answers.items()
        while chunk := dict(islice(items, CHUNK)):
            yield list(chunk), np.array([grade_of(worth) for worth in chunk.values()], np.int64)

    def positions(self) -> Iterable[Any]:
        return self.answers.positions()

    def codec(self) -> Codec | None:
        return None

    def highest_grade(self) -> int:
        return max(grade_of(worth) for _, worth in self.answers.items())

    def entries(self) -> Iterator[tuple[Ints, Ints]]:
        """Rows of entries, with their grades. Raises NotFlat for other positions."""
        for positions, grades in self._runs():
            if not all(is_like(position, self.job.position) for position in positions):
                raise NotFlat
            yield np.array(list(map(entries_of, positions)), np.int64), grades

    def extremes(self) -> list[list[int]]:
        if not is_like(self.job.position, self.job.position):
            raise NotFlat
        extremes = []
        for entries, _ in self.entries():
            self.job.limits.check_time()
            if len(entries):
                extremes += [entries.min(axis=0).tolist(), entries.max(axis=0).tolist()]
        return extremes

    def coded(self, codes: Codes) -> Iterator[NDArray[np.uint64]]:
        for positions, grades in self._runs():
            yield codes.packing.pack(positions, grades.tolist()).view(np.uint64)


class Packed(Found):
    """Positions as the records of a compiled search."""

    def __init__(
        self,
        answers: Answers[Any, Any],
        packing: Packing,
        runs: Callable[[], Iterator[tuple[Ints, Ints]]],
    ) -> None:
        super().__init__(answers)
        self._packing, self._records = packing, runs

    def codec(self) -> Codec:
        return self._packing.codec

    def highest_grade(self) -> int:
        return max(int(grades.max(initial=0)) for _, grades in self._records())

    @cached_property
    def _program(self) -> "Program":
        from cgt.compiler.front.translate import Entry
        from cgt.compiler.program import compiled
        from cgt.solvers.keyed.entries import write_entries

        root = self.job.position
        constants = self._packing, len(root) if isinstance(root, tuple) else None
        return compiled(self.job.limits, [Entry(write_entries, constants, "aa")])

    def entries(self) -> Iterator[tuple[Ints, Ints]]:
        from cgt.compiler.back.machine import Context

        context = Context()
        for records, grades in self._records():
            entries = np.empty((len(records), len(entries_of(self.job.position))), np.int64)
            if self._program.call("write_entries", context, records, entries):
                raise NotFlat
            yield entries, grades

    def coded(self, codes: Codes) -> Iterator[NDArray[np.uint64]]:
        return (codes.retagged(self._packing, *run) for run in self._records())
