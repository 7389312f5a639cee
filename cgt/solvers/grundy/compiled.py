"""The Grundy search, compiled, on the stack and hash table of `dfs`.

In the table a record's tag is ON_STACK, or its value plus SCORED. `pending` holds the parts of
every option of each part on the stack, as records whose tag is 1 on an option's last part. A bare
option, with no parts, is worth 0, which its frame notes instead.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from cgt.compiler.primitives import like
from cgt.compiler.rules import Compiler
from cgt.compiler.source import NotCompiled
from cgt.model.job import Job
from cgt.model.solution import GrundySolution
from cgt.protocol import P
from cgt.solvers.dfs.compiled import Stack
from cgt.solvers.dfs.kernel import (
    AT,
    BEST,
    COUNT,
    CYCLE,
    DEPTH,
    DONE,
    END,
    NO_FIT,
    ON_STACK,
    PAUSED,
    SCORED,
    STACK_FULL,
    TABLE_FULL,
)
from cgt.solvers.hashed import HashTable, Misfit, find, pack, store, unpack, with_packing

TAG_BITS = 20


def settle(rules: Any, shape: Any, arrays: Any, settings: Any, work: int) -> int:
    """Go on with the search for about `work` parts, and say why it stopped."""
    fields, table, pending, frames, state, misfit = arrays
    tag, slot_bits, capacity, seen = settings
    depth, at, end, bare, count = state[DEPTH], state[AT], state[END], state[BEST], state[COUNT]
    status = PAUSED
    while work > 0 and status == PAUSED:
        work -= 1
        if at == end and depth == 0:
            status = DONE
        elif at == end:
            depth -= 1
            value = mex(shape, pending, frames[depth, 1], end, tag, bare, seen)
            assert value + SCORED <= tag >> 1
            at, end, bare = frames[depth, 0], frames[depth, 1], frames[depth, 2]
            table[find(shape, table, pending, at, tag, slot_bits)] += value + SCORED - ON_STACK
        else:
            slot = find(shape, table, pending, at, tag, slot_bits)
            if table[slot] & tag >= SCORED:
                pending[at] |= (table[slot] & tag) - SCORED << 1
                at += shape.words
            elif table[slot] & tag == ON_STACK:
                status = CYCLE
            elif count == capacity:
                status = TABLE_FULL
            elif depth == len(frames):
                status = STACK_FULL
            else:
                status, top, has_bare = expand(rules, shape, fields, pending, misfit, at, end)
                if status == PAUSED:
                    store(shape, table, slot, pending, at, tag, ON_STACK)
                    frames[depth, 0], frames[depth, 1], frames[depth, 2] = at, end, bare
                    work -= top - end
                    depth, at, end, bare, count = depth + 1, end, top, has_bare, count + 1
    state[DEPTH], state[AT], state[END], state[BEST], state[COUNT] = depth, at, end, bare, count
    return status


def expand(
    rules: Any, shape: Any, fields: Any, pending: Any, misfit: Any, at: int, top: int
) -> tuple[int, int, int]:
    """Write the parts of the options of `at`. Returns a status, the end, and if one is bare."""
    bare = 0
    for option in rules.game.options(unpack(rules, shape, fields, pending, at)):
        first = top
        for part in rules.parts(like(rules.example, option)):
            key = rules.key(like(rules.example, part))
            if top + shape.words > len(pending):
                return STACK_FULL, top, bare
            if not pack(shape, fields, key, pending, top, misfit):
                return NO_FIT, top, bare
            top += shape.words
        if top == first:
            bare = 1
        else:
            pending[top - shape.words] |= 1
    return PAUSED, top, bare


def mex(shape: Any, pending: Any, first: int, end: int, tag: int, bare: int, seen: Any) -> int:
    """The least value that no option has. By now each record's tag also holds its part's value."""
    most = min((end - first) // shape.words + 1, len(seen) - 1)
    seen[: most + 1] = 0
    seen[0], total = bare, 0
    for at in range(first, end, shape.words):
        total ^= (pending[at] & tag) >> 1
        if pending[at] & 1:
            if total < most:
                seen[total] = 1
            total = 0
    value = 0
    while seen[value]:
        value += 1
    return value


def search(job: Job[P]) -> GrundySolution[P]:
    compiler = Compiler(job, parts=True)
    return with_packing(compiler, TAG_BITS, lambda fit: CompiledGrundy(HashTable(compiler, fit)))


class CompiledGrundy(GrundySolution[P]):
    compiled = True

    def __init__(self, table: HashTable[P]) -> None:
        super().__init__(table.job)
        self._table = table
        self._stack = Stack(table, settle, (np.zeros(1 << TAG_BITS, np.int8),))
        self._stack.settle(self.job.keyed_parts(self.position))

    def _covers(self, position: P) -> bool:
        parts = self.job.keyed_parts(position)
        if self._stack.usable and any(self._table.tag_of(part) < SCORED for part in parts):
            with suppress(Misfit, NotCompiled):  # then another solution takes over
                self._stack.settle(parts)
        return all(self._table.tag_of(part) >= SCORED for part in parts)

    def _grundy(self, position: P) -> int:
        total = 0
        for part in self.job.keyed_parts(position):
            total ^= self._table.tag_of(part) - SCORED
        return total
