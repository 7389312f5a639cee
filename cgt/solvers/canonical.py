"""The canonical form of a partizan game, by a search that values each component once."""

import gc
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeAlias

from cgt.errors import CycleError
from cgt.model.job import Job
from cgt.model.partizan import PartizanSolution
from cgt.model.solution import Solution
from cgt.protocol import P, PartizanGame, defines
from cgt.runtime.limits import Meter
from cgt.solvers.solver import Solver
from cgt.values import Value
from cgt.values.arithmetic import add, build
from cgt.values.forms import ZERO, Form
from cgt.values.memo import guarded, watched
from cgt.values.value import wrap

# Work that yields each component whose value it lacks, and resumes once that is stored.
Task: TypeAlias = Generator[P, None, None]


class Canonical(Solver):
    name = "canonical"
    _partizan = True

    def refusal(self, job: Job[Any]) -> str | None:
        if not isinstance(job.game, PartizanGame):
            return "it is for partizan games"
        if job.game.misere or defines(job.game, "result") or defines(job.game, "turn"):
            return "canonical forms hold only where players alternate and the last move wins"
        return None

    def cost(self, job: Job[Any]) -> float:
        return 1.0

    def solve(self, job: Job[P]) -> Solution[P]:
        solution = Valued(job)
        solution._value(job.position)
        return solution


class Valued(PartizanSolution[P]):
    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        self._forms: dict[P, Form] = {}

    def _value(self, position: P) -> Value:
        if position not in self._forms:
            with self.job.limits.meter() as meter, _uncollected():
                Search(self.job, self._forms, meter).settle(position)
        return wrap(self._forms[position])


@contextmanager
def _uncollected() -> Iterator[None]:
    """The search keeps all that it makes, so looking for garbage meanwhile only costs time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class Search(Generic[P]):
    """Fills `forms` with the values of sums, of components as they come, and of their twins."""

    def __init__(self, job: Job[P], forms: dict[P, Form], meter: Meter) -> None:
        assert isinstance(job.game, PartizanGame)
        self.job, self.game, self.forms, self.meter = job, job.game, forms, meter
        self.work = meter.stride
        self.reported = len(forms)
        self.position = job.position  # the one last handed to the game, to blame

    def settle(self, root: P) -> None:
        stack = [self.total(root)]
        path: dict[P, None] = {}  # the open components, in order
        try:
            with watched(self.check_limits):
                while stack:
                    for needed in stack[-1]:
                        if needed in path:
                            raise self.cycle([*path], needed)
                        path[needed] = None
                        stack.append(self.component(needed))
                        break
                    else:
                        stack.pop()
                        if path:
                            path.popitem()
        except Exception as error:
            raise self.job.rules.diagnose(error, self.position) from error
        self.meter.done += len(self.forms) - self.reported

    def total(self, position: P) -> Task[P]:
        """A position is worth the sum of its parts."""
        forms, total = self.forms, ZERO
        self.position = position
        for part in tuple(self.game.parts(position)):
            if (form := forms.get(part)) is None:
                twin = self.game.normalize(part) if self.job.merges_twins else part
                if twin is None:
                    twin = self.job.key(part)  # the guarded call names the mistake
                if (form := forms.get(twin)) is None:
                    yield twin
                    form = forms[twin]
                forms[part] = form
            total = form if total is ZERO else guarded(add, total, form)
        forms[position] = total

    def component(self, position: P) -> Task[P]:
        """A part is worth {its left options | its right options}."""
        forms, game = self.forms, self.game
        left: set[Form] = set()
        right: set[Form] = set()
        for found, options in ((left, game.left_options), (right, game.right_options)):
            self.position = position
            for option in options(position):
                self.work -= 1
                if not self.work:
                    self.report()
                if (form := forms.get(option)) is None:
                    yield from self.total(option)
                    form, self.position = forms[option], position
                found.add(form)
        forms[position] = guarded(build, left, right)

    def report(self) -> None:
        self.meter.advance(len(self.forms) - self.reported)
        self.work, self.reported = self.meter.stride, len(self.forms)
        self.check_limits()

    def check_limits(self) -> None:
        self.job.limits.check_time()
        self.meter.watch_memory(reserve=2 * sys.getsizeof(self.forms))

    def cycle(self, path: list[P], repeated: P) -> CycleError:
        rules = self.job.rules
        return rules.cycle(path, repeated, "so it has no canonical form")
