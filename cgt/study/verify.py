"""Test a sample of a saved table against the rules."""

from dataclasses import replace
from random import Random

from cgt.model.walk import wander
from cgt.protocol import Game, P
from cgt.runtime.limits import Limits
from cgt.solving.cache import first_of, is_usable_for
from cgt.solving.entry import new_job, open_solution
from cgt.solving.saved.matching import hold_table_to_rules
from cgt.tables.table import Table

SAMPLED = 3000  # positions of a space


def verify_sample(game: Game[P], table: Table, limits: Limits, random: Random) -> int:
    """Test what a table holds for some random positions, and return how many were tested."""
    manifest = table.manifest
    asked = new_job(game, None, table=table, limits=limits, remoteness=manifest.remoteness)
    asked = replace(asked, tolerance=manifest.facts.get("tolerance", asked.tolerance))
    stored = first_of(open_solution(asked, position_given=False))
    job = stored.job
    sample = set(wander(job, None, random))
    if job.space is not None:
        sample |= {job.space.unrank(random.randrange(job.space.size)) for _ in range(SAMPLED)}
    # Remoteness that twins have spoilt is never given out, so it is no fault.
    theory = (
        stored.stored_theory
        if is_usable_for(stored, stored.stored_theory, job.position)
        else job.outcome_theory
    )
    hold_table_to_rules(table, stored, theory, sample)
    return len(sample)
