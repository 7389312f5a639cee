"""The values of a partizan game with cycles, a strongly connected component at a time."""

from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeAlias

from cgt.errors import ValueTooLarge
from cgt.model.cases import LEFT, RIGHT
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms
from cgt.model.walk import watched
from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.search.interpreted import Search
from cgt.values.forms import ZERO
from cgt.values.loopy.components import components
from cgt.values.loopy.onsides import MOST_IN_COMPONENT
from cgt.values.loopy.values import AnyValue, of_component
from cgt.values.memo import STRIDE, guarded

Option: TypeAlias = list[P]  # the keys of its parts

WATCHED = 256  # positions between looks at the limits
USUAL_STEPS = 20  # of arithmetic for each position, which a budget does not count
POSITIONS_A_STEP = 10  # that it counts for any further step


class LoopySearch(Search[P, AnyValue]):
    """A search by parts that goes on through cycles."""

    takes_cycles = True

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job, job.require(CanonicalForms), by_parts=True)

    def store_also(self, position: P) -> None:
        self.settle([position])

    def settle(self, positions: Iterable[P], total: int | None = None) -> None:
        with self.job.limits.meter(total) as meter:
            meter.done = len(self.values)
            ComponentWalk(self, meter).run(positions)


class ComponentWalk(Generic[P]):
    """One run of a `LoopySearch`. It may stop at any point, and leaves only finished values."""

    def __init__(self, search: LoopySearch[P], meter: Meter) -> None:
        self._job, self._meter, self._theory = search.job, meter, search.stored_theory
        self._values, self._knowledge = search.values, search.knowledge
        self._expanded = self._steps = 0
        self._open: dict[P, list[list[Option[P]]]] = {}  # Left's options and Right's, by key

    def run(self, positions: Iterable[P]) -> None:
        roots = (key for position in positions for key in self._unsettled(self._keys(position)))
        with self._theory.working(self._watch_arithmetic):
            for keys in components(roots, self._successors, MOST_IN_COMPONENT):
                self._settle(keys)
                self._meter.advance(len(keys))

    def _watch_arithmetic(self) -> None:
        """Check the limits. Unusually long arithmetic counts towards a budget of positions."""
        self._meter.check_limits()
        self._steps += STRIDE
        unusual = max(0, self._steps - USUAL_STEPS * self._expanded)
        self._job.limits.check_count(self._meter.done + POSITIONS_A_STEP * unusual)

    def _keys(self, position: P) -> Option[P]:
        return list(map(self._job.key, self._job.rules.parts(position)))

    def _unsettled(self, keys: Iterable[P]) -> Iterator[P]:
        for key in keys:
            if self._value(key) is None:
                yield key

    def _value(self, key: P) -> AnyValue | None:
        """Return a key's value if it is stored, or is known without a search."""
        value = self._values.get(key)
        if value is None and self._knowledge and key not in self._open:
            value = self._knowledge.value(key)
            if value is not None:
                self._values[key] = value
        return value

    def _successors(self, key: P) -> Iterator[P]:
        self._expanded += 1
        if not self._expanded % WATCHED:
            self._meter.check_limits()
        rules, limits = self._job.rules, self._job.limits
        sides = self._open[key] = [
            list(map(self._keys, watched(rules.options(key, case), limits)))
            for case in (LEFT, RIGHT)
        ]
        return self._unsettled(part for side in sides for option in side for part in option)

    def _settle(self, keys: list[P]) -> None:
        numbers = {key: number for number, key in enumerate(keys)}
        graph: dict[int, Any] = {
            number: [[self._reached(to, numbers) for to in side] for side in self._open.pop(key)]
            for key, number in numbers.items()
        }
        left, right = graph[0]
        if len(keys) == 1 and 0 not in (*left, *right):
            self._values[keys[0]] = self._theory.combine([(LEFT, left), (RIGHT, right)])
        else:
            found = guarded(of_component, graph)
            self._values.update((key, found[number]) for key, number in numbers.items())

    def _reached(self, option: Option[P], numbers: dict[P, int]) -> AnyValue | int:
        """Return an option's value or, if it is in the component being settled, its number."""
        total = self._theory.zero()
        inside = [numbers[part] for part in option if part in numbers]
        for part in option:
            if (value := self._values.get(part)) is not None:
                total = self._theory.add(total, value)
        if len(inside) > 1 or (inside and total is not ZERO):
            shown = self._job.rules.show(next(part for part in option if part in numbers))
            raise ValueTooLarge(
                f"The part {shown} can come back beside another, so play can grow without end."
            )
        return inside[0] if inside else total
