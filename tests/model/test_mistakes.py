"""Mistakes in a plugin that would give a wrong answer get an error that names them."""

import copy
import functools
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest
from plain import TakeAway

import cgt
from cgt.games import Nim


def fresh(**members):
    return type("Faulty", (TakeAway,), members)()


def cached_method():
    @functools.cache
    def options(self, n):
        yield from range(max(0, n - 2), n)

    return fresh(options=options)


def cached_expression():
    return fresh(options=functools.lru_cache(99)(lambda self, n: (k for k in range(n))))


def cached_helper_far_from_the_start():
    @functools.cache
    def last_steps(n):
        yield from range(n)

    return fresh(options=lambda self, n: [n - 1, n - 2] if n > 2 else list(last_steps(n)))


def memo_of_iterators():
    memo = {}
    return fresh(options=lambda self, n: list(memo.setdefault(n, iter(range(n)))))


def cached_parts():
    @functools.cache
    def parts(self, n):
        yield n

    return fresh(parts=parts)


def cached_throws():
    class Die(cgt.ChanceGame):
        def start(self):
            return 3

        @functools.cache  # noqa: B019
        def throws(self, n):
            return zip((1, 2), (0.5, 0.5), strict=True) if n else ()

        def options(self, n, throw):
            return [max(0, n - throw)]

    return Die()


def cached_map_far_from_the_start():
    steps = functools.lru_cache(9)(lambda n: map(int, range(n)))
    return fresh(options=lambda self, n: [n - 1, n - 2] if n > 2 else list(steps(n)))


def iterator_as_a_constant():
    takes = iter((1, 2))
    return fresh(options=lambda self, n: [n - k for k in takes if k <= n])


@pytest.mark.parametrize("question", [cgt.solve, cgt.check_game])
@pytest.mark.parametrize(
    "make",
    [
        cached_method,
        cached_expression,
        cached_helper_far_from_the_start,
        memo_of_iterators,
        cached_parts,
        cached_throws,
        cached_map_far_from_the_start,
        iterator_as_a_constant,
    ],
)
def test_a_cached_iterator_is_named(make, question):
    with pytest.raises(cgt.RulesError, match="can be gone through only once"):
        question(make())


def test_a_cached_tuple_is_no_mistake():
    game = fresh(options=functools.cache(lambda self, n: tuple(k for k in range(max(0, n - 3), n))))
    assert [move.to for move in cgt.solve(game).best_moves()] == [8]


def test_an_iterator_that_is_read_once_is_no_mistake():
    typed = map(int, "123")
    takes = functools.cache(lambda: tuple(typed))
    game = fresh(options=lambda self, n: [n - take for take in takes() if take <= n])
    assert [move.to for move in cgt.solve(game).best_moves()] == [8]


class Pile:
    def __init__(self, size):
        self.size = size


class ByValue(Pile):
    def __hash__(self):
        return self.size

    def __eq__(self, other):
        return self.size == other.size


class Slotted:
    __slots__ = ("size",)

    def __init__(self, size):
        self.size = size


@pytest.mark.parametrize("solver", ["auto", "graph", "grundy"])
@pytest.mark.parametrize("kind", [Pile, ByValue, Slotted])
@pytest.mark.parametrize("below", [9, 3])
def test_a_position_edited_in_place_is_named(kind, below, solver):
    def options(self, pile):
        if pile.size > below:
            yield kind(pile.size - 1)
        elif pile.size:
            pile.size -= 1
            yield pile

    is_named_sooner = below == 3 and kind is not ByValue
    mistake = "compare by value" if is_named_sooner else "changes its position"
    with pytest.raises(cgt.RulesError, match=mistake):
        cgt.solve(fresh(start=lambda self: kind(5), options=options), solver=solver)


