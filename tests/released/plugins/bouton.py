"""A solver written against the first release, with members of its own under likely names."""

from functools import reduce
from operator import xor

import cgt


class Bouton(cgt.Solver):
    name = "bouton"
    abilities = "fast"
    theory = begin = "mine"

    def refusal(self, job):
        return None if type(job.game) is cgt.games.Nim and not job.game.misere else "it is no Nim"

    def cost(self, job):
        return 0.0

    def solve(self, job):
        return Xored(job)


class Xored(cgt.Solution):
    answers = book = _book = facts = line = theory = "mine"

    def outcome(self, position):
        return cgt.Outcome.WIN if reduce(xor, position, 0) else cgt.Outcome.LOSS

    def total(self):
        return reduce(xor, self.position, 0)
