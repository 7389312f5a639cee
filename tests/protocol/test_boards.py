"""Layouts, pieces and symmetries, against plain definitions."""

import copy
import pickle
from fractions import Fraction
from itertools import combinations, pairwise, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cgt
from cgt import SWAP, Grid, HexGrid, Layout, Symmetry
from cgt.protocol.boards.declared import DeclaredSymmetries
from cgt.protocol.boards.positions import Whole
from cgt.protocol.boards.symmetries import Group

GRID = Grid(2, 3)
SIDES = ("KQ", "kq")
WAYS = [*Grid.STRAIGHT, *Grid.DIAGONAL]

sizes = st.integers(1, 5)
grids = st.builds(Grid, sizes, sizes)
any_grids = grids | st.builds(HexGrid, sizes, sizes)


def layout_of(count, lines):
    """A layout whose points are named by their cells."""
    points = {str(cell): (cell, cell * cell) for cell in range(count)}
    return Layout(points, [[str(cell) for cell in line] for line in lines])


@st.composite
def small_layouts(draw):
    count = draw(st.integers(2, 6))
    line = st.lists(st.integers(0, count - 1), min_size=2, max_size=4, unique=True)
    lines = draw(st.lists(line, max_size=5))
    return layout_of(count, lines), lines


@st.composite
def boards(draw, layouts=any_grids):
    """Pieces, with their symbols as a list."""
    layout = draw(layouts)
    symbols = list(draw(st.text("KQkq#..", min_size=len(layout.cells), max_size=len(layout.cells))))
    pieces = layout.pieces("".join(symbols), SIDES, neutral="#")
    return pieces.next() if draw(st.booleans()) else pieces, symbols


# Layouts


@given(small_layouts())
def test_a_layout_has_the_cells_lines_and_neighbours_that_it_was_given(drawn):
    layout, lines = drawn
    assert [layout.cell(name) for name in layout.names] == sorted(layout.cells)
    assert set(layout.lines) == set(map(frozenset, lines))
    edges = {frozenset(pair) for line in lines for pair in pairwise(line)}
    for cell in layout.cells:
        assert layout.neighbours[cell] == {each for each in layout.cells if {cell, each} in edges}
        assert set(layout.lines_through[cell]) == {line for line in layout.lines if cell in line}


@given(small_layouts())
def test_symmetries_are_all_that_keep_lines_and_neighbours(drawn):
    layout, lines = drawn
    edges = [pair for line in lines for pair in pairwise(line)]

    def keeps(images, sets):
        return {frozenset(images[cell] for cell in each) for each in sets} == {
            *map(frozenset, sets)
        }

    every = permutations(range(len(layout.cells)))
    expected = [images for images in every if keeps(images, lines) and keeps(images, edges)]
    assert [each.images for each in layout.symmetries] == expected


def morris():
    rings = [[8 * ring + k % 8 for k in range(9)] for ring in range(3)]
    sides = [ring[k : k + 3] for ring in rings for k in (0, 2, 4, 6)]
    return layout_of(24, [*sides, *([k, k + 8, k + 16] for k in (1, 3, 5, 7))])


def edges_of_k6():
    """The board of Sim. Two edges are neighbours if they meet."""
    edges = list(map(set, combinations(range(6), 2)))
    return layout_of(15, [(a, b) for a, b in combinations(range(15), 2) if edges[a] & edges[b]])


@pytest.mark.parametrize(
    ("layout", "count"),
    [
        (morris(), 16),
        (layout_of(12, [(k, (k + 1) % 12) for k in range(12)]), 24),
        (layout_of(12, [[*range(12), 0]]), 24),
        (layout_of(8, [(k, k ^ bit) for k in range(8) for bit in (1, 2, 4)]), 48),
        (edges_of_k6(), 720),
        *((Grid(*size), count) for size, count in [((3, 3), 8), ((2, 5), 4), ((1, 4), 2)]),
        *((HexGrid(*size), count) for size, count in [((3, 3), 4), ((2, 5), 2), ((1, 1), 1)]),
    ],
)
def test_known_counts_of_symmetries(layout, count):
    assert len(set(layout.symmetries)) == len(layout.symmetries) == count