@pytest.mark.parametrize("solver", ["auto", "graph", "grundy", "proof"])
@pytest.mark.parametrize("after", [0, 1])
def test_an_edit_on_one_rare_move_is_named(solver, after):
    def options(self, pile):
        size = pile.size
        for number, left in enumerate(range(max(size - 2, 0), size)):
            if size == 9 and number == after:
                pile.size = 4
            yield ByValue(left)

    game = fresh(start=lambda self: ByValue(900), options=options)
    with pytest.raises(cgt.RulesError, match="changes its position"):
        cgt.solve(game, solver=solver, all=solver == "auto")


@pytest.mark.parametrize("width", [2, 1000])
@pytest.mark.parametrize("wrap", [Pile, lambda size: (0, Pile(size))])
def test_positions_that_compare_by_identity_are_refused_at_once(wrap, width):
    game = fresh(start=lambda self: wrap(5), options=lambda self, _: map(wrap, range(width)))
    with pytest.raises(cgt.RulesError, match="compare by value"):
        cgt.solve(game)


def test_objects_that_are_made_once_may_compare_by_identity():
    piles = [Pile(size) for size in range(9)]
    game = fresh(start=lambda self: piles[8], options=lambda s, p: piles[: p.size][-3:])
    assert cgt.solve(game).outcome() is cgt.Outcome.LOSS


@pytest.mark.parametrize("question", [cgt.solve, cgt.check_game])
@pytest.mark.parametrize("heap", [4, 400])
def test_rules_that_tell_true_from_1_are_refused(heap, question):
    def options(self, position):
        heap, last = position
        for take in (3, 2, 1):
            if take <= heap and (last is True or take != last):
                yield (heap - take, True if take == 3 else take)

    with pytest.raises(cgt.RulesError, match="are equal in Python, but play differently"):
        question(fresh(start=lambda self: (heap, 0), options=options))


def test_rules_that_read_a_field_which_is_not_compared_are_refused():
    @dataclass(frozen=True)
    class Heap:
        size: int
        last: int = field(default=0, compare=False)

    def options(self, heap):
        return [Heap(heap.size - n, n) for n in (1, 2, 3) if n != heap.last and n <= heap.size]

    with pytest.raises(cgt.RulesError, match="are equal in Python, but play differently"):
        cgt.solve(fresh(start=lambda self: Heap(30), options=options))


@pytest.mark.parametrize("cells", [[None] * 3, np.zeros(3, int), bytearray(3)])
def test_a_board_shared_by_a_shallow_copy_is_named(cells):
    class Board:
        def __init__(self):
            self.cells = copy.copy(cells)

    def options(self, position):
        _, board = position
        for at in range(3):
            if not board.cells[at]:
                moved = copy.copy(board)
                moved.cells[at] = 1
                yield (at, moved)

    with pytest.raises(cgt.RulesError, match="changes its position"):
        cgt.solve(fresh(start=lambda self: (0, Board()), options=options))


def test_one_object_for_every_option_is_named():
    def options(self, pile):
        scratch = ByValue(0)
        for scratch.size in range(pile.size):
            yield scratch

    with pytest.raises(cgt.RulesError, match="changes its position"):
        cgt.solve(fresh(start=lambda self: ByValue(3), options=options))


def test_normalize_may_not_edit_either():
    def normalize(self, pile):
        pile.size %= 4
        return pile

    members = {"start": lambda self: ByValue(6), "normalize": normalize}
    with pytest.raises(cgt.RulesError, match=r"normalize\(\) changes its position"):
        cgt.solve(fresh(options=lambda self, pile: map(ByValue, range(pile.size)), **members))


def test_a_position_may_fill_its_own_caches():
    @dataclass(unsafe_hash=True)
    class Heap:
        size: int
        found: list | None = field(default=None, compare=False)
        visits: int = field(default=0, compare=False)

        @functools.cached_property
        def most(self):
            return min(3, self.size)

    def options(self, heap):
        heap.visits += 1
        heap.found = heap.found or [Heap(heap.size - n) for n in range(1, heap.most + 1)]
        return heap.found

    assert (
        cgt.solve(fresh(start=lambda self: Heap(8), options=options)).outcome() is cgt.Outcome.LOSS
    )


