"""The server of `cgt serve`, without a browser."""

import os
import socket
import sys
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import parse_qs

import networkx as nx
import pytest
from plain import EXAMPLES, plain_solver, reachable

import cgt
from cgt.model.kinds import rules_of
from cgt.play.referee import Referee
from cgt.solving.catalogue import GAMES
from cgt.views.web.explorer import Explorer, ServerOptions
from cgt.views.web.query import Query
from cgt.views.web.scenes import scene_for
from cgt.views.web.supervisor import Supervisor

pytest.importorskip("flask")

from cgt.views.web.app import application

UNRULY = """
class Unruly(cgt.Game):
    def start(self):
        return 0

    def options(self, position):
        hoard = []
        while position == 10:
            pass
        while position == 20 and len(hoard) < 40:
            hoard.append(b"x" * 10_000_000)
        while position == 20:
            pass
        if position == 30:
            raise SystemExit
        return [1 // 0] if position == 40 else []
"""
COUNTDOWN = """
class Countdown(cgt.Game):
    def start(self):
        return {}

    def options(self, position):
        return range(position)
"""


@pytest.fixture(scope="module")
def client():
    games = {name: name for name in GAMES.installed()}
    games |= {"pig": str(EXAMPLES / "pig.py"), "broken": "missing.py"}
    games["own"] = str(EXAMPLES / "node_kayles.py")
    with application(games, ServerOptions(60, 500_000_000)) as app:
        yield app.test_client()


def ask(client, topic, game, position=None, settings=None, **more):
    sent = {"game": game, "position": position, "settings": settings or {}, **more}
    return client.post(f"/api/{topic}", json=sent).json


def clicked(turn, cell):
    ways = [turn["board"]["ways"][way] for way in turn["board"]["clicks"].get(cell, [])]
    return [way.get("name", turn["moves"][way["move"]]["name"]) for way in ways]


def changes(turn):
    return [way["change"] for way in turn["board"]["ways"]]


@pytest.mark.parametrize("name", GAMES.installed())
def test_every_game_opens(client, name):
    assert ask(client, "game", name)["about"]
    turn = ask(client, "turn", name)
    move = turn["moves"][0]
    assert ask(client, "turn", name, move["to"], player=move["player"])["position"] == move["to"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("chomp", {"rows": 3, "width": 3}),
        ("waldo", {"rows": 3, "width": 3}),
        ("connect-four", {"rows": 2, "columns": 2}),
        ("kayles", {"heap": 5, "misere": True}),
    ],
)
def test_marks_agree_with_the_oracle(client, name, settings):
    game = GAMES.find(name)(**settings)
    oracle, typed = plain_solver(game), {key: str(value) for key, value in settings.items()}
    for position in reversed(reachable(game, game.start())):  # so that each outgrows the last
        marks = {game.format(to): str(cgt.Outcome(-oracle(to)[0])) for to in game.options(position)}
        turn = ask(client, "turn", name, game.format(position), typed)
        assert {move["to"] for move in turn["moves"]} == set(marks)
        if marks:
            assert ask(client, "ratings", name, turn["position"], typed)["moves"] == marks
        else:
            assert turn["score"] == oracle(position)[0]


def test_a_cell_stands_for_the_smallest_move(client):
    assert clicked(ask(client, "turn", "chomp"), "2,3") == ["3,4"]
    assert clicked(ask(client, "turn", "waldo", "3,2,1"), "0,2") == ["3x1"]
    assert clicked(ask(client, "turn", "nim"), "1,3") == ["2 from 2"]
    assert clicked(ask(client, "turn", "connect-four"), "0,1") == ["2"]
    assert clicked(ask(client, "turn", "tic-tac-toe", "x../.../..."), "0,0") == []


def test_a_split_heap_loses_its_middle(client):
    turn = ask(client, "turn", "kayles", "5,4")
    move = [move["to"] for move in turn["moves"]].index("2,2,4")
    assert [way["change"] for way in turn["board"]["ways"] if way["move"] == move] == [{"0,2": ""}]


def test_a_pit_stands_for_its_own_move(client):
    for mover, row, names in (("south", 1, "1234"), ("north", 0, "4321")):
        turn = ask(client, "turn", "kalah", f"9,3,5,3/3,9,3,5 {mover}")
        assert [clicked(turn, f"{row},{pit}") for pit in range(4)] == list(map(list, names))


def test_a_small_exact_solution_does_not_stand_in_the_way_of_a_large_game(monkeypatch):
    monkeypatch.setattr("cgt.solvers.expectimax.BUDGET", 100)
    explorer = Explorer(ServerOptions(seconds=60, memory=500_000_000))
    assert explorer.ratings(Query("senet", (), "29/30", 0, "2"))["exact"]
    assert not explorer.ratings(Query("senet", (), None, 0, "2"))["exact"]


