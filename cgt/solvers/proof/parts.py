"""The parts of a partizan game, numbered, with their options and the values of the small ones."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Generic, TypeAlias

from cgt.errors import CycleError, Error
from cgt.model.cases import LEFT, RIGHT, Case
from cgt.model.job import Job
from cgt.model.knowledge import knowledge_for
from cgt.model.theories import CanonicalForms
from cgt.protocol import P
from cgt.protocol.scalars import plain_numbers
from cgt.protocol.twins import Likeness
from cgt.values.arithmetic import add, build
from cgt.values.forms import ZERO, Form
from cgt.values.memo import guarded

SMALL = 60  # parts that play in a small one reaches, at most
WORK_OF_AN_OPTION = 8  # of a part, or of a sum

Numbers: TypeAlias = tuple[int, ...]  # of the parts of one position


class PartTable(Generic[P]):
    """Asks the rules about each part once. It reports all work to `spend`, which may raise."""

    def __init__(self, job: Job[P], spend: Callable[[int], None]) -> None:
        self.job, self._spend = job, spend
        self._knowledge = knowledge_for(job, job.require(CanonicalForms))
        self._merges_twins = job.symmetry and job.rules.likeness >= Likeness.VALUE
        self._options_of = job.rules.quick_options(job.position)
        self._numbers: dict[P, int] = {}  # of each part as the rules give it, and of its key
        self._keys: list[P] = []
        self._options: dict[int, list[list[Numbers]]] = {}  # Left's, and Right's
        self._forms: dict[int, Form] = {}
        self._large: set[int] = set()
        self.entries = 0  # that it holds, roughly

    def split(self, position: P) -> Numbers:
        """Return the numbers of a position's parts."""
        try:
            return tuple(sorted(map(self._number, self.job.rules.parts(position))))
        except Error:
            raise
        except Exception as error:  # a part cannot be hashed
            raise self.job.rules.blame(error, position) from error

    def _number(self, part: P) -> int:
        if (number := self._numbers.get(part)) is None:
            key = self.job.rules.normalize(part) if self._merges_twins else plain_numbers(part)
            if (number := self._numbers.get(key)) is None:
                form = self._knowledge.value(key) if self._knowledge else None
                if not isinstance(form, Form | None):
                    raise CycleError(f"{self.job.rules.show(key)} has a loopy value.")
                number = self._numbers[key] = len(self._keys)
                self._keys.append(key)
                if form is not None:
                    self._forms[number] = form
            self._numbers[part] = number
            self.entries += 1
        return number

    def options(self, part: int) -> list[list[Numbers]]:
        """Return Left's options and Right's, each as its parts."""
        if (found := self._options.get(part)) is None:
            try:
                found = [self._split_options(self._keys[part], case) for case in (LEFT, RIGHT)]
            except Error:
                raise
            except Exception as error:
                raise self.job.rules.diagnose(error, self._keys[part]) from error
            self._options[part] = found
            self.entries += sum(map(len, found))
        return found

    def _split_options(self, key: P, case: Case) -> list[Numbers]:
        distinct: dict[Numbers, None] = {}
        for option in self._options_of(key, case):
            self._spend(WORK_OF_AN_OPTION)
            distinct[self.split(option)] = None
        return list(distinct)

    def size(self, part: int) -> int:
        """Count a part's options."""
        left, right = self.options(part)
        return len(left) + len(right)

    def _reached(self, part: int) -> Iterator[int]:
        """Yield the parts of a part's options."""
        return (each for side in self.options(part) for option in side for each in option)

    def form_if_small(self, part: int) -> Form | None:
        """Return a part's value if it is small, or has been given one all the same."""
        if part not in self._forms and part not in self._large:
            if self._is_small(part):
                self.find_form(part)
            else:
                self._large.add(part)
        return self._forms.get(part)

    def _is_small(self, part: int) -> bool:
        queue, seen = [part], {part}
        for each in queue:
            if each in self._forms and each not in self._options:  # a shortcut has valued it
                continue
            self._spend(1)
            new = set(self._reached(each)) - seen
            seen |= new
            if len(seen) > SMALL or not self._large.isdisjoint(new):
                return False
            queue += sorted(new)
        return True

    def find_form(self, part: int) -> None:
        """Find a part's value, however large it is, depth first. Raise CycleError at a cycle."""
        forms = self._forms
        path = {} if part in forms else {part: self._reached(part)}
        while path:
            current, needs = next(reversed(path.items()))
            need = next((each for each in needs if each not in forms), None)
            self._spend(1)
            if need is None:
                left, right = ([*map(self._sum, side)] for side in self.options(current))
                forms[current] = guarded(build, left, right)
                del path[current]
            elif need in path:
                raise self.job.cycle_error([self._keys[each] for each in path], self._keys[need])
            else:
                path[need] = self._reached(need)

    def _sum(self, parts: Numbers) -> Form:
        return guarded(lambda: reduce(add, [self._forms[part] for part in parts], ZERO))
