"""Multiples, incentives, ordinal sums and outcome classes."""

from collections.abc import Callable
from typing import Literal, TypeAlias, TypeVar

from cgt.values import dyadic
from cgt.values.arithmetic import add, at_most, build, negate
from cgt.values.forms import ZERO, Form, Options, Simple, simple
from cgt.values.memo import remember

T = TypeVar("T")

OutcomeClass: TypeAlias = Literal["left", "right", "first", "second"]

LEFT, RIGHT = 0, 1

_MISERE_WINS: dict[tuple[Form, int], bool] = {}


def options(g: Form, player: int) -> Options:
    """Return a player's options, also for a number, whose `Form` lists none itself."""
    if g.is_number:
        return tuple(map(simple, dyadic.options(g.left_stop)[player]))
    return g.right if player == RIGHT else g.left


def as_integer(g: Form) -> int | None:
    whole, rest = divmod(g.left_stop, dyadic.ONE)
    return whole if g.is_number and not rest else None


def incentives(g: Form, player: int) -> list[Form]:
    """Return the greatest incentives of the canonical form."""
    return greatest_gains(g, options(g, player), player)


def greatest_gains(g: Form, reached: Options, player: int) -> list[Form]:
    """Return the greatest gains of some moves: an option less the game; for Right, the reverse."""
    gains = {add(option, negate(g)) for option in reached}
    if player == RIGHT:
        gains = set(map(negate, gains))
    return [gain for gain in gains if not any(at_most(gain, other) for other in gains - {gain})]


def multiple(g: Form, count: int) -> Form:
    """Return the sum of so many copies."""
    if isinstance(g, Simple):
        return simple(g.number * count, g.ups * count, g.nimber * (count % 2))
    total = by_doubling(g, abs(count), ZERO, add)
    return negate(total) if count < 0 else total


def by_doubling(term: T, count: int, zero: T, plus: Callable[[T, T], T]) -> T:
    """Return the sum of so many copies of a term."""
    total = zero
    for digit in f"{count:b}":
        total = plus(total, total)
        if digit == "1":
            total = plus(total, term)
    return total


def ordinal_sum(base: Form, branch: Form) -> Form:
    """Return G:H, in which a move in G also removes H, for G in canonical form."""
    if isinstance(base, Simple) and isinstance(branch, Simple) and _are_nimbers(base, branch):
        return simple(0, 0, base.nimber + branch.nimber)
    return ordinal_sum_of_options(options(base, LEFT), options(base, RIGHT), branch)


def ordinal_sum_of_options(left: Options, right: Options, branch: Form) -> Form:
    """Return {left | right}:H. That depends only on the values of these options and of H."""
    made: dict[Form, Form] = {}

    def under(h: Form) -> Form:
        if known := made.get(h):
            return known
        steps = as_integer(h)
        if steps is None:
            lefts = [*left, *map(under, options(h, LEFT))]
            rights = [*right, *map(under, options(h, RIGHT))]
            total = build(lefts, rights)
        elif steps >= 0:
            total = _under_integer(left, right, steps)
        else:
            total = negate(_under_integer(_negated(right), _negated(left), -steps))
        return remember(made, h, total)

    return under(branch)


def _under_integer(left: Options, right: Options, steps: int) -> Form:
    """Return {left | right}:n, for n of at least 0."""
    total = build(left, right)
    if (integer := as_integer(total)) is not None:
        # An integer grows by 1 a step, while that keeps it below the stops of Right's options.
        room = [(option.left_stop - 1) // dyadic.ONE - integer for option in right]
        skipped = max(min([steps, *room]), 0)
        total, steps = simple((integer + skipped) * dyadic.ONE), steps - skipped
    for _ in range(steps):  # soon too deep or too fine, if these are many
        total = build([*left, total], right)
    return total


def _negated(forms: Options) -> Options:
    return tuple(map(negate, forms))


def _are_nimbers(*forms: Simple) -> bool:
    return not any(form.number or form.ups for form in forms)


def wins_in_misere(g: Form, player: int) -> bool:
    """Return whether a player wins the canonical form moving first, if having no move is a win."""
    if (integer := as_integer(g)) is not None:
        return integer >= 0 if player == RIGHT else integer <= 0
    if (known := _MISERE_WINS.get((g, player))) is not None:
        return known
    wins = not all(wins_in_misere(option, 1 - player) for option in options(g, player))
    return remember(_MISERE_WINS, (g, player), wins)


def misere_outcome_class(g: Form) -> OutcomeClass:
    return class_by_winners(wins_in_misere(g, LEFT), wins_in_misere(g, RIGHT))


def outcome_class(g: Form) -> OutcomeClass:
    """Return who wins in normal play. Only a stop of 0 leaves that to a comparison with 0."""
    left_wins = g.left_stop > 0 if g.left_stop else not at_most(g, ZERO)
    right_wins = g.right_stop < 0 if g.right_stop else not at_most(ZERO, g)
    return class_by_winners(left_wins, right_wins)


def class_by_winners(left_wins: bool, right_wins: bool) -> OutcomeClass:
    """Return the outcome class of a game, from whether each player wins it moving first."""
    if left_wins:
        return "first" if right_wins else "left"
    return "right" if right_wins else "second"
