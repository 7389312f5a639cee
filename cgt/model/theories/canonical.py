"""The canonical form of a partizan position: {Left's options | Right's options}, simplified."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from cgt.errors import LimitError, ValueTooLarge
from cgt.model.cases import Case
from cgt.model.theories.outcomes import ENDINGS
from cgt.model.theories.partizan import CLASSES, WINNERS, PartizanOutcomes, Sides, tally_by_winner
from cgt.model.theories.theory import Facts, Options, Theory
from cgt.protocol import Outcome, P, Position
from cgt.protocol.twins import Likeness
from cgt.values import Value
from cgt.values.arithmetic import add, build
from cgt.values.forms import ZERO, Form, too_deep
from cgt.values.memo import watched
from cgt.values.value import wrap

TOO_LONG = "too long to write"
MOST_IN_TEXT, MOST_IN_JSON = 1000, 100_000  # characters of a value
SIDES = {name: Sides(*outcomes) for outcomes, name in CLASSES.items()}


def written(value: Value, most: int = MOST_IN_JSON) -> str | None:
    """None for a value whose text would be too long. Who wins can still be said."""
    try:
        text = str(value)
    except LimitError:
        return None
    return text if len(text) <= most else None


def readable(value: Value) -> str:
    return written(value, MOST_IN_TEXT) or TOO_LONG


def weight_of(value: Value) -> str | None:
    """The atomic weight of an all-small value, unless finding it passes a limit."""
    try:
        return written(value.atomic_weight) if value.is_all_small else None
    except ValueTooLarge:
        return None


def weight_sentence(value: Value) -> str:
    """To follow another sentence. Nothing is said of 0."""
    weight = weight_of(value)
    return f" It is all-small, of atomic weight {weight}." if value and weight else ""


class CanonicalForms(Theory[Form]):
    noun = "canonical form"
    keys = ("value", "temperature", "mean", "atomic_weight")
    labels = ("left", "right", "first", "second")
    rated_by = ("outcome", "value")
    implies = fallback = PartizanOutcomes
    has_own_solvers = True
    twins_need = Likeness.VALUE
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

    def implied(self, worth: Form) -> Sides:
        return SIDES[wrap(worth).outcome_class]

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
        return {"outcome": self.implied(worth).for_mover(case), "value": wrap(worth)}

    def best(self, worth: Form, case: Case, options: Iterable[tuple[P, Form]]) -> list[P]:
        return [to for to, form in options if self.implied(form).for_mover(case) is Outcome.WIN]

    def label(self, worth: Form) -> str:
        return wrap(worth).outcome_class

    def outcome(self, worth: Form, player: str | None = None) -> Outcome:
        return self.implied(worth).of(player)

    def facts(self, worth: Form) -> Facts:
        value = wrap(worth)
        return {
            "value": written(value),
            "outcome_class": value.outcome_class,
            "outcomes": self.implied(worth).facts,
            "temperature": str(value.temperature),
            "mean": str(value.mean),
            "atomic_weight": weight_of(value),
        }

    def columns(self, worth: Form) -> Facts:
        return {"outcome": self.label(worth), "value": str(wrap(worth))}

    def brief(self, worth: Form) -> str:
        return f"{self.phrase(worth)} ({self.label(worth)})"

    def phrase(self, worth: Form) -> str:
        return readable(wrap(worth))

    def sentence(self, worth: Form) -> str:
        value = wrap(worth)
        return (
            f"Its value is {self.phrase(worth)}, of temperature {value.temperature} "
            f"and mean {value.mean}: {WINNERS[value.outcome_class]}.{weight_sentence(value)}"
        )

    def remark(self, worth: Form) -> str | None:
        if written(wrap(worth), MOST_IN_TEXT):
            return None
        return (
            f"A value of over {MOST_IN_TEXT:,} characters is left out of the text, and one of over "
            f"{MOST_IN_JSON:,} is left out of JSON. In Python, Solution.value() has it."
        )

    def ending(self, worth: Form) -> str:
        return f"{ENDINGS[Outcome.LOSS]}\n{self.sentence(worth)}"

    def tally(self, counts: Mapping[str, int]) -> str:
        return tally_by_winner(counts)
