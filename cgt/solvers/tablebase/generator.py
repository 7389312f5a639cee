"""Solve some tiers and all that they lead to, a component at a time."""

from typing import Generic

from cgt.protocol import P
from cgt.runtime.progress import Meter
from cgt.solvers.tablebase.component import Component, UnplannedRoute
from cgt.solvers.tablebase.planning import Plan, Planner
from cgt.solvers.tablebase.rules import TierRules
from cgt.solvers.tablebase.solved import HeldTier, TierStore
from cgt.solvers.tablebase.tiers import Tier
from cgt.solvers.tablebase.values import Entries

WORTH_OPTIMISING = 1_000_000  # entries, from which the rules are compiled thoroughly


class TablebaseGenerator(Generic[P]):
    """Adds tiers to a store. After an interruption it goes on from the last whole component."""

    def __init__(self, store: TierStore[P]) -> None:
        self.store, self.job = store, store.tiers.job
        self.rules = TierRules(store.tiers)
        self.planner = Planner(self.rules, store)
        self._loaded: dict[Tier, Entries] = {}

    def plan(self, starts: list[P], compiled: bool) -> Plan:
        """Plan for the tiers of some positions, and ready the rules. May raise NotCompiled."""
        roots = [self.rules.meet(start) for start in starts]
        for root in set(roots) - self.store.solved.keys():
            self.planner.require_room_for(root)
        if not compiled:
            self.rules.stop_compiling()
            return self.planner.plan(roots)
        self.store.tiers.kernels.compile()
        self.rules.compile()
        return self._plan_and_refit(roots)

    def _plan_and_refit(self, roots: list[Tier]) -> Plan:
        plan = self.planner.plan(roots)
        if self.rules.are_compiled:  # they may have trapped too often
            self.rules.compile()  # again, if the fields of some new tier do not fit the keys
        return plan

    def follow(self, plan: Plan, meter: Meter) -> None:
        """Solve the components of a plan, and any others that they prove to need."""
        roots = list(plan.leads_to)
        while plan.components:
            self.planner.require_room(plan)
            if plan.entries >= WORTH_OPTIMISING:
                self.rules.improve()
            meter.total = meter.done + plan.entries
            for component in plan.components:
                done = meter.done
                try:
                    self._solve(component, plan.needs(component), meter)
                except UnplannedRoute as unplanned:
                    meter.done = done
                    self.planner.survey_whole(unplanned.args[0])
                    break
            plan = self._plan_and_refit(roots)
        self._loaded.clear()

    def _solve(self, component: list[Tier], needs: set[Tier], meter: Meter) -> None:
        tiers, solved = self.store.tiers, self.store.solved
        self._loaded = {tier: self._loaded[tier] for tier in needs & self._loaded.keys()}
        for tier in needs - self._loaded.keys():
            self.job.limits.check_time()
            self._loaded[tier] = solved[tier].load()
        held = {}
        for tier, entries in Component(self.rules, component, self._loaded, meter).solve().items():
            leads_to = {tiers.stored(route.tier) for route in self.rules.routes(tier)}
            held[tier] = HeldTier(entries, list(leads_to))
        self.store.add(held)
        self._loaded |= {tier: each.load() for tier, each in held.items()}
