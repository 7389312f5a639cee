"""What goes into a paper: LaTeX, lists of positions, and figures."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgt.spaces import Box, Partitions
from cgt.values import parse
from cgt.views.latex import escape
from cgt.views.plots.grids import count_with

NAMED = """
    from typing import NamedTuple

    class Heaps(NamedTuple):
        red: int
        blue: int

    class Two(cgt.Game):
        def start(self): return Heaps(10, 1)
        def options(self, p):
            yield from (p._replace(red=n) for n in range(p.red))
            yield from (p._replace(blue=n) for n in range(p.blue))
    """


@pytest.mark.parametrize(
    ("value", "latex"),
    [
        ("0", "0"),
        ("-3/4v*", r"{-}\frac{3}{4}{\downarrow}{*}"),
        ("^^*2", r"{\Uparrow}{*}2"),
        ("+-{2|1}", r"{\pm}\{2\mid 1\}"),
        ("{3||2|1}", r"\{3\mathrel{||}2\mid 1\}"),
        ("1Miny(2)", "1{-}_{2}"),
    ],
)
def test_values_in_latex(value, latex):
    assert parse(value).latex() == latex
    assert parse(value)._repr_latex_() == f"${latex}$"


def test_text_stays_text_in_latex(run):
    assert escape("\\input{a_b}% é♞--") == r"\textbackslash{}input\{a\_b\}\% \'eU+265E-{}-"
    assert escape('[*"|`\n\x00') == r"{[}{*}\texttt{\char34}$|$\`{} U+0000"
    assert escape("Łoś e\u0301 β") == r"\L{}o\'s \'e \ensuremath{\beta}"
    assert escape("ęЖℕ") == "U+0119U+0416U+2115"  # whose commands would need packages
    lines = run("positions", "domineering", "../.#", "--format", "latex", "--sort").out.splitlines()
    assert r"../.\# & first & ${*}$ \\" in lines


def test_positions_sort_by_number_and_name_their_coordinates(run, plugin):
    lines = run(
        "positions", plugin(NAMED), "--sort", "--coordinates", "--format", "csv"
    ).out.splitlines()
    assert lines[:3] == ["red,blue,outcome", "0,0,loss", "0,1,win"]
    assert lines[-3:] == ["9,1,win", "10,0,win", "10,1,win"]
    split = run(
        "positions", "kayles", "3", "--sort", "--coordinates", "--format", "csv"
    ).out.splitlines()
    assert split == ["x1,x2,outcome", ",,loss", "1,,win", "1,1,loss", "2,,win", "3,,win"]
    assert "needs positions that are numbers" in run("positions", "cram", "--coordinates").err


def test_a_plot_takes_its_words_from_the_user_or_the_fields(run, plugin, tmp_path):
    words = ["plot", plugin(NAMED), "--title", "For $5", "--ylabel", "up", "--out"]
    assert run(*words, tmp_path / "plot.svg").status == run(*words, tmp_path / "plot.pdf").status
    svg = (tmp_path / "plot.svg").read_text("utf-8")
    assert [text in svg for text in (">For $5<", ">red<", ">up<", ">blue<", "normal play")] == [
        *(True, True, True, False, False)
    ]
    pdf = (tmp_path / "plot.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"Type3" not in pdf


@given(
    st.sampled_from([Box((2, 3, 1, 2)), Partitions(4, 3), Partitions(3, 4, length=4)]),
    st.lists(st.integers(1, 4), min_size=1, max_size=3, unique=True),
)
def test_the_positions_behind_a_cell_are_counted_without_listing(space, chosen):
    listed = Counter(tuple(position[n - 1] for n in chosen) for position in space)
    for values, count in listed.items():
        assert count_with(space, dict(zip(chosen, values, strict=True))) == count
