"""cgt solve"""

import json
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from cgt.cli import terminal
from cgt.cli.request import Grundy, Json, Remoteness, Request, Roots, add_game_command
from cgt.errors import Error, InputError, TableError
from cgt.model.shapes import remark_on
from cgt.protocol import P
from cgt.runtime.notes import note
from cgt.runtime.units import plural
from cgt.solving import selection
from cgt.solving.cache import holds
from cgt.solving.census import require_histogram
from cgt.solving.entry import certificate_file
from cgt.solving.line import require_lines
from cgt.solving.plan import Explanation, Step, explanation
from cgt.solving.report import Contents, Report
from cgt.solving.solution import Solution
from cgt.solving.solver import Saves
from cgt.views import text
from cgt.views.wording import wording_of

if TYPE_CHECKING:
    from cgt.cli.batch import Batch
    from cgt.solving.certifying import CertificateFile, Written


def solve(
    request: Request,
    all: Annotated[
        bool, Option("--all", help="Solve and count every position of the game.")
    ] = False,
    moves: Annotated[bool, Option("--moves", help="Rate every legal move.")] = False,
    remoteness: Remoteness = False,
    grundy: Grundy = False,
    winner: Annotated[
        bool, Option("--winner", help="Find only who wins, and one best move: often far quicker.")
    ] = False,
    within: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Ask only for a win in N moves, counting both players'."),
    ] = None,
    certificate: Annotated[
        str | None,
        Option(metavar="FILE", help="Write a strategy that shows who wins, for `cgt verify`."),
    ] = None,
    line: Annotated[
        bool, Option("--line", help="Also give a whole game; best play with --remoteness.")
    ] = False,
    histogram: Annotated[
        bool, Option("--histogram", help="Count all positions by remoteness, or by score.")
    ] = False,
    show: Annotated[int, Option(min=0, metavar="N", help="The most best moves to list.")] = 100,
    batch: Annotated[
        str | None,
        Option(metavar="FILE", help="Solve each line of this file; - is standard input."),
    ] = None,
    roots: Roots = None,
    explain: Annotated[
        bool, Option("--explain", help="First say which solvers will be tried, and why.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Say who wins, and every best move."""
    if roots == batch == "-":
        raise InputError("Only one of --roots and --batch can read standard input.")
    if certificate is not None and batch is not None:
        raise InputError("A certificate is for one position. Leave out --batch or --certificate.")
    request.read_roots(roots, has_batch=batch is not None)
    view = text.in_full if batch is None else text.in_brief
    if line:
        require_lines(request.job())
    if histogram:
        require_histogram(request.job())
        all, remoteness = True, remoteness or not request.rules.has_points
    file = (
        None if certificate is None else certificate_file(certificate, request.job(within=within))
    )
    winner = winner or (file is not None and not all)
    wanted: dict[str, int | None] = {"all": all, "remoteness": remoteness, "grundy": grundy}
    wanted |= {"winner": winner, "within": within}
    # In a batch, totals come only when asked for, or one line's keys would depend on the others.
    contents = Contents(
        show, moves, all or batch is None, line, histogram, request.shared.tablebase
    )
    answerer = Answerer(request, None if as_json else view, wanted, contents, explain, file)
    if batch is None:
        solution = answerer.answer(None, None)
        if not solution.exact:
            _note_the_exact_command(request, solution)
    elif request.position is not None:
        raise InputError("Give a position or --batch, not both.")
    elif status := answerer.answer_batch(request.read_batch(batch)):
        raise typer.Exit(status)


def _note_the_exact_command(request: Request, solution: Solution[P]) -> None:
    words = [*request.typed, *(f"--set={each}" for each in request.shared.settings or ())]
    if request.game.misere:
        words.append("--misere")
    words.append(request.parameters.option("--all"))
    if selection.ranked_choices(solution.job)[0].solver.declared_traits.saves is not Saves.NOTHING:
        words += [request.parameters.option("--table"), "DIR"]
    note(f"This is an estimate. For the exact answer: cgt solve {shlex.join(words)}")


@dataclass
class Answerer:
    """Solves and prints one position, or each line of a batch."""

    request: Request
    view: Callable[[Report[Any]], str] | None  # None for JSON
    wanted: dict[str, int | None]  # fields of the job
    contents: Contents
    explains: bool
    certificate: "CertificateFile | None"
    plan: Explanation | None = None  # as last printed

    def _solve(self, position: object) -> Solution[Any]:
        return self.request.solve(position, self._explain if self.explains else None, **self.wanted)

    def _explain(self, steps: list[Step]) -> None:
        self._print_plan(explanation(steps))

    def _print_plan(self, plan: Explanation) -> None:
        """Print a plan, unless it is the same as for the batch's previous line."""
        if plan == self.plan:
            return
        self.plan = plan
        if self.view is None:
            note(plan.text)
        else:
            print(plan.text, end="\n\n", flush=True)

    def _shown(self, report: Report[Any], written: "Written | None") -> str:
        if remark := wording_of(report.theory).remark(report.value):
            report.job.note("remark", remark)
        if self.explains and report.plan and not self.request.table:
            self._print_plan(report.plan)  # a line of a batch may have had a solve of its own
        if self.view is not None:
            shown = self.view(report)
            if written:
                shown += (
                    f"\nWrote a certificate of {plural(written.moves, 'move')} to {written.file}."
                )
            return shown
        record = report.as_json()
        if written:
            record["certificate"] = written._asdict()
        if self.plan:
            record["plan"] = self.plan.solvers
        return json.dumps(record, default=repr)

    def answer(self, solution: Solution[Any] | None, position: object) -> Solution[Any]:
        """Print the answer for a position, from a solution or from a new one, which is returned."""
        request = self.request
        with terminal.working(request.limits):
            solution = solution or self._solve(position)
            position = solution.job.position if position is None else position
            if request.table and not holds(solution, position, solution.job.theory):
                advice = " --tablebase adds it." if solution.job.tablebase else ""
                shown = solution.job.rules.show(position)
                raise TableError(f"{shown} is outside the table.{advice}")
            report = Report(request.name, solution, position, self.contents)
            written = self.certificate.write(solution) if self.certificate else None
            result = self._shown(report, written)
        print(result)
        return solution

    def answer_batch(self, batch: "Batch[Any]") -> int:
        """Answer every line that can be answered, and name the others. Returns the exit status."""
        status = terminal.BAD_INPUT if batch.errors else 0
        for message in batch.errors:
            terminal.say(f"Error: {message}")
        if self.request.shared.tablebase and not self.request.roots:  # then one holds every line
            self.request.roots = list(batch.positions.values()) or None
        shares = not self.wanted["all"] or self.request.table or self.request.roots
        solution = self._solution_for(batch) if shares else None
        for line, position in batch.positions.items():
            try:
                remark_on(self.request.rules, position)
                if shares:
                    solution = self.answer(solution, position)
                    if solution.job.has_no_value or not solution.exact:  # the next may do better
                        solution = None
                else:
                    self.answer(None, position)
            except Error as error:
                terminal.say(f"Error: {batch.where(line)}: {error}")
                status = status or terminal.status_of(error)
        return status

    def _solution_for(self, batch: "Batch[Any]") -> Solution[Any] | None:
        """Open the table or sweep the largest space, so that one solve answers most lines."""
        with terminal.working(self.request.limits):
            if self.request.table or self.request.roots:
                return self._solve(None)
            largest = max(batch.positions.values(), key=batch.size_of_space, default=None)
            with suppress(Error):
                if largest is not None and batch.size_of_space(largest):
                    return self._solve(largest)
        return None


def register(app: typer.Typer) -> None:
    add_game_command(app, solve)
