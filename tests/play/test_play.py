import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain import digraphs, partizan_digraphs, plain_sides, plain_solver

from cgt.games import Waldo
from cgt.play import opponent
from cgt.play.machine import Machine
from cgt.play.referee import Referee, Turn
from cgt.solving.cache import solved
from cgt.solving.entry import new_job


def endings(result):
    assert result.status == 0
    return re.findall("I win|You win|is a draw", result.out, re.IGNORECASE)


@pytest.mark.parametrize("move", ["2 1", "2x1", "2,1"])
def test_waldo_moves_as_they_are_typed(run, move):
    assert "Position: 3,2,2" in run("play", "waldo", "3^3", typed=move).out


def test_the_machine_wins_a_won_game_and_offers_another(run):
    result = run("play", "nim", "1,1", typed="1 1\ny\n1 2\nn\n")
    assert endings(result) == ["I win", "I win"]


def test_the_human_can_win(run):
    assert endings(run("play", "nim", "1,1", "--second", typed="1 1\n1 2\n")) == ["You win"]
    assert endings(run("play", "nim", "2", "--misere", typed="1 1\n")) == ["You win"]


def test_hint_undo_and_illegal_moves(run):
    result = run("play", "nim", "1,4", typed="undo\n9 9\nwhat\nhint\n1 2\nundo\nquit\n1 1\n")
    assert endings(result) == []
    for words in ("no move to undo", "there is no heap 9", "Hint: 3 from 2 is a winning move"):
        assert words in result.out
    assert re.findall("Position: (.*)", result.out) == ["1,4", "1,3", "1,1", "1,4"]


def test_a_huge_heap_is_playable(run):
    assert "Position: 5,5" in run("play", "nim", f"5,{10**18}", "--second").out
    assert "My move" in run("play", "nim", f"{10**18},{10**18}", "--second").out


@given(digraphs(acyclic=True))
def test_the_machine_wins_fast_and_loses_slowly(game):
    plain, position = plain_solver(game), game.start()
    machine = opponent.Opponent(solved(new_job(game, None)))
    for _ in range(plain(position)[1]):
        position = machine.quickest(Turn(position, 0))
    assert not game.options(position)


def test_without_remoteness_the_machine_still_keeps_its_win():
    game = Waldo(5, 4)
    plain, machine = plain_solver(game), opponent.Opponent(solved(new_job(game, None)))
    for position in list(game.space(game.start()))[1:]:
        assert plain(machine.choose(Turn(position, 0)))[0] == -plain(position)[0]


@given(partizan_digraphs(), st.randoms(use_true_random=False))
def test_with_cycles_and_no_remoteness_the_machine_brings_a_win_to_its_end(game, random):
    job = new_job(game, None, winner=True)
    solution, referee = opponent.Opponent(solved(job)), Referee(job.rules)
    machine = Machine(job.rules, job.limits, lambda _: solution, seconds=0)
    sides = plain_sides(game, range(len(game.left)))[job.position]
    for seat in (seat for seat in (0, 1) if sides[seat] == 1):
        turn, met = referee.begin(job.position, seat), Counter()
        while not referee.is_over(turn):
            if turn.player == seat:
                option = machine.by_solution(solution, turn, met[turn]).option
            else:
                option = random.choice(referee.options(turn, 100))
            met[turn] += 1
            assert met[turn] < 1000
            turn = referee.after(turn, option)
        assert referee.winner(turn) == seat


def test_a_lax_parse_move_lets_no_illegal_move_through(run, plugin):
    path = plugin("""
        class Lax(cgt.Game):
            def start(self): return 4
            def options(self, n): return [n - 1] * (n > 0)
            def parse_move(self, n, text): return n - int(text)
    """)
    assert "not one of the legal moves" in run("play", path, typed="7").out
