"""The positions of a search as rows of ints, for a table of version 1."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.library.primitives import restart
from cgt.compiler.packing import unpack
from cgt.compiler.program import compiled
from cgt.model.answers import Answers
from cgt.model.keys import Ints, Packing
from cgt.solvers.graded import Graded
from cgt.solvers.keyed.columns import NotFlat, entries_of, is_like
from cgt.solvers.keyed.found import runs_of_positions


def entries_in(answers: Answers[Any, Any]) -> Iterator[tuple[Ints, Ints]]:
    """Runs of rows, with their grades. Raises NotFlat for other positions."""
    if isinstance(answers, Graded) and answers.packing:
        yield from _unpacked(answers, answers.packing)
        return
    for positions, grades in runs_of_positions(answers):
        if not all(is_like(position, answers.job.position) for position in positions):
            raise NotFlat
        yield np.array(list(map(entries_of, positions)), np.int64), grades


def _unpacked(answers: Graded[Any], packing: Packing) -> Iterator[tuple[Ints, Ints]]:
    root, context = answers.job.position, Context()
    constants = packing, len(root) if isinstance(root, tuple) else None
    program = compiled(answers.job.limits, [Entry(write_entries, constants, "aa")])
    for records, grades in answers.runs():
        entries = np.empty((len(records), len(entries_of(root))), np.int64)
        if program.call("write_entries", context, records, entries):
            raise NotFlat
        yield entries, grades


def write_entries(packing: Packing, length: int | None, records: Ints, out: Ints) -> int:
    """Unpack records of ints, or of plain tuples of so many. Anything else traps."""
    for row in range(len(records) // packing.words):
        restart()
        position = unpack(packing, records, row * packing.words)
        entries = (position,) if length is None else position
        assert type(entries) is tuple
        assert len(entries) == (length or 1)
        for column, entry in enumerate(entries):
            assert isinstance(entry, int)
            assert -(2**62) <= entry // 2 < 2**62
            out[row * len(entries) + column] = int(entry)
    return 0
