"""cgt play"""

import sys
from collections import Counter
from contextlib import suppress
from typing import Annotated, Generic

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Request, add_game_command
from cgt.errors import InputError
from cgt.model.job import Job
from cgt.model.theories.scores import signed
from cgt.play.machine import THINKING, Machine
from cgt.play.opponent import Opponent
from cgt.play.referee import Referee, Turn
from cgt.protocol import Outcome, P, Position
from cgt.protocol.boards.typed_moves import in_natural_order
from cgt.protocol.game import has_board_names
from cgt.runtime.units import plural
from cgt.solving.cache import verdict_on
from cgt.views import text

COMMANDS = "Type a move, or: hint, moves, undo, quit."
EXACT_BUDGET = 600_000  # positions of a game of chance, whose exact solve a player will wait for
UNPROVED = " (not proved)"
LISTED = 60  # the most legal moves to list
HINTS = {
    Outcome.WIN: "Hint: {} is a winning move.",
    Outcome.DRAW: "Hint: {} holds the draw.",
    Outcome.LOSS: "Hint: every move loses against best play. Try {}.",
}


def _positive(seconds: float | None) -> float | None:
    if seconds is not None and not seconds > 0:
        raise InputError("--think must be more than 0 seconds.")
    return seconds


Think = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        callback=_positive,
        help=f"The machine's time for a move. Default: {THINKING:g}.",
    ),
]


class Quit(Exception):
    """The human has left, or the input has ended."""


def play(
    request: Request,
    second: Annotated[bool, Option("--second", help="Let the machine move first.")] = False,
    two_players: Annotated[
        bool, Option("--two-players", help="Play against a second person.")
    ] = False,
    seed: Annotated[
        int | None, Option(metavar="N", help="Makes the throws of a game of chance repeatable.")
    ] = None,
    think: Think = None,
) -> None:
    """Play against the machine, or a second person."""
    opponent_at, job, is_estimated = Solves(request).opponent_at, request.job(), False
    machine = Machine(job.rules, job.limits, opponent_at, think)
    # A table is wanted however long it takes, and a large game of chance is estimated.
    wants_table = request.table or request.shared.tablebase
    with terminal.working(request.limits):
        if wants_table or (job.theory.has_tolerance and not two_players):
            solution = opponent_at(None).solution
            job, is_estimated = solution.job, not solution.exact
        elif not (two_players or second):  # so that a mistake in the game shows before any move
            machine.solved_at(Referee(job.rules).begin(job.position))
    print(text.title(request.name, job.shown_game(job.position)))
    if rules := text.description(type(request.game)):
        print(f"{rules}\n{text.reversal(request.game)}".rstrip())
    if is_estimated:
        print("This game is too large to solve now. The machine searches, and may err at first.")
    print(COMMANDS)
    seat = 0 if second else 1
    match = Match(job, machine, seed, None if two_players else seat)
    with suppress(Quit):
        match.play()
        while _wants_another():
            match.play()
    print("Goodbye.")


