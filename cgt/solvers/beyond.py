"""Answer for positions outside a game that has been settled whole, by what is settled.

Only the new positions are searched, in Python. Wherever play leads back inside, it is looked up.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from cgt.errors import CycleError
from cgt.model.answers import Answers
from cgt.model.grades import DRAWN, ENDING, ENDLESS, MOVE, OUTCOMES, after_move, grade_of, timed_of
from cgt.model.theories import Remoteness, Scores
from cgt.protocol import P
from cgt.protocol.twins import Likeness
from cgt.solvers.graph import grades_of
from cgt.solvers.numbered import explore_in_python
from cgt.solvers.search.interpreted import Search

SECONDS_EACH = 0.3e-6  # that a compiled solve takes, for lack of a timing


@dataclass(frozen=True)
class Settled:
    """Stands for any position with this grade, by a line of forced moves that is as long."""

    grade: int

    def options(self) -> list["Settled"]:
        if self.grade == ENDLESS:
            return [self]
        return [Settled(after_move(self.grade, True, -MOVE))] if self.grade >= MOVE else []


class Backed(dict[P, Any]):
    """The worths of a search, which finds in `get` those of some answers too."""

    def __init__(self, inside: Answers[P, Any]) -> None:
        self._inside = inside

    def get(self, key: P, _: None = None, /) -> Any:  # type: ignore[override]
        return self[key] if key in self else self._inside.get(key)


class Beyond(Answers[P, Any]):
    def __init__(self, inside: Answers[P, Any]) -> None:
        super().__init__(inside.job, inside.theory)
        self.by_twins, self.compiled, self.solver = inside.by_twins, inside.compiled, inside.solver
        self.could_compile = inside.job.compile is not False
        self.seconds = inside.seconds
        self.seconds_anew = max(inside.seconds, SECONDS_EACH * sum(inside.counts().values()))
        self._worths = Backed(inside)

    def get(self, position: P) -> Any:
        return self._worths.get(self.job.key(position))

    def extend(self, position: P) -> None:
        if self.get(position) is not None:
            return
        if isinstance(self.theory, Scores):
            search = Search(
                replace(self.job, all=False, stored_by_twins=self.by_twins), self.theory
            )
            search.worths = self._worths
            search.extend(position)
        else:
            self._work_back_to(position)

    def _work_back_to(self, start: P) -> None:
        job, rules = self.job, self.job.rules

        def stream_of(node: Any) -> Iterator[tuple[Any, int]]:
            if isinstance(node, Settled):
                yield from ((option, True) for option in node.options())
                return
            for option in rules.options(node):
                worth = self._worths.get(key := job.key(option))
                yield (
                    key if worth is None else Settled(grade_of(worth)),
                    rules.passes_turn(node, option),
                )

        def result_of(node: Any) -> int:
            return OUTCOMES[node.grade] if isinstance(node, Settled) else rules.result(node)

        numbering, streams = explore_in_python(job, [job.key(start)], stream_of, result_of)
        grades = grades_of(job, streams, compiled=False).tolist()
        nodes = zip(numbering.positions(range(len(grades))), grades, strict=True)
        found = {node: grade for node, grade in nodes if not isinstance(node, Settled)}
        has_draws = any(grade & ENDING >= DRAWN for grade in found.values())
        if has_draws and self.by_twins and not job.twins_agree(Likeness.PLAY, start):
            raise CycleError(f"The twins of {rules.name} may make cycles that play has not.")
        for key, grade in found.items():
            timed = timed_of(grade)
            self._worths[key] = timed if isinstance(self.theory, Remoteness) else timed.outcome
