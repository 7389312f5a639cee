"""Mistakes in a plugin that would give a wrong answer get an error that names them."""

import copy
import functools
from dataclasses import dataclass, field

import numpy as np
import pytest
from plain import TakeAway

import cgt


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

    with pytest.raises(cgt.RulesError, match="changes its position"):
        cgt.solve(fresh(start=lambda self: kind(5), options=options), solver=solver)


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
