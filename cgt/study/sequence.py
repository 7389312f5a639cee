"""The Grundy values of single heaps, from heap 0 on."""

from dataclasses import replace

from cgt.errors import InputError
from cgt.model.job import Job
from cgt.solvers.tuned.heaps import GrundySequence, HeapAnswers, Heaps, method_for, no_sequence
from cgt.solving import planner

UP_TO, UP_TO_FOR_PROOF = 1000, 10_000  # the last heap, by default


def default_up_to(job: Job[tuple[int, ...]]) -> int:
    _require_sequence(job)
    return UP_TO_FOR_PROOF if method_for(job).proves_periods else UP_TO


def grundy_sequence(job: Job[tuple[int, ...]], up_to: int) -> GrundySequence:
    """The values of the heaps from 0 to `up_to`, with their period if those heaps prove it."""
    _require_sequence(job)
    answers = planner.solve(replace(job, position=(up_to,) if up_to else ()), Heaps())
    assert isinstance(answers, HeapAnswers)
    answers.sequence.seek_period()
    return answers.sequence


def _require_sequence(job: Job[tuple[int, ...]]) -> None:
    if reason := no_sequence(job):
        raise InputError(f"Cannot list a Grundy sequence for {job.rules.name}: {reason}.")
