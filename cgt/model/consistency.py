"""The one check: a position's value is what its theory makes of its options' values."""

from collections.abc import Callable, Collection

from cgt.errors import RulesError
from cgt.model.job import Job
from cgt.model.theories import Theory, V
from cgt.protocol import P


def hold_to_rules(
    job: Job[P],
    theory: Theory[V],
    source: str,
    positions: Collection[P],
    value_of: Callable[[P], V],
) -> None:
    """Raise RulesError at the smallest position whose value, by some `source`, is at fault."""

    def is_wrong(position: P) -> bool:
        return not theory.agree(value_of(position), theory.expected(position, value_of))

    with job.limits.meter(len(positions)) as meter:
        wrong = set(filter(is_wrong, meter.each(positions)))
    if not wrong:
        return
    position = smallest(job, wrong)
    claimed, expected = value_of(position), theory.expected(position, value_of)
    advice = " Are its parts() independent?" if job.rules.has_parts else ""
    if job.symmetry_tests:
        advice += " Do the rules have all of its symmetries?"
    elif job.rules.has_twins:
        advice += f" Does normalize() keep the {theory.noun}?"
    raise RulesError(
        f"Position {job.rules.show(position)} is {theory.phrase(claimed)} by {source}, "
        f"but {theory.phrase(expected)} by its options.{advice}"
    )


def smallest(job: Job[P], positions: set[P]) -> P:
    """Pick, of some wrong positions, the one that best shows the fault."""
    if job.space is not None:
        return min(positions, key=job.space.rank)
    # A fault spreads to the positions that lead to it, so look where it does not come from.
    sources = [p for p in positions if positions.isdisjoint(job.rules.options(p))]
    return min(sources or positions, key=lambda p: (len(text := job.rules.format(p)), text))
