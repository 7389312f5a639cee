"""Test that a game's twins have the same moves, where it declares that they do."""

from collections.abc import Iterator
from typing import Generic

from cgt.model.twins import require_symmetry
from cgt.protocol import P
from cgt.protocol.twins import Likeness
from cgt.runtime.units import plural
from cgt.study.check.sample import Sample


class TwinCheck(Generic[P]):
    """Tests `symmetries` and `cgt.symmetric`, once at each position. A fault is a RulesError."""

    def __init__(self, sample: Sample[P]) -> None:
        self._sample, self._job, self._rules = sample, sample.job, sample.rules
        self._tested: set[P] = set()
        self._is_sample_whole = sample.whole and not sample.job.spaced  # a space may hold more
        self.has_symmetries = self._rules.has_twins and bool(self._job.symmetry_tests)

    def test_sample(self) -> str:
        """Test each declared symmetry at every position of the sample, and describe the result."""
        job, positions = self._job, self._sample.positions
        with job.limits.meter(len(positions)) as meter:
            for position in meter.each(positions):
                for each in dict.fromkeys([position, *self._rules.parts(position)]):
                    job.symmetry_tests.test_at(each)
        self.test(positions)
        self._tested.update(positions)
        return self._describe(self._is_sample_whole)

    def test_whole(self, positions: list[P]) -> Iterator[str]:
        """Test all the positions of a game. Yield a line if it says more than the sample's."""
        self.test(positions)
        if (
            self.has_symmetries
            and self._rules.likeness is Likeness.PLAY
            and not self._is_sample_whole
        ):
            yield self._describe(is_whole=True)

    def test(self, positions: list[P]) -> None:
        """Compare some positions with their twins, if those are declared to play alike."""
        if self._rules.likeness is not Likeness.PLAY:
            return
        job = self._job
        new = [position for position in positions if position not in self._tested]
        with job.limits.meter(len(new)) as meter:
            for position in meter.each(new):
                with job.symmetry_tests.naming_the_fault(position):
                    require_symmetry(self._rules, position)
        self._tested.update(new)

    def _describe(self, is_whole: bool) -> str:
        tested = plural(len(self._tested), "position")
        return f"The symmetries hold on {'all' if is_whole else 'a sample of'} {tested}."
