"""cgt conjecture"""

import json
import sys
from dataclasses import replace

import typer

from cgt.cli import terminal
from cgt.cli.functions import ARGUMENTS, FunctionRequest
from cgt.cli.request import Json, Request, Roots, add_game_command
from cgt.model.counted import UP_TO_SYMMETRY
from cgt.protocol import P
from cgt.runtime.units import format_count, plural
from cgt.solving.cache import solution_for, solved
from cgt.solving.solution import Solution
from cgt.study.conjecture.checking import ClaimCheck, Finding
from cgt.study.conjecture.claims import Claim, require_outcomes
from cgt.views import text

MOST_SHOWN = 30  # moves of a counterexample


class ClaimRequest(FunctionRequest):
    command, noun = "conjecture", "claim"


def conjecture(request: ClaimRequest, roots: Roots = None, as_json: Json = False) -> None:
    """Test a claim on every position, and find a counterexample.

    A claim is a function of a position. Give it after the game, as FILE.py:FUNCTION. It returns
    True for a loss and False for anything else; or a cgt.Outcome; or the Grundy value, the score
    or the Value; or None, to claim nothing. The exit status is 1 if there is a counterexample.
    """
    request.read_roots(roots)
    with terminal.working(request.limits):
        require_outcomes(request.job())
        solution = request.solve(all=True)
        finding = ClaimCheck(Claim(request.function, solution)).run()
        print(
            json.dumps(_in_json(finding, solution))
            if as_json
            else _in_words(finding, solution, request)
        )
    if finding.counterexample:
        sys.stdout.flush()
        raise typer.Exit(terminal.FAULT)


def _in_json(finding: Finding[P], solution: Solution[P]) -> dict[str, object]:
    counterexample = None
    if finding.counterexample:
        position, judgement = finding.counterexample
        counterexample = {
            "position": solution.job.rules.format(position),
            "claimed": judgement.claimed,
            "found": judgement.found,
        }
    return {
        "holds": counterexample is None,
        "checked": finding.checked,
        "positions": finding.positions,
        "counted": finding.counted,
        "counterexamples": finding.refuting,
        "counterexample": counterexample,
        "compiled": finding.compiled,
    }


def _in_words(finding: Finding[P], solution: Solution[P], request: Request) -> str:
    lines = [text.title(request.name, solution.job.shown_game(solution.job.position)), ""]
    checked, silent = plural(finding.checked, "position"), finding.positions - finding.checked
    rest = f" It says nothing of {format_count(silent)} more." if silent else ""
    if finding.counted == UP_TO_SYMMETRY:
        checked += ", up to symmetry"
        rest += " Their twins were not tested; --no-symmetry counts them too."
    if not finding.counterexample:
        return "\n".join([*lines, f"The claim holds for all {checked}.{rest}"])
    position, judgement = finding.counterexample
    lines += [
        f"The claim fails for {format_count(finding.refuting)} of {checked}.{rest}",
        "The smallest counterexample:" if finding.is_smallest else "A counterexample:",
        "",
        text.position(solution.job.rules, position),
        f"Claimed {judgement.noun}: {judgement.claimed}. Found: {judgement.found}.",
    ]
    return "\n".join([*lines, *_moves(position, solution, judgement.noun)])


def _moves(position: P, solution: Solution[P], noun: str) -> list[str]:
    if solution.job.rules.is_over(position):
        return ["The game is over there."]
    if noun == "Grundy value":
        solution = solved(replace(solution.job.about(position, solution.job.theory), grundy=True))
    moves = solution_for(solution, position).moves(position)
    moves.sort(key=lambda move: (move.player or "", -(move.outcome or 0)))
    lines = ["Its moves, for the player who makes them:"]
    lines += text.move_table(solution.job.rules, moves[:MOST_SHOWN], rated=True)
    if more := len(moves[MOST_SHOWN:]):
        lines.append(f"  and {format_count(more)} more")
    return lines


def register(app: typer.Typer) -> None:
    add_game_command(app, conjecture, request=ClaimRequest, arguments=ARGUMENTS)
