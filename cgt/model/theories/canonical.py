"""The canonical form of a partizan position: {Left's options | Right's options}, simplified."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from cgt.errors import InputError, LimitError
from cgt.model.cases import Case
from cgt.model.theories.outcomes import ENDINGS
from cgt.model.theories.theory import Facts, Options, Theory
from cgt.protocol import Outcome, P, Position
from cgt.values import Value
from cgt.values.arithmetic import add, build
from cgt.values.forms import ZERO, Form, too_deep
from cgt.values.memo import watched
from cgt.values.value import wrap

TOO_LONG = "too long to write"
OPPONENT = {"left": "right", "right": "left"}
WINNERS = {
    "left": "Left wins, whoever starts",
    "right": "Right wins, whoever starts",
    "first": "whoever moves first wins",
    "second": "whoever moves first loses",
}


def written(value: Value) -> str | None:
    """None for a value whose text would be too long. Who wins can still be said."""
    try:
        return str(value)
    except LimitError:
        return None


def _wins_moving_first(form: Form, player: str) -> bool:
    return wrap(form).outcome_class in (player, "first")


def _wins_by_moving_to(form: Form, case: Case) -> bool:
    return not _wins_moving_first(form, OPPONENT[str(case.player)])


class CanonicalForms(Theory[Form]):
    noun = "canonical form"
    labels = ("left", "right", "first", "second")
    rated_by = ("outcome", "value")
    has_own_solvers = True
    needs_an_end = True

    def refusal(self) -> str | None:
        if self.rules.game.misere:
            return "they hold for normal play only"
        if self.rules.has_results or self.rules.has_turns:
            return "they hold only where players alternate and the last move wins"
        return None

    def finished(self, position: Position) -> Form:
        return ZERO

    def combine(self, options: Options[Form]) -> Form:
        (_, left), (_, right) = options
        try:
            return build({*left}, {*right})
        except RecursionError:
            raise too_deep() from None

    def add(self, a: Form, b: Form) -> Form:
        try:
            return add(a, b)
        except RecursionError:
            raise too_deep() from None

    def zero(self) -> Form:
        return ZERO

    @contextmanager
    def working(self, check_limits: Callable[[], None]) -> Iterator[None]:
        # The arithmetic keeps all that it makes, so looking for garbage meanwhile only costs time.
        collecting = gc.isenabled()
        gc.disable()
        try:
            with watched(check_limits):
                yield
        finally:
            if collecting:
                gc.enable()

    def rate(self, position: Position, case: Case, option: Position, worth: Form) -> Facts:
        outcome = Outcome.WIN if _wins_by_moving_to(worth, case) else Outcome.LOSS
        return {"outcome": outcome, "value": wrap(worth)}

    def best(self, worth: Form, case: Case, options: Iterable[tuple[P, Form]]) -> list[P]:
        return [option for option, form in options if _wins_by_moving_to(form, case)]

    def label(self, worth: Form) -> str:
        return wrap(worth).outcome_class

    def outcome(self, worth: Form, player: str | None = None) -> Outcome:
        if player not in OPPONENT:
            raise InputError(
                "In a partizan game it matters who moves. Ask for the value, or from Python for "
                "the outcome with player='left' or 'right'."
            )
        return Outcome.WIN if _wins_moving_first(worth, player) else Outcome.LOSS

    def facts(self, worth: Form) -> Facts:
        value = wrap(worth)
        return {
            "value": written(value),
            "outcome_class": value.outcome_class,
            "temperature": str(value.temperature),
            "mean": str(value.mean),
        }

    def columns(self, worth: Form) -> Facts:
        return {"outcome": self.label(worth), "value": str(wrap(worth))}

    def brief(self, worth: Form) -> str:
        return f"{self.phrase(worth)} ({self.label(worth)})"

    def phrase(self, worth: Form) -> str:
        return written(wrap(worth)) or TOO_LONG

    def sentence(self, worth: Form) -> str:
        value = wrap(worth)
        return (
            f"Its value is {self.phrase(worth)}, of temperature {value.temperature} "
            f"and mean {value.mean}: {WINNERS[value.outcome_class]}."
        )

    def ending(self, worth: Form) -> str:
        return f"{ENDINGS[Outcome.LOSS]}\n{self.sentence(worth)}"

    def tally(self, counts: Mapping[str, int]) -> str:
        return f", won by: {', '.join(f'{who} {count:,}' for who, count in counts.items())}"
