"""The answers that one solution has so far, and how it comes by more."""

import gc
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from cgt.errors import LimitError, OutOfMemory
from cgt.model.answers import Answers
from cgt.model.job import KEPT, Job
from cgt.model.theories import Theory, V
from cgt.protocol import P
from cgt.solvers.solver import Solver
from cgt.solving import bids, planner

T = TypeVar("T")

SHARE_KEPT = 0.1  # of the limit of memory: first answers that take less never make room


def can_tell(answers: Answers[P, Any], theory: Theory[V], position: P) -> bool:
    if not (answers.theory is theory or answers.theory.tells(theory)):
        return False
    if not answers.by_twins or answers.job.twins_agree(theory.twins_need, position):
        return True
    check = answers.checked_by
    return bool(check and check.job.theory.tells(theory) and check.get(position) is not None)


def in_terms_of(theory: Theory[V], answers: Answers[P, Any], worth: Any) -> V:
    told: V = worth if isinstance(answers.theory, type(theory)) else answers.theory.implied(worth)
    return told


class Shelf(Generic[P]):
    """Keeps the first answers and the latest few others, within the limit of memory.

    Answers are for one thread at a time, so whoever calls any must hold `lock`.
    """

    def __init__(self, job: Job[P], first: Answers[P, Any], solver: Solver | None) -> None:
        self.job, self.solver, self.exact = job, solver, first.exact
        self.first: Answers[P, Any] | None = first
        self._others: deque[Answers[P, Any]] = deque(maxlen=KEPT)
        self._whole: Answers[P, Any] | None = first if first.whole else None
        self._beyond: Answers[P, Any] | None = None  # what has been added to the first, if whole
        self._held = first.bytes  # by which all these have grown the process
        self.lock = threading.RLock()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, lock=threading.RLock())

    def find(self, position: P, theory: Theory[V]) -> tuple[Answers[P, Any], V]:
        """Some answers that hold a position, made now if need be, and its worth."""
        with self.lock:
            if found := self._look_up(position, theory):
                return found
            with self.job.limits.clock():
                found = self._within_limit(lambda: self._look_up(position, theory, extend=True))
                return found or self._within_limit(lambda: self._add(position, theory))

    def whole(self, theory: Theory[V] | None = None) -> Answers[P, Any]:
        """Answers that hold all that the job counts: in its own theory, or in the one given."""
        with self.lock:
            whole, job = self._whole, self.job
            if theory and not (whole and can_tell(whole, theory, job.position)):
                whole, job = None, job.about(job.position, theory)
            if whole is None:
                whole = self._within_limit(lambda: self._solve(job.for_all()))
                if job is self.job:
                    self._whole = whole
            return whole

    def _look_up(
        self, position: P, theory: Theory[V], extend: bool = False
    ) -> tuple[Answers[P, Any], V] | None:
        if extend and self.first and not self._beyond:
            self._beyond = planner.beyond(self.first)
        for answers in (self.first, *self._others, self._beyond, self._whole):
            if answers and can_tell(answers, theory, position):
                if extend:
                    planner.extend(answers, position)
                if (worth := answers.get(position)) is not None:
                    return answers, in_terms_of(theory, answers, worth)
        return None

    def _add(self, position: P, theory: Theory[V]) -> tuple[Answers[P, Any], V]:
        answers = self._solve(self.job.about(position, theory))
        if self.exact and not answers.exact:
            raise LimitError(
                f"{self.job.rules.show(position)} is outside this exact solution, and too large to "
                "solve on demand. Solve it with all=True, or by itself for an estimate."
            )
        self._others.appendleft(answers)
        return answers, in_terms_of(theory, answers, answers.held(position))

    def _solve(self, job: Job[P]) -> Answers[P, Any]:
        suits = self.solver is not None and bids.suits(self.solver, job)
        return planner.solve(job, self.solver if suits else None)

    def _within_limit(self, work: Callable[[], T]) -> T:
        """Do some work in the memory that is left; if that is too little, make room and redo it."""
        limits = self.job.limits
        if limits.memory is None:
            return work()
        before = limits.resident()
        try:
            if self._held < limits.memory:
                try:
                    with limits.beside(max(self._held, 0)):
                        return work()
                except OutOfMemory as error:
                    if error.needed > limits.memory:  # no amount of room would do
                        raise
            self._make_room(limits.memory)
            return work()
        finally:
            self._held += limits.resident() - before

    def _make_room(self, limit: int) -> None:
        """Let go of answers, which can be made again when they are needed."""
        self._others.clear()
        self._beyond = None
        self.job.history.exact_answers.clear()
        if self._whole is not self.first:
            self._whole = None
        if self.first and self.first.bytes > SHARE_KEPT * limit:
            self.first = self._whole = None
        gc.collect()  # a search that was cut short is held by its own traceback
