"""The misère quotient of a heap game, built and verified heap by heap."""

from array import array
from collections.abc import Iterable

import numpy as np

from cgt.errors import LimitError
from cgt.model.job import Job
from cgt.protocol import P
from cgt.solvers.tuned.heaps.periods import Period
from cgt.solvers.tuned.heaps.rules import Split, heap_rules
from cgt.solvers.tuned.quotients.candidate import (
    IDENTITY,
    IN_PYTHON,
    Candidate,
    Heaps,
    Ints,
    Work,
    elements_of,
)
from cgt.solvers.tuned.quotients.refining import refined
from cgt.solvers.tuned.quotients.verifying import Verifier

MOST_ROUNDS = 500  # of refining, for one heap
SPLITS_AT_ONCE = 16  # that are counted as work
NO_SPLITS = np.zeros((0, 1), np.int64)


class Quotient:
    """A misère quotient that grows heap by heap.

    Whatever stops the work, `monoid` is the verified quotient of the heaps up to `last`.
    """

    def __init__(self, job: Job[P]) -> None:
        self.rules, self._limits = heap_rules(job), job.limits
        self.monoid = Candidate.trivial()
        self.period: Period | None = None
        self._splits = [NO_SPLITS]
        # Heaps with the same moves are the same game. Only the first of them is worked on: in the
        # monoid the others stand as heaps with no move.
        self._first_with: dict[object, int] = {}
        self._stand_ins = [0]
        self._verifier: Verifier | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_verifier": None}  # which holds a meter, and is made again at need

    @property
    def last(self) -> int:
        return len(self.monoid.elements) - 1

    def knows(self, heap: int) -> bool:
        return heap <= self.last or self.period is not None

    def element(self, heaps: Iterable[int]) -> int:
        if self.period:
            heaps = map(self.period.first_like, heaps)
        return self.monoid.product(self.monoid.elements[self._stand_ins[heap]] for heap in heaps)

    def is_loss(self, element: int) -> bool:
        return bool(self.monoid.losses[element])

    def reach(self, heap: int) -> None:
        """Go on as far as this heap, or until a period is proven."""
        with self._limits.meter() as meter:
            meter.describe = lambda _: f"heap {self.last + 1:,}, after order {self.monoid.order:,}"
            work = Work(meter)
            while not self.knows(heap):
                self._add_heap(work)
                elements = self.monoid.elements[self._stand_ins]
                values = array("I", elements.astype(np.uint32).tobytes())
                self.period = self.rules.period(values, len(values))
                work.count(10 * len(values), positions=6)

    def _add_heap(self, work: Work) -> None:
        heap = self.last + 1
        splits = self._splits_of(heap, work)
        moves = splits.shape, splits.tobytes()
        first = self._first_with.get(moves, heap) if len(splits) else 0
        if first == heap:
            verifier, self._verifier = self._verifier, None  # it is spoilt if the work is cut short
            self.monoid, self._verifier = self._with_new_heap(splits, verifier, work)
        else:
            self.monoid = self.monoid.with_heap(IDENTITY)
        self._first_with[moves] = first
        self._stand_ins.append(first)
        self._splits.append(splits if first == heap else NO_SPLITS)

    def _splits_of(self, heap: int, work: Work) -> Ints:
        """Return a heap's different splits, each as a row that is padded with zeros."""
        splits: list[Split] = []
        for split in self.rules.splits(heap):
            splits.append(split)
            if len(splits) % SPLITS_AT_ONCE == 0:
                work.count(SPLITS_AT_ONCE * IN_PYTHON, positions=0)
        if not splits:
            return NO_SPLITS
        width = max(1, *map(len, splits))
        rows = np.array([split + (0,) * (width - len(split)) for split in splits], np.int64)
        return np.unique(np.sort(np.array(self._stand_ins)[rows]), axis=0)

    def _with_new_heap(
        self, splits: Ints, verifier: Verifier | None, work: Work
    ) -> tuple[Candidate, Verifier]:
        """Return the quotient with one more heap, and the verifier that has proven it."""
        heap, monoid = self.last + 1, self.monoid
        if verifier is None:
            verifier = Verifier(monoid, work)
            verifier.first_failure(self._splits)
        # Most heaps get an element that is there already.
        options = elements_of(splits, monoid.elements, monoid.times)
        latest_failure: Heaps = ()
        best_element = IDENTITY
        for element in verifier.possible_elements(options):
            if (failure := verifier.add(heap, element, options)) is None:
                return monoid.with_heap(element), verifier
            latest_failure, best_element = max((latest_failure, best_element), (failure, element))
        # The one that fails last is the best start for a larger monoid.
        monoid, all_splits = monoid.with_heap(best_element), [*self._splits, splits]
        for _ in range(MOST_ROUNDS):
            verifier = Verifier(monoid, work)
            if (failure := verifier.first_failure(all_splits)) is None:
                return monoid, verifier
            monoid = refined(monoid, failure, all_splits, work)
        raise LimitError(f"No candidate is right in {MOST_ROUNDS} rounds. It may be infinite.")
