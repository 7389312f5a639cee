"""A game's parameter may have the name of one of the command's options."""

import importlib

import pytest
import typer

from cgt import cli
from cgt.cli.command import GameCommand
from cgt.cli.words import Parameters
from cgt.solving.catalogue import GAMES

GAME = """
    @dataclass(frozen=True)
    class Heap(cgt.Game):
        {fields}
        def start(self): return 5
        def options(self, heap): return range(max(0, heap - 2), heap)
"""


def options_by_command():
    app = typer.Typer(add_completion=False)
    for name in cli.COMMANDS:
        importlib.import_module(f"cgt.cli.{name}").register(app)
    return {
        name: [flag for each in command.params for flag in (*each.opts, *each.secondary_opts)]
        for name, command in typer.main.get_group(app).commands.items()
        if isinstance(command, GameCommand)
    }


OPTIONS = options_by_command()


def test_no_built_in_game_shares_a_name():
    assert len(OPTIONS) == 13
    options = {flag for flags in OPTIONS.values() for flag in flags if flag.startswith("--")}
    for name in GAMES.installed():
        Parameters(GAMES.find(name), options).refuse_shared_names(list(options))


@pytest.mark.parametrize("command", OPTIONS)
def test_every_option_is_refused_if_a_parameter_has_its_name(run, plugin, command):
    flags = [flag for flag in OPTIONS[command] if flag.startswith("--")]
    names = {flag: flag[2:].replace("-", "_") for flag in flags}
    del names["--set"], names["--misere"]
    names.pop("--format", None)  # which no field may be called, as it is a method
    path = plugin(GAME.format(fields="; ".join(f"{name}: int = 0" for name in names.values())))
    for flag, name in names.items():
        result = run(command, path, flag, 3)
        assert (result.status, result.out) == (2, "")
        assert f"--set {name}=VALUE" in result.err


@pytest.mark.parametrize(
    ("words", "form"),
    [
        ("GAME --line=3", "line=VALUE"),
        ("--line 3 GAME", "line=VALUE"),
        ("--line=3 GAME", "line=VALUE"),
        ("GAME --set line=3 --line", "line=VALUE"),
        ("GAME -- --line 3", "line=VALUE"),
        ("GAME --time_limit 3", "time_limit=VALUE"),
        ("GAME --show", "show=true"),
        ("--show GAME", "show=true"),
        ("--show GAME 4", "show=true"),
        ("GAME --no-symmetry", "symmetry=false"),
        ("GAME --set 3", "set=3"),
    ],
)
def test_a_shared_name_is_refused_however_it_is_typed(run, plugin, words, form):
    fields = "line: int = 0; time_limit: int = 0; show: bool = False; symmetry: bool = True"
    path = plugin(GAME.format(fields=f"{fields}; set: int = 0"))
    result = run("solve", *(path if word == "GAME" else word for word in words.split()))
    assert (result.status, result.out) == (2, "")
    assert f"--set {form}" in result.err


def test_both_the_parameter_and_the_option_can_be_given(run, plugin):
    path = plugin(GAME.format(fields="line: int = 0; show: bool = False"))
    words = "--set line=3 --set show=true --cgt-line --cgt-show=0 --misere --json"
    answer = run("solve", path, *words.split()).json
    assert answer["parameters"] == {"line": 3, "show": True, "misere": True}
    assert (answer["line"][0]["to"], answer["best_moves"]) == ("4", [])
    assert "--line as --cgt-line" in run("solve", path, "--help").out
    assert "line" in run("solve", "--cgt-line", "nim", "--json").json
    assert "does not take a value" in run("solve", "nim", "--line=3").err