def test_the_command_opens_on_its_parameters_and_answers_from_a_table(run, tmp_path, monkeypatch):
    def listen(app, port, announce):
        announce("")
        rated = ask(app.test_client(), "depths", "chomp", "3,3", {"rows": "2", "width": "4"})
        print(rated["line"][0])

    monkeypatch.setattr("cgt.views.web.app.listen", listen)
    table = ("--table", tmp_path / "table")
    assert "no finished table" in run("serve", "chomp", *table).err
    run("solve", "chomp", "--rows", 2, "--width", 4, "--all", *table)
    announcement, move = run("serve", "chomp", "3,3", *table).out.splitlines()
    query = parse_qs(announcement.split()[1].removeprefix("?"))
    assert (query["set.rows"], query["set.width"], query["position"]) == (["2"], ["4"], ["3,3"])
    assert move == "2,3"


def test_partizan_players_have_their_own_moves(client):
    left, right = (ask(client, "turn", "domineering", "../..", player=side) for side in (0, 1))
    assert [set(change) for change in changes(left)] == [{"0,0", "1,0"}, {"0,1", "1,1"}]
    assert [set(change) for change in changes(right)] == [{"0,0", "0,1"}, {"1,0", "1,1"}]
    assert ask(client, "ratings", "domineering", "./.")["outcome"] == "win"
    assert ask(client, "turn", "domineering", "./.", player=1)["score"] == -1
    assert ask(client, "ratings", "domineering", "./.", {"misere": "true"})["outcome"] == "loss"


def test_a_scoring_game_leaves_the_points_so_far_to_the_page(client):
    small, position = {"pits": "2"}, "0,1/1,0 south"
    assert [move["points"] for move in ask(client, "turn", "kalah", position, small)["moves"]] == [
        1
    ]
    rated = ask(client, "ratings", "kalah", position, small, lead=-3)
    assert (rated["score"], rated["moves"]) == (0, {"0,0/1,0 south": 0})
    assert ask(client, "turn", "kalah", "0,0/1,0 south", small, lead=2)["score"] == -1


@pytest.mark.parametrize("length", range(1, 9))
def test_a_counter_of_dawsons_chess_goes_with_its_neighbours(client, length):
    turn = ask(client, "turn", "dawsons-chess", str(length))
    for counter in range(length):
        (way,) = turn["board"]["clicks"][f"0,{counter}"]
        taken = {f"0,{each}" for each in range(length) if abs(each - counter) <= 1}
        assert set(changes(turn)[way]) == taken


@pytest.mark.parametrize("name", ["node-kayles", "col", "snort", "own"])
def test_a_node_stands_for_the_move_of_its_name(client, name):
    turn = ask(client, "turn", name, settings={"graph": "complete:3"})
    assert [clicked(turn, f"0,{node}") for node in range(3)] == [["0"], ["1"], ["2"]]


def test_a_default_name_is_not_taken_for_a_node():
    @dataclass(frozen=True)
    class Unnamed(cgt.Game):
        graph: nx.Graph

        def start(self):
            return frozenset(self.graph)

        def options(self, nodes):
            return [nodes - {node, *self.graph[node]} for node in sorted(nodes)]

        def format(self, nodes):
            return ",".join(map(str, sorted(nodes)))

    game = Unnamed(nx.path_graph(3))
    referee = Referee(rules_of(game))
    picture = scene_for(referee).picture(referee.begin(game.start()), game.options(game.start()))
    assert picture["clicks"]["0,0"][0] == 0


def test_chance_keeps_its_throw_and_its_sides(client):
    turn = ask(client, "turn", "senet", "24/26", player=1, throw="2")
    assert changes(turn) == [{"2,3": "x", "2,5": "o"}]
    ratings = ask(client, "ratings", "senet", "30/29", throw="1")
    assert (ratings["exact"], [*ratings["moves"].values()]) == (True, [1])
    assert "cannot be thrown" in ask(client, "turn", "senet", throw="5")["error"]


def test_a_player_may_move_again(client):
    assert {move["player"] for move in ask(client, "turn", "pig", throw="3")["moves"]} == {0, 1}


def test_the_machine_wins_when_it_can(client):
    assert ask(client, "reply", "nim", "1,2,4") == {
        "name": "1 from 3",
        "to": "1,2,3",
        "player": 1,
        "is_proved": True,
    }


def test_a_forced_move_needs_no_solve(monkeypatch):
    monkeypatch.setattr("cgt.solving.runner.solve", None)
    explorer = Explorer(ServerOptions(seconds=60, memory=500_000_000))
    move = explorer.reply(Query("senet", (), "26/29", 0, "1"))
    assert (move["name"], move["to"]) == ("26-15", "29/15")
    assert move["remark"] == "falls into the trap at 27, and goes back to 15"


