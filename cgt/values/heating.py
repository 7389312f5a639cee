"""Cooling, heating, overheating and Norton's product: each taxes or rewards every move."""

from collections.abc import Callable, Sequence

from cgt.errors import InputError
from cgt.values import dyadic
from cgt.values.arithmetic import add, at_most, build, negate
from cgt.values.forms import ZERO, Form, Simple, simple
from cgt.values.memo import remember
from cgt.values.operations import LEFT, RIGHT, as_integer, incentives, multiple, options
from cgt.values.thermograph import mean, temperature


def _rewarded(g: Form, rewards: Sequence[Form], final: Callable[[Form], Form | None]) -> Form:
    """Return G with a reward for each move. Where `final` gives a form, that replaces the game."""
    made: dict[Form, Form] = {}

    def of(form: Form) -> Form:
        if known := made.get(form) or final(form):
            return known
        left = [add(of(to), reward) for to in options(form, LEFT) for reward in rewards]
        right = [add(of(to), negate(reward)) for to in options(form, RIGHT) for reward in rewards]
        return remember(made, form, build(left, right))

    return of(g)


def cool(g: Form, tax: Form) -> Form:
    """Charge a tax for each move, until the game freezes at its mean."""
    if not tax.is_number:
        raise InputError("A game can be cooled only by a number.")
    amount = dyadic.to_fraction(tax.left_stop)
    if amount <= -1:
        raise InputError(f"Cannot cool by {amount}: temperatures begin above -1. Heat it instead.")

    def frozen(form: Form) -> Form | None:
        if isinstance(form, Simple) and amount >= 0:
            return simple(form.number) if amount else form
        return simple(dyadic.from_fraction(mean(form))) if amount > temperature(form) else None

    return _rewarded(g, [negate(tax)], frozen)


def heat(g: Form, by: Form) -> Form:
    """Reward each move with `by`, until a number is reached."""
    return _rewarded(g, [by], lambda form: form if form.is_number else None)


def overheat(g: Form, unit: Form, by: Form) -> Form:
    """Reward each move with `by` until an integer n is reached, which becomes n times `unit`."""
    return _rewarded(g, [by], lambda form: _in_units(form, unit))


def norton(g: Form, unit: Form) -> Form:
    """Return Norton's product: G copies of a positive unit, where G need be no integer."""
    if unit is ZERO or not at_most(ZERO, unit):
        raise InputError("The unit of a Norton product must be greater than 0.")
    return norton_by_incentives(g, unit, [*incentives(unit, LEFT), *incentives(unit, RIGHT)])


def norton_by_incentives(g: Form, unit: Form, gains: Sequence[Form]) -> Form:
    """Return Norton's product with a unit in any form, of which it needs only the incentives."""
    rewards = [add(unit, gain) for gain in gains]
    return _rewarded(g, rewards, lambda form: _in_units(form, unit))


def _in_units(g: Form, unit: Form) -> Form | None:
    count = as_integer(g)
    return None if count is None else multiple(unit, count)
