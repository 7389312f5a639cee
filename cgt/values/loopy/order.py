"""Compare onsides. G <= H if Left, moving second, *survives* H - G (Conway's swivel chair).

She survives if she always has a reply, and play does not go on for ever in G alone: in -G that
would be her loss. If G is a stopper it cannot. A round goes from one pair (G, H) to another:

    Right's move     Left's replies
    G to G^L         (G^L, H^L); or (G^LR, H), a *stall*, which may not be all that she ever does
    H to H^R         (G^R, H^R) or (G, H^RL)
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from cgt.errors import ValueTooLarge
from cgt.values import arithmetic, memo
from cgt.values.loopy.nodes import Node, Onside, is_final, is_stopper, options
from cgt.values.operations import LEFT, RIGHT

MOST_PAIRS = 1_000_000  # that one `Order` may look at

Pair: TypeAlias = tuple[Onside, Onside]
Replies: TypeAlias = list[Pair]  # to one move

_OF_FINAL: dict[Pair, bool] = {}


class Order:
    """Compares onsides, and remembers what it finds of drafts, which must not change meanwhile."""

    def __init__(self) -> None:
        self._of_drafts: dict[Pair, bool] = {}
        self._pairs = 0

    def at_most(self, g: Onside, h: Onside) -> bool:
        known = self.known((g, h))
        return Survival(self, (g, h)).holds() if known is None else known

    def are_equal(self, g: Onside, h: Onside) -> bool:
        return self.at_most(g, h) and self.at_most(h, g)

    def known(self, pair: Pair) -> bool | None:
        """Say whether G <= H, if that needs no play."""
        g, h = pair
        if g is h:
            return True
        if g.stops and h.stops:
            if not (isinstance(g, Node) or isinstance(h, Node)):
                return arithmetic.at_most(g, h)
            (g_left, g_right), (h_left, h_right) = g.stops, h.stops
            if g_left > h_left or g_right > h_right:
                return False
            return True if g_left < h_right else _OF_FINAL.get(pair)
        known = self._of_drafts.get(pair)
        return _OF_FINAL.get(pair) if known is None else known

    def learn(self, pair: Pair, holds: bool) -> None:
        if is_final(pair[0]) and is_final(pair[1]):
            memo.remember(_OF_FINAL, pair, holds)
        else:
            self._of_drafts[pair] = holds

    def count_pair(self) -> None:
        self._pairs += 1
        memo.count_step()
        if self._pairs > MOST_PAIRS:
            raise ValueTooLarge(
                f"A value with cycles may need at most {MOST_PAIRS:,} comparisons at a time."
            )


class Survival:
    """One comparison. Each pair that it meets is assumed to hold, until that is refuted.

    A pair relies on one reply to each move, and tries another only if that one is refuted.
    """

    def __init__(self, order: Order, root: Pair) -> None:
        self._order, self._root = order, root
        self._assumed: dict[Pair, list[tuple[Pair, Replies]]] = {}  # with the pairs that rely on it
        self._refuted: set[Pair] = set()
        self._unexplored: list[Pair] = []
        # Where G is no stopper: for each move in it, the stalls and the other replies.
        self._may_stall: dict[Pair, list[tuple[Replies, Replies]]] = defaultdict(list)

    def holds(self) -> bool:
        self._assume(self._root)
        while self._root in self._assumed:
            if self._unexplored:
                self._explore(self._unexplored.pop())
            elif stalling := self._stalling():
                self._refute(stalling)
            else:
                for pair in self._assumed:
                    self._order.learn(pair, True)
                return True
        return False

    def _assume(self, pair: Pair) -> None:
        if pair not in self._assumed and pair not in self._refuted:
            self._order.count_pair()
            self._assumed[pair] = []
            self._unexplored.append(pair)

    def _explore(self, pair: Pair) -> None:
        if pair not in self._assumed:
            return
        in_doubt = []
        for stalls, others in _rounds(*pair):
            replies = self._open(stalls + others)
            if replies == []:
                self._refute([pair])
                return
            if replies is not None:
                in_doubt.append((stalls, others, replies))
        for stalls, others, replies in in_doubt:
            if stalls and not is_stopper(pair[0]):
                self._may_stall[pair].append((stalls, others))
                for reply in replies:  # any of them may be the one that ends the stalling
                    self._assume(reply)
            self._rely(pair, replies)

    def _open(self, replies: Replies) -> Replies | None:
        """Return the replies that may survive, or None if one is known to."""
        found = []
        for reply in replies:
            known = self._order.known(reply)
            if known:
                return None
            if known is None and reply not in self._refuted:
                found.append(reply)
        found.sort(key=self._assumed.__contains__)  # the last is tried first
        return found

    def _rely(self, pair: Pair, replies: Replies) -> bool:
        """Have a pair rely on the next of some replies. Return False if none is left."""
        while replies:
            if (reply := replies.pop()) not in self._refuted:
                self._assume(reply)
                self._assumed[reply].append((pair, replies))
                return True
        return False

    def _refute(self, pairs: list[Pair]) -> None:
        while pairs:
            if (pair := pairs.pop()) in self._assumed:
                self._refuted.add(pair)
                self._order.learn(pair, False)
                self._may_stall.pop(pair, None)
                for other, replies in self._assumed.pop(pair):
                    if other in self._assumed and not self._rely(other, replies):
                        pairs.append(other)

    def _stalling(self) -> list[Pair]:
        """Return the pairs from which Right can keep Left stalling for ever."""
        stalling = set(self._may_stall)
        waiting: dict[Pair, list[Pair]] = defaultdict(list)  # by a stall that they have
        unchecked = list(self._may_stall)
        while unchecked:
            if (pair := unchecked.pop()) not in stalling:
                continue
            memo.count_step()
            for stalls, others in self._may_stall[pair]:
                alive = [reply for reply in stalls if reply in self._assumed]
                if stalling.issuperset(alive) and self._assumed.keys().isdisjoint(others):
                    for reply in alive:
                        waiting[reply].append(pair)
                    break
            else:
                stalling.remove(pair)
                unchecked += waiting.pop(pair, ())
        return list(stalling)


def _rounds(g: Onside, h: Onside) -> Iterator[tuple[Replies, Replies]]:
    """Yield for each of Right's moves in H - G the stalls that answer it, and the other replies."""
    g_right, h_left = options(g, RIGHT), options(h, LEFT)
    for moved in options(g, LEFT):
        yield [(back, h) for back in options(moved, RIGHT)], [(moved, to) for to in h_left]
    for moved in options(h, RIGHT):
        yield [], [(g, back) for back in options(moved, LEFT)] + [(to, moved) for to in g_right]
