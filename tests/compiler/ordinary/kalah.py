"""Kalah. Style: one flat tuple of ints, lists and slices, turn()."""

from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class Kalah(cgt.Game[tuple[int, ...]]):
    """South's pits and store, North's pits and store, then the player to move.

    As in Irving, Donkers and Uiterwijk, a last seed in an empty pit of one's own is
    captured even if the pit opposite is empty.
    """

    pits: int = 3
    seeds: int = 2

    def start(self):
        side = (self.seeds,) * self.pits + (0,)
        return side + side + (0,)

    def turn(self, position):
        return position[-1]

    def options(self, position):
        *board, player = position
        n = self.pits
        if not any(board[:n]) or not any(board[n + 1 : -1]):
            return
        first = player * (n + 1)
        store = first + n
        their_store = (store + n + 1) % len(board)
        for pit in range(first, store):
            if board[pit] == 0:
                continue
            new = board.copy()
            hand, new[pit] = new[pit], 0
            i = pit
            while hand:
                i = (i + 1) % len(new)
                if i != their_store:
                    new[i] += 1
                    hand -= 1
            if first <= i < store and new[i] == 1:
                opposite = 2 * n - i
                new[store] += new[opposite] + 1
                new[i] = new[opposite] = 0
            yield (*new, player if i == store else 1 - player)

    def result(self, position):
        *board, player = position
        lead = sum(board[: self.pits + 1]) - sum(board[self.pits + 1 :])
        if player == 1:
            lead = -lead
        if lead == 0:
            return cgt.Outcome.DRAW
        return cgt.Outcome.WIN if lead > 0 else cgt.Outcome.LOSS
