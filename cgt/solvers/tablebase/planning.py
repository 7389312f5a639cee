"""Find the tiers that are to be solved, their order, and the memory and the disk that they need.

A sample of each tier shows where it leads. That can only leave a tier out, so a refusal is sure. If
the solve then meets a move that the sample has missed, it plans again.
"""

from collections.abc import Iterable
from random import Random
from typing import Generic

import numpy as np

from cgt.errors import LimitError
from cgt.model.arrays import Ints
from cgt.model.promises import Promises
from cgt.protocol import P
from cgt.runtime.units import format_bytes, format_count, plural, times
from cgt.solvers.tablebase.component import BATCH, BATCH_IN_PYTHON
from cgt.solvers.tablebase.kernels import Masks
from cgt.solvers.tablebase.rules import TierRules
from cgt.solvers.tablebase.solved import TierStore
from cgt.solvers.tablebase.tiers import Tier

MOST_TIERS = 20_000
MOST_ENTRIES = 1 << 50  # of one tier, whatever the memory
SAMPLED = 512  # entries of a tier; and of a large one, this share more:
SHARE_SAMPLED, MOST_SAMPLED = 0.001, 1 << 15
SYMMETRY_TESTS, MOST_SYMMETRY_TESTS = 4, 200  # positions of each tier, and in all
TESTED_WHOLE = 4000  # positions, with their images, of a tablebase that is tested at every one
SECONDS_EACH_IN_PYTHON = 100e-6  # for an entry, at the least
MARK_BYTES = 1 / 8  # for each entry of a component
LISTED, WORTH_LISTING = 10, 1_000_000  # tiers in the note, and the entries from which it has them
WORTH_SAVING = 100_000_000  # entries


class Plan:
    """The components to be solved, each after those that it leads to."""

    def __init__(self, leads_to: dict[Tier, set[Tier]], sizes: dict[Tier, int]) -> None:
        """Take the tiers that are unsolved, and the sizes of those and of all that they lead to."""
        import networkx as nx

        graph: nx.DiGraph[Tier] = nx.DiGraph()
        graph.add_nodes_from(leads_to)
        graph.add_edges_from((a, b) for a in leads_to for b in leads_to[a] if b in leads_to)
        condensed = nx.condensation(graph)
        self.components: list[list[Tier]] = [
            list(condensed.nodes[number]["members"]) for number in nx.dfs_postorder_nodes(condensed)
        ]
        self.leads_to, self.sizes = leads_to, sizes
        self.entries = sum(sizes[tier] for tier in leads_to)

    def needs(self, component: list[Tier]) -> set[Tier]:
        """Return the other tiers that a component reads."""
        return set().union(*map(self.leads_to.__getitem__, component)) - set(component)

    def memory(self, keeps_all: bool) -> int:
        """Return the most bytes that its tiers take at one time."""
        peak = 0
        for component in self.components:
            own = sum(map(self.sizes.__getitem__, component))
            read = sum(map(self.sizes.__getitem__, self.needs(component)))
            peak = max(peak, int(own * MARK_BYTES) + (self.entries if keeps_all else own + read))
        return peak


