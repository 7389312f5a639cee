"""Canonical forms from the graph of a partizan game, and the counts of its outcome classes."""

from collections.abc import Iterable, Mapping

import numpy as np

from cgt.compiler.source import NotCompiled
from cgt.model.arrays import Ints
from cgt.model.cases import LEFT, RIGHT
from cgt.model.flags import FLAG_BITS, SECOND
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms, PartizanOutcomes
from cgt.protocol import P
from cgt.solvers.extension import LayeredValues
from cgt.solvers.numbered import Adjacency
from cgt.solvers.partizan_graph import (
    CountedClasses,
    Pairs,
    PartizanGraph,
    compiles_kernels,
    graph_of_parts,
    graph_of_positions,
    options_first,
    outcome_pairs,
    outcomes_by_retrograde,
    outcomes_in_order,
)
from cgt.solvers.search.interpreted import Search
from cgt.solvers.search.terms import forms_by_terms
from cgt.solving.solution import Solution
from cgt.solving.solver import note_fallback
from cgt.values.loopy.values import AnyValue


def compiled_forms(job: Job[P]) -> "NumberedForms[P] | None":
    """Find the value of every part that play reaches. Return None if there is a cycle."""
    graph, known = graph_of_parts(job)
    order = options_first(job, graph)
    return None if order is None else NumberedForms(job, graph, order, known)


def count_all(search: Search[P, AnyValue], compiled: bool) -> Solution[P]:
    """Do a job for all positions, going on from what a search by parts holds.

    The counts need only who wins, so no whole position of a game with parts is given a value
    until it is asked for.
    """
    job = search.job
    if job.rules.has_parts or search.takes_cycles:
        _value_starts(search, compiled and not search.takes_cycles)
    else:
        search.glance()
    graph = graph_of_positions(job, compiled)
    order = options_first(job, graph)
    if order is None:
        search.settle_starts()  # which meets the cycle, unless parts do away with it
        job.require_real_cycles()
        pairs = outcome_pairs(outcomes_by_retrograde(job, graph))
        return CountedForms(search, graph, pairs, has_cycles=True)
    if job.rules.has_parts or search.takes_cycles:
        return CountedForms(search, graph, outcome_pairs(outcomes_in_order(job, graph, order)))
    forms = NumberedForms(job, graph, order, known={})
    search.build_on(LayeredValues(forms))
    search.settle_starts()
    return CountedForms(search, graph, forms.outcome_pairs())


def _value_starts(search: Search[P, AnyValue], compiled: bool) -> None:
    job = search.job
    if compiled and any(search.stored_value(start) is None for start in job.starts):
        try:
            if forms := compiled_forms(job):
                search.build_on(LayeredValues(forms))
        except NotCompiled as reason:  # the moves may yet compile without `parts`
            note_fallback(job, reason)
    search.settle_starts()
    # The best moves come with their values. If one is too large, the plan must hear of it now.
    search.settle(job.rules.options(job.position))


class NumberedForms(Solution[P]):
    """The canonical form of every part in a graph."""

    stored_theory: CanonicalForms

    def __init__(
        self, job: Job[P], graph: PartizanGraph[P], order: Ints, known: dict[int, AnyValue]
    ) -> None:
        super().__init__(job, job.require(CanonicalForms))
        self.merges_twins, self.compiled, self.stores_all = job.merges_twins, graph.compiled, False
        self._numbering, self._forms = graph.numbering, _forms_in_order(job, graph, order, known)

    def stored_value(self, position: P) -> AnyValue | None:
        terms = []
        for part in self.job.rules.parts(position):
            if (number := self._numbering.number(self.job.key(part))) is None:
                return None
            terms.append(self._forms[number])
        return self.stored_theory.total(terms, self.job.limits)

    def outcome_pairs(self) -> Pairs:
        implied = self.stored_theory.implied
        by_form = {form: PartizanOutcomes.pack(implied(form)) for form in set(self._forms)}
        return np.fromiter(map(by_form.__getitem__, self._forms), np.uint8)


class CountedForms(CountedClasses[P]):
    """A search by parts, beside the list of all positions and the counts of their classes."""

    def __init__(
        self,
        search: Search[P, AnyValue],
        graph: PartizanGraph[P],
        pairs: Pairs,
        has_cycles: bool = False,
    ) -> None:
        super().__init__(search.job, search.stored_theory)
        self.merges_twins, self.compiled = search.merges_twins, graph.compiled
        self._search, self._has_cycles = search, has_cycles
        self.hold(graph, pairs)

    def stored_counts(self) -> Mapping[str, int]:
        return ({"draw": 0} if self._has_cycles else {}) | dict(super().stored_counts())

    def stored_value(self, position: P) -> AnyValue | None:
        return self._search.stored_value(position)

    def store_also(self, position: P) -> None:
        self._search.store_also(position)

    def held_value(self, position: P) -> AnyValue | None:
        self.store_also(position)  # play in a part that was left out may make new ones
        return self.stored_value(position)


def _forms_in_order(
    job: Job[P], graph: PartizanGraph[P], order: Ints, known: dict[int, AnyValue]
) -> list[AnyValue]:
    """Return the canonical form of each part of a graph. In `order`, each follows its options.

    Only a graph that was explored by compiled rules has `known` forms.
    """
    theory = job.require(CanonicalForms)
    with job.limits.meter(graph.size) as meter, theory.working(meter.check_limits):
        if compiles_kernels(job, graph):
            return forms_by_terms(job, graph.adjacency, order, known, meter)
        assert not known
        return _forms_of_whole_options(theory, graph.adjacency, meter.each(order.data))


def _forms_of_whole_options(
    theory: CanonicalForms, adjacency: Adjacency, order: Iterable[int]
) -> list[AnyValue]:
    """Find each form in Python, for a graph in which each link is a whole option."""
    starts, links = adjacency.starts.data, adjacency.links.data
    forms = [theory.zero()] * len(adjacency.bits)
    combined: dict[tuple[frozenset[AnyValue], frozenset[AnyValue]], AnyValue] = {}
    for number in order:
        left, right = [], []
        for link in links[starts[number] : starts[number + 1]]:
            if link & SECOND:
                right.append(forms[link >> FLAG_BITS])
            else:
                left.append(forms[link >> FLAG_BITS])
        options = frozenset(left), frozenset(right)
        if (form := combined.get(options)) is None:
            form = combined[options] = theory.combine([(LEFT, left), (RIGHT, right)])
        forms[number] = form
    return forms
