"""The merits of moves, compiled. They are apart from the rules, which need no hint to compile."""

from contextlib import suppress

from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.packing import unpack
from cgt.compiler.rules import CompiledRules
from cgt.compiler.source import NotCompiled
from cgt.compiler.successors import BareRules
from cgt.compiler.trust import TESTED, Trusted
from cgt.model.keys import Ints, Packing
from cgt.protocol import P
from cgt.solvers.proof.merits import Merits, hinted, unhinted


def rate(merits: Merits, packing: Packing, records: Ints, at: int, side: int, points: int) -> int:
    return merits.of(unpack(packing, records, at), side, points)


class Rating(Trusted[P]):
    """A trap costs nothing here but a move's place in the order."""

    def __init__(self, rules: CompiledRules[P], merits: Merits) -> None:
        self._sample = rules.records(rules.sample[:: 1 + len(rules.sample) // TESTED])
        super().__init__(rules.job, Entry(rate, (merits, rules.packing), "aiii"))

    def _test(self) -> list[int]:
        context = Context()
        return [min(0, self._program.call("rate", context, each, 0, 1, 0)) for each in self._sample]


def rating_for(rules: CompiledRules[P]) -> Rating[P] | None:
    job = rules.job
    if merits := hinted(job):
        try:
            return Rating(rules, merits)
        except NotCompiled as reason:
            job.note(
                "hint", f"{job.rules.name}.estimate() does not compile, and is left out: {reason}"
            )
    if merits := unhinted(job, BareRules(job)):
        with suppress(NotCompiled):
            return Rating(rules, merits)
    return None
