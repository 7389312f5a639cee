"""What `cgt export` stores, against the plain solver."""

import base64
import gzip
import json
import re

import pytest
from hypothesis import given, settings
from plain import by_horizon, digraphs, partizan_digraphs, plain_sides, reachable

import cgt
from cgt.views.web import export


def records_in(html):
    stored = json.loads(re.search(r'id="stored">(.*)</script>', html)[1])
    blocks = [json.loads(gzip.decompress(base64.b64decode(text))) for _, text in stored["blocks"]]
    return [record for block in blocks for record in block]


@settings(max_examples=30)
@given(digraphs(acyclic=False))
def test_every_mark_and_reply_is_right(game):
    solution, plain = cgt.solve(game, all=True, remoteness=True), by_horizon(game).__getitem__
    records = records_in(
        export.page("g", solution, export.positions_in_play(solution.job)).decode()
    )
    turns = {(int(each["turn"]["position"]), each["turn"]["player"]) for each in records}
    assert {position for position, _ in turns} == set(reachable(game, game.start()))
    for record in records:
        outcome, moves = plain(int(record["turn"]["position"]))
        assert record["ratings"]["outcome"] == str(cgt.Outcome(outcome))
        for move in record["turn"]["moves"]:
            assert (int(move["to"]), move["player"]) in turns
            sign = 1 if move["player"] == record["turn"]["player"] else -1
            after, left = plain(int(move["to"]))
            assert record["ratings"]["moves"][move["to"]] == str(cgt.Outcome(sign * after))
            if move["to"] in record["replies"]:
                assert sign * after == outcome
                assert outcome == 0 or left == moves - 1


@settings(max_examples=20)
@given(partizan_digraphs())
def test_without_remoteness_the_replies_are_all_the_winning_moves(game):
    solution, sides = cgt.solve(game, all=True), plain_sides(game, range(len(game.left)))
    html = export.page("g", solution, export.positions_in_play(solution.job)).decode()
    for record in records_in(html):
        other = 1 - record["turn"]["player"]
        wins = {move["to"] for move in record["turn"]["moves"] if sides[int(move["to"])][other] < 0}
        assert set(record["replies"][1:]) == wins


@pytest.mark.parametrize(
    ("words", "limit"),
    [("waldo", "100 positions and 300,000 moves"), ("nim 1000000000", "2,000 moves from one")],
)
def test_a_large_game_is_refused_before_it_is_solved(run, tmp_path, monkeypatch, words, limit):
    monkeypatch.setattr(export, "MOST_POSITIONS", 100)
    monkeypatch.setattr("cgt.solving.runner.solve", None)
    (path := tmp_path / "game.html").write_text("earlier")
    result = run("export", *words.split(), "--out", path)
    assert (result.status, path.read_text()) == (3, "earlier")
    assert limit in result.err


def test_the_file_does_not_tell_where_the_plugin_was(run, plugin, tmp_path):
    path = plugin("game = cgt.games.Nim((1,)) + cgt.games.Nim((2,))")
    assert run("export", path, "--out", tmp_path / "game.html").status == 0
    html = (tmp_path / "game.html").read_text()
    assert str(path.parent) not in html + json.dumps(records_in(html))
