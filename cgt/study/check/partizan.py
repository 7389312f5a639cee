"""Hold the values of a partizan game against its rules, and against plain search."""

from cgt.errors import RulesError
from cgt.model.job import Job
from cgt.model.partizan import PLAYERS, opponent, wins_moving_first
from cgt.model.solution import Solution
from cgt.protocol import P
from cgt.study.check.solvers import CrossCheck, smallest


class PartizanCheck(CrossCheck[P]):
    small_size = (20_000, 200_000)

    def _compare_whole(
        self, job: Job[P], positions: list[P], large: dict[str, Solution[P]]
    ) -> list[str]:
        """Values come from parts and twins. Here each position stands whole, as it is."""
        from cgt.values import Value

        solutions, rules = self._solve(job), self.rules
        for name, solution in solutions.items():
            with job.limits.meter(len(positions)) as meter:
                values = {position: solution.value(position) for position in meter.each(positions)}
            wrong = set()
            with job.limits.meter(len(positions)) as meter:
                for position, value in meter.each(values.items()):
                    after = {
                        who: [values[to] for to in rules.options(position, who)] for who in PLAYERS
                    }
                    searched = [
                        any(not wins_moving_first(to, opponent(who)) for to in after[who])
                        for who in PLAYERS
                    ]
                    claimed = [wins_moving_first(value, who) for who in PLAYERS]
                    if searched != claimed or value != Value(after["left"], after["right"]):
                        wrong.add(position)
            if wrong:
                position = smallest(job, wrong)
                raise RulesError(
                    f"By {name}, {rules.show(position)} is worth {values[position]}, but its "
                    "options make it another value. Check its parts() and normalize()."
                )
        return list(solutions)
