"""A false `normalize` or `parts` is an error that shows the positions, from a solve too."""

import dataclasses

import pytest
from plain import TakeAway, plain_solver

import cgt
from cgt.games import Cram, Domineering
from cgt.model import promises


@dataclasses.dataclass(frozen=True)
class Hex(cgt.Game):
    """x joins the top and the bottom, and o the sides. A half turn is a symmetry."""

    size: int = 3

    def start(self):
        return "." * self.size**2

    def has_won(self, board, player):
        cells = [divmod(at, self.size) for at, stone in enumerate(board) if stone == player]
        stones = {cell if player == "x" else cell[::-1] for cell in cells}
        reached = [cell for cell in stones if cell[0] == 0]
        for row, column in reached:
            for down, right in ((0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1)):
                near = row + down, column + right
                if near in stones and near not in reached:
                    reached.append(near)
        return any(row == self.size - 1 for row, _ in reached)

    def options(self, board):
        mover, other = "xo" if board.count("x") == board.count("o") else "ox"
        if not self.has_won(board, other):
            for at, stone in enumerate(board):
                if stone == ".":
                    yield board[:at] + mover + board[at + 1 :]

    def normalize(self, board):
        return min(board, board[::-1])


class Mirrored(Hex):
    def normalize(self, board):
        rows = (board[at : at + self.size] for at in range(0, len(board), self.size))
        return min(board, "".join(row[::-1] for row in rows))


class DeclaredMirrored(Hex):
    @cgt.symmetric
    def normalize(self, board):
        return Mirrored.normalize(self, board)


def test_a_true_symmetry_passes():
    assert len(cgt.solve(Hex(), compile=False).best_moves()) == 5


@pytest.mark.parametrize("size", [3, 4, 5])
def test_a_false_mirror_shows_two_twins(size):
    with pytest.raises(cgt.RulesError, match=r"position '[xo.]+' is a \w+ by its twin '[xo.]+'"):
        cgt.solve(Mirrored(size))
    with pytest.raises(cgt.RulesError, match=r"but '[xo.]+' and its twin '[xo.]+' differ"):
        cgt.solve(DeclaredMirrored(size), winner=True)


def test_without_symmetry_a_false_mirror_is_of_no_account():
    assert len(cgt.solve(Mirrored(), symmetry=False, compile=False).best_moves()) == 5


def test_a_false_period_is_found_far_from_any_end():
    class ByThrees(TakeAway):
        def normalize(self, heap):
            return heap % 3

    with pytest.raises(cgt.RulesError, match=r"Does normalize\(\) keep the outcome"):
        cgt.solve(ByThrees(1_000_000))


def test_a_quarter_turn_does_not_keep_a_partizan_value():
    class Turned(Domineering):
        normalize = Cram.normalize

    with pytest.raises(cgt.RulesError, match=r"Does normalize\(\) keep the canonical form"):
        cgt.solve(Turned())


@dataclasses.dataclass(frozen=True)
class Forgetful(cgt.Game):
    """Nim, in which two heaps of one special size may also both lose a counter."""

    size: int = 1
    special: int = 1

    def start(self):
        return (self.size, self.size)

    def options(self, heaps):
        for index, heap in enumerate(heaps):
            for left in range(heap):
                yield cgt.replace(heaps, index, left)
        if heaps == (self.special, self.special):
            yield (self.special - 1, self.special - 1)

    def parts(self, heaps):
        return [(heap,) for heap in heaps]


@pytest.mark.parametrize("wanted", [{}, {"grundy": True}, {"winner": True}])
@pytest.mark.parametrize("size", [1, 40])
def test_parts_that_forget_a_move_are_shown(size, wanted):
    with pytest.raises(cgt.RulesError, match=rf"{size},{size} is .* parts \({size} and {size}\)"):
        cgt.solve(Forgetful(size, size), **wanted)


def test_a_later_question_is_held_against_its_options_too():
    solution = cgt.solve(Forgetful(3, 40))
    for question in (solution.moves, solution.best_moves):
        with pytest.raises(cgt.RulesError, match="40,40 is of Grundy value 0 by its parts"):
            question((40, 40))


def test_an_answer_is_held_against_its_options_where_random_play_shows_nothing(monkeypatch):
    class OddStart(TakeAway):
        def normalize(self, heap):
            return 399 if heap == 400 else heap

    monkeypatch.setattr(promises, "PLAYED", 0)
    assert plain_solver(OddStart())(400)[0] == cgt.Outcome.LOSS
    with pytest.raises(cgt.RulesError, match="400 is a win by its twin 399, but a loss"):
        cgt.solve(OddStart(400))


def test_no_table_is_made_on_a_false_promise(tmp_path):
    with pytest.raises(cgt.RulesError, match="by its twin"):
        cgt.solve(Mirrored(), table=tmp_path)
    assert not list(tmp_path.glob("*.npy"))


def test_play_is_tested_again_from_a_later_position():
    solution = cgt.solve(Forgetful(0, 1))
    for position in [(5, 5), (0, 0)]:  # once a promise is refuted, nothing is answered
        with pytest.raises(cgt.RulesError, match="1,1 is of Grundy value 0 by its parts"):
            solution.outcome(position)


def test_a_shared_table_is_tested_beyond_its_first_cell():
    @dataclasses.dataclass(frozen=True)
    class Shared(Forgetful):
        size: int = cgt.start_parameter(1)

    with pytest.raises(cgt.RulesError, match="3,3 is of Grundy value 0 by its parts"):
        list(cgt.tabulate(Shared, size=range(6), special=3))
