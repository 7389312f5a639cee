"""What is asked of each cell: some of the keys that `cgt solve --json` has."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from cgt.errors import InputError
from cgt.model.job import Job
from cgt.model.kinds import Kind
from cgt.model.theories import (
    Facts,
    GrundyValues,
    PartizanOutcomes,
    Remoteness,
)
from cgt.protocol import P
from cgt.solving.cache import solution_for, verdict_on
from cgt.solving.catalogue import suggestion
from cgt.solving.report import Contents, Report
from cgt.solving.solution import Solution

WHO_WINS = PartizanOutcomes.keys
SOURCE = ("solver", "compiled", "seconds")
MOVES = ("position", "best_moves", "moves", "line")
TOTALS = ("counted", "positions", "counts", "histogram", "longest")
MOST_BEST_MOVES = 1000


@dataclass(frozen=True)
class Question:
    keys: tuple[str, ...]

    def asks(self, keys: Collection[str]) -> bool:
        return any(key in keys for key in self.keys)

    @property
    def is_about_value(self) -> bool:
        """Whether the start's value is all that is asked, which another cell's solve may know."""
        return not self.asks((*SOURCE, *MOVES, *TOTALS))

    def wanted(self, kind: Kind) -> dict[str, Any]:
        """The fields of a `Job` that this needs."""
        by_remoteness = self.asks(("histogram", "longest")) and Remoteness in kind.theories
        return {
            "all": self.asks(TOTALS),
            "grundy": "grundy" in self.keys,
            "remoteness": "remoteness" in self.keys or by_remoteness,
            "winner": set(self.keys) <= set(WHO_WINS),
        }

    def answer(self, solution: Solution[P], start: P) -> Facts:
        solution = solution_for(solution, start)
        verdict = verdict_on(solution, start)
        facts = verdict.facts if self.is_about_value else self._report(solution, start)
        if "outcome" in self.keys:
            theory, value = verdict.values[0]
            facts.setdefault("outcome", theory.label(value))  # in a partizan game, the class
        answer = {key: facts.get(key) for key in self.keys}
        return answer if verdict.source.exact else answer | {"exact": False}

    def _report(self, solution: Solution[P], start: P) -> Facts:
        contents = Contents(
            show=MOST_BEST_MOVES,
            moves="moves" in self.keys,
            totals=self.asks(TOTALS),
            line="line" in self.keys,
            histogram=self.asks(("histogram", "longest")),
        )
        return Report(solution.job.rules.name, solution, start, contents).as_json()


def question(ask: str | Iterable[str] | None, example: Job[P], either_play: bool) -> Question:
    """For a family of which `example` is one, and which may have normal and misère play."""
    if ask is None:
        return Question((_usual_key(example, either_play),))
    words = ask.replace(",", " ").split() if isinstance(ask, str) else map(str, ask)
    keys = tuple(dict.fromkeys(word.strip().lower().replace("-", "_") for word in words))
    facts = [key for theory in example.kind.theories for key in theory.keys]
    known = list(dict.fromkeys([*facts, *MOVES, *TOTALS, *SOURCE]))
    choices = f"Of {example.rules.name}, ask for any of {', '.join(known)}."
    if not keys:
        raise InputError(f"Nothing is asked. {choices}")
    for key in keys:
        if key not in known:
            raise InputError(f"Cannot ask for {key!r}.{suggestion(key, known)}\n{choices}")
    return Question(keys)


def _usual_key(job: Job[P], either_play: bool) -> str:
    """Grundy values, where they cost little more than outcomes do."""
    if either_play and not job.theory.has_tolerance:
        return "outcome"
    if not job.lacks(GrundyValues) and (job.rules.has_parts or job.spaced):
        return "grundy"
    return job.outcome_theory.keys[0]
