from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class Pig(cgt.ChanceGame):
    """Roll a die, again and again; hold to bank the turn's total, or lose it to a 1.

    A position is the mover's score, the other's, the turn's total, and whose turn it is.
    """

    goal: int = 100

    def start(self):
        return (0, 0, 0, 0)

    def throws(self, position):
        if position[1] < self.goal:
            for face in range(1, 7):
                yield face, 1 / 6

    def options(self, position, throw):
        mine, theirs, total, player = position
        if throw == 1:
            yield (theirs, mine, 0, 1 - player)
        else:
            yield (theirs, min(mine + total + throw, self.goal), 0, 1 - player)
            if mine + total + throw < self.goal:
                yield (mine, theirs, total + throw, player)

    def turn(self, position):
        return position[3]

    @cgt.symmetric
    def normalize(self, position):
        return cgt.replace(position, 3, 0)

    def name_move(self, position, option, throw):
        return "pass" if throw == 1 else "roll" if option[2] else "hold"