def test_a_huge_board_is_shown_but_not_solved(client):
    settings = {"rows": "25", "width": "25"}
    assert "memory" in ask(client, "ratings", "chomp", None, settings)["error"]
    assert len(ask(client, "turn", "chomp", None, settings)["moves"]) == 625
    assert ask(client, "turn", "nim", "1000000000")["more_moves"]


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        ({"game": str(EXAMPLES / "wythoff.py")}, "is served here"),
        ({"game": "broken"}, "Cannot read missing.py"),
        ({"game": "chomp", "position": "1,2"}, "longer than"),
        ({"game": "chomp", "settings": {"rows": "many"}}, "Cannot read rows"),
        ({"game": "chomp", "settings": {"rows": "0"}}, "at least 1"),
        ({"game": "chomp", "settings": {"solver": "x.py"}}, "no parameter"),
        ({"game": "chomp", "settings": {"rows": 3}}, "malformed"),
        ({"game": "chomp", "player": 2}, "malformed"),
        ([], "malformed"),
    ],
)
def test_bad_questions(client, sent, words):
    response = client.post("/api/turn", json=sent)
    assert response.status_code == 422
    assert words in response.json["error"]


def test_only_its_own_page_is_answered(client):
    for path in ("/", "/api/catalogue", "/static/page.js"):
        assert client.get(path, headers={"Host": "other.test"}).status_code == 400
        with client.get(path, headers={"Host": "127.0.0.1:8765"}) as response:
            assert response.status_code == 200
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert client.post("/api/turn", data='{"game": "nim"}').status_code == 415
    assert client.get("/static/../app.py").status_code == 404


def turn_of(supervisor, path, position=None):
    return supervisor.ask("turn", Query(str(path), (), position, 0, None))


def test_an_endless_loop_is_ended_at_the_time_limit(plugin, monkeypatch):
    monkeypatch.setattr("cgt.views.web.supervisor.GRACE", 0)
    supervisor = Supervisor(ServerOptions(seconds=0.2, memory=1_000_000))
    with closing(supervisor), pytest.raises(cgt.LimitError, match="time limit"):
        turn_of(supervisor, plugin(UNRULY), "10")


def test_the_server_outlives_an_unruly_plugin(plugin):
    path = plugin(UNRULY)
    with closing(Supervisor(ServerOptions(seconds=60, memory=1_000_000))) as supervisor:
        for position, words in [("20", "memory limit"), ("30", "exited"), ("40", "ZeroDivision")]:
            with pytest.raises(cgt.Error, match=words):
                turn_of(supervisor, path, position)
            assert turn_of(supervisor, path)["over"]


def test_an_edited_plugin_is_loaded_again(plugin):
    path = plugin(COUNTDOWN.format(3))
    with closing(Supervisor(ServerOptions(seconds=60, memory=500_000_000))) as supervisor:
        assert turn_of(supervisor, path)["position"] == "3"
        plugin(COUNTDOWN.format(4) + "\n    def format(self, position):\n        return '4'\n")
        os.utime(path, (0, 0))
        with pytest.raises(cgt.RulesError, match="Mend format"):
            turn_of(supervisor, path)


def test_the_command_refuses_in_a_line(run, monkeypatch):
    assert "Did you mean chomp?" in run("serve", "chompp").err
    assert "more than 0" in run("serve", "--time-limit", 0).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in run("serve", "--port", taken.getsockname()[1]).err
    monkeypatch.setitem(sys.modules, "flask", None)
    assert 'extra "web"' in run("serve").err


def test_an_edit_to_a_neighbour_counts_as_an_edit(plugin):
    neighbour = plugin("STEPS = 1", "rule.py")
    query = Query(str(plugin("from rule import STEPS")), (), None, 0, None)
    before = query.edited_at()
    os.utime(neighbour, (0, 0))
    assert query.edited_at() != before


def test_a_cell_of_a_sum_stands_for_a_move_in_its_own_game():
    total = cgt.games.Octal("kayles", 3) + 1 - cgt.games.Snort("path:2")
    scene = scene_for(referee := Referee(rules_of(total)))
    turn = referee.begin(total.start())
    options = referee.options(turn, 100)
    picture = scene.picture(turn, options)

    def names(cell):
        ways = [picture["ways"][way] for way in picture["clicks"][cell]]
        return [referee.name(turn, options[way["move"]]) for way in ways]

    assert [term["text"] for term in picture["terms"]] == ["3", "1", ".."]
    assert names("0,0")[0] == names("0,2")[0] == "3 to 2 in game 1"
    assert names("1,1") == ["1 in game 3"]
    assert picture["ways"][picture["clicks"]["1,1"][0]]["change"] == {"1,0": "r", "1,1": "#"}
