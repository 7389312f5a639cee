"""Boards and answers as plain text."""

import inspect
import re
from dataclasses import replace

from cgt.games.sums import Sum
from cgt.model.kinds import rules_of
from cgt.model.rules import Rules, shorten
from cgt.model.theories.canonical import readable
from cgt.model.theories.grundy import Infinite
from cgt.model.theories.scores import signed
from cgt.protocol import Board, Game, P, defines, parameters
from cgt.protocol.board import for_player, pieces_as_labelled
from cgt.protocol.notation import format_ints, is_flat
from cgt.runtime.units import format_count, plural
from cgt.solving.moves import Move
from cgt.solving.report import Report, named_shortcuts
from cgt.views.wording import VERBS, misere_sentence, wording_of

BEST_LINE = "A game under best play:"
SOME_LINE = "A game that keeps the outcome, though the winner need not hurry, nor the loser delay:"
SHOWN_TIERS = 20
NOT_IN_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"


def description(kind: type) -> str:
    """Return a game's own docstring, never the one that a dataclass makes up or inherits."""
    own = vars(kind).get("__doc__")  # from Python 3.15, one that is made up is no str
    text = inspect.cleandoc(own) if isinstance(own, str) else ""
    return "" if text.startswith(f"{kind.__name__}(") else text


def reversal(game: Game[P]) -> str:
    """Return a sentence to follow a game's description, if `misere` is not at its default."""
    if game.misere == parameters.default(parameters.fields(type(game))["misere"]):
        return ""
    return (
        f"In {'misère' if game.misere else 'normal'} play, as here, winning and losing are swapped."
    )


def parameter(value: object) -> str:
    """Write a parameter's value for a title, cut short if it is long."""
    return shorten(words(value) if is_flat(value) else str(parameters.shown(value)))


def words(fact: object) -> str:
    """Write a fact or a parameter on one line.

    >>> words(True), words((3, 4)), words([{"move": "a1"}, {"move": "b2", "player": "left"}])
    ('true', '3,4', 'a1; left: b2')
    """
    if isinstance(fact, str):
        return fact
    if isinstance(fact, bool):
        return str(fact).lower()
    if isinstance(fact, tuple) and is_flat(fact):
        return format_ints(fact)
    if isinstance(fact, dict):
        if "move" in fact:
            mover = fact.get("player", fact.get("throw"))
            return fact["move"] if mover is None else f"{mover}: {fact['move']}"
        return ", ".join(f"{key} {words(value)}" for key, value in fact.items())
    if isinstance(fact, list):
        return "; ".join(map(words, fact))
    return "" if fact is None else str(fact)


def title(name: str, game: Game[P]) -> str:
    values = parameters.values(game)
    play = "misère play" if values.pop("misere") else "normal play"
    settings = [f"{key} {parameter(value)}" for key, value in values.items()]
    return f"{name}: {', '.join([*settings, play])}"


def draw(board: Board) -> str:
    if (pieces := pieces_as_labelled(board)) is not None:
        from cgt.protocol.boards.diagrams import diagram

        return f"{diagram(pieces.layout, list(pieces))}\n{board.caption}".rstrip()
    rows = list(board.cells)
    labels = list(board.row_labels)
    if board.column_labels and rows:
        rows.insert(0, board.column_labels)
        labels = ["", *labels] if labels else []
    labels += [""] * (len(rows) - len(labels))
    margin = max(map(len, labels), default=0)
    width = max((len(cell) for row in rows for cell in row), default=1)
    lines = [
        f"{label:>{margin}}  {' '.join(cell.rjust(width) for cell in row)}".rstrip()
        for label, row in zip(labels, rows, strict=False)
    ]
    return "\n".join([*lines, board.caption]).rstrip()


