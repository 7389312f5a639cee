"""What is released must keep working. Add to these lists; never take from them."""

import dataclasses
import inspect

import pytest
import typer

import cgt
from cgt import cli
from cgt.solving.catalogue import GAMES, SOLVERS

NAMES = {
    cgt: """Board ChanceGame DigraphGame Error Game HeapGame InputError Job LimitError Move Outcome
        PartizanGame Position RulesError Solution Solver Sum TableError check_game games replace
        solve spaces values components ScoringGame symmetric tabulate counterexample
        start_parameter""",
    cgt.games: """Chomp ConnectFour Cram Domineering Nim Octal Senet Subtraction TicTacToe
        ToadsAndFrogs Waldo DotsAndBoxes Kalah NodeKayles ArcKayles Snort Col""",
    cgt.spaces: "Box Partitions Space",
    cgt.values: "Thermograph Value parse",
}
MEMBERS = {
    cgt.Game: """misere start options result turn normalize space parts validate fitted_to parse
        format name_move parse_move board""",
    cgt.Solution: """solver seconds compiled exact game position outcome remoteness grundy value
        win_probability moves best_moves counted counts size positions to_networkx score
        line histogram longest""",
    cgt.Solver: "refusal cost solve",
    cgt.values.Value: """of left right outcome_class is_number birthday left_stop right_stop mean
        temperature thermograph cool confused_with latex atomic_weight reduced is_all_small
        is_infinitesimal left_incentives right_incentives heat overheat norton ordinal_sum
        misere_outcome_class""",
}
ARGUMENTS = {
    cgt.solve: """game position solver all remoteness grundy symmetry compile tolerance table
        accept_edit cluster memory time_limit threads progress winner roots""",
    cgt.check_game: "game position solvers seed compile memory time_limit threads",
    cgt.tabulate: "game ask ranges",
    cgt.counterexample: "solution claim",
    cgt.Move: "name to outcome remoteness grundy player value throw win_probability score",
    cgt.Board: "cells row_labels column_labels caption sides",
}
ON_A_GAME = "set misere normal compile no-compile memory time-limit debug help"
SOLVING = f"{ON_A_GAME} solver no-symmetry tolerance table accept-edit cluster threads"
FLAGS = {
    "solve": f"{SOLVING} all moves remoteness grundy show batch json winner line histogram roots"
    " column",
    "positions": f"{SOLVING} roots outcome format remoteness grundy all json sort coordinates"
    " column",
    "tabulate": f"{ON_A_GAME} solver no-symmetry tolerance threads ask format json",
    "conjecture": f"{SOLVING} roots json column",
    "play": f"{SOLVING} second two-players seed",
    "plot": f"{SOLVING} out kind x y fix up-to title xlabel ylabel",
    "graph": f"{SOLVING} out depth",
    "check": f"{ON_A_GAME} solver seed json tolerance threads",
    "sequence": f"{ON_A_GAME} up-to format show json",
    "quotient": "set misere normal memory time-limit debug help up-to json",
    "value": "json time-limit debug",
    "serve": "port memory time-limit table set misere normal",
    "games": "json",
    "new": "",
    "table info": "json",
    "table verify": "seed",
}
PARAMETERS = {
    "rows width": "waldo chomp",
    "heaps": "nim",
    "columns rows": "connect-four",
    "rows columns": "cram domineering dots-and-boxes",
    "pits seeds empty_capture": "kalah",
    "graph": "node-kayles arc-kayles snort col",
    "pieces": "senet",
    "code heap": "octal kayles dawsons-chess dawsons-kayles treblecross officers",
    "takes heap": "subtraction",
    "": "tic-tac-toe toads-and-frogs",
}


@pytest.mark.parametrize("module", NAMES)
def test_names(module):
    assert sorted(module.__all__) == sorted(NAMES[module].split())


@pytest.mark.parametrize("kind", MEMBERS)
def test_members(kind):
    assert {name for name in vars(kind) if name[0] != "_"} == set(MEMBERS[kind].split())


@pytest.mark.parametrize("function", ARGUMENTS)
def test_arguments(function):
    assert list(inspect.signature(function).parameters) == ARGUMENTS[function].split()


def test_commands_and_flags():
    commands = dict(typer.main.get_command(cli.build(cli.COMMANDS)).commands)
    commands |= {f"table {name}": each for name, each in commands.pop("table").commands.items()}
    found = {
        name: {o[2:] for p in each.params for o in (*p.opts, *p.secondary_opts) if o[0] == "-"}
        for name, each in commands.items()
    }
    assert found == {name: set(flags.split()) for name, flags in FLAGS.items()}


def test_games_and_solvers():
    for fields, names in PARAMETERS.items():
        for name in names.split():
            found = [field.name for field in dataclasses.fields(GAMES.find(name))]
            assert found == ["misere", *fields.split()]
    solvers = "blocks canonical dfs expectimax formula graph grundy partition retrograde sequence"
    assert {*solvers.split(), "value-iteration", "proof", "alternation", "quotient"} <= set(
        SOLVERS.installed()
    )
