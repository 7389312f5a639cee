import csv
import os
import subprocess
import sys

import pytest
from plain import COMMAND, EXAMPLES, command

WYTHOFF = EXAMPLES / "wythoff.py"


def test_json(run):
    answer = run("solve", "chomp", "--rows", 3, "--width", 5, "--all", "--json").json
    assert answer.pop("seconds") >= 0
    assert answer.pop("solver") in ("partition", "retrograde")
    assert answer == {
        "game": "chomp",
        "parameters": {"rows": 3, "width": 5, "misere": True},
        "position": "5,5,5",
        "compiled": False,
        "outcome": "win",
        "best_moves": [{"move": "3,4", "to": "5,5,3"}],
        "counted": "space",
        "positions": 56,
        "counts": {"win": 46, "loss": 10, "draw": 0},
    }


def test_a_position_overrides_the_parameters_of_the_start(run):
    answer = run("solve", "waldo", "--rows", 3, "13^2", "--normal", "--json").json
    assert answer["parameters"] == {"rows": 2, "width": 13, "misere": False}
    assert answer["positions"] == 105


def test_words_for_a_newcomer(run):
    out = run("solve", "chomp", "3,3").out
    assert "1  X # #" in out
    assert "The player to move wins" in out
    assert "2,3  leaves 3,2" in out


def test_every_move_is_rated_for_its_maker(run):
    answer = run("solve", "nim", "1,2", "--moves", "--remoteness", "--json").json
    assert answer["remoteness"] == 3
    assert [(m["to"], m["outcome"], m["remoteness"]) for m in answer["moves"]] == [
        ("0,2", "loss", 1),
        ("1,0", "loss", 1),
        ("1,1", "win", 2),
    ]


def test_show_limits_the_best_moves(run):
    answer = run("solve", "nim", "--show", 2, "--json").json
    assert (len(answer["best_moves"]), answer["more_moves"]) == (2, True)


def test_parameters(run, plugin):
    path = plugin("""
        @dataclass(frozen=True)
        class Many(cgt.Game):
            moves: int = 1
            max_take: int = 1
            takes: tuple[int, ...] = (1,)
            wrap: bool = True
            label: str = "a"
            def start(self): return -1
            def options(self, position): return ()
    """)
    words = "--set moves=4 --max-take=-2 --takes 1, 2 --no-wrap --label=b -7 --json"
    answer = run("solve", path, *words.split()).json
    assert answer["position"] == "-7"
    assert list(answer["parameters"].values()) == [4, -2, [1, 2], False, "b", False]
    shown = run("solve", path, "--help").out
    assert "--set moves=VALUE" in shown
    assert "--max-take VALUE" in shown


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("solve waldo --widht 3", "Did you mean --width?"),
        ("solve waldo --jsno", "Did you mean --json?"),
        ("solve wadlo", "Did you mean waldo?"),
        ("solve", "Name a game"),
        ("solve missing.py", "Cannot read missing.py"),
        ("solve waldo --rows 0", "rows must be"),
        ("solve waldo --rows x", "'x' is not a whole number"),
        ("solve waldo --rows", "needs a value"),
        ("solve nim --heaps 3 5", "or the position?"),
        ("solve subtraction --heap 1 000", "looks like one number"),
        ("solve nim --solver partition", "cannot take this job"),
        ("solve nim --solver bfs", "no solver named"),
        ("solve nim --memory lots", "amount of memory"),
        ("solve nim --time-limit 0", "time limit"),
        ("solve nim --threads 0", "threads"),
        ("positions nim --outcome tie", "--outcome"),
        ("slove nim", "solve"),
    ],
)
def test_bad_input(run, words, named):
    result = run(*words.split())
    assert (result.status, result.out) == (2, "")
    assert named in result.err
    assert len(result.err.splitlines()) <= 2


def test_positions(run):
    losses = ["0,0", "1,2", "2,1", "3,5", "5,3"]
    words = ["positions", WYTHOFF, "5,5", "--outcome", "loss"]
    assert sorted(run(*words).out.split()) == losses
    assert sorted(line["position"] for line in run(*words, "--format", "jsonl").lines) == losses
    rows = list(csv.reader(run("positions", WYTHOFF, "5,5", "--format", "csv").out.splitlines()))
    assert rows[0] == ["position", "outcome"]
    assert len(rows) == 37
    assert sorted(position for position, outcome in rows if outcome == "loss") == losses


