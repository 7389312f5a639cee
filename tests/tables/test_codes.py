"""Tables of positions of any shape: version 2 of the format."""

import json
import os
import shutil

import numpy as np
import pytest
from plain import TABLES, command, plain_solver, reachable
from tabling import contents, shards

import cgt
from cgt.model.theories import Remoteness
from cgt.solvers.keyed import gaps
from cgt.solving.cache import first_of
from cgt.solving.catalogue import GAMES
from cgt.solving.entry import new_job, open_solution, open_table
from cgt.tables.manifest import Manifest

V2 = TABLES / "v2"
SOURCES = {
    "strings": """
        class Row(cgt.Game):
            def start(self): return "......."
            def options(self, row):
                for at in range(len(row) - 1):
                    if row[at] == row[at + 1] == ".":
                        yield row[:at] + "xo" + row[at + 2 :]
    """,
    "bytes": """
        class Data(cgt.Game):
            def start(self): return b"\\0cgt\\xff"
            def options(self, data): return [data[1:], data[:-1], data[2:]] if data else []
    """,
    "sets": """
        class Names(cgt.Game):
            def start(self): return frozenset(["ann", "bob", "cyd", "dot", "eve"])
            def options(self, names):
                for name in names:
                    yield names - {name}
                    if name != "ann" and "ann" in names:
                        yield names - {name, "ann"}
    """,
    "records": """
        import enum, typing
        class Colour(enum.Enum):
            RED, BLUE = 1, 2
        class Point(typing.NamedTuple):
            x: int
            y: int
        @dataclass(frozen=True)
        class State:
            point: Point
            last: Colour | None
        class Walk(cgt.Game):
            def start(self): return State(Point(4, 2), None)
            def options(self, state):
                x, y = state.point
                if x > 0: yield State(Point(x - 1, y), Colour.RED)
                if y > -2 and state.last is not Colour.BLUE:
                    yield State(Point(x, y - 1), Colour.BLUE)
    """,
    "nested tuples": """
        class Stacks(cgt.Game):
            def start(self): return ((1, 2, 3), (4, 5))
            def options(self, stacks):
                for at, stack in enumerate(stacks):
                    for kept in range(len(stack)):
                        yield stacks[:at] + ((stack[:kept],) if kept else ()) + stacks[at + 1 :]
    """,
    "wide ints": """
        class Shifts(cgt.Game):
            def start(self): return 2**100 + 2**70
            def options(self, n): return [n >> by for by in (7, 17) if n]
    """,
    "heaps": """
        @dataclass(frozen=True)
        class Splits(cgt.HeapGame):
            heap: int = 8
            def splits(self, heap): return [(less, heap - 1 - less) for less in range(heap // 2)]
    """,
}


def loaded(path, name=None):
    return GAMES.find(f"{path}:{name}" if name else str(path))()


def manifest_of(folder):
    return Manifest.read(folder / "manifest.json")


def assert_right(folder, game):
    """The table alone is asked, so nothing that it lacks can be solved on demand."""
    solution = open_solution(new_job(game, None, table=open_table(folder)), position_given=False)
    stored, plain = first_of(solution), plain_solver(game)
    positions = reachable(game, game.start())
    for position in positions:
        assert stored.stored_theory.outcome(stored.stored_value(position)) == plain(position)[0]
        if isinstance(stored.stored_theory, Remoteness):
            assert stored.packed_value(position) // 4 == plain(position)[1]
    keys, listed = set(map(solution.job.key, positions)), list(stored.stored_positions())
    assert (len(listed), set(listed)) == (len(keys), keys)
    assert set(stored.stored_positions(cgt.Outcome.LOSS)) == {
        key for key in keys if plain(key)[0] < 0
    }
    return stored


def damage(folder):
    path = shards(folder)[-1]
    path.write_bytes(path.read_bytes()[:-1])


@pytest.mark.parametrize("compiles", [False, True])
@pytest.mark.parametrize("name", SOURCES)
def test_a_table_is_right_and_is_mended_the_other_way(
    plugin, tmp_path, monkeypatch, name, compiles
):
    """Compiling is slow, so the games take turns at the solvers and at remoteness."""
    monkeypatch.setattr(gaps, "LEAST_SPAN", 8)
    game, folder = loaded(plugin(SOURCES[name])), tmp_path / "t"
    turn = list(SOURCES).index(name) + compiles
    solver, remoteness = [("dfs", False), ("graph", True), ("dfs", True), ("graph", False)][
        turn % 4
    ]
    made = cgt.solve(game, table=folder, solver=solver, remoteness=remoteness, compile=compiles)
    manifest, before = manifest_of(folder), contents(folder)
    assert (manifest.version, manifest.layout["kind"], manifest.solver) == (2, "gaps", solver)
    assert (made.compiled, len(manifest.shards) > 1) == (compiles, True)
    assert assert_right(folder, game).stored_value(("no", "position")) is None
    damage(folder)
    assert cgt.solve(game, table=folder, all=True, compile=not compiles).compiled != compiles
    assert contents(folder) == before
    cgt.solve(
        game, table=tmp_path / "u", solver=solver, remoteness=remoteness, compile=not compiles
    )
    assert contents(tmp_path / "u") == before


