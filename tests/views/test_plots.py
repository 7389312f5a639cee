"""Plots, tested by what they draw."""

import sys
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from plain import EXAMPLES

import cgt

WYTHOFF = EXAMPLES / "wythoff.py"
TWINS = """
    class Twins(cgt.Game):
        def start(self):
            return (2, 3)

        def options(self, position):
            for heap, size in enumerate(position):
                yield from (cgt.replace(position, heap, left) for left in range(size))

        def normalize(self, position):
            return tuple(sorted(position))
"""


@pytest.fixture
def plot(run, tmp_path, monkeypatch):
    """Run the command, and return the axes that it drew on."""
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))

    def plot(*words):
        result = run("plot", *words, "--out", tmp_path / "plot.png")
        assert result.status == 0, result.err
        return figures.pop().axes[0]

    return plot


def cells(collection):
    return [tuple(path.vertices[:4].mean(axis=0)) for path in collection.get_paths()]


def shades(axes):
    return dict(zip(cells(axes.collections[-1]), axes.collections[-1].get_array(), strict=True))


def test_wythoffs_losses(plot):
    wins, losses = map(cells, plot(WYTHOFF, "--a", 5, "--b", 7).collections)
    assert sorted(losses) == [(0, 0), (1, 2), (2, 1), (3, 5), (4, 7), (5, 3)]
    assert len(wins) == 6 * 8 - 6


def test_symmetry_never_shows(plot, plugin):
    wins, losses = map(cells, plot(plugin(TWINS)).collections)
    assert sorted(wins + losses) == [(a, b) for a in range(3) for b in range(4)]
    assert sorted(losses) == [(0, 0), (1, 1), (2, 2)]


def test_misere_heaps_are_drawn_from_zero(plot):
    assert cells(plot("subtraction", 9, "--misere").collections[-1]) == [(1, 0), (5, 0), (9, 0)]


def test_a_projection_shows_the_hidden_coordinate(plot):
    axes = plot("nim", "3,3,2", "--x", 3, "--y", 1)
    assert shades(axes) == {(c, a): a ^ c for a in range(4) for c in range(3)}
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("coordinate 3", "coordinate 1")


def test_a_deeper_projection_shows_the_share_of_losses(plot):
    assert shades(plot("nim", "1,1,3,3")) == {(a, b): 0.25 for a in range(2) for b in range(2)}


def test_grundy_values_with_a_coordinate_fixed(plot):
    axes = plot("nim", "2,5,3", "--kind", "grundy", "--fix", "2=5")
    assert shades(axes) == {(a, c): a ^ 5 ^ c for a in range(3) for c in range(4)}


def test_a_period_is_marked_only_if_proven(plot):
    axes = plot("kayles")
    assert "period 12 from heap 71" in axes.get_title()
    assert list(axes.lines[0].get_ydata()[:8]) == [0, 1, 2, 3, 1, 4, 3, 2]
    assert [line.get_xdata()[0] for line in axes.lines[1:3]] == [70.5, 82.5]
    assert "no period" in plot("kayles", "--up-to", 50).get_title()


def test_the_thermograph_of_a_switch(plot):
    axes = plot("domineering", "--rows", 2, "--columns", 2)
    left, right, mast = (line.get_xydata().tolist() for line in axes.lines)
    assert (left, right, mast[0]) == ([[1, 0], [0, 1]], [[-1, 0], [0, 1]], [0, 1])
    assert axes.xaxis_inverted()


def test_win_chance_by_square(plot):
    grid = plot("senet", "29/30").images[0].get_array()
    game = cgt.games.Senet(1)
    chance = cgt.solve(game, game.parse("29/30")).win_probability
    assert grid.count() == 2
    assert list(grid[2, 8:]) == pytest.approx([chance(), chance(game.parse("30/29"))])


def test_moves_are_rated_for_their_maker(plot):
    bars = plot("tic-tac-toe", "x../.../...").patches
    assert [bar.get_width() for bar in bars] == [0, 0, 0, 0.5, 0, 0, 0, 0]


def test_an_estimate_is_labelled(plot, monkeypatch):
    monkeypatch.setattr("cgt.solvers.expectimax.BUDGET", 100)
    assert plot("senet", "--kind", "moves").get_title().startswith("Estimated")


def test_files_are_of_their_format_and_text_stays_text(run, plugin, tmp_path):
    name = r"$\oops$ <&>"
    game = plugin(f"{TWINS}\n        def name_move(self, *_): return {name!r}")
    for file in ("moves.svg", "moves.PNG"):
        assert run("plot", game, "--kind", "moves", "--out", tmp_path / file).status == 0
    assert name in ElementTree.parse(tmp_path / "moves.svg").getroot().itertext()
    assert (tmp_path / "moves.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nim --x 0", "no coordinate 0"),
        ("nim --x 1 --fix 1=2", "only one of"),
        ("nim --fix 3", "two numbers"),
        ("nim --fix 3=1 --fix 3=2", "twice"),
        ("nim --fix 3=99", "no position"),
        ("nim 3 --fix 1=1", "Every coordinate"),
        ("nim --kind grundy", "--fix 3=0"),
        ("nim --kind moves --x 1", "--x, --y and --fix"),
        ("nim --kind losses --up-to 5", "--up-to"),
        ("nim --kind sequence", "no cgt.HeapGame"),
        ("nim --kind thermograph", "not partizan"),
        ("nim --kind squares", "sides"),
        ("nim 0 --kind moves", "over"),
        ("chomp --kind grundy", "misère"),
        ("senet --kind losses", "--kind moves"),
    ],
)
def test_a_refusal_says_why_and_keeps_the_old_file(run, tmp_path, words, message):
    (path := tmp_path / "old.png").write_text("precious")
    result = run("plot", *words.split(), "--out", path)
    assert (result.status, path.read_text()) == (2, "precious")
    assert message in result.err


def test_a_missing_extra_is_named(run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.style", None)
    assert '".[plot]"' in run("plot", "nim", "--out", tmp_path / "nim.png").err
