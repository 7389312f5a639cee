"""Boards and answers as plain text."""

import inspect
from typing import Any

from cgt.model.partizan import TOO_LONG, written
from cgt.model.rules import Rules, shorten
from cgt.model.solution import Move
from cgt.protocol import Board, Game, Outcome, P, parameters
from cgt.protocol.notation import format_ints, is_flat
from cgt.runtime.units import format_count, plural
from cgt.views.answer import Answer

ENDINGS = {
    Outcome.WIN: "The game is over: the player to move has won.",
    Outcome.LOSS: "The game is over: the player to move has lost.",
    Outcome.DRAW: "The game is over: it is a draw.",
}
EFFECTS = {Outcome.WIN: "wins", Outcome.LOSS: "loses", Outcome.DRAW: "draws"}
EXTENTS = {
    "space": "in all",
    "reachable": "reachable",
    "up-to-symmetry": "reachable, up to symmetry",
}


def description(kind: type[Game[Any]]) -> str:
    """A game's own docstring, never the one that a dataclass makes up or inherits."""
    text = inspect.cleandoc(vars(kind).get("__doc__") or "")
    return "" if text.startswith(f"{kind.__name__}(") else text


def parameter(value: Any) -> str:
    return shorten(format_ints(value) if is_flat(value) else str(value))


def title(name: str, game: Game[Any]) -> str:
    values = parameters.values(game)
    play = "misère play" if values.pop("misere") else "normal play"
    settings = [f"{key} {parameter(value)}" for key, value in values.items()]
    return f"{name}: {', '.join([*settings, play])}"


def draw(board: Board) -> str:
    rows = list(board.cells)
    labels = [str(label) for label in board.row_labels]
    if board.column_labels and rows:
        rows.insert(0, [str(label) for label in board.column_labels])
        labels = ["", *labels] if labels else []
    labels += [""] * (len(rows) - len(labels))
    margin = max(map(len, labels), default=0)
    width = max((len(cell) for row in rows for cell in row), default=1)
    lines = [
        f"{label:>{margin}}  {' '.join(cell.rjust(width) for cell in row)}".rstrip()
        for label, row in zip(labels, rows, strict=False)
    ]
    return "\n".join([*lines, board.caption]).rstrip()


def position(rules: Rules[P], shown: P, player: int = 0) -> str:
    """The board, if the game describes one, above the position as it is typed."""
    board = rules.board(shown)
    picture = draw(board._for_player(player)) if board else ""
    return f"{picture}\n\nPosition: {rules.format(shown)}".lstrip("\n")


def _owner(move: Move[P]) -> str:
    """The throw or the player that a move belongs to, in a game that has them."""
    if move.throw is not None:
        return f"throw {move.throw}:  "
    return f"{move.player.title():<5}  " if move.player else ""


def move_table(rules: Rules[P], moves: list[Move[P]], rated: bool = False) -> list[str]:
    width = max((len(move.name) for move in moves), default=0)
    lines = []
    for move in moves:
        cells = [_owner(move) + move.name.ljust(width)]
        if move.win_probability is not None:
            cells.append(f"{move.win_probability:.5f}")
        elif rated and move.outcome is not None:
            cells.append(f"{EFFECTS[move.outcome]:<5}")
        if (to := rules.format(move.to)) != move.name:
            cells.append(f"leaves {to}")
        if move.grundy is not None:
            cells.append(f"(Grundy value {move.grundy})")
        if move.value is not None:
            cells.append(f"(value {written(move.value) or TOO_LONG})")
        if move.remoteness is not None:
            cells.append(f"({plural(move.remoteness, 'move')} to go)")
        lines.append("  " + "  ".join(cells).rstrip())
    return lines


def report(answer: Answer[P]) -> str:
    """The board, who wins, and how."""
    rules, solution = answer.rules, answer.solution
    lines = [title(answer.name, answer.game), "", position(rules, answer.position)]
    if rules.is_over(answer.position):
        lines.append(ENDINGS[rules.result(answer.position)])
        lines += [answer.sentence()] * bool({"grundy", "value"} & set(answer.verdict))
    else:
        lines += [answer.sentence(), answer.heading(len(answer.best_moves) + answer.more_moves)]
        lines += move_table(rules, answer.best_moves)
    if answer.more_moves:
        lines.append(f"  and {format_count(answer.more_moves)} more; raise --show to see them")
    if answer.moves:
        lines += ["", "Every legal move, for the player who makes it:"]
        lines += move_table(rules, answer.moves, rated=True)
    how = f"{solution.solver}, compiled," if solution.compiled else solution.solver
    done = f"{'Solved' if solution.exact else 'Estimated'} by {how} in {solution.seconds:.3f} s."
    return "\n".join([*lines, "", *_totals(**answer.totals), done])


def _totals(positions: int = 0, counted: str = "", counts: Any = None) -> list[str]:
    if not counts:
        return [f"{plural(positions, 'unfinished position')}."] * (positions > 0)
    extent = f"{plural(positions, 'position')} {EXTENTS[counted]}"
    if "win" not in counts:
        return [f"{extent}, won by: {', '.join(f'{who} {n:,}' for who, n in counts.items())}."]
    tally = [plural(counts["win"], "win"), plural(counts["loss"], "loss", "losses")]
    tally += [plural(counts["draw"], "draw")] * (counts["draw"] > 0)
    return [f"{extent}: {', '.join(tally)} for the player to move."]


def summary(answer: Answer[P]) -> str:
    """One line, for a batch."""
    line = f"{answer.rules.format(answer.position)}: {answer.brief()}"
    if answer.best_moves:
        names = [_owner(move) + move.name for move in answer.best_moves] + ["..."] * (
            answer.more_moves > 0
        )
        line += f"; best: {' or '.join(' '.join(name.split()) for name in names)}"
    return "\n".join([line, *move_table(answer.rules, answer.moves or [], rated=True)])
