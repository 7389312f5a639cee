import functools
from dataclasses import dataclass

import pytest
from hypothesis import given
from plain import EXAMPLES, Digraph, TakeAway, digraphs, plain_solver, reachable

import cgt
from cgt.games import Chomp, Nim, Senet, TicTacToe, Waldo
from cgt.registry import GAMES


def plain_grundy(game):
    @functools.cache
    def grundy(position):
        seen = set(map(grundy, game.options(position)))
        return min(set(range(len(seen) + 1)) - seen)

    return grundy


@dataclass(frozen=True)
class Pins(cgt.Game):
    """Kayles on a bit mask, whose runs of pins are its parts."""

    pins: int = 12

    def start(self):
        return (1 << self.pins) - 1

    def options(self, position):
        for place in range(position.bit_length()):
            for hit in (1 << place, 3 << place):
                if position & hit == hit:
                    yield position ^ hit

    def parts(self, position):
        while position:
            position //= position & -position
            run = position & ~(position + 1)
            yield run
            position ^= run


@pytest.mark.parametrize("compile", [False, True])
def test_parts_are_solved_once_and_moves_are_in_the_whole(compile):
    game = Pins()
    solution, plain = cgt.solve(game, grundy=True, compile=compile), plain_grundy(game)
    assert (solution.solver, solution.compiled) == ("grundy", compile)
    assert [solution.grundy((1 << n) - 1) for n in range(13)] == [
        0,
        1,
        2,
        3,
        1,
        4,
        3,
        2,
        1,
        4,
        2,
        6,
        4,
    ]
    for position in range(0, 1 << 12, 7):
        assert solution.grundy(position) == plain(position)
        winning = {to for to in game.options(position) if plain(to) == 0}
        assert {move.to for move in solution.best_moves(position)} == winning


@pytest.mark.parametrize("compile", [False, True])
def test_wythoff(compile):
    game = GAMES.find(str(EXAMPLES / "wythoff.py"))(12, 12)
    solution = cgt.solve(game, grundy=True, compile=compile)
    # OEIS A004481
    expected = [0, 1, 1, 2, 2, 2, 3, 0, 0, 3, 4, 4, 1, 4, 4, 5, 5, 5, 5, 5, 5, 6, 3, 3, 6, 3, 3, 6]
    assert [solution.grundy((a, s - a)) for s in range(7) for a in range(s + 1)] == expected


@given(digraphs(acyclic=True).filter(lambda game: not hasattr(game, "turns") and not game.misere))
def test_random_games(game):
    solution, plain = cgt.solve(game), plain_grundy(game)
    assert all(solution.grundy(node) == plain(node) for node in range(len(game.edges)))


@pytest.mark.parametrize("solver", ["auto", "grundy", "retrograde"])
def test_the_working_is_shown(run, solver):
    answer = run("solve", "nim", "1,2", "--grundy", "--solver", solver, "--moves", "--json").json
    assert (answer["grundy"], [move["grundy"] for move in answer["moves"]]) == (3, [2, 1, 0])
    listed = run("positions", "chomp", "2", "--normal", "--grundy", "--format", "csv").out
    assert sorted(listed.split()) == ["0,loss,0", "1,win,1", "2,win,2", "position,outcome,grundy"]


@pytest.mark.parametrize(
    ("game", "why"),
    [(Waldo(), "misère"), (TicTacToe(), "tie"), (Senet(), "chance"), (Digraph(((0,),)), "cycle")],
)
def test_where_there_is_no_value_the_error_says_why(game, why):
    with pytest.raises(cgt.Error, match=why):
        cgt.solve(game, grundy=True)


@pytest.mark.parametrize("misere", [False, True])
def test_a_sum_of_different_games(misere):
    game = cgt.Sum((Nim((1, 1)), TakeAway(5), Chomp(2, 2, misere=False)), misere=misere)
    solution, plain = cgt.solve(game), plain_solver(game)
    assert solution.solver == ("dfs" if misere else "grundy")
    assert all(solution.outcome(p) == plain(p)[0] for p in reachable(game, game.start()))
    cgt.check_game(game)


def test_check_finds_parts_that_are_not_independent():
    class Glued(Pins):
        def parts(self, position):
            return [1] * position.bit_count()

    with pytest.raises(cgt.RulesError, match="parts"):
        cgt.check_game(Glued(6), compile=False)
