from random import Random

import pytest
from hypothesis import given
from plain import EXAMPLES, Digraph, by_horizon, digraphs

import cgt
from cgt import Outcome
from cgt.games import ConnectFour, TicTacToe
from cgt.play import opponent
from cgt.play.machine import Machine
from cgt.play.referee import Turn
from cgt.solving.cache import solved
from cgt.solving.catalogue import GAMES
from cgt.solving.entry import new_job


@given(digraphs(acyclic=False))
@pytest.mark.parametrize("solver", ["auto", "graph"])
@pytest.mark.parametrize("everything", [False, True])
def test_random_games_with_cycles(solver, everything, game):
    solution = cgt.solve(game, solver=solver, all=everything)
    for node, (outcome, remoteness) in by_horizon(game).items():
        assert solution.outcome(node) == outcome
        assert solution.remoteness(node) == remoteness


@given(digraphs(acyclic=False))
@pytest.mark.parametrize("patience", [1e-9, 3])
def test_the_machine_always_finishes_a_won_game(patience, game):
    expected = by_horizon(game)
    job = new_job(game, None)
    solution = opponent.Opponent(solved(job))
    machine = Machine(job.rules, job.limits, lambda _: solution, patience)
    for node in (node for node in expected if expected[node][0]):
        for _ in expected:
            if game.options(node):
                node = machine.by_solution(solution, Turn(node, 0)).option
        assert not game.options(node)


def test_a_winner_takes_the_way_out(run):
    # A is 2, B is 1 and T is 0.
    game = Digraph(((), (2,), (1, 0)))
    solution = cgt.solve(game, remoteness=True)
    assert (solution.solver, solution.outcome(), solution.remoteness()) == ("graph", Outcome.WIN, 1)
    assert opponent.Opponent(solved(new_job(game, None))).quickest(Turn(2, 0)) == 0


def test_a_cycle_is_an_endless_draw():
    solution = cgt.solve(Digraph(((1,), (0,))))
    assert (solution.outcome(), solution.remoteness()) == (Outcome.DRAW, None)


def test_mu_torere(run):
    # en.wikipedia.org/wiki/Mū_tōrere
    answer = run("solve", EXAMPLES / "mu_torere.py", "--all", "--remoteness", "--json").json
    assert (answer["outcome"], answer["remoteness"]) == ("draw", None)
    assert answer["counts"] == {"win": 208, "loss": 128, "draw": 844}


@pytest.mark.parametrize("name", ["mu_torere", "lctr"])
def test_the_examples_compile_and_pass_the_check(name):
    lines = cgt.check_game(GAMES.find(str(EXAMPLES / f"{name}.py"))())
    assert any(line.startswith("The rules compile") for line in lines)


@pytest.mark.parametrize("solver", ["dfs", "graph"])
def test_tic_tac_toe(solver):
    # Counts from GamesmanClassic; 765 from OEIS A008907.
    apart = cgt.solve(TicTacToe(), solver=solver, all=True, symmetry=False)
    assert (apart.counted, apart.counts) == ("reachable", {"win": 2836, "loss": 1574, "draw": 1068})
    merged = cgt.solve(TicTacToe(), solver=solver, all=True)
    assert (merged.counted, sum(merged.counts.values())) == ("up-to-symmetry", 765)


@pytest.mark.parametrize(
    ("columns", "rows", "positions"), [(3, 3, 869), (4, 3, 12031), (3, 4, 6000), (3, 5, 38310)]
)
def test_connect_four_has_the_published_number_of_positions(columns, rows, positions):
    # github.com/markus7800/Connect4-Strong-Solver, which confirms Tromp
    solution = cgt.solve(ConnectFour(columns, rows), all=True, symmetry=False)
    assert sum(solution.counts.values()) == positions


@pytest.mark.parametrize(
    ("columns", "counts"), [(4, [38675, 32234, 90120]), (5, [1390516, 1251559, 1303636])]
)
def test_connect_four_compiled(columns, counts):
    # Counts from GamesmanClassic; the length from github.com/ChristopheSteininger/c4
    game = ConnectFour(columns, 4)
    solution = cgt.solve(game, all=True, symmetry=False, remoteness=True, compile=True)
    assert (solution.compiled, list(solution.counts.values())) == (True, counts)
    assert (solution.outcome(), solution.remoteness()) == (Outcome.DRAW, 4 * columns)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("connect-four ..../x.../..../o...", "floats"),
        ("connect-four ..../..../..../xx..", "x moves first"),
        ("connect-four 1,1,1,1,1", "move 5, in column 1, cannot be played: the column is full"),
        ("tic-tac-toe xxx/ooo/...", "after x had won"),
    ],
)
def test_an_impossible_board_is_refused(run, words, named):
    assert named in run("solve", *words.split()).err


def test_the_example_of_dobutsu_has_the_rules_that_were_solved():
    example = GAMES.find(str(EXAMPLES / "dobutsu.py"))()
    solved = GAMES.find(str(EXAMPLES.parent / "tests/compiler/ordinary/dobutsu.py"))()
    random, position = Random(0), example.start()
    assert {name for name, _ in example.moves(position)} == {"Cb3xb2", "Gc4-c3", "Lb4-a3", "Lb4-c3"}
    for _ in range(3000):
        options = list(example.options(position))
        assert {option[:3] for option in options} == set(solved.options(position[:3]))
        assert example.normalize(position)[:3] == solved.normalize(position[:3])
        assert example.result(position) == solved.result(position[:3])
        assert example.parse(example.format(position)) == position
        position = random.choice(options or [example.start()])


def test_two_players_need_no_solve_until_a_hint(run):
    played = run("play", EXAMPLES / "dobutsu.py", "--two-players", typed="Cb3xb2\nquit")
    assert "Small letters to move; in hand: C" in played.out
    ending = run(
        "play", EXAMPLES / "dobutsu.py", ".l./.../.L./... G second", "--two-players", typed="hint"
    )
    assert "Hint: every move loses" in ending.out