@pytest.mark.parametrize(
    ("method", "words"),
    [("__post_init__(self)", []), ("parse(self, text)", [3]), ("validate(self, n)", [3])],
)
@pytest.mark.parametrize(
    ("body", "is_named"),
    [("a, b = [1]", True), ("random.randrange(0)", True), ("raise ValueError('no')", False)],
)
def test_a_value_error_names_its_line_unless_it_was_meant(
    run, plugin, method, words, body, is_named
):
    path = plugin(f"""
        import random
        @dataclass(frozen=True)
        class Buggy(cgt.Game):
            def {method}: {body}
            def start(self): return 1
            def options(self, n): return range(n)
    """)
    result = run("solve", path, *words)
    assert (result.status, "game.py, line 6" in result.err) == (2, is_named)


def test_a_shape_that_play_never_gives_is_noted(run, plugin):
    path = plugin("""
        class Pits(cgt.Game):
            def start(self): return (2, 2, 0, 1)
            def options(self, p): return [cgt.replace(p, 0, n) for n in range(p[0])]
    """)
    assert "it has 3 entries, not 4" in run("solve", path, "2,0,3").err
    assert "it has 2 entries, not 4" in run("solve", path, "--batch", "-", typed="2,0").err
    assert run("solve", path, "7,0,3,9").err == run("solve", "nim", "1,2").err == ""


@pytest.mark.parametrize("base", [cgt.games.Senet, cgt.games.Domineering])
def test_a_space_that_is_not_used_is_noted(base, caplog):
    spaced = type("Spaced", (base,), {"space": lambda self, root: cgt.spaces.Box(root)})
    cgt.solve(spaced(1))
    assert caplog.text.count("Spaced.space() is not used") == 1


def test_numpys_numbers_become_pythons():
    class Doubling(TakeAway):
        def options(self, n):
            return [n - 1] if n * 2**62 * self.most > 0 else []

    solution = cgt.solve(
        Doubling(np.int64(4), np.int64(4)), threads=np.int64(1), time_limit=np.int64(9)
    )
    assert (solution.remoteness(), solution.remoteness(np.int64(3))) == (4, 3)
    assert cgt.solve(cgt.games.Octal(), (np.int64(4), np.uint8(1))).grundy() == 0


class Marks(NamedTuple):
    cells: frozenset
    is_first: bool


@dataclass(frozen=True)
class Marked:
    cells: tuple
    is_first: bool


@pytest.mark.parametrize("solver", ["dfs", "graph"])
@pytest.mark.parametrize(("kind", "cells"), [(Marks, frozenset), (Marked, tuple)])
def test_numpys_numbers_in_an_option_become_pythons(kind, cells, solver, tmp_path):
    def options(self, position):
        for cell in np.setdiff1d(np.arange(3), list(position.cells)):
            yield kind(cells(sorted([*position.cells, cell])), np.logical_not(position.is_first))

    game = fresh(start=lambda self: kind(cells(), True), options=options)
    for table in (None, tmp_path):
        solution = cgt.solve(game, solver=solver, all=True, table=table)
        assert solution.counts == {"win": 4, "loss": 4, "draw": 0}
        for position in (*solution.positions(), *(move.to for move in solution.moves())):
            assert {type(position.is_first), *map(type, position.cells)} <= {bool, int}


@pytest.mark.parametrize("game", [Nim(), fresh(start=lambda self: (1, 1, 1), options=Nim.options)])
def test_one_position_given_as_the_roots_is_no_fault_of_the_rules(game):
    with pytest.raises(cgt.InputError, match="3,4,5 is one position"):
        cgt.solve(game, roots=(3, 4, 5))
    assert cgt.solve(game, roots=((1, 0, 0), (2, 0, 0))).size == 3


def test_a_space_that_gives_two_positions_one_rank_is_refused():
    class Halved(cgt.spaces.Box):
        def rank(self, heap):
            return heap // 2

    game = fresh(options=lambda self, n: range(max(0, n - 4), n - 1), space=lambda s, n: Halved(n))
    with pytest.raises(cgt.RulesError, match=r"unrank\(\) does not give it back"):
        cgt.solve(game)
