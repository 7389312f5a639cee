"""The codec of `Pieces`. Saved tables hold its codes, of the twins that a group picks."""

import json
from itertools import product
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgt
from cgt.model.codecs import Misfit, Placement
from cgt.model.fitting import Unpackable, fit, roomier, tightest
from cgt.model.keys import Packing
from cgt.protocol.boards.cells import cells_in
from cgt.protocol.boards.symmetries import Group
from cgt.solvers.keyed.codes import described, read_codec
from cgt.solving.entry import new_job

SYMBOLS = "xoKQRkqr#*+é"
WIDE, TALL = cgt.Grid(2, 3), cgt.Grid(3, 2)


class Position(NamedTuple):
    men: cgt.Pieces
    unplaced: int


@st.composite
def empty_boards(draw, most_cells=300):
    size = draw(st.integers(1, min(9, most_cells)) | st.integers(1, most_cells))
    symbols = SYMBOLS[: draw(st.integers(2, len(SYMBOLS)))]
    second = draw(st.integers(1, len(symbols) - 1))
    neutral = draw(st.integers(second + 1, len(symbols)))
    cells = st.integers(0, 2**size - 1).map(lambda mask: list(cells_in(mask)))
    only = draw(st.dictionaries(st.sampled_from(symbols), cells))
    sides = symbols[:second], symbols[second:neutral]
    return cgt.Grid(1, size).pieces("", sides, only, symbols[neutral:])


def choices_at(pieces, cell):
    held = pieces.equipment
    masks = zip(held.symbols, held.allowed, strict=True)
    return [".", *(symbol for symbol, mask in masks if mask >> cell & 1)]


def filled(pieces, symbols, turn):
    for cell, symbol in enumerate(symbols):
        pieces = pieces.put(cell, symbol)
    return pieces.next() if turn else pieces


@given(empty_boards(), st.randoms(use_true_random=True), st.integers(0, 9))
def test_the_codec_of_an_empty_board_holds_all_pieces(empty, random, overflows):
    codec, packing = fit([empty]), Packing.fitting([empty], 3, overflows)
    assert codec == packing.codec == Placement(empty.equipment)
    assert codec == tightest([empty]) == roomier(codec, overflows, is_free=True)
    choices = [choices_at(empty, cell) for cell in range(len(empty))]
    fullest = filled(empty, [each[-1] for each in choices], 1)
    for pieces in (empty, fullest, filled(empty, map(random.choice, choices), overflows % 2)):
        assert 0 <= codec.encode(pieces) < codec.size
        assert packing.unpack(packing.pack([pieces], [7])) == [pieces]


@given(empty_boards(most_cells=2))
def test_no_two_pieces_share_a_code(empty):
    codec = fit([empty])
    boards = product(*(choices_at(empty, cell) for cell in range(len(empty))))
    every = [filled(empty, symbols, turn) for symbols in boards for turn in (0, 1)]
    codes = list(map(codec.encode, every))
    assert (len(set(codes)), list(map(codec.decode, codes))) == (len(every), every)


@given(empty_boards(most_cells=9))
def test_a_described_placement_is_read_back(empty):
    codec = fit([(empty, cgt.HexGrid(2, 2).pieces())])
    entry = json.loads(json.dumps(described(codec)))
    assert read_codec(new_job(cgt.games.Nim(), None), entry) == codec


@pytest.mark.parametrize(
    ("pieces", "code"),
    [
        (WIDE.pieces(), 0),
        (WIDE.pieces("x../.oo:o"), 0b110000_000001_1),
        (cgt.Grid(1, 3).pieces("Kq#", sides=("KQ", "kq"), neutral="#"), 0b110_000_101_0),
        (cgt.Grid(1, 3).pieces("oxo", only={"x": [1]}), 0b0_111_0),
        (cgt.Grid(1, 3).pieces(".o.:o", only={"x": [1]}), 0b1_000_1),
        (cgt.Grid(10, 10).pieces().put(99, "x").put(0, "o"), 2**101 + 2**100),
    ],
)
def test_the_codes_are_as_the_docs_say(pieces, code):
    codec = Placement(pieces.equipment)
    assert (codec.encode(pieces), codec.decode(code)) == (code, pieces)


@pytest.mark.parametrize(
    ("swaps", "text", "twin"),
    [
        (False, ".../.../..x", "x../.../..."),
        (False, ".../o../.x.:o", ".x./o../...:o"),
        (False, "..o/.x./...", "o../.x./..."),
        (True, ".../o../.x.:o", ".x./o../..."),
        (True, ".../..x/.xo:o", "xo./o../..."),
    ],
)
def test_the_twin_that_is_stored_is_as_the_docs_say(swaps, text, twin):
    grid = cgt.Grid(3, 3)
    group = Group(grid.pieces().equipment, [*grid.symmetries, *[cgt.SWAP] * swaps])
    assert group.least(grid.pieces(text)) == grid.pieces(twin)


@pytest.mark.parametrize(
    "sample",
    [
        [(WIDE.pieces(), TALL.pieces())],
        [(WIDE.pieces(), WIDE.pieces(sides="ab")) * 3],
        [(Position(WIDE.pieces(), 2), Position(TALL.pieces(), 1))],
        [(WIDE.pieces(), None), (None, TALL.pieces())],  # the parts of a partizan sum
        [(WIDE.pieces(),) * count for count in range(6)],
        [frozenset([WIDE.pieces(), WIDE.pieces().next()]), frozenset()],
        [WIDE.pieces(), None, 3, (TALL.pieces(), 1)],
    ],
)
def test_pieces_fit_within_other_values(sample):
    for packing in (Packing.fitting(sample, 2, 1), Packing(tightest(sample), 2)):
        assert packing.unpack(packing.pack(sample)) == sample


def test_other_pieces_are_misfits():
    codec = fit([Position(WIDE.pieces(), 0)])
    for stranger in (TALL.pieces(), WIDE.pieces(sides="ox"), "......", None):
        with pytest.raises(Misfit):
            codec.encode(Position(stranger, 0))


def test_two_layouts_in_one_place_are_refused():
    with pytest.raises(Unpackable, match=r"now on Grid\(2, 3\) .* and now on Grid\(3, 2\)"):
        fit([(WIDE.pieces(), 0), (TALL.pieces(), 0)])
