"""Multiples, incentives, ordinal sums and misère outcomes."""

from typing import Literal, TypeAlias

from cgt.values import dyadic
from cgt.values.arithmetic import add, at_most, build, negate
from cgt.values.forms import ZERO, Form, Options, Simple, simple
from cgt.values.memo import remember

OutcomeClass: TypeAlias = Literal["left", "right", "first", "second"]

LEFT, RIGHT = 0, 1

_ORDINAL_SUMS: dict[tuple[Form, Form], Form] = {}
_MISERE_WINS: dict[tuple[Form, int], bool] = {}


def options(g: Form, side: int) -> Options:
    """Those of the canonical form. A `Form` that is a number lists none itself."""
    if g.is_number:
        return tuple(map(simple, dyadic.options(g.left_stop)[side]))
    return g.right if side == RIGHT else g.left


def as_integer(g: Form) -> int | None:
    whole, rest = divmod(g.left_stop, dyadic.ONE)
    return whole if g.is_number and not rest else None


def incentives(g: Form, side: int) -> list[Form]:
    """Left's are her options less the game, and Right's the game less his. Only the greatest."""
    gains = {add(option, negate(g)) for option in options(g, side)}
    if side == RIGHT:
        gains = set(map(negate, gains))
    return [gain for gain in gains if not any(at_most(gain, other) for other in gains - {gain})]


def multiple(g: Form, count: int) -> Form:
    """The sum of so many copies, found by doubling."""
    if isinstance(g, Simple):
        return simple(g.number * count, g.ups * count, g.nimber * (count % 2))
    total = ZERO
    for digit in f"{abs(count):b}":
        total = add(total, total)
        if digit == "1":
            total = add(total, g)
    return negate(total) if count < 0 else total


def ordinal_sum(base: Form, branch: Form) -> Form:
    """G:H, in which a move in G also removes H. It depends on G's form, which is the canonical."""
    if known := _ORDINAL_SUMS.get((base, branch)):
        return known
    if isinstance(base, Simple) and isinstance(branch, Simple) and _are_nimbers(base, branch):
        return simple(0, 0, base.nimber + branch.nimber)
    left, right = options(base, LEFT), options(base, RIGHT)
    steps = as_integer(branch)
    if steps is None:
        left += tuple(ordinal_sum(base, option) for option in options(branch, LEFT))
        right += tuple(ordinal_sum(base, option) for option in options(branch, RIGHT))
        return remember(_ORDINAL_SUMS, (base, branch), build(left, right))
    if not (right if steps > 0 else left):  # an integer, which just grows
        return add(base, branch)
    total = base
    for _ in range(abs(steps)):  # soon too deep or too fine, if these are many
        total = build([*left, total], right) if steps > 0 else build(left, [*right, total])
    return total


def _are_nimbers(*forms: Simple) -> bool:
    return not any(form.number or form.ups for form in forms)


def wins_in_misere(g: Form, side: int) -> bool:
    """Whether a player wins the canonical form moving first, if having no move is a win."""
    if (integer := as_integer(g)) is not None:
        return integer >= 0 if side == RIGHT else integer <= 0
    if (known := _MISERE_WINS.get((g, side))) is not None:
        return known
    wins = not all(wins_in_misere(option, 1 - side) for option in options(g, side))
    return remember(_MISERE_WINS, (g, side), wins)


def misere_outcome_class(g: Form) -> OutcomeClass:
    if wins_in_misere(g, LEFT):
        return "first" if wins_in_misere(g, RIGHT) else "left"
    return "right" if wins_in_misere(g, RIGHT) else "second"
