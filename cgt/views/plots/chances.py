"""Chances to win: by the square that a piece stands on, and by move."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from cgt.errors import InputError, LimitError
from cgt.model.theories.scores import signed
from cgt.protocol import P
from cgt.protocol.board import Board
from cgt.solving.cache import value_of
from cgt.solving.moves import Move, rated_moves
from cgt.views.plots.subject import BLUE, MOST_POSITIONS, SCALE, Subject, clipped
from cgt.views.text import spelt_out
from cgt.views.wording import VERBS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BY_DEFAULT = 20_000  # positions of a game whose default plot is `squares`
MOST_BARS = 60
MOST_NUMBERED = 14  # columns, for each square to show its value


def suits_squares(subject: Subject) -> bool:
    board = subject.job.rules.board(subject.job.position)
    return bool(board and board.sides and subject.reachable(MOST_BY_DEFAULT))


def squares(axes: "Axes", subject: Subject) -> None:
    """Colour each square by the mean win chance where the player to move has a piece on it."""
    job, rules = subject.job, subject.job.rules
    board = rules.board(job.position)
    if board is None or board.sides is None or rules.cases.players:
        raise InputError(
            f"{rules.name} has no board() whose sides tell the mover's pieces. Try --kind moves."
        )
    if (positions := subject.reachable()) is None:
        raise LimitError(
            f"This plot takes at most {MOST_POSITIONS:,} positions. "
            "Try a smaller game, or --kind moves."
        )
    solution, theory = subject.solve(all=True), job.outcome_theory
    chances: dict[tuple[int, int], list[float]] = defaultdict(list)
    with job.limits.meter(len(positions)) as meter:
        for position in meter.each(positions):
            if not rules.is_over(position):
                chance = theory.win_probability(value_of(solution, position, theory))
                for square in _movers_squares(rules.board(position)):
                    chances[square].append(chance)
    if not chances:
        raise InputError("The player to move never has a piece on the board. Try --kind moves.")
    _draw_board(axes, board, {square: fmean(each) for square, each in chances.items()})
    subject.set_titles(
        axes,
        "Win chance of the player to move, with a piece on each square: "
        f"the mean over such positions reachable from {subject.position}",
    )


def _movers_squares(board: Board | None) -> Iterator[tuple[int, int]]:
    if board and board.sides:
        for row, cells in enumerate(board.cells):
            yield from ((row, at) for at, cell in enumerate(cells) if cell == board.sides[0])


def _draw_board(axes: "Axes", board: Board, chances: dict[tuple[int, int], float]) -> None:
    rows = max(len(board.cells), *(row + 1 for row, _ in chances))
    columns = max(*map(len, board.cells), *(column + 1 for _, column in chances), 1)
    grid = np.full((rows, columns), np.nan)
    for (row, column), chance in chances.items():
        grid[row, column] = chance
        if columns <= MOST_NUMBERED:
            ink = "black" if chance > 0.5 else "white"
            axes.text(column, row, f"{chance:.2f}", color=ink, ha="center", va="center")
    image = axes.imshow(grid, cmap=SCALE, vmin=0, vmax=1)
    axes.figure.colorbar(image, location="bottom", label="win chance (blank: no such position)")
    axes.set_xticks(range(columns), _labels(board.column_labels, columns))
    axes.set_yticks(range(rows), _labels(board.row_labels, rows))
    axes.set(xlabel="column", ylabel="row")
    _set_height(axes, min(2 + 5.5 * rows / columns, 6.4))


def _labels(given: Sequence[object], count: int) -> list[str]:
    labels = given or range(1, count + 1)
    return [*(spelt_out(str(label)) for label in labels), *[""] * count][:count]


def moves(axes: "Axes", subject: Subject) -> None:
    """Draw a bar for each legal move. Every kind of game has this plot."""
    rules, position = subject.job.rules, subject.job.position
    if rules.is_over(position):
        raise InputError(f"There is no move to plot: the game is over at {subject.position}.")
    solution = subject.solve()
    rated, exact = rated_moves(solution, position), solution.exact
    if len(rated) > MOST_BARS:
        raise LimitError(f"There are over {MOST_BARS} moves to plot. Try cgt solve --moves.")
    lengths = list(map(_length, rated))
    bars = axes.barh(range(len(rated)), lengths, color=BLUE)
    # A losing move has a bar of no length.
    axes.plot(lengths, range(len(rated)), "o", color=BLUE, clip_on=False)
    axes.bar_label(bars, [_rating(move, exact) for move in rated], padding=7)
    axes.set_yticks(range(len(rated)), [_name(move) for move in rated])
    axes.set(ylim=(len(rated) - 0.4, -0.6), ylabel="move")
    axes.spines[["top", "right"]].set_visible(False)
    if "score" in solution.job.theory.rated_by:
        what = "Score"
        axes.set(xlim=(min(0, *lengths) * 1.2 - 1, max(0, *lengths) * 1.2 + 1))
        axes.locator_params("x", integer=True)
        axes.set_xlabel("lead of the player who makes it, from here on")
    else:
        what = "Win chance" if exact else "Estimated win chance"
        axes.set(xlim=(0, 1))
        axes.set_xlabel(f"{what.lower()} of the player who makes it (a draw counts half)")
    subject.set_titles(axes, f"{what} after each move from {subject.position}")
    _set_height(axes, 2 + 0.22 * len(rated))


def _length(move: Move[P]) -> float:
    if move.score is not None:
        return move.score
    if move.outcome is not None:
        return (move.outcome + 1) / 2
    assert move.win_probability is not None
    return move.win_probability


def _rating(move: Move[P], exact: bool) -> str:
    if move.score is not None:
        return signed(move.score)
    if move.outcome is not None:
        return VERBS[move.outcome]
    return f"{_length(move):.3f}" if exact else f"about {_length(move):.2f}"


def _name(move: Move[P]) -> str:
    if move.throw is not None:
        return clipped(f"throw {move.throw}: {move.name}")
    return clipped(f"{move.player.title()}: {move.name}" if move.player else move.name)


def _set_height(axes: "Axes", inches: float) -> None:
    figure: Any = axes.figure
    figure.set_figheight(inches)
