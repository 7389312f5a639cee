"""Tables of games on `Pieces`: version 3 of the format."""

import copy
import pickle
import shutil
from dataclasses import dataclass
from functools import cached_property

import cloudpickle
import pytest
from bucketing import force_buckets
from plain import ROOT, TABLES, by_horizon, plain_scores, reachable
from tabling import contents, shards

import cgt
from cgt.model.theories import Remoteness
from cgt.solvers.buckets.saving import Saving
from cgt.solvers.keyed import gaps
from cgt.solving.cache import first_of
from cgt.solving.catalogue import GAMES
from cgt.solving.entry import new_job, open_solution, open_table
from cgt.solving.saved import matching
from cgt.tables.dependencies import dependencies
from cgt.tables.manifest import Manifest
from cgt.tables.shipping import PortableJob

V3 = TABLES / "v3"
MORRIS = (ROOT / "tests" / "boards" / "morris.py").read_text()
ROW = cgt.Grid(1, 5)


@pytest.fixture
def blind_samples(monkeypatch):
    """Play no sample games for a new table. They are slow, and must not be what finds a change."""
    monkeypatch.setattr(matching, "sample_digest", lambda job: "")
    monkeypatch.setattr("cgt.solvers.keyed.require_storable", lambda job: None)


def fixture_game(name):
    return GAMES.find(f"{V3 / 'games.py'}:{name}")()


@dataclass(frozen=True)
class Place(cgt.Game):
    """Put a piece down, but not beside one of the other side's."""

    layout: cgt.Layout = ROW

    @property
    def symmetries(self):
        return (*self.layout.symmetries, cgt.SWAP)

    def start(self):
        return self.layout.pieces()

    def options(self, pieces):
        for cell in pieces.empty:
            if not self.layout.neighbours[cell] & pieces.cells(pieces.opponent):
                yield pieces.put(cell, pieces.mover).next()


@dataclass(frozen=True)
class Turn:
    pieces: cgt.Pieces
    last: int | None


class Friends(cgt.ScoringGame):
    """A piece scores for each neighbour of its own side."""

    @cached_property
    def symmetries(self):
        return [cgt.SWAP]

    def start(self):
        return Turn(cgt.HexGrid(2, 2).pieces(sides=("K", "k")), None)

    def options(self, turn):
        for cell in turn.pieces.empty:
            yield Turn(turn.pieces.put(cell, turn.pieces.mover).next(), cell)

    def points(self, turn, option):
        pieces = turn.pieces
        return len(pieces.layout.neighbours[option.last] & pieces.cells(pieces.mover))


class Filled:
    """The pieces of one symbol on a row, ranked by their free cells."""

    size = 32

    def __contains__(self, pieces):
        return not (pieces.cells("o") or pieces.turn)

    def rank(self, pieces):
        return sum(1 << cell for cell in pieces.empty)

    def unrank(self, rank):
        return ROW.pieces("".join(".x"[not rank >> cell & 1] for cell in range(5)))


class Dominoes(cgt.Game):
    def start(self):
        return ROW.pieces()

    def options(self, pieces):
        for pair in ROW.runs(2):
            if pair <= pieces.empty:
                yield pieces.put(min(pair), "x").put(max(pair), "x")

    def space(self, root):
        return Filled()


def manifest_of(folder):
    return Manifest.read(folder / "manifest.json")


def stored_in(folder, game):
    """Open a table alone, so that nothing that it lacks can be solved on demand."""
    job = new_job(game, None, table=open_table(folder))
    return first_of(open_solution(job, position_given=False))


def assert_right(folder, game):
    stored, positions = stored_in(folder, game), reachable(game, game.start())
    values = {position: stored.stored_value(position) for position in positions}
    if isinstance(game, cgt.ScoringGame):
        assert values == {position: plain_scores(game)(position) for position in positions}
    else:
        for position, (outcome, remoteness) in by_horizon(game).items():
            assert stored.stored_theory.outcome(values[position]) == outcome
            if isinstance(stored.stored_theory, Remoteness) and outcome:
                assert stored.packed_value(position) // 4 == remoteness
    if not stored.job.spaced:
        assert set(stored.stored_positions()) == set(map(stored.job.key, positions))


def damage(folder):
    path = shards(folder)[-1]
    path.write_bytes(path.read_bytes()[:-1])


