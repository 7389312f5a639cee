"""The sentences in which a position's value is stated, for each theory.

A theory that registers none gets plain ones, made from its `phrase`.
"""

from collections.abc import Mapping
from functools import singledispatch
from typing import Generic

from cgt.model.counted import UP_TO_SYMMETRY
from cgt.model.theories import (
    CanonicalForms,
    Facts,
    GrundyValues,
    MisereGrundyValues,
    Outcomes,
    PartizanOutcomes,
    Probabilities,
    Remoteness,
    Scores,
    Theory,
    TimedOutcome,
    V,
)
from cgt.model.theories.canonical import MOST_IN_JSON, MOST_IN_TEXT, outcomes_of, weight_of, written
from cgt.model.theories.grundy import Grundy, Infinite
from cgt.model.theories.partizan import OutcomePair
from cgt.protocol import Outcome
from cgt.runtime.units import plural
from cgt.values import Value
from cgt.values.loopy.values import AnyValue
from cgt.values.value import wrap

VERDICTS = {
    Outcome.WIN: "The player to move wins with best play",
    Outcome.LOSS: "The player to move loses against best play",
    Outcome.DRAW: "With best play the game is a draw",
}
ENDINGS = {
    Outcome.WIN: "The game is over: the player to move has won.",
    Outcome.LOSS: "The game is over: the player to move has lost.",
    Outcome.DRAW: "The game is over: it is a draw.",
}
VERBS = {Outcome.WIN: "wins", Outcome.LOSS: "loses", Outcome.DRAW: "draws"}
WINNERS = {
    "left": "Left wins, whoever starts",
    "right": "Right wins, whoever starts",
    "first": "whoever moves first wins",
    "second": "whoever moves first loses",
}
EXTENTS = {
    "space": "in all",
    "reachable": "reachable",
    UP_TO_SYMMETRY: "reachable, up to symmetry",
    "tablebase": "in the tablebase",
}


class Wording(Generic[V]):
    """The words for a theory whose values say how play ends for the player to move."""

    def __init__(self, theory: Theory[V]) -> None:
        self.theory = theory

    def sentence(self, value: V) -> str:
        """State the value of a position that has moves."""
        return f"The position is {self.theory.phrase(value)}."

    def ending(self, value: V) -> str:
        """State the value of a finished position."""
        return ENDINGS[self.theory.outcome(value)]

    def heading(self, value: V, count: int) -> str:
        """Return what stands above so many best moves."""
        return f"{plural(count, 'best move')}:"

    def remark(self, value: V) -> str | None:
        """Return a note on what the words and the JSON leave out, if they leave out anything."""
        return None

    def census(self, totals: Facts) -> str:
        """Say how many positions there are, and who wins them."""
        extent = f"{plural(totals['positions'], 'position')} {EXTENTS[totals['counted']]}"
        return f"{extent}{self._tally(totals['counts'])}."

    def _tally(self, counts: Mapping[str, int]) -> str:
        tally = [plural(counts["win"], "win"), plural(counts["loss"], "loss", "losses")]
        if counts["draw"]:
            tally.append(plural(counts["draw"], "draw"))
        return f": {', '.join(tally)} for the player to move"


def _winning_moves(count: int) -> str:
    return f"{plural(count, 'winning move')}:" if count else "There is no winning move."


class OfOutcomes(Wording[Outcome]):
    def sentence(self, value: Outcome) -> str:
        return f"{VERDICTS[value]}."

    def heading(self, value: Outcome, count: int) -> str:
        if value is Outcome.DRAW:
            return f"{plural(count, 'drawing move')}:"
        return _winning_moves(count)


class OfRemoteness(Wording[TimedOutcome]):
    def sentence(self, value: TimedOutcome) -> str:
        return f"{VERDICTS[value.outcome]}, {value.length}."

    def heading(self, value: TimedOutcome, count: int) -> str:
        adjectives = {
            Outcome.WIN: "fastest winning",
            Outcome.DRAW: "drawing",
            Outcome.LOSS: "slowest losing",
        }
        return f"{plural(count, f'{adjectives[value.outcome]} move')}:"


class OfGrundyValues(Wording[Grundy]):
    def sentence(self, value: Grundy) -> str:
        if not isinstance(value, Infinite):
            return f"Its Grundy value is {value}."
        if not value.escapes:
            return f"Its Grundy value is {value}: no move reaches a finite value."
        return f"Its Grundy value is {value}: infinite, with moves to the values in brackets."


class OfMisereGrundyValues(Wording[int]):
    def sentence(self, value: int) -> str:
        return f"Its misère Grundy value is {value}."