def boards(rules: Rules[P], shown: P) -> list[Board]:
    """List the pictures of a position: its board or, in a sum, those of its games."""
    total: object = rules.game
    if not isinstance(total, Sum) or defines(rules.game, "board"):
        return list(filter(None, [rules.board(shown)]))
    assert isinstance(shown, tuple)
    found = []
    for number, (game, term) in enumerate(zip(total.games, shown, strict=True), 1):
        board = rules_of(game).board(term) if term is not None else None
        if board:
            caption = f"Game {number}: {board.caption}".removesuffix(": ")
            found.append(replace(board, caption=caption))
    return found


def position(rules: Rules[P], shown: P, player: int = 0) -> str:
    """Draw the board, if the game describes one, above the position as it is typed."""
    picture = "\n\n".join(draw(for_player(board, player)) for board in boards(rules, shown))
    return f"{picture}\n\nPosition: {rules.format(shown)}".lstrip("\n")


def _owner(move: Move[P]) -> str:
    """Name the throw or the player that a move belongs to, in a game that has them."""
    if move.throw is not None:
        return f"throw {move.throw}:  "
    return f"{move.player.title():<5}  " if move.player else ""


def move_table(rules: Rules[P], moves: list[Move[P]], rated: bool = False) -> list[str]:
    """Return a line for each move. With `rated`, it says whether the move wins."""
    width = max((len(move.name) for move in moves), default=0)
    lines = []
    for move in moves:
        cells = [_owner(move) + move.name.ljust(width)]
        if move.win_probability is not None:
            cells.append(f"{move.win_probability:.5f}")
        elif rated and move.outcome is not None:
            cells.append(f"{VERBS[move.outcome]:<5}")
        if move.score is not None:
            cells.append(f"score {signed(move.score):<3}")
        if (to := rules.format(move.to)) != move.name:
            cells.append(f"leaves {to}")
        if move.grundy is not None:
            cells.append(f"({'misère ' if rules.game.misere else ''}Grundy value {move.grundy})")
        if move.escapes is not None:
            cells.append(f"(Grundy value {Infinite(frozenset(move.escapes))})")
        if move.value is not None:
            cells.append(f"(value {readable(move.value)})")
        if move.remoteness is not None:
            cells.append(f"({plural(move.remoteness, 'move')} to go)")
        lines.append("  " + "  ".join(cells).rstrip())
    return lines


def sentences(report: Report[P]) -> str:
    """State the position's value, in each theory that was asked for."""
    said = [wording_of(theory).sentence(value) for theory, value in report.values]
    if report.job.within is not None:
        can = "can" if report.within else "cannot"
        moves = plural(report.job.within, "move")
        said.insert(0, f"The player to move {can} force a win within {moves}.")
    if report.misere_facts and not report.job.winner:
        return f"{' '.join(said)}\n{misere_sentence(report.misere_facts)}"
    return " ".join(said)


def ending(report: Report[P]) -> str:
    """Say how a finished position has ended."""
    said = wording_of(report.theory).ending(report.value)
    return said if len(report.values) == 1 else f"{said}\n{sentences(report)}"


def heading(report: Report[P]) -> str:
    """Return what stands above the best moves."""
    count = len(report.best_moves) + report.more_moves
    said = wording_of(report.theory).heading(report.value, count)
    if report.job.winner and report.best_moves:
        return f"Of perhaps several, {said}"
    return said if report.has_all_best_moves else f"Among very many, {said}"


