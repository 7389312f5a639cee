import json
import tomllib

import pytest
from plain import EXAMPLES, command

import cgt
from cgt.solving.catalogue import GAMES

HEAP = """
    from helpers import MOST
    class Heap(cgt.Game):
        def start(self): return 4
        def options(self, n): return range(max(0, n - MOST), n)
"""


def test_wythoff():
    game = GAMES.find(str(EXAMPLES / "wythoff.py"))()
    cgt.check_game(game, compile=False)
    golden = (1 + 5**0.5) / 2
    pairs = {(int(n * golden), int(n * golden) + n) for n in range(20)}
    cold = {(a, b) for a, b in pairs | {pair[::-1] for pair in pairs} if a <= 20 and b <= 30}
    assert set(cgt.solve(game).positions(cgt.Outcome.LOSS)) == cold


def test_each_file_imports_its_own_neighbours(run, plugin):
    for folder, most, outcome in (("one", 3, "loss"), ("two", 2, "win"), ("one", 4, "win")):
        plugin(f"MOST = {most}", f"{folder}/helpers.py")
        assert run("solve", plugin(HEAP, f"{folder}/game.py"), "--json").json["outcome"] == outcome


def test_a_file_with_several_games(run, plugin):
    path = plugin("""
        from cgt.games import Nim
        class One(Nim): heaps = (1,)
        class Two(Nim): heaps = (1, 1)
    """)
    assert "game.py:One or" in run("solve", path).err
    assert run("solve", f"{path}:Two", "--json").json["outcome"] == "loss"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("yield (n[0] - 1 + 0 // (n[0] - 2),)", ["ZeroDivision", "position 2", "game.py, line 6"]),
        ("yield [n[0] - 1]", ["immutable and hashable"]),
        ("n[0] -= 1; yield n", ["immutable and hashable", "line 6: n[0] -= 1"]),
        ("yield (", ["SyntaxError", "game.py, line 6"]),
        ("pass", ["returns nothing"]),
    ],
)
@pytest.mark.parametrize("solver", ["dfs", "retrograde"])
def test_a_fault_shows_the_plugins_line(run, plugin, options, named, solver):
    path = plugin(f"""
        class Faulty(cgt.Game):
            def options(self, n):
                if n == (0,): return ()
                {options}
            def start(self): return (5,)
            def space(self, root): return cgt.spaces.Box(root)
    """)
    result = run("solve", path, "--solver", solver)
    assert result.status == 2
    assert [words for words in named if words not in result.err] == []
    assert len(result.err.splitlines()) <= 2
    assert "Traceback" in run("solve", path, "--solver", solver, "--debug").err


def install(folder, name, groups):
    """Lay out what pip would, without the minutes that it takes."""
    info = folder / f"{name}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    lines = [
        line
        for group, points in groups.items()
        for line in (f"[{group}]", *(f"{key} = {value}" for key, value in points.items()))
    ]
    (info / "entry_points.txt").write_text("\n".join(lines))


def test_an_installed_package_adds_a_game_and_a_solver_beside_a_broken_one(tmp_path):
    package = EXAMPLES / "cgt-squares"
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    install(tmp_path, "cgt_squares", project["entry-points"])
    (tmp_path / "cgt_squares.py").write_text((package / "cgt_squares.py").read_text())
    broken = {"broken": "wreck:Thing"}
    install(tmp_path, "wreck", {"cgt.games": broken, "cgt.solvers": broken})
    (tmp_path / "wreck.py").write_text("raise RuntimeError('in pieces')")
    env = {"PYTHONPATH": str(tmp_path)}

    listing = command("games", env=env).stdout
    assert "Take a square number" in listing
    assert "BROKEN" in listing
    solved = command("solve", "subtract-a-square", 95, "--json", env=env)
    # OEIS A030193 lists 95 among the losses.
    assert [json.loads(solved.stdout)[key] for key in ("solver", "outcome")] == [
        "square-sieve",
        "loss",
    ]
    assert "in pieces" in solved.stderr
    assert (
        "square-sieve and grundy agree"
        in command("check", "subtract-a-square", "--no-compile", env=env).stdout
    )
    assert command("solve", "broken", env=env).returncode == 2
