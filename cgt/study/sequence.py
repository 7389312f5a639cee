"""The Grundy values of single heaps, or their genus, from heap 0 on."""

from dataclasses import replace

from cgt.errors import InputError, LimitError
from cgt.model.job import Job
from cgt.solvers.tuned.heaps import GrundySequence, Heaps, HeapSolution, no_sequence
from cgt.solvers.tuned.heaps.rules import CodedRules, heap_rules, no_single_heaps
from cgt.solving import runner
from cgt.study.genus import Genera, Genus

# The last heap, by default.
UP_TO = 1000
UP_TO_FOR_PROOF = 10_000
UP_TO_FOR_GENUS = 39


def default_up_to(job: Job[tuple[int, ...]]) -> int:
    if job.game.misere:
        return UP_TO_FOR_GENUS
    _require_sequence(job)
    rules = heap_rules(job)
    is_quick = isinstance(rules, CodedRules) and rules.most_left <= 2
    return UP_TO_FOR_PROOF if is_quick else UP_TO


def grundy_sequence(job: Job[tuple[int, ...]], up_to: int) -> GrundySequence:
    """Return the values of the heaps from 0 to `up_to`, with any period that they prove."""
    _require_sequence(job)
    solution = runner.solve(replace(job, position=(up_to,) if up_to else ()), Heaps())
    assert isinstance(solution, HeapSolution)
    solution.sequence.seek_period()
    return solution.sequence


def genus_sequence(job: Job[tuple[int, ...]], up_to: int) -> tuple[list[Genus], LimitError | None]:
    """Return the genus of each heap from 0 on, and any limit that has stopped the work early."""
    if reason := no_single_heaps(job):
        raise InputError(f"Cannot list the genus of each heap for {job.rules.name}: {reason}.")
    found: list[Genus] = []
    try:
        found.extend(Genera(job).up_to(up_to))
    except LimitError as error:
        return found, LimitError(f"Heap {len(found) - 1:,} is the last that was finished. {error}")
    return found, None


def _require_sequence(job: Job[tuple[int, ...]]) -> None:
    if reason := no_sequence(job):
        raise InputError(f"Cannot list a Grundy sequence for {job.rules.name}: {reason}.")
