"""Chart a game of chance with its rules compiled. A record's tag is its number plus one."""

import numpy as np

from cgt.compiler.primitives import shaped_like
from cgt.compiler.rules import CompilableRules, Compiler, stopped
from cgt.model.cases import SLACK
from cgt.model.job import Job
from cgt.model.keys import Ints
from cgt.protocol import P
from cgt.solvers.hashed import (
    Geometry,
    HashTable,
    Misfit,
    Shape,
    find,
    pack,
    store,
    unpack,
    with_packing,
)
from cgt.solvers.iteration.chart import Arrays, Chart, Numbers

PAUSED, DONE, TABLE_FULL, POSITIONS_FULL, THROWS_FULL, MOVES_FULL, NO_FIT = range(7)
NEXT, COUNT = range(2)  # the state kept between calls
FIRST_SIZE = 1 << 12
NUMBER_BITS = 31  # so that a target fits in 32
BYTES_OF_BOUNDS = 17  # for each position: two floats, and whether it is sure to end


def explore(
    rules: CompilableRules,
    shape: Shape,
    hashed: tuple[Ints, Ints, Ints, Geometry, int],
    queue: Ints,
    chart: tuple[Numbers, ...],
    state: Ints,
    work: int,
) -> int:
    """Chart about `work` more positions. One that finds no room is begun again the next time."""
    fields, table, misfit, geometry, capacity = hashed
    tag, _, _ = geometry
    throws, results, moves, chances, targets = chart
    for number in range(state[NEXT], state[NEXT] + work):
        if number == state[COUNT]:
            return DONE
        position = unpack(rules, shape, fields, queue, number * shape.words)
        row, total = throws[number], 0.0
        move = moves[row]
        for throw, chance in rules.game.throws(position):
            assert chance >= 0
            if chance == 0:
                continue
            if row + 1 >= min(len(moves), len(chances)):
                return THROWS_FULL
            for found in rules.game.options(position, throw):
                option, at = shaped_like(rules.example, found), state[COUNT] * shape.words
                if move == len(targets):
                    return MOVES_FULL
                if state[COUNT] + 1 >= min(len(throws), len(results), len(queue) // shape.words):
                    return POSITIONS_FULL
                if not pack(shape, fields, rules.key(option), queue, at, misfit):
                    return NO_FIT
                slot = find(shape, table, queue, at, geometry)
                if not table[slot] & tag:
                    if state[COUNT] == capacity:
                        return TABLE_FULL
                    state[COUNT] += 1
                    assert state[COUNT] <= tag
                    store(shape, table, slot, queue, at, tag, state[COUNT])
                targets[move] = 2 * ((table[slot] & tag) - 1) + rules.passes_turn(position, option)
                move += 1
            assert move > moves[row]
            chances[row], moves[row + 1] = chance, move
            row, total = row + 1, total + chance
        if row == throws[number]:
            results[number] = rules.result(position) + 1
        else:
            assert 1 - SLACK <= total <= 1 + SLACK
            for each in range(throws[number], row):
                chances[each] /= total
        throws[number + 1], state[NEXT] = row, number + 1
    return PAUSED


def chart_compiled(job: Job[P]) -> Chart[P]:
    return with_packing(Compiler(job), NUMBER_BITS, _chart)


def _chart(table: HashTable[P]) -> Chart[P]:
    job, words = table.job, table.packing.words
    kinds = (np.int64, np.int8, np.int64, np.float64, np.uint32)
    throws, results, moves, chances, targets = (np.zeros(FIRST_SIZE, kind) for kind in kinds)
    queue: Numbers = np.zeros(FIRST_SIZE * words, np.int64)
    state = np.array([0, 1])

    def arguments() -> tuple[object, ...]:
        hashed = (table.fields, table.slots, table.misfit, table.geometry, table.capacity)
        return hashed, queue, (throws, results, moves, chances, targets), state

    kernel = table.compile(explore, *arguments(), 0)
    queue[:words] = table.record(job.key(job.position))
    table.insert(queue[:words], 1)
    status = PAUSED
    with job.limits.meter() as meter:
        while status != DONE:
            try:
                status = kernel(*arguments(), max(1, meter.stride // 8))
            except Exception as error:
                raise stopped(error) from error
            meter.advance(int(state[NEXT]) - meter.done)
            if status == TABLE_FULL:
                table.grow(meter)
            elif status == POSITIONS_FULL:
                throws, results, queue = (
                    table.enlarged(a, meter) for a in (throws, results, queue)
                )
            elif status == THROWS_FULL:
                moves, chances = table.enlarged(moves, meter), table.enlarged(chances, meter)
            elif status == MOVES_FULL:
                targets = table.enlarged(targets, meter)
            elif status == NO_FIT:
                raise Misfit(table.misfit.tolist())
        count = int(state[COUNT])
        table.take(BYTES_OF_BOUNDS * count, meter)
    arrays = Arrays(throws[: count + 1], results[:count], moves, chances, targets)
    return PackedChart(arrays, table, queue[: count * words].reshape(count, words))


class PackedChart(Chart[P]):
    def __init__(self, arrays: Arrays, table: HashTable[P], records: Ints) -> None:
        self.arrays, self._table, self._records = arrays, table, records

    def __reduce__(self) -> tuple[object, ...]:
        positions = self._table.positions(self._records)
        return Chart, (self.arrays, positions, {key: n for n, key in enumerate(positions)})

    def number(self, key: P) -> int | None:
        tag = self._table.tag_of(key)
        return tag - 1 if tag else None

    def position(self, number: int) -> P:
        return self._table.positions(self._records[number])[0]