class Planner(Generic[P]):
    """Makes the plans of one solve, and refuses any that cannot fit in memory."""

    def __init__(self, rules: TierRules[P], store: TierStore[P]) -> None:
        self._rules = rules
        self._tiers = rules.tiers
        self._store = store
        self._job = rules.job
        self._surveyed: set[tuple[Tier, bool]] = set()  # with whether the rules were compiled
        self._symmetry_tests = 0
        is_remote = rules.job.cluster not in (None, "local")  # then each worker checks its own
        self._allowance = MOST_ENTRIES if is_remote else rules.job.limits.allowance()

    def plan(self, roots: Iterable[Tier]) -> Plan:
        """Plan for some tiers and all that they lead to, apart from those that are solved."""
        solved, sizes = self._store.solved, {}
        leads_to: dict[Tier, set[Tier]] = {}
        waiting = [tier for tier in dict.fromkeys(roots) if tier not in solved]
        seen, total = set(waiting), 0
        for tier in waiting:
            self.require_room_for(tier)
            self._end_any_trial_past(total + self._tiers.indexes.least_size(tier.counts))
            sizes[tier] = size = self._tiers.indexes.index(tier.counts).size
            total += size
            self._survey_sample(tier, size)
            leads_to[tier] = {self._tiers.stored(each.tier) for each in self._rules.routes(tier)}
            waiting += [each for each in leads_to[tier] - seen if each not in solved]
            seen |= leads_to[tier]
            if len(waiting) > MOST_TIERS:
                raise self._too_many(waiting[-1])
        sizes |= {each: solved[each].index.size for each in seen & solved.keys()}
        return Plan(leads_to, sizes)

    def _end_any_trial_past(self, entries: int) -> None:
        """Check the time, and end a trial in Python if so many entries are sure to outlast it."""
        self._job.limits.forecast(times(entries, SECONDS_EACH_IN_PYTHON))
        self._job.limits.check_time()

    # Refusing

    def require_room_for(self, tier: Tier) -> None:
        """Refuse a tier that cannot fit even alone, before anything is made for it."""
        size = self._tiers.indexes.least_size(tier.counts)
        about = f"The tier {self._tiers.name(tier)} has at least {format_count(size)} entries"
        if size > MOST_ENTRIES:
            raise LimitError(f"{about}, which no machine could hold. Give less material.")
        if size > self._allowance:
            raise self._too_large(f"{about}, so it needs {format_bytes(size)}")

    def require_room(self, plan: Plan) -> None:
        """Refuse a plan that cannot fit the memory or the disk."""
        self._store.require_room(plan.entries)
        needed = plan.memory(self._store.keeps_all_in_memory)
        if needed > self._allowance:
            table_would_do = plan.memory(keeps_all=False) <= self._allowance
            raise self._too_large(f"The tablebase needs {format_bytes(needed)}", table_would_do)

    def _too_large(self, problem: str, table_may_help: bool = False) -> LimitError:
        error = self._job.limits.out_of_memory(f"{problem} of memory, and", self._allowance)
        if table_may_help:
            error.args = (f"{error} With --table DIR, only the tiers in use are held.",)
        return error

    def _too_many(self, example: Tier) -> LimitError:
        return LimitError(
            f"The tablebase has over {format_count(MOST_TIERS)} tiers, such as "
            f"{self._tiers.name(example)}. Each value of a position's other fields makes a tier: "
            "leave out any that the rules do not need, such as a count of the moves."
        )

    # Surveying

    def _survey_sample(self, tier: Tier, size: int) -> None:
        is_compiled = self._rules.are_compiled
        if (tier, is_compiled) in self._surveyed:
            return
        wanted = BATCH_IN_PYTHON
        if is_compiled:
            wanted = SAMPLED + min(int(size * SHARE_SAMPLED), MOST_SAMPLED)
        self._survey(tier, np.array(Random(0).sample(range(size), min(wanted, size))), True)
        self._surveyed.add((tier, is_compiled))

    def survey_whole(self, tier: Tier) -> None:
        """Find all the routes of a tier."""
        size = self._tiers.indexes.index(tier.counts).size
        step = BATCH if self._rules.are_compiled else BATCH_IN_PYTHON
        for first in range(0, size, step):
            self._job.limits.check_time()
            self._survey(tier, np.arange(first, min(first + step, size)), False)

    def _admitted(self, tier: Tier, indexes: Ints) -> Masks:
        _, masks = self._tiers.indexes.index(tier.counts).unrank(indexes)
        return masks[self._rules.are_admitted(tier, masks)] if self._tiers.validates else masks

    def _survey(self, tier: Tier, indexes: Ints, tests_symmetries: bool) -> None:
        """Run the rules on some entries, so that they note the routes."""
        masks = self._admitted(tier, indexes)
        for _ in self._rules.successors(tier, masks):
            pass
        if tests_symmetries and self._symmetry_tests < MOST_SYMMETRY_TESTS:
            for row in masks[:SYMMETRY_TESTS]:
                self._rules.test_symmetries(tier, row)
                self._symmetry_tests += 1

    def test_if_small(self, plan: Plan) -> None:
        """Test the symmetries of a small tablebase: at every position, or else in all play."""
        job, tiers = self._job, self._tiers
        if not job.merges_twins:
            return
        Promises(job).test_if_small(plan.entries)
        if plan.entries * len(tiers.group.elements) <= TESTED_WHOLE:
            for tier in plan.leads_to:
                for row in self._admitted(tier, np.arange(plan.sizes[tier])):
                    job.limits.check_time()
                    self._rules.test_images(tier, row)

    # Describing

    def describe(self, plan: Plan) -> str:
        """Say what a plan will solve, and what that takes."""
        keeps_all, tiers = self._store.keeps_all_in_memory, list(plan.leads_to)
        needs = f"{format_bytes(plan.memory(keeps_all))} of memory"
        if not keeps_all:
            needs += f", and at most about {format_bytes(plan.entries)} of disk"
        done = f", beside {len(self._store.solved):,} that are done" if self._store.solved else ""
        lines = [
            f"Solving {plural(len(tiers), 'tier')} with {format_count(plan.entries)} "
            f"entries{done}. That takes {needs}."
        ]
        if keeps_all and plan.entries >= WORTH_SAVING:
            lines[0] += " Without --table DIR, none of it is saved."
        if plan.entries >= WORTH_LISTING:
            tiers.sort(key=plan.sizes.__getitem__, reverse=True)
            width = len(format_count(plan.sizes[tiers[0]]))
            for tier in tiers[:LISTED]:
                lines.append(
                    f"  {format_count(plan.sizes[tier]):>{width}}  {self._tiers.name(tier)}"
                )
            if tiers[LISTED:]:
                lines.append(f"  and {plural(len(tiers[LISTED:]), 'smaller tier')}")
        return "\n".join(lines)