def misere_sentence(facts: Facts) -> str:
    """State a position's genus and its misère form, or that they are left out."""
    genus, form = facts["genus"], facts["misere_form"]
    if genus is None:
        return "Its genus and its form would take too long. In Python, Solution.genus() tries."
    if form is None or len(form) > MOST_IN_TEXT:
        return f"Its genus is {genus}, and its canonical form is too large to give here."
    return f"Its genus is {genus}, and its canonical form is {form}."


class OfScores(Wording[int]):
    def sentence(self, value: int) -> str:
        if value == 0:
            return "From here on, with best play, the players score alike."
        verb, points = "wins" if value > 0 else "loses", plural(abs(value), "point")
        return f"From here on, with best play, the player to move {verb} by {points}."

    def ending(self, value: int) -> str:
        if value == 0:
            return "The game is over, with no more points to come."
        verb, points = "gains" if value > 0 else "loses", plural(abs(value), "point")
        return f"The game is over: at the end the player to move {verb} {points}."


class OfProbabilities(Wording[float]):
    def sentence(self, value: float) -> str:
        chance = self.theory.brief(value)
        return f"The player to move, about to throw, wins with probability {chance}."

    def ending(self, value: float) -> str:
        return ENDINGS[Outcome(round(2 * value) - 1)]

    def heading(self, value: float, count: int) -> str:
        return f"The {'best' if self.theory.exact else 'likeliest best'} moves for each throw:"

    def census(self, totals: Facts) -> str:
        return f"{plural(totals['positions'], 'unfinished position')}."


class Partizan(Wording[V]):
    def _tally(self, counts: Mapping[str, int]) -> str:
        named = [f"{who} {count:,}" for who, count in counts.items() if who != "draw"]
        draws = f"; {counts['draw']:,} with a draw" if counts.get("draw") else ""
        return f", won by: {', '.join(named)}{draws}"


class OfPartizanOutcomes(Partizan[OutcomePair]):
    def sentence(self, value: OutcomePair) -> str:
        if value.outcome_class:
            return f"With best play {WINNERS[value.outcome_class]}."
        return draw_sentence(value)

    def ending(self, value: OutcomePair) -> str:
        return ENDINGS[value.left]

    def heading(self, value: OutcomePair, count: int) -> str:
        return super().heading(value, count) if Outcome.DRAW in value else _winning_moves(count)


class OfCanonicalForms(Partizan[AnyValue]):
    def sentence(self, value: AnyValue) -> str:
        game, outcomes = wrap(value), outcomes_of(value)
        start = f"Its value is {self.theory.phrase(value)}"
        if outcomes.outcome_class is None:
            return f"{start}. {draw_sentence(outcomes)}"
        if game.is_loopfree:
            start += f", of temperature {game.temperature} and mean {game.mean}"
        return f"{start}: {WINNERS[outcomes.outcome_class]}.{weight_sentence(game)}"

    def ending(self, value: AnyValue) -> str:
        return f"{ENDINGS[Outcome.LOSS]}\n{self.sentence(value)}"

    def heading(self, value: AnyValue, count: int) -> str:
        has_draw = Outcome.DRAW in outcomes_of(value)
        return super().heading(value, count) if has_draw else _winning_moves(count)

    def remark(self, value: AnyValue) -> str | None:
        if written(wrap(value), MOST_IN_TEXT):
            return None
        return (
            f"A value of over {MOST_IN_TEXT:,} characters is left out of the text, and one of over "
            f"{MOST_IN_JSON:,} is left out of JSON. In Python, Solution.value() has it."
        )


def draw_sentence(value: OutcomePair) -> str:
    return f"Moving first, Left {VERBS[value.left]} and Right {VERBS[value.right]}."


def loopy_sentence(value: Value) -> str:
    return f"It is loopy, and {'a' if value.is_stopper else 'no'} stopper."


def weight_sentence(value: Value) -> str:
    """Return a sentence on a value's atomic weight, to follow another; or nothing, as for 0."""
    weight = weight_of(value)
    return f" It is all-small, of atomic weight {weight}." if value and weight else ""


@singledispatch
def wording_of(theory: Theory[V]) -> Wording[V]:
    """Return the words for a theory."""
    return Wording(theory)


wording_of.register(Outcomes, OfOutcomes)
wording_of.register(Remoteness, OfRemoteness)
wording_of.register(GrundyValues, OfGrundyValues)
wording_of.register(MisereGrundyValues, OfMisereGrundyValues)
wording_of.register(Scores, OfScores)
wording_of.register(Probabilities, OfProbabilities)
wording_of.register(PartizanOutcomes, OfPartizanOutcomes)
wording_of.register(CanonicalForms, OfCanonicalForms)
