"""Games and jobs that can have no tablebase."""

import pytest

import cgt
from cgt.errors import InputError, LimitError, RulesError
from cgt.solvers.tablebase import planning

GRID = cgt.Grid(2, 3)


class Walk(cgt.Game):
    def start(self):
        return GRID.pieces("x../..o")

    def options(self, pieces):
        for cell in pieces.cells(pieces.mover):
            for to in GRID.neighbours[cell] & pieces.empty:
                yield pieces.move(cell, to).next()


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("kalah", "it is a scoring game"),
        ("domineering", "it is partizan"),
        ("senet", "it is a game of chance"),
        ("nim", "not written with cgt.Pieces"),
    ],
)
def test_other_kinds_of_game(run, game, reason):
    result = run("solve", game, "--tablebase")
    assert (result.status, "has no tablebase" in result.err, reason in result.err) == (
        2,
        True,
        True,
    )


def test_tiers_need_a_tablebase():
    with pytest.raises(InputError, match="Only a tablebase has tiers"):
        _ = cgt.solve(Walk(), all=True).tiers


@pytest.mark.parametrize(
    ("men", "message"),
    [(20, "no machine could hold"), (4, r"at least [\d,]+ entries, so it needs")],
)
def test_a_tier_that_is_too_large_leaves_no_table(tmp_path, men, message):
    class Crowd(Walk):
        def start(self):
            return cgt.Grid(8, 8).pieces(("xo" * men).ljust(64, "."))

        def options(self, pieces):
            return ()

    with pytest.raises(LimitError, match=message):
        cgt.solve(Crowd(), tablebase=True, memory="1GB", table=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} <= {"cgt.lock"}


def test_a_field_that_never_repeats(monkeypatch):
    class Counting(Walk):
        def start(self):
            return super().start(), 0

        def options(self, position):
            return [(pieces, position[1] + 1) for pieces in super().options(position[0])]

    monkeypatch.setattr(planning, "MOST_TIERS", 20)
    with pytest.raises(LimitError, match=r"over 20 tiers.*count of the moves"):
        cgt.solve(Counting(), tablebase=True, compile=False)


@pytest.mark.parametrize("compile", [False, True])
def test_a_move_to_a_refused_arrangement(compile):
    class Fussy(Walk):
        def validate(self, pieces):
            if pieces[1] == "x" and pieces[2] == "o" and pieces.turn:
                raise ValueError("no")
            return pieces

    with pytest.raises(RulesError, match=r"to \.xo/\.\.\.:o, which validate\(\) refuses"):
        cgt.solve(Fussy(), tablebase=True, compile=compile)


def test_rules_that_fail_where_play_never_goes():
    class Fragile(Walk):
        def options(self, pieces):
            assert str(pieces) != "xo./...:o"
            return super().options(pieces)

    with pytest.raises(RulesError, match=r"(?s)xo\./\.\.\.:o.*have validate\(\) refuse it"):
        cgt.solve(Fragile(), tablebase=True, compile=False)


@pytest.mark.parametrize("stuck", ["xo./x..", ".x./o.x", "x../.ox", "..x/o.x"])
def test_a_symmetry_that_is_false_only_where_play_never_goes(stuck):
    class Unfair(Walk):
        symmetries = (*GRID.symmetries, cgt.SWAP)

        def start(self):
            return GRID.pieces("xxo/...")

        def options(self, pieces):
            is_over = any(line.isdisjoint(pieces.empty) for line in GRID.runs(3))
            if not is_over and str(pieces) != stuck:
                yield from super().options(pieces)

    with pytest.raises(RulesError, match="symmetries is false"):
        cgt.solve(Unfair(), tablebase=True, compile=False)


def test_the_time_limit():
    class Throng(Walk):
        def start(self):
            return cgt.Grid(5, 5).pieces("xxxooo".ljust(25, "."))

        def options(self, pieces):
            return ()

    with pytest.raises(LimitError, match="time limit"):
        cgt.solve(Throng(), tablebase=True, compile=False, time_limit=0.1)
