"""How games on `Pieces` are shown: as text, in a notebook, and to the page."""

import dataclasses
import math
import pickle
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgt
from cgt.model.kinds import rules_of
from cgt.play.referee import Referee
from cgt.protocol.boards.geometry import geometry_of
from cgt.views import text
from cgt.views.web.scenes import scene_for

MORRIS = Path(__file__).parents[1] / "boards" / "morris.py"
ROW = cgt.Grid(1, 3)


def drawn(pieces):
    return text.draw(cgt.Board(pieces)).splitlines()


def test_grids_have_letters_and_numbers():
    assert drawn(cgt.Grid(2, 2).pieces("x./.o")) == ["   a b", "2  x .", "1  . o"]
    assert drawn(cgt.HexGrid(2, 2).pieces("x./.o")) == ["   a b", "2  x .", " 1  . o"]
    assert drawn(cgt.Grid(1, 2).pieces("将o", "将o")) == ["   a  b", "1  将 o"]


def test_points_have_their_lines_and_names():
    points = {"a1": (-0.5, 0), "b1": (0, 0), "b2": (0, 0.5)}
    corner = cgt.Layout(points, [("a1", "b1", "b2", "a1")])
    assert drawn(corner.pieces("x.o")) == ["   a   b", "2      o", "     / |", "1  x---."]
    named = cgt.Layout({"west": (0, 0), "east": (1, 0)}, [("west", "east")])
    assert drawn(named.pieces("x.")) == ["x---.     west--east"]


def test_a_triangular_lattice_takes_two_lines_a_row():
    points = {"n": (0, math.sqrt(3) / 2), "w": (-0.5, 0), "e": (0.5, 0)}
    triangle = cgt.Layout(points, [("n", "w", "e", "n")])
    assert drawn(triangle.pieces("x.o")) == ["  x         n", " / \\       / \\", ".---o     w---e"]


COORDINATE = st.integers(-3, 3) | st.floats(-1e6, 1e6) | st.floats(0, 1e-6)


@given(st.lists(st.tuples(COORDINATE, COORDINATE), min_size=1, max_size=12, unique=True))
def test_no_point_hides_another(places):
    names = [f"<{number}>" for number in range(len(places))]
    layout = cgt.Layout(dict(zip(names, places, strict=True)), [names] if names[1:] else [])
    picture = "\n".join(drawn(layout.pieces("x" * len(places))))
    assert picture.count("x") == len(places)
    assert [name for name in names if name not in picture] == []
    found = geometry_of(layout).places
    assert all(math.dist(a, b) > 0.99 for n, a in enumerate(found) for b in found[:n])


def test_a_notebook_shows_text_as_text():
    layout = cgt.Layout({"<b>": (0, 0), "$&$": (1, 0)})
    pieces = layout.pieces("<$", "<$")
    for shown, words in ((layout, ["<b>", "$&$"]), (pieces, ["<", "<b>", "$", "$&$"])):
        tree = ElementTree.fromstring(shown._repr_html_())
        assert ["".join(each.itertext()) for each in tree.iterfind(".//{*}text")] == words


def test_a_board_keeps_its_pieces_until_its_cells_change():
    pieces = cgt.HexGrid(2, 2).pieces("x./.o")
    board = cgt.Board(pieces)
    assert board == cgt.Board(["x.", ".o"], row_labels="21", column_labels="ab")
    assert pickle.loads(pickle.dumps(dataclasses.replace(board, caption="new"))).pieces == pieces
    assert dataclasses.replace(board, cells=["..", ".."]).pieces is None
    assert text.draw(dataclasses.replace(board, row_labels="12")).split("\n") == [
        "   a b",
        "1  x .",
        "2  . o",
    ]
    assert dataclasses.asdict(board)["cells"] == (("x", "."), (".", "o"))


def test_a_built_in_game_in_a_notation_of_its_own_is_drawn_in_that():
    class Capitals(cgt.games.TicTacToe):
        def format(self, position):
            return super().format(position).upper()

    board = Capitals().board(Capitals().parse("x../.../..."))
    assert (board.cells[0], board.pieces) == (("X", ".", "."), None)


def test_a_highlight_holds_cells_of_the_board():
    assert cgt.Board(["..", "."], highlight={2, 0}).highlight == (0, 2)
    with pytest.raises(ValueError, match="cells from 0 to 2"):
        cgt.Board(["..", "."], highlight=[(0, 1)])


class Shared(cgt.Game):
    def start(self):
        return ROW.pieces()

    def options(self, pieces):
        return [pieces.put(cell, "x") for cell in pieces.empty]


class Alternating(Shared):
    def options(self, pieces):
        return [pieces.put(cell, pieces.mover).next() for cell in pieces.empty]


class TwiceAtFirst(Shared):
    def options(self, pieces):
        placed = [pieces.put(cell, pieces.mover) for cell in pieces.empty]
        return placed if len(placed) == 3 else [each.next() for each in placed]

    def turn(self, pieces):
        return pieces.turn


