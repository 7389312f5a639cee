"""List the parts of a game with cycles, and answer from their Grundy values."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import xor
from typing import Any, NamedTuple

import numpy as np

from cgt.errors import ValueTooLarge
from cgt.model.cases import PLAIN, Case
from cgt.model.flags import LAST, NUMBER
from cgt.model.job import Job
from cgt.model.knowledge import knowledge_for
from cgt.model.theories.grundy import Grundy, GrundyValues, Infinite, pack_infinite
from cgt.protocol import P
from cgt.protocol.twins import Likeness
from cgt.solvers.numbered import Adjacency, Numbering, PackedNumbering, explore_in_python
from cgt.solvers.smith.labelling import INFINITE, LARGER, NONE, Labels, labelled
from cgt.solving.bulk.chunks import Chunk
from cgt.solving.cache import ADDED_IN_PYTHON
from cgt.solving.moves import Candidates
from cgt.solving.solution import Solution

MOST_KNOWN = 1 << 59  # a value that a link can hold


class Entry(NamedTuple):
    """The value of a part, and its rank."""

    value: Grundy
    rank: int


@dataclass(frozen=True)
class KnownNode:
    """A node that stands for any part of some value."""

    value: Grundy

    def successors(self) -> list[tuple[Any, int]]:
        if isinstance(self.value, Infinite):
            return [(self, LAST), *((KnownNode(each), LAST) for each in self.value.escapes)]
        if self.value >= MOST_KNOWN:
            raise ValueTooLarge("A shortcut gives a value that is too large for the solver smith.")
        return [(self.value, NUMBER)]


class SmithSolution(Solution[P]):
    """The Grundy value of every part that play reaches."""

    def __init__(self, job: Job[P], compiled: bool) -> None:
        super().__init__(job, job.require(GrundyValues))
        self.merges_twins, self.compiled = job.merges_twins, compiled
        self.growth_budget = ADDED_IN_PYTHON
        self._knowledge = knowledge_for(job, self.stored_theory)
        self._by_parts = job.rules.has_parts
        self._added: dict[P, Entry] = {}  # for later questions
        self._numbering: Numbering[P] = Numbering([], {})
        if (found := self._solved(job.position, compiled)) is None:
            self._by_parts = False
            found = self._solved(job.position, compiled)
        assert found is not None
        self._numbering, self._labels = found

    def _solved(self, start: P, compiled: bool) -> tuple[Numbering[P], Labels] | None:
        """Solve the new parts that a position reaches. Return None if parts will not do."""
        job, explore = self.job, self._explored_compiled if compiled else self._explored
        numbering, adjacency = explore(self._keys(start))
        if (found := labelled(job, adjacency, compiled)) is None:
            return None
        labels, has_cycle = found
        if has_cycle and self.merges_twins and not job.twins_agree(Likeness.PLAY, start):
            raise job.cycle_of_twins()
        return numbering, labels

    def _explored_compiled(self, seeds: list[P]) -> tuple[Numbering[P], Adjacency]:
        from cgt.compiler.successors import Parts, knowing
        from cgt.solvers.partizan_expanders import WholeOptions, explored

        expander = Parts(self.job) if self._by_parts else WholeOptions(self.job)
        return explored(knowing(expander, self._knowledge), seeds)

    def _explored(self, seeds: list[P]) -> tuple[Numbering[P], Adjacency]:
        options, knowledge = self.job.rules.quick_options(self.job.position), self._knowledge

        def node_of(key: P) -> P | KnownNode:
            entry = self._entry(key)
            return key if entry is None else KnownNode(entry.value)

        def successors_of(node: P | KnownNode) -> Iterator[tuple[Any, int]]:
            if isinstance(node, KnownNode):
                yield from node.successors()
            elif knowledge and (value := knowledge.value(node)) is not None:
                yield from KnownNode(value).successors()
            else:
                for option in options(node, PLAIN):
                    *others, last = list(map(node_of, self._keys(option))) or [KnownNode(0)]
                    for other in others:
                        yield other, 0
                    yield last, LAST

        new = [seed for seed in seeds if self._entry(seed) is None]
        return explore_in_python(self.job, new, successors_of, result_of=lambda _: -1)

    def _keys(self, position: P) -> list[P]:
        job = self.job
        return list(map(job.key, job.rules.parts(position) if self._by_parts else [position]))

    def _entry(self, key: P) -> Entry | None:
        number = self._numbering.number(key)
        return self._added.get(key) if number is None else _entry_at(self._labels, number)

    def _entries(self, position: P) -> list[Entry] | None:
        keys = self._keys(position)
        entries = [entry for entry in map(self._entry, keys) if entry]
        return entries if len(entries) == len(keys) else None

    def stored_value(self, position: P) -> Grundy | None:
        entries = self._entries(position)
        return None if entries is None else reduce(xor, (entry.value for entry in entries), 0)

    def store_also(self, position: P) -> None:
        if found := self._solved(position, compiled=False):
            numbering, labels = found
            held = len(self._labels.values) + len(self._added)  # which is no less than any rank
            for number, key in enumerate(numbering.positions(range(len(labels.values)))):
                if not isinstance(key, KnownNode):
                    value, rank = _entry_at(labels, number)
                    self._added[key] = Entry(value, held + rank)

    def stored_rank(self, position: P) -> list[Any]:
        entries = self._entries(position)
        if entries is None:
            return [NONE]  # after all those that are held
        return sorted((entry.rank for entry in entries), reverse=True)

    def candidate_options(self, position: P, case: Case) -> Candidates[P]:
        with self.job.limits.meter() as meter:
            options = meter.each(self.job.rules.options(position, case))
            return Candidates(sorted(options, key=self.stored_rank))

    def stored_parts(self) -> Iterator[Chunk[P]] | None:
        if self._by_parts != self.job.rules.has_parts:
            return None
        if not isinstance(self._numbering, PackedNumbering):
            return None
        values, reached = self._labels.values, self._labels.reached
        packed = np.where(values == INFINITE, pack_infinite(reached), GrundyValues.pack(values))
        packed[(values == INFINITE) & (reached >= LARGER)] = INFINITE  # they have no packing
        chunks = self._numbering.chunks(self.stored_theory, packed)
        return (chunk[np.asarray(chunk.values != INFINITE)] for chunk in chunks)


def _entry_at(labels: Labels, number: int) -> Entry:
    value, rank = int(labels.values[number]), int(labels.ranks[number])
    return Entry(Infinite(_escapes(labels, number)) if value == INFINITE else value, rank)


def _escapes(labels: Labels, number: int) -> frozenset[int]:
    mask = int(labels.reached[number])
    if mask < LARGER:
        return Infinite.of_mask(mask).escapes
    escapes, link = {0} if labels.bits[number] else set(), labels.starts[number]
    while link < labels.starts[number + 1]:
        link, total, infinite = labels.option_at(link)
        if infinite == NONE:
            escapes.add(int(total))
    return frozenset(escapes)
