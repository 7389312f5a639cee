"""Kalah, a game by William Champion."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from cgt.games._pieces import sizes, store_count
from cgt.protocol import Board, ScoringGame, start_parameter, symmetric
from cgt.protocol.board import MOST_DRAWN
from cgt.protocol.notation import format_ints, parse_ints

SIDES = ("South", "North")


class Pits(NamedTuple):
    """A position. It leaves out the stores, as a seed that reaches one has been scored."""

    seeds: tuple[int, ...]  # the pits of the player to move, and then the other's, as they are sown
    player: int  # 0 for South


@dataclasses.dataclass(frozen=True)
class Kalah(ScoringGame[Pits]):
    """Sow the seeds of one of your pits anticlockwise; each that reaches your store is a point.

    A last seed in your store gives another move. One in an empty pit of yours is captured, with
    the seeds opposite; if there are none, only under empty_capture. Once either side is empty,
    each player keeps the seeds on their own. A move is a pit, numbered towards your store.
    A position gives South's pits, North's, and who moves: 3,3,3,3/3,3,3,3 south.
    """

    pits: int = 4
    seeds: int = start_parameter(3)
    empty_capture: bool = False

    _rules_version = 1

    def __post_init__(self) -> None:
        store_count(self, "pits", most=MOST_DRAWN)
        store_count(self, "seeds")

    def start(self) -> Pits:
        return Pits((self.seeds,) * 2 * self.pits, 0)

    def turn(self, position: Pits) -> int:
        return position.player

    def moves(self, position: Pits) -> Iterator[tuple[int, Pits]]:
        if any(position.seeds[self.pits :]):
            for pit in range(self.pits - 1, -1, -1):
                if position.seeds[pit]:
                    yield pit + 1, self.sown(position, pit)

    def sown(self, position: Pits, pit: int) -> Pits:
        """Return the position after the mover sows a pit, counted from 0."""
        store = self.pits
        ring = [*position.seeds[:store], 0, *position.seeds[store:]]
        hand, ring[pit] = ring[pit], 0
        for _ in range(hand):
            pit = pit + 1 if pit < 2 * store else 0
            ring[pit] += 1
        if pit == store:
            return Pits((*ring[:store], *ring[store + 1 :]), position.player)
        opposite = 2 * store - pit
        if pit < store and ring[pit] == 1 and (ring[opposite] or self.empty_capture):
            ring[pit] = ring[opposite] = 0
        return Pits((*ring[store + 1 :], *ring[:store]), 1 - position.player)

    def points(self, position: Pits, option: Pits) -> int:
        return sum(position.seeds) - sum(option.seeds)

    def score(self, position: Pits) -> int:
        return sum(position.seeds[: self.pits]) - sum(position.seeds[self.pits :])

    @symmetric
    def normalize(self, position: Pits) -> Pits:
        return Pits(position.seeds, 0)

    def estimate(self, position: Pits) -> float:
        """Guess the mover's lead: having the move helps, and seeds tend to stay on their side."""
        return 2 + self.score(position) / 4

    def validate(self, position: Pits) -> Pits:
        seeds, player = position
        if len(seeds := sizes(seeds)) != 2 * self.pits or player not in (0, 1):
            raise ValueError(f"give {self.pits} pits for each side, or set --pits")
        return Pits(seeds, int(player))

    def parse(self, text: str) -> Pits:
        numbers, player = text.strip().lower(), 0
        for index, side in enumerate(SIDES):
            if numbers.endswith(side.lower()):
                numbers, player = numbers.removesuffix(side.lower()), index
                break
        rows = [parse_ints(row) for row in numbers.split("/")]
        if len(rows) != 2 or len(rows[0]) != len(rows[1]):
            raise ValueError("write South's pits, North's, and who moves: 3,3,3/3,3,3 south")
        return Pits(rows[player] + rows[1 - player], player)

    def sides(self, position: Pits) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return South's pits, and North's."""
        mine, theirs = position.seeds[: self.pits], position.seeds[self.pits :]
        return (theirs, mine) if position.player else (mine, theirs)

    def format(self, position: Pits) -> str:
        south, north = map(format_ints, self.sides(position))
        return f"{south}/{north} {SIDES[position.player].lower()}"

    def board(self, position: Pits) -> Board:
        south, north = self.sides(position)
        end = "right" if position.player else "left"
        mover = f"{SIDES[position.player]} to move; pit 1 is on the {end}"
        return Board(
            [list(map(str, reversed(north))), list(map(str, south))],
            row_labels=SIDES[::-1],
            caption=mover if any(south) and any(north) else "",
        )
