"""All that `cgt solve` says about one position, as JSON and in words."""

from typing import Any, Generic

from cgt.model.chance import ChanceSolution
from cgt.model.partizan import TOO_LONG, PartizanSolution, written
from cgt.model.solution import Move, Solution
from cgt.protocol import Outcome, P, parameters
from cgt.runtime.units import plural

VERDICTS = {
    Outcome.WIN: "The player to move wins with best play",
    Outcome.LOSS: "The player to move loses against best play",
    Outcome.DRAW: "With best play the game is a draw",
}
WINNERS = {
    "left": "Left wins, whoever starts",
    "right": "Right wins, whoever starts",
    "first": "whoever moves first wins",
    "second": "whoever moves first loses",
}


class Answer(Generic[P]):
    """For a game without chance. Other kinds refine the verdict, and how moves are rated."""

    def __init__(
        self, name: str, solution: Solution[P], position: P, show: int, moves: bool, counts: bool
    ) -> None:
        self.name, self.position, self.job = name, position, solution.job
        self.solution = solution = solution._holder(position)
        self.rules, self.game = solution.job.rules, solution.job.shown_game(position)
        self.verdict = self._verdict()
        self.moves = solution.moves(position) if moves else None
        best_moves = solution.best_moves(position)
        self.best_moves, self.more_moves = best_moves[:show], len(best_moves[show:])
        self.totals = (
            self._totals() if counts and (solution.job.all or solution._settled_all) else {}
        )

    def _verdict(self) -> dict[str, Any]:
        verdict: dict[str, Any] = {"outcome": str(self.solution.outcome(self.position))}
        if self.job.remoteness:
            verdict["remoteness"] = self.solution.remoteness(self.position)
        if self.job.grundy:
            verdict["grundy"] = self.solution.grundy(self.position)
        return verdict

    def _totals(self) -> dict[str, Any]:
        counts = self.solution.counts
        return {
            "counted": self.solution.counted,
            "positions": sum(counts.values()),
            "counts": counts,
        }

    def _rating(self, move: Move[P]) -> dict[str, Any]:
        asked = [name for name in ("remoteness", "grundy") if getattr(self.job, name)]
        return {"outcome": str(move.outcome), **{name: getattr(move, name) for name in asked}}

    def _named(self, move: Move[P]) -> dict[str, Any]:
        return {"move": move.name, "to": self.rules.format(move.to)}

    def as_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "game": self.name,
            "parameters": parameters.values(self.game),
            "position": self.rules.format(self.position),
            "solver": self.solution.solver,
            "compiled": self.solution.compiled,
            **self.verdict,
            "best_moves": [self._named(move) for move in self.best_moves],
        }
        if self.more_moves or not self.solution._lists_all_moves:
            record["more_moves"] = True
        if self.moves is not None:
            record["moves"] = [self._named(move) | self._rating(move) for move in self.moves]
        return record | self.totals | {"seconds": round(self.solution.seconds, 6)}

    # The same in words.

    def brief(self) -> str:
        grundy = f", Grundy value {self.verdict['grundy']}" if self.job.grundy else ""
        return f"{self.verdict['outcome']}{self._length()}{grundy}"

    def sentence(self) -> str:
        grundy = f" Its Grundy value is {self.verdict['grundy']}." if self.job.grundy else ""
        return f"{VERDICTS[Outcome[self.verdict['outcome'].upper()]]}{self._length()}.{grundy}"

    def _length(self) -> str:
        if not self.job.remoteness:
            return ""
        left = self.verdict["remoteness"]
        return ", and never ends" if left is None else f", in {plural(left, 'move')}"

    def heading(self, count: int) -> str:
        """What stands above so many best moves."""
        if not count:
            return "There is no winning move."
        kinds = {"win": "fastest " * self.job.remoteness + "winning", "draw": "drawing"}
        some = "" if self.solution._lists_all_moves else "Among very many, "
        kind = kinds.get(self.verdict["outcome"], "slowest losing")
        return f"{some}{plural(count, f'{kind} move')}:"


class ChanceAnswer(Answer[P]):
    solution: ChanceSolution[P]

    def _verdict(self) -> dict[str, Any]:
        chance = self.solution.win_probability(self.position)
        return {"win_probability": chance, "exact": self.solution.exact} | (
            {"tolerance": self.job.tolerance} if self.solution.exact else {}
        )

    def _totals(self) -> dict[str, Any]:
        return {"positions": self.solution.size}

    def _rating(self, move: Move[P]) -> dict[str, Any]:
        return {}

    def _named(self, move: Move[P]) -> dict[str, Any]:
        return {
            "throw": move.throw,
            **super()._named(move),
            "win_probability": move.win_probability,
        }

    def brief(self) -> str:
        chance = self.verdict["win_probability"]
        if not self.solution.exact:
            return f"about {chance:.2f} (an estimate)"
        return f"{chance:.5f}" + f" (tolerance {self.job.tolerance:g})" * (
            self.job.tolerance > 1e-5
        )

    def sentence(self) -> str:
        return f"The player to move, about to throw, wins with probability {self.brief()}."

    def heading(self, count: int) -> str:
        return f"The {'best' if self.solution.exact else 'likeliest best'} moves for each throw:"


class PartizanAnswer(Answer[P]):
    def _verdict(self) -> dict[str, Any]:
        value = self.solution.value(self.position)
        facts = {key: str(getattr(value, key)) for key in ("outcome_class", "temperature", "mean")}
        return {"value": written(value), **facts}

    def _rating(self, move: Move[P]) -> dict[str, Any]:
        assert move.value is not None
        return {"outcome": str(move.outcome), "value": written(move.value)}

    def _named(self, move: Move[P]) -> dict[str, Any]:
        return {"player": move.player, **super()._named(move)}

    def brief(self) -> str:
        return f"{self.verdict['value'] or TOO_LONG} ({self.verdict['outcome_class']})"

    def sentence(self) -> str:
        facts = self.verdict
        return (
            f"Its value is {facts['value'] or TOO_LONG}, of temperature {facts['temperature']} "
            f"and mean {facts['mean']}: {WINNERS[facts['outcome_class']]}."
        )

    def heading(self, count: int) -> str:
        return f"{plural(count, 'winning move')}:" if count else "There is no winning move."


def answer_for(name: str, solution: Solution[P], *details: Any) -> Answer[P]:
    if isinstance(solution, PartizanSolution):
        return PartizanAnswer(name, solution, *details)
    kind = ChanceAnswer if isinstance(solution, ChanceSolution) else Answer
    return kind(name, solution, *details)
