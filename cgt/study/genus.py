"""The genus of each heap in misère play."""

from collections.abc import Iterator
from typing import TypeAlias

from cgt.errors import InputError, LimitError
from cgt.model.job import Job
from cgt.model.walk import WATCHED
from cgt.protocol import Game, P
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter
from cgt.runtime.units import require_count
from cgt.solving.entry import new_job
from cgt.values.misere.genus import Genus, Summary, summary_of

UP_TO_FOR_GENUS = 39  # the last heap, by default

Split: TypeAlias = tuple[int, ...]


class Genera:
    """Finds the genus of each heap, by a search of all the sums that it can break into."""

    def __init__(self, job: Job[P]) -> None:
        from cgt.solvers.tuned.heaps.rules import heap_rules  # as `import cgt` loads no solver

        self._rules, self._limits = heap_rules(job), job.limits
        self._known: dict[Split, Summary] = {(): summary_of(frozenset())}
        # Heaps that equal one Nim heap are alike in every sum, so the first stands for them all.
        self._first_of = {0: 0}
        self._standing_for = [0]
        self._splits: list[set[Split]] = [set()]

    def up_to(self, last: int) -> Iterator[Genus]:
        """Yield the genus of each heap from 0 to `last`."""
        yield self._known[()].genus
        with self._limits.meter() as meter:
            meter.describe = lambda _: f"heap {len(self._standing_for):,} of {last:,}"
            for heap in range(1, last + 1):
                splits = meter.each(self._rules.splits(heap))
                self._splits.append(set(map(self._simplified, splits)))
                genus = self._search((heap,), meter)
                size = genus.nim_heap
                self._standing_for.append(
                    heap if size is None else self._first_of.setdefault(size, heap)
                )
                yield genus

    def _simplified(self, split: Split) -> Split:
        """Replace each heap by the one that stands for it, and leave out those that equal 0."""
        return tuple(filter(None, (self._standing_for[heap] for heap in split)))

    def _options(self, position: Split) -> set[Split]:
        options, one = set(), self._first_of.get(1, 0)
        for heap in set(position):
            rest = list(position)
            rest.remove(heap)
            for split in self._splits[heap]:
                option = sorted([*rest, *split])
                if (ones := option.count(one)) > 1:  # two heaps of 1 are as good as none
                    at = option.index(one)
                    del option[at : at + ones - ones % 2]
                options.add(tuple(option))
        return options

    def _search(self, root: Split, meter: Meter) -> Genus:
        known, stack = self._known, [(root, self._options(root))]
        while stack:
            _, options = stack[-1]
            if new := next((option for option in options if option not in known), None):
                stack.append((new, self._options(new)))
                continue
            known[stack.pop()[0]] = summary_of(frozenset(map(known.__getitem__, options)))
            meter.advance(1)
            if len(known) % WATCHED == 0:
                meter.watch_memory()
        return known[root].genus


def genus_sequence(job: Job[tuple[int, ...]], up_to: int) -> tuple[list[Genus], LimitError | None]:
    """Return the genus of each heap from 0 on, and any limit that has stopped the work early."""
    from cgt.solvers.tuned.heaps.rules import no_single_heaps

    if reason := no_single_heaps(job):
        raise InputError(f"Cannot list the genus of each heap for {job.rules.name}: {reason}.")
    found: list[Genus] = []
    try:
        found.extend(Genera(job).up_to(up_to))
    except LimitError as error:
        return found, LimitError(f"Heap {len(found) - 1:,} is the last that was finished. {error}")
    return found, None


def genera(
    game: Game[tuple[int, ...]],
    up_to: int = UP_TO_FOR_GENUS,
    *,
    memory: int | str | None = None,
    time_limit: float | None = None,
) -> list[Genus]:
    """Return the genus in misère play of each heap of a heap game, from 0 to `up_to`.

    The limits are those of `solve`, and passing one raises `LimitError`.

    >>> cgt.genera(cgt.games.Octal("kayles"), 7)
    [0, 1, 2, 3, 1, 4^146, 3, 2^2]
    """
    require_count("up_to", up_to)
    found, stopped = genus_sequence(new_job(game, None, limits=Limits(memory, time_limit)), up_to)
    if stopped:
        raise stopped
    return found
