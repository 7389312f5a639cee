"""All that `cgt solve` says about one position, and its JSON form."""

from typing import Any, Generic

from cgt import parameters
from cgt.game import P
from cgt.solution import Move, Solution


class Answer(Generic[P]):
    def __init__(
        self, name: str, solution: Solution[P], position: P, show: int, moves: bool, counts: bool
    ) -> None:
        self.name, self.position = name, position
        self.solution = solution = solution._holder(position)
        self.rules = solution.job.rules
        self.game = solution.game if solution.job.table else self.rules.call("fitted_to", position)
        self.outcome = solution.outcome(position)
        self.moves = solution.moves(position) if moves else None
        best_moves = solution.best_moves(position)
        self.best_moves, self.more_moves = best_moves[:show], len(best_moves[show:])
        self.remoteness = solution.remoteness(position) if solution.job.remoteness else None
        counted = counts and (solution.job.all or solution._settled_all)
        self.counts = solution.counts if counted else None

    def as_json(self) -> dict[str, Any]:
        solution = self.solution
        record: dict[str, Any] = {
            "game": self.name,
            "parameters": parameters.values(self.game),
            "position": self.rules.format(self.position),
            "solver": solution.solver,
            "compiled": solution.compiled,
            "outcome": str(self.outcome),
            **self._timed(self.remoteness),
            "best_moves": [self._named(move) for move in self.best_moves],
        }
        if self.more_moves:
            record["more_moves"] = True
        if self.moves is not None:
            record["moves"] = [
                {**self._named(move), "outcome": str(move.outcome), **self._timed(move.remoteness)}
                for move in self.moves
            ]
        if self.counts:
            positions = sum(self.counts.values())
            record |= {"counted": solution.counted, "positions": positions, "counts": self.counts}
        return record | {"seconds": round(solution.seconds, 6)}

    def _named(self, move: Move[P]) -> dict[str, str]:
        return {"move": move.name, "to": self.rules.format(move.to)}

    def _timed(self, remoteness: int | None) -> dict[str, int | None]:
        return {"remoteness": remoteness} if self.solution.job.remoteness else {}
