"""Declared symmetries change no answer, and a false one is an error."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import pytest
from board_games import (
    EVERY,
    FOLDER,
    GRID,
    Again,
    Breakthrough,
    Clobber,
    Company,
    Dominoes,
    Drop,
    InARow,
    Morris,
    Regions,
    Sliding,
    Timed,
    TimedRecord,
    TimedTuple,
    Validated,
)
from plain import by_horizon, plain_scores, plain_sides, plain_solver, reachable

import cgt
from cgt.compiler import rules as compiled_rules
from cgt.games import Nim
from cgt.model import promises, symmetries
from cgt.model.job import Job
from cgt.values import Value

with_and_without = pytest.mark.parametrize("symmetry", [True, False])


def solve(game, position=None, **options):
    return cgt.solve(game, position, **{"compile": False} | options)


def name_of(game):
    return type(game).__name__


# True symmetries


def orbit(game, position):
    """All the images of a position, by applying the listed symmetries over and over."""

    def image(symmetry, position):
        if isinstance(position, cgt.Pieces):
            return symmetry(position)
        left, pieces = position
        return game.make(left, symmetry(pieces))

    found = [position]
    for each in found:
        found += {image(symmetry, each) for symmetry in game.symmetries} - set(found)
    return frozenset(found)


PLAIN = [
    InARow(),
    InARow(run=2, misere=True),
    Sliding(),
    Again(),
    Validated(run=2),
    Dominoes(),
    Regions(),
]


@pytest.mark.parametrize("game", [*PLAIN, Timed(), TimedRecord(), TimedTuple()], ids=name_of)
def test_outcomes_remoteness_counts_and_moves(game):
    expected = by_horizon(game)
    classes, seen = [], set()
    for position in expected:
        if position not in seen:
            classes.append(position)
            seen |= orbit(game, position)
    assert len(classes) < len(expected)
    for symmetry, counted in ((True, classes), (False, expected)):
        solution = solve(game, all=True, remoteness=True, symmetry=symmetry)
        outcomes = [str(cgt.Outcome(expected[each][0])) for each in counted]
        assert solution.counts == {each: outcomes.count(each) for each in ("win", "loss", "draw")}
        assert set(solution.positions()) <= set(expected)
        for position in list(expected)[::19]:
            assert (solution.outcome(position), solution.remoteness(position)) == expected[position]
            moves = {move.to: move.remoteness for move in solution.moves(position)}
            assert moves == {option: expected[option][1] for option in game.options(position)}
        position = list(expected)[2]
        for move in solution.line(position):
            assert move.to in game.options(position)
            position = move.to
        longest = max(moves for outcome, moves in expected.values() if outcome == 1)
        assert solution.remoteness(solution.longest()) == longest


def plain_grundy(game):
    @functools.cache
    def grundy(position):
        values = set(map(grundy, game.options(position)))
        return min(set(range(len(values) + 1)) - values)

    return grundy


@with_and_without
@pytest.mark.parametrize(
    "game", [Dominoes(), Regions(), cgt.Sum([Dominoes(), Nim((1,))])], ids=name_of
)
def test_grundy_values(game, symmetry):
    solution, expected = solve(game, grundy=True, symmetry=symmetry), plain_grundy(game)
    for position in reachable(game, game.start())[::3]:
        assert solution.grundy(position) == expected(position)


def plain_value(game):
    @functools.cache
    def value(position):
        sides = game.left_options(position), game.right_options(position)
        return Value(*([value(option) for option in side] for side in sides))

    return value


@with_and_without
@pytest.mark.parametrize("game", [Clobber(), cgt.Sum([Clobber(), Nim((1,))])], ids=name_of)
def test_partizan_values(game, symmetry):
    positions = reachable(game, game.start())
    values, winners = (solve(game, symmetry=symmetry, winner=each) for each in (False, True))
    value, sides = plain_value(game), plain_sides(game, positions)
    for position in positions[::3]:
        assert values.value(position) == value(position)
        assert (
            tuple(winners.outcome(position, side) for side in ("left", "right")) == sides[position]
        )


def test_a_partizan_game_merges_nothing_by_swap():
    game, position = Clobber(), GRID.pieces("xxo/...")
    solution = solve(game, position)
    assert solution.value(cgt.SWAP(position)) == -solution.value() != solution.value()
    assert game.normalize(position) == game.normalize(GRID.mirror(position))


@with_and_without
@pytest.mark.parametrize("misere", [False, True])
def test_scores(symmetry, misere):
    game = Company(misere=misere)
    solution, expected = solve(game, symmetry=symmetry), plain_scores(game)
    for position in reachable(game, game.start())[::3]:
        assert solution.score(position) == expected(position)


@with_and_without
def test_chances(symmetry):
    game, expected = Drop(), {}

    def chance(position):
        if position not in expected:
            expected[position] = sum(
                weight * max(1 - chance(option) for option in game.options(position, throw))
                for throw, weight in game.throws(position)
            )
        return expected[position]

    chance(game.start())
    solution = solve(game, all=True, symmetry=symmetry)
    for position, value in expected.items():
        assert solution.win_probability(position) == pytest.approx(value, abs=1e-5)


def test_breakthrough_has_its_known_figures(run, monkeypatch):
    monkeypatch.setattr(symmetries, "WHOLE", 0)  # to save time
    words = "solve", FOLDER / "breakthrough.py", "--rows", 5, "--columns", 2, "--all", "--json"
    merged = run(*words, "--remoteness", "--compile").json
    assert (merged["remoteness"], merged["counts"]) == (10, {"win": 1499, "loss": 1848, "draw": 0})
    apart = solve(Breakthrough(5, 2), all=True, symmetry=False, compile=True)
    assert apart.counts == {"win": 4928, "loss": 6359, "draw": 0}


def test_morris_has_its_known_openings():
    game, counts = Morris(), []
    layer = {game.start()}
    for _ in range(4):
        layer = {game.normalize(option) for each in layer for option in game.options(each)}
        counts.append(len(layer))
    assert counts == [4, 46, 428, 4200]


def test_tabulate_shares_a_solve(caplog):
    rows = cgt.tabulate(Timed, ask="remoteness", length=range(6), compile=False, threads=1)
    expected = [plain_solver(Timed(n))(Timed(n).start())[1] for n in range(6)]
    assert ([row["remoteness"] for row in rows], caplog.text) == (expected, "")


@dataclass(frozen=True)
class Strip(cgt.Game):
    """Its start parameter shapes the board."""

    cells: int = cgt.start_parameter(3)

    @property
    def symmetries(self):
        return (cgt.Grid(1, self.cells).mirror,)

    def start(self):
        return cgt.Grid(1, self.cells).pieces()

    def options(self, pieces):
        for cell in pieces.empty:
            if pieces.layout.neighbours[cell] <= pieces.empty:
                yield pieces.put(cell, "x")


def test_tabulate_solves_different_boards_apart(caplog):
    rows = cgt.tabulate(Strip, ask="grundy", cells=range(1, 8), compile=False, threads=1)
    assert [row["grundy"] for row in rows] == [1, 1, 2, 0, 3, 1, 1]  # as in Dawson's Chess
    assert "their boards differ" in caplog.text


def test_check_says_what_it_has_tested():
    lines = cgt.check_game(Timed(2), compile=False)
    assert "No rule reads a start parameter: length." in lines
    assert "The symmetries hold on all 37 positions." in lines


# False symmetries


class Gravity(InARow):
    symmetries = (GRID.mirror, GRID.flip)

    def targets(self, pieces):
        return [cell for cell in pieces.empty if GRID.step(cell, (1, 0)) not in pieces.empty]


class Hex(InARow):
    grid = cgt.HexGrid(3, 3)
    symmetries = (grid.half_turn, grid.transpose)

    def is_lost(self, pieces):
        place = self.grid.row if pieces.opponent == "x" else self.grid.column
        theirs = pieces.cells(pieces.opponent)
        joined = self.grid.flood([cell for cell in theirs if place(cell) == 0], theirs)
        return any(place(cell) == 2 for cell in joined)


class TiesGoToX(InARow):
    symmetries = (GRID.mirror, GRID.flip @ cgt.SWAP)

    def result(self, pieces):
        return super().result(pieces) or (1 if pieces.mover == "x" else -1)


class OneCell(InARow):
    def targets(self, pieces):
        return pieces.empty - {0} if pieces.turn else pieces.empty


class Late(InARow):
    grid = cgt.Grid(4, 4)
    symmetries = (grid.flip, grid.mirror)

    def targets(self, pieces):
        free = pieces.empty
        return [cell for cell in free if len(free) > 3 or self.grid.column(cell)]

    def is_lost(self, pieces):
        return False


class OnePosition(InARow):
    """Only a test of every position finds this."""

    grid = cgt.Grid(3, 3)
    symmetries = (grid.mirror, grid.transpose)
    odd = grid.pieces("xo./..x/o..")

    def targets(self, pieces):
        return pieces.empty - {4} if pieces == self.odd else pieces.empty


class OnlyAProduct(InARow):
    """Each generator holds wherever play goes, but their product leads to other rules."""

    symmetries = (GRID.mirror, GRID.flip)

    def start(self):
        return GRID.pieces(".../..#", neutral="#")

    def targets(self, pieces):
        return [] if pieces[0] == "#" else pieces.empty


class WithField(NamedTuple):
    pieces: cgt.Pieces
    field: int


class LastCell(cgt.Game):
    symmetries = (GRID.mirror,)

    def start(self):
        return WithField(GRID.pieces(".x./..."), 1)

    def options(self, position):
        for cell in GRID.neighbours[position.field] & position.pieces.empty:
            yield WithField(position.pieces.put(cell, "x"), cell)


class OneSidesCount(cgt.Game):
    symmetries = EVERY

    def start(self):
        return WithField(GRID.pieces(), 2)

    def options(self, position):
        pieces, left = position
        for cell in pieces.empty if left else ():
            yield WithField(pieces.put(cell, pieces.mover).next(), left - (pieces.mover == "x"))


class Raising(InARow):
    def targets(self, pieces):
        assert len(pieces.cells("x")) - len(pieces.cells("o")) == pieces.turn
        return pieces.empty


class AgainOnTheLeft(Again):
    def turn(self, pieces):
        return pieces.turn if pieces[0] == "." else 0


class PointsOnTheLeft(Company):
    def points(self, pieces, option):
        return int(option[0] != pieces[0])


class LoadedDie(Drop):
    weights = (0.1, 0.7, 0.2)


class Domineering(cgt.PartizanGame):
    grid = cgt.Grid(2, 2)
    symmetries = (grid.transpose,)

    def start(self):
        return self.grid.pieces()

    def _placed(self, pieces, way):
        for cell in pieces.empty:
            if (other := self.grid.step(cell, way)) in pieces.empty:
                yield pieces.put(cell, "x").put(other, "x")

    def left_options(self, pieces):
        return self._placed(pieces, (1, 0))

    def right_options(self, pieces):
        return self._placed(pieces, (0, 1))


class Shifted(Dominoes):
    symmetries = (Dominoes.grid.mirror, cgt.Symmetry([3, 4, 5, 6, 7, 8, 0, 1, 2]))


FALSE = [
    (Gravity(), "flip takes", "has a move to"),
    (Hex(), "transpose takes", "over only in the"),
    (TiesGoToX(), "flip @ SWAP takes", "ends otherwise"),
    (OneCell(), "takes", "has a move to"),
    (Late(), "mirror takes", ""),
    (OnePosition(), "takes", "has a move to"),
    (OnlyAProduct(), "takes", "over only in the"),
    (LastCell(), "mirror takes", "leaves all other fields"),
    (OneSidesCount(), "SWAP takes", "leaves all other fields"),
    (Raising(), "SWAP takes", "where the rules fail"),
    (AgainOnTheLeft(), "takes", "differ in turns"),
    (PointsOnTheLeft(), "takes", "differ in points"),
    (LoadedDie(), "mirror takes", "differ in chances"),
    (Domineering(), "transpose takes", "different players"),
    (Shifted(), "symmetries[1] takes", "has a move to"),
    (cgt.Sum([Nim((2,)), Shifted()]), "Shifted.symmetries", "has a move to"),
]


@pytest.mark.parametrize(("game", "named", "how"), FALSE, ids=[name_of(each[0]) for each in FALSE])
def test_a_false_symmetry_is_named(game, named, how):
    with pytest.raises(cgt.RulesError, match="symmetries is false") as raised:
        solve(game)
    message = str(raised.value)
    assert (named in message, how in message, "normalize" in message) == (True, True, False), (
        message
    )


class Delegating(cgt.Solver):
    def solve(self, job):
        return cgt.solve(job.game, symmetry=False)


@pytest.mark.parametrize(
    "options",
    [
        *({"solver": solver} for solver in ("dfs", "graph", "proof", Delegating())),
        *({flag: True} for flag in ("all", "winner", "remoteness", "compile")),
        {"roots": [GRID.pieces()]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_it_is_named_whatever_is_asked(options):
    game = Gravity()
    with pytest.raises(cgt.RulesError) as raised:
        solve(game, **options)
    assert f"a move to {game.format(GRID.pieces('.../x..:o'))}," in str(raised.value)


def test_it_is_named_before_a_table_is_made(tmp_path):
    with pytest.raises(cgt.RulesError, match="flip takes"):
        solve(Gravity(), all=True, table=tmp_path / "table")
    assert [path.name for path in tmp_path.glob("table/*")] == ["cgt.lock"]


def test_check_shows_a_position_and_its_image():
    game = LastCell()
    with pytest.raises(cgt.RulesError) as raised:
        cgt.check_game(game, compile=False)
    shown = [game.format(WithField(GRID.pieces(text), 0)) for text in ("xx./...", ".xx/...")]
    assert f"its image, {shown[1]}" in str(raised.value)
    assert f"a move to {shown[0]}," in str(raised.value)


def test_no_symmetry_solves_a_game_whose_symmetries_are_false():
    game = Gravity()
    solution = solve(game, symmetry=False, remoteness=True)
    assert (solution.outcome(), solution.remoteness()) == plain_solver(game)(game.start())


@pytest.fixture
def first_test_misses(monkeypatch):
    monkeypatch.setattr(symmetries.SymmetryTest, "test_play", lambda *_: None)


@pytest.mark.usefixtures("first_test_misses")
def test_a_long_solve_in_python_tests_further(monkeypatch):
    monkeypatch.setattr(promises, "SOLVED_FOR_EACH_SAMPLE", 20)
    with pytest.raises(cgt.RulesError, match="flip @ SWAP takes"):
        solve(TiesGoToX(), all=True)


@pytest.mark.usefixtures("first_test_misses")
def test_the_audit_of_compiled_rules_tests_further(monkeypatch):
    class Middle(InARow):
        def targets(self, pieces):
            return [cell for cell in pieces.empty if len(pieces.empty) > 10 or cell % 4]

    monkeypatch.setattr(compiled_rules, "AUDIT_PERIOD", 1)
    monkeypatch.setattr(compiled_rules, "AUDIT_SHARE", 1.0)
    with pytest.raises(cgt.RulesError, match="mirror takes"):
        solve(Middle(4, 4, 4), all=True, compile=True, threads=1)


@pytest.mark.usefixtures("first_test_misses")
def test_a_position_that_is_asked_about_is_tested():
    solution = solve(TiesGoToX())
    with pytest.raises(cgt.RulesError, match="ends otherwise"):
        solution.outcome(GRID.pieces("xox/oxo"))
    with pytest.raises(cgt.RulesError, match="ends otherwise"):
        solution.outcome()


def test_a_small_game_is_tested_whole():
    game = Sliding()
    job = Job(game, game.start())
    asked, options = set(), game.options
    vars(game)["options"] = lambda pieces: asked.add(pieces) or options(pieces)
    promises.Promises(job).test_play(job.position)
    assert asked >= set(reachable(Sliding(), game.start()))


def test_a_normalize_that_calls_super_is_tested_as_any_other():
    class Own(Gravity):
        @cgt.symmetric
        def normalize(self, pieces):
            return super().normalize(pieces)

    with pytest.raises(cgt.RulesError, match=r"normalize\(\) is declared symmetric"):
        solve(Own())


class OnAnyGrid(cgt.Game):
    """Remove a stone, or two neighbours."""

    symmetries = cgt.Grid(1, 2).symmetries

    def start(self):
        return cgt.Grid(1, 2).pieces("xx")

    def validate(self, stones):
        return stones

    def options(self, stones):
        for cell in stones.cells("x"):
            yield stones.remove(cell)
            for other in stones.layout.neighbours[cell] & stones.cells("x"):
                yield stones.remove(cell).remove(other)


@pytest.mark.parametrize("compile", [False, True])
def test_symmetries_merge_nothing_on_another_board(compile):
    solution = cgt.solve(OnAnyGrid(), cgt.Grid(1, 4).pieces("xxxx"), all=True, compile=compile)
    assert (solution.compiled, sum(solution.counts.values())) == (compile, 16)


class SparseDominoes(cgt.Game):
    """Dominoes on a strip, with one lopsided ending. Few of its arrangements can be reached."""

    symmetries = (cgt.Grid(1, 18).mirror,)

    def start(self):
        return cgt.Grid(1, 18).pieces(neutral="#")

    def options(self, pieces):
        if pieces.cells("#") != {0, 1, 3, 4, 6, 7, 9, 10, 12, 13}:
            for cell in pieces.empty:
                if cell + 1 in pieces.empty:
                    yield pieces.put(cell, "#").put(cell + 1, "#")


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_small_game_on_a_large_board_is_tested_whole(is_saved, tmp_path):
    with pytest.raises(cgt.RulesError, match="mirror takes"):
        cgt.solve(SparseDominoes(), all=True, table=tmp_path / "table" if is_saved else None)
    assert not list(tmp_path.rglob("*.npy"))
