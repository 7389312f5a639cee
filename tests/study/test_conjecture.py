from fractions import Fraction

import numpy as np
import pytest
from plain import plain_solver, reachable

import cgt
from cgt.games import ConnectFour, Domineering, Kalah, Nim, Octal, TicTacToe, Waldo
from cgt.study.conjecture import checking
from cgt.study.conjecture.checking import ClaimCheck
from cgt.study.conjecture.claims import Claim
from cgt.values import Value


def mixed(rows):
    if rows[0] == 1:
        return None
    if rows[0] == 2:
        return cgt.Outcome.WIN
    return rows[1] == 3


def few_discs(position):
    return position[0].bit_count() == 2


def test_a_claim_over_a_space_is_judged_as_the_plain_solver_would():
    game = Waldo(rows=4, width=5)
    solution, plain = cgt.solve(game, all=True), plain_solver(game)
    said = {rows: mixed(rows) for rows in solution.positions() if mixed(rows) is not None}
    wrong = [rows for rows in said if (said[rows] is True) != (plain(rows)[0] == -1)]
    finding = ClaimCheck(Claim(mixed, solution)).run()
    assert (finding.checked, finding.refuting) == (len(said), len(wrong))
    assert finding.counterexample[0] == min(wrong, key=lambda rows: (sum(rows), rows))


@pytest.mark.parametrize("compile", [False, True])
def test_without_a_space_the_smallest_reaches_the_fewest(compile):
    game = ConnectFour(columns=2, rows=4)
    solution = cgt.solve(game, all=True, symmetry=False, compile=compile)
    plain, positions = plain_solver(game), reachable(game, game.start())
    wrong = [p for p in positions if few_discs(p) != (plain(p)[0] == -1)]
    finding = ClaimCheck(Claim(few_discs, solution)).run()
    assert (finding.checked, finding.refuting) == (len(positions), len(wrong))
    assert len(reachable(game, finding.counterexample[0])) == min(
        len(reachable(game, p)) for p in wrong
    )
    assert finding.compiled == compile


@pytest.mark.parametrize(
    ("claim", "smallest"),
    [
        (lambda heaps: heaps[0] == heaps[1], None),
        (lambda heaps: np.int64(heaps[0]) == heaps[1], None),
        (lambda heaps: heaps[0] ^ heaps[1], None),
        (lambda heaps: Value.of(nimber=heaps[0] ^ heaps[1]), None),
        (lambda heaps: "loss" if heaps[0] == heaps[1] else "win", None),
        (lambda heaps: heaps[0] | heaps[1], (1, 1)),
        (lambda heaps: cgt.Outcome.LOSS if heaps[0] > 2 else None, (3, 0)),
    ],
)
def test_what_a_claim_may_return(claim, smallest):
    assert cgt.counterexample(cgt.solve(Nim(heaps=(4, 4))), claim) == smallest


def test_values_scores_and_draws():
    upright = cgt.solve(Domineering(rows=5, columns=1), symmetry=False)
    assert cgt.counterexample(upright, upright.value) is None
    assert upright.value(cgt.counterexample(upright, lambda grid: Fraction(0))) == 1
    kalah = cgt.solve(Kalah(pits=2, seeds=1))
    assert cgt.counterexample(kalah, kalah.score) is None
    assert cgt.counterexample(kalah, lambda position: kalah.score(position) + 1) is not None
    game = cgt.solve(TicTacToe(), (1, 2, 1, 1, 2, 0, 0, 0, 0))
    assert cgt.counterexample(game, game.outcome) is None


@pytest.mark.parametrize(
    ("game", "claim", "named"),
    [
        (Waldo(rows=2, width=2), sum, "no Grundy value"),
        (Nim(heaps=(1,)), lambda heaps: 0.5, "returns 0.5"),
        (Domineering(rows=1), lambda grid: cgt.Outcome.WIN, "left, right"),
        (Nim(), lambda heaps: None, "nothing is tested"),
        (Nim(), 3, "a function"),
        (Nim(heaps=(0,)), lambda heaps, said=[True, False]: said.pop(), "one call to the next"),
    ],
)
def test_a_claim_that_makes_no_sense_is_refused(game, claim, named):
    with pytest.raises(cgt.InputError, match=named):
        cgt.counterexample(cgt.solve(game), claim)


def test_the_command(run, plugin):
    path = plugin("""
        def equal(heaps):
            return heaps[0] == heaps[1]
        def total(heaps):
            return sum(heaps)
        def broken(heaps):
            return 1 // (heaps[0] - 2) > 0
        """)
    held = run("conjecture", "nim", "3,3", f"{path}:equal", "--json")
    assert (held.status, held.json["holds"], held.json["checked"]) == (0, True, 16)
    refuted = run("conjecture", "nim", f"{path}:total", "--heaps", "3,3", "--json")
    assert (refuted.status, refuted.lines[0]["holds"]) == (1, False)
    assert refuted.lines[0]["counterexample"] == {"position": "1,1", "claimed": 2, "found": 0}
    shown = run("conjecture", "nim", f"{path}:total", "3,3").out
    assert "heap 2  o" in shown
    assert "1 from 1  loses  leaves 0,1  (Grundy value 1)" in shown
    for words, named in [
        (["nim", f"{path}:broken"], "line 8: return 1 // (heaps[0] - 2) > 0"),
        (["nim", f"{path}:equl"], "Did you mean equal"),
        (["nim", path], "Name one"),
        (["nim"], "FILE.py:FUNCTION"),
        (["senet", f"{path}:equal"], "game of chance"),
    ]:
        result = run("conjecture", *words)
        assert (result.status, result.out) == (2, "")
        assert named in result.err


@pytest.mark.parametrize("most_looked_up", [0, checking.MOST_WITH_TWINS])
def test_a_claim_is_held_against_every_twin(monkeypatch, most_looked_up):
    monkeypatch.setattr(checking, "MOST_WITH_TWINS", most_looked_up)
    game = Octal("kayles", heap=8)
    solution = cgt.solve(game, all=True)
    for twin in ((2, 1, 1), (1, 1, 2)):
        assert (
            cgt.counterexample(solution, lambda h, twin=twin: solution.grundy(h) + (h == twin))
            == twin
        )
    finding = ClaimCheck(Claim(solution.grundy, solution)).run()
    assert (finding.counted, finding.checked) == ("reachable", len(reachable(game, (8,))))


@pytest.mark.parametrize(
    ("limit", "heading"),
    [
        ("", "The smallest counterexample:"),
        ("checking.MOST_KEPT", "A counterexample:"),
        ("checking.MOST_WALKED", "A counterexample:"),
        ("checking.MOST_WITH_TWINS", "A counterexample:"),
    ],
)
def test_a_counterexample_is_called_the_smallest_only_if_all_were_compared(
    run, plugin, monkeypatch, limit, heading
):
    if limit:
        monkeypatch.setattr(f"cgt.study.conjecture.{limit}", 3)
    path = plugin("def always(position): return True")
    result = run("conjecture", "connect-four", path, "--columns", "2", "--rows", "2")
    assert heading in result.out.splitlines()