@pytest.mark.parametrize(
    ("game", "options", "solver", "counted"),
    [
        (Place(), {}, "dfs", "up-to-symmetry"),
        (Place(misere=True), {"remoteness": True}, "dfs", "up-to-symmetry"),
        (Place(), {"symmetry": False}, "dfs", "reachable"),
        (fixture_game("Walls"), {}, "graph", "up-to-symmetry"),
        (fixture_game("Walls"), {"symmetry": False}, "graph", "reachable"),
        (Friends(), {}, "dfs", "up-to-symmetry"),
        (Dominoes(), {"remoteness": True}, "retrograde", "space"),
    ],
)
def test_a_table_is_right_opens_at_once_and_is_mended(
    tmp_path, monkeypatch, capsys, blind_samples, game, options, solver, counted
):
    monkeypatch.setattr(gaps, "LEAST_SPAN", 16)
    cgt.solve(game, table=tmp_path, compile=False, **options)
    manifest, before = manifest_of(tmp_path), contents(tmp_path)
    assert (manifest.version, manifest.solver, manifest.counted) == (3, solver, counted)
    assert dependencies(game, game.start()).gaps == []
    assert_right(tmp_path, game)
    assert capsys.readouterr().err == ""
    damage(tmp_path)
    cgt.solve(game, table=tmp_path, all=True, compile=False)
    assert contents(tmp_path) == before


def test_a_solve_by_buckets_resumes(run, tmp_path, monkeypatch, blind_samples):
    def interrupt(*_):
        raise KeyboardInterrupt

    words = ["solve", f"{V3 / 'games.py'}:Walls", "--no-compile", "--solver", "graph", "--table"]
    force_buckets(monkeypatch, room=1 << 16)
    with monkeypatch.context() as patch:
        patch.setattr(Saving, "into", interrupt)
        assert run(*words, tmp_path).status == 130
    assert "Going on with the work" in run(*words, tmp_path).err
    resumed, in_memory = manifest_of(tmp_path), manifest_of(V3 / "walls")
    assert (resumed.layout["codec"], resumed.shards) == (
        in_memory.layout["codec"],
        in_memory.shards,
    )


def test_the_commands_read_a_table(run, tmp_path):
    path, folder = f"{V3 / 'games.py'}:Walls", tmp_path / "t"
    answer = run("solve", path, "--table", folder, "--no-compile", "--json").json
    info = run("table", "info", folder, "--json").json
    assert (info["version"], info["complete"], info["counts"]) == (3, True, answer["counts"])
    assert "agrees with the rules" in run("table", "verify", folder).out
    listed = run("positions", path, "--sort", "--table", folder).out
    assert listed == run("positions", path, "--sort", "--no-compile").out
    assert len(listed.splitlines()) == answer["positions"]


def test_symmetries_are_matched_as_normalize_is(tmp_path, blind_samples):
    cgt.solve(Place(), table=tmp_path / "merged", compile=False)
    with pytest.raises(cgt.TableError, match="made without --no-symmetry"):
        cgt.solve(Place(), table=tmp_path / "merged", symmetry=False)
    apart = cgt.solve(Place(), table=tmp_path / "apart", symmetry=False, compile=False)
    assert cgt.solve(Place(), table=tmp_path / "apart").counts == apart.counts


def test_pieces_that_play_brings_in_make_a_table_of_version_3(tmp_path, blind_samples):
    class Late(cgt.Game):
        def start(self):
            return 0

        def options(self, position):
            return Dominoes().options(position) if position != 0 else [ROW.pieces()]

    cgt.solve(Late(), table=tmp_path, compile=False)
    assert manifest_of(tmp_path).version == 3
    assert_right(tmp_path, Late())


@dataclass(frozen=True)
class Given(Place):
    first: cgt.Pieces = ROW.pieces("x...#:o", neutral="#", only={"#": [0, 4]})  # noqa: RUF009
    symmetries: tuple = (ROW.mirror @ cgt.SWAP,)

    def start(self):
        return self.first


def test_boards_may_be_parameters(run, tmp_path, blind_samples):
    cgt.solve(Given(), table=tmp_path, compile=False)
    assert_right(tmp_path, Given())
    assert "layout Grid(1, 5), first x...#:o" in run("table", "info", tmp_path).out
    with pytest.raises(cgt.TableError, match="is for other symmetries"):
        cgt.solve(Given(symmetries=(cgt.SWAP,)), table=tmp_path)


# The fingerprint