def in_full(report: Report[P]) -> str:
    """Return the text of `cgt solve`: the board, who wins, and how."""
    rules = report.rules
    lines = [title(report.name, report.game), "", position(rules, report.position)]
    if not report.values:
        lines.append(sentences(report))
    elif rules.is_over(report.position):
        lines.append(ending(report))
    else:
        lines += [sentences(report), heading(report), *move_table(rules, report.best_moves)]
    if report.more_moves:
        lines.append(f"  and {format_count(report.more_moves)} more; raise --show to see them")
    if report.moves:
        lines += ["", "Every legal move, for the player who makes it:"]
        lines += move_table(rules, report.moves, rated=True)
    lines += [*_line(report), *_histogram(report), *_tiers(report), ""]
    if report.totals.get("positions"):
        lines.append(wording_of(report.theory).census(report.totals))
    if report.shortcuts:
        lines.append(f"This relies on {named_shortcuts(report.shortcuts)}.")
    if report.endgames:
        lines.append(f"This relies on the tablebase in {report.endgames}.")
    how = f"{report.solver}, compiled," if report.compiled else report.solver
    lines.append(f"{'Solved' if report.exact else 'Estimated'} by {how} in {report.seconds:.3f} s.")
    return "\n".join(lines)


def in_brief(report: Report[P]) -> str:
    """Return the text for one position of a batch: a line, and any lists that were asked for."""
    values = ", ".join(theory.brief(value) for theory, value in report.values)
    if genus := report.misere_facts.get("genus"):
        values += f", genus {genus}"
    if not report.values:
        values = f"no win within {plural(report.job.within or 0, 'move')}"
    line = f"{report.rules.format(report.position)}: {values}"
    if names := [" ".join(f"{_owner(move)}{move.name}".split()) for move in report.best_moves]:
        if report.more_moves:
            names.append("...")
        line += f"; best: {' or '.join(names)}"
    if report.shortcuts:
        line += f"; relies on {', '.join(report.shortcuts)}"
    return "\n".join(
        [
            line,
            *move_table(report.rules, report.moves or [], rated=True),
            *_line(report),
            *_histogram(report),
        ]
    )


def _line(report: Report[P]) -> list[str]:
    """Number the moves of the line of play, if the report has one."""
    if not report.line:
        return []
    rows = move_table(report.rules, report.line)
    width = len(str(len(rows)))
    numbered = [f"  {number:>{width}}.{row[1:]}" for number, row in enumerate(rows, 1)]
    last = report.line[-1]
    others = [case for case in report.rules.cases_at(last.to) if case.player != last.player]
    if report.rules.some_options(last.to, 1, next(iter(others), None)):
        numbered.append("  and so on, for ever: that position has come before")
    return ["", BEST_LINE if report.line_is_best_play else SOME_LINE, *numbered]


def _histogram(report: Report[P]) -> list[str]:
    if not report.histogram:
        return []
    rows, longest = report.histogram
    cells = [list(rows[0])]
    cells += [["endless" if each is None else _cell(each) for each in row.values()] for row in rows]
    lines = _right_aligned(cells)
    if longest is not None:
        lines.append(f"A longest win is from {report.rules.format(longest)}")
    return ["", *lines]


def _tiers(report: Report[P]) -> list[str]:
    """List the tiers with the most material."""
    if not report.tiers:
        return []
    cells = [["pieces", "turn", *report.tiers[0]["fields"], "win", "loss", "draw", "longest win"]]
    for tier in report.tiers[-SHOWN_TIERS:]:
        pieces = "".join(symbol * count for symbol, count in tier["pieces"].items()) or "none"
        numbers = map(_cell, [*tier["counts"].values(), tier["longest"]])
        cells.append(
            [pieces, str(tier["turn"]), *map(parameter, tier["fields"].values()), *numbers]
        )
    lines = _right_aligned(cells)
    if hidden := report.tiers[:-SHOWN_TIERS]:
        lines.append(f"  and {plural(len(hidden), 'tier')} of less material, which --json lists")
    return ["", *lines]


def _right_aligned(cells: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  " + "  ".join(map(str.rjust, row, widths)) for row in cells]


def _cell(fact: object) -> str:
    return f"{fact:,}" if isinstance(fact, int) else str(fact)


def spelt_out(text: str) -> str:
    """Write each character that XML cannot hold as Python would, such as \\ufffe."""
    return re.sub(NOT_IN_XML, lambda found: found[0].encode("unicode_escape").decode(), text)
