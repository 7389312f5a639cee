"""The oracle for tablebases, which lists tiers from the rules alone. And random games for it."""

import dataclasses
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import NamedTuple

from plain import by_horizon

import cgt
from cgt.model import symmetries as symmetry_tests
from cgt.solvers.tablebase import planning

WORDS = {1: "win", -1: "loss", 0: "draw"}


def trust_symmetries(monkeypatch):
    """Cut short the tests of declared symmetries, which take longer than a tiny solve."""
    monkeypatch.setattr(planning, "TESTED_WHOLE", 0)
    monkeypatch.setattr(planning, "MOST_SYMMETRY_TESTS", 1)
    for budget in ("PLAYED", "COMPARED", "NEAREST", "WHOLE"):
        monkeypatch.setattr(symmetry_tests, budget, 10)
    monkeypatch.setattr("cgt.solving.cache.ALWAYS_CONFIRMED", 1)


def fields_of(position):
    """A position's fields by name, with its pieces among them."""
    if isinstance(position, cgt.Pieces):
        return {"": position}
    if dataclasses.is_dataclass(position):
        return vars(position)
    names = getattr(position, "_fields", map(str, range(len(position))))
    return dict(zip(names, position, strict=True))


def pieces_of(position):
    return next(each for each in fields_of(position).values() if isinstance(each, cgt.Pieces))


def with_pieces(position, pieces):
    if isinstance(position, cgt.Pieces):
        return pieces
    values = [pieces if isinstance(v, cgt.Pieces) else v for v in fields_of(position).values()]
    return tuple(values) if type(position) is tuple else type(position)(*values)


def tier_of(position):
    pieces = pieces_of(position)
    material = Counter(symbol for symbol in pieces if symbol != ".")
    others = [item for item in fields_of(position).items() if item[1] is not pieces]
    return frozenset(material.items()), pieces.turn, tuple(others)


def arrangements(pieces):
    """List every way to set out the same pieces, with the same side to move."""
    equipment = pieces.equipment
    found = [()]
    for mask, allowed in zip(pieces.masks, equipment.allowed, strict=True):
        bits = [1 << cell for cell in range(len(pieces)) if allowed >> cell & 1]
        ways = list(map(sum, combinations(bits, mask.bit_count())))
        found = [(*masks, way) for masks in found for way in ways if not way & sum(masks)]
    return [cgt.Pieces(equipment, masks, pieces.turn) for masks in found]


def images(position, symmetries):
    """The set of a position's images under all the products of some symmetries."""
    found = [pieces_of(position)]
    for pieces in found:
        found += {symmetry(pieces) for symmetry in symmetries}.difference(found)
    return frozenset(with_pieces(position, pieces) for pieces in found)


def is_valid(game, position):
    try:
        game.validate(position)
    except ValueError:
        return False
    return True


class Oracle:
    """Every arrangement of the material of some roots, and of all that it leads to, solved."""

    def __init__(self, game, roots=(), symmetry=True, most=100_000):
        symmetries = game.symmetries if symmetry else ()
        self.game, self.twins, self.refused = game, {}, []
        waiting, seen = list(roots or [game.start()]), set()
        for example in waiting:
            if tier_of(example) in seen:
                continue
            seen.add(tier_of(example))
            for pieces in arrangements(pieces_of(example)):
                position = with_pieces(example, pieces)
                twins = self.twins.get(position) or images(position, symmetries)
                if any(is_valid(game, twin) for twin in twins):
                    self.twins |= dict.fromkeys(twins, twins)
                    waiting += [*twins, *game.options(position)]
                else:
                    self.refused.append(position)
            if len(self.twins) > most:
                raise OverflowError
        self.swaps = any(each.swaps for each in symmetries)
        self.values = by_horizon(game, list(self.twins))

    def classes(self):
        """One position of each class of twins, with turn 0 if it has such a one."""
        twins = set(self.twins.values())
        return [min(each, key=lambda twin: pieces_of(twin).turn) for each in twins]

    def tiers(self):
        """For each tier, its counts and its longest win."""
        values = defaultdict(list)
        for position in self.classes():
            values[tier_of(position)].append(self.values[position])
        return {
            tier: (counts_of(found), max([moves for won, moves in found if won == 1], default=0))
            for tier, found in values.items()
        }

    def check(self, solution):
        """Assert that a solution has every value, and counts and lists what it should."""
        for position, value in self.values.items():
            assert solution.stored_value(position) is not None, position
            if is_valid(self.game, position):
                found = solution.outcome(position), solution.remoteness(position)
                assert found == value, position
        assert all(solution.stored_value(position) is None for position in self.refused)
        classes = self.classes()
        assert solution.counts == counts_of([self.values[each] for each in classes])
        tiers = {
            (frozenset(each["pieces"].items()), each["turn"], tuple(each["fields"].items())): (
                each["counts"],
                each["longest"],
            )
            for each in solution.tiers
        }
        assert (tiers, len(solution.tiers)) == (self.tiers(), len(tiers))
        rows = {
            (row["outcome"], row["remoteness"]): row["positions"] for row in solution.histogram()
        }
        values = map(self.values.get, classes)
        assert rows == Counter((WORDS[won], moves) for won, moves in values)
        for outcome in cgt.Outcome:
            listed = list(solution.positions(outcome))
            assert all(is_valid(self.game, each) for each in listed)
            assert Counter(map(self.twins.get, listed)) == Counter(
                self.twins[each] for each in classes if self.values[each][0] == outcome
            )