@pytest.fixture
def morris(run, tmp_path, blind_samples):
    """Return what solves Morris with one man each, after an edit of its file."""

    def solve(old="", new="", *words):
        path = tmp_path / "morris.py"
        assert old in MORRIS
        path.write_text(MORRIS.replace(old, new))
        return run("solve", path, "--men", 1, "--no-compile", "--table", tmp_path / "t", *words)

    assert solve().status == 0
    return solve


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"a4 b4 c4"', '"a4 c4"', "for a board with other cells, lines or symbols"),
        ("BOARD.pieces()", "BOARD.pieces(neutral='#')", "for a board with other cells"),
        (", cgt.SWAP)", ",)", "for other symmetries"),
        ("symmetries = (", "unused = (", "for other symmetries"),
    ],
)
def test_another_board_or_group_is_refused_though_the_edit_is_accepted(morris, old, new, message):
    result = morris(old, new, "--accept-edit")
    assert (result.status, message in result.err) == (2, True)


def test_a_table_says_so_if_an_edit_makes_its_start_unreadable(run, plugin, tmp_path):
    rules = """
        class Row(cgt.Game):
            def start(self): return cgt.Grid(1, {}).pieces()
            def options(self, row): return [row.put(cell, "x") for cell in row.empty]
    """
    assert run("solve", plugin(rules.format(2)), "--table", tmp_path / "t").status == 0
    result = run("solve", plugin(rules.format(10)), "--table", tmp_path / "t")
    assert "starts from a position that the game no longer has" in result.err


def test_a_board_that_is_only_drawn_otherwise_keeps_its_table(morris, tmp_path):
    edit = "int(name[1]))", "2 * int(name[1]))"
    assert "has been edited" in morris(*edit).err
    assert "now stands for the edited rules" in morris(*edit, "--accept-edit").err
    before = contents(tmp_path / "t")
    damage(tmp_path / "t")
    assert morris(*edit, "--all").status == 0
    assert contents(tmp_path / "t") == before


SETTING = """
    import functools, os
    N = int(os.environ["SETTING"])
    GRID = cgt.Grid(2, 2)
    GROUP = (GRID.mirror, GRID.flip)[:N]
    {definition}
    class Game(cgt.Game):
        def start(self): return {start}
        def options(self, pieces): return [pieces.next()][:{use}]
        {member}
"""
COVERED = {
    "a class attribute": {"member": "symmetries = GROUP"},
    "a property": {"member": "symmetries = property(lambda self: GROUP)"},
    "a cached property": {"member": "symmetries = functools.cached_property(lambda _: GROUP)"},
    "an attribute set late": {"member": "def __post_init__(s): vars(s)['symmetries'] = GROUP"},
    "a swap": {"member": "symmetries = [cgt.Symmetry(range(4), swaps=N == 1)]"},
    "a call of super": {
        "member": "symmetries = GROUP\n        def normalize(s, p): return super().normalize(p)"
    },
    "another game's symmetries": {
        "definition": "class Other(cgt.Game): symmetries = GROUP\n    OTHER = Other()",
        "use": "OTHER.normalize(pieces).turn",
    },
    "a grid": {"start": "cgt.Grid(N, 2 // N).pieces()"},
    "hexagons": {"start": "(cgt.Grid, cgt.HexGrid)[N - 1](2, 2).pieces()"},
    "a point": {"start": "cgt.Layout({'a': (0, N)}).pieces()"},
    "a line": {"start": "cgt.Layout(dict(a=(0, 0), b=(0, 1)), ['ab'][: N - 1]).pieces()"},
    "the sides": {"start": "GRID.pieces(sides=[('xy', 'o'), ('x', 'yo')][N - 1])"},
    "a neutral symbol": {"start": "GRID.pieces(neutral='#' * (N - 1))"},
    "only": {"start": "GRID.pieces(only={'x': [N]})"},
    "a method of a layout": {"definition": "at = cgt.Grid(2, N).at", "use": "at(1, 0)"},
    "a layout made in play": {"use": "cgt.Grid(2, N).at(1, 0)"},
    "some pieces": {"definition": "GOAL = GRID.pieces().put(N, 'x')", "use": "pieces != GOAL"},
}


@pytest.mark.parametrize("kind", COVERED)
def test_the_fingerprint_covers(plugin, monkeypatch, kind):
    parts = {"definition": "", "start": "GRID.pieces()", "use": "0", "member": ""} | COVERED[kind]

    def fingerprint(setting, folder):
        monkeypatch.setenv("SETTING", setting)
        game = GAMES.find(f"{plugin(SETTING.format(**parts), f'{folder}/game.py')}:Game")()
        found = dependencies(game, game.start())
        assert found.gaps == []
        return found.digests

    assert fingerprint("1", "a") == fingerprint("1", "b") != fingerprint("2", "c")