def test_a_table_opens_under_another_hash_seed(plugin, tmp_path):
    path, folder = plugin(SOURCES["sets"]), tmp_path / "t"
    made, before = cgt.solve(loaded(path), table=folder, compile=False), contents(folder)
    damage(folder)
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    words = ["solve", path, "--table", folder, "--all", "--json", "--no-compile"]
    answer = json.loads(command(*words, env={"PYTHONHASHSEED": seed}).stdout)
    assert (answer["outcome"], answer["counts"]) == (str(made.outcome()), made.counts)
    assert contents(folder) == before


def test_the_commands_work_on_a_table_of_codes(run, plugin, tmp_path):
    path, folder = plugin(SOURCES["records"]), tmp_path / "t"
    answer = run("solve", path, "--table", folder, "--remoteness", "--json").json
    info = run("table", "info", folder, "--json").json
    assert (info["complete"], info["counts"]) == (True, answer["counts"])
    assert "agrees with the rules" in run("table", "verify", folder).out
    listed = run("positions", path, "--table", folder).out.splitlines()
    assert sorted(listed) == sorted(run("positions", path).out.splitlines())
    assert "is outside" in run("solve", path, "State(Point(9, 9), None)", "--table", folder).err
    damage(folder)
    assert "shard-00000.npy" in run("table", "verify", folder).err


@pytest.mark.parametrize("name", ["Everything", "Pairs", "Flat"])
def test_tables_of_version_2_open_and_are_mended(run, tmp_path, name):
    """Never make these again: every later release must open them as they are."""
    folder = shutil.copytree(V2 / name.lower(), tmp_path / "t")
    game, before = loaded(V2 / "games.py", name), contents(folder)
    assert_right(folder, game)
    verified = run("table", "verify", folder, f"{V2 / 'games.py'}:{name}")
    assert "agrees with the rules" in verified.out
    damage(folder)
    cgt.solve(game, table=folder, all=True, compile=False)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("name", "game"),
    [("waldo", cgt.games.Waldo(7, 6)), ("node-kayles", cgt.games.NodeKayles("cycle:6"))],
)
def test_tables_of_built_in_games_in_version_2_open(tmp_path, name, game):
    """Never make these again, either."""
    assert_right(shutil.copytree(V2 / name, tmp_path / "t"), game)


def test_another_program_can_read_gaps_from_the_docs():
    manifest = json.loads((V2 / "pairs" / "manifest.json").read_text())
    layout, count = manifest["layout"], manifest["positions"]
    letters, bits = layout["codec"]["item"]["values"], layout["grade_bits"]
    assert count <= 64  # so there is one block
    first, start, *rest = np.load(V2 / "pairs" / "shard-00000.npy").tolist()
    rest = sum(word << 64 * place for place, word in enumerate(rest))
    data, codes = rest >> 64 * -(-count * bits // 64) + 8 * start, [first]
    while len(codes) < count:
        gap, shift, more = 0, 0, True
        while more:
            gap, shift, more, data = gap | (data & 127) << shift, shift + 7, data & 128, data >> 8
        codes.append(codes[-1] + gap)
    code = int("".join(str(letters.index(letter)) for letter in "xx....."), len(letters))
    assert rest >> bits * codes.index(code) & 2**bits - 1 == 4 * 2 + 1  # lost in two moves


@pytest.mark.parametrize(
    ("name", "game"),
    [("dfs", "connect-four"), ("graph", "tic-tac-toe"), ("plugin", TABLES / "plugin.py")],
)
def test_a_mended_table_of_version_1_is_still_of_version_1(run, tmp_path, name, game):
    folder = shutil.copytree(TABLES / name, tmp_path / name)
    damage(folder)
    assert "Rebuilding" in run("solve", game, "--all", "--table", folder).err
    assert (manifest_of(folder).version, manifest_of(folder)) == (1, manifest_of(TABLES / name))