@pytest.mark.parametrize("count", [7, 64, 1024])
def test_a_layout_with_no_lines_has_too_many_symmetries(count):
    with pytest.raises(ValueError, match="over 2,000 symmetries"):
        _ = layout_of(count, []).symmetries


@given(any_grids, st.sampled_from([*WAYS, (2, -1), (0, 3)]))
def test_a_grid_goes_by_rows_and_columns(grid, way):
    places = list(product(range(grid.rows), range(grid.columns)))
    cells = {place: cell for cell, place in enumerate(places)}

    def at(row, column):
        return cells.get((row, column))

    for place in product(range(-1, 6), repeat=2):
        assert grid.at(*place) == at(*place)
    ways = {*Grid.STRAIGHT, *([(-1, 1), (1, -1)] if isinstance(grid, HexGrid) else [])}
    for cell, (row, column) in enumerate(places):
        assert (grid.row(cell), grid.column(cell)) == (row, column)
        assert grid.names[cell] == f"{'abcde'[column]}{grid.rows - row}"
        steps = [at(row + k * way[0], column + k * way[1]) for k in range(1, 6)]
        assert grid.step(cell, way) == steps[0]
        assert grid.ray(cell, way) == tuple(each for each in steps if each is not None)
        assert grid.neighbours[cell] == {at(row + a, column + b) for a, b in ways} - {None}
        last_row, last_column = grid.rows - 1, grid.columns - 1
        assert grid.mirror(cell) == at(row, last_column - column)
        assert grid.flip(cell) == at(last_row - row, column)
        assert grid.half_turn(cell) == at(last_row - row, last_column - column)


def test_the_ways():
    assert {*WAYS} == set(product((-1, 0, 1), repeat=2)) - {(0, 0)}
    assert [0 in way for way in WAYS] == [True] * 4 + [False] * 4


@given(grids, sizes)
def test_runs_are_all_the_cells_in_a_row(grid, length):
    found = [
        frozenset(grid.at(row + k * down, column + k * right) for k in range(length))
        for row, column, (down, right) in product(range(grid.rows), range(grid.columns), WAYS)
    ]
    assert sorted(map(sorted, grid.runs(length))) == sorted(
        map(sorted, {run for run in found if None not in run})
    )


@given(any_grids, st.sets(st.integers(0, 24)), st.sets(st.integers(0, 24), max_size=2))
def test_a_flood_reaches_what_is_joined(grid, within, starts):
    within &= grid.cells
    expected = starts & within
    for _ in within:
        expected |= {cell for cell in within if grid.neighbours[cell] & expected}
    assert grid.flood(starts, frozenset(within)) == expected


# Pieces


@given(boards(), st.data())
def test_pieces_behave_as_a_list_of_symbols(board, data):
    pieces, symbols = board
    cells = range(len(symbols))
    assert [pieces[cell] for cell in cells] == list(pieces) == symbols
    for wanted in ("K", "kq", "#.", ""):
        assert pieces.cells(wanted) == {cell for cell in cells if symbols[cell] in wanted}
    assert pieces.empty == pieces.cells(".")
    assert type(pieces.empty) is frozenset
    assert (pieces.mover, pieces.opponent) == (SIDES[pieces.turn], SIDES[1 - pieces.turn])
    assert (list(pieces.next()), pieces.next().turn) == (symbols, 1 - pieces.turn)

    one, other = (data.draw(st.sampled_from(cells)) for _ in range(2))
    changes = [(pieces.put(one, "q"), {one: "q"}), (pieces.remove(one), {one: "."})]
    if symbols[one] != ".":
        changes.append((pieces.move(one, other), {one: "."} | {other: symbols[one]}))
    for changed, by_cell in changes:
        assert list(changed) == [by_cell.get(cell, symbols[cell]) for cell in cells]
        assert changed.turn == pieces.turn
    assert list(pieces) == symbols


