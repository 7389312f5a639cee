"""cgt play"""

import sys
from contextlib import suppress
from typing import Annotated, Generic

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Request, add_game_command
from cgt.errors import InputError
from cgt.game import Outcome, P
from cgt.opponent import Opponent
from cgt.solution import Solution
from cgt.views import text

COMMANDS = "Type a move, or: hint, moves, undo, quit."
LISTED = 60  # moves


class Quit(Exception):
    """The human has left, or the input has ended."""


def play(
    request: Request,
    second: Annotated[bool, Option("--second", help="Let the machine move first.")] = False,
) -> None:
    """Play against the machine, which makes no mistakes."""
    with terminal.working(request.limits):
        solution = request.solve()
    print(text.title(request.name, solution.job.rules.call("fitted_to", solution.position)))
    if rules := text.description(type(request.game)):
        print(rules)
    print(COMMANDS)
    match = Match(solution)
    with suppress(Quit):
        match.play(human_moves=not second)
        while _wants_another():
            match.play(human_moves=not second)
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


class Match(Generic[P]):
    def __init__(self, solution: Solution[P]) -> None:
        self.solution, self.rules = solution, solution.job.rules
        self.opponent = Opponent(solution)

    def play(self, human_moves: bool) -> None:
        """One game, from the position solved for to its end."""
        position = self.solution.position
        history: list[P] = []  # the positions in which the human has moved
        while True:
            print(f"\n{text.position(self.rules, position)}")
            if self.rules.is_over(position):
                break
            if not human_moves:
                option = self._best(position)
                print(f"My move: {self.rules.name_move(position, option)}")
            elif (chosen := self._ask_move(position, can_undo=bool(history))) is None:
                position = history.pop()
                continue
            else:
                option = chosen
                history.append(position)
            human_moves ^= self.rules.passes_turn(position, option)
            position = option
        result = self.rules.result(position)
        if result is Outcome.DRAW:
            print("The game is a draw.")
        else:
            print("You win!" if (result is Outcome.WIN) == human_moves else "I win.")

    def _best(self, position: P) -> P:
        with terminal.working(self.solution.job.limits):
            return self.opponent.choose(position)

    def _ask_move(self, position: P, can_undo: bool) -> P | None:
        """The option that the human takes, or None to undo."""
        while True:
            answer = ask("Your move: ")
            word = answer.lower()
            if word in ("quit", "exit"):
                raise Quit
            if word == "undo":
                if can_undo:
                    return None
                print("There is no move to undo.")
            elif word == "hint":
                print(self._hint(position))
            elif word in ("moves", "help", "?", ""):
                print(self._legal_moves(position), COMMANDS, sep="\n")
            else:
                try:
                    return self.rules.read_move(position, answer)
                except InputError as error:
                    if word == "q":
                        raise Quit from None
                    print(error, COMMANDS, sep="\n")

    def _hint(self, position: P) -> str:
        name = self.rules.name_move(position, self._best(position))
        return {
            Outcome.WIN: f"Hint: {name} is a winning move.",
            Outcome.DRAW: f"Hint: {name} holds the draw.",
            Outcome.LOSS: f"Hint: every move loses against best play. Try {name}.",
        }[self.solution.outcome(position)]

    def _legal_moves(self, position: P) -> str:
        options = self.rules.some_options(position, LISTED + 1)
        names = [self.rules.name_move(position, option) for option in options[:LISTED]]
        return "Legal moves: " + " | ".join(names + ["..."] * (len(options) > LISTED))


def register(app: typer.Typer) -> None:
    add_game_command(app, play)
