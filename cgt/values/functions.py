"""The functions that an expression may call."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from cgt.errors import InputError
from cgt.values import dyadic, heating, infinitesimals, thermograph, written
from cgt.values.arithmetic import birthday
from cgt.values.forms import Form, simple
from cgt.values.operations import LEFT, RIGHT
from cgt.values.written import Canonical, Written


class Function(NamedTuple):
    apply: Callable[..., Written]
    parameters: str  # as they are shown


def _of_values(operation: Callable[..., Form], parameters: str) -> Function:
    """Make a function of written games from an operation on their canonical forms."""
    return Function(lambda *games: Canonical(operation(*(g.value for g in games))), parameters)


def _as_number(measure: Callable[[Form], int | Fraction]) -> Function:
    return _of_values(lambda g: simple(dyadic.from_fraction(measure(g))), "G")


def _norton(game: Written, unit: Written) -> Written:
    product = heating.norton(game.value, unit.value)
    gains = [*written.incentives(unit, LEFT), *written.incentives(unit, RIGHT)]
    if heating.norton_by_incentives(game.value, unit.value, gains) is not product:
        raise InputError(
            "This Norton product is one value for the unit as it is written, and another for its "
            "canonical form. For the second, write norton(G, canonical(U))."
        )
    return Canonical(product)


FUNCTIONS = {
    "canonical": _of_values(lambda g: g, "G"),
    "atomic_weight": _of_values(infinitesimals.atomic_weight, "G"),
    "reduced": _of_values(infinitesimals.reduced, "G"),
    "cool": _of_values(heating.cool, "G, t"),
    "heat": _of_values(heating.heat, "G, t"),
    "overheat": _of_values(heating.overheat, "G, s, t"),
    "norton": Function(_norton, "G, U"),
    "ordinal_sum": Function(written.ordinal_sum, "G, H"),
    "times": Function(written.times, "n, G"),
    "mean": _as_number(thermograph.mean),
    "temperature": _as_number(thermograph.temperature),
    "birthday": _as_number(birthday),
    "left_stop": _of_values(lambda g: simple(g.left_stop), "G"),
    "right_stop": _of_values(lambda g: simple(g.right_stop), "G"),
}
OTHER_NAMES = {
    "canonicalform": "canonical",
    "nortonproduct": "norton",
    "reducedcanonicalform": "reduced",
    "rcf": "reduced",
}


def spelling(name: str) -> str:
    """Return a name in a form in which `atomic_weight` equals CGSuite's `AtomicWeight`."""
    return name.replace("_", "").lower()


def function_named(name: str) -> Function | None:
    wanted = OTHER_NAMES.get(spelling(name), spelling(name))
    return next((each for key, each in FUNCTIONS.items() if spelling(key) == wanted), None)