def counts_of(values):
    return {word: sum(won == number for won, _ in values) for number, word in WORDS.items()}


# Random games


class Position(NamedTuple):
    pieces: cgt.Pieces
    phase: int


@dataclass(frozen=True)
class Rewriting(cgt.Game):
    """A move replaces what stands on some cells, and sets the phase.

    A rule is (turn, phase, ((cell, before, after), ...), whether it calls next(), the new phase).
    """

    first: cgt.Pieces = None
    rules: tuple = ()
    results: tuple = (-1,)
    group: tuple = ()

    @property
    def symmetries(self):
        return self.group

    def start(self):
        return Position(self.first, 0)

    def options(self, position):
        pieces, phase = position
        for turn, needs, changes, calls_next, then in self.rules:
            fits = turn == pieces.turn and needs == phase
            if fits and all(pieces[cell] == before for cell, before, _ in changes):
                moved = pieces
                for cell, _, after in changes:
                    moved = moved.remove(cell) if after == "." else moved.put(cell, after)
                yield Position(moved.next() if calls_next else moved, then)

    def result(self, position):
        pieces, phase = position
        mine = pieces.cells(pieces.mover)
        contacts = sum(len(pieces.layout.neighbours[cell] & pieces.empty) for cell in mine)
        return cgt.Outcome(self.results[(contacts + phase) % len(self.results)])


class WithExtraTurns(Rewriting):
    def turn(self, position):
        return position.pieces.turn


def random_game(
    seed, sides=None, neutral=None, grids=((1, 6), (2, 2), (2, 3), (3, 3), (2, 4), (3, 3))
):
    """A game with steps, captures, drops, promotions and passes, that has some symmetries."""
    random = Random(seed)
    grid = cgt.Grid(*random.choice(grids))
    sides = sides or random.choice([("x", "o"), ("x", "o"), ("xX", "oO")])
    neutral = random.choice(["", "", "#"]) if neutral is None else neutral
    symbols = "".join(sides) + neutral
    swap = cgt.SWAP
    group = random.choice(
        [
            (),
            (swap,),
            (grid.mirror,),
            (grid.mirror @ swap,),
            (grid.mirror, grid.flip @ swap),
            (grid.half_turn, swap),
            (*grid.symmetries,),
            (*grid.symmetries, swap),
            (random.choice(grid.symmetries) @ swap,),
        ]
    )
    exchange = str.maketrans(sides[0] + sides[1], sides[1] + sides[0])

    def closed(items, image):
        found = list(dict.fromkeys(items))
        for item in found:
            found += [
                new for new in dict.fromkeys(image(s, item) for s in group) if new not in found
            ]
        return found

    def swapped(symmetry, symbol):
        return symbol.translate(exchange) if symmetry.swaps else symbol

    cells = sorted(grid.cells)
    barred = [
        (random.choice(cells), random.choice(symbols)) for _ in range(random.choice([0, 0, 1, 3]))
    ]
    barred = closed(barred, lambda s, pair: (s(pair[0]), swapped(s, pair[1])))
    only = {each: [cell for cell in cells if (cell, each) not in barred] for each in symbols}
    if not all(only.values()):
        barred, only = [], {}
    first = grid.pieces(sides=sides, neutral=neutral, only=only)
    for cell in random.sample(cells, random.choice([0, 2, 3, 3, 3, 4, 4])):
        if (cell, symbol := random.choice(symbols)) not in barred:
            first = first.put(cell, symbol)

    turns, phases = (
        random.choice(["alternate", "alternate", "extra", "never"]),
        random.randint(1, 2),
    )
    rules = []
    for _ in range(random.randint(4, 40)):
        (at, to), turn = random.sample(cells, 2), random.randrange(2)
        own, other = random.choice(sides[turn] + neutral), random.choice(symbols)
        kinds = {
            ((at, own, "."), (to, ".", own)): 30,
            ((at, own, other), (to, other, own)): 3,
            ((at, own, "."), (to, other, own)): 3,
            ((at, own, other),): 2,
            ((at, own, "."),): 1,
            ((at, ".", own),): 1 if len(cells) <= 6 else 0,
            (): 0.3,
        }
        (changes,) = random.choices(list(kinds), list(kinds.values()))
        calls_next = turns == "alternate" or (turns == "extra" and random.random() < 0.6)
        if not any((cell, after) in barred for cell, _, after in changes):
            rules.append(
                (turn, random.randrange(phases), changes, calls_next, random.randrange(phases))
            )

    def image_of_rule(s, rule):
        turn, needs, changes, *rest = rule
        changes = tuple((s(cell), swapped(s, old), swapped(s, new)) for cell, old, new in changes)
        return (turn ^ s.swaps, needs, changes, *rest)

    results = tuple(random.choices([-1, -1, 0, 1], k=random.choice([1, 3, 5])))
    kind = WithExtraTurns if turns == "extra" else Rewriting
    rules = tuple(closed(rules, image_of_rule))
    return kind(first, rules, results, group, misere=random.random() < 0.25)
