"""Random games of chance, and a plain solver for them."""

from dataclasses import dataclass

import cgt
from cgt.solvers.iteration import kernels


@dataclass(frozen=True)
class Tangle(cgt.ChanceGame):
    """A random graph with components of many sizes, extra turns, and all three endings.

    A throw of 0 always leads down, so play ends. Another may lead up, within a block.
    """

    seed: int = 0
    size: int = 100

    def random(self, *numbers):
        mixed = self.seed
        for number in numbers:
            mixed = (mixed * 48271 + number * 7919 + 1) % 1_000_003
        return mixed * mixed % 1_000_003

    def start(self):
        return self.size - 1

    def turn(self, position):
        return self.random(position, 7) % 2

    def throws(self, position):
        if position > 2:
            ways = 1 + self.random(position, 8) % 3
            yield 0, ways / 7
            yield 1, 3 / 7
            yield 2, (4 - ways) / 7

    def options(self, position, throw):
        block = 32 if position // 32 % 2 else 1 + position // 64 % 4
        top = min(self.size - 1, position // block * block + block - 1) if throw else position - 1
        for move in range(1 + self.random(position, throw) % 3):
            yield max(0, top - self.random(position, throw, move) % (block + 3))

    def result(self, position):
        return cgt.Outcome(position - 1)


def plain_chances(game):
    """Sweep all that the start reaches, until no chance changes by more than rounding."""
    moves, waiting = {}, [game.start()]
    while waiting:
        if (position := waiting.pop()) not in moves:
            throws = game.throws(position)
            moves[position] = [(p, [*game.options(position, throw)]) for throw, p in throws]
            waiting += [option for _, options in moves[position] for option in options]
    sign, has_turns = -1 if game.misere else 1, "turn" in vars(type(game))
    chances = {each: 0.5 if moves[each] else (sign * game.result(each) + 1) / 2 for each in moves}
    turns = {each: game.turn(each) if has_turns else each for each in moves}

    def after(position, option):
        keeps_turn = has_turns and turns[position] == turns[option]
        return chances[option] if keeps_turn else 1 - chances[option]

    change = 1
    while change > 1e-14:
        change = 0
        for position in sorted(filter(moves.get, moves)):
            chance = sum(p * max(after(position, to) for to in tos) for p, tos in moves[position])
            change, chances[position] = max(change, abs(chance - chances[position])), chance
    return chances


def shrink_the_work(monkeypatch):
    """Make batches tiny, treat every component as large, and share out a level of a few."""
    for name in ("COMPILED", "IN_PYTHON"):
        monkeypatch.setattr(kernels, name, kernels.Sizes(batch=40, small=0, work=5, wide=4))
