"""What a game's shortcuts say of a position, in the terms of each theory.

`Theorem` is in the Python that compiles. There, the class of what a shortcut returns is known
beforehand, and the branches for other classes cost nothing.
"""

import reprlib
from collections.abc import Callable
from fractions import Fraction
from numbers import Integral
from typing import Any, Generic

from cgt.errors import Error, RulesError
from cgt.games.negatives import OPPONENT, Negative
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.model.rules import Rules
from cgt.model.theories import CanonicalForms, GrundyValues
from cgt.protocol import Outcome, P, PartizanGame, has_rules_of
from cgt.protocol.game import owner
from cgt.protocol.overrides import is_built_in, is_played_as_written, is_written_for
from cgt.protocol.shortcuts import Shortcut, shortcuts_of
from cgt.values import Value
from cgt.values.dyadic import is_dyadic
from cgt.values.forms import Simple
from cgt.values.value import form_of

UNBOUNDED = 1 << 23  # as a bound on a score, this or its negative is none
UNKNOWN = -1  # in place of a Grundy value or a packed value
WINNERS = {"left": ("left", "first"), "right": ("right", "first")}  # outcome classes, by mover


class Theorem(Generic[P]):
    """One shortcut. A `mover` is "left" or "right" in a partizan game, and otherwise None."""

    def __init__(self, rules: Rules[P], shortcut: Shortcut) -> None:
        self.rules, self.name, self.takes_mover = rules, shortcut.name, shortcut.takes_mover
        self.method: Callable[..., Any] = getattr(rules.game, shortcut.name)
        self.has_points, self.is_partizan = rules.has_points, isinstance(rules.game, PartizanGame)
        values = CanonicalForms if self.is_partizan else GrundyValues
        self.has_values = not self.has_points and values(rules).refusal() is None
        self.most = UNBOUNDED if self.has_points else 1

    def says(self, position: P, mover: str | None) -> Any:
        """Return the shortcut's answer as it gives it, or None where it does not apply."""
        return self._called(position, mover)

    def _called(self, position: P, mover: str | None) -> Any:
        try:
            return self.method(position, mover) if self.takes_mover else self.method(position)
        except Exception as error:
            raise self.rules.blame(error, position) from error

    def bounds(self, position: P, mover: str | None) -> tuple[int, int]:
        """Return the least and the most that the mover gets. Without points, a win is 1.

        The two are equal, or else within UNBOUNDED.
        """
        said = self.says(position, mover)
        if said is None:
            return -self.most, self.most
        if isinstance(said, tuple):
            return self._pair(said, position)
        if isinstance(said, Outcome) or self.has_points:
            return self._range(said, position)
        if self.is_partizan:
            is_won = self._is_won_by(mover, said, position)
        else:
            is_won = self.as_grundy(said, position) != 0
        return (1, 1) if is_won else (-1, -1)

    def grundy(self, position: P) -> int:
        """Return an impartial position's Grundy value, or UNKNOWN."""
        said = self.says(position, None)
        if said is None or isinstance(said, tuple):
            return UNKNOWN
        if isinstance(said, Outcome):
            return 0 if said is Outcome.LOSS else UNKNOWN
        return self.as_grundy(said, position)

    def value(self, position: P) -> Value | int | Fraction | None:
        """Return a partizan position's value, or None. The shortcut must not take the mover."""
        said = self.says(position, None)
        if said is None or isinstance(said, tuple):
            return None
        if isinstance(said, Outcome):
            return 0 if said is Outcome.LOSS else None  # whoever moves
        return self.as_value(said, position)

    def _pair(self, said: tuple[Any, ...], position: P) -> tuple[int, int]:
        if len(said) != 2:
            raise self._misfit(said, position)
        (low, _), (_, high) = self._range(said[0], position), self._range(said[1], position)
        # A bound that is too large to hold is weakened, and so stays true.
        low = max(-UNBOUNDED, min(low, UNBOUNDED - 1))
        high = min(UNBOUNDED, max(high, 1 - UNBOUNDED))
        if low > high:
            raise self._misfit(said, position)
        return low, high

    def _range(self, said: object, position: P) -> tuple[int, int]:
        """Return the scores that an outcome or a score stands for."""
        if isinstance(said, Outcome):
            if said is Outcome.DRAW:
                return 0, 0
            return (1, self.most) if said is Outcome.WIN else (-self.most, -1)
        if not self.has_points:
            raise self._misfit(said, position)
        score = self._as_int(said, position)
        return score, score

    def _as_int(self, said: object, position: P) -> int:
        if isinstance(said, bool) or not isinstance(said, Integral):
            raise self._misfit(said, position)
        return int(said)

    def as_grundy(self, said: object, position: P) -> int:
        value = _nimber(said) if isinstance(said, Value) else self._as_int(said, position)
        if value < 0 or not self.has_values:
            raise self._misfit(said, position)
        return value

    def as_value(self, said: object, position: P) -> Value | int | Fraction:
        if not self.has_values:
            raise self._misfit(said, position)
        if isinstance(said, Value) or (isinstance(said, Fraction) and is_dyadic(said)):
            return said
        return self._as_int(said, position)

    def _is_won_by(self, mover: str | None, said: object, position: P) -> bool:
        value = self.as_value(said, position)
        if isinstance(value, Value):
            return value.outcome_class in WINNERS["left" if mover == "left" else "right"]
        return value > 0 if mover == "left" else value < 0

    def _misfit(self, said: object, position: P) -> Error:
        if self.has_points:
            others = "a score, "
        elif self.has_values:
            others = "a cgt.values.Value, " if self.is_partizan else "a Grundy value, "
        else:
            others = ""
        return RulesError(
            f"The shortcut {self.rules.name}.{self.name}() returns {reprlib.repr(said)} at "
            f"position {self.rules.show(position)}. Return None, a cgt.Outcome, {others}or a pair: "
            "the least and the most that the mover gets."
        )


class NegatedTheorem(Theorem[P]):
    """A game's shortcut, applied to its negative."""

    def says(self, position: P, mover: str | None) -> Any:
        opponent = None if mover is None else OPPONENT[mover]
        said = self._called(position, opponent)
        if said is None or isinstance(said, Outcome | tuple):  # which are the mover's own
            return said
        return -self.as_value(said, position)


def _nimber(value: Value) -> int:
    form = form_of(value)
    return form.nimber if isinstance(form, Simple) and not (form.number or form.ups) else UNKNOWN


def theorems_of(job: Job[Any], rules: Rules[P]) -> list[Theorem[P]]:
    """Return the shortcuts that hold for some rules as they are played. A note names the others."""
    game, found = rules.game, []
    kind: type[Theorem[P]] = Theorem
    if isinstance(game, Negative) and has_rules_of(game, Negative):
        rules, kind = rules_of(game.original), NegatedTheorem
        game = rules.game
    for shortcut in shortcuts_of(game):
        source = owner(game, shortcut.name)
        if not is_written_for(game, source):
            reason = (
                f"it was written for {source.__name__}, whose rules {rules.name} changes. "
                "If it still holds, declare it again there."
            )
        elif not (shortcut.in_both_conventions or is_played_as_written(game, source)):
            reason = (
                f"it was not written for {'misère' if game.misere else 'normal'} play. If it "
                "allows for self.misere, declare it by @cgt.shortcut(both_conventions=True)."
            )
        else:
            found.append(kind(rules, shortcut))
            continue
        if not is_built_in(source):
            job.note(shortcut.name, f"The shortcut {shortcut.name} is not used, as {reason}")
    return found
