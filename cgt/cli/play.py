"""cgt play"""

import sys
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Request, add_game_command
from cgt.errors import InputError
from cgt.play.referee import Referee, Turn, referee_for
from cgt.protocol import Outcome
from cgt.views import text

COMMANDS = "Type a move, or: hint, moves, undo, quit."
PATIENCE = 10.0  # seconds that a player will wait for an exact solve of unknown size
LISTED = 60  # moves
HINTS = {
    Outcome.WIN: "Hint: {} is a winning move.",
    Outcome.DRAW: "Hint: {} holds the draw.",
    Outcome.LOSS: "Hint: every move loses against best play. Try {}.",
}


class Quit(Exception):
    """The human has left, or the input has ended."""


def play(
    request: Request,
    second: Annotated[bool, Option("--second", help="Let the machine move first.")] = False,
    two_players: Annotated[
        bool, Option("--two-players", help="Play against a second person.")
    ] = False,
    seed: Annotated[int | None, Option(metavar="N", help="Makes the throws repeatable.")] = None,
) -> None:
    """Play against the machine, or a second person."""
    request.history.patience = PATIENCE
    with terminal.working(request.limits):
        solution = request.solve()
    print(text.title(request.name, solution.job.shown_game(solution.position)))
    if rules := text.description(type(request.game)):
        print(rules)
    if not solution.exact:
        print("This game is too large to solve now. The machine searches, and may err at first.")
    print(COMMANDS)
    match = Match(referee_for(solution, seed), machine=None if two_players else int(not second))
    with suppress(Quit):
        match.play()
        while _wants_another():
            match.play()
    print("Goodbye.")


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


class Match:
    def __init__(self, referee: Referee[Any], machine: int | None) -> None:
        self.referee, self.rules, self.machine = referee, referee.rules, machine

    def play(self) -> None:
        """One game, from the position solved for to its end."""
        referee = self.referee
        turn = referee.begin(referee.solution.position)
        history: list[Turn] = []  # those in which a human has chosen
        while True:
            print(f"\n{text.position(self.rules, turn.position, turn.player)}")
            if referee.is_over(turn):
                break
            if turn.throw is not None:
                print(f"{self._owner(turn)} throw:", self.rules.show_throw(turn.throw), sep="\n")
            if referee.is_lost_turn(turn):
                print(
                    f"{self._owner(turn)} turn is lost: no move goes with a throw of {turn.throw}."
                )
                option = referee.best(turn)
            elif turn.player == self.machine:
                with terminal.working(referee.solution.job.limits):
                    option = referee.best(turn)
                print(f"My move: {referee.name(turn, option)}")
            elif (option := self._ask_move(turn, can_undo=bool(history))) is None:
                turn = history.pop()
                continue
            else:
                history.append(turn)
            turn = referee.after(turn, option)
        winner = referee.winner(turn)
        if winner is None:
            print("The game is a draw.")
        elif self.machine is None:
            print(f"Player {winner + 1} wins!")
        else:
            print("I win." if winner == self.machine else "You win!")

    def _owner(self, turn: Turn) -> str:
        if self.machine is None:
            return f"Player {turn.player + 1}'s"
        return "My" if turn.player == self.machine else "Your"

    def _ask_move(self, turn: Turn, can_undo: bool) -> Any:
        """The option that a human takes, or None to undo."""
        if turn.throw is not None:
            print(self._legal_moves(turn))
        side = self.referee.side(turn)
        while True:
            answer = ask(f"{self._owner(turn)} move{side and f', as {side.title()}'}: ")
            word = answer.lower()
            if word in ("quit", "exit"):
                raise Quit
            if word == "undo":
                if can_undo:
                    return None
                print("There is no move to undo.")
            elif word == "hint":
                with terminal.working(self.referee.solution.job.limits):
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

    def _hint(self, turn: Turn) -> str:
        referee = self.referee
        if (outcome := referee.outcome(turn)) is not None:
            return HINTS[outcome].format(referee.name(turn, referee.best(turn)))
        moves = sorted(referee.rated(turn), key=lambda move: -(move.win_probability or 0))
        kind = "" if referee.solution._holder(turn.position).exact else "estimated "
        chances = [f"  {move.name}  {move.win_probability:.1%}" for move in moves]
        return "\n".join([f"Hint: the {kind}chance of winning after each move is", *chances])

    def _legal_moves(self, turn: Turn) -> str:
        options = self.referee.options(turn, LISTED + 1)
        names = [self.referee.name(turn, option) for option in options[:LISTED]]
        return "Legal moves: " + " | ".join(names + ["..."] * (len(options) > LISTED))


def register(app: typer.Typer) -> None:
    add_game_command(app, play)