class Solves:
    """Keeps the first solve that finishes, which can then be asked about any position."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._opponent: Opponent[Position] | None = None

    def opponent_at(self, position: Position | None) -> Opponent[Position]:
        if self._opponent is None:
            solution = self._request.solve(position, winner=True, exact_budget=EXACT_BUDGET)
            self._opponent = Opponent(solution)
        return self._opponent


def ask(prompt: str) -> str:
    try:
        answer = input(prompt)
    except EOFError:
        print()
        raise Quit from None
    if not sys.stdin.isatty():
        print(answer)
    return answer.strip().strip("\ufeff")


def _wants_another() -> bool:
    while True:
        answer = ask("Another game? (y/n) ").lower()
        if answer in ("y", "yes"):
            return True
        if answer in ("n", "no", "q", "quit", "exit"):
            return False
        print("The game is over. Answer y or n.")


class Match(Generic[P]):
    """Play at the terminal. `seat` is the player that the machine takes: 0, 1 or None."""

    def __init__(
        self, job: Job[P], machine: Machine[P], seed: int | None, seat: int | None
    ) -> None:
        self.job, self.rules, self.seat, self.machine = job, job.rules, seat, machine
        self.referee = Referee(job.rules, seed)

    def play(self) -> None:
        """Play one game, from the position solved for to its end."""
        referee = self.referee
        turn = referee.begin(self.job.position)
        history: list[Turn[P]] = []  # those in which a human has chosen
        met: Counter[P] = Counter()  # where the machine has moved
        while True:
            print(f"\n{text.position(self.rules, turn.position, turn.player)}")
            if referee.is_over(turn):
                break
            if self.rules.has_points:
                print(self._standing(turn.player, turn.lead))
            owner, throw = self._owner(turn.player), turn.case.throw
            if throw is not None:
                shown = self.rules.show_throw(throw)
                print(f"{owner} throw:", shown, sep="\n" if "\n" in shown else " ")
            if referee.is_lost_turn(turn):
                print(f"{owner} turn is lost: no move goes with a throw of {throw}.")
                (option,) = referee.options(turn, 1)
            elif turn.player == self.seat:
                with terminal.working(self.job.limits):
                    option, is_proved = self.machine.choose(turn, met[turn.position])
                met[turn.position] += 1
                print(f"My move: {referee.name(turn, option)}{'' if is_proved else UNPROVED}")
            elif (chosen := self._ask_move(turn, can_undo=bool(history))) is None:
                turn = history.pop()
                met.clear()
                continue
            else:
                option = chosen
                history.append(turn)
            turn = referee.after(turn, option)
        if self.rules.has_points:
            print(self._standing(turn.player, referee.final_lead(turn)))
        winner = referee.winner(turn)
        if winner is None:
            print("The game is a draw.")
        elif self.seat is None:
            print(f"Player {winner + 1} wins!")
        else:
            print("I win." if winner == self.seat else "You win!")

    def _standing(self, player: int, lead: int) -> str:
        if lead == 0:
            return "The points are level."
        leader = player if lead > 0 else 1 - player
        return f"{self._owner(leader)} lead is {plural(abs(lead), 'point')}."

    def _owner(self, player: int) -> str:
        if self.seat is None:
            return f"Player {player + 1}'s"
        return "My" if player == self.seat else "Your"

    def _ask_move(self, turn: Turn[P], can_undo: bool) -> P | None:
        """Ask a human for a move. Return its option, or None to undo."""
        if turn.case.throw is not None:
            print(self._legal_moves(turn))
        side = f", as {turn.case.player.title()}" if turn.case.player else ""
        while True:
            answer = ask(f"{self._owner(turn.player)} move{side}: ")
            word = answer.lower()
            if word in ("quit", "exit"):
                raise Quit
            if word == "undo":
                if can_undo:
                    return None
                print("There is no move to undo.")
            elif word == "hint":
                with terminal.working(self.job.limits):
                    hint = self._hint(turn)
                print(hint)
            elif word in ("moves", "help", "?", ""):
                print(self._legal_moves(turn), COMMANDS, sep="\n")
            else:
                try:
                    return self.referee.read(turn, answer)
                except InputError as error:
                    if word == "q":
                        raise Quit from None
                    print(error, COMMANDS, sep="\n")

    def _hint(self, turn: Turn[P]) -> str:
        referee, opponent = self.referee, self.machine.solved_at(turn)
        if opponent is None:
            option, is_proved = self.machine.unsolved(turn)
            name = referee.name(turn, option)
            return f"Hint: {name} is a best move." if is_proved else f"Hint: try {name}{UNPROVED}."
        if (outcome := opponent.outcome(turn)) is not None:
            name = referee.name(turn, self.machine.by_solution(opponent, turn).option)
            if (lead := opponent.final_lead(turn)) is None:
                return HINTS[outcome].format(name)
            return f"Hint: {name} is best. It leads to a final score of {signed(lead)}."
        moves = sorted(opponent.rated(turn), key=lambda move: -(move.win_probability or 0))
        is_exact = verdict_on(opponent.solution, turn.position).source.exact
        kind = "" if is_exact else "estimated "
        chances = [f"  {move.name}  {move.win_probability:.1%}" for move in moves]
        return "\n".join([f"Hint: the {kind}chance of winning after each move is", *chances])

    def _legal_moves(self, turn: Turn[P]) -> str:
        options = self.referee.options(turn, LISTED + 1)
        names = [self.referee.name(turn, option) for option in options[:LISTED]]
        if has_board_names(self.rules.game):  # its options come in the order of a set of cells
            names = in_natural_order(names)
        if len(options) > LISTED:
            names.append("...")
        return "Legal moves: " + " | ".join(names)


def register(app: typer.Typer) -> None:
    add_game_command(app, play)