def test_csv_holds_no_formula(run, plugin):
    path = plugin("""
        class Odd(cgt.Game):
            def start(self): return "=1+1"
            def options(self, position): return ()
            def format(self, position): return position
    """)
    assert run("positions", path, "--format", "csv").out.splitlines()[1] == "'=1+1,loss"


def test_a_closed_pipe_is_no_error():
    words = [*COMMAND, "positions", "waldo"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("words", ["--help", "solve --help", "table --help", "games", "--version"])
def test_a_pipe_that_is_closed_from_the_start_is_no_error(words):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*COMMAND, *words.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.stderr, result.returncode) == (b"", 0)


def test_the_first_command_imports_nothing_heavy():
    script = "from cgt.cli import run; import sys; run(['solve', 'waldo']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "472,391 losses" in out
    assert not {"numba", "networkx", "rich", "pydantic", "platformdirs"} & set(out.split())


def test_new_writes_a_working_plugin_and_overwrites_nothing(run, tmp_path):
    assert command("new", "my-game", cwd=tmp_path).returncode == 0
    path = tmp_path / "my_game.py"
    assert run("check", path).status == 0
    assert run("solve", path, "--heap", 20, "--json").json["outcome"] == "loss"
    path.write_text("mine")
    assert run("new", path).status == 2
    assert path.read_text() == "mine"


def test_negative_numbers_are_refused_unless_play_meets_them(run, plugin):
    path = plugin("""
        @dataclass(frozen=True)
        class Down(cgt.Game):
            floor: int = 0
            def start(self): return 3
            def options(self, n): return [n - 1] * (n > self.floor)
    """)
    assert "-1 is negative" in run("solve", path, -1).err
    assert run("solve", path, "--floor=-2", -1, "--json").json["outcome"] == "win"


def test_a_genus_is_tabulated_only_in_misere_play(run):
    words = "tabulate", "kayles", "--heap", 5, "--ask", "genus", "--threads", 1
    refused = run(*words)
    assert (refused.status, refused.out) == (2, "")
    assert "Give --misere" in refused.err
    assert "4^146" in run(*words, "--misere").out
    assert "4^146" in run(*words, "--set", "misere=false,true").out
    assert run("tabulate", "chomp", "--rows", 1, "--width", 2, "--ask", "genus").status == 0


@pytest.mark.parametrize(
    "usage", ["solve GAME [POSITION]", "verify GAME FILE", "table verify DIR [GAME]", "new NAME"]
)
def test_help_shows_a_command_as_it_is_typed(run, usage):
    shown = run(*filter(str.islower, usage.split()), "--help").out
    assert shown.startswith(f"Usage: cgt {usage} [OPTIONS]\n")
    assert not any(noise in shown for noise in ("<str>", "x>=", "[required]"))


def test_help_groups_the_options_by_purpose(run):
    headings = [line for line in run("solve", "--help").out.splitlines() if line.endswith(":")]
    assert headings[:4] == ["Arguments:", "Options:", "The game:", "How to solve it:"]
    assert "POSITION" not in run("tabulate", "--help").out


def test_explain_gives_the_plan_first(run):
    assert "partition" in run("solve", "chomp", "--explain").out.partition("chomp: ")[0]
    assert run("solve", "chomp", "--explain", "--json").json["plan"][0] == "partition"
    assert "plan" not in run("solve", "chomp", "--json").json


def test_text_in_columns_is_neither_cut_nor_wrapped_nor_markup(run, plugin, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    label = "[bold]:smile:[/]" + " long" * 20
    path = plugin(f"""
        @dataclass(frozen=True)
        class Labelled(cgt.Game):
            label: str = "{label}"
            def start(self): return 0
            def options(self, position): return ()
    """)
    assert f"  --label VALUE        default: {label}\n" in run("solve", path, "--help").out
    lines = run("tabulate", path, "--label", f"{label},象棋").out.splitlines()
    assert lines[1:] == [f"{label}  loss", f"象棋{' ' * (len(label) - 4)}  loss"]
