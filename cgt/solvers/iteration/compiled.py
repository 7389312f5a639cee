"""Chart a game of chance with its rules compiled. A record's tag is its number plus one."""

from typing import Any

import numpy as np

from cgt.compiler.primitives import like
from cgt.compiler.rules import Compiler, stopped
from cgt.model.job import Job
from cgt.model.kinds import SLACK
from cgt.protocol import P
from cgt.solvers.hashed import HashTable, Misfit, find, pack, store, unpack, with_packing
from cgt.solvers.iteration.chart import Arrays, Chart

PAUSED, DONE, TABLE_FULL, POSITIONS_FULL, THROWS_FULL, MOVES_FULL, NO_FIT = range(7)
NEXT, COUNT = range(2)  # the state kept between calls
FIRST_SIZE = 1 << 12


def explore(
    rules: Any, shape: Any, hashed: Any, queue: Any, chart: Any, state: Any, work: int
) -> int:
    """Chart about `work` more positions. One that finds no room is begun again the next time."""
    fields, table, misfit, tag, slot_bits, capacity = hashed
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
            if row + 1 == len(moves):
                return THROWS_FULL
            for found in rules.game.options(position, throw):
                option, at = like(rules.example, found), state[COUNT] * shape.words
                if move == len(targets):
                    return MOVES_FULL
                if state[COUNT] + 1 == len(throws):
                    return POSITIONS_FULL
                if not pack(shape, fields, rules.key(option), queue, at, misfit):
                    return NO_FIT
                slot = find(shape, table, queue, at, tag, slot_bits)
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
    compiler = Compiler(job)
    return with_packing(compiler, 31, lambda packing: _chart(HashTable(compiler, packing)))


def _chart(table: HashTable[P]) -> Chart[P]:
    job, words = table.job, table.packing.words
    kinds = (np.int64, np.int8, np.int64, np.float64, np.uint32)
    throws, results, moves, chances, targets = (np.zeros(FIRST_SIZE, kind) for kind in kinds)
    queue, state = np.zeros(FIRST_SIZE * words, np.int64), np.array([0, 1])

    def arguments() -> tuple[Any, ...]:
        hashed = (table.fields, table.slots, table.misfit, *table.settings)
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
                throws, results, queue = (table.doubled(a, meter) for a in (throws, results, queue))
            elif status == THROWS_FULL:
                moves, chances = table.doubled(moves, meter), table.doubled(chances, meter)
            elif status == MOVES_FULL:
                targets = table.doubled(targets, meter)
            elif status == NO_FIT:
                raise Misfit(table.misfit.tolist())
        count = int(state[COUNT])
        table.take(17 * count, meter)  # for the bounds
    return Chart(
        Arrays(throws[: count + 1], results[:count], moves, chances, targets),
        lambda key: table.tag_of(key) - 1,
        lambda number: table.positions(queue[number * words :][:words])[0],
    )