@given(boards(any_grids | small_layouts().map(lambda drawn: drawn[0])))
def test_pieces_are_values(board):
    pieces, _ = board
    read = pieces.layout.pieces(str(pieces), SIDES, neutral="#")
    for same in (read, copy.deepcopy(pieces), pickle.loads(pickle.dumps(pieces))):
        assert (same, hash(same)) == (pieces, hash(pieces))
    assert pieces != pieces.next()


def test_pieces_differ_by_their_equipment():
    others = Grid(3, 2).pieces(), HexGrid(2, 3).pieces(), GRID.pieces(sides="ox"), ".../..."
    assert GRID.pieces() not in others
    assert GRID.pieces() == Grid(2, 3).pieces("...... ", ("x", "o"))


@pytest.mark.parametrize(
    ("subject", "names"),
    [
        (GRID.pieces(), ["turn", "mover", "masks", "layout", "empty", "new"]),
        (GRID, ["rows", "cells", "neighbours", "mirror", "new"]),
        (GRID.mirror, ["images", "swaps", "new"]),
    ],
)
def test_nothing_can_be_changed(subject, names):
    for name in names:
        with pytest.raises(AttributeError):
            setattr(subject, name, 1)


def test_all_that_a_layout_gives_is_immutable():
    for name in ("cells", "names", "neighbours", "lines", "lines_through", "symmetries"):
        assert hash(getattr(GRID, name)) == hash(getattr(Grid(2, 3), name))
    with pytest.raises(TypeError):
        GRID.points["a1"] = (5, 5)
    with pytest.raises(TypeError):
        GRID.pieces()[0] = "x"


# Symmetries


def plain_image(symmetry, pieces):
    symbols = ["."] * len(pieces)
    for cell, symbol in enumerate(pieces):
        symbols[symmetry(cell)] = symbol.swapcase() if symmetry.swaps else symbol
    image = pieces.layout.pieces("".join(symbols), SIDES, neutral="#")
    return image.next() if pieces.turn != symmetry.swaps else image


@given(boards(), st.data())
def test_symmetries_move_pieces_and_compose(board, data):
    pieces, symbols = board
    shuffles = st.permutations(range(len(symbols))).map(Symmetry)
    one, other = (data.draw(shuffles | st.just(SWAP) | shuffles.map(SWAP.__matmul__)) for _ in "ab")
    assert one(pieces) == plain_image(one, pieces)
    assert (one @ other)(pieces) == one(other(pieces))
    assert one(pieces.empty) == one(pieces).empty


@given(boards(any_grids | st.sampled_from([Grid(6, 6), Grid(8, 8), Grid(9, 9)])), st.data())
def test_the_least_image_is_the_least_of_all(board, data):
    pieces, _ = board
    choices = [each @ swap for each in pieces.layout.symmetries for swap in (SWAP, SWAP @ SWAP)]
    listed = data.draw(st.lists(st.sampled_from([*choices, SWAP]), max_size=3))
    images = [pieces]
    for image in images:
        images += {each(image) for each in listed} - set(images)
    group = Group(pieces.equipment, listed)
    assert {group.least(image) for image in images} == {min(images)}
    declared = DeclaredSymmetries(Whole(), group, listed)
    assert set(declared.images(pieces)) == set(images)
    for each in group.generators:
        assert declared.image(each, pieces) == each(pieces)


# Bad input