class LeftPlaysO(cgt.PartizanGame):
    start = Shared.start

    def left_options(self, pieces):
        return [pieces.put(cell, "o").next() for cell in pieces.empty]

    def right_options(self, pieces):
        return [pieces.put(cell, "x").next() for cell in pieces.empty]


class Neutral(Shared):
    def start(self):
        return ROW.pieces(neutral="#")

    def options(self, pieces):
        return [pieces.put(cell, "#").next() for cell in pieces.empty]


class Thrown(cgt.ChanceGame):
    start = Shared.start

    def throws(self, pieces):
        return [(cell, 1 / len(pieces.empty)) for cell in pieces.empty]

    def options(self, pieces, throw):
        return [pieces.put(throw, pieces.mover).next()]


@pytest.mark.parametrize(
    ("game", "caption", "colours"),
    [
        (Shared(), "", None),
        (Alternating(), "x to move", ("black", "white")),
        (TwiceAtFirst(), "x to move", ("black", "white")),
        (Neutral(), "x to move", None),
        (Thrown(), "x to move", ("black", "white")),
        (LeftPlaysO(), "", ("white", "black")),
    ],
)
def test_the_mover_is_named_only_where_the_pieces_tell(game, caption, colours):
    assert game.board(game.start()).caption == caption
    referee = Referee(rules_of(game))
    assert scene_for(referee).picture(referee.begin(game.start()), [])["colours"] == colours


def test_a_caption_explains_several_symbols_and_fields_with_no_name():
    class Kinds(cgt.Game):
        def start(self):
            return ROW.pieces("...:k", sides=("KR", "kr")), 6

        def options(self, position):
            return []

    caption = Kinds().board(Kinds().start()).caption
    assert caption == "second side (k r) to move, position[1]=6"


COLUMN_OF_ELEVEN = """
import cgt

class Fill(cgt.ChanceGame):
    def start(self):
        return cgt.Grid(11, 1).pieces("..xxxxxxx..")

    def throws(self, pieces):
        return [(6, 1)] if pieces.empty else []

    def options(self, pieces, throw):
        return [pieces.put(cell, "x") for cell in pieces.empty]
"""


def test_play_shows_a_throw_on_one_line_and_the_moves_in_order(run, tmp_path):
    (tmp_path / "fill.py").write_text(COLUMN_OF_ELEVEN)
    played = run("play", tmp_path / "fill.py", "--two-players", typed="b1\n")
    assert "Player 1's throw: 6\nLegal moves: a1 | a2 | a10 | a11\n" in played.out
    assert "which are 'a1', 'a2', 'a10' and 'a11'.\n" in played.out


def test_a_sum_shows_each_board():
    total = cgt.Sum((Shared(), cgt.games.Nim((2,)), Alternating()))
    board = "   a b c\n1  . . ."
    assert text.position(rules_of(total), total.start()) == (
        f"{board}\nGame 1\n\nheap 1  o o\nGame 2\n\n{board}\nGame 3: x to move\n\n"
        "Position: ... + 2 + ..."
    )


@pytest.mark.parametrize(
    ("before", "after", "clicks"),
    [
        ("xo.", "..x", [(["0,0"], 1), (["0,2"], 1), (["0,1"], 0)]),
        ("ox.", "..x", [(["0,1"], 1), (["0,2"], 1), (["0,0"], 1)]),
        ("xo.", "xxx", [(["0,2"], 1), (["0,1"], 0)]),
        ("...", "xx.", [(["0,0", "0,1"], 2)]),
        ("...", "...:o", []),
    ],
)
def test_the_page_is_told_the_order_of_clicks(before, after, clicks):
    referee = Referee(rules_of(Shared()))
    picture = scene_for(referee).picture(referee.begin(ROW.pieces(before)), [ROW.pieces(after)])
    [way] = picture["ways"]
    assert [(stage["cells"], stage["least"]) for stage in way["path"] if stage["cells"]] == clicks


def test_a_game_with_a_board_of_its_own_keeps_it_on_the_page():
    class Own(Shared):
        def board(self, pieces):
            return cgt.Board([str(pieces).replace("x", "#")])

    referee = Referee(rules_of(Own()))
    picture = scene_for(referee).picture(referee.begin(ROW.pieces()), [ROW.pieces("x..")])
    assert [way["change"] for way in picture["ways"]] == [{"0,0": "#"}]


def test_positions_are_read_from_the_shell_and_from_files(run, tmp_path):
    board = "xx./o../o../....../.../.../..."
    for words in ([f"{board} unplaced=1"], [board, "1"], ["unplaced=1", *board.split("/")]):
        played = run("play", MORRIS, *words, "--two-players", typed="g7 B6\n")
        assert f"x to move, unplaced=1\n\nPosition: {board} unplaced=1\n" in played.out
        assert "Position: xxx/.../o../....../.../.../...:o unplaced=0\n" in played.out
    (tmp_path / "batch.txt").write_text(f"{board} unplacd=0\n{board},0\n")
    result = run("solve", MORRIS, "--batch", tmp_path / "batch.txt")
    assert "line 1" in result.err
    assert "there is no field 'unplacd'" in result.err
    assert result.out == f"{board} unplaced=0: loss\n"
