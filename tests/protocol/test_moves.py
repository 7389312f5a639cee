import pickle
from dataclasses import dataclass

import pytest

import cgt
from cgt.games import Cram, Nim
from cgt.model.kinds import rules_of
from cgt.protocol.overrides import has_rules_of
from cgt.tables.constants import digests

MOST = 2


@dataclass(frozen=True)
class Counters(cgt.Game[int]):
    heap: int = 4

    def start(self):
        return self.heap

    def moves(self, position):
        for taken in range(1, min(position, MOST) + 1):
            yield f"take {taken}", position - taken
        if position == 4:
            yield "half", 2


def game_with(moves, start=4, **members):
    return type("Mine", (cgt.Game,), {"start": lambda _: start, "moves": moves, **members})()


def test_moves_give_the_options_and_their_first_names():
    game = Counters()
    assert list(game.options(4)) == [3, 2, 2]
    assert game.name_move(4, 2) == "take 2"
    solution = cgt.solve(game)
    assert [(move.name, move.to) for move in solution.moves()] == [("take 1", 3), ("take 2", 2)]
    assert pickle.loads(pickle.dumps(solution)).best_moves()[0].name == "take 1"
    cgt.check_game(game, compile=False)


def test_either_name_parses_but_a_position_does_not():
    game = Counters()
    assert [game.parse_move(4, text) for text in ("take 2", "half", " HALF ")] == [2, 2, 2]
    with pytest.raises(ValueError, match="not one of the legal moves"):
        game.parse_move(4, "3")


@pytest.mark.parametrize("solver", ["dfs", "graph", "grundy"])
def test_a_solve_names_nothing(solver):
    class Nameless:
        def __str__(self):
            raise AssertionError("a name was asked for")

    game = game_with(lambda _, heap: [(Nameless(), less) for less in range(heap)])
    assert cgt.solve(game, solver=solver, compile=False).outcome() == cgt.Outcome.WIN


def test_naming_every_move_takes_few_passes():
    passes = []

    def moves(_, heap):
        passes.append(heap)
        return ((heap - less, less) for less in range(heap))

    rules = rules_of(game_with(moves))
    assert [int(rules.name_move(10**12, to)) for to in range(1000)] == [
        10**12 - to for to in range(1000)
    ]
    assert len(passes) < 12
    assert rules.name_move(5, 1) == "4"


def test_an_own_name_move_wins():
    class Renamed(Counters):
        def name_move(self, position, option):
            return super().name_move(position, option) + "!"

    assert cgt.solve(Renamed()).best_moves()[0].name == "take 1!"
    assert Renamed().parse_move(4, "take 2!") == 2
    with pytest.raises(ValueError, match="legal"):
        Renamed().parse_move(4, "half")


def test_moves_beside_options_are_a_helper():
    class Helped(cgt.Game):
        def start(self):
            return 3

        def moves(self):
            return range(MOST)

        def options(self, position):
            return range(position)

    assert (Helped().name_move(3, 1), Helped().parse_move(3, "1")) == ("1", 1)
    assert set(digests(Helped())) == {"options"}


def test_moves_that_a_parent_would_ignore_are_refused():
    class Template(cgt.Game):
        def start(self):
            return 3

        def options(self, heap):
            return [heap - taken for taken in self.moves(heap)]

    ones = {"moves": lambda _, heap: [1] * (heap > 0)}
    assert cgt.solve(type("Ones", (Template,), ones)(), remoteness=True).remoteness() == 3
    with pytest.raises(cgt.RulesError, match=r"ignored, as the game is played by Cram.options"):
        type("Ones", (Cram,), ones)()


def test_other_moves_are_other_rules():
    class Stuck(Counters):
        def moves(self, position):
            return ()

    assert not has_rules_of(Stuck(), Counters)
    assert "MOST" in digests(Counters())


def test_a_sum_has_every_name():
    total = cgt.Sum((Nim((1,)), cgt.Sum((Counters(),))))
    start = total.start()
    for text in ("take 2 in game 2", "half in game 2"):
        assert total.name_move(start, total.parse_move(start, text)) == "take 2 in game 2"
    assert cgt.solve(total).grundy() == 1 ^ cgt.solve(Counters()).grundy()
    cgt.check_game(total, compile=False)


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        (lambda _, heap: None, "returns nothing at position 4"),
        (lambda _, heap: range(heap), "yields 0 at position 4. Yield pairs"),
        (lambda _, heap: ["ab"], "yields 'ab'"),
        (lambda _, heap: [(1, 2, 3)], r"yields \(1, 2, 3\)"),
        (lambda _, heap: [("a", 1)] if heap == 4 else [0], "yields 0 at position 1"),
    ],
)
def test_what_is_no_pair_is_refused(moves, message):
    for game in (game_with(moves), cgt.Sum((game_with(moves),), misere=True)):
        with pytest.raises(cgt.RulesError, match=rf"Mine.moves\(\) {message}"):
            cgt.solve(game, compile=False)


def test_a_position_of_two_entries_is_not_taken_for_a_pair():
    game = game_with(lambda _, heaps: [(less, heaps[1]) for less in range(heaps[0])], (2, 2))
    with pytest.raises(cgt.RulesError, match=r"moves\(\) yield a position alone"):
        cgt.solve(game)


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        (lambda _, heap: [("a", None)], "yields None"),
        (lambda _, heap: [("a", [])], r"yields \[]"),
        (lambda _, heap: [("a", 0), ("b", 0), ("b", 1)] if heap > 1 else [], "calls two moves"),
        (lambda _, heap: [("a", heap)], "must yield nothing"),
    ],
)
def test_a_check_blames_moves(moves, message):
    with pytest.raises(cgt.RulesError, match=rf"moves\(\) {message}"):
        cgt.check_game(game_with(moves), compile=False)


def test_play_and_tables(run, plugin, tmp_path):
    path = plugin("""
        class Counters(cgt.Game):
            def start(self):
                return 2

            def moves(self, heap):
                if heap:
                    yield "one", heap - 1
                    yield "all", 0
                    yield "sweep", 0

            def space(self, root):
                return cgt.spaces.Box(root)
        """)
    played = run("play", path, "--no-compile", typed="sweep\n")
    assert played.status == 0
    assert "you win" in played.out.lower()
    for _ in ("made", "opened"):
        solved = run("solve", path, "--table", tmp_path / "table", "--no-compile", "--json")
        assert solved.json["outcome"] == "win"