PIECES = GRID.pieces("x../..o")
KINGS = GRID.pieces(only={"x": [0, 1]})


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: PIECES[6], "cell 6 is off the board"),
        (lambda: PIECES[-1], "cell -1 is off the board"),
        (lambda: PIECES[GRID.step(0, (-1, 0))], "None is no cell"),
        (lambda: PIECES["a1"], r"layout.cell\('a1'\)"),
        (lambda: PIECES[1.0], "a cell is an int"),
        (lambda: PIECES.put(6, "x"), "cell 6 is off the board"),
        (lambda: PIECES.remove(-1), "cell -1 is off the board"),
        (lambda: PIECES.move(0, 9), "cell 9 is off the board"),
        (lambda: PIECES.move(1, 2), "from b2, as it is empty"),
        (lambda: PIECES.put(1, "z"), "'z' is no symbol here"),
        (lambda: PIECES.put(1, "xo"), "'xo' is no symbol here"),
        (lambda: PIECES.cells("z"), "'z' is no symbol here"),
        (lambda: KINGS.put(2, "x"), "x may not stand on c2"),
        (lambda: KINGS.put(0, "x").move(0, 3), "x may not stand on a1"),
        (lambda: GRID.mirror(KINGS), "`only` does not let it stand"),
        (lambda: GRID.pieces("z....."), "'z' is no symbol here"),
        (lambda: GRID.pieces("x...."), "5 cells, but the board has 6"),
        (lambda: GRID.pieces("x./../.."), "rows of 2, 2, 2 cells"),
        (lambda: GRID.pieces("......:z"), "side to move"),
        (lambda: GRID.pieces(sides="xoz"), "sides are two strings"),
        (lambda: GRID.pieces(sides="xx"), "given twice"),
        (lambda: GRID.pieces(sides="x."), "cannot be a symbol"),
        (lambda: GRID.pieces(only={"z": [0]}), "`only` has 'z'"),
        (lambda: GRID.pieces(only={"x": [6]}), "cell 6 is off the board"),
        (lambda: GRID.cell("d1"), "no cell is named 'd1'"),
        (lambda: GRID.row(6), "cell 6 is off the board"),
        (lambda: GRID.column(-1), "cell -1 is off the board"),
        (lambda: GRID.step(6, (0, 1)), "cell 6 is off the board"),
        (lambda: GRID.ray(-1, (0, 1)), "cell -1 is off the board"),
        (lambda: GRID.ray(0, (0, 0)), "a way that moves"),
        (lambda: GRID.runs(0), "at least 1 cell"),
        (lambda: GRID.transpose, "not square"),
        (lambda: Grid(0, 3), "rows are a whole number"),
        (lambda: Grid(10**6, 10**6), "at most 1,024 cells"),
        (lambda: layout_of(2, [(0, 2)]), "goes through '2', which is no point"),
        (lambda: layout_of(2, [(0,)]), "from each point to another"),
        (lambda: Layout({"a": (0, 0), "b": (0, 0)}), "a and b are both at"),
        (lambda: Layout({"a": (0,)}), "needs two numbers"),
        (lambda: Symmetry([0, 0, 1]), "none goes to cell 2"),
        (lambda: GRID.mirror(6), "cell 6 is off the board"),
        (lambda: GRID.mirror @ Grid(2, 2).mirror, "4 cells does not fit 6"),
        (lambda: SWAP(GRID.pieces(sides=("KQ", "k"))), "differ in length"),
    ],
)
def test_bad_input_names_its_cause(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_the_types_are_public():
    assert {"Layout", "Grid", "HexGrid", "Pieces", "Symmetry", "SWAP"} <= set(cgt.__all__)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda grid: grid.lines_through[-1], ValueError, "cell -1 is off the board"),
        (lambda grid: grid.neighbours[9], IndexError, "cell 9 is off the board"),
        (lambda grid: cgt.Pieces("x../.../..."), TypeError, "pieces need a layout"),
        (lambda grid: grid.at(1.5, 0), TypeError, "float"),
        (lambda grid: grid.step(0, 1), ValueError, "a way is .down, right."),
        (lambda grid: grid.mirror("a1"), ValueError, "cell..a1.."),
        (lambda grid: cgt.Symmetry({0: 1, 1: 0}), TypeError, "not a dict"),
    ],
)
def test_what_is_no_cell_and_no_way_is_refused(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(cgt.Grid(3, 3))


def test_a_fraction_beside_the_board_reads_back():
    class Stakes(cgt.Game):
        def start(self):
            return cgt.Grid(1, 2).pieces(), Fraction(-1, 2)

    game = Stakes()
    assert game.parse(game.format(game.start())) == game.start()
    with pytest.raises(ValueError, match="Fraction"):
        game.parse(".. Fraction(1, 0)")
