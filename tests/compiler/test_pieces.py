"""Compiled, the board types give what they do in Python, and raise what they do."""

import functools
import textwrap
from random import Random

import numpy as np
import pytest
from compiler.harness import Compiled, Trapped, exactly, load

import cgt
from cgt.compiler.front.translate import Entry
from cgt.compiler.packing import pack, unpack
from cgt.compiler.program import Program
from cgt.compiler.source import NotCompiled
from cgt.model.codecs import Placement
from cgt.model.keys import Packing

# `p` is a random arrangement, and `c` and `d` are cells, or just off the board.
SOURCE = """
from cgt.protocol.boards.symmetries import Group
G = {grid}
START = G.pieces({equipment})
SYMBOLS = START.equipment.symbols
GROUP = Group(START.equipment, {symmetries})
def attempt(action):
    try:
        return action()
    except IndexError:
        return "off the board"
    except ValueError:
        return "refused"
def f(a, b):
    p = START.next() if a % 2 else START
    for _ in range(b):
        a = a * 48271 % 2147483647
        try:
            p = p.put(a % len(p), SYMBOLS[a // 7 % len(SYMBOLS)])
        except ValueError:
            pass
    c, d, symbol = a % (len(p) + 2) - 1, a // 99 % (len(p) + 1), (SYMBOLS + ".?")[a % 17 % 4]
    return ({uses},)
"""
METHODS = [
    *("p", "p.turn", "p.mover", "p.opponent", "p.next()", "p.empty", "p[c]", "p.remove(c)"),
    *("p.put(c, symbol)", "p.put(symbol=p.mover, cell=d)", "p.move(c, d)", "p.cells(symbol)"),
    *("p.cells(p.mover)", "p.cells(SYMBOLS[1:] + '.')", "p.cells([symbol, '.'])", "p.cells('?!')"),
    *("p == p.remove(d)", "p < p.move(d, c)", "p >= p.next()", "p != c", "GROUP.least(p)"),
    *("(G.half_turn @ cgt.SWAP)(p)", "p.layout.neighbours[c] & p.empty"),
]
GEOMETRY = [
    *("G.row(c)", "G.column(c)", "G.at(c, d)", "G.step(c, (d % 5 - 2, a % 3 - 1))", "list(p)"),
    *("G.ray(c, (d % 5 - 2, a % 3 - 1))", "p[G.step(c, (1, 0))]", "G.lines_through[c]"),
    *("G.mirror(c)", "G.flip(p.empty)", "min(each(p) for each in G.symmetries)", "G.names[d]"),
    *("G.flood({d}, p.empty)", "[run for run in G.runs(3) if run <= p.empty]", "START.put(c, 'x')"),
    *("G.cell(G.names[d][::-1 if a % 5 == 0 else 1])", "G.pieces(''.join(p)[::-1])"),
    *("G.pieces('x' + symbol + '../..../o...' if symbol != '?' else '')",),
    *("cgt.components(p.empty, G.neighbours)",),
]
ORDERS = [
    "list({p, p.next(), p.remove(d % 42), START})",
    "list(p.empty)",
    "tuple(p.cells(p.mover))",
    "[*G.neighbours[d] & p.empty]",
]
WITH_SWAP = "(*G.symmetries, cgt.SWAP)"
DARK = "[c for c in G.cells if (G.row(c) + G.column(c)) % 2]"
ROTATION = "[cgt.Symmetry([*range(1, 20), 0]), G.flip @ cgt.SWAP]"


def agree(grid, uses, equipment="", symmetries=WITH_SWAP):
    lines = ", ".join(f"attempt(lambda: {use})" for use in uses)
    source = SOURCE.format(grid=grid, equipment=equipment, symmetries=symmetries, uses=lines)
    python = load(source)["f"]
    compiled = Compiled(python, fast_codegen=True, mask_bits=64)
    for seed in range(1, 120):
        arguments = seed * 7919, seed % 30
        for use, found, expected in zip(
            uses, compiled(*arguments), python(*arguments), strict=True
        ):
            assert exactly(found) == exactly(expected), (use, arguments)
    return compiled.module


@pytest.mark.parametrize(
    ("grid", "equipment", "symmetries"),
    [
        ("cgt.Grid(3, 3)", "", WITH_SWAP),
        ("cgt.Grid(4, 5)", "", ROTATION),  # more symmetries than a vector has lanes
        (
            "cgt.Grid(8, 8)",
            f"sides=('Kx', 'ko'), neutral='#', only={{'#': {DARK}}}",
            "[G.half_turn]",
        ),
        ("cgt.HexGrid(9, 9)", "sides=('KR', 'k')", "G.symmetries"),
        ("cgt.Grid(16, 16)", "", WITH_SWAP),
    ],
    ids=["3x3", "rotated", "8x8", "hexagons", "16x16"],
)
def test_the_methods_of_pieces(grid, equipment, symmetries):
    assert not agree(grid, METHODS, equipment, symmetries).keeps_set_order


def test_the_methods_of_a_grid():
    agree("cgt.Grid(3, 4)", GEOMETRY)


def test_sets_of_cells_have_pythons_order_where_it_shows():
    assert agree("cgt.Grid(6, 7)", ORDERS).keeps_set_order


def test_the_identities_of_two_boards_are_not_confused():
    for size in (2, 3):
        agree(f"cgt.Grid({size}, {size})", ["G.symmetries[0](p)", "str(p)"])


@functools.cache
def compiled_body(body):
    source = "G = cgt.Grid(3, 3)\ndef f(a, b):\n" + textwrap.indent(body, "    ")
    return Compiled(load(source)["f"], fast_codegen=True)


@pytest.mark.parametrize(
    "body",
    ["return G.pieces()[a / b]", "return G.pieces('x . o' * b)", "return G.pieces().put(a, b)"],
)
def test_the_rest_is_left_to_python(body):
    with pytest.raises(Trapped):
        compiled_body(body)(6, 3)


def test_a_board_of_over_256_cells_says_why_it_does_not_compile():
    with pytest.raises(NotCompiled, match="more than 256 cells"):
        compiled_body("return cgt.Grid(1, 257).pieces().put(a, 'x')")


def copy_record(packing, given, out):
    pack(packing, unpack(packing, given, 0).next(), 0, out, 0)
    return 0


@pytest.mark.parametrize(
    ("cells", "sides", "is_restricted"),
    [(9, "xo", False), (64, ("KQRBN", "kqrbn"), False), (70, ("ab", "c"), True), (256, "xo", True)],
)
def test_pieces_are_packed_as_in_python(cells, sides, is_restricted):
    random, symbols = Random(0), "".join(sides)
    only = {each: random.sample(range(cells), cells // 2) for each in symbols if is_restricted}
    pieces = cgt.Grid(1, cells).pieces(sides=sides, only=only)
    packing = Packing(Placement(pieces.equipment), 3)
    program, out = (
        Program([Entry(copy_record, (packing,), "aa")]),
        np.zeros(packing.words, np.int64),
    )
    for symbol in random.choices(symbols, k=100):
        pieces = pieces.put(random.choice(only.get(symbol, range(cells))), symbol).next()
        assert program.call("copy_record", None, packing.pack([pieces])[0], out) == 0
        assert out.tolist() == packing.pack([pieces.next()])[0].tolist()