def test_play_leaves_the_fingerprint_as_it_was():
    game = Place(cgt.Layout({"a": (0, 0), "b": (0, 7), "c": (7, 7)}, ["abc"]))
    before = dependencies(game, game.start())
    assert "neighbours" not in vars(game.layout)
    cgt.solve(game, all=True, compile=False)
    assert dependencies(game, game.start()) == before


def test_only_a_board_game_is_asked_for_its_symmetries():
    class Heap(cgt.Game):
        symmetries = 8

    assert "symmetries" not in dependencies(Heap(), 3).digests


# What has been stored


@pytest.mark.parametrize(("name", "compiles"), [("Apart", False), ("Walls", True)])
def test_tables_of_version_3_open_at_once_and_are_mended(
    run, tmp_path, monkeypatch, name, compiles
):
    """Never make these again: every later release must open them as they are."""
    monkeypatch.setenv("CGT_CACHE_DIR", str(tmp_path / "cache"))
    folder = shutil.copytree(V3 / name.lower(), tmp_path / "t")
    game, before = fixture_game(name), contents(folder)
    opened = run("solve", f"{V3 / 'games.py'}:{name}", "--table", folder)
    assert (opened.status, opened.err) == (0, "")
    assert_right(folder, game)
    damage(folder)
    assert cgt.solve(game, table=folder, all=True, compile=compiles).compiled == compiles
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"codec": "tiles"}, "'tiles' is no kind of codec"),
        ({"layout": {"type": "os.system"}}, "'os.system' is no type of layout"),
        ({"layout": {"type": "Grid", "rows": 2}}, "it has no key 'columns'"),
        ({"layout": {"type": "Grid", "rows": 10**9, "columns": 9}}, "at most 1,024 cells"),
        ({"layout": None}, "not subscriptable"),
        ({"sides": ["x", "x"]}, "the symbol x is given twice"),
        ({"only": {"x": [6]}}, "cell 6 is off the board"),
    ],
)
def test_a_malformed_codec_is_named(run, tmp_path, change, reason):
    folder = shutil.copytree(V3 / "apart", tmp_path / "t")
    manifest = manifest_of(folder)
    manifest.layout["codec"] |= change
    (folder / "manifest.json").write_bytes(manifest.to_json())
    result = run("solve", f"{V3 / 'games.py'}:Apart", "--table", folder)
    assert (result.status, "codec is malformed" in result.err) == (2, True)
    assert reason in result.err


@pytest.mark.parametrize("name", ["Apart", "Walls"])
def test_games_and_solutions_are_copied(tmp_path, blind_samples, name):
    game = fixture_game(name)
    expected = {each: outcome for each, (outcome, _) in by_horizon(game).items()}
    for table in (None, tmp_path):
        solution = cgt.solve(game, all=True, table=table, compile=False)
        for copied in (pickle.loads(pickle.dumps(solution)), copy.deepcopy(solution)):
            assert copied.job.game == game
            assert {each: copied.outcome(each) for each in expected} == expected


# On a cluster


def test_a_worker_with_other_symmetries_is_refused(plugin, tmp_path, monkeypatch):
    parts = {"definition": "", "start": "GRID.pieces()", "use": "0", "member": "symmetries = GROUP"}
    monkeypatch.setenv("SETTING", "1")
    game = GAMES.find(str(plugin(SETTING.format(**parts))))()
    cgt.solve(game, table=tmp_path / "t", compile=False)
    sent = pickle.dumps(PortableJob(new_job(game, None, table=open_table(tmp_path / "t"))))
    assert pickle.loads(sent).open().position == game.start()
    monkeypatch.setenv("SETTING", "2")
    with pytest.raises(cgt.TableError, match="differ on a worker: they read symmetries"):
        pickle.loads(sent).open()


def test_a_scripts_game_with_a_cached_property_is_sent(tmp_path):
    class Local(Dominoes):  # which Dask sends by value, as it does a script's classes
        @cached_property
        def row(self):
            return cgt.Grid(1, 5)

    cgt.solve(Local(), table=tmp_path, compile=False)
    sent = cloudpickle.dumps(PortableJob(new_job(Local(), None, table=open_table(tmp_path))))
    assert cloudpickle.loads(sent).open().game.row is ROW
