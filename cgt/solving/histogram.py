"""How many positions have each worth."""

from typing import Any, Generic, NamedTuple

from cgt.errors import InputError
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.theories import Facts, Remoteness, Scores, Timed
from cgt.protocol import Outcome, P


class Histogram(NamedTuple, Generic[P]):
    rows: list[Facts]  # each has the facts of a worth, and its count of `positions`
    longest: P | None  # a win that takes the most moves


def require_histogram(job: Job[P]) -> None:
    if job.lacks(Remoteness) and job.lacks(Scores):
        raise InputError(
            f"{job.rules.name} has no histogram, as its positions have neither a remoteness nor a "
            "score. --all counts them."
        )


def histogram_of(whole: Answers[P, Any]) -> Histogram[P]:
    theory, spread = whole.theory, whole.spread()
    worths = sorted(spread, key=_order)
    rows = [theory.columns(worth) | {"positions": spread[worth][0]} for worth in worths]
    wins = [each for each in worths if isinstance(each, Timed) and each.outcome is Outcome.WIN]
    return Histogram(rows, spread[wins[-1]][1] if wins else None)


def _order(worth: Timed | int) -> tuple[float, ...]:
    """Wins, draws and losses, each from the quickest; or scores from the highest."""
    return (-worth.outcome, worth.moves) if isinstance(worth, Timed) else (-worth,)
